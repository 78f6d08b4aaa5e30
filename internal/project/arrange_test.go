package project_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"todo-context/internal/project"
)

func newArrangeEditor(todos ...*project.Todo) *project.Editor {
	p := project.NewProject("app")
	p.Todos = todos
	return p.NewEditor(project.Actor{IsPerson: true}, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
}

func TestArrangeTodoReachesAnyPositionAndChangesPriorityOnlyIfNeeded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var todos []*project.Todo
		for i, priority := range rapid.SliceOfN(rapid.SampledFrom([]project.Priority{project.High, project.Medium, project.Low, "odd"}), 2, 8).Draw(t, "priorities") {
			todos = append(todos, &project.Todo{ID: project.ID(fmt.Sprint("t", i)), Priority: priority})
		}
		editor := newArrangeEditor(todos...)
		moved := rapid.SampledFrom(todos).Draw(t, "moved")
		others := slices.DeleteFunc(editor.GetOpenTodos(), func(todo *project.Todo) bool { return todo == moved })
		index := rapid.IntRange(0, len(others)).Draw(t, "index")
		var arrangement project.Arrangement
		if index == len(others) || index > 0 && rapid.Bool().Draw(t, "usesAfterID") {
			arrangement.AfterID = others[index-1].ID
		} else {
			arrangement.BeforeID = others[index].ID
		}
		expected := slices.Insert(others, index, moved)

		arranged, err := editor.ArrangeTodo(moved.ID, arrangement)
		if err != nil {
			t.Fatal(err)
		}
		diff := cmp.Diff(project.CollectIDs(expected), project.CollectIDs(editor.GetOpenTodos()))
		if diff != "" {
			t.Fatalf("order (-expected +actual):\n%s", diff)
		}
		fitsUnchanged := slices.IsSortedFunc(expected, func(a, b *project.Todo) int { return a.Priority.GetRank() - b.Priority.GetRank() })
		if fitsUnchanged != (arranged.Priority == moved.Priority) {
			t.Fatalf("priority went from %s to %s; the old one fits: %v", moved.Priority, arranged.Priority, fitsUnchanged)
		}
	})
}

func TestArrangeTodoAsNext(t *testing.T) {
	for id, expectedCode := range map[project.ID]project.Code{
		"first": "", "minor": "", "proposed": "", "blocked": project.Conflict, "claimed": project.Conflict, "finished": project.Conflict,
	} {
		t.Run(string(id), func(t *testing.T) {
			editor := newArrangeEditor(
				&project.Todo{ID: "blocked", Priority: project.High, BlockedBy: []project.ID{"minor"}},
				&project.Todo{ID: "first", Priority: project.Medium},
				&project.Todo{ID: "minor", Priority: project.Low},
				&project.Todo{ID: "proposed", Stage: project.Backlog},
				&project.Todo{ID: "claimed", Stage: project.Build, Assignee: "ada"},
				&project.Todo{ID: "finished", Done: true})
			todo, err := editor.ArrangeTodo(id, project.Arrangement{IsNext: true})
			switch {
			case err != nil && project.AsError(err).Code != expectedCode, err == nil && expectedCode != "":
				t.Fatalf("error %v, expected code %q", err, expectedCode)
			case err == nil && (editor.GetGraph().FindFirstReady(editor.GetOpenTodos()) != todo || todo.Priority == project.High):
				t.Fatalf("order %v with priority %q, expected %s first of the ready todos, and not high", project.CollectIDs(editor.GetOpenTodos()), todo.Priority, id)
			}
		})
	}
}

func TestArrangeTodoRejectsNeighbourInAnotherColumn(t *testing.T) {
	editor := newArrangeEditor(&project.Todo{ID: "started", Started: 1}, &project.Todo{ID: "open"})
	_, err := editor.ArrangeTodo("open", project.Arrangement{BeforeID: "started"})
	if err == nil || project.AsError(err).Code != project.Conflict {
		t.Fatalf("error %v, expected a conflict", err)
	}
}
