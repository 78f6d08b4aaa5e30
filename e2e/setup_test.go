package e2e

import (
	"encoding/json/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestSetupEntryStartsServerFromAnyDirectory(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.writeFile("rules.md", "Be brief.")
	env.writeFile("app/.todo-context.json", `{"project": "app"}`)
	env.runCommand("setup", "cursor", "--write", "--data", "my store/", "--instructions", "rules.md", "--directory", "app", "--workflow")
	var file struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	content := readFile(t, filepath.Join(env.directory, ".cursor", "mcp.json"))
	requireNoError(t, json.Unmarshal([]byte(content), &file, json.MatchCaseInsensitiveNames(true)))
	entry := file.MCPServers["todo-context"]

	cmd := exec.Command(entry.Command, entry.Args...)
	cmd.Dir, cmd.Env = "/", getInheritedVariables()
	c := env.connectCommand(cmd)
	assertEqual(t, "instructions", c.InitializeResult().Instructions, "Be brief.")
	c.createTodo("From Cursor")
	c.callTool("claim_todo", nil)
	assertContains(t, env.runCommand("list", "-p", "app", "--data", "my store"), "From Cursor")
}

func TestSetupHookPrintsSummaryThroughShell(t *testing.T) {
	t.Parallel()
	shell, env := requireProgram(t, "sh"), newTestEnv(t)
	env.storePath = filepath.Join(env.directory, "Ana's $tore", "data.json")
	env.writeFile(".todo-context.json", `{"project": "app"}`)
	env.runCommand("note", "Resume here")
	for client, expectedPrefix := range map[string]string{
		"codex":  "# app",
		"gemini": `{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"# app`,
		"vscode": `{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"# app`,
		"cursor": `{"additional_context":"# app`,
	} {
		commandLine, err := strconv.Unquote(regexp.MustCompile(`"[^"]* summary --hook .*"`).FindString(env.runCommand("setup", client)))
		requireNoError(t, err)
		cmd := exec.Command(shell, "-c", commandLine)
		cmd.Dir, cmd.Env = "/", getInheritedVariables() // without HOME and TODO_CONTEXT_DATA
		cmd.Stdin = strings.NewReader(`{"cwd":` + strconv.Quote(env.directory) + `}`)
		_, stdout, stderr := captureCommand(t, cmd)
		assertContains(t, stdout+stderr, expectedPrefix, "Resume here")
	}
}

// Not parallel: a concurrent fork could inherit the copied binary's write descriptor, and exec would fail with ETXTBSY.
func TestSetupRejectsGoRunBinary(t *testing.T) {
	env := newTestEnv(t)
	binary, err := os.ReadFile(env.newCommand().Path)
	requireNoError(t, err)
	// The directories of a go run binary: on the first run, and once it is cached.
	for _, directory := range []string{"go-build123/b001/exe", "cache/ab/" + strings.Repeat("ab", 32) + "-d"} {
		cmd := env.newCommand("setup", "cursor", "--write")
		cmd.Path = env.writeFile(filepath.Join(directory, filepath.Base(cmd.Path)), string(binary))
		requireNoError(t, os.Chmod(cmd.Path, 0o700))
		exitCode, _, stderr := captureCommand(t, cmd)
		assertEqual(t, "exit code", exitCode, 1)
		assertContains(t, stderr, "install first")
	}
	_, err = os.Stat(filepath.Join(env.directory, ".cursor"))
	assertEqual(t, ".cursor does not exist", os.IsNotExist(err), true)
}
