package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"todo-context/bench/sample"
)

// hangTimeout turns a hang into a failure. It is shorter than the product's lock timeout.
const hangTimeout = 8 * time.Second

// testEnv is a store in a temporary directory. It starts processes that use that store.
type testEnv struct {
	t         testHandle
	directory string   // the home and working directory
	storePath string   // data.json
	variables []string // additional NAME=value environment variables for each process
}

func newTestEnv(t testing.TB) *testEnv {
	directory := t.TempDir()
	return &testEnv{t: t, directory: directory, storePath: filepath.Join(directory, "data.json")}
}

// withTest returns a copy that reports failures to t.
func (env testEnv) withTest(t testHandle) *testEnv {
	env.t = t
	return &env
}

func readFile(t testHandle, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	requireNoError(t, err)
	return string(content)
}

// writeFile writes a file relative to the directory, and returns its path.
func (env *testEnv) writeFile(name, content string) string {
	env.t.Helper()
	path := filepath.Join(env.directory, name)
	requireNoError(env.t, os.MkdirAll(filepath.Dir(path), 0o700))
	requireNoError(env.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// listFiles returns the names in the store's directory.
func (env *testEnv) listFiles() (names []string) {
	env.t.Helper()
	entries, err := os.ReadDir(filepath.Dir(env.storePath))
	requireNoError(env.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (env *testEnv) readStore() string {
	env.t.Helper()
	return readFile(env.t, env.storePath)
}

// writeStore overwrites data.json in place, as most editors do.
func (env *testEnv) writeStore(content string) *testEnv {
	env.t.Helper()
	requireNoError(env.t, os.WriteFile(env.storePath, []byte(content), 0o600))
	return env
}

// generateStore writes a store whose only project, "app", has todoCount todos and one note per five todos.
func (env *testEnv) generateStore(todoCount int) *testEnv {
	env.t.Helper()
	var content strings.Builder
	requireNoError(env.t, sample.New(1, todoCount).WriteStore(&content))
	return env.writeStore(content.String())
}

// assertStoreUnchanged fails if action modifies data.json.
func (env *testEnv) assertStoreUnchanged(action func()) {
	env.t.Helper()
	before := env.readStore()
	action()
	assertEqual(env.t, "data.json", env.readStore(), before)
}

// countTitles reads the store in a new process, and returns the number of todos with each title.
func (env *testEnv) countTitles() map[string]int {
	env.t.Helper()
	counts := map[string]int{}
	for _, todo := range env.startStdio("--max-reply-bytes", "0").callTool("list_todos", args{"project_name": "*"}).Todos {
		counts[todo.Title]++
	}
	return counts
}

// acquireStoreLock holds the write lock, as another process would.
func (env *testEnv) acquireStoreLock() (releaseLock func()) {
	env.t.Helper()
	lock := flock.New(env.storePath + ".lock")
	requireNoError(env.t, lock.Lock())
	releaseLock = func() { requireNoError(env.t, lock.Unlock()) }
	env.t.Cleanup(releaseLock)
	return releaseLock
}

// getInheritedVariables returns the environment variables that every child process needs.
func getInheritedVariables() (variables []string) {
	for _, name := range []string{"GORACE", "GOCOVERDIR", "SYSTEMROOT"} {
		variables = append(variables, name+"="+os.Getenv(name))
	}
	return variables
}

func (env *testEnv) newCommand(arguments ...string) *exec.Cmd {
	cmd := exec.Command(binaryPath, arguments...)
	cmd.Dir = env.directory
	cmd.Env = append(getInheritedVariables(), "HOME="+env.directory, "USERPROFILE="+env.directory, "TODO_CONTEXT_DATA="+env.storePath)
	cmd.Env = append(cmd.Env, env.variables...)
	return cmd
}

// runCommand runs a command that must succeed, and returns its stdout.
func (env *testEnv) runCommand(arguments ...string) string {
	env.t.Helper()
	exitCode, stdout, stderr := captureCommand(env.t, env.newCommand(arguments...))
	if exitCode != 0 {
		env.t.Fatalf("%.300q: exit code %d\n%s", arguments, exitCode, stderr)
	}
	return stdout
}

// expectCommandFailure runs a command that must exit with code 1, and returns its stderr.
func (env *testEnv) expectCommandFailure(arguments ...string) string {
	env.t.Helper()
	exitCode, _, stderr := captureCommand(env.t, env.newCommand(arguments...))
	assertEqual(env.t, "exit code", exitCode, 1)
	return stderr
}

// captureCommand runs a command that may fail.
func captureCommand(t testHandle, cmd *exec.Cmd) (exitCode int, stdout, stderr string) {
	t.Helper()
	var stdoutBuffer, stderrBuffer strings.Builder
	cmd.Stdout, cmd.Stderr = &stdoutBuffer, &stderrBuffer
	err := cmd.Run()
	if cmd.ProcessState == nil {
		t.Fatalf("start %s: %v", cmd.Path, err)
	}
	return cmd.ProcessState.ExitCode(), stdoutBuffer.String(), stderrBuffer.String()
}

// startProcess starts cmd, and kills it when the test ends.
func startProcess(t testHandle, cmd *exec.Cmd) {
	t.Helper()
	requireNoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
}

// killAfterTimeout kills cmd after hangTimeout, unless stopTimer is called first.
func killAfterTimeout(cmd *exec.Cmd) (stopTimer func() bool) {
	return time.AfterFunc(hangTimeout, func() { _ = cmd.Process.Kill() }).Stop
}

func sendSIGTERM(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	requireNoError(t, cmd.Process.Signal(syscall.SIGTERM))
}
