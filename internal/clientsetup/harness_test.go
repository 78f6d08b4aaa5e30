package clientsetup

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	testExecutable = "/opt/bin/todo-context"
	testData       = "/store/data.json"
)

// testHome is a temporary home directory. Its methods take paths relative to it.
type testHome struct {
	*testing.T
	directory string
}

func newTestHome(t *testing.T, files map[string]string) testHome {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the expected paths are those of Linux")
	}
	home := testHome{t, t.TempDir()}
	t.Setenv("HOME", home.directory)
	for _, variable := range []string{"XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "LOCALAPPDATA"} {
		t.Setenv(variable, "")
	}
	for path, text := range files {
		path = filepath.Join(home.directory, path)
		requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		requireNoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return home
}

func (h testHome) getClient(name string) Client {
	h.Helper()
	client, err := GetClient(name)
	requireNoError(h.T, err)
	return client
}

func (h testHome) installClient(name string, settings Settings) Result {
	h.Helper()
	result, err := h.getClient(name).Install(Options{testExecutable, testData, settings})
	requireNoError(h.T, err)
	return result
}

func (h testHome) removeClient(name string) []Change {
	h.Helper()
	changes, err := h.getClient(name).Remove(testExecutable)
	requireNoError(h.T, err)
	return changes
}

// readFiles returns every file except the dated copies.
func (h testHome) readFiles() map[string]string {
	h.Helper()
	files := map[string]string{}
	root := os.DirFS(h.directory)
	requireNoError(h.T, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, ".bak") {
			return err
		}
		content, err := fs.ReadFile(root, path)
		files[path] = string(content)
		return err
	}))
	return files
}

// readCompactFiles is readFiles without whitespace between JSON tokens.
func (h testHome) readCompactFiles() map[string]string {
	files := h.readFiles()
	for path, text := range files {
		if strings.Contains(filepath.Ext(path), "json") {
			files[path] = string((&configFile{text: text}).findValue(""))
		}
	}
	return files
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertEqual[T any](t *testing.T, name string, actual, expected T) {
	t.Helper()
	diff := cmp.Diff(expected, actual)
	if diff != "" {
		t.Errorf("%s (-expected +actual):\n%s", name, diff)
	}
}

func assertErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("error = %v, expected one that contains %q", err, expected)
	}
}
