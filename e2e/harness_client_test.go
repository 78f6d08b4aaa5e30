package e2e

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// mcpClient is a session of the SDK's client.
type mcpClient struct {
	*mcp.ClientSession
	t   testHandle
	cmd *exec.Cmd // the server process; nil over HTTP
}

// args are the arguments of a tool call. project_name defaults to "app"; a nil project_name is omitted.
type args map[string]any

// mergeArgs copies each of overrides into base, and returns base.
func mergeArgs(base args, overrides ...args) args {
	for _, override := range overrides {
		maps.Copy(base, override)
	}
	return base
}

// startStdio starts a stdio server and connects a client to it.
func (env *testEnv) startStdio(flags ...string) *mcpClient {
	env.t.Helper()
	return env.connectCommand(env.newCommand(append([]string{"stdio"}, flags...)...))
}

// startAgent starts a stdio server with the workflow tools and an agent name.
func (env *testEnv) startAgent(name string) *mcpClient {
	env.t.Helper()
	return env.startStdio("--workflow", "--agent", name)
}

// connectCommand starts cmd and connects a client to its stdin and stdout.
func (env *testEnv) connectCommand(cmd *exec.Cmd) *mcpClient {
	env.t.Helper()
	cmd.Stderr = os.Stderr
	c := connectTransport(env.t, &mcp.CommandTransport{Command: cmd})
	c.cmd = cmd
	return c
}

func connectTransport(t testHandle, transport mcp.Transport) *mcpClient {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(context.Background(), transport, nil)
	requireNoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return &mcpClient{ClientSession: session, t: t}
}

// withTest returns a copy that shares the session and reports failures to t.
func (c mcpClient) withTest(t testHandle) *mcpClient {
	c.t = t
	return &c
}

// tryTool calls a tool. It returns transport and protocol errors; a tool error is in the reply.
func (c *mcpClient) tryTool(name string, arguments args) (reply, error) {
	arguments = mergeArgs(args{"project_name": "app"}, arguments)
	if arguments["project_name"] == nil || name == "list_projects" {
		delete(arguments, "project_name")
	}
	result, err := c.CallTool(context.Background(), &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return reply{}, err
	}
	r, err := parseReply(result.Content[0].(*mcp.TextContent).Text)
	if err == nil && result.IsError != (r.Error.Code != "") {
		err = fmt.Errorf("isError is %v for %s", result.IsError, r.Text)
	}
	return r, err
}

// callTool makes a call that must succeed.
func (c *mcpClient) callTool(name string, arguments args) reply {
	c.t.Helper()
	r, err := c.tryTool(name, arguments)
	if err != nil || r.Error.Code != "" {
		c.t.Fatalf("%s %.300v: expected success, got error %v, reply %s", name, arguments, err, r.Text)
	}
	return r
}

// expectError makes a call that must fail with code, and returns the error's message and hint.
func (c *mcpClient) expectError(code, name string, arguments args) string {
	c.t.Helper()
	r, err := c.tryTool(name, arguments)
	if err != nil || r.Error.Code != code || r.Error.Message == "" || r.Error.Hint == "" {
		c.t.Fatalf("%s %.300v: expected %s with a message and a hint, got error %v, reply %.2000s", name, arguments, code, err, r.Text)
	}
	return r.Error.Message + "\n" + r.Error.Hint
}

// createTodo returns the id of the new todo.
func (c *mcpClient) createTodo(title string, overrides ...args) string {
	c.t.Helper()
	return c.callTool("create_todo", mergeArgs(args{"title": title}, overrides...)).Todo.ID
}

// appendNote returns the id of the new note.
func (c *mcpClient) appendNote(text string, overrides ...args) string {
	c.t.Helper()
	return c.callTool("append_context_note", mergeArgs(args{"note": text}, overrides...)).Note.ID
}

func (c *mcpClient) getTodo(id string) record {
	c.t.Helper()
	return c.callTool("list_todos", args{"todo_id": id}).Todos[0]
}

// advanceTodo moves a todo to stage, with evidence if stage is review.
func (c *mcpClient) advanceTodo(id, stage, note string) record {
	c.t.Helper()
	evidence := ""
	if stage == "review" {
		evidence = "tests pass"
	}
	return c.callTool("advance_todo", args{"todo_id": id, "to": stage, "note": note, "evidence": evidence}).Todo
}

func (c *mcpClient) searchProject(query string, overrides ...args) reply {
	c.t.Helper()
	return c.callTool("get_project_summary", mergeArgs(args{"query": query}, overrides...))
}

func (c *mcpClient) listTools() (result *mcp.ListToolsResult, names []string) {
	c.t.Helper()
	result, err := c.ListTools(c.t.Context(), nil)
	requireNoError(c.t, err)
	for _, tool := range result.Tools {
		names = append(names, tool.Name)
	}
	return result, names
}
