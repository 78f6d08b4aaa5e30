package project

import (
	"encoding/json/v2"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may choose another
	m.Run()
}

// editGenerator makes random edits. Each text that it writes is unique, so that its loss can be detected.
type editGenerator struct {
	t          *rapid.T
	textCount  int
	allowsLoss bool // whether edits may delete and erase
	erased     []string
}

func (g *editGenerator) generateText() string {
	g.textCount++
	return fmt.Sprintf("text%d.", g.textCount)
}

func (g *editGenerator) applyEdits(p *Project, maxCount int) *Project {
	for range rapid.IntRange(0, maxCount).Draw(g.t, "editCount") {
		now := testTime.Add(time.Duration(rapid.IntRange(0, 20).Draw(g.t, "minutes")) * time.Minute) // clocks differ, and may tie
		editor := p.NewEditor(person, now)
		if g.applyEdit(editor) == nil {
			p = editor.Project
		}
	}
	return p
}

func (g *editGenerator) applyEdit(e *Editor) (err error) {
	drawID := func() ID { return rapid.SampledFrom(append(CollectIDs(e.Todos), "missing")).Draw(g.t, "id") }
	drawTags := func() []string {
		return rapid.SliceOfN(rapid.SampledFrom([]string{"x", "y", "z"}), 0, 2).Draw(g.t, "tags")
	}
	switch kind := rapid.IntRange(0, 13).Draw(g.t, "kind"); {
	case kind <= 1:
		_, _, err = e.CreateTodo(TodoFields{Title: g.generateText()})
	case kind == 2:
		_, err = e.AppendNote(NoteFields{Text: g.generateText(), Status: rapid.SampledFrom([]string{"", "paused", "live"}).Draw(g.t, "status")})
	case kind <= 4 && len(e.Todos) > 0: // it keeps the old title, which the other side may erase
		todo := rapid.SampledFrom(e.Todos).Draw(g.t, "todo")
		err = patchTodo(todo.ID, TodoFields{Title: todo.Title + " " + g.generateText(), Tags: drawTags()})(e)
	case kind == 5:
		err = patchTodo(drawID(), TodoFields{Description: g.generateText(), BlockedBy: []ID{drawID()}})(e)
	case kind == 6:
		err = patchTodo(drawID(), TodoFields{ParentID: drawID(), Related: []ID{drawID()}})(e)
	case kind == 7:
		err = patchTodo(drawID(), TodoFields{Status: rapid.SampledFrom([]Status{StatusOpen, StatusInProgress}).Draw(g.t, "status")})(e)
	case kind == 8:
		err = completeTodo(drawID(), rapid.SampledFrom([]Status{StatusDone, StatusCancelled}).Draw(g.t, "status"))(e)
	case kind == 9:
		_, _, err = e.UpdateTodo(drawID(), TodoPatch{BeforeID: drawID()})
	case kind == 10:
		_, _, err = e.UpdateTodo(drawID(), TodoPatch{Attachment: &Attachment{Name: rapid.SampledFrom([]string{"a", "b"}).Draw(g.t, "name"), Text: g.generateText()}})
	case kind == 11:
		err = e.SetSignOff(rapid.Bool().Draw(g.t, "signOff"))
	case kind == 12 && g.allowsLoss:
		err = deleteTodo(drawID())(e)
	case kind == 13 && g.allowsLoss && len(e.Todos) > 0:
		text := strings.Fields(rapid.SampledFrom(e.Todos).Draw(g.t, "todo").Title)[0]
		if text != ErasedText {
			g.erased, err = append(g.erased, text), eraseText(text)(e)
		}
	}
	return err
}

func encodeProject(t *rapid.T, p *Project) string {
	encoded, err := json.Marshal([]any{p.Header, p.Todos, p.Log, p.Tombstones})
	requireNoError(t, err)
	return string(encoded)
}

func drawVersions(t *rapid.T, allowsLoss bool) (g *editGenerator, base, ours, theirs *Project) {
	uuid.SetRand(rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "idSeed")}))
	t.Cleanup(func() { uuid.SetRand(nil) })
	g = &editGenerator{t: t, allowsLoss: allowsLoss}
	base = g.applyEdits(newTestProject(Todo{ID: "a", Title: "titleA", Created: 1000}, Todo{ID: "b", Title: "titleB", Created: 1000}, Todo{ID: "c", Title: "titleC", Created: 2000}), 6)
	g.erased = nil
	return g, base, g.applyEdits(base, 8), g.applyEdits(base, 8)
}

func TestMergeIsSymmetricAndIdempotent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		_, base, ours, theirs := drawVersions(t, true)
		if rapid.IntRange(0, 4).Draw(t, "hasBase") == 0 {
			base = nil
		}
		merged := MergeProjects(base, ours, theirs)
		assertEqual(t, "with the sides swapped", MergeProjects(base, theirs, ours), merged)
		assertEqual(t, "merged with itself", MergeProjects(base, merged, merged), merged)
		assertEqual(t, "merged with itself as the base", MergeProjects(merged, merged, merged), merged)
		assertEqual(t, "merged again with theirs", MergeProjects(base, merged, theirs), merged)
		assertEqual(t, "merged again with ours", MergeProjects(base, ours, merged), merged)
		assertEqual(t, "fetched by the other side", MergeProjects(theirs, theirs, merged), merged)
		assertEqual(t, "links that close a cycle", len(merged.Clone().dropCycles(merged)), 0)
	})
}

func TestMergeLosesNoText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, base, ours, theirs := drawVersions(t, false)
		baseText, sideText, mergedText := encodeProject(t, base), encodeProject(t, ours)+encodeProject(t, theirs), encodeProject(t, MergeProjects(base, ours, theirs))
		for number := range g.textCount {
			text := fmt.Sprintf("text%d.", number+1)
			if strings.Contains(sideText, text) && !strings.Contains(baseText, text) && !strings.Contains(mergedText, text) {
				t.Fatalf("%s is lost from %s", text, mergedText)
			}
		}
	})
}

func TestMergeNeverRestoresErasedText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, base, ours, theirs := drawVersions(t, true)
		mergedText := encodeProject(t, MergeProjects(base, ours, theirs))
		for _, text := range g.erased {
			if strings.Contains(mergedText, text) {
				t.Fatalf("%s is in %s", text, mergedText)
			}
		}
	})
}

func TestReplayAndUndoInvertADiff(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		_, before, after, _ := drawVersions(t, true)
		change, data := DiffProjects(before, after), NewData(before)
		requireNoError(t, data.ReplayChange(change))
		replayed, err := data.LoadProject(before.Name)
		requireNoError(t, err)
		assertEqual(t, "after replaying", DiffProjects(after, replayed).IsEmpty(), true)

		editor := after.NewEditor(person, testTime)
		requireNoError(t, editor.UndoChange(change, false))
		assertEqual(t, "order after undoing", CollectIDs(editor.Todos), CollectIDs(before.Todos))
		isRestored := slices.EqualFunc(editor.Todos, before.Todos, hasEqualFields) && slices.EqualFunc(editor.Log, before.Log, hasEqualFields)
		assertEqual(t, "fields after undoing", []bool{isRestored, hasEqualFields(&editor.Header, &before.Header)}, []bool{true, true})
	})
}
