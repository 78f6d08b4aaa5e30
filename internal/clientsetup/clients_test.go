package clientsetup

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestEachClientIsInstalledAndRemoved(t *testing.T) {
	const (
		command = `"command":"/opt/bin/todo-context","args":["stdio","--data","/store/data.json"`
		servers = `"mcpServers":{"todo-context":{` + command + `]}}`
		plugin  = ".claude/skills/todo-context/"
		skill   = ".agents/skills/todo-context/SKILL.md"
	)
	formatHandler := func(client string) string {
		return `{"type":"command","command":"/opt/bin/todo-context summary --hook ` + client + ` --data /store/data.json"}`
	}
	tests := map[string]struct {
		installed, removed map[string]string
		skillPath          string
	}{
		"claude-desktop": {
			installed: map[string]string{".config/Claude/claude_desktop_config.json": `{` + servers + `}`},
			removed:   map[string]string{".config/Claude/claude_desktop_config.json": `{"mcpServers":{}}`},
		},
		"claude-code": {
			installed: map[string]string{
				plugin + ".mcp.json":                  `{` + servers + `}`,
				plugin + ".claude-plugin/plugin.json": `{"name":"todo-context","description":"Keeps each project's todos and notes between conversations"}`,
				plugin + "hooks/hooks.json":           `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"/opt/bin/todo-context","args":["summary","--hook","claude-code","--data","/store/data.json"]}]}]}}`,
			},
			removed:   map[string]string{},
			skillPath: plugin + "SKILL.md",
		},
		"codex": {
			installed: map[string]string{
				".codex/config.toml": "[mcp_servers.todo-context]\ncommand = \"/opt/bin/todo-context\"\nargs = [\"stdio\", \"--data\", \"/store/data.json\"]\n",
				".codex/hooks.json":  `{"hooks":{"SessionStart":[{"hooks":[` + formatHandler("codex") + `]}]}}`,
			},
			removed:   map[string]string{".codex/config.toml": "", ".codex/hooks.json": `{"hooks":{}}`},
			skillPath: skill,
		},
		"gemini": {
			installed: map[string]string{".gemini/settings.json": `{` + servers + `,"hooks":{"SessionStart":[{"hooks":[` + formatHandler("gemini") + `]}]}}`},
			removed:   map[string]string{".gemini/settings.json": `{"mcpServers":{},"hooks":{}}`},
			skillPath: skill,
		},
		"cursor": {
			installed: map[string]string{
				".cursor/mcp.json":   `{"mcpServers":{"todo-context":{` + command + `,"--directory","${workspaceFolder}"]}}}`,
				".cursor/hooks.json": `{"version":1,"hooks":{"sessionStart":[` + formatHandler("cursor") + `]}}`,
			},
			removed:   map[string]string{".cursor/mcp.json": `{"mcpServers":{}}`, ".cursor/hooks.json": `{"version":1,"hooks":{}}`},
			skillPath: skill,
		},
		"vscode": {
			installed: map[string]string{
				".config/Code/User/mcp.json":       `{"servers":{"todo-context":{"type":"stdio",` + command + `]}}}`,
				".copilot/hooks/todo-context.json": `{"hooks":{"SessionStart":[` + formatHandler("vscode") + `]}}`,
			},
			removed:   map[string]string{".config/Code/User/mcp.json": `{"servers":{}}`},
			skillPath: skill,
		},
		"opencode": {
			installed: map[string]string{".config/opencode/opencode.json": `{"mcp":{"todo-context":{"type":"local","command":["/opt/bin/todo-context","stdio","--data","/store/data.json"]}}}`},
			removed:   map[string]string{".config/opencode/opencode.json": `{"mcp":{}}`},
			skillPath: skill,
		},
	}
	for _, client := range ListClients() {
		t.Run(client.Name, func(t *testing.T) {
			test, home := tests[client.Name], newTestHome(t, nil)
			assertEqual(t, "changes of a removal before installation", home.removeClient(client.Name), nil)
			snippets, err := client.Preview(Options{Executable: testExecutable, DefaultData: testData})
			requireNoError(t, err)
			assertEqual(t, "files after the preview", home.readFiles(), map[string]string{})

			home.installClient(client.Name, nil)
			assertEqual(t, "installed files", home.readCompactFiles(), test.installed)
			previewed := map[string]string{}
			for _, snippet := range snippets {
				previewed[snippet.Path[len(home.directory)+1:]] = snippet.Text
			}
			assertEqual(t, "previewed files", previewed, home.readFiles())
			assertEqual(t, "changes of a second installation", home.installClient(client.Name, nil).Changes, nil)

			home.installClient(client.Name, Settings{"workflow": "true"})
			assertEqual(t, "skill is installed", home.readFiles()[test.skillPath] == skillText, test.skillPath != "")
			status, err := client.GetStatus(testExecutable)
			requireNoError(t, err)
			assertEqual(t, "status", status, Status{snippets[0].Path, testExecutable + " is not an executable file", client.hook.path != "", test.skillPath != ""})

			home.removeClient(client.Name)
			assertEqual(t, "remaining files", home.readCompactFiles(), test.removed)
			directories, _ := filepath.Glob(filepath.Join(home.directory, "*", "skills", "*"))
			assertEqual(t, "remaining skill directories", directories, nil)
			status, err = client.GetStatus(testExecutable)
			requireNoError(t, err)
			assertEqual(t, "status after removal", status, Status{})
		})
	}
}

