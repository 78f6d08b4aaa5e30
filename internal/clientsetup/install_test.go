package clientsetup

import (
	"os"
	"strings"
	"testing"
)

const geminiPath = ".gemini/settings.json"

func formatServers(entry string) string { return `{"mcpServers":{"todo-context":` + entry + `}}` }

func TestExistingSettingsAreKept(t *testing.T) {
	for name, test := range map[string]struct {
		entry                      string
		settings                   Settings
		expectedArgs, expectedHook string
	}{
		"flags": {
			entry:        `{"command":"/old/todo-context","args":["stdio","--data","/a.json","--project","stdio","--read-only"]}`,
			settings:     Settings{"agent": "one"},
			expectedArgs: "--data /a.json --agent one --project stdio --read-only", expectedHook: " --data /a.json --project stdio",
		},
		"other spellings, and a renamed binary": {
			entry:        `{"command":"todo","args":["--read-only","stdio","-p","My App","--data=~/a.json"]}`,
			expectedArgs: "--data '~/a.json' --project 'My App' --read-only", expectedHook: " --data '~/a.json' --project 'My App'",
		},
		"attached shorthand, and no --data": {
			entry:        `{"command":"todo-context","args":["stdio","-papp"],"envFile":"/a.env"}`,
			expectedArgs: "--project app", expectedHook: " --project app",
		},
		"variables": {
			entry:        `{"command":"python","args":["server.py"],"env":{"TODO_CONTEXT_DATA":"/a.json","TODO_CONTEXT_PROJECT":"app","PORT":1}}`,
			expectedHook: " --data /a.json --project app",
		},
		"replaced and cleared": {
			entry:        `{"command":"todo-context","args":["stdio","--data","/a.json","-p","app","--read-only"]}`,
			settings:     Settings{"data": "/b.json", "project": "", "read-only": "false"},
			expectedArgs: "--data /b.json", expectedHook: " --data /b.json",
		},
		"cleared over variables": {
			entry:        `{"command":"todo-context","args":["stdio"],"env":{"TODO_CONTEXT_READ_ONLY":"1","TODO_CONTEXT_PROJECT":"app"}}`,
			settings:     Settings{"project": "", "read-only": "false"},
			expectedArgs: "--project= --read-only=false",
		},
		"another program's flags": {
			entry:        `{"command":"proxy","args":["--header","x"]}`,
			expectedArgs: "--data /store/data.json", expectedHook: " --data /store/data.json",
		},
	} {
		t.Run(name, func(t *testing.T) {
			home := newTestHome(t, map[string]string{geminiPath: formatServers(test.entry)})
			result := home.installClient("gemini", test.settings)
			assertEqual(t, "command", FormatCommandLine(result.Command), strings.TrimSpace(testExecutable+" stdio "+test.expectedArgs))
			var hookCommand string
			(&fileSet{}).openFile("$HOME/"+geminiPath).readValue("/hooks/SessionStart/0/hooks/0/command", &hookCommand)
			assertEqual(t, "hook", hookCommand, testExecutable+" summary --hook gemini"+test.expectedHook)
			assertEqual(t, "changes of a second installation", home.installClient("gemini", nil).Changes, nil)
		})
	}
}

func TestTransportIsReplaced(t *testing.T) {
	const path = ".config/Code/User/mcp.json"
	home := newTestHome(t, map[string]string{path: `{"servers":{"todo-context":{"type":"http","url":"http://localhost:8000/mcp","headers":{"A":"b"},"timeout":5}}}`})
	home.installClient("vscode", nil)
	assertEqual(t, "file", home.readCompactFiles()[path],
		`{"servers":{"todo-context":{"type":"stdio","timeout":5,"command":"/opt/bin/todo-context","args":["stdio","--data","/store/data.json"]}}}`)
}

func TestWarnings(t *testing.T) {
	for entry, expected := range map[string]string{
		`{"command":"todo-context","args":["stdio","--data","${HOME}/a.json"]}`: `the start-up hook was not written: only the client can resolve --data "${HOME}/a.json"; pass --data to replace it`,
		`{"command":"todo-context","args":["stdio"],"disabled":true}`:           "the entry is disabled; enable it in the client",
		`{"httpUrl":"http://localhost:8000/mcp"}`:                               "the old entry used a URL or another program; pass --data if that server had another store",
	} {
		home := newTestHome(t, map[string]string{geminiPath: formatServers(entry)})
		assertEqual(t, entry, home.installClient("gemini", nil).Warnings, []string{expected})
	}
}

