package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadOnlyServerListsNoWriteToolAndCreatesNoFile(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).generateStore(5)
	c := env.startStdio("--read-only", "--workflow")
	_, names := c.listTools()
	assertEqual(t, "tools", names, []string{"get_project_summary", "list_projects", "list_todos"})
	_, err := c.tryTool("create_todo", args{"title": "x"})
	if err == nil {
		t.Fatal("create_todo is unlisted, but returned no protocol error")
	}
	assertEqual(t, "total", c.callTool("list_todos", nil).Total, 5)
	assertEqual(t, "files", env.listFiles(), []string{"data.json"})
}

func TestPersonOperationsAreNotTools(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio("--workflow")
	for _, name := range []string{
		"move_todo", "answer_todo", "read_attachment", "read_project", "set_sign_off", "rename_project", "remove_project", "import_file", "erase",
	} {
		r, err := c.tryTool(name, nil)
		if err == nil {
			t.Errorf("%s: expected a protocol error, got %s", name, r.Text)
		}
	}
}

func TestPinnedServerExposesOneProject(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	other := env.startStdio().createTodo("Hidden work", args{"project_name": "my-apps"})
	c := env.startStdio("--project", "my-app")
	unnamed := args{"project_name": nil}
	assertEqual(t, "before the first write", c.callTool("get_project_summary", unnamed).Project, "my-app")
	output := c.callTool("create_todo", args{"project_name": nil, "title": "Own work"}).Text +
		c.callTool("list_todos", args{"project_name": "*"}).Text +
		c.callTool("get_project_summary", args{"project_name": "*", "query": "work"}).Text +
		c.callTool("list_todos", args{"project_name": "My App"}).Text +
		c.callTool("list_projects", nil).Text +
		c.expectError("forbidden", "list_todos", args{"project_name": "my-apps"}) +
		c.expectError("forbidden", "create_todo", args{"project_name": "new", "title": "x"}) +
		c.expectError("todo_not_found", "complete_todo", args{"project_name": nil, "todo_id": other})
	assertEqual(t, "replies with its own todo", strings.Count(output, "Own work"), 4)
	assertNotContains(t, output, "my-apps", "Hidden")

	env.writeStore(`{"projects":{"my-app":{},"My App":{}}}`)
	c.expectError("forbidden", "create_todo", args{"project_name": "My App", "title": "x"})
	env.writeStore(`{"projects":{"\ud83dHidden":{}}}`)
	assertNotContains(t, c.expectError("store_damaged", "list_projects", nil), "Hidd")
}

func TestRepoFileSetsDefaultProjectWithoutPinning(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	requireNoError(t, os.WriteFile(filepath.Join(env.directory, ".todo-context.json"), []byte(`{"project":"home","data":"other.json"}`), 0o600))
	c := env.startStdio()
	assertEqual(t, "before the first write", c.callTool("list_todos", args{"project_name": nil}).Project, "home")
	assertEqual(t, "by default", c.callTool("create_todo", args{"project_name": nil, "title": "x"}).Project, "home")
	assertEqual(t, "by name", c.callTool("create_todo", args{"title": "x"}).Project, "app")
	assertContains(t, env.readStore(), `"home"`, `"app"`)
}
