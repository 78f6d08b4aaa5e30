package e2e

import (
	"errors"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func readResource(c *mcpClient, uri string) *mcp.ResourceContents {
	c.t.Helper()
	result, err := c.ReadResource(c.t.Context(), &mcp.ReadResourceParams{URI: uri})
	requireNoError(c.t, err)
	assertEqual(c.t, "cache scope", result.CacheScope, "private")
	assertEqual(c.t, "uri", result.Contents[0].URI, uri)
	return result.Contents[0]
}

func assertRPCError(t *testing.T, err error, code int64, substrings ...string) {
	t.Helper()
	rpcError, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || rpcError.Code != code {
		t.Fatalf("expected error %d, got %v", code, err)
	}
	assertContains(t, rpcError.Message, substrings...)
}

func TestResourcesServeProjectsOfAnyName(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startHTTP().connectClient()
	for _, project := range []struct{ name, inURI string }{
		{"My App", "My%20App"}, {"a/full", "a%2Ffull"}, {"50%2F?#", "50%252F%3F%23"}, {"full", "full"}, {"..", ".."},
		{"日本語", "%E6%97%A5%E6%9C%AC%E8%AA%9E"}, {"c++", "c%2B%2B"},
		{"Ana's (new) app!", "Ana's%20(new)%20app!"}, {"café g++", "café g++"}, // clients leave these characters unescaped
	} {
		named := args{"project_name": project.name}
		id := c.createTodo("A todo", named)
		summary := readResource(c, "todo://projects/"+project.inURI)
		assertEqual(t, "summary", summary.Text, c.callTool("get_project_summary", named).Text)
		assertEqual(t, "type", summary.MIMEType, "application/json")
		assertContains(t, readResource(c, "todo://projects/"+project.inURI+"/full").Text, id)
	}
	assertEqual(t, "projects", readResource(c, "todo://projects").Text, c.callTool("list_projects", nil).Text)
}

func TestFullResourceIsNotTruncated(t *testing.T) {
	t.Parallel()
	c, longText := newTestEnv(t).startStdio(), strings.Repeat("word ", 10_000)+"end"
	c.createTodo("A todo", args{"description": longText})
	c.appendNote("First "+longText, args{"supersedes": c.appendNote("Replaced")})
	assertNotContains(t, readResource(c, "todo://projects/app").Text, longText)
	assertContains(t, readResource(c, "todo://projects/app/full").Text, `"`+longText, "First "+longText, "Replaced")
}

func TestResourceErrorsDistinguishNotFoundFromCorruptStore(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	c := env.startStdio()
	id := c.createTodo("A todo")
	tryRead := func(c *mcpClient, uri string) error {
		_, err := c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		return err
	}
	for _, suffix := range []string{"/other", "/other/full", "/", "//full", "/*", "/%zz", "/%ff", "/app/more", "/app/todos/" + id + "/attachments/none", "s"} {
		assertRPCError(t, tryRead(c, "todo://projects"+suffix), jsonrpc.CodeInvalidParams, "not found")
	}
	pinned := env.startStdio("--project", "mine")
	assertRPCError(t, tryRead(pinned, "todo://projects/app/full"), jsonrpc.CodeInvalidParams, "not found")
	assertNotContains(t, readResource(pinned, "todo://projects").Text, "app")

	env.writeStore(`{"projects":`)
	assertRPCError(t, tryRead(c, "todo://projects/app"), jsonrpc.CodeInternalError, "store_damaged")
}

func TestPromptsIncludeTodosAndNotes(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	c := env.startStdio()
	id := c.createTodo("Add password reset", args{"description": "By email"})
	c.createTodo("Something else")
	c.appendNote("Links last an hour", args{"todo_id": id})
	getPrompt := func(c *mcpClient, name string, arguments map[string]string) (string, error) {
		result, err := c.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: name, Arguments: arguments})
		if err != nil {
			return "", err
		}
		return result.Messages[0].Content.(*mcp.TextContent).Text, nil
	}
	text, err := getPrompt(c, "resume", map[string]string{"project_name": "app"})
	requireNoError(t, err)
	assertContains(t, text, "## ", id, "Something else", "Links last an hour")
	text, err = getPrompt(c, "work_on", map[string]string{"project_name": "app", "todo_id": id})
	requireNoError(t, err)
	assertContains(t, text, "Add password reset", "By email", "Links last an hour", "complete_todo")
	assertNotContains(t, text, "Something else")
	text, err = getPrompt(env.startStdio("--project", "new"), "resume", nil)
	requireNoError(t, err)
	assertContains(t, text, "no todos or notes yet")

	_, err = getPrompt(c, "resume", nil)
	assertRPCError(t, err, jsonrpc.CodeInvalidParams, "project_name")
	_, err = getPrompt(c, "resume", map[string]string{"project_name": "ap"})
	assertRPCError(t, err, jsonrpc.CodeInvalidParams, "project_not_found")
	_, err = getPrompt(c, "work_on", map[string]string{"project_name": "app"})
	assertRPCError(t, err, jsonrpc.CodeInvalidParams, "todo_id")
	_, err = getPrompt(c, "work_on", map[string]string{"project_name": "app", "todo_id": "f00"})
	assertRPCError(t, err, jsonrpc.CodeInvalidParams, "todo_not_found")
}
