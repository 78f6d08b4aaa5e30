package project

import (
	"slices"
	"testing"
	"time"
)

func TestGraphDerivesStatus(t *testing.T) {
	const earlier, later = 1000, 2000
	for name, test := range map[string]struct {
		todo               Todo
		moveTime           Time
		expected           Status
		isReady, isBlocked bool
	}{
		"plain":                         {todo: Todo{}, expected: StatusOpen, isReady: true},
		"started":                       {todo: Todo{Started: later}, moveTime: earlier, expected: StatusInProgress},
		"moved after its start":         {todo: Todo{Started: earlier}, moveTime: later, expected: StatusOpen, isReady: true},
		"assigned":                      {todo: Todo{Stage: Review, Assignee: "ana"}, expected: StatusInProgress},
		"cancelled":                     {todo: Todo{Done: true, Completed: earlier, Cancelled: earlier}, expected: StatusCancelled},
		"completed again":               {todo: Todo{Done: true, Completed: later, Cancelled: earlier}, expected: StatusDone},
		"reopened by an older version":  {todo: Todo{Cancelled: earlier}, expected: StatusOpen, isReady: true},
		"open blocker":                  {todo: Todo{BlockedBy: []ID{"open"}}, expected: StatusOpen, isBlocked: true},
		"finished and missing blockers": {todo: Todo{BlockedBy: []ID{"done", "missing"}}, expected: StatusOpen, isReady: true},
		"blocked grandparent":           {todo: Todo{ParentID: "child"}, expected: StatusOpen, isBlocked: true},
		"parent in the backlog":         {todo: Todo{ParentID: "backlog"}, expected: StatusOpen, isBlocked: true},
	} {
		test.todo.ID = "x"
		p := newTestProject(test.todo, Todo{ID: "open"}, Todo{ID: "done", Done: true}, Todo{ID: "backlog", Stage: Backlog},
			Todo{ID: "child", ParentID: "blocked"}, Todo{ID: "blocked", BlockedBy: []ID{"open"}})
		if test.moveTime != 0 {
			p.Log = []*Note{{ID: "n", TodoID: "x", Move: "queue", Timestamp: test.moveTime}}
		}
		graph, todo := p.GetGraph(), p.Todos[0]
		assertEqual(t, name, []any{graph.GetStatus(todo), graph.IsReady(todo), graph.IsBlocked(todo)}, []any{test.expected, test.isReady, test.isBlocked})
	}
}

