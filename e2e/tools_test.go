package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestSummaryRestoresContextInNewProcess(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	first := env.startStdio()
	created := first.callTool("create_todo", args{"title": "Tidy", "priority": "low"})
	assertEqual(t, "created_project", created.CreatedProject, true)
	done, urgent := first.createTodo("Login"), first.createTodo("Reset", args{"priority": "high", "description": "By mail"})
	first.createTodo("Docs")
	first.appendNote("Use Postgres", args{"pinned": true})
	first.callTool("complete_todo", args{"todo_id": done, "note": "Login works"})
	first.appendNote("Stopping here", args{"status": "paused"})
	requireNoError(t, first.Close())

	summary := env.startStdio().callTool("get_project_summary", nil)
	assertEqual(t, "status", summary.Status, "paused")
	assertEqual(t, "counts", []int{summary.Counts.Open, summary.Counts.Done, summary.Counts.Notes}, []int{3, 1, 3})
	assertEqual(t, "open", summary.OpenTodos.getTexts(), []string{"Reset", "Docs", "Tidy"})
	assertEqual(t, "description", summary.OpenTodos[0].Description, "By mail")
	assertEqual(t, "next", summary.NextTodo, urgent)
	assertEqual(t, "pinned", summary.PinnedNotes.getTexts(), []string{"Use Postgres"})
	assertEqual(t, "recent", summary.RecentNotes.getTexts(), []string{"Login works", "Stopping here"})
	assertEqual(t, "done", summary.RecentlyDone.getIDs(), []string{done})
	assertEqual(t, "last activity", summary.LastActivity, summary.RecentNotes[1].Timestamp)
	if !regexp.MustCompile(`^[a-f][0-9a-f]{7}$`).MatchString(urgent) {
		t.Errorf("id %q is not 8 hex digits that start with a letter", urgent)
	}
}

func TestTextAndStructuredContentMatch(t *testing.T) {
	t.Parallel()
	const title = `<b> & "é" 日本 😀`
	env := newTestEnv(t)
	for _, c := range []*mcpClient{env.startStdio(), env.startHTTP().connectClient()} {
		result, err := c.CallTool(context.Background(), &mcp.CallToolParams{Name: "create_todo", Arguments: args{"project_name": "app", "title": title}})
		requireNoError(t, err)
		text := result.Content[0].(*mcp.TextContent).Text
		var parsed any
		requireNoError(t, json.Unmarshal([]byte(text), &parsed))
		assertEqual(t, "structuredContent", result.StructuredContent, parsed)
		assertContains(t, text, `"title":"<b> & \"é\" 日本 😀"`, `"done":false`)
		assertNotContains(t, text, "description", "completed", "null", "\n")
	}
	assertContains(t, env.startStdio().callTool("list_todos", args{"filter_status": "done"}).Text, `"total":0,"todos":[]`)
}

func TestProjectNamesMatchAcrossSpellings(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	c := env.startStdio()
	c.createTodo("x", args{"project_name": "café-app"})
	for _, name := range []string{"Café App", " CAFÉ_APP ", "cafe\u0301-app"} {
		r := c.callTool("create_todo", args{"project_name": name, "title": name})
		assertEqual(t, name, []any{r.Project, r.CreatedProject}, []any{"café-app", false})
	}
	assertContains(t, c.expectError("project_not_found", "get_project_summary", args{"project_name": "café-ap"}), `"café-app"`, env.storePath)
	for _, name := range []string{"list_todos", "complete_todo", "delete_todo"} {
		c.expectError("project_not_found", name, args{"project_name": "none", "todo_id": "a"})
	}
	assertContains(t, c.callTool("append_context_note", args{"project_name": "café-apps", "note": "x"}).Warnings[0], `"café-app"`)

	env.writeStore(`{"projects":{"My App":{"todos":[]},"my-app":{"todos":[]}}}`)
	for _, name := range []string{"My App", "my-app"} {
		assertEqual(t, "an exact match", c.callTool("list_todos", args{"project_name": name}).Project, name)
	}
}

