package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// newTracedCommand returns a command that runs the binary under strace, and the path of the trace.
func newTracedCommand(t *testing.T, env *testEnv, options []string, arguments ...string) (cmd *exec.Cmd, tracePath string) {
	tracePath = filepath.Join(t.TempDir(), "trace")
	cmd = env.newCommand(arguments...)
	// With -D the binary remains the direct child, so killing it also ends strace.
	cmd.Args = slices.Concat([]string{"strace", "-D", "-f", "-qq", "-y", "-o", tracePath}, options, cmd.Args)
	cmd.Path = requireProgram(t, "strace")
	return cmd, tracePath
}

func TestWriteIsSyncedBeforeAcknowledgement(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).generateStore(3)
	cmd, tracePath := newTracedCommand(t, env, []string{"-e", "trace=flock,write,fsync,linkat,/^rename"}, "stdio")
	c := env.connectCommand(cmd)
	c.createTodo("x")
	requireNoError(t, c.Close())
	steps := []string{
		`flock\(.*data.json.lock.*LOCK_EX`, `write\(.*todo-tmp`, `fsync\(.*todo-tmp`, `linkat\(`, `rename.*todo-tmp.*data.json"`,
		`rename.*data.json.bak"`, `fsync\(\d+<` + regexp.QuoteMeta(env.directory) + `>`, `flock\(.*LOCK_UN`, `write\(1<`,
	}
	if !regexp.MustCompile(strings.Join(steps, `(?s:.*)`)).MatchString(readFile(t, tracePath)) {
		t.Fatalf("the system calls are out of order:\n%s", readFile(t, tracePath))
	}
}

func TestFaultAtEachWriteStep(t *testing.T) {
	t.Parallel()
	for _, step := range []struct {
		name, fault, onlyPath string // onlyPath limits the fault to system calls on that file
		isCommitted           bool
		health                string
	}{
		{"lock", "flock:error=ENOLCK", "", false, "store_unavailable"},
		{"fsync", "fsync:error=EIO", "", false, "store_unavailable"},
		{"rename", "/^rename:error=EACCES", "data.json", false, "store_unavailable"},
		{"backup", "/^rename:error=EIO", "data.json.bak", true, "store_unavailable"},
		{"directory fsync", "fsync:error=EIO", ".", true, "store_unavailable"},
	} {
		t.Run(step.name, func(t *testing.T) {
			t.Parallel()
			env := newTestEnv(t)
			env.startStdio().createTodo("kept")
			env.startStdio().appendNote("so that there is a backup")
			options := []string{"-e", "inject=" + step.fault}
			if step.onlyPath != "" {
				options = append(options, "-P", filepath.Join(env.directory, step.onlyPath))
			}
			cmd, _ := newTracedCommand(t, env, options, "serve", "--port", "0")
			s := env.startHTTPCommand(cmd)
			c := s.connectClient()
			message := c.expectError("store_unavailable", "create_todo", args{"title": "failed"})
			assertEqual(t, "reports an unknown commit state", strings.Contains(message, "may have been committed"), step.isCommitted)
			expected := []string{"kept"}
			if step.isCommitted {
				expected = append(expected, "failed")
			}
			assertEqual(t, "in memory", c.callTool("list_todos", nil).Todos.getTexts(), expected)
			assertEqual(t, "on disk", env.startStdio().callTool("list_todos", nil).Todos.getTexts(), expected)
			s.waitForHealth(step.health)
			assertNotContains(t, strings.Join(env.listFiles(), "\n"), "tmp")
		})
	}
}

func TestBackupWorksWithoutHardLinks(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).generateStore(3)
	before := env.readStore()
	cmd, tracePath := newTracedCommand(t, env, []string{"-e", "trace=linkat", "-e", "inject=linkat:error=EPERM"}, "stdio")
	env.connectCommand(cmd).createTodo("x")
	assertContains(t, readFile(t, tracePath), "INJECTED")
	assertEqual(t, "the backup", readFile(t, env.storePath+".bak"), before)
}

// assertWritesFailUntilRepair checks that writes fail and change nothing, and that they succeed after repair.
func (env *testEnv) assertWritesFailUntilRepair(s *httpServer, repair func()) {
	env.t.Helper()
	c := s.connectClient()
	before := c.callTool("list_todos", nil).Total
	env.assertStoreUnchanged(func() {
		assertContains(env.t, c.expectError("store_unavailable", "create_todo", args{"title": "failed"}), "Nothing was changed")
		s.waitForHealth("store_unavailable")
	})
	assertNotContains(env.t, strings.Join(env.listFiles(), "\n"), "tmp")
	repair()
	s.waitForHealth("ok")
	c.createTodo("later")
	assertEqual(env.t, "todos", c.callTool("list_todos", nil).Total, before+1)
}

func TestFullDiskLeavesStoreUnchanged(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).generateStore(100)
	s := env.startHTTP()
	setFileSizeLimit := func(bytes uint64) {
		requireNoError(t, unix.Prlimit(s.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	setFileSizeLimit(4096) // causes a partial write, as a full disk does
	env.assertWritesFailUntilRepair(s, func() { setFileSizeLimit(unix.RLIM_INFINITY) })
}

func TestReadOnlyDirectoryLeavesStoreUnchanged(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).generateStore(3)
	env.startStdio().createTodo("makes the lock file")
	cmd, probe := env.newCommand("serve", "--port", "0"), env.newCommand("version")
	if os.Getuid() == 0 { // root bypasses permission bits, except inside a user namespace
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER}
		probe.SysProcAttr = cmd.SysProcAttr
		if probe.Run() != nil {
			t.Skip("root needs user namespaces for this test")
		}
	}
	requireNoError(t, os.Chmod(env.directory, 0o500))
	env.assertWritesFailUntilRepair(env.startHTTPCommand(cmd), func() { requireNoError(t, os.Chmod(env.directory, 0o700)) })
}

func TestBackupFailureLeavesStoreUnchanged(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).generateStore(3)
	requireNoError(t, os.Mkdir(env.storePath+".bak", 0o700))
	env.assertWritesFailUntilRepair(env.startHTTP(), func() { requireNoError(t, os.Remove(env.storePath+".bak")) })
}