func TestSignOffAllowsOnlyListedChanges(t *testing.T) {
	p := newTestProject(
		Todo{ID: "queue", Title: "t", Description: "d", BlockedBy: []ID{"other"}, ParentID: "parent"}, Todo{ID: "other"}, Todo{ID: "parent"}, Todo{ID: "ready"},
		Todo{ID: "backlog", Stage: Backlog, BlockedBy: []ID{"other"}}, Todo{ID: "done", Done: true}, Todo{ID: "started", Started: 1000},
		Todo{ID: "parked", Stage: Backlog, ParentID: "parent"},
		Todo{ID: "held", Stage: Build, Assignee: "ana", Attachments: []Attachment{{Name: "spec", Text: "a"}}}, Todo{ID: "foreign", Stage: Build, Assignee: "bo"}, Todo{ID: "review", Stage: Review, Assignee: "ana"},
		Todo{ID: "failed", Stage: Build, Assignee: "ana", Verdict: "fail", VerdictBy: PersonName})
	p.SignOff = true
	fields := func(fields TodoFields) TodoPatch { return TodoPatch{TodoFields: fields} }
	attach, split := TodoPatch{Attachment: &Attachment{Name: "a", Text: "b"}}, fields(TodoFields{Subtasks: []Subtask{{Title: "a"}, {Title: "b"}}})
	for i, test := range []struct {
		id       ID
		patch    TodoPatch
		expected Code
	}{
		{"queue", fields(TodoFields{Priority: High, Tags: []string{"a"}, Due: "today", Related: []ID{"done"}}), ""},
		{"queue", fields(TodoFields{BlockedBy: []ID{"other", "ready"}}), ""},
		{"queue", fields(TodoFields{BlockedBy: []ID{"ready"}}), Forbidden},
		{"queue", fields(TodoFields{Clear: []string{"blocked_by"}}), Forbidden},
		{"queue", fields(TodoFields{Clear: []string{"parent_id"}}), Forbidden},
		{"queue", fields(TodoFields{Clear: []string{"description"}}), Forbidden},
		{"queue", fields(TodoFields{Title: "new"}), Forbidden},
		{"queue", fields(TodoFields{Status: StatusInProgress}), Forbidden},
		{"queue", TodoPatch{BeforeID: "other"}, Forbidden},
		{"queue", TodoPatch{Verdict: "pass"}, Forbidden},
		{"queue", split, Forbidden},
		{"ready", fields(TodoFields{Status: StatusInProgress}), ""},
		{"started", fields(TodoFields{Status: StatusOpen}), ""},
		{"backlog", fields(TodoFields{Title: "new", Clear: []string{"blocked_by"}}), ""},
		{"backlog", fields(TodoFields{Status: StatusInProgress}), Forbidden},
		{"done", fields(TodoFields{Status: StatusOpen}), Forbidden},
		{"done", TodoPatch{Reopen: true}, Forbidden},
		{"done", attach, Forbidden},
		{"backlog", fields(TodoFields{ParentID: "ready"}), Forbidden},
		{"backlog", fields(TodoFields{ParentID: "held"}), ""},
		{"parked", fields(TodoFields{Clear: []string{"parent_id"}}), Forbidden},
		{"held", fields(TodoFields{Clear: []string{"attachments"}}), Forbidden},
		{"held", attach, ""},
		{"held", split, ""},
		{"held", TodoPatch{Verdict: "pass"}, ""},
		{"held", fields(TodoFields{Status: StatusOpen}), Conflict},
		{"foreign", attach, Forbidden},
		{"review", TodoPatch{Verdict: "pass"}, Forbidden},
		{"failed", TodoPatch{Verdict: "pass"}, Forbidden},
		{"failed", fields(TodoFields{Clear: []string{"verdict"}}), Forbidden},
	} {
		_, _, err := p.NewEditor(agent, testTime).UpdateTodo(test.id, test.patch)
		if getErrorCode(err) != test.expected {
			t.Errorf("case %d, %s %+v: error %v, expected code %q", i, test.id, test.patch, err, test.expected)
		}
	}

	sentBack := editProject(t, p, person, 0, func(e *Editor) error {
		_, err := e.MoveTodo("failed", Build, "Fix it")
		return err
	})
	_, _, err := sentBack.NewEditor(agent, testTime).UpdateTodo("failed", TodoPatch{Verdict: "pass"})
	requireNoError(t, err)
	assertEqual(t, "an agent named person", getErrorCode(Actor{Name: " Person"}.Validate()), Forbidden)
}

func TestAdmittingAParentAdmitsItsDescendants(t *testing.T) {
	p := newTestProject(Todo{ID: "a", Stage: Backlog}, Todo{ID: "b", Stage: Backlog, ParentID: "a"}, Todo{ID: "c", Stage: Backlog, ParentID: "b"}, Todo{ID: "d", Stage: Backlog})
	p = editProject(t, p, person, 0, func(e *Editor) error {
		_, err := e.MoveTodo("a", Queue, "")
		return err
	})
	assertEqual(t, "in the queue", CollectIDs(p.SelectTodos(func(todo *Todo) bool { return todo.Stage == "" })), []ID{"a", "b", "c"})
}

func TestClaimSkipsStartedWorkUntilItIsStale(t *testing.T) {
	p := editProject(t, newTestProject(Todo{ID: "a"}), Actor{Branch: "feature"}, 0, patchTodo("a", TodoFields{Status: StatusInProgress}))
	assertEqual(t, "branch", p.Todos[0].Branch, "feature")
	for elapsed, expected := range map[time.Duration]bool{claimTimeout - time.Second: false, claimTimeout: true} {
		todo, err := p.NewEditor(agent, testTime.Add(elapsed)).ClaimTodo("")
		requireNoError(t, err)
		assertEqual(t, "claimed after "+elapsed.String(), todo != nil, expected)
	}
}

func TestRelatedIsEditableFromBothEnds(t *testing.T) {
	p := editProject(t, newTestProject(Todo{ID: "a"}, Todo{ID: "b"}, Todo{ID: "c", Related: []ID{"missing"}}), agent, 0, patchTodo("a", TodoFields{Related: []ID{"b", "c"}}))
	listRelated := func() (lists [][]ID) {
		for _, todo := range p.Todos {
			lists = append(lists, p.GetGraph().GetRelated(todo))
		}
		return lists
	}
	assertEqual(t, "after linking", listRelated(), [][]ID{{"b", "c"}, {"a"}, {"a"}})
	p = editProject(t, p, agent, 1, patchTodo("b", TodoFields{Related: []ID{"c"}}))
	assertEqual(t, "after replacing", listRelated(), [][]ID{{"c"}, {"c"}, {"a", "b"}})
	p = editProject(t, p, agent, 2, patchTodo("c", TodoFields{Clear: []string{"related"}}))
	assertEqual(t, "after clearing", listRelated(), [][]ID{nil, nil, nil})
}