func TestListSortOrder(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).writeStore(`{"projects":{"app":{"todos":[
		{"title":"done early","done":true,"priority":"high","completed":"2026-01-02T00:00:00Z"},
		{"title":"low","priority":"low"},{"title":"first"},
		{"title":"done late","done":true,"completed":"2026-01-03T00:00:00Z"},
		{"title":"high","priority":"high"},{"title":"second"}]},
		"newer":{"context_log":[{"note":"x","timestamp":"2026-02-01T00:00:00Z"}]}}}`).startStdio()
	assertEqual(t, "all", c.callTool("list_todos", nil).Todos.getTexts(), []string{"high", "first", "second", "low", "done late", "done early"})
	page := c.callTool("list_todos", args{"offset": 1, "limit": 2})
	assertEqual(t, "a page", []any{page.Todos.getTexts(), page.Total, page.NextOffset}, []any{[]string{"first", "second"}, 6, 3})
	assertEqual(t, "past the end", len(c.callTool("list_todos", args{"offset": 9}).Todos), 0)
	projects := c.callTool("list_projects", nil).Projects
	assertEqual(t, "projects", projects, []projectEntry{
		{Name: "newer", Status: "active", LastActivity: "2026-02-01T00:00:00.000Z"},
		{Name: "app", Status: "active", OpenTodos: 4, LastActivity: "2026-01-03T00:00:00.000Z"},
	})
}

func TestRecentNotesAreTheNewestOldestFirst(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	for i := range 12 {
		c.appendNote(fmt.Sprint(i))
	}
	getRecentNotes := func(a args) []string { return c.callTool("get_project_summary", a).RecentNotes.getTexts() }
	assertEqual(t, "default", getRecentNotes(nil), []string{"2", "3", "4", "5", "6", "7", "8", "9", "10", "11"})
	assertEqual(t, "offset", getRecentNotes(args{"recent_notes_count": 2, "offset": 3}), []string{"7", "8"})
	assertEqual(t, "none", getRecentNotes(args{"recent_notes_count": 0}), nil)
}

func TestCompleteTodoIsIdempotent(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	c := env.startStdio()
	id := c.createTodo("x")
	first := c.callTool("complete_todo", args{"todo_id": id, "note": "Shipped"})
	env.assertStoreUnchanged(func() {
		assertEqual(t, "again", c.callTool("complete_todo", args{"todo_id": id, "note": "Shipped"}).Todo, first.Todo)
	})
	c.callTool("complete_todo", args{"todo_id": id, "note": "More"})
	assertEqual(t, "thread", c.callTool("list_todos", args{"todo_id": id}).Notes.getTexts(), []string{"Shipped", "More"})
}

func TestDeleteTodoDoesNotCascade(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	plan := c.callTool("create_todo", args{"title": "Parent", "description": "Whole", "subtasks": []args{{"title": "Part"}}})
	blocked := c.createTodo("Blocked", args{"blocked_by": []string{plan.Todo.ID}})
	c.appendNote("About it", args{"todo_id": plan.Todo.ID})
	deleted := c.callTool("delete_todo", args{"todo_id": plan.Todo.ID})
	assertEqual(t, "deleted", deleted.Deleted, plan.Todo)
	assertContains(t, deleted.Warnings[0], plan.Subtasks[0].ID)
	assertEqual(t, "parent_id", c.getTodo(plan.Subtasks[0].ID).ParentID, "")
	assertEqual(t, "blocked_by", c.getTodo(blocked).BlockedBy, nil)
	assertEqual(t, "log", c.callTool("get_project_summary", nil).RecentNotes.getTexts(), []string{"About it"})
	c.expectError("todo_not_found", "delete_todo", args{"todo_id": plan.Todo.ID})
}

func TestLikelyMistakesProduceWarningOrHint(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	id := c.createTodo("Fix login", args{"tags": []string{" Topic:Auth ", "v1.2"}})
	assertEqual(t, "tags", c.getTodo(id).Tags, []string{"topic:auth", "v1.2"})
	assertContains(t, c.callTool("create_todo", args{"title": "fix login"}).Warnings[0], id)
	assertContains(t, c.callTool("append_context_note", args{"note": "x", "tags": "topic:auht"}).Warnings[0], "topic:auth")
	assertEqual(t, "other digits", c.callTool("create_todo", args{"title": "y", "tags": "v1.3,topic:ui"}).Warnings, nil)
	c.createTodo("x", args{"project_name": "other"})
	assertContains(t, c.expectError("todo_not_found", "complete_todo", args{"project_name": "other", "todo_id": id}), `project "app"`)
	assertContains(t, c.expectError("invalid_argument", "append_context_note", args{"note": "x", "todo_id": id, "status": "done"}), "complete_todo")
}

