package project

import (
	"slices"
	"time"
)

// claimTimeout is how long work may go without a note before another agent can take it over.
const claimTimeout = 4 * time.Hour

// ClaimTodo returns the todo that the agent holds. Otherwise it claims the named
// todo, the first ready one, or stale work. It returns nil if there is nothing to do.
func (e *Editor) ClaimTodo(id ID) (*Todo, error) {
	err := e.requireAgentName()
	if err != nil {
		return nil, err
	}
	graph, candidates := e.original.GetGraph(), e.original.GetOpenTodos()
	held := filterSlice(candidates, func(todo *Todo) bool { return todo.IsClaimed() && todo.Assignee == e.actor.GetAgentName() })
	var named *Todo
	if id != "" {
		named, err = e.ResolveTodo(id)
		if err != nil {
			return nil, err
		}
		candidates = []*Todo{named}
	}
	if held != nil {
		return e.resumeClaim(held[max(0, slices.Index(held, named))], named), nil
	}
	ready := graph.FindFirstReady(candidates)
	if ready != nil {
		return e.assignTodo(ready, Design, "Claimed."), nil
	}
	isOnlyStarted := func(todo *Todo) bool {
		return todo.Stage == "" && graph.IsInProgress(todo) && graph.isUnconstrained(todo)
	}
	stale := e.findFirstStale(filterSlice(candidates, func(todo *Todo) bool { return todo.IsClaimed() || isOnlyStarted(todo) }))
	switch {
	case stale != nil && stale.IsClaimed():
		return e.assignTodo(stale, stale.Stage, "Taken over from "+stale.Assignee+", whose claim was stale after 4 hours."), nil
	case stale != nil:
		return e.assignTodo(stale, Design, "Taken over: it was started, and was stale after 4 hours."), nil
	case named == nil:
		e.warnOfReturnedTodos(graph, candidates)
		return nil, nil
	case isOnlyStarted(named) && named.Assignee == "":
		e.addWarning("It was already in progress. If you did not start it, someone else may be working on it.")
		return e.assignTodo(named, Design, "Claimed."), nil
	case !named.Done && named.Stage == "" && named.Assignee == "":
		return nil, NewError(Conflict, "todo %s is not ready: it has %s", named.ID, graph.describeConstraints(named)).WithAction(ActionClaimOther)
	}
	return nil, e.newMoveError(named, "claim it")
}

// warnOfReturnedTodos reports work that a person sent back. Its agent has often restarted under a new name.
func (e *Editor) warnOfReturnedTodos(graph *Graph, todos []*Todo) {
	for _, todo := range filterSlice(todos, (*Todo).IsClaimed) {
		lastMove := graph.GetLastMove(todo)
		if lastMove != nil && lastMove.Author != "" && lastMove.Author != todo.Assignee {
			e.addWarning("A person returned %s (%.60q) to %s. If that was you before a restart, claim again with that name as agent.", todo.ID, todo.Title, todo.Assignee)
		}
	}
}

// resumeClaim renews a stale claim, or another agent could take the todo just as its assignee returns.
func (e *Editor) resumeClaim(todo, requested *Todo) *Todo {
	if requested != nil && requested != todo {
		e.addWarning("You already hold %s. Advance it, or hand it back, before you claim %s.", todo.ID, requested.ID)
	}
	if e.findFirstStale([]*Todo{todo}) != nil {
		return e.assignTodo(todo, todo.Stage, "Resumed.")
	}
	return todo
}

func (e *Editor) assignTodo(todo *Todo, stage Stage, noteText string) *Todo {
	todo = e.modifyTodo(todo)
	todo.Assignee = "" // so that the move assigns and starts it
	e.moveToStage(todo, stage, noteText)
	return todo
}

func (e *Editor) findFirstStale(todos []*Todo) *Todo {
	lastNoteTimes := map[ID]Time{}
	for i := 0; i < len(e.Log) && todos != nil; i++ {
		note := e.Log[i]
		lastNoteTimes[note.TodoID] = max(lastNoteTimes[note.TodoID], note.Timestamp)
	}
	for _, todo := range todos {
		lastActivity, hasNotes := lastNoteTimes[todo.ID]
		if !todo.IsClaimed() {
			lastActivity = max(lastActivity, todo.Started)
		} else if !hasNotes { // the claim was typed into the file
			lastActivity = todo.GetLatestTime()
		}
		if e.clock.Sub(lastActivity.ToLocal()) >= claimTimeout {
			return todo
		}
	}
	return nil
}
