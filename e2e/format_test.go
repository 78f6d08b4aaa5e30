package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func readFixture(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", "formats", name))
	requireNoError(t, err)
	return strings.ReplaceAll(string(content), "\r", "")
}

var myApp = args{"project_name": "my-app"}

func TestOriginalFormatPreservesIDsAndUnknownKeys(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).writeStore(readFixture(t, "original.json"))
	before := env.startStdio().callTool("get_project_summary", myApp)
	assertEqual(t, "notes", before.RecentNotes.getTexts(), []string{"Login works, café too", "Stopped at the mailer"})
	assertEqual(t, "note ids, which never change", before.RecentNotes.getIDs(), []string{"f8f59222", "c6d83a30"})

	c := env.startStdio()
	c.callTool("complete_todo", args{"project_name": "my-app", "todo_id": "20260813103000123456"})
	assertEqual(t, "after a write", env.startStdio().callTool("get_project_summary", myApp).RecentNotes, before.RecentNotes)
	assertContains(t, env.readStore(), `"version": 1`, `"synced": [1,2]`, `"owner": {"team":"web"}`, `"mood":"fine"`, `"status": "paused"`,
		`"estimate":12345678901234567890.50`, `"id":"20260813103100654321"`, `"created":"2026-08-13T10:30:00.123456Z"`)
}

func TestVersionOneRoundTrips(t *testing.T) {
	t.Parallel()
	stored := readFixture(t, "version1.json")
	var indented bytes.Buffer // so that every record is decoded and re-encoded
	requireNoError(t, json.Indent(&indented, []byte(stored), "", "\t"))
	env := newTestEnv(t).writeStore(indented.String())
	assertEqual(t, "written again", env.runCommand("export", "--json", "-p", "my-app"), stored)
	summary := env.startStdio().callTool("get_project_summary", myApp)
	assertEqual(t, "read", []any{summary.SignOff, summary.PinnedNotes.getTexts(), summary.Waiting[0].Question}, []any{true, []string{"Use Postgres"}, "Which sender?"})
}

func TestStoreDecodesIdenticallyInAnyEncoding(t *testing.T) {
	t.Parallel()
	original := readFixture(t, "original.json")
	encodeUTF16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(original)
		requireNoError(t, err)
		return text
	}
	replaceAll := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(original) }
	readState := func(content string) string {
		env := newTestEnv(t).writeStore(content)
		c := env.startStdio()
		c.createTodo("x") // the rewritten file must decode identically too
		return env.startStdio().callTool("get_project_summary", myApp).Text + c.callTool("list_todos", myApp).Text
	}
	expected := readState(original)
	for name, content := range map[string]string{
		"byte-order mark": "\uFEFF" + original,
		"UTF-16 LE":       encodeUTF16(unicode.LittleEndian),
		"UTF-16 BE":       encodeUTF16(unicode.BigEndian),
		"CRLF and tabs":   replaceAll("\n", "\r\n", "  ", "\t"),
		"one line":        replaceAll("\n", ""),
		"capitals":        replaceAll(`"high"`, `"High"`),
		"missing fields":  replaceAll(`"description": "",`, "", `"priority": "medium",`, "", `"done": false,`, "", `"completed": null,`, "", `"name": "my-app",`, ""),
		"null lists":      replaceAll(`"done": true,`, `"done": true, "tags": null, "blocked_by": null,`),
		"numeric id":      replaceAll(`"20260813103100654321"`, "20260813103100654321"),
		"timestamps":      replaceAll("2026-08-13T12:00:00", "2026-08-13T14:00:00+02:00", "2026-08-14T09:00:00", "2026-08-14 09:00:00Z"),
	} {
		assertEqual(t, name, readState(content), expected)
	}
}

func TestMissingOrDuplicateIDGetsStableID(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).writeStore(`{"projects":{"app":{"context_log":null,"todos":[
		{"id":"one","title":"a"},
		{"id":"one","title":"b"},
		{"title":"c"},
		{"title":"c"}]}}}`)
	c := env.startStdio()
	ids := c.callTool("list_todos", nil).Todos.getIDs()
	assertEqual(t, "in another process", env.startStdio().callTool("list_todos", nil).Todos.getIDs(), ids)
	c.callTool("delete_todo", args{"todo_id": ids[2]})
	c.callTool("delete_todo", args{"todo_id": "one"})
	assertEqual(t, "after writes", env.startStdio().callTool("list_todos", nil).Todos.getIDs(), []string{ids[1], ids[3]})
}

func TestAcceptedTextRoundTrips(t *testing.T) {
	t.Parallel()
	sharedEnv := newTestEnv(t)
	sharedClient := sharedEnv.startStdio()
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.StringN(1, 20, -1), rapid.SampledFrom([]string{"\x00absent", "\ufffd", "\u00ff", "\u2028", "null"})).Draw(t, "text")
		env, c := sharedEnv.withTest(t).writeStore(`{"projects":{}}`), sharedClient.withTest(t)
		arguments := args{"project_name": text, "title": text, "note": text, "tags": []string{text}}
		created, err := c.tryTool("create_todo", arguments)
		requireNoError(t, err)
		_, err = c.tryTool("append_context_note", arguments)
		requireNoError(t, err)
		expected, err := c.tryTool("get_project_summary", args{"project_name": text})
		requireNoError(t, err)
		actual, err := env.startStdio().tryTool("get_project_summary", args{"project_name": text})
		requireNoError(t, err)
		assertEqual(t, "summary in a new process", actual.Text, expected.Text)
		if created.Error.Code == "" {
			assertEqual(t, "open todos", actual.OpenTodos.getIDs(), []string{created.Todo.ID})
		}
	})
}

func TestManuallyEditedTodoIsNormalized(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).writeStore(`{"projects":{"app":{"todos":[{"id":"1 ","title":"a","verdict":"Fail","blocked_by":["gone"]},{"id":"2","title":"b"}]},
		"copy":{"todos":[{"id":1,"title":"c"}]}, "empty":{"status":"idle","owner":"ana"}}}`).startAgent("ana")
	assertEqual(t, "verdict", c.callTool("update_todo", args{"todo_id": "1", "parent_id": "2"}).Todo.Verdict, "fail")
	assertEqual(t, "one id in two projects", c.callTool("list_todos", args{"project_name": "*", "query": "1"}).Todos.getTexts(), []string{"a", "c"})
}

func TestWriteChangesOnlyModifiedLines(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).generateStore(50)
	before := strings.Split(env.readStore(), "\n")
	env.startStdio("--workflow").callTool("update_todo", args{"todo_id": "a0000007", "title": "Changed"})
	var changed []string
	for i, line := range strings.Split(env.readStore(), "\n") {
		if line != before[i] {
			changed = append(changed, line)
		}
	}
	assertEqual(t, "changed lines", len(changed), 1)
}
