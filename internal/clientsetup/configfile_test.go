package clientsetup

import (
	"strings"
	"testing"
)

func TestRemovalRestoresTheOriginalText(t *testing.T) {
	const desktopPath = ".config/Claude/claude_desktop_config.json"
	for _, test := range []struct{ client, path, text string }{
		{"claude-desktop", desktopPath, "{\n  \"mcpServers\": {}\n}\n"},
		{"claude-desktop", desktopPath, "{\r\n\t\"mcpServers\": {\r\n\t\t\"a\": {} // note\r\n\t}\r\n}\r\n"},
		{"claude-desktop", desktopPath, "// first\n{\"zoom\": 1.50, \"b\": \"\\u00e9\\ud83d\", \"mcpServers\": {\"a\": {} /* x */ , /* y */},}\n// last\n"},
		{"claude-desktop", desktopPath, "{\"mcpServers\": {\n  // \"a\": {}\n}}\n"},
		{"gemini", geminiPath, `{"mcpServers":{"a":{}},"hooks":{"SessionStart":[{"hooks":[{"command":"a"}]}]}}` + "\n"},
		{"codex", ".codex/config.toml", "# note\ntext = '''\n[mcp_servers.todo-context]\n'''\n\n[mcp_servers.todo-context-2] # other\ncommand = 'a'\n"},
	} {
		home := newTestHome(t, map[string]string{test.path: test.text})
		assertEqual(t, "action", home.installClient(test.client, nil).Changes[0].Action, "Updated")
		home.removeClient(test.client)
		assertEqual(t, "text", home.readFiles()[test.path], test.text)
	}
}

func TestJSONEditsKeepCommentsAndIndentation(t *testing.T) {
	file := configFile{text: `{
    "entry": {
        "old": 1, // about old
        "args": ["http://a" /* about a */],
        "last": 2 // about last
    },
    "empty": null
}
`}
	file.removeValue("/entry/old")
	file.setValue("/entry/args", []string{"b"})
	file.setValue("/entry/new", true)
	file.setValue("/empty/key", 3)
	requireNoError(t, file.err)
	assertEqual(t, "text", file.text, `{
    "entry": { // about old
        "args": /* about a */
        [
            "b"
        ],
        "last": 2, // about last
        "new": true
    },
    "empty": {
        "key": 3
    }
}
`)
}

func TestTOMLEditsKeepCommentsAndOtherKeys(t *testing.T) {
	const path = ".codex/config.toml"
	home := newTestHome(t, map[string]string{path: `[mcp_servers."todo-context"]
url = "http://localhost:8000/mcp"
args = [
  "#a", # about a
] # about args
enabled_tools = ["list_todos"]

[mcp_servers.todo-context.http_headers]
A = "b"

[mcp_servers.todo-context.env]
TODO_CONTEXT_DATA = "/a.json"

# about other
[other]
`})
	home.installClient("codex", nil)
	assertEqual(t, "installed", home.readFiles()[path], `[mcp_servers."todo-context"]
# about a
args = ["stdio"] # about args
enabled_tools = ["list_todos"]
command = "/opt/bin/todo-context"

[mcp_servers.todo-context.env]
TODO_CONTEXT_DATA = "/a.json"

# about other
[other]
`)
	home.removeClient("codex")
	assertEqual(t, "removed", home.readFiles()[path], "# about a\n\n# about other\n[other]\n")
}

// Whatever the syntax, an edit changes no other value.
func FuzzEditsKeepOtherValues(f *testing.F) {
	f.Add("{\"a\": 1, // b\n\"s\": {\"x\": 1, // c\n\"t\": {\"k\": [/* d */]}, \"y\": 2,},}", false)
	f.Add("{\"s\": {/* a\n*/ \"t\": null // b\n, \"x\": \"//\"}}", false)
	f.Add("a = 1\n[s]\nx = 1 # b\nt.k = [\n'c', # d\n]\n[[y]]\nz = 2", true)
	f.Add("[s.t.e]\nv = 1\n\n[s.x]\n[s.t]", true)
	f.Fuzz(func(t *testing.T, text string, isTOML bool) {
		file := configFile{path: "a.json", text: text + "\n"}
		if isTOML {
			file.path = "a.toml"
		}
		readOtherValues := func() map[string]any {
			var root map[string]any
			file.readValue("", &root)
			servers, _ := root["s"].(map[string]any)
			delete(servers, "t")
			if len(servers) == 0 {
				delete(root, "s")
			}
			return root
		}
		expected := readOtherValues()
		file.setValue("/s/t/k", []string{"v"})
		if file.err != nil || strings.Contains(text, "\r") { // loadText normalizes line endings
			return
		}
		assertEqual(t, "after setValue", readOtherValues(), expected)
		file.removeValue("/s/t")
		if !isTOML || file.err == nil {
			assertEqual(t, "after removeValue", readOtherValues(), expected)
		}
	})
}
