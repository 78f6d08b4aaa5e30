package project

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// StateField names a todo's status, stage, latest move and verdict, which together say what a person is asked to decide.
const StateField = "state"

// Precondition is what a caller saw of a todo. The zero value always holds.
type Precondition struct {
	TodoID ID
	Fields map[string]string // by name, as [Graph.FormatField] returned them
}

// PreconditionError is the conflict of a write whose [Precondition] no longer holds.
type PreconditionError struct {
	Current map[string]string // the fields that differ
	cause   *Error
}

func (e *PreconditionError) Error() string { return e.cause.Error() }
func (e *PreconditionError) Unwrap() error { return e.cause }

// textNormalizer makes the changes that a browser would, so that an untouched field returns equal.
var textNormalizer = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")

// FormatField returns a field of todo as the text that a form edits, or "" for an unknown name.
func (g *Graph) FormatField(todo *Todo, name string) string {
	var text string
	switch name {
	case "description":
		return textNormalizer.Replace(todo.Description)
	case "title":
		text = todo.Title
	case "priority":
		text = string(todo.Priority)
	case "due":
		text = string(todo.Due)
	case "tags":
		text = strings.Join(todo.Tags, ", ")
	case "parent_id":
		text = string(todo.ParentID)
	case StateField:
		text = fmt.Sprint(g.GetStatus(todo), " ", todo.Stage, " ", todo.Verdict)
		lastMove := g.GetLastMove(todo)
		if lastMove != nil {
			text += " " + string(lastMove.ID)
		}
	}
	return CollapseWhitespace(textNormalizer.Replace(text))
}

// CheckPrecondition returns a [PreconditionError] if any of the precondition's fields has changed.
func (p *Project) CheckPrecondition(precondition Precondition) error {
	if len(precondition.Fields) == 0 {
		return nil
	}
	todo, err := p.ResolveTodo(precondition.TodoID)
	if err != nil {
		return err
	}
	graph, current := p.GetGraph(), map[string]string{}
	for name, expected := range precondition.Fields {
		actual := graph.FormatField(todo, name)
		if actual != expected {
			current[name] = actual
		}
	}
	if len(current) == 0 {
		return nil
	}
	cause := NewError(Conflict, "the %s of %.60q changed after this form was loaded", strings.Join(slices.Sorted(maps.Keys(current)), " and "), todo.Title)
	if current[StateField] != "" {
		cause.Message += "; it is now " + todo.describeStatus()
	}
	return &PreconditionError{Current: current, cause: cause}
}
