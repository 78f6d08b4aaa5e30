package project

import (
	"fmt"
	"slices"
	"strings"
)

// Graph answers the questions that involve more than one record. It describes
// the project as it was when built. A link to a missing todo has no effect.
type Graph struct {
	targets    map[ID]*Todo // only the todos that a link refers to
	subtasks   map[ID][]*Todo
	relatedTo  map[ID][]ID
	ancestry   map[*Todo]constraints // what each parent imposes on its subtasks
	lastMoves  map[ID]*Note
	successors map[ID]ID
}

type constraints struct{ isBlocked, isInBacklog bool }

// GetGraph returns the project's graph, which is cached if the project is immutable.
func (p *Project) GetGraph() *Graph { return p.getDerived().getGraph() }

func (p *Project) buildGraph() *Graph {
	g := &Graph{
		targets: map[ID]*Todo{}, subtasks: map[ID][]*Todo{}, relatedTo: map[ID][]ID{},
		ancestry: map[*Todo]constraints{}, lastMoves: map[ID]*Note{}, successors: map[ID]ID{},
	}
	for _, todo := range p.Todos {
		for _, id := range todo.BlockedBy {
			g.targets[id] = nil
		}
		for _, id := range todo.Related {
			g.targets[id], g.targets[todo.ID] = nil, nil
			g.relatedTo[id] = append(g.relatedTo[id], todo.ID)
		}
		if todo.ParentID != "" {
			g.targets[todo.ParentID] = nil
			g.subtasks[todo.ParentID] = append(g.subtasks[todo.ParentID], todo)
		}
	}
	for i := 0; i < len(p.Todos) && len(g.targets) > 0; i++ {
		todo := p.Todos[i]
		_, isTarget := g.targets[todo.ID]
		if isTarget {
			g.targets[todo.ID] = todo
		}
	}
	for i := 0; i < len(p.Todos) && len(g.subtasks) > 0; i++ {
		g.computeAncestry(g.targets[p.Todos[i].ParentID])
	}
	for _, note := range p.Log {
		if note.Move != "" {
			g.lastMoves[note.TodoID] = note
		}
		if note.Supersedes != "" {
			g.successors[note.Supersedes] = note.ID
		}
	}
	return g
}

func (g *Graph) computeAncestry(parent *Todo) constraints {
	known, isKnown := g.ancestry[parent]
	if isKnown || parent == nil {
		return known
	}
	g.ancestry[parent] = constraints{} // ends the recursion if a manual edit made a cycle
	inherited := g.computeAncestry(g.targets[parent.ParentID])
	g.ancestry[parent] = constraints{
		isBlocked:   inherited.isBlocked || g.hasOpenBlocker(parent),
		isInBacklog: inherited.isInBacklog || !parent.Done && parent.Stage == Backlog,
	}
	return g.ancestry[parent]
}

func isOpen(todo *Todo) bool { return todo != nil && !todo.Done }

func (g *Graph) hasOpenBlocker(todo *Todo) bool {
	return slices.ContainsFunc(todo.BlockedBy, func(id ID) bool { return isOpen(g.targets[id]) })
}

// GetLinkedTodo returns the todo that a parent, blocker or related id refers to, or nil.
func (g *Graph) GetLinkedTodo(id ID) *Todo { return g.targets[id] }

// GetSubtasks returns the direct subtasks of todo, in file order.
func (g *Graph) GetSubtasks(todo *Todo) []*Todo { return g.subtasks[todo.ID] }

// GetOpenBlockers returns the ids of todo's own blockers that are open.
func (g *Graph) GetOpenBlockers(todo *Todo) []ID {
	return filterSlice(todo.BlockedBy, func(id ID) bool { return isOpen(g.targets[id]) })
}

// GetRelated returns the ids of the existing todos that are related to todo, from either end.
func (g *Graph) GetRelated(todo *Todo) []ID {
	if len(todo.Related) == 0 {
		return g.relatedTo[todo.ID]
	}
	ids := removeDuplicates(slices.Concat(todo.Related, g.relatedTo[todo.ID]))
	return filterSlice(ids, func(id ID) bool { return g.targets[id] != nil && id != todo.ID })
}

// GetSuccessor returns the id of the note that superseded the note with this id, or "".
func (g *Graph) GetSuccessor(id ID) ID { return g.successors[id] }