func TestTodosBecomeReadyInDependencyOrder(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	gate := c.createTodo("Gate", args{"priority": "low"})
	plan := c.callTool("create_todo", args{"title": "Ship", "priority": "high", "blocked_by": []string{gate}, "subtasks": []args{
		{"title": "Test", "blocked_by": []string{"#2"}}, {"title": "Build", "priority": "low"},
	}})
	test, build := plan.Subtasks[0].ID, plan.Subtasks[1].ID
	assertEqual(t, "inherited", c.getTodo(test).Priority, "high")
	assertEqual(t, "todo and subtasks", c.callTool("list_todos", args{"todo_id": plan.Todo.ID}).Todos.getTexts(), []string{"Ship", "Test", "Build"})
	order := []string{gate, build, test, plan.Todo.ID}
	for i, id := range order {
		assertEqual(t, "ready", c.callTool("list_todos", args{"filter_status": "ready"}).Todos.getIDs(), []string{id})
		assertEqual(t, "next", c.callTool("get_project_summary", nil).NextTodo, id)
		done := c.callTool("complete_todo", args{"todo_id": id})
		assertEqual(t, "unblocked", append(done.Unblocked, done.Warnings...), order[i+1:min(i+2, len(order))])
	}
}

func TestCompletingEarlyWarns(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	blocker := c.createTodo("First")
	plan := c.callTool("create_todo", args{"title": "Then", "blocked_by": blocker, "subtasks": []args{{"title": "Part"}}})
	assertContains(t, c.callTool("complete_todo", args{"todo_id": plan.Todo.ID}).Warnings[0], blocker, plan.Subtasks[0].ID)
}

func TestInvalidLinkCreatesNothing(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	c := env.startStdio()
	id := c.createTodo("x")
	newSubtask := func(blocker string) args { return args{"title": "s", "blocked_by": []string{blocker}} }
	env.assertStoreUnchanged(func() {
		for _, link := range []args{{"parent_id": "nope"}, {"blocked_by": "nope"}, {"subtasks": []args{newSubtask("#2")}}, {"subtasks": []args{newSubtask("nope")}}} {
			c.expectError("todo_not_found", "create_todo", mergeArgs(args{"title": "t"}, link))
		}
		for _, cycle := range []args{
			{"parent_id": id, "blocked_by": id}, {"subtasks": []args{newSubtask("#1")}},
			{"subtasks": []args{newSubtask("#2"), newSubtask("#1")}}, {"parent_id": id, "subtasks": []args{newSubtask(id)}},
		} {
			c.expectError("conflict", "create_todo", mergeArgs(args{"title": "t"}, cycle))
		}
		c.expectError("todo_not_found", "append_context_note", args{"project_name": "new", "note": "x", "todo_id": id})
	})
}

func TestDatesUseServerTimeZone(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).writeStore(`{"projects":{"app":{"todos":[
		{"title":"old","created":"2026-02-28T09:59:00Z","due":"2026-03-01"},
		{"title":"touched","created":"2020-01-01T00:00:00Z","updated":"2026-02-28T10:00:00Z","due":"2026-03-01T10:00:00Z"}]}}}`)
	env.variables = []string{"TZ=Pacific/Kiritimati"} // UTC+14
	c := env.startStdio()
	assertEqual(t, "since", c.callTool("get_project_summary", args{"since": "2026-03-01"}).MatchingTodos.getTexts(), []string{"touched"})
	assertEqual(t, "its own day", c.callTool("list_todos", args{"due_before": "2026-03-01"}).Total, 0)
	assertEqual(t, "the next day", c.callTool("list_todos", args{"due_before": "2026-03-02"}).Todos.getTexts(), []string{"old"})
	assertEqual(t, "overdue", c.callTool("list_todos", nil).Todos[0].Overdue, true)

	getLocalDate := func() string { return time.Now().UTC().Add(14 * time.Hour).Format(time.DateOnly) }
	before, today := getLocalDate(), c.callTool("create_todo", args{"title": "x", "due": "today"}).Todo
	if before == getLocalDate() && (today.Due != before || today.Overdue) {
		t.Errorf("due today on %s: %+v", before, today)
	}
	for _, invalid := range []string{"someday", "03/01/2027", "2027-02-30", "7x", "9999-12-31T23:00:00-05:00"} {
		assertContains(t, c.expectError("invalid_argument", "create_todo", args{"title": "x", "due": invalid}), "or as today")
	}
}

