package service

import (
	"context"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"todo-context/internal/config"
	"todo-context/internal/datafile"
	"todo-context/internal/gitrepo"
	"todo-context/internal/project"
)

var (
	testTime = time.Date(2027, 3, 10, 12, 0, 0, 0, time.UTC)
	person   = project.Actor{IsPerson: true}
	agent    = project.Actor{Name: "ana"}
)

// memoryStore is a store with no file and no history.
type memoryStore struct {
	path string
	data *project.Data
}

func (s *memoryStore) GetPath() string                 { return s.path }
func (s *memoryStore) ReadSnapshot() (Snapshot, error) { return Snapshot{Data: s.data}, nil }

func (s *memoryStore) RunLocked(_ context.Context, operation func() error) error { return operation() }

func (s *memoryStore) UpdateData(_ context.Context, apply func(*Tx) error) (CommitResult, error) {
	tx := &Tx{Data: *s.data}
	err := apply(tx)
	if err == nil {
		s.data = &tx.Data
	}
	return CommitResult{}, err
}

// newTestService takes the members of the file's "projects".
func newTestService(t *testing.T, projects string, options Options) *Service {
	t.Helper()
	data, err := datafile.DecodeAll([]byte(`{"projects":{` + projects + `}}`))
	if err != nil {
		t.Fatal(err)
	}
	options.Now = func() time.Time { return testTime }
	return New(&memoryStore{filepath.Join(t.TempDir(), "data.json"), data}, options)
}

func assertEqual[T any](t *testing.T, label string, actual, expected T) {
	t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("%s (-expected +actual):\n%s", label, diff)
	}
}

func getErrorCode[Result any](_ Result, err error) project.Code {
	if err == nil {
		return ""
	}
	return project.AsError(err).Code
}

func TestNoCallerBypassesValidation(t *testing.T) {
	const projects = `"app":{"todos":[{"id":"a","title":"a"}]},"other":{}`
	app, ctx := ProjectRequest{"app"}, t.Context()
	plain, readOnly := newTestService(t, projects, Options{}), newTestService(t, projects, Options{ReadOnly: true})
	pinned := newTestService(t, projects, Options{Project: "other", IsPinned: true})
	create := func(s *Service, actor project.Actor, fields project.TodoFields) project.Code {
		return getErrorCode(s.CreateTodo(ctx, actor, CreateTodoRequest{ProjectRequest: app, TodoFields: fields}))
	}
	for name, test := range map[string]struct{ actual, expected project.Code }{
		"valid":           {create(plain, agent, project.TodoFields{Title: "x", Priority: "High"}), ""},
		"read-only":       {create(readOnly, person, project.TodoFields{Title: "x"}), project.Forbidden},
		"pinned write":    {create(pinned, person, project.TodoFields{Title: "x"}), project.Forbidden},
		"pinned read":     {getErrorCode(pinned.ExportProjects(app)), project.Forbidden},
		"enum":            {create(plain, person, project.TodoFields{Title: "x", Priority: "urgent"}), project.InvalidArgument},
		"required":        {create(plain, person, project.TodoFields{Title: " "}), project.InvalidArgument},
		"UTF-8":           {create(plain, person, project.TodoFields{Title: "\xff"}), project.InvalidArgument},
		"list length":     {create(plain, person, project.TodoFields{Title: "x", Subtasks: make([]project.Subtask, 501)}), project.TooLarge},
		"negative offset": {getErrorCode(plain.ListTodos(ListTodosRequest{ProjectRequest: app, Offset: -1})), project.InvalidArgument},
		"reserved name":   {create(plain, project.Actor{Name: "Person"}, project.TodoFields{Title: "x"}), project.Forbidden},
		"agent's move":    {getErrorCode(plain.MoveTodo(ctx, agent, MoveTodoRequest{TodoRequest: TodoRequest{app, "a"}, To: project.Review})), project.Forbidden},
		"agent's removal": {getErrorCode(plain.RemoveProject(ctx, agent, RemoveProjectRequest{app, true})), project.Forbidden},
		"read-only sync":  {getErrorCode(readOnly.Sync(ctx, person, SyncRequest{ProjectRequest: app})), project.Forbidden},
	} {
		assertEqual(t, name, test.actual, test.expected)
	}
}

