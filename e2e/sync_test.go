package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func runGit(t testing.TB, arguments ...string) {
	t.Helper()
	output, err := exec.Command(requireProgram(t, "git"), arguments...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %q: %v\n%s", arguments, err, output)
	}
}

// newSyncedClones returns stores whose project "app" has been synced with one bare repository.
func newSyncedClones(t testing.TB, count int) (clones []*testEnv) {
	remote := t.TempDir()
	runGit(t, "init", "-q", "--bare", remote)
	for i := range count {
		env := newTestEnv(t)
		env.variables = []string{"PATH=" + os.Getenv("PATH"), "TODO_CONTEXT_PROJECT=app"}
		env.runCommand("add", fmt.Sprint("first todo of clone ", i))
		env.runCommand("sync", "--remote", remote, "--yes")
		clones = append(clones, env)
	}
	return clones
}

// readAllFiles returns the content of the store and of every file beside it.
func (env *testEnv) readAllFiles() string {
	var content strings.Builder
	for _, name := range env.listFiles() {
		content.WriteString(readFile(env.t, filepath.Join(env.directory, name)))
	}
	return content.String()
}

// editLog records what one clone's random edits must leave.
type editLog struct {
	todoOfText map[string]string // each unique text, and its todo's id, or "" for a note
	removedIDs map[string]bool   // todos that were deleted or erased
	secrets    []string          // erased texts
}

func (log *editLog) applyRandomEdit(c *mcpClient, env *testEnv, random *rand.Rand, text string) {
	todos := c.callTool("list_todos", nil).Todos
	kind := random.IntN(8)
	if len(todos) == 0 || kind < 2 {
		log.todoOfText[text] = c.createTodo(text)
		return
	}
	id := todos[random.IntN(len(todos))].ID
	switch kind {
	case 2, 3:
		c.appendNote(text)
		log.todoOfText[text] = ""
	case 4:
		c.callTool("create_todo", args{"todo_id": id, "description": c.getTodo(id).Description + text})
		log.todoOfText[text] = id
	case 5:
		c.callTool("complete_todo", args{"todo_id": id})
	case 6:
		c.callTool("delete_todo", args{"todo_id": id})
		log.removedIDs[id] = true
	case 7:
		noteID := c.appendNote(text)
		env.runCommand("sync")
		env.runCommand("erase", noteID)
		log.secrets = append(log.secrets, text)
	}
}

func TestThreeClonesConvergeUnderConcurrentSyncs(t *testing.T) {
	t.Parallel()
	roundCount := 3
	if *longRun {
		roundCount = 60
	}
	clones, logs := newSyncedClones(t, 3), make([]editLog, 3)
	runWorkers(t, len(clones), func(t *testing.T, index int) {
		env, log, random := clones[index].withTest(t), &logs[index], rand.New(rand.NewPCG(3, uint64(index)))
		log.todoOfText, log.removedIDs = map[string]string{}, map[string]bool{}
		c := env.startStdio("--max-reply-bytes", "0")
		for round := range roundCount {
			for edit := range 6 {
				log.applyRandomEdit(c, env, random, fmt.Sprintf("(text %d %d %d)", index, round, edit))
			}
			env.runCommand("sync")
		}
	})
	for _, env := range slices.Concat(clones, clones[:2]) {
		env.runCommand("sync")
	}
	export, removedIDs, secretCount := clones[0].runCommand("export", "--json"), map[string]bool{}, 0
	for i, log := range logs {
		assertEqual(t, "export", clones[i].runCommand("export", "--json"), export)
		maps.Copy(removedIDs, log.removedIDs)
		secretCount += len(log.secrets)
		for _, env := range clones {
			assertNotContains(t, env.readAllFiles(), log.secrets...)
		}
	}
	for _, log := range logs {
		for text, id := range log.todoOfText {
			if !removedIDs[id] {
				assertContains(t, export, text)
			}
		}
	}
	assertEqual(t, "the edits include deletions and erasures", []bool{len(removedIDs) > 0, secretCount > 0}, []bool{true, true})
}

// BenchmarkSyncAndUndo times whole commands on 10,000 todos, with a local remote.
func BenchmarkSyncAndUndo(b *testing.B) {
	clones := newSyncedClones(b, 2)
	clones[0].generateStore(10_000).runCommand("sync")
	clones[1].runCommand("sync")
	for _, command := range []string{"sync", "undo"} {
		b.Run(command, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				clones[0].runCommand("note", "Theirs")
				clones[0].runCommand("sync")
				clones[1].runCommand("add", "Ours")
				b.StartTimer()
				clones[1].runCommand(command)
			}
		})
	}
}
