// Package clientsetup adds the server entry, the start-up hook and the workflow
// skill to the configuration of MCP clients, and removes them.
package clientsetup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	serverName      = "todo-context"
	pluginDirectory = "$CLAUDE_CONFIG_DIR/skills/todo-context"
	sharedSkillPath = "$HOME/.agents/skills/todo-context/SKILL.md"
)

// Client describes one MCP client. Its paths are templates for [expandPath].
type Client struct {
	Name      string
	NextSteps string // what the user must do after an installation

	entryPath        string
	otherEntryPaths  []string // an entry that is already in one of these is updated there
	serversKey       string
	entryType        string // the value of "type", if the client requires one
	hasCommandArray  bool   // "command" includes the arguments
	defaultDirectory string // --directory, for a client that starts servers outside the workspace
	manifestPath     string
	skillPath        string
	hook             Hook // zero if the client has none
}

// ListClients returns the supported clients.
func ListClients() []Client {
	return []Client{{
		Name:      "claude-desktop",
		NextSteps: "Quit Claude Desktop fully, from its menu or tray icon, and start it again.",
		entryPath: "$CLAUDE_DESKTOP_DIR/claude_desktop_config.json", serversKey: "mcpServers",
	}, {
		Name:      "claude-code",
		NextSteps: "Start a new session, and trust the directory if Claude Code asks.",
		entryPath: pluginDirectory + "/.mcp.json", serversKey: "mcpServers",
		// Moving an entry into the plugin would rename its tools, and invalidate the user's permission rules.
		otherEntryPaths: []string{"$CLAUDE_STATE_DIR/.claude.json"},
		manifestPath:    pluginDirectory + "/.claude-plugin/plugin.json",
		skillPath:       pluginDirectory + "/SKILL.md",
		hook: Hook{
			path: pluginDirectory + "/hooks/hooks.json", legacyPath: "$CLAUDE_CONFIG_DIR/settings.json",
			event: "SessionStart", isGrouped: true, hasExecForm: true,
			directoryVariable: "CLAUDE_PROJECT_DIR", MaxLength: 10000,
		},
	}, {
		Name:      "codex",
		NextSteps: "Restart Codex, and trust the hook with /hooks. Codex does not run it until you do.",
		entryPath: "$CODEX_HOME/config.toml", serversKey: "mcp_servers",
		skillPath: sharedSkillPath,
		hook: Hook{
			path: "$CODEX_HOME/hooks.json", event: "SessionStart", isGrouped: true,
			MaxLength: 10000, CountsBytes: true, // 2,500 tokens, which Codex estimates at 4 bytes each
		},
	}, {
		Name:      "gemini",
		NextSteps: "Restart Gemini CLI, and trust the directory if it asks. It starts no server in an untrusted one.",
		entryPath: "$GEMINI_CLI_HOME/.gemini/settings.json", serversKey: "mcpServers",
		skillPath: "$GEMINI_CLI_HOME/.agents/skills/todo-context/SKILL.md",
		hook: Hook{
			path: "$GEMINI_CLI_HOME/.gemini/settings.json", event: "SessionStart", isGrouped: true,
			directoryVariable: "GEMINI_PROJECT_DIR", outputFormat: hookSpecificOutputFormat, MaxLength: 10000,
		},
	}, {
		Name:      "cursor",
		NextSteps: "Restart Cursor.",
		entryPath: "$HOME/.cursor/mcp.json", serversKey: "mcpServers", defaultDirectory: "${workspaceFolder}",
		skillPath: sharedSkillPath,
		hook: Hook{
			path: "$HOME/.cursor/hooks.json", event: "sessionStart", fileVersion: 1,
			directoryVariable: "CURSOR_PROJECT_DIR", outputFormat: `{"additional_context":%s}`, MaxLength: 10000,
		},
	}, {
		Name:      "vscode",
		NextSteps: "Restart VS Code, and trust the server when it asks. Delete any todo-context entry from a workspace's .vscode/mcp.json.",
		// No default directory: VS Code starts no server whose ${workspaceFolder} it cannot resolve.
		entryPath: "$USER_CONFIG_DIR/Code/User/mcp.json", serversKey: "servers", entryType: "stdio",
		skillPath: sharedSkillPath,
		hook: Hook{
			path: "$HOME/.copilot/hooks/todo-context.json", event: "SessionStart",
			outputFormat: hookSpecificOutputFormat, MaxLength: 10000,
		},
	}, {
		Name:      "opencode",
		NextSteps: "Restart OpenCode.",
		entryPath: "$OPENCODE_FILE", serversKey: "mcp", entryType: "local", hasCommandArray: true,
		otherEntryPaths: []string{"$XDG_CONFIG_HOME/opencode/opencode.json", "$XDG_CONFIG_HOME/opencode/config.json"},
		skillPath:       sharedSkillPath,
	}}
}

// ListClientNames returns the names of the supported clients.
func ListClientNames() (names []string) {
	for _, client := range ListClients() {
		names = append(names, client.Name)
	}
	return names
}

// GetClient returns the client with the given name.
func GetClient(name string) (Client, error) {
	index := slices.Index(ListClientNames(), name)
	if index < 0 {
		return Client{}, fmt.Errorf("unknown client %q; expected one of: %s", name, strings.Join(ListClientNames(), ", "))
	}
	return ListClients()[index], nil
}

// expandPath replaces the variable that template starts with, and returns an absolute path.
func expandPath(template string) (string, error) {
	home, homeErr := os.UserHomeDir()
	userConfig, configErr := os.UserConfigDir()
	err := errors.Join(homeErr, configErr)
	if err != nil {
		return "", err
	}
	xdgConfig := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	return filepath.Abs(os.Expand(template, func(variable string) string {
		switch variable {
		case "USER_CONFIG_DIR":
			return userConfig
		case "XDG_CONFIG_HOME":
			return xdgConfig
		case "CLAUDE_CONFIG_DIR":
			return cmp.Or(os.Getenv(variable), filepath.Join(home, ".claude"))
		case "CLAUDE_STATE_DIR":
			return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home)
		case "CODEX_HOME":
			return cmp.Or(os.Getenv(variable), filepath.Join(home, ".codex"))
		case "GEMINI_CLI_HOME":
			return cmp.Or(os.Getenv(variable), home)
		case "CLAUDE_DESKTOP_DIR":
			// The Windows MSIX build prefers its private copy of the file, if there is one.
			privateCopy := findFile(os.Getenv("LOCALAPPDATA"), "Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json")
			if privateCopy != "" {
				return filepath.Dir(privateCopy)
			}
			return filepath.Join(userConfig, "Claude")
		case "OPENCODE_FILE":
			return cmp.Or(findFile(xdgConfig, "opencode/opencode.jsonc"), filepath.Join(xdgConfig, "opencode", "opencode.json"))
		default:
			return home
		}
	}))
}

// findFile returns the first path under directory that matches pattern, or "".
func findFile(directory, pattern string) string {
	matches, _ := fs.Glob(os.DirFS(directory), pattern)
	if len(matches) == 0 {
		return ""
	}
	return filepath.Join(directory, matches[0])
}
