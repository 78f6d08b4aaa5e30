package project

import (
	"cmp"
	"slices"
)

// applyStatus starts a mutable todo, or returns it to open. Both reopen a done todo.
func (e *Editor) applyStatus(todo *Todo, status Status) error {
	switch {
	case status == "":
		return nil
	case status == StatusDone || status == StatusCancelled:
		return newWrongOperationError(status)
	case !todo.Done && todo.Assignee != "":
		return NewError(Conflict, "todo %s is %s, so its status follows its stage", todo.ID, todo.describeStage()).WithAction(ActionMoveTodo)
	case todo.Done && e.isGated():
		return e.newSignOffError("reopen a todo")
	case todo.Done:
		e.moveToStage(todo, Queue, "Reopened.")
	}
	graph := e.GetGraph()
	switch {
	case graph.GetStatus(todo) == status:
		if status == StatusInProgress && e.actor.Branch != "" && e.actor.Branch != todo.Branch {
			e.addWarning("It was already in progress, on branch %q.", todo.Branch)
			todo.Branch = e.actor.Branch
		}
		return nil
	case status == StatusOpen:
		todo.Started, todo.Branch = 0, ""
		return nil
	case e.isGated() && !graph.IsReady(todo):
		return e.newSignOffError("start a todo that is not ready")
	case todo.Stage != "" && !e.actor.IsPerson:
		return e.newMoveError(todo, "start it")
	case todo.Stage != "":
		e.moveAsPerson(todo, Queue, "Started.")
	case graph.IsBlocked(todo):
		e.addWarning("Started, though it has %s.", graph.describeConstraints(todo))
	}
	e.markStarted(todo)
	return nil
}

// newWrongOperationError rejects a status that only the other operation sets. Listing
// this operation's own values instead would lead a model to the opposite of its intent.
func newWrongOperationError(status Status) error {
	return NewArgumentError("status", "cannot be %q in this operation", status).WithAction(ActionChooseOperation)
}

// markStarted uses a time that no earlier move voids, even one from a clock that is ahead.
func (e *Editor) markStarted(todo *Todo) {
	todo.Started, todo.Branch = e.now, e.actor.Branch
	for _, note := range e.Log {
		if note.Move != "" && note.TodoID == todo.ID {
			todo.Started = max(todo.Started, note.Timestamp)
		}
	}
}

// CompleteTodos marks todos as done or cancelled, appends noteText to each, and
// returns them and the todos that this unblocks. Repeating it changes nothing.
func (e *Editor) CompleteTodos(ids []ID, status Status, noteText string) (todos, unblocked []*Todo, err error) {
	ids, err = e.resolveTodoIDs(ids, nil)
	if err != nil {
		return nil, nil, err
	}
	if e.isGated() {
		err := e.newSignOffError("complete or cancel a todo").WithAction(ActionHandIn)
		if e.FindTodo(ids[0]).Stage == Review {
			err = err.WithAction(ActionWaitForPerson)
		}
		return nil, nil, err
	}
	status = cmp.Or(status, StatusDone)
	if status == StatusOpen || status == StatusInProgress {
		return nil, nil, newWrongOperationError(status)
	}
	var finished []*Todo
	for _, id := range ids {
		todo := e.FindTodo(id)
		if !todo.Done && status == StatusDone {
			finished = append(finished, todo)
		}
		if !todo.Done || todo.IsCancelled() != (status == StatusCancelled) {
			todo = e.finishTodo(todo, status)
		}
		todos = append(todos, todo)
		isRepeat := func(note *Note) bool { return note.TodoID == id && note.Text == noteText }
		if noteText != "" && !slices.ContainsFunc(e.Log, isRepeat) {
			e.appendToLog(&Note{Text: noteText, TodoID: id, Author: e.actor.Name})
		}
	}
	graph := e.GetGraph()
	for _, todo := range finished {
		e.warnOfEarlyCompletion(todo, graph)
	}
	return todos, e.findUnblocked(), CheckText("note", noteText)
}

func (e *Editor) finishTodo(todo *Todo, status Status) *Todo {
	todo = e.modifyTodo(todo)
	if todo.Stage != "" {
		verb := map[Status]string{StatusDone: "Completed", StatusCancelled: "Cancelled"}[status]
		e.logMove(todo, string(StatusDone), verb+" from "+string(todo.Stage)+".")
	}
	todo.SetFinished(status, e.now)
	return todo
}

// warnOfEarlyCompletion takes the todo as it was, and the graph as it is now.
func (e *Editor) warnOfEarlyCompletion(todo *Todo, graph *Graph) {
	constraints := graph.describeConstraints(todo)
	if constraints != "" {
		e.addWarning("Completed %s, though it still has %s.", todo.ID, constraints)
	}
	if todo.Assignee != "" && todo.Stage != Review && !e.actor.IsPerson {
		e.addWarning("Completed %s, though %s held it in %s and it had no review.", todo.ID, todo.Assignee, todo.Stage)
	}
	if todo.Verdict == verdictFail {
		e.addWarning("Completed %s, though its verdict is fail.", todo.ID)
	}
}
