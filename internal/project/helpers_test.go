package project

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var (
	testTime = time.Date(2027, 3, 10, 12, 0, 0, 0, time.FixedZone("", 2*60*60))
	person   = Actor{IsPerson: true}
	agent    = Actor{Name: "ana"}
)

type testHandle interface {
	Helper()
	Fatalf(format string, args ...any)
}

func assertEqual[T any](t testHandle, label string, actual, expected T) {
	t.Helper()
	diff := cmp.Diff(expected, actual, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(Project{}))
	if diff != "" {
		t.Fatalf("%s (-expected +actual):\n%s", label, diff)
	}
}

func requireNoError(t testHandle, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

func getErrorCode(err error) Code {
	if err == nil {
		return ""
	}
	return AsError(err).Code
}

// newTestProject gives each todo the defaults that the decoder would.
func newTestProject(todos ...Todo) *Project {
	p := NewProject("app")
	for _, todo := range todos {
		if todo.Priority == "" {
			todo.Priority = Medium
		}
		p.Todos = append(p.Todos, &todo)
	}
	return p
}

// editProject applies an edit that must succeed, minutes after testTime.
func editProject(t testing.TB, p *Project, actor Actor, minutes int, edit func(*Editor) error) *Project {
	t.Helper()
	editor := p.NewEditor(actor, testTime.Add(time.Duration(minutes)*time.Minute))
	requireNoError(t, edit(editor))
	return editor.Project
}

func patchTodo(id ID, fields TodoFields) func(*Editor) error {
	return func(e *Editor) error {
		_, _, err := e.UpdateTodo(id, TodoPatch{TodoFields: fields})
		return err
	}
}

func deleteTodo(id ID) func(*Editor) error {
	return func(e *Editor) error {
		_, _, err := e.DeleteTodo(id)
		e.RecordDeletions(e.original, e.now)
		return err
	}
}

func completeTodo(id ID, status Status) func(*Editor) error {
	return func(e *Editor) error {
		_, _, err := e.CompleteTodos([]ID{id}, status, "")
		return err
	}
}