func TestOnlyANewCycleIsAConflict(t *testing.T) {
	p := newTestProject(Todo{ID: "a", BlockedBy: []ID{"b"}}, Todo{ID: "b", BlockedBy: []ID{"a"}}, Todo{ID: "c"}, Todo{ID: "d", ParentID: "c"})
	for name, test := range map[string]struct {
		edit     func(*Editor) error
		expected Code
	}{
		"behind an existing cycle": {patchTodo("c", TodoFields{BlockedBy: []ID{"a"}}), ""},
		"blocked by its subtask":   {patchTodo("c", TodoFields{BlockedBy: []ID{"d"}}), Conflict},
		"blocked by its parent":    {patchTodo("d", TodoFields{BlockedBy: []ID{"c"}}), Conflict},
		"its own grandparent":      {patchTodo("c", TodoFields{ParentID: "d"}), Conflict},
	} {
		assertEqual(t, name, getErrorCode(test.edit(p.NewEditor(agent, testTime))), test.expected)
	}
	editor := NewProject("app").NewEditor(person, testTime)
	editor.ImportProject(p)
	assertEqual(t, "links and warnings after an import", []int{len(editor.Todos[0].BlockedBy) + len(editor.Todos[1].BlockedBy), len(editor.Warnings)}, []int{1, 1})
}

func TestResolveID(t *testing.T) {
	ids := slices.Values([]ID{"a3f09c1e", "a3f0ffff", "a3f0", "b1234567890", "phase-01"})
	for given, expected := range map[ID]ID{
		"a3f0": "a3f0", "a3f09": "a3f09c1e", "#a3f09c1e": "a3f09c1e", "A3F09C1E": "a3f09c1e", "a3f": "", "b123": "", "phase": "", "ffff": "",
	} {
		actual, err := ResolveID(given, ids)
		requireNoError(t, err)
		assertEqual(t, string(given), actual, expected)
	}
	_, err := ResolveID("A3F0", ids)
	assertEqual(t, "candidates", AsError(err).Values, []string{"a3f09c1e, a3f0ffff"})
}

func TestParseDate(t *testing.T) {
	for _, test := range []struct {
		text      string
		direction int
		expected  Date
	}{
		{"Yesterday", past, "2027-03-09"}, {"tomorrow", future, "2027-03-11"}, {"7d", past, "2027-03-03"}, {"2w", future, "2027-03-24"},
		{"3h", past, "2027-03-10T09:00:00+02:00"}, {"2027-03-01 10:00", future, "2027-03-01T10:00:00+02:00"},
		{"2027-03-01T10:00:00Z", future, "2027-03-01T10:00:00Z"}, {"7", past, ""}, {"7dd", past, ""}, {"01/02/2027", future, ""},
	} {
		actual, err := parseDate("due", test.text, testTime, test.direction)
		assertEqual(t, test.text, []any{actual, err != nil}, []any{test.expected, test.expected == ""})
	}
}

func TestRepeatedNote(t *testing.T) {
	pinned := NoteFields{Text: "a", Tags: []string{"x"}, Pinned: new(true)}
	for name, test := range map[string]struct {
		fields                  NoteFields
		noteCount, warningCount int
	}{
		"equal and pinned": {pinned, 1, 0},
		"not pinned":       {NoteFields{Text: "a", Tags: []string{"x"}}, 2, 1},
		"with a status":    {NoteFields{Text: "a", Tags: []string{"x"}, Pinned: new(true), Status: "paused"}, 2, 1},
		"other text":       {NoteFields{Text: "b"}, 2, 0},
	} {
		editor := editProject(t, NewProject("app"), agent, 0, func(e *Editor) error {
			_, err := e.AppendNote(pinned)
			return err
		}).NewEditor(agent, testTime)
		note, err := editor.AppendNote(test.fields)
		requireNoError(t, err)
		assertEqual(t, name, []any{len(editor.Log), len(editor.Warnings), note}, []any{test.noteCount, test.warningCount, editor.Log[test.noteCount-1]})
	}
}
