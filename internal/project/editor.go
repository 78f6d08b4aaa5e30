package project

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// PersonName is the default name of a person, which no agent may use.
	PersonName = "person"
	// maxWarnings keeps a plan of 500 subtasks from producing hundreds.
	maxWarnings = 5
)

// Actor is who makes a change.
type Actor struct {
	Name          string // the author of notes and claims; may be empty
	GeneratedName string // replaces an empty Name in the workflow only
	IsPerson      bool
	Branch        string // the git branch that is checked out, if any
}

// GetAgentName returns the name that the actor's claims and moves carry.
func (a Actor) GetAgentName() string {
	if a.IsPerson {
		return cmp.Or(a.Name, PersonName)
	}
	return cmp.Or(a.Name, a.GeneratedName)
}

// Validate checks the actor's name.
func (a Actor) Validate() error {
	if !a.IsPerson && IsSameName(a.Name, PersonName) {
		return NewError(Forbidden, "the name %q is reserved for people", PersonName).WithAction(ActionNameAgent)
	}
	return CheckName("agent", a.Name)
}

// Editor changes a private copy of a project. After an error the copy must be dropped.
type Editor struct {
	*Project
	Warnings []string

	original *Project
	actor    Actor
	clock    time.Time
	now      Time

	spareIDs    []ID
	idBatchSize int
}

// NewEditor starts a change.
func (p *Project) NewEditor(actor Actor, now time.Time) *Editor {
	return &Editor{Project: p.Clone(), original: p, actor: actor, clock: now, now: NewTime(now)}
}

// HasChanges reports whether there is anything to write.
func (e *Editor) HasChanges() bool { return keepIfUnchanged(e.original, e.Project) != e.original }

// keepIfUnchanged returns original if nothing in its copy was replaced, and otherwise that copy.
func keepIfUnchanged(original, copied *Project) *Project {
	if slices.Equal(copied.Todos, original.Todos) && slices.Equal(copied.Log, original.Log) &&
		slices.Equal(copied.Tombstones, original.Tombstones) && hasEqualFields(&copied.Header, &original.Header) {
		return original
	}
	return copied
}

// modifyTodo replaces todo with a mutable copy that is marked as updated.
func (e *Editor) modifyTodo(todo *Todo) *Todo { return e.modifyTodoAt(slices.Index(e.Todos, todo)) }

func (e *Editor) modifyTodoAt(index int) *Todo {
	e.Todos[index] = cloneAsUpdated(e.Todos[index], e.now)
	return e.Todos[index]
}

// SetSignOff turns the project's sign-off on or off.
func (e *Editor) SetSignOff(isOn bool) error {
	if !e.actor.IsPerson {
		return NewError(Forbidden, "only a person may change sign-off").WithAction(ActionProposeChange)
	}
	if e.SignOff != isOn {
		e.SignOff, e.Updated = isOn, e.now.ensureAfter(e.Updated)
	}
	return nil
}

func (e *Editor) addWarning(format string, args ...any) {
	if len(e.Warnings) < maxWarnings {
		e.Warnings = append(e.Warnings, fmt.Sprintf(format, args...))
	}
}
