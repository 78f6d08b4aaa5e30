package reply

import (
	"fmt"
	"strings"
	"time"

	"todo-context/internal/project"
	"todo-context/internal/service"
)

const maxExportDepth = 20

// FormatExport returns each project as a nested checklist and a log. Stored text
// is quoted, so that importing the result takes none of it for a checklist item.
func FormatExport(export service.Export) string {
	var d document
	for i, p := range export.Projects {
		d.writeFormat("%s# %s (%s)\n\n## Todos\n\n", selectIf(i > 0, "\n"), project.CollapseWhitespace(p.Name), project.CollapseWhitespace(p.Status))
		d.writeChecklist(p, export.Now)
		d.writeFormat("\n## Log\n")
		for _, note := range p.Log {
			d.writeFormat("\n`%s` %s\n\n", note.ID, strings.Join(NewNoteView(p, note).ListFacts(), ", "))
			d.writeQuote("", note.Text)
		}
	}
	return d.String()
}

func (d *document) writeChecklist(p *project.Project, now time.Time) {
	graph, isWritten := p.GetGraph(), map[*project.Todo]bool{}
	var writeTodo func(todo *project.Todo, depth int)
	writeTodo = func(todo *project.Todo, depth int) {
		if isWritten[todo] {
			return
		}
		isWritten[todo] = true
		indent, v := strings.Repeat("  ", min(depth, maxExportDepth)), NewTodoView(p, todo, now)
		d.writeFormat("%s- %s %s\n", indent, v.formatCheckbox(), project.CollapseWhitespace(todo.Title))
		d.writeQuote(indent+"  ", fmt.Sprintf("`%s`: %s\n\n%s", todo.ID, v.describeState(), todo.Description))
		for _, subtask := range project.SortTodos(graph.GetSubtasks(todo), func(todo *project.Todo) *project.Todo { return todo }) {
			writeTodo(subtask, depth+1)
		}
	}
	todos := p.SelectTodos(func(*project.Todo) bool { return true })
	for _, todo := range todos {
		if todo.ParentID == "" {
			writeTodo(todo, 0)
		}
	}
	for _, todo := range todos { // those whose parent a manual edit removed
		writeTodo(todo, 0)
	}
}

func (v *TodoView) formatCheckbox() string {
	switch {
	case v.IsDone():
		return "[x]"
	case v.Status == project.StatusInProgress:
		return "[/]"
	}
	return "[ ]"
}

func (d *document) writeQuote(indent, text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		d.writeFormat("%s%s\n", indent, strings.TrimSpace("> "+line))
	}
}
