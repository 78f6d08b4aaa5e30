package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestInputFilesAcceptAnyEncodingAndLineEnding(t *testing.T) {
	t.Parallel()
	newUTF16Encoder := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			requireNoError(t, err)
			return encoded
		}
	}
	for name, encode := range map[string]func(string) string{
		"LF":             func(text string) string { return text },
		"CRLF":           strings.NewReplacer("\n", "\r\n").Replace,
		"CR":             strings.NewReplacer("\n", "\r").Replace,
		"no last line":   strings.TrimSpace,
		"blank last":     func(text string) string { return text + "  \n\n" },
		"UTF-8 and mark": func(text string) string { return "\ufeff" + text },
		"UTF-16LE":       newUTF16Encoder(unicode.LittleEndian),
		"UTF-16BE":       newUTF16Encoder(unicode.BigEndian),
	} {
		env := newTestEnv(t)
		env.writeFile(".todo-context.json", encode("{\n\"project\": \"café\"}\n"))
		env.runCommand("import", env.writeFile("TODO.md", encode("- [ ] Café\n\n  Two\n  lines\n  - [x] 日本\n")))
		env.runCommand("import", env.writeFile("other.json", encode("{\"projects\":\n{\"café\": {\"todos\": [{\"title\": \"Thé\"}]}}}\n")))
		note := env.newCommand("note", "-")
		note.Stdin = strings.NewReader(encode("Été\nhiver\n"))
		requireNoError(t, note.Run())
		config := env.writeFile(".cursor/mcp.json", encode("{\n\"theme\": \"crème\"}\n"))
		env.runCommand("setup", "cursor", "--write")

		c, defaultProject := env.startStdio("--instructions", env.writeFile("rules.md", encode("Sé\nbreve\n"))), args{"project_name": nil}
		assertEqual(t, name+" instructions", c.InitializeResult().Instructions, "Sé\nbreve")
		page := c.callTool("list_todos", defaultProject)
		assertEqual(t, name+" todos", []any{page.Project, page.Todos.getTexts()}, []any{"café", []string{"Café", "Thé", "日本"}})
		assertEqual(t, name+" details", []string{page.Todos[0].Description, page.Todos[2].ParentID}, []string{"Two\nlines", page.Todos[0].ID})
		assertEqual(t, name+" note", c.callTool("get_project_summary", defaultProject).RecentNotes.getTexts(), []string{"Été\nhiver"})
		written, err := os.ReadFile(config)
		requireNoError(t, err)
		assertContains(t, string(written), `"theme": "crème",`, `"mcpServers"`)
	}
}

func TestInvalidInputIsRejectedWithItsCause(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).writeStore(commandsStore)
	var projects []string
	for i := range 1001 {
		projects = append(projects, fmt.Sprintf(`"p%d": {}`, i))
	}
	expectFailure := func(expected int, cause string, arguments ...string) {
		t.Helper()
		cmd := env.newCommand(arguments...)
		cmd.Env = append(cmd.Env, "TODO_CONTEXT_PROJECT=app")
		cmd.Stdin = strings.NewReader(strings.Repeat("a", 2<<20))
		exitCode, _, stderr := captureCommand(t, cmd)
		assertContains(t, stderr, cause)
		assertEqual(t, "exit code", exitCode, expected)
		assertEqual(t, "the store", env.readStore(), commandsStore)
	}
	expectFailure(1, "save it as UTF-8", "import", env.writeFile("latin1.md", "- [ ] Caf\xe9"))
	expectFailure(2, "save it as UTF-8", "stdio", "--instructions", env.writeFile("unmarked.md", "H\x00i\x00"))
	expectFailure(1, `the item "long long`, "import", env.writeFile("long.md", "- [ ] Fine\n- [ ] "+strings.Repeat("long ", 300)))
	expectFailure(1, "more than 1000 projects", "import", env.writeFile("many.json", `{"projects": {`+strings.Join(projects, ",")+"}}"))
	expectFailure(1, "stdin is past the limit", "note", "-")
	if runtime.GOOS == "windows" {
		return
	}
	expectFailure(1, "past the limit", "import", "/dev/zero")
	expectFailure(1, "past the limit", "edit", "a3f09c1e", "--attach", "/dev/zero")
	expectFailure(2, "past the limit", "stdio", "--instructions", "/dev/zero")

	// A cloned repository may contain symlinks, and the start-up hook runs in it automatically.
	for _, name := range []string{"go.mod", ".git", ".todo-context.json"} {
		requireNoError(t, os.Symlink("/dev/zero", filepath.Join(env.directory, name)))
	}
	env.variables = []string{"TODO_CONTEXT_DATA="}
	_, _, stderr := captureCommand(t, env.newCommand("summary"))
	assertContains(t, stderr, "not a regular file")
	requireNoError(t, os.Remove(filepath.Join(env.directory, ".todo-context.json")))
	assertEqual(t, "the summary", env.runCommand("summary"), "")
}

func TestDataFileImportNeedsNoDefaultProject(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	for file, expected := range map[string]string{commandsStore: "Added 1 todo and 1 note to app.", "- [ ] Read": "-p NAME is required"} {
		cmd := env.newCommand("import", env.writeFile("file", file))
		cmd.Dir = "/"
		_, stdout, stderr := captureCommand(t, cmd)
		assertContains(t, stdout+stderr, expected)
	}
}
