package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestSummaryIncludes100TodosWithDescriptions(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	var subtasks []args
	for i := range 99 {
		subtasks = append(subtasks, args{"title": fmt.Sprintf("Move the billing report number %d to the new queue", i),
			"description": "The old worker drops jobs when the database restarts, so this one must retry and say so in the log."})
	}
	assertEqual(t, "subtasks", len(c.callTool("create_todo", args{"title": "Move", "subtasks": subtasks}).Subtasks), 99)
	for range 10 {
		c.appendNote(strings.Repeat("A long account of a meeting. ", 10))
	}
	summary := c.callTool("get_project_summary", nil)
	assertEqual(t, "todos and notes", []int{len(summary.OpenTodos), len(summary.RecentNotes)}, []int{100, 10})
}

func TestLongestTextsAreTruncatedFirst(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	c := env.startStdio("--max-reply-bytes", "4000")
	huge, medium := strings.Repeat("é", 9000), strings.Repeat("m", 500)
	id, note := c.createTodo("huge", args{"description": huge}), c.appendNote(huge, args{"pinned": true})
	c.createTodo("medium", args{"description": medium})
	todos := c.callTool("list_todos", nil).Todos
	assertEqual(t, "clipped", []bool{todos[0].Clipped, len(todos[0].Description) > 2500, todos[1].Description == medium}, []bool{true, true, true})
	for range 30 {
		c.appendNote(medium)
	}
	summary := c.callTool("get_project_summary", args{"recent_notes_count": 30})
	assertEqual(t, "the pinned note is shortened", []bool{summary.PinnedNotes[0].Clipped, strings.HasPrefix(summary.PinnedNotes[0].Note, huge[:600])}, []bool{true, true})
	assertContains(t, summary.Omitted, fmt.Sprintf("get_project_summary with offset=%d", len(summary.RecentNotes)))

	assertEqual(t, "a todo by id", c.getTodo(id).Description, huge)
	assertEqual(t, "a note by id", c.callTool("get_project_summary", args{"query": note}).MatchingNotes[0].Note, huge)
	assertEqual(t, "with no limit", env.startStdio("--max-reply-bytes", "0").callTool("list_todos", nil).Todos[0].Description, huge)
	assertEqual(t, "a deleted todo", c.callTool("delete_todo", args{"todo_id": id}).Deleted.Description, huge)
}

func TestOpenTodosHaveBudgetPriority(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startAgent("ana")
	for range 20 {
		id := c.createTodo("asks")
		c.callTool("claim_todo", nil)
		c.advanceTodo(id, "human", strings.Repeat("問", 400))
		c.appendNote(strings.Repeat("n", 1500))
	}
	var tags []string
	for i := range 50 {
		tags = append(tags, fmt.Sprint(i, strings.Repeat("札", 190)))
	}
	c.createTodo("huge", args{"priority": "high", "tags": tags})
	c.appendNote("huge", args{"pinned": true, "tags": tags})
	summary := c.callTool("get_project_summary", nil)
	assertEqual(t, "todos and notes", []int{len(summary.OpenTodos), len(summary.PinnedNotes), len(summary.RecentNotes)}, []int{21, 1, 10})
	assertContains(t, summary.Omitted, fmt.Sprint(" ", 20-len(summary.Waiting), " waiting"))
}

func TestUntruncatedTodoDoesNotDoubleTheBudget(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	id := c.createTodo("x", args{"description": strings.Repeat("d", 24_000)})
	for range 10 {
		c.appendNote(strings.Repeat("n", 3000), args{"todo_id": id})
	}
	r := c.callTool("list_todos", args{"todo_id": id})
	if len(r.Text) > 31_000 || len(r.Notes) != 10 {
		t.Fatalf("got %d notes in %d bytes, expected 10 in at most 31000", len(r.Notes), len(r.Text))
	}
}

func TestLargeSubtaskListIsReturnedAsIDs(t *testing.T) {
	t.Parallel()
	r := newTestEnv(t).startStdio().callTool("create_todo", args{"title": "x", "subtasks": slices.Repeat([]string{strings.Repeat("t", 200)}, 500)})
	assertEqual(t, "subtasks, and the last one's title", []any{len(r.Subtasks), r.Subtasks[499].Title}, []any{500, ""})
}