func TestDefaultProjectOfARepository(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "api")
	for _, arguments := range [][]string{{"init", "-q", directory}, {"-C", directory, "remote", "add", "origin", "git@example.com:globex/api.git"}} {
		err := exec.Command("git", arguments...).Run()
		if err != nil {
			t.Fatal(err)
		}
	}
	repository := gitrepo.FindRepository(directory)
	ofClone, ofOrigin := `{"todos":[],"repositories":[{"clone":"`+repository.EnsureCloneID()+`"}]}`, `{"todos":[],"repositories":[{"origin":"example.com/globex/api"}]}`
	const foreign = `{"todos":[],"repositories":[{"origin":"example.com/acme/api"}]}`
	for _, test := range []struct{ projects, directoryName, expected string }{
		{`"a":` + ofOrigin + `,"api":{},"z":` + ofClone, "api", "z"},
		{`"a":` + ofOrigin + `,"API":{}`, "api", "API"},
		{`"a":` + ofOrigin + `,"api":` + foreign, "api", "a"},
		{``, "api", "api"},
		{`"api":` + foreign, "api", "globex-api"},
		{`"api":` + foreign + `,"globex-api":` + foreign, "api", "globex-api-2"},
		{`"memory":{}`, "Memory", "globex-Memory"},
	} {
		workspace := config.Workspace{Repository: repository, DirectoryName: test.directoryName, UnresolvedName: test.directoryName}
		assertEqual(t, test.projects, newTestService(t, test.projects, Options{Workspace: workspace}).GetDefaultProject(), test.expected)
	}
}

func TestSearch(t *testing.T) {
	s := newTestService(t, `"app":{"context_log":[
		{"id":"old","note":"Use SQLite"}, {"id":"middle","note":"Use MySQL","supersedes":"old"}, {"id":"new","note":"Use Postgres","todo_id":"3","supersedes":"middle","tags":["kind:decision"]}],
		"todos":[{"id":"1","title":"Plan","tags":["kind:bug"]}, {"id":"2","title":"Finish phase 1","tags":["kind:chore"],"done":true}, {"id":"3","title":"Rest","tags":["kind:chore"]}]}`,
		Options{Project: "app"})
	collectIDs := func(matches Matches, err error) (ids []project.ID) {
		assertEqual(t, "error", err, nil)
		for _, item := range matches.Notes.Items {
			ids = append(ids, item.Record.ID)
		}
		for _, item := range matches.Todos.Items {
			ids = append(ids, item.Record.ID)
		}
		return ids
	}
	for name, test := range map[string]struct{ actual, expected []project.ID }{
		"a superseded note's words":    {collectIDs(s.Search(SummaryRequest{Query: "why not SQLite"})), []project.ID{"new"}},
		"words of all three":           {collectIDs(s.Search(SummaryRequest{Query: "use"})), []project.ID{"new"}},
		"an id and a word":             {collectIDs(s.Search(SummaryRequest{Query: "1"})), []project.ID{"1", "2"}},
		"the id of a todo with a note": {collectIDs(s.Search(SummaryRequest{Query: "3"})), []project.ID{"new", "3"}},
		"an id that is filtered":       {collectIDs(s.ListTodos(ListTodosRequest{Query: "1", Status: "done"})), []project.ID{"2"}},
		"either tag":                   {collectIDs(s.ListTodos(ListTodosRequest{Tags: []string{"kind:bug|kind:chore"}, Status: "open"})), []project.ID{"1", "3"}},
	} {
		assertEqual(t, name, test.actual, test.expected)
	}
	matches, _ := s.Search(SummaryRequest{Query: "zebra"})
	assertEqual(t, "tags for an empty result", matches.PopularTags, []string{"kind:chore", "kind:bug", "kind:decision"})
}

func TestSummaryShowsTheNoteOfABatchOnce(t *testing.T) {
	s := newTestService(t, `"app":{"context_log":[{"id":"x","note":"Merged","todo_id":"1"}, {"id":"y","note":"Merged","todo_id":"2"}]}`, Options{Project: "app"})
	summary, err := s.GetSummary(SummaryRequest{})
	assertEqual(t, "recent notes and error", []any{len(summary.RecentNotes), err}, []any{1, nil})
}

func TestSummaryHasMemoryNotesUnlessAProjectIsGiven(t *testing.T) {
	for expected, options := range []Options{{Project: "app"}, {}} {
		summary, err := newTestService(t, `"app":{},"memory":{"context_log":[{"note":"a","pinned":true},{"note":"b"}]}`, options).
			GetSummary(SummaryRequest{ProjectRequest: ProjectRequest{"app"}})
		assertEqual(t, "error and count", []any{err, len(summary.MemoryNotes)}, []any{nil, expected})
	}
}

func TestEncodeRefName(t *testing.T) {
	for name, expected := range map[string]string{"My App": "my-app", "v1.2": "v1.2", "a/b~é": "a%2Fb%7E%C3%A9", ".a..b.": "%2Ea.%2Eb%2E", "a.lock": "a%2Elock"} {
		assertEqual(t, name, encodeRefName(name), expected)
	}
}
