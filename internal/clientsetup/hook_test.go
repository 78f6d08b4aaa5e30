package clientsetup

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
)

func TestFormatOutput(t *testing.T) {
	const nested = `{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"\"<é>\"\n"}}` + "\n"
	for client, expected := range map[string][2]string{
		"claude-code": {"\"<é>\"\n", ""},
		"codex":       {"\"<é>\"\n", ""},
		"gemini":      {nested, "{}\n"},
		"vscode":      {nested, "{}\n"},
		"cursor":      {`{"additional_context":"\"<é>\"\n"}` + "\n", "{}\n"},
	} {
		hook, err := GetHook(client)
		requireNoError(t, err)
		assertEqual(t, client, [2]string{hook.FormatOutput("\"<é>\"\n"), hook.FormatOutput("")}, expected)
	}
}

func TestGetHookErrors(t *testing.T) {
	_, err := GetHook("opencode")
	assertErrorContains(t, err, "no start-up hook")
	_, err = GetHook("emacs")
	assertErrorContains(t, err, "claude-desktop, claude-code")
}

func TestReadDirectory(t *testing.T) {
	hook, err := GetHook("cursor")
	requireNoError(t, err)
	t.Setenv("CURSOR_PROJECT_DIR", "")
	for input, expected := range map[string]string{
		`{"session_id":"1","cwd":"/a"}`:            "/a",
		"\ufeff" + `{"cwd":"/a"}` + "\r\n":         "/a",
		`{"cwd":"","workspace_roots":["/b","/c"]}`: "/b",
		`{"cwd":1}`: "",
		"text":      "",
		"":          "",
	} {
		assertEqual(t, input, hook.ReadDirectory(strings.NewReader(input)), expected)
	}
	t.Setenv("CURSOR_PROJECT_DIR", "/variable")
	assertEqual(t, "with the variable", hook.ReadDirectory(strings.NewReader(`{"cwd":"/a"}`)), "/variable")
}

func TestReadDirectoryReturnsWhileStdinIsOpen(t *testing.T) {
	for input, expected := range map[string]string{`{"cwd":"/a"}`: "/a", `{"cwd":`: "", "": ""} {
		synctest.Test(t, func(t *testing.T) {
			reader, writer := io.Pipe()
			defer writer.Close()
			assertEqual(t, input, Hook{}.ReadDirectory(io.MultiReader(strings.NewReader(input), reader)), expected)
		})
	}
}

func TestFormatCommandLine(t *testing.T) {
	for _, test := range []struct {
		command      []string
		isPowerShell bool
		expected     string
	}{
		{[]string{"/my bin/a", "--data", "/it's $x", ""}, false, `'/my bin/a' --data '/it'\''s $x' ''`},
		{[]string{`C:\bin\a.exe`, "--data", `C:\a.json`}, true, `C:\bin\a.exe --data C:\a.json`},
		{[]string{`C:\my bin\a.exe`, "it's", "it’s $x"}, true, `& 'C:\my bin\a.exe' 'it''s' 'it’’s $x'`},
	} {
		assertEqual(t, "command line", formatCommandLine(test.command, test.isPowerShell), test.expected)
	}
}
