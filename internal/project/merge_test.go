package project

import (
	"encoding/json/jsontext"
	"strings"
	"testing"
)

func eraseText(text string) func(*Editor) error {
	return func(e *Editor) error {
		e.Project = NewTextErasure(text, e.now).EraseProject(LiveCopy, e.Project).Clone()
		return nil
	}
}

func TestMergeProjects(t *testing.T) {
	created := NewTime(testTime) - 1e9
	base := newTestProject(Todo{ID: "a", Title: "old key1 key2", Created: created, Tags: []string{"x"}}, Todo{ID: "b", Title: "b", Created: created})
	type edit = func(*Editor) error
	getTitle := func(p *Project) any { return []any{p.Todos[0].Title, len(p.Log)} }
	for name, test := range map[string]struct {
		earlier, later edit
		inspect        func(*Project) any
		expected       any
	}{
		"different fields": {
			patchTodo("a", TodoFields{Title: "new"}), completeTodo("a", StatusCancelled),
			func(p *Project) any { return []any{p.Todos[0].Title, p.Todos[0].IsCancelled(), len(p.Log)} }, []any{"new", true, 0},
		},
		"one field": {
			patchTodo("a", TodoFields{Title: "first"}), patchTodo("a", TodoFields{Title: "second"}),
			func(p *Project) any {
				return []any{p.Todos[0].Title, p.Log[0].TodoID, strings.HasSuffix(p.Log[0].Text, ": first")}
			}, []any{"second", ID("a"), true},
		},
		"the lifecycle is one unit": {
			completeTodo("a", StatusDone), patchTodo("a", TodoFields{Status: StatusInProgress}),
			func(p *Project) any { return []any{p.GetGraph().GetStatus(p.Todos[0]), p.Todos[0].Completed} }, []any{StatusInProgress, Time(0)},
		},
		"sets": {
			patchTodo("a", TodoFields{Tags: []string{"z"}}), patchTodo("a", TodoFields{Tags: []string{"x", "y"}}),
			func(p *Project) any { return p.Todos[0].Tags }, []string{"y", "z"},
		},
		"an edit beats a later delete": {
			patchTodo("a", TodoFields{Title: "new"}), deleteTodo("a"),
			func(p *Project) any { return []any{p.Todos[0].Title, len(p.Tombstones)} }, []any{"new", 0},
		},
		"a delete removes a new link": {
			patchTodo("b", TodoFields{BlockedBy: []ID{"a"}}), deleteTodo("a"),
			func(p *Project) any { return []any{CollectIDs(p.Todos), len(p.Todos[0].BlockedBy), len(p.Tombstones)} }, []any{[]ID{"b"}, 0, 1},
		},
		"a cycle": {
			patchTodo("a", TodoFields{BlockedBy: []ID{"b"}}), patchTodo("b", TodoFields{BlockedBy: []ID{"a"}}),
			func(p *Project) any { return []int{len(p.Todos[0].BlockedBy) + len(p.Todos[1].BlockedBy), len(p.Log)} }, []int{1, 1},
		},
		"an erasure beats a later edit": {eraseText("key1"), patchTodo("a", TodoFields{Title: "still key1"}), getTitle, []any{"old [erased] key2", 0}},
		"an erasure keeps an edit of another field": {
			eraseText("key1"), patchTodo("a", TodoFields{Description: "rotate key1 today", Tags: []string{"ops"}}),
			func(p *Project) any {
				return []any{p.Todos[0].Title, p.Todos[0].Description, p.Todos[0].Tags, len(p.Log)}
			},
			[]any{"old [erased] key2", "rotate [erased] today", []string{"ops"}, 0},
		},
		"one erasure on both sides": {
			func(e *Editor) error {
				requireNoError(t, patchTodo("a", TodoFields{Description: "kept"})(e))
				return eraseText("key1")(e)
			}, eraseText("key1"),
			func(p *Project) any { return []string{p.Todos[0].Title, p.Todos[0].Description} }, []string{"old [erased] key2", "kept"},
		},
		"two erasures": {eraseText("key1"), eraseText("key2"), getTitle, []any{"old [erased] [erased]", 0}},
		"unknown keys": {
			func(e *Editor) error {
				e.modifyTodoAt(0).Extra = Extra{"one": jsontext.Value("1")}
				return nil
			},
			func(e *Editor) error {
				e.modifyTodoAt(0).Extra = Extra{"two": jsontext.Value("2")}
				return nil
			},
			func(p *Project) any { return p.Todos[0].Extra }, Extra{"one": jsontext.Value("1"), "two": jsontext.Value("2")},
		},
	} {
		ours, theirs := editProject(t, base, person, 1, test.earlier), editProject(t, base, person, 2, test.later)
		merged := MergeProjects(base, ours, theirs)
		assertEqual(t, name, test.inspect(merged), test.expected)
		assertEqual(t, name+", with the sides swapped", MergeProjects(base, theirs, ours), merged)
	}
}

