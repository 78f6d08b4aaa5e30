package reply

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"todo-context/internal/project"
	"todo-context/internal/service"
)

var testTime = time.Date(2027, 3, 10, 12, 0, 0, 0, time.UTC)

func assertEqual[T any](t *testing.T, label string, actual, expected T) {
	t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("%s (-expected +actual):\n%s", label, diff)
	}
}

func newNotes(prefix string, count, length int) (notes []*project.Note) {
	for i := range count {
		notes = append(notes, &project.Note{ID: project.ID(fmt.Sprintf("%s%07d", prefix, i)), Timestamp: project.NewTime(testTime), Text: strings.Repeat("é", length)})
	}
	return notes
}

// newTestSummary has the next todo first, and an overdue and a started one last.
func newTestSummary(todoCount, pinnedCount int) service.Summary {
	p := project.NewProject("app")
	for i := range todoCount {
		p.Todos = append(p.Todos, &project.Todo{
			ID: project.ID(fmt.Sprintf("a%07d", i)), Title: "Move the billing report to the new queue", Description: strings.Repeat("é", 900), Priority: project.Medium,
		})
	}
	started, recent := p.Todos[todoCount-1], newNotes("r", 10, 1500)
	p.Todos[todoCount-2].Due, started.Started, started.Branch, recent[5].TodoID = "2020-01-01", project.NewTime(testTime), "feature", started.ID
	p.Log = recent
	outline := p.GetOutline()
	outline.PinnedNotes, outline.Decisions = newNotes("p", pinnedCount, 900), newNotes("d", 3, 300)
	return service.Summary{
		Project: p, Now: testTime, Outline: outline, InProgress: []*project.Todo{started}, RecentNotes: recent, MemoryNotes: newNotes("m", 1, 300),
	}
}

type decodedSummary struct {
	InProgress  []TodoView `json:"in_progress"`
	OpenTodos   []TodoView `json:"open_todos"`
	PinnedNotes []NoteView `json:"pinned_notes"`
	RecentNotes []NoteView `json:"recent_notes"`
	Decisions   []NoteView `json:"decisions"`
	MemoryNotes []NoteView `json:"memory_notes"`
	Omitted     string     `json:"omitted"`
}

func encodeSummary(t *testing.T, summary service.Summary, maxBytes int) (decoded decodedSummary) {
	t.Helper()
	encoded := Encode(NewSummary(summary), maxBytes)
	err := json.Unmarshal(encoded, &decoded)
	if err != nil || maxBytes > 0 && len(encoded) > maxBytes {
		t.Fatalf("%d bytes for a limit of %d, error %v", len(encoded), maxBytes, err)
	}
	return decoded
}

func TestSummaryPreviewLengths(t *testing.T) {
	for maxBytes, expected := range map[int][]int{
		24000: {400, 400, 400, 0, 900, 200, 200, 160, 1000},
		0:     {900, 1500, 900, 900, 900, 300, 300, 1500, 1500},
	} {
		s := encodeSummary(t, newTestSummary(40, 1), maxBytes)
		var actual []int
		for _, text := range []string{
			s.InProgress[0].Description, s.InProgress[0].LastNote, s.OpenTodos[0].Description, s.OpenTodos[1].Description,
			s.PinnedNotes[0].Text, s.Decisions[0].Text, s.MemoryNotes[0].Text, s.RecentNotes[0].Text, s.RecentNotes[9].Text,
		} {
			actual = append(actual, utf8.RuneCountInString(text))
		}
		assertEqual(t, fmt.Sprint("lengths for a limit of ", maxBytes), actual, expected)
	}
}

func TestSummaryCountsOmittedDecisions(t *testing.T) {
	summary := newTestSummary(5, 0)
	summary.Decisions = newNotes("d", 16, 50)
	s := encodeSummary(t, summary, 24000)
	assertEqual(t, "decisions", []any{len(s.Decisions), s.Omitted}, []any{10, "Left out: 6 decisions (tags=kind:decision)."})
}

func TestSummaryKeepsUrgentTodosPastAHundred(t *testing.T) {
	s := encodeSummary(t, newTestSummary(150, 0), 24000)
	assertEqual(t, "count, and the last three", []any{len(s.OpenTodos), s.OpenTodos[97].ID, s.OpenTodos[98].Overdue, s.OpenTodos[99].Status},
		[]any{100, project.ID("a0000097"), true, project.StatusInProgress})
	assertEqual(t, "omitted", s.Omitted, "Left out: 50 open todos (list_todos with filter_status=open, offset=98).")
}

func TestTightLimitKeepsTheNewestNoteAndTheWorkInProgress(t *testing.T) {
	summary := newTestSummary(150, 20)
	for _, maxBytes := range []int{700, 1500, 4000, 9000, 24000} {
		s := encodeSummary(t, summary, maxBytes)
		assertEqual(t, fmt.Sprint("at ", maxBytes), []project.ID{s.InProgress[0].ID, s.RecentNotes[len(s.RecentNotes)-1].ID}, []project.ID{"a0000149", "r0000000"})
		isShortened := !slices.ContainsFunc(s.PinnedNotes, func(note NoteView) bool { return utf8.RuneCountInString(note.Text) > minPreviewLength })
		assertEqual(t, fmt.Sprint("pinned notes are shortened before any is omitted, at ", maxBytes), len(s.PinnedNotes) == 20 || isShortened, true)
	}
	text := FormatSummary(summary, DefaultTextLimit)
	assertEqual(t, "Markdown: fits, first heading, pinned notes, newest note, overdue todo",
		[]any{DefaultTextLimit.measureText(text) <= 10_000, strings.Fields(strings.Split(text, "##")[1])[:2], strings.Count(text, "`p000"), strings.Contains(text, "r0000000"), strings.Contains(text, "overdue since")},
		[]any{true, []string{"In", "progress"}, 20, true, true})
}

func TestClipAround(t *testing.T) {
	const text = "alpha bravo charlie delta echo foxtrot golf hotel india juliett"
	for _, test := range []struct {
		word, expected string
		length         int
	}{
		{"alpha", "alpha bravo charlie…", 24}, {"echo", "…echo foxtrot golf…", 24}, {"juliett", "…hotel india juliett", 24}, {"echo", text, len(text)},
	} {
		actual := (&clipper{maxLength: unlimited}).clipAround(text, test.length, func(string) int { return strings.Index(text, test.word) })
		assertEqual(t, test.word, actual, test.expected)
	}
}

func TestEveryActionHasAToolHint(t *testing.T) {
	for action, hint := range toolHints {
		if hint == "" {
			t.Errorf("action %d has no hint", action)
		}
	}
	assertEqual(t, "an unexpected error", string(EncodeError(errors.New("bad state"), 0)),
		`{"error":{"code":"internal_error","message":"bad state","hint":"Tell the user this message."}}`)
}

func TestSanitizeControlChars(t *testing.T) {
	assertEqual(t, "text", SanitizeControlChars("a\x1b\r\nb\U000E0041\u202e\t"), "a␛\nb\ufffd\ufffd\t")
}