// GetCurrentNoteID follows the successors of the note with this id to the last one.
func (g *Graph) GetCurrentNoteID(id ID) ID {
	for range len(g.successors) { // bounded, in case a manual edit made a cycle
		next := g.successors[id]
		if next == "" {
			break
		}
		id = next
	}
	return id
}

// GetLastMove returns the note that records todo's latest change of stage, or nil.
func (g *Graph) GetLastMove(todo *Todo) *Note { return g.lastMoves[todo.ID] }

// IsBlocked reports whether an open todo cannot start because it or an ancestor
// has an open blocker, or because only an ancestor is still in the backlog.
func (g *Graph) IsBlocked(todo *Todo) bool {
	if todo.Done || todo.ParentID == "" {
		return !todo.Done && g.hasOpenBlocker(todo)
	}
	inherited := g.ancestry[g.targets[todo.ParentID]]
	return inherited.isBlocked || inherited.isInBacklog && todo.Stage != Backlog || g.hasOpenBlocker(todo)
}

// isUnconstrained reports whether todo is open and waits for no other todo.
func (g *Graph) isUnconstrained(todo *Todo) bool {
	return !todo.Done && !slices.ContainsFunc(g.subtasks[todo.ID], isOpen) && !g.IsBlocked(todo)
}

// IsReady reports whether an agent can start todo.
func (g *Graph) IsReady(todo *Todo) bool {
	return todo.Stage == "" && !g.IsInProgress(todo) && g.isUnconstrained(todo)
}

// FindFirstReady returns the first of todos that is ready, or nil.
func (g *Graph) FindFirstReady(todos []*Todo) *Todo {
	index := slices.IndexFunc(todos, g.IsReady)
	if index < 0 {
		return nil
	}
	return todos[index]
}

// IsInProgress reports whether todo is open, and assigned or started. Older
// versions keep the started key when they move a todo, so a later move voids it.
func (g *Graph) IsInProgress(todo *Todo) bool {
	if todo.Done || todo.Assignee != "" || todo.Started == 0 {
		return !todo.Done && todo.Assignee != ""
	}
	lastMove := g.lastMoves[todo.ID]
	return lastMove == nil || lastMove.Timestamp <= todo.Started
}

// GetStatus derives the status of todo.
func (g *Graph) GetStatus(todo *Todo) Status {
	switch {
	case todo.IsCancelled():
		return StatusCancelled
	case todo.Done:
		return StatusDone
	case g.IsInProgress(todo):
		return StatusInProgress
	}
	return StatusOpen
}

// GetStartTime returns when work on todo started, or zero if it is not in progress.
func (g *Graph) GetStartTime(todo *Todo) Time {
	switch {
	case !g.IsInProgress(todo):
		return 0
	case todo.Started == 0: // claimed by an older version
		return todo.GetLatestTime()
	}
	return todo.Started
}

// describeConstraints says what an open todo waits for, or returns "".
func (g *Graph) describeConstraints(todo *Todo) string {
	var causes []string
	subtasks, blockers := CollectIDs(filterSlice(g.subtasks[todo.ID], isOpen)), g.GetOpenBlockers(todo)
	if subtasks != nil {
		causes = append(causes, fmt.Sprintf("open subtasks (%s)", formatIDs(subtasks)))
	}
	if blockers != nil {
		causes = append(causes, fmt.Sprintf("open blockers (%s)", formatIDs(blockers)))
	} else if g.IsBlocked(todo) {
		causes = append(causes, fmt.Sprintf("a parent that cannot start (%s)", todo.ParentID))
	}
	return strings.Join(causes, " and ")
}

// findUnblocked returns the todos of e that were constrained before the edit and are not now.
func (e *Editor) findUnblocked() []*Todo {
	before, after := e.original.GetGraph(), e.GetGraph()
	if len(before.targets) == 0 {
		return nil
	}
	var unblocked []*Todo
	originals := e.original.Todos
	for _, todo := range e.Todos {
		// Completing and deleting keep the order, so the original is the next one with this id.
		for originals[0] != todo && originals[0].ID != todo.ID {
			originals = originals[1:]
		}
		if !todo.Done && !before.isUnconstrained(originals[0]) && after.isUnconstrained(todo) {
			unblocked = append(unblocked, todo)
		}
	}
	return SortTodos(unblocked, func(todo *Todo) *Todo { return todo })
}
