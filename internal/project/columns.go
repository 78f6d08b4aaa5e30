package project

import (
	"slices"
	"strings"
)

// Column is the one list of the board that holds a todo: a [Stage] in a project that uses the workflow, and otherwise a [Status].
type Column string

// The columns that are not simply a stage or a status.
const (
	ColumnDone   Column = "done"   // cancelled todos too
	ColumnParked Column = "parked" // an agent returned it to the backlog
)

// WaitingColumns hold the todos that an agent has handed to a person.
var WaitingColumns = []Column{Column(Human), Column(Review), ColumnParked}

// ListColumns returns the other columns, in order.
func ListColumns(usesWorkflow bool) []Column {
	if usesWorkflow {
		return []Column{Column(Backlog), Column(Queue), Column(Design), Column(Build), ColumnDone}
	}
	return []Column{Column(StatusOpen), Column(StatusInProgress), ColumnDone}
}

// GetColumn returns the column of todo.
func (g *Graph) GetColumn(todo *Todo, usesWorkflow bool) Column {
	switch {
	case todo.Done:
		return ColumnDone
	case !usesWorkflow:
		return Column(g.GetStatus(todo))
	case g.isParked(todo):
		return ColumnParked
	}
	return Column(todo.GetStage())
}

func (g *Graph) isParked(todo *Todo) bool {
	if todo.Stage != Backlog || !slices.Contains(todo.Tags, blockedTag) {
		return false
	}
	lastMove := g.GetLastMove(todo)
	return lastMove != nil && lastMove.Move == string(Backlog) && lastMove.Author != PersonName
}

// IsWaiting reports whether todo is in one of [WaitingColumns].
func (g *Graph) IsWaiting(todo *Todo) bool {
	return todo.Stage != "" && slices.Contains(WaitingColumns, g.GetColumn(todo, true))
}

// CountWaiting returns the number of todos in [WaitingColumns].
func (p *Project) CountWaiting() int { return len(filterSlice(p.Todos, p.GetGraph().IsWaiting)) }

// SplitEvidence returns a note's own text, and the evidence that a move appended to it.
func (n *Note) SplitEvidence() (text, evidence string) {
	if n.Move == "" {
		return n.Text, ""
	}
	text, evidence, _ = strings.Cut(n.Text, EvidenceSeparator)
	return text, evidence
}
