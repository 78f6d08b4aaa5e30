package gitrepo

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestMain hides the user's git configuration and credentials.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "gitrepo-test-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "XDG_CONFIG_HOME": home, "TMPDIR": home,
		"GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0", "no_proxy": "*",
	} {
		_ = os.Setenv(name, value)
	}
	defer os.RemoveAll(home)
	m.Run()
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertEqual[T any](t testing.TB, name string, actual, expected T) {
	t.Helper()
	diff := cmp.Diff(expected, actual)
	if diff != "" {
		t.Errorf("%s (-expected +actual):\n%s", name, diff)
	}
}

func assertErrorContains(t testing.TB, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Fatalf("error = %v, expected one containing %q", err, expected)
	}
}

func runGit(t testing.TB, directory string, arguments ...string) string {
	t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}, arguments...)...)
	command.Dir = directory
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", arguments, err, output)
	}
	return strings.TrimSpace(string(output))
}

// initRepository creates a repository named name in a new temporary directory.
func initRepository(t testing.TB, name string, flags ...string) string {
	t.Helper()
	parent := resolvePath(t.TempDir())
	runGit(t, parent, append([]string{"init", "--template=", "--initial-branch=main", name}, flags...)...)
	return filepath.Join(parent, name)
}

// writeFile writes an executable file, so that it can be a hook.
func writeFile(t testing.TB, path, content string) {
	t.Helper()
	requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	requireNoError(t, os.WriteFile(path, []byte(content), 0o755))
}

func commitFile(t testing.TB, root, name, content string) {
	t.Helper()
	writeFile(t, filepath.Join(root, name), content)
	runGit(t, root, "add", ".")
	runGit(t, root, "commit", "-m", "Write "+name)
}

func createSymlink(t testing.TB, target, path string) {
	t.Helper()
	err := os.Symlink(target, path)
	if err != nil {
		t.Skipf("symbolic links are unavailable: %v", err)
	}
}
