package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/go-cmp/cmp"

	"todo-context/bench/sample"
	"todo-context/internal/config"
	"todo-context/internal/filelock"
	"todo-context/internal/project"
	"todo-context/internal/server"
	"todo-context/internal/service"
)

func newTestStore(path string, timeout time.Duration) *Store {
	return NewStore(path, filelock.New(timeout, nil), time.Now)
}

func writeTestFile(t *testing.T, path, content string) {
	t.Helper()
	err := os.WriteFile(path, []byte(content), 0o600)
	if err != nil {
		t.Fatal(err)
	}
}

func addProject(ctx context.Context, store *Store, name string) error {
	_, err := store.UpdateData(ctx, func(tx *service.Tx) error {
		tx.PutProject(project.NewProject(name))
		return nil
	})
	return err
}

// assertProjects reads the file with a new store.
func assertProjects(t *testing.T, path string, expected ...string) {
	t.Helper()
	snapshot, err := newTestStore(path, 0).ReadSnapshot()
	if err != nil {
		t.Fatal(err)
	}
	var actual []string
	for _, entry := range snapshot.Data.Entries {
		actual = append(actual, entry.Name)
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("projects (-expected +actual):\n%s", diff)
	}
}

func assertErrorCode(t *testing.T, err error, expected project.Code) {
	t.Helper()
	if err == nil || project.AsError(err).Code != expected {
		t.Errorf("error = %v, expected code %s", err, expected)
	}
}

func TestConcurrentStoresLoseNoWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data.json")
	stores := []*Store{newTestStore(path, time.Minute), newTestStore(path, time.Minute)}
	var expected []string
	var writers sync.WaitGroup
	for i := range 40 {
		expected = append(expected, fmt.Sprintf("%02d", i))
		writers.Go(func() {
			err := addProject(t.Context(), stores[i%2], fmt.Sprintf("%02d", i))
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	assertProjects(t, path, expected...)
}

func TestWriteIsRepeatedAfterInterference(t *testing.T) {
	for name, interfere := range map[string]func(t *testing.T, path string){
		"an editor saves": func(t *testing.T, path string) { writeTestFile(t, path, `{"projects":{"other":{}}}`) },
		"the lock file is deleted, and another process writes": func(t *testing.T, path string) {
			err := os.Remove(path + ".lock")
			if err == nil {
				err = addProject(t.Context(), newTestStore(path, time.Minute), "other")
			}
			if err != nil {
				t.Fatal(err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			path, attemptCount := filepath.Join(t.TempDir(), "data.json"), 0
			_, err := newTestStore(path, time.Minute).UpdateData(t.Context(), func(tx *service.Tx) error {
				attemptCount++
				if attemptCount == 1 {
					interfere(t, path)
				}
				tx.PutProject(project.NewProject("written"))
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
			assertProjects(t, path, "other", "written")
		})
	}
}

// Another process could hold a new lock file and be about to rename, so the unchanged store proves nothing.
func TestWriteNeverRenamesWithoutTheLock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data.json")
	otherLock := flock.New(path + ".lock")
	_, err := newTestStore(path, 20*time.Millisecond).UpdateData(t.Context(), func(tx *service.Tx) error {
		tx.PutProject(project.NewProject("written"))
		err := os.Remove(path + ".lock")
		if err != nil {
			return err
		}
		return otherLock.Lock()
	})
	defer otherLock.Unlock() //nolint:errcheck // The test is over.
	assertErrorCode(t, err, project.StoreBusy)
	assertProjects(t, path)
}

func TestLockTimeoutAndCancellationChangeNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data.json")
	store := newTestStore(path, 20*time.Millisecond)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	assertErrorCode(t, addProject(cancelled, store, "cancelled"), project.StoreBusy)

	otherLock := flock.New(path + ".lock")
	if otherLock.Lock() != nil {
		t.Fatal("the lock is not free")
	}
	defer otherLock.Unlock() //nolint:errcheck // The test is over.
	assertErrorCode(t, addProject(t.Context(), store, "timed out"), project.StoreBusy)
	assertProjects(t, path)
}

func TestBadRecordFailsOnlyItsProject(t *testing.T) {
	const damaged = `{"todos": [ {"title":"a","due":"01/02/2027"} ]}`
	path := filepath.Join(t.TempDir(), "data.json")
	writeTestFile(t, path, `{"projects":{"damaged":`+damaged+`}}`)
	store := newTestStore(path, time.Minute)
	err := addProject(t.Context(), store, "written")
	if err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(path)
	if !strings.Contains(string(content), damaged) {
		t.Errorf("the damaged project was not written back unchanged:\n%s", content)
	}
	assertProjects(t, path, "damaged", "written")
	assertErrorCode(t, store.CheckHealth(t.Context(), true), project.StoreDamaged)
}

func TestUnwritableHistoryFailsNoWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data.json")
	err := os.Mkdir(path+".history", 0o700)
	if err == nil {
		err = addProject(t.Context(), newTestStore(path, time.Minute), "written")
	}
	if err != nil {
		t.Fatal(err)
	}
	assertProjects(t, path, "written")
}

// BenchmarkCall runs tools in this process, for a profiler. bench/speed measures from outside.
func BenchmarkCall(b *testing.B) {
	for _, call := range []struct {
		label, tool, arguments string
		isCold, followsWrite   bool
	}{
		{label: "summary", tool: "get_project_summary"},
		{label: "summary-after-write", tool: "get_project_summary", followsWrite: true},
		{label: "first-summary", tool: "get_project_summary", isCold: true},
		{label: "search", tool: "get_project_summary", arguments: `{"query":"` + sample.New(1, 100).Query() + `"}`},
		{label: "list", tool: "list_todos"},
		{label: "create", tool: "create_todo", arguments: `{"title":"Add password reset","dry_run":true}`},
	} {
		for _, todoCount := range []int{100, 10_000} {
			b.Run(fmt.Sprint(call.label, "/", todoCount), func(b *testing.B) {
				var content strings.Builder
				c := &config.Config{DataPath: filepath.Join(b.TempDir(), "data.json"), Project: "app"}
				if sample.New(1, todoCount).WriteStore(&content) != nil || os.WriteFile(c.DataPath, []byte(content.String()), 0o600) != nil {
					b.Fatal("the store could not be written")
				}
				reader, writer := newToolCaller(b, c), newToolCaller(b, c)
				b.ReportAllocs()
				for b.Loop() {
					if call.isCold {
						reader = newToolCaller(b, c)
					}
					if call.followsWrite {
						b.StopTimer()
						writer("append_context_note", `{"note":"Another process wrote"}`)
						b.StartTimer()
					}
					reader(call.tool, call.arguments)
				}
			})
		}
	}
}

func newToolCaller(b *testing.B, c *config.Config) func(name, arguments string) {
	tools := toolSet{service: newApp(c, nil).service, maxReplyBytes: config.DefaultMaxReplyBytes}.listTools()
	return func(name, arguments string) {
		index := slices.IndexFunc(tools, func(tool server.Tool) bool { return tool.Name == name })
		encoded, isError := tools[index].Call(b.Context(), []byte(arguments))
		if isError {
			b.Fatalf("%s", encoded)
		}
	}
}
