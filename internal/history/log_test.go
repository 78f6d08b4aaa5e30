package history

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"todo-context/internal/project"
)

func appendNote(t testing.TB, log Log, operation, text string) {
	t.Helper()
	p := project.NewProject("app")
	p.Log = []*project.Note{{ID: "a", Text: text}}
	_, id := log.RecordWrite(Metadata{Operation: operation}, &project.Data{}, project.NewData(p))
	if id == "" {
		t.Fatal("the entry was not written")
	}
}

func listOperations(log Log) (operations []string) {
	for entry := range log.ReadEntries() {
		operations = append(operations, entry.Operation)
	}
	return operations
}

func TestTruncatedLineHidesOnlyItself(t *testing.T) {
	log := Log{StorePath: filepath.Join(t.TempDir(), "data.json")}
	appendNote(t, log, "first", strings.Repeat("x", 3*firstChunkSize))
	appendNote(t, log, "truncated", "secret")
	content, _ := os.ReadFile(log.GetPath())
	if os.WriteFile(log.GetPath(), content[:len(content)-5], 0o600) != nil {
		t.Fatal("the history could not be truncated")
	}
	appendNote(t, log, "last", "y")
	if diff := cmp.Diff([]string{"last", "first"}, listOperations(log)); diff != "" {
		t.Errorf("operations (-expected +actual):\n%s", diff)
	}
	err := log.Erase(project.NewTextErasure("secret", 1000), nil)
	content, _ = os.ReadFile(log.GetPath())
	if err != nil || strings.Contains(string(content), "secret") {
		t.Errorf("the truncated line was not erased; error %v", err)
	}
}

func TestHistoryIsBoundedAndKeepsTheNewestEntries(t *testing.T) {
	const entryBytes, entryCount = 1 << 20, 34
	log := Log{StorePath: filepath.Join(t.TempDir(), "data.json")}
	for i := range entryCount {
		appendNote(t, log, fmt.Sprint(i), strings.Repeat("x", entryBytes))
		info, err := os.Stat(log.GetPath())
		if err != nil || info.Size() > 2*retainedBytes || info.Size() < int64(min(retainedBytes, i*entryBytes)) {
			t.Fatalf("after %d entries: %v, error %v", i+1, info, err)
		}
	}
	operations := listOperations(log)
	if operations[0] != fmt.Sprint(entryCount-1) || operations[len(operations)-1] != fmt.Sprint(entryCount-len(operations)) {
		t.Errorf("operations = %v, expected the newest without a gap", operations)
	}
}

// Whatever a line holds, it is skipped or can be described, replayed and undone.
func FuzzParseLine(f *testing.F) {
	f.Add(`{"id":"a","projects":[{"name":"app","after":{"name":"app"},"todos":[{"after":{"id":"1","title":"a"},"new_index":9},{"before":{"id":"2","title":"b"},"old_index":-1}]}]}`)
	f.Add(`{"id":"a","projects":[{"name":"app","notes":[{"before":{"id":"1","note":"a"},"after":{"id":"2","note":"b"},"moved":true},{}]}]}`)
	f.Fuzz(func(t *testing.T, line string) {
		entry := parseLine([]byte(line))
		if entry == nil {
			return
		}
		changes, _ := entry.DecodeChanges()
		for _, change := range changes {
			_ = project.NewProject(change.Name).NewEditor(project.Actor{}, entry.Timestamp.ToLocal()).UndoChange(change, false) // a conflict is a valid result
			if change.Describe() == "" || new(project.Data).ReplayChange(change) != nil {
				t.Errorf("%+v cannot be described or replayed", change)
			}
		}
	})
}
