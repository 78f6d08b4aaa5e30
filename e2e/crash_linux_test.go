package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// writeSteps are the system calls of a write, each with the suffix of the file that it acts on.
var writeSteps = []struct{ systemCall, suffix string }{
	{"flock", ".lock"}, {"/^rename", ""}, {"/^rename", ".bak"}, {"write", ".history"},
}

// killAtSystemCall runs a command that must be killed as it enters systemCall on path.
func (env *testEnv) killAtSystemCall(t *testing.T, systemCall, path string, arguments ...string) {
	t.Helper()
	cmd, _ := newTracedCommand(t, env, []string{"-b", "execve", "-e", "inject=" + systemCall + ":signal=KILL", "-P", path}, arguments...)
	exitCode, _, stderr := captureCommand(t, cmd)
	assertEqual(t, "exit code; stderr is "+stderr, exitCode, -1)
}

func TestKilledSyncIsCompletedByTheNext(t *testing.T) {
	t.Parallel()
	for _, step := range append(writeSteps, struct{ systemCall, suffix string }{"/^rename", ".*.sync"}) {
		t.Run(step.systemCall+step.suffix, func(t *testing.T) {
			t.Parallel()
			clones := newSyncedClones(t, 2)
			ours, theirs := clones[1], clones[0]
			secretID := theirs.startStdio().callTool("list_todos", nil).Todos[0].ID
			theirs.runCommand("erase", secretID)
			theirs.runCommand("note", "Their note")
			theirs.runCommand("sync")
			ours.runCommand("note", "Our note")
			paths, err := filepath.Glob(ours.storePath + step.suffix)
			requireNoError(t, err)

			ours.killAtSystemCall(t, step.systemCall, paths[0], "sync")
			ours.runCommand("sync")
			theirs.runCommand("sync")
			export := ours.runCommand("export", "--json")
			assertEqual(t, "export", theirs.runCommand("export", "--json"), export)
			assertEqual(t, "notes and todos", []int{strings.Count(export, `"note"`), strings.Count(export, `"title"`)}, []int{2, 2})
			assertNotContains(t, ours.readAllFiles(), "first todo of clone 0")
		})
	}
}

func TestKilledUndoIsCompletedByTheNext(t *testing.T) {
	t.Parallel()
	for _, step := range writeSteps {
		t.Run(step.systemCall+step.suffix, func(t *testing.T) {
			t.Parallel()
			env := newTestEnv(t)
			c := env.startStdio()
			id := c.createTodo("Restored")
			undo := strings.Fields(c.callTool("delete_todo", args{"todo_id": id}).Undo)[1:3]
			env.killAtSystemCall(t, step.systemCall, env.storePath+step.suffix, undo...)
			env.runCommand(undo...)
			assertEqual(t, "todos", c.callTool("list_todos", nil).Todos.getIDs(), []string{id})
		})
	}
}
