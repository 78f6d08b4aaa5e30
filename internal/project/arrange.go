package project

import (
	"cmp"
	"slices"
)

// Arrangement is where a person puts a todo. An empty field changes nothing.
type Arrangement struct {
	Column   Column `arg:"column" enum:"open,in_progress,done,cancelled,backlog,queue,design,build"`
	BeforeID ID     `arg:"before_id"`
	AfterID  ID     `arg:"after_id"`
	IsNext   bool   `arg:"next"` // first among the ready todos
}

// ArrangeTodo moves a todo to a column and to a position in it. Priority sorts
// first, so the todo takes a neighbour's priority if the position requires that.
func (e *Editor) ArrangeTodo(id ID, arrangement Arrangement) (*Todo, error) {
	todo, err := e.resolveForPerson(id, "")
	if err != nil {
		return nil, err
	}
	usesWorkflow := e.UsesWorkflow()
	if arrangement.IsNext && todo.Stage == Backlog {
		arrangement.Column = Column(Queue)
	}
	err = e.moveToColumn(todo, arrangement.Column)
	if err != nil {
		return nil, err
	}
	todo, graph := e.FindTodo(todo.ID), e.GetGraph()
	column := graph.GetColumn(todo, usesWorkflow)
	ordered := e.SelectTodos(func(other *Todo) bool { return graph.GetColumn(other, usesWorkflow) == column })
	if arrangement.IsNext {
		if !graph.IsReady(todo) {
			return nil, NewError(Conflict, "%.60q cannot be next, because it is not ready to start", todo.Title)
		}
		arrangement.BeforeID = graph.FindFirstReady(ordered).ID
	}
	anchorID := cmp.Or(arrangement.BeforeID, arrangement.AfterID)
	if todo.Done || anchorID == "" || anchorID == todo.ID {
		return todo, nil
	}
	others := removeValue(ordered, todo)
	index := slices.IndexFunc(others, func(other *Todo) bool { return other.ID == anchorID })
	if index < 0 {
		return nil, NewError(Conflict, "the todo beside that position has left the column").WithAction(ActionRetry)
	}
	if arrangement.BeforeID == "" {
		index++
	}
	if ordered[index] == todo {
		return todo, nil
	}
	return e.insertInColumn(e.modifyTodo(todo), others, index), nil
}

// CanBeNext reports whether todo is ready, or only needs to leave the backlog.
func (g *Graph) CanBeNext(todo *Todo) bool {
	return g.IsReady(todo) || todo.Stage == Backlog && g.isUnconstrained(todo)
}

func (e *Editor) moveToColumn(todo *Todo, column Column) (err error) {
	status := Status(column)
	switch {
	case status == StatusDone || status == StatusCancelled:
		_, _, err = e.CompleteTodos([]ID{todo.ID}, status, "")
	case status == StatusOpen || status == StatusInProgress:
		_, _, err = e.UpdateTodo(todo.ID, TodoPatch{Status: status})
	case column == Column(Backlog) && e.GetGraph().isParked(todo):
		e.modifyTodo(todo).Tags = removeValue(todo.Tags, blockedTag)
	case column != "" && (todo.Done || todo.GetStage() != Stage(column)):
		_, err = e.MoveTodo(todo.ID, Stage(column), "")
	}
	return err
}

// insertInColumn gives a mutable todo the priority and the file position that sort it at index among others.
func (e *Editor) insertInColumn(todo *Todo, others []*Todo, index int) *Todo {
	rank := todo.Priority.GetRank()
	var neighbour *Todo
	offset := 0
	switch {
	case index < len(others) && rank >= others[index].Priority.GetRank():
		neighbour = others[index]
	case index > 0 && rank <= others[index-1].Priority.GetRank():
		neighbour, offset = others[index-1], 1
	default:
		return todo // its priority alone puts it there
	}
	if rank != neighbour.Priority.GetRank() {
		todo.Priority = []Priority{High, Medium, Low}[neighbour.Priority.GetRank()]
	}
	e.Todos = removeValue(e.Todos, todo)
	e.Todos = slices.Insert(e.Todos, slices.Index(e.Todos, neighbour)+offset, todo)
	return todo
}
