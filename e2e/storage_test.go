package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestEightProcessesLoseNoWrite(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	runWorkers(t, 8, func(t *testing.T, index int) {
		c := env.withTest(t).startStdio()
		for i := range 100 {
			c.createTodo(fmt.Sprint(index, i))
		}
	})
	assertEqual(t, "todos", len(env.countTitles()), 800)
}

func TestKilledWriterLosesNoAcknowledgedWrite(t *testing.T) {
	t.Parallel()
	killCount := 30
	if *longRun {
		killCount = 1000
	}
	env, random := newTestEnv(t).generateStore(200), rand.New(rand.NewPCG(1, 2))
	var acknowledged []string
	for round := range killCount {
		c := env.startStdio()
		// One write precedes the timer, so every round has an acknowledged write to verify.
		firstTitle := fmt.Sprint("first ", round)
		c.createTodo(firstTitle)
		acknowledged = append(acknowledged, firstTitle)
		time.AfterFunc(time.Duration(random.IntN(20_000))*time.Microsecond, func() { _ = c.cmd.Process.Kill() })
		for i := 0; ; i++ {
			r, err := c.tryTool("create_todo", args{"title": fmt.Sprint(round, i)})
			if err != nil {
				break
			}
			assertEqual(t, "tool error", r.Error.Message, "")
			acknowledged = append(acknowledged, r.Todo.Title)
		}
		_ = c.Close()
	}
	env.startStdio().createTodo("last")
	titles := env.countTitles()
	for _, title := range acknowledged {
		assertEqual(t, title, titles[title], 1)
	}
	assertEqual(t, "files", env.listFiles(), []string{"data.json", "data.json.bak", "data.json.history", "data.json.lock"})
	t.Logf("%d kills, %d acknowledged writes", killCount, len(acknowledged))
}

func TestCorruptFileIsNeverOverwritten(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	s := env.startHTTP()
	c := s.connectClient()
	c.createTodo("one")
	c.createTodo("two")
	valid := env.readStore()
	for _, corruption := range []struct{ content, message string }{
		{valid[:len(valid)-20], "truncated"},
		{strings.Replace(valid, "        {", "<<<<<<< HEAD\n        {", 1), "line 9, column 1: it holds a merge's conflict markers"},
		{`{"name":"left-pad","dependencies":{}}`, "another program's"},
		{`{"projects":{"web":{"root":"apps/web"}}}`, "another program's"},
		{`{"projects":[1]}`, "must be a JSON object"},
		{`[]`, "must be a JSON object"},
		{`{"projects":{"app":{"todos":[null]}}}`, "must be a JSON object"},
		{`{"projects":{"app":{"todos":[{"title":"a","tags":[2027]}]}}}`, `"tags" cannot be read`},
		{`null`, "must be a JSON object"},
		{`{"projects":{"app":{},"app":{}}}`, "line 1, column 23: this key is repeated"},
		{`{"version":2,"projects":{}}`, "needs a newer todo-context"},
		{valid + valid, "more follows"},
		{strings.Replace(valid, "two", "tw\xf6", 1), "line 10"},
		{strings.Replace(valid, `"done":false`, `"done":"no"`, 1), `"done" cannot be read`},
		{strings.Replace(valid, `"done":false`, `"due":"01/02/2027"`, 1), "a date looks like"},
		{"", "empty"},
		{"\x00\x00\x00", "line 1"},
	} {
		env.writeStore(corruption.content).assertStoreUnchanged(func() {
			remedy := "data.json.bak"
			if strings.Contains(corruption.content, "<<<<<<<") {
				remedy = "todo-context merge"
			}
			assertContains(t, c.expectError("store_damaged", "create_todo", args{"title": "x"}), corruption.message, "column", remedy)
			c.expectError("store_damaged", "list_projects", nil)
			env.startHTTP().waitForHealth("store_damaged") // a new server has no cached result to expire
		})
		env.writeStore(valid)
		assertEqual(t, "after repair", c.callTool("list_todos", nil).Total, 2)
	}
	s.waitForHealth("ok")
	c.createTodo("three")
}

func TestEmptyFileIsANewStore(t *testing.T) {
	t.Parallel()
	for _, content := range []string{"", "{}", " \r\n", "\uFEFF"} {
		env := newTestEnv(t).writeStore(content)
		env.startStdio().createTodo("x")
		assertEqual(t, "titles", env.countTitles(), map[string]int{"x": 1})
	}
}

