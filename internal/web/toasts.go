package web

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"todo-context/internal/project"
	"todo-context/internal/service"
)

const (
	maxToastCount  = 100
	maxQuoteLength = 60
)

// toast reports a write to the person who made it.
type toast struct {
	id       project.ID
	Project  string
	Message  string
	Warnings []string
	ChangeID project.ID // empty if there is nothing to undo
}

// toastCache holds the latest toasts, so that one survives a redirect without its text being in the URL.
type toastCache struct {
	mutex  sync.Mutex
	toasts []*toast
}

// addToast returns the toast's id, which is that of its change if it has one.
func (c *toastCache) addToast(added toast) project.ID {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	added.id = cmp.Or(added.ChangeID, project.NewRandomID())
	c.toasts = append(c.toasts[max(0, len(c.toasts)+1-maxToastCount):], &added)
	return added.id
}

func (c *toastCache) findToast(id project.ID) *toast {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	index := slices.IndexFunc(c.toasts, func(cached *toast) bool { return cached.id == id })
	if index < 0 {
		return nil
	}
	return c.toasts[index]
}

var getIDPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[0-9a-f]{8}\b`) })

// newToast describes a write by what it changed, and replaces the ids in its warnings with titles.
func newToast(result service.WriteResult) toast {
	created := toast{Project: result.Project.Name, Message: describeWrite(result), ChangeID: result.ChangeID}
	for _, warning := range result.Warnings {
		created.Warnings = append(created.Warnings, getIDPattern().ReplaceAllStringFunc(warning, func(id string) string {
			todo := result.Project.FindTodo(project.ID(id))
			if todo == nil {
				return id
			}
			return quoteText(todo.Title)
		}))
	}
	return created
}

func describeWrite(result service.WriteResult) string {
	switch {
	case result.Deleted != nil:
		return "Deleted " + quoteText(result.Deleted.Title) + "."
	case result.Note != nil:
		return selectNoteVerb(result.Previous.FindNote(result.Note.Supersedes), result.Note) + " " + quoteText(result.Note.Text) + "."
	case result.Todos == nil && result.Project.SignOff:
		return "Turned sign-off on."
	case result.Todos == nil:
		return "Turned sign-off off."
	}
	after := result.Todos[0]
	before := result.Previous.FindTodo(after.ID)
	if before == nil {
		return "Added " + quoteText(after.Title) + "."
	}
	message := fmt.Sprintf(selectTodoFormat(result, before, after), quoteText(after.Title))
	if after.Priority != before.Priority {
		message += " Its priority is now " + string(after.Priority) + "."
	}
	p := result.Project
	if !after.Done && p.GetOutline().NextTodo == after {
		message += " It is next."
	}
	return message
}

func selectNoteVerb(superseded, note *project.Note) string {
	switch {
	case superseded == nil || superseded.Pinned == note.Pinned:
		return "Saved the note"
	case note.Pinned:
		return "Pinned"
	}
	return "Unpinned"
}

func selectTodoFormat(result service.WriteResult, before, after *project.Todo) string {
	usesWorkflow := result.Previous.UsesWorkflow()
	column := result.Project.GetGraph().GetColumn(after, usesWorkflow)
	switch {
	case result.Project == result.Previous:
		return "%s is unchanged."
	case after.IsCancelled() && !before.IsCancelled():
		return "Cancelled %s."
	case after.Done && before.Stage == project.Review:
		return "Signed off %s."
	case after.Done && !before.Done:
		return "Completed %s."
	case before.Done && !after.Done:
		return "Reopened %s."
	case column != result.Previous.GetGraph().GetColumn(before, usesWorkflow):
		return "Moved %s to " + getListTitle(string(column)) + "."
	case slices.Index(result.Previous.GetOpenTodos(), before) != slices.Index(result.Project.GetOpenTodos(), after):
		return "Moved %s."
	}
	return "Saved %s."
}

func quoteText(text string) string {
	return "“" + truncateText(project.CollapseWhitespace(text), maxQuoteLength) + "”"
}

// truncateText returns at most maxLength characters of text, and an ellipsis if there are more.
func truncateText(text string, maxLength int) string {
	for index := range text {
		if maxLength == 0 {
			return strings.TrimRight(text[:index], " ") + "…"
		}
		maxLength--
	}
	return text
}