func TestSupersedingHidesANoteButKeepsIt(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	todo := c.createTodo("x")
	old := c.appendNote("Use MySQL", args{"pinned": true, "tags": "kind:decision", "todo_id": todo})
	current := c.appendNote("Use Postgres", args{"supersedes": old})
	pinned := c.callTool("get_project_summary", nil).PinnedNotes
	assertEqual(t, "inherited", []any{pinned.getIDs(), pinned[0].Tags, pinned[0].TodoID}, []any{[]string{current}, []string{"kind:decision"}, todo})
	assertEqual(t, "search", c.callTool("get_project_summary", args{"query": "why not mysql"}).MatchingNotes.getIDs(), []string{current})
	assertEqual(t, "by tag", c.callTool("get_project_summary", args{"tags": "kind:decision"}).MatchingNotes.getIDs(), []string{current})
	assertEqual(t, "by id", c.callTool("get_project_summary", args{"query": old}).MatchingNotes[0].SupersededBy, current)
	assertContains(t, c.expectError("conflict", "append_context_note", args{"note": "x", "supersedes": old}), "supersedes="+current)
	c.expectError("note_not_found", "append_context_note", args{"note": "x", "supersedes": todo})
	c.appendNote("Either", args{"supersedes": current, "pinned": false})
	summary := c.callTool("get_project_summary", nil)
	assertEqual(t, "unpinned", [][]string{summary.PinnedNotes.getTexts(), summary.RecentNotes.getTexts()}, [][]string{nil, {"Either"}})
}

func TestFiltersCoverAllProjects(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	c.createTodo("one", args{"tags": "a,b"})
	c.createTodo("two", args{"project_name": "other", "tags": "b,a", "priority": "high"})
	c.createTodo("three", args{"tags": "a"})
	found := c.callTool("list_todos", args{"project_name": "*", "tags": "A,b"}).Todos
	assertEqual(t, "found", []any{found.getTexts(), found[0].Project, found[1].Project}, []any{[]string{"two", "one"}, "other", "app"})
	assertEqual(t, "priority", c.callTool("list_todos", args{"project_name": "*", "priority": "medium"}).Todos.getTexts(), []string{"one", "three"})
	c.expectError("invalid_argument", "create_todo", args{"project_name": "*", "title": "x"})
}

func TestDryRunReturnsReplyWithoutWriting(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	c := env.startStdio("--workflow")
	assertEqual(t, "a new project", c.callTool("create_todo", args{"title": "x", "dry_run": true}).CreatedProject, true)
	assertEqual(t, "files", env.listFiles(), nil)
	id := c.createTodo("x")
	generatedValue := regexp.MustCompile(`,"undo":"[^"]*"|[0-9a-f]{8}|\d{4}-[^"]+Z`) // a dry run has nothing to undo
	for _, call := range []struct {
		name string
		args args
	}{
		{"create_todo", args{"title": "x"}}, {"append_context_note", args{"note": "x", "status": "paused"}}, {"claim_todo", args{"todo_id": id}},
		{"advance_todo", args{"todo_id": id, "to": "build", "note": "x"}}, {"update_todo", args{"todo_id": id, "title": "y"}},
		{"complete_todo", args{"todo_id": id}}, {"delete_todo", args{"todo_id": id}},
	} {
		var dryRun reply
		env.assertStoreUnchanged(func() { dryRun = c.callTool(call.name, mergeArgs(args{"dry_run": true}, call.args)) })
		assertEqual(t, "dry_run", dryRun.DryRun, true)
		assertEqual(t, call.name, generatedValue.ReplaceAllString(strings.Replace(dryRun.Text, `,"dry_run":true`, "", 1), ""),
			generatedValue.ReplaceAllString(c.callTool(call.name, call.args).Text, ""))
	}
	c.expectError("todo_not_found", "complete_todo", args{"todo_id": id, "dry_run": true})
}
