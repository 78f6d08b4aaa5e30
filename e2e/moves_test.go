package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func isClaimed(todo record) bool { return todo.Stage == "design" || todo.Stage == "build" }

// applyRandomOperation makes one tool call as an agent or one board request as a
// person, and reports whether it succeeded. todos is the current state.
func applyRandomOperation(t *rapid.T, c *mcpClient, board *httpServer, todos records) bool {
	ids := rapid.SampledFrom(append(todos.getIDs(), "missing"))
	id, otherID := ids.Draw(t, "id"), ids.Draw(t, "otherID")
	agent := rapid.SampledFrom([]string{"ana", "bo", "cy"}).Draw(t, "agent")
	stage := rapid.SampledFrom([]string{"backlog", "queue", "build", "build", "review", "human"}).Draw(t, "stage")
	operations := []struct {
		name       string // a tool, or a board action if formFields is set
		arguments  args
		formFields []string
	}{
		{name: "claim_todo", arguments: args{}},
		{name: "claim_todo", arguments: args{"todo_id": id}},
		{name: "advance_todo", arguments: args{"todo_id": id, "to": stage, "note": "n", "evidence": "e"}},
		{name: "create_todo", arguments: args{"title": "t", "parent_id": id}},
		{name: "create_todo", arguments: args{"title": "t", "blocked_by": id}},
		{name: "update_todo", arguments: args{"todo_id": id, "parent_id": otherID}},
		{name: "update_todo", arguments: args{"todo_id": id, "blocked_by": otherID}},
		{name: "update_todo", arguments: args{"todo_id": id, "subtasks": []string{"p", "q"}}},
		{name: "update_todo", arguments: args{"todo_id": id, "reopen": true}},
		{name: "complete_todo", arguments: args{"todo_id": id}},
		{name: "delete", formFields: []string{"todo_id", id}},
		{name: "move", formFields: []string{"todo_id", id, "to", stage}},
		{name: "answer", formFields: []string{"todo_id", id, "answer", "a"}},
	}
	operation := operations[rapid.IntRange(0, len(operations)-1).Draw(t, "operation")]
	if operation.formFields != nil {
		status, body := board.postForm("/board/"+operation.name+"?project_name=app", operation.formFields...)
		if status >= http.StatusInternalServerError {
			t.Fatalf("%s: status %d: %s", operation.name, status, body)
		}
		return status == http.StatusSeeOther
	}
	r, err := c.tryTool(operation.name, mergeArgs(operation.arguments, args{"agent": agent}))
	requireNoError(t, err)
	succeeded := r.Error.Code == ""
	claimed := slices.DeleteFunc(slices.Clone(todos), func(todo record) bool { return todo.Assignee != agent || !isClaimed(todo) })
	if operation.name == "claim_todo" && succeeded && len(claimed) > 0 && !slices.Contains(claimed.getIDs(), r.Todo.ID) {
		t.Fatalf("%s has claimed %v, but claim_todo returned %s", agent, claimed.getIDs(), r.Text)
	}
	return succeeded
}

func TestRandomOperationsLeaveEveryTodoCompletable(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	sharedClient, sharedBoard := env.startStdio("--workflow", "--max-reply-bytes", "0"), env.startHTTP("--workflow")
	rapid.Check(t, func(t *rapid.T) {
		c, board := sharedClient.withTest(t), sharedBoard.withTest(t)
		signOff := rapid.Bool().Draw(t, "signOff")
		env.withTest(t).writeStore(fmt.Sprintf(`{"projects":{"app":{"sign_off":%v,"todos":[{"title":"a"},{"title":"b"},{"title":"c"}]}}}`, signOff))
		listTodos := func(status string) records { return c.callTool("list_todos", args{"filter_status": status}).Todos }
		todos := listTodos("all")
		for range 25 {
			before := todos
			succeeded := applyRandomOperation(t, c, board, before)
			todos = listTodos("all")
			if !succeeded {
				assertEqual(t, "todos after an error", todos, before)
			}
		}

		for _, todo := range todos {
			for _, link := range append(todo.BlockedBy, todo.ParentID) {
				if link != "" && !slices.Contains(todos.getIDs(), link) {
					t.Fatalf("todo %s has a dangling link to %s", todo.ID, link)
				}
			}
			if isClaimed(todo) && todo.Assignee != "person" {
				c.callTool("advance_todo", args{"todo_id": todo.ID, "to": "queue", "note": "n", "agent": todo.Assignee})
			}
			board.postForm("/board/move?project_name=app", "todo_id", todo.ID, "to", "queue") // also reopens a done todo
		}
		// Without a cycle, completing only ready todos completes all of them.
		for ready := listTodos("ready"); len(ready) > 0; ready = listTodos("ready") {
			board.submitBoardAction("complete", "todo_id", ready[0].ID)
		}
		assertEqual(t, "open todos", listTodos("open"), nil)
	})
}
