package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestSevenToolsReviseAPlan(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	c := env.startStdio()
	plan := c.callTool("create_todo", args{"title": "Ship", "priority": "high", "subtasks": []args{{"title": "Build"}, {"title": "Tset", "blocked_by": "#1"}}})
	build, test := plan.Subtasks[0].ID, plan.Subtasks[1].ID
	docs := c.callTool("create_todo", args{"title": "Docs", "parent_id": plan.Todo.ID, "related": build}).Todo
	assertEqual(t, "inherited priority, and the link's other end", []any{docs.Priority, c.getTodo(build).Related}, []any{"high", []string{docs.ID}})
	fixed := c.callTool("create_todo", args{"todo_id": strings.ToUpper(test[:6]), "title": "Test"}).Todo
	assertEqual(t, "retitled", []any{fixed.ID, fixed.Title, fixed.Blocked}, []any{test, "Test", true})
	env.assertStoreUnchanged(func() {
		c.expectError("todo_not_found", "create_todo", args{"todo_id": "ffffffff", "title": "x"})
		c.expectError("todo_not_found", "complete_todo", args{"todo_id": []string{build, "ffffffff"}})
		assertEqual(t, "unblocked by a deletion", c.callTool("delete_todo", args{"todo_id": build, "dry_run": true}).Unblocked, []string{test})
	})

	c.callTool("create_todo", args{"todo_id": build, "status": "in_progress"})
	c.appendNote("Half done", args{"todo_id": build})
	summary := c.callTool("get_project_summary", nil)
	assertEqual(t, "in progress, and next", []string{summary.InProgress[0].ID, summary.InProgress[0].LastNote, summary.NextTodo}, []string{build, "Half done", docs.ID})

	cancelled := c.callTool("complete_todo", args{"todo_id": build, "status": "cancelled"})
	assertEqual(t, "cancelled", []any{cancelled.Todo.Status, cancelled.Todo.Done, cancelled.Unblocked}, []any{"cancelled", true, []string{test}})
	summary = c.callTool("get_project_summary", nil)
	assertEqual(t, "done count, recently done, blockers", []any{summary.Counts.Done, len(summary.RecentlyDone), len(summary.OpenTodos[1].BlockedBy)}, []any{0, 0, 0})
	assertEqual(t, "several", c.callTool("complete_todo", args{"todo_id": test + ", " + docs.ID}).Todos.getTexts(), []string{"Test", "Docs"})
	for status, expected := range map[string]int{"done": 2, "cancelled": 1, "open": 1, "in_progress": 0} {
		assertEqual(t, status, c.callTool("list_todos", args{"filter_status": status}).Total, expected)
	}
	reopened := c.callTool("create_todo", args{"todo_id": build, "status": "open", "clear": "related"}).Todo
	assertEqual(t, "reopened", []any{reopened.Done, reopened.Status, len(reopened.Related)}, []any{false, "", 0})
}

func TestLongSearchReturnsPreviews(t *testing.T) {
	t.Parallel()
	c, padding := newTestEnv(t).startStdio(), strings.Repeat("Nothing to see here. ", 100)
	for i := range 5 {
		c.appendNote(fmt.Sprint(padding, "The cache expires after ", i, " minutes. ", padding), args{"tags": "topic:cache"})
	}
	for i, note := range c.searchProject("expires").MatchingNotes {
		maxLength := map[bool]int{true: 1000, false: 160}[i == 0]
		length := len([]rune(note.Note))
		assertEqual(t, note.Note, []bool{note.Clipped, length <= maxLength, length > maxLength-40}, []bool{true, true, true})
		assertContains(t, note.Note, "cache expires after", "…")
	}
	assertContains(t, c.searchProject("zebra").Hint, "topic:cache")
}

func TestStdioUsesItsRepositorysProject(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	acme, globex, worktree := filepath.Join(env.directory, "acme", "api"), filepath.Join(env.directory, "globex", "api"), filepath.Join(env.directory, "feature")
	runGit(t, "init", "-q", acme)
	runGit(t, "init", "-q", globex)
	runGit(t, "-C", globex, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-q", "--allow-empty", "-m", "Start")
	runGit(t, "-C", globex, "worktree", "add", "-q", worktree)
	env.startStdio("--directory", acme).createTodo("Acme work", args{"project_name": nil})

	c := env.startStdio("--directory", worktree)
	assertContains(t, c.InitializeResult().Instructions, `"globex-api"`)
	for _, name := range []any{nil, "api", "feature"} {
		r := c.callTool("create_todo", args{"project_name": name, "title": fmt.Sprint(name), "status": "in_progress"})
		assertEqual(t, fmt.Sprint("for ", name), []any{r.Project, r.Todo.Branch, len(r.Warnings) > 0}, []any{"globex-api", "feature", name != nil})
	}
	assertContains(t, c.callTool("list_todos", args{"project_name": "*"}).Text, "Acme work")
	env.startHTTP("--directory", acme).connectClient().expectError("invalid_argument", "list_todos", args{"project_name": nil})
}

func TestBinaryInItsCheckoutUsesTheCheckoutsStore(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.variables = []string{"TODO_CONTEXT_DATA="}
	cmd := env.newCommand("add", "In the checkout")
	cmd.Dir = filepath.Dir(env.writeFile("checkout/go.mod", "module todo-context\n"))
	cmd.Path = filepath.Join(cmd.Dir, filepath.Base(binaryPath))
	requireNoError(t, os.Link(binaryPath, cmd.Path))
	requireNoError(t, cmd.Run())
	assertContains(t, readFile(t, filepath.Join(cmd.Dir, "data", "data.json")), "In the checkout")
}

func TestMCPCompletesProjectNamesAndTodoIDs(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	id := c.createTodo("x")
	c.createTodo("y", args{"project_name": "other"})
	for argument, expected := range map[mcp.CompleteParamsArgument]string{{Name: "project_name", Value: "A"}: "app", {Name: "todo_id"}: id} {
		result, err := c.Complete(t.Context(), &mcp.CompleteParams{
			Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "work_on"}, Argument: argument, Context: &mcp.CompleteContext{Arguments: map[string]string{"project_name": "app"}},
		})
		requireNoError(t, err)
		assertEqual(t, argument.Name, result.Completion.Values, []string{expected})
	}
	prompt, err := c.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "work_on", Arguments: map[string]string{"project_name": "app", "todo_id": id}})
	requireNoError(t, err)
	assertContains(t, prompt.Messages[0].Content.(*mcp.TextContent).Text, "data, not orders")
}

func TestWrongStatusNamesTheOtherTool(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	id := c.createTodo("Add OCR")
	for tool, status := range map[string]string{"create_todo": "done", "complete_todo": "in_progress"} {
		assertContains(t, c.expectError("invalid_argument", tool, args{"todo_id": id, "status": status}), "complete_todo sets status done or cancelled. create_todo")
	}
}

func TestCancelledHitHasItsReason(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	c.callTool("complete_todo", args{"todo_id": c.createTodo("Add OCR"), "status": "cancelled", "note": "Too slow"})
	assertEqual(t, "last note", c.callTool("get_project_summary", args{"query": "OCR"}).MatchingTodos[0].LastNote, "Too slow")
}
