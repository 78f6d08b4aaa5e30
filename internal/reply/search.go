package reply

import (
	"fmt"
	"strings"

	"todo-context/internal/project"
	"todo-context/internal/search"
	"todo-context/internal/service"
)

// The lengths of previews, in characters.
const (
	firstPreviewLength = 1000 // of the best hit, and of the newest note
	shortPreviewLength = 160
	titlePreviewLength = 200
)

// newPassageLocator caches its results, because a text may be rendered at several lengths.
func newPassageLocator(query string) func(text string) int {
	offsets := map[string]int{}
	return func(text string) int {
		offset, isCached := offsets[text]
		if !isCached && query != "" {
			offset = search.LocatePassage(text, query)
			offsets[text] = offset
		}
		return offset
	}
}

func getPreviewLength(index int) int {
	if index == 0 {
		return firstPreviewLength
	}
	return shortPreviewLength
}

// newHitSection renders a page of hits. A hit that was requested by its id is whole.
func newHitSection[R any](page service.Page[R], noun string, offset int, usePreviews bool, render func(it service.Item[R], clip *clipper, previewLength int) view) *section {
	s := &section{count: len(page.Items), minLength: shortPreviewLength, isFirstRequired: true, isFirstWhole: page.IsFirstByID}
	s.render = func(index int, clip *clipper) view {
		if !usePreviews || index == 0 && page.IsFirstByID {
			return render(page.Items[index], clip, unlimited)
		}
		return render(page.Items[index], clip, getPreviewLength(index))
	}
	return s.withOmitted(len(page.Items), func(shownCount int) string { return fmt.Sprintf("%s (repeat with offset=%d)", noun, offset+shownCount) })
}

func newSearchSections(matches service.Matches, usePreviews bool) (notes, todos *section) {
	locate := newPassageLocator(matches.Query)
	notes = newHitSection(matches.Notes, "notes", matches.Offset, usePreviews, func(it service.Item[*project.Note], clip *clipper, previewLength int) view {
		v := newNoteView(it.Project, it.Record, clip)
		if previewLength != unlimited {
			v.Text = clip.clipAround(it.Record.Text, previewLength, locate)
		}
		v.Project, v.Clipped = getProjectLabel(matches, it.Project), clip.hasClipped
		return v
	})
	todos = newHitSection(matches.Todos, "todos", matches.Offset, usePreviews, func(it service.Item[*project.Todo], clip *clipper, previewLength int) view {
		todo := it.Record
		v := newTodoView(it.Project, todo, matches.Now, clip)
		if previewLength != unlimited {
			v = newTodoPreview(it.Project, todo, matches.Now, clip, unlimited)
			v.Title, v.Description = clip.clipAround(todo.Title, max(previewLength, titlePreviewLength), locate), clip.clipAround(todo.Description, previewLength, locate)
			v.Done = &todo.Done
			if todo.Done { // these no longer apply
				v.Priority, v.Due = "", ""
			}
		}
		if todo.IsCancelled() { // the reason is what a search for it is after
			v.LastNote = clip.clipText(it.Project.GetLastNoteText(todo.ID), previewLength)
		}
		v.Project, v.Clipped = getProjectLabel(matches, it.Project), clip.hasClipped
		return v
	})
	return notes, todos
}

// NewSearch returns the reply to a search.
func NewSearch(matches service.Matches) Reply {
	return func(usePreviews bool) layout {
		notes, todos := newSearchSections(matches, usePreviews)
		hint := ""
		if matches.Notes.Total+matches.Todos.Total == 0 {
			hint = "Nothing matched. Try synonyms" + selectIf(matches.PopularTags != nil, ", or the most used tags: "+strings.Join(matches.PopularTags, ", ")) + "."
		}
		return layout{sections: []*section{notes, todos}, hasPreviews: true, warnings: matches.Warnings, assemble: func(o *object) {
			o.putValue("project", matches.ProjectName)
			o.putValue("total_notes", matches.Notes.Total)
			o.putValue("total_todos", matches.Todos.Total)
			o.putList("matching_notes", notes.items)
			o.putList("matching_todos", todos.items)
			o.putValueIfSet("hint", hint)
		}}
	}
}

// SelectHits returns the hits as the reply to a search shows them.
func SelectHits(matches service.Matches, maxBytes int) (notes []*NoteView, todos []*TodoView) {
	chosen := chooseLayout(NewSearch(matches), maxBytes)
	chosen.fitJSON(maxBytes)
	for _, it := range chosen.sections[0].items {
		notes = append(notes, it.view.(*NoteView))
	}
	for _, it := range chosen.sections[1].items {
		todos = append(todos, it.view.(*TodoView))
	}
	return notes, todos
}