func TestVariablesRelocateFiles(t *testing.T) {
	const privateCopy = "other/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json"
	for _, test := range []struct {
		client, variable string
		existing         map[string]string
		expected         []string
	}{
		{"codex", "CODEX_HOME", nil, []string{"other/config.toml", "other/hooks.json"}},
		{"gemini", "GEMINI_CLI_HOME", nil, []string{"other/.gemini/settings.json"}},
		{"opencode", "XDG_CONFIG_HOME", map[string]string{"other/opencode/opencode.jsonc": "{}"}, []string{"other/opencode/opencode.jsonc"}},
		{"claude-desktop", "LOCALAPPDATA", map[string]string{privateCopy: "{}"}, []string{privateCopy}},
		{"claude-desktop", "LOCALAPPDATA", nil, []string{".config/Claude/claude_desktop_config.json"}},
		{"claude-code", "CLAUDE_CONFIG_DIR", map[string]string{"other/.claude.json": `{"mcpServers":{"todo-context":{}}}`}, []string{
			"other/.claude.json", "other/skills/todo-context/.claude-plugin/plugin.json", "other/skills/todo-context/hooks/hooks.json",
		}},
	} {
		home := newTestHome(t, test.existing)
		t.Setenv(test.variable, filepath.Join(home.directory, "other"))
		home.installClient(test.client, nil)
		assertEqual(t, test.client, slices.Sorted(maps.Keys(home.readFiles())), test.expected)
	}
}

func TestSymbolicLinkAndModeAreKept(t *testing.T) {
	home := newTestHome(t, map[string]string{"dotfiles/settings.json": "{}", ".gemini/other": ""})
	target := filepath.Join(home.directory, "dotfiles/settings.json")
	requireNoError(t, os.Chmod(target, 0o640))
	requireNoError(t, os.Symlink(target, filepath.Join(home.directory, ".gemini/settings.json")))
	changes := home.installClient("gemini", nil).Changes

	files := home.readFiles()
	assertEqual(t, "link target", files["dotfiles/settings.json"], files[".gemini/settings.json"])
	info, err := os.Stat(target)
	requireNoError(t, err)
	assertEqual(t, "mode", info.Mode(), 0o640)
	backup, err := os.ReadFile(changes[0].BackupPath)
	requireNoError(t, err)
	assertEqual(t, "backup", string(backup), "{}")
}