func TestRestoredBackupRollsNothingBack(t *testing.T) {
	backup := newTestProject(Todo{ID: "a", Title: "old", Created: 1000}, Todo{ID: "b", Created: 1000})
	base := editProject(t, backup, person, 1, func(e *Editor) error {
		_, _, err := e.CreateTodo(TodoFields{Title: "added"})
		requireNoError(t, err)
		_, _, err = e.UpdateTodo("b", TodoPatch{Title: "new", BeforeID: "a"})
		requireNoError(t, err)
		return e.SetSignOff(true)
	})
	assertEqual(t, "merged", MergeProjects(base, backup, base), base)
}

func TestBackupOfTheLaterSideRollsNothingBack(t *testing.T) {
	base := newTestProject(Todo{ID: "a", Title: "old", Created: 1000})
	backup := editProject(t, base, person, 2, patchTodo("a", TodoFields{Title: "new"}))
	merged := MergeProjects(base, backup, editProject(t, base, person, 1, patchTodo("a", TodoFields{Priority: High})))
	assertEqual(t, "merged", MergeProjects(merged, backup, merged), merged)
}

func TestMergeSeparatesRecordsThatShareAnID(t *testing.T) {
	ours := newTestProject(Todo{ID: "1", Title: "ours", Created: 1000})
	theirs := newTestProject(Todo{ID: "1", Title: "theirs", Created: 2000}, Todo{ID: "2", Created: 3000, ParentID: "1"})
	theirs.SignOff = true
	merged := MergeProjects(nil, ours, theirs)
	assertEqual(t, "ids, link and sign-off", []any{CollectIDs(merged.Todos), merged.Todos[2].ParentID, merged.SignOff},
		[]any{[]ID{"1", DeriveID(2000, "1", 0), "2"}, DeriveID(2000, "1", 0), true})
	assertEqual(t, "a clone that still has the old id", MergeProjects(theirs, theirs, merged), merged)
}

func TestUndoChange(t *testing.T) {
	original := newTestProject(Todo{ID: "a"}, Todo{ID: "b", Title: "b"}, Todo{ID: "c", BlockedBy: []ID{"b"}}, Todo{ID: "d", ParentID: "b"})
	deleted := editProject(t, original, person, 1, deleteTodo("b"))
	later := editProject(t, editProject(t, deleted, person, 2, deleteTodo("a")), person, 3, patchTodo("c", TodoFields{Title: "later"}))
	restored := editProject(t, later, person, 4, func(e *Editor) error { return e.UndoChange(DiffProjects(original, deleted), false) })
	assertEqual(t, "order, links and the later change", []any{CollectIDs(restored.Todos), restored.Todos[1].BlockedBy, restored.Todos[2].ParentID, restored.Todos[1].Title},
		[]any{[]ID{"b", "c", "d"}, []ID{"b"}, ID("b"), "later"})

	retitled := editProject(t, later, person, 5, patchTodo("c", TodoFields{Title: "last"}))
	err := retitled.NewEditor(person, testTime).UndoChange(DiffProjects(deleted, later), false)
	assertEqual[error](t, "conflict", err, &UndoConflict{RecordID: "c", Field: "title"})
}

func TestIntersectTexts(t *testing.T) {
	for _, test := range []struct{ a, b, expected string }{
		{"use [erased] and KEY2 here", "use KEY1 and [erased] here", "use [erased] and [erased] here"},
		{"edited: [erased] and the rest", "first [erased] and the rest", "[erased] [erased] and the rest"},
		{"é[erased]è", "éàè", "é[erased]è"},
		{"xé", "xè", "x[erased]"},
	} {
		assertEqual(t, test.a, intersectTexts(test.a, test.b), test.expected)
	}
}

func TestMergeWithoutBaseKeepsLaterClearing(t *testing.T) {
	older := newTestProject(Todo{ID: "a", Created: 1000, Due: "2030-01-01"})
	newer := editProject(t, older, person, 1, patchTodo("a", TodoFields{Clear: []string{"due"}}))
	merged := MergeProjects(nil, older, newer)
	assertEqual(t, "due, and the note that keeps it", []any{merged.Todos[0].Due, strings.HasSuffix(merged.Log[0].Text, "2030-01-01")}, []any{Date(""), true})
	assertEqual(t, "with the sides swapped", MergeProjects(nil, newer, older), merged)
}

func TestMergeDataFollowsRename(t *testing.T) {
	base := newTestProject(Todo{ID: "a", Created: 1000})
	merged, err := MergeData(NewData(base), NewData(base.WithName("new")), NewData(newTestProject(Todo{ID: "a", Created: 1000}, Todo{ID: "b", Created: 2000})))
	requireNoError(t, err)
	projects, err := merged.LoadProjects()
	requireNoError(t, err)
	assertEqual(t, "projects", []any{len(projects), projects[0].Name, CollectIDs(projects[0].Todos)}, []any{1, "new", []ID{"a", "b"}})
}