func TestBackupHoldsPreviousState(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	c := env.startStdio()
	c.createTodo("one")
	previous := env.readStore()
	c.createTodo("two")
	backupPath := env.storePath + ".bak"
	assertEqual(t, "the backup", readFile(t, backupPath), previous)
	env.writeStore("{}") // an in-place write must not modify the backup
	assertEqual(t, "the backup", readFile(t, backupPath), previous)

	warning := c.callTool("create_todo", args{"title": "anew"}).Warnings[0]
	c.createTodo("more")
	_, datedBackupPath, _ := strings.Cut(strings.TrimSuffix(warning, "."), "kept as ")
	assertEqual(t, "the dated copy", readFile(t, datedBackupPath), previous)
}

func TestExternalEditIsDetectedAndPreserved(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	c := env.startStdio()
	c.createTodo("v000")
	for i := range 60 {
		// Size and mtime are unchanged, so only a content comparison detects the edit.
		info, err := os.Stat(env.storePath)
		requireNoError(t, err)
		title := fmt.Sprintf("v%03d", i+1)
		env.writeStore(strings.Replace(env.readStore(), fmt.Sprintf("v%03d", i), title, 1))
		requireNoError(t, os.Chtimes(env.storePath, time.Time{}, info.ModTime()))
		if i%3 == 0 {
			c.appendNote("x")
		}
		assertEqual(t, "title", c.callTool("list_todos", nil).Todos.getTexts(), []string{title})
	}
}

func TestSymlinksAndFileModesArePreserved(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("needs symlinks and permission bits")
	}
	getMode := func(path string) os.FileMode {
		info, err := os.Lstat(path)
		requireNoError(t, err)
		return info.Mode()
	}
	env := newTestEnv(t)
	target := &testEnv{t: t, directory: env.directory, storePath: filepath.Join(env.directory, "new", "real.json")}
	requireNoError(t, os.Symlink(filepath.Join("new", "real.json"), env.storePath))
	c := env.startStdio()
	assertContains(t, c.expectError("store_unavailable", "create_todo", args{"title": "x"}), "missing directory")
	c.expectError("store_unavailable", "list_projects", nil)
	target.startStdio().createTodo("one")
	assertEqual(t, "initial modes", []os.FileMode{getMode(filepath.Dir(target.storePath)), getMode(target.storePath)}, []os.FileMode{os.ModeDir | 0o700, 0o600})

	unrelatedPath := env.writeFile("unrelated", "mine")
	requireNoError(t, os.Symlink(unrelatedPath, target.storePath+".bak"))
	requireNoError(t, os.Chmod(target.storePath, 0o640))
	c.createTodo("two")
	target.startStdio().createTodo("three")
	assertEqual(t, "still a link", getMode(env.storePath).Type(), os.ModeSymlink)
	datedCopy := strings.Fields(env.runCommand("import", env.writeFile("TODO.md", "- [x] four"), "-p", "other"))
	for _, path := range []string{"", ".bak", ".lock", ".history", strings.TrimPrefix(datedCopy[len(datedCopy)-1], target.storePath)} {
		assertEqual(t, "mode of real.json"+path, getMode(target.storePath+path), 0o640)
	}
	assertEqual(t, "target of the backup symlink", readFile(t, unrelatedPath), "mine")
	assertEqual(t, "lock file next to the symlink", slices.Contains(env.listFiles(), "data.json.lock"), false)
	assertEqual(t, "todos", c.callTool("list_todos", nil).Total, 3)
}

// The lock timeout has a test in the root package, with an injected value.
func TestHeldLockBlocksWritesButNotReads(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).generateStore(3)
	s := env.startHTTP()
	c := s.connectClient()
	releaseLock := env.acquireStoreLock()
	writeResult := make(chan error, 1)
	env.assertStoreUnchanged(func() {
		go func() {
			_, err := c.tryTool("create_todo", args{"title": "x"})
			writeResult <- err
		}()
		assertEqual(t, "total while locked", c.callTool("list_todos", nil).Total, 3)
		s.waitForHealth("store_busy")
	})
	releaseLock()
	requireNoError(t, <-writeResult)
	assertEqual(t, "total after the blocked write", c.callTool("list_todos", nil).Total, 4)
	s.waitForHealth("ok")
}

func TestRemovedDirectoryIsRecreated(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.storePath = filepath.Join(env.directory, "store", "data.json")
	c := env.startStdio()
	c.createTodo("gone")
	requireNoError(t, os.RemoveAll(filepath.Dir(env.storePath)))
	assertEqual(t, "projects", c.callTool("list_projects", nil).Total, 0)
	c.createTodo("new")
	assertEqual(t, "titles", env.countTitles(), map[string]int{"new": 1})
}
