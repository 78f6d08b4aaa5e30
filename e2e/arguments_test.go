package e2e

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestArgumentsAreDecodedLeniently(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).writeStore(`{"projects":{"app":{"todos":[{"id":20260813103000123456,"title":"old"}]}}}`).startStdio()
	const longID = "20260813103000123456"
	r := c.callTool("create_todo", args{
		"project_name": nil, "projectName": "app", "title": "x", "priority": "High", "description": nil, "due": "",
		"tags": "a, b", "blocked_by": "[" + longID + "]", "subtasks": `[{"title":"s","priority":"None","blocked_by":[]}]`, "dryRun": "true",
	})
	assertEqual(t, "todo", []any{r.Todo.Priority, r.Todo.Tags, r.Todo.BlockedBy}, []any{"high", []string{"a", "b"}, []string{longID}})
	assertEqual(t, "subtasks", r.Subtasks.getTexts(), []string{"s"})
	assertEqual(t, "dry_run", r.DryRun, true)
	assertEqual(t, "warnings", r.Warnings, nil)
	assertEqual(t, "a numeric id", c.callTool("complete_todo", args{"todo_id": json.RawMessage(longID)}).Todo.ID, longID)
	c.createTodo("open one")
	for status, expected := range map[string][]string{"completed": {"old"}, "Pending": {"open one"}, "None": {"open one", "old"}} {
		assertEqual(t, status, c.callTool("list_todos", args{"status": status}).Todos.getTexts(), expected)
	}
	for _, limit := range []any{"1", json.RawMessage("1.0"), " 1 "} {
		assertEqual(t, "limit", len(c.callTool("list_todos", args{"limit": limit}).Todos), 1)
	}
	assertContains(t, c.callTool("list_todos", args{"colour": "red"}).Warnings[0], "colour")
	assertContains(t, c.callTool("create_todo", args{"title": "y", "description": "d", "descripton": "e"}).Warnings[0], "descripton")
}

func TestInvalidArgumentErrorNamesTheArgument(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).generateStore(1)
	c := env.startStdio()
	env.assertStoreUnchanged(func() {
		for expected, invalid := range map[string]args{
			"did you mean description":      {"descripton": "x"},
			"did you mean project_name":     {"project_name": nil, "project": "app"},
			"project_name is required":      {"project_name": " "},
			"title is required":             {"title": ""},
			"low, medium, high":             {"priority": "urgent"},
			"dry_run must be true or false": {"dry_run": "maybe"},
			"title cannot be a list":        {"title": []string{"a"}},
			"subtasks[1].title is required": {"subtasks": []args{{"title": "a"}, {"description": "b"}}},
		} {
			assertContains(t, c.expectError("invalid_argument", "create_todo", mergeArgs(args{"title": "x"}, invalid)), expected)
		}
		for _, limit := range []any{-1, 1.5, "many", "NaN"} {
			assertContains(t, c.expectError("invalid_argument", "list_todos", args{"limit": limit}), "limit")
		}
	})
}

func TestSizeLimitsAreInclusive(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).generateStore(501)
	c := env.startStdio()
	repeatText := func(unit string) func(int) any { return func(n int) any { return strings.Repeat(unit, n) } }
	makeList := func(format string) func(int) any {
		return func(n int) any {
			var items []string
			for i := range n {
				items = append(items, fmt.Sprintf(format, i))
			}
			return items
		}
	}
	for _, limit := range []struct {
		tool, name string
		maximum    int
		makeValue  func(int) any
	}{
		{"create_todo", "project_name", 200, repeatText("é")}, {"create_todo", "title", 1000, repeatText("é")},
		{"create_todo", "description", 256 << 10, repeatText("x")}, {"create_todo", "tags", 200, repeatText("é")},
		{"create_todo", "tags", 50, makeList("t%d")}, {"create_todo", "subtasks", 500, makeList("s%d")},
		{"create_todo", "blocked_by", 500, makeList("a%07x")},
		{"append_context_note", "note", 256 << 10, repeatText("x")}, {"append_context_note", "status", 200, repeatText("é")},
	} {
		arguments := args{map[string]string{"create_todo": "title", "append_context_note": "note"}[limit.tool]: "x"}
		arguments[limit.name] = limit.makeValue(limit.maximum + 1)
		env.assertStoreUnchanged(func() { c.expectError("too_large", limit.tool, arguments) })
		arguments[limit.name] = limit.makeValue(limit.maximum)
		c.callTool(limit.tool, arguments)
	}
}

func FuzzToolArguments(f *testing.F) {
	for i, seed := range []string{
		``, `null`, `[]`, `"{\"query\":\"x\"}"`, `{"title":"x","title":"y"}`, `{"title":"\ud800"}`, "{\"title\":\"\xff\"}",
		`{"title":1e999,"subtasks":["a",{"title":"b","blocked_by":"#1"},[],7]}`, `{"limit":1e30,"offset":"1e9"}`,
		`{"todo_id":"a0000001","attachment":{"name":"a","base64":"!"},"clear":"due,tags"}`, `{"tags":[[["x"]]],"since":"today"}`,
		`{"note":"x","supersedes":"b0000000","pinned":"0"}`, `{"todo_id":"a0000002","to":"Build","note":"n","agent":"a"}`,
	} {
		for offset := range 10 {
			f.Add(uint8(i+offset), []byte(seed))
		}
	}
	sharedEnv := newTestEnv(f).generateStore(20)
	sharedEnv.writeFile(".todo-context.json", `{"project": "app"}`)
	original := sharedEnv.readStore()
	_, toolNames := sharedEnv.startStdio("--workflow").listTools()
	const maxBytes = 2000
	sharedServer := sharedEnv.startRawStdio("--workflow", "--max-reply-bytes", strconv.Itoa(maxBytes))
	f.Fuzz(func(t *testing.T, toolIndex uint8, arguments []byte) {
		params := args{"name": toolNames[int(toolIndex)%len(toolNames)]}
		if len(arguments) > 0 {
			if !json.Valid(arguments) {
				t.Skip("the transport rejects invalid JSON before it reaches a tool")
			}
			params["arguments"] = json.RawMessage(arguments)
		}
		env, p := sharedEnv.withTest(t).writeStore(original), sharedServer.withTest(t)
		p.sendLines(encodeRequest(1, "tools/call", params))
		frame := p.readFrame()
		assertEqual(t, "JSON-RPC error", frame.Error.Message, "")
		var result struct{ Content []struct{ Text string } }
		requireNoError(t, json.Unmarshal(frame.Result, &result))
		r, err := parseReply(result.Content[0].Text)
		requireNoError(t, err)
		if len(r.Text) > maxBytes {
			t.Fatalf("reply has %d bytes, expected at most %d: %s", len(r.Text), maxBytes, r.Text)
		}
		if r.Error.Code != "" {
			assertNotContains(t, r.Error.Code, "store_")
			assertEqual(t, "data.json after an error", env.readStore(), original)
		}
		if env.readStore() != original {
			assertContains(t, env.runCommand("projects"), "app") // a new process can decode what was written
		}
	})
}
