package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestCommands runs testdata/script. Each script starts in a directory named app, with no store.
func TestCommands(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Cd = filepath.Join(env.WorkDir, "app")
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("USERPROFILE", env.Getenv("HOME"))
			env.Setenv("TODO_CONTEXT_DATA", filepath.Join(env.WorkDir, "store", "data.json"))
			env.Setenv("TZ", "UTC")
			return os.MkdirAll(env.Cd, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": runExitsCommand, "capture": runCaptureCommand},
	})
}

// runExitsCommand is "exits CODE ARGS...". It runs todo-context, and checks the exit
// code and the invariants of every failure.
func runExitsCommand(ts *testscript.TestScript, _ bool, arguments []string) {
	readStore := func() string {
		content, _ := os.ReadFile(ts.Getenv("TODO_CONTEXT_DATA")) // a missing store reads as empty
		return string(content)
	}
	before, exitCode := readStore(), 0
	err := ts.Exec("todo-context", arguments[1:]...)
	exit, ok := errors.AsType[*exec.ExitError](err)
	if ok {
		exitCode = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	stderr := ts.ReadFile("stderr")
	mcpTerm := regexp.MustCompile(`\b(\w+_(todos?|id|by|summary|note|projects?|name|status|file|off)|[Cc]all)\b`).
		FindString(strings.ReplaceAll(stderr, ts.Getenv("WORK"), ""))
	switch {
	case strconv.Itoa(exitCode) != arguments[0]:
		ts.Fatalf("exit code %d, expected %s", exitCode, arguments[0])
	case mcpTerm != "" && !slices.Contains(arguments, "--json"):
		ts.Fatalf("stderr contains the MCP term %q", mcpTerm)
	case exitCode == 0:
	case stderr == "" || strings.Contains(stderr, "goroutine "):
		ts.Fatalf("a failed command must print a reason, and no stack trace, on stderr")
	case ts.ReadFile("stdout") != "" && arguments[1] != "setup":
		ts.Fatalf("a failed command must print nothing on stdout")
	case readStore() != before:
		ts.Fatalf("a failed command must not modify the store")
	}
}

// runCaptureCommand is "capture NAME PATTERN". It sets a variable to the pattern's group in stdout.
func runCaptureCommand(ts *testscript.TestScript, _ bool, arguments []string) {
	match := regexp.MustCompile(arguments[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no %s in stdout", arguments[1])
	}
	ts.Setenv(arguments[0], match[1])
}

const commandsStore = `{"projects": {"app": {
	"context_log": [{"id": "c41b07de", "timestamp": "2026-01-02T00:00:00Z", "note": "Chose Postgres <&> café"}],
	"todos": [{"id": "a3f09c1e", "title": "Move to Postgres", "created": "2026-01-01T00:00:00Z"}]}}}`

func TestJSONFlagPrintsTheToolsReply(t *testing.T) {
	t.Parallel()
	const id = "a3f09c1e"
	generatedValue := regexp.MustCompile(`"(\d{4}-\d\d-\d\dT[\d:.]+Z|[a-f][0-9a-f]{7})"`)
	maskGeneratedValues := func(text string) string { // masks generated ids and timestamps
		return generatedValue.ReplaceAllStringFunc(text, func(value string) string {
			if strings.Contains(commandsStore, strings.Replace(value, ".000Z", "Z", 1)) {
				return value
			}
			return `"new"`
		})
	}
	env := newTestEnv(t).writeStore(commandsStore)
	c := env.startStdio("--workflow")
	resetStore := func() {
		requireNoError(t, os.RemoveAll(env.writeStore(commandsStore).storePath+".history")) // or the reset would be reported as an external change
	}
	for _, tc := range []struct {
		command, tool string
		args          args
	}{
		{"add Ship --tag a,b --subtask One --due 2027-03-01", "create_todo", args{"title": "Ship", "tags": []string{"a", "b"}, "subtasks": []args{{"title": "One"}}, "due": "2027-03-01"}},
		{"list --status open", "list_todos", args{"filter_status": "open"}},
		{"show " + id, "list_todos", args{"todo_id": id}},
		{"show c41b07de", "get_project_summary", args{"query": "c41b07de"}},
		{"done " + id + " --note Moved", "complete_todo", args{"todo_id": id, "note": "Moved"}},
		{"rm " + id + " --dry-run", "delete_todo", args{"todo_id": id, "dry_run": true}},
		{"edit " + id + " --priority high", "update_todo", args{"todo_id": id, "priority": "high"}},
		{"note Paused --status paused", "append_context_note", args{"note": "Paused", "status": "paused"}},
		{"search why postgres", "get_project_summary", args{"query": "why postgres"}},
		{"summary", "get_project_summary", nil},
		{"projects", "list_projects", nil},
		{"claim --agent ana", "claim_todo", args{"agent": "ana"}},
		{"done nope", "complete_todo", args{"todo_id": "nope"}},
	} {
		resetStore()
		_, stdout, stderr := captureCommand(t, env.newCommand(strings.Fields(tc.command+" --json -p app")...))
		resetStore()
		expected, err := c.tryTool(tc.tool, tc.args)
		requireNoError(t, err)
		assertEqual(t, tc.command, maskGeneratedValues(stdout+stderr), maskGeneratedValues(expected.Text)+"\n")
	}

	env.generateStore(500)
	truncated := c.callTool("list_todos", nil)
	assertContains(t, truncated.Text, "next_offset")
	assertEqual(t, "truncated reply", env.runCommand("list", "--json", "-p", "app", "--max-reply-bytes", "24000"), truncated.Text+"\n")
	assertEqual(t, "todo count with --json", strings.Count(env.runCommand("list", "--json", "-p", "app"), `"title"`), 500)
	assertEqual(t, "line count without --json", strings.Count(env.runCommand("list", "-p", "app"), "\n"), 500)
}

func TestHelpExamplesSucceed(t *testing.T) {
	t.Parallel()
	help := newTestEnv(t).runCommand("--help")
	commands := []string{"project link", "project rename", "project rm", "project sign-off"}
	for _, match := range regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`).FindAllStringSubmatch(strings.Split(help, "\nAdditional Commands")[0], -1) {
		commands = append(commands, match[1])
	}
	assertEqual(t, "command count", len(commands), 32)
	examples := strings.Split(help, "Examples:")[1]
	for _, command := range commands {
		commandHelp := newTestEnv(t).runCommand(append(strings.Fields(command), "--help")...)
		assertContains(t, commandHelp, "Examples:\n  todo-context "+command)
		examples += strings.Split(commandHelp, "Examples:")[1]
	}
	store := strings.Replace(commandsStore, `{"app": {`, `{"old-name": {}, "scratch": {}, "my-app": {`, 1)
	for _, example := range regexp.MustCompile(`(?m)^  todo-context ([^<>\n]*)`).FindAllStringSubmatch(examples, -1) {
		arguments := regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(example[1], -1)
		for i := range arguments {
			arguments[i] = strings.Trim(arguments[i], `"'`)
		}
		env := newTestEnv(t).writeStore(store)
		env.variables = []string{"APPDATA=" + env.directory}
		env.writeFile(".todo-context.json", `{"project": "my-app"}`)
		env.writeFile("TODO.md", "- [ ] Read")
		env.writeFile("crash.log", "oops")
		env.writeFile("laptop/data.json", store)
		switch arguments[0] {
		case "serve", "health": // these would use fixed ports, so fail a validation that runs after flag parsing
			_, _, stderr := captureCommand(t, env.newCommand(append(arguments, "--max-reply-bytes", "1")...))
			assertContains(t, stderr, "must be at least")
			continue
		case "answer", "undo":
			env.runCommand("move", "a3f09c1e", "human")
		}
		cmd := env.newCommand(arguments...)
		if slices.Contains(arguments, "-") {
			cmd.Stdin = strings.NewReader("We met.")
		}
		exitCode, _, stderr := captureCommand(t, cmd)
		needsGit := arguments[0] == "sync" || arguments[0] == "merge" || slices.Contains(arguments, "link") // these only have to parse here
		if exitCode != 0 && (exitCode != 1 || !needsGit) {
			t.Errorf("%s: exit code %d: %s", example[1], exitCode, stderr)
		}
	}
}

func TestControlCharsInStoredTextAreSanitized(t *testing.T) {
	t.Parallel()
	const controlChars = "\x1b\a\b\r\x7f\u009b\u202e\u2066"
	text, err := json.Marshal("evil" + controlChars + "[2J")
	requireNoError(t, err)
	env := newTestEnv(t).writeStore(strings.ReplaceAll(`{"projects": {T: {"status": T,
		"context_log": [{"id": "n1", "note": T, "author": T, "tags": [T], "todo_id": "t1"}],
		"todos": [{"id": "t1", "title": T, "description": T, "tags": [T], "assignee": T, "stage": "build", "priority": T}]}}}`, "T", string(text)))
	env.writeFile(".todo-context.json", `{"project": `+string(text)+`}`)
	for _, command := range []string{"list", "show t1", "show n1", "search evil", "summary", "projects", "export", "claim t1", "note Hello", "rm t1"} {
		_, stdout, stderr := captureCommand(t, env.newCommand(strings.Fields(command)...))
		assertContains(t, stdout+stderr, "evil␛␇␈")
		assertNotContains(t, stdout+stderr, strings.Split(controlChars, "")...)
	}
}

func TestSummaryFitsHookOutputLimit(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{"words": "Why we chose it. ", "emoji": "🙂", "control characters": "\x1b"} {
		env := newTestEnv(t).generateStore(1000)
		env.runCommand("note", "-p", "app", "--pinned", "Pinned: "+strings.Repeat(text, 1500))
		summary := env.runCommand("summary", "-p", "app")
		length := len(utf16.Encode([]rune(summary)))
		if length > 10_000 || length < 5000 {
			t.Errorf("%s: the summary has %d UTF-16 code units, expected 5000 to 10000", name, length)
		}
		assertContains(t, summary, "Pinned: ", "## Open todos")
	}
}