func TestPastedClaudeCodeSetupIsNotDoubled(t *testing.T) {
	const otherHandlers = `{"type":"command","command":"todo-context summary | head"},{"type":"command","command":"echo todo-context summary"},` +
		`{"command":"todo-context summary --project memory"},{"command":"todo-context summary --data /a.json --read-only -p memory"}`
	for _, commandLine := range []string{
		`/old/todo-context summary --data /a.json --read-only`,
		`'/my bin/todo-context' summary --data '/it'\\''s a&b/data.json'`,
		`\"C:\\Program Files\\todo-context.exe\" summary --data \"C:\\a.json\"`,
		`& 'C:\\my bin\\todo-context.exe' summary`,
		`todo-context summary`,
	} {
		pasted := `{"type":"command","command":"` + commandLine + `"}`
		home := newTestHome(t, map[string]string{
			".claude.json":          formatServers(`{"type":"stdio","command":"/old/todo-context","args":["stdio","--data","/a.json","--read-only"],"env":{}}`),
			".claude/settings.json": `{"hooks":{"SessionStart":[{"matcher":"startup|resume|clear|compact","hooks":[` + pasted + `]},{"hooks":[` + pasted + "," + otherHandlers + `]}]}}`,
		})
		home.installClient("claude-code", nil)
		files := home.readCompactFiles()
		assertEqual(t, "entry", files[".claude.json"], formatServers(`{"type":"stdio","command":"/opt/bin/todo-context","args":["stdio","--data","/a.json","--read-only"],"env":{}}`))
		assertEqual(t, "the plugin's entry", files[".claude/skills/todo-context/.mcp.json"], "")
		assertEqual(t, commandLine, files[".claude/settings.json"], `{"hooks":{"SessionStart":[{"hooks":[`+otherHandlers+`]}]}}`)
		home.removeClient("claude-code")
		assertEqual(t, "entry after removal", home.readCompactFiles()[".claude.json"], `{"mcpServers":{}}`)
	}
}

func TestExistingHandlerIsUpdatedInPlace(t *testing.T) {
	const path = ".cursor/hooks.json"
	home := newTestHome(t, map[string]string{
		path: `{"version":2,"hooks":{"sessionStart":[{"command":"todo-context summary","timeout":9},{"command":"other"},{"command":"todo-context summary"}]}}`,
	})
	home.installClient("cursor", nil)
	assertEqual(t, "file", home.readCompactFiles()[path],
		`{"version":2,"hooks":{"sessionStart":[{"command":"/opt/bin/todo-context summary --hook cursor --data /store/data.json","timeout":9},{"command":"other"}]}}`)
}

func TestSharedSkillRemainsWhileAClientUsesIt(t *testing.T) {
	const path = ".agents/skills/todo-context/SKILL.md"
	home := newTestHome(t, map[string]string{path: "Edited by the user"})
	changes := home.installClient("codex", Settings{"workflow": "true"}).Changes
	backup, err := os.ReadFile(changes[1].BackupPath)
	requireNoError(t, err)
	assertEqual(t, "backup", string(backup), "Edited by the user")

	home.installClient("gemini", Settings{"workflow": "true"})
	home.installClient("cursor", nil)
	home.removeClient("codex")
	assertEqual(t, "skill with one client", home.readFiles()[path], skillText)
	home.installClient("gemini", Settings{"workflow": "false"})
	assertEqual(t, "skill with no client", home.readFiles()[path], "")
}

func TestUnsafeInputChangesNothing(t *testing.T) {
	for _, test := range []struct {
		client        string
		files         map[string]string
		expectedError string
	}{
		{"gemini", map[string]string{geminiPath: "{\n\"a\": }"}, "settings.json: line 2, column 6"},
		{"gemini", map[string]string{geminiPath: "[]"}, "top-level value is not an object"},
		{"gemini", map[string]string{geminiPath: `{"mcpServers":[]}`}, "/mcpServers is not an object"},
		{"gemini", map[string]string{geminiPath: `{"mcpServers":{},"mcpServers":{}}`}, `duplicate object member name "mcpServers"`},
		{"gemini", map[string]string{geminiPath: `{"hooks":{"SessionStart":{}}}`}, "/hooks/SessionStart has an unexpected type"},
		{"gemini", map[string]string{geminiPath: "{\"a\":\"caf\xe9\"}"}, "UTF-8"},
		{"gemini", map[string]string{geminiPath: formatServers(`{"args":"stdio"}`)}, "/args has an unexpected type"},
		{"gemini", map[string]string{geminiPath: formatServers(`{"command":"docker","args":["run","-i","image","stdio","--read-only"]}`)}, "--remove"},
		{"cursor", map[string]string{".cursor/mcp.json": "{}", ".cursor/hooks.json": "{"}, "hooks.json: line 2"},
		{"codex", map[string]string{".codex/config.toml": "a = 1\nb ="}, "config.toml: line 2"},
		{"codex", map[string]string{".codex/config.toml": "[mcp_servers]\ntodo-context = { command = \"old\" }"}, "inline table"},
		{"opencode", map[string]string{
			".config/opencode/opencode.json": `{"mcp":{"todo-context":{}}}`, ".config/opencode/opencode.jsonc": `{"mcp":{"todo-context":{}}}`,
		}, "delete one of the two"},
	} {
		home := newTestHome(t, test.files)
		options := Options{Executable: testExecutable, DefaultData: testData}
		_, err := home.getClient(test.client).Install(options)
		assertErrorContains(t, err, test.expectedError)
		assertEqual(t, "files", home.readFiles(), test.files)
		_, err = home.getClient(test.client).Preview(options)
		requireNoError(t, err)
	}
}
