package reply

import (
	"fmt"

	"todo-context/internal/project"
	"todo-context/internal/service"
)

// newSection returns a section whose texts are shortened only to fit.
func newSection[R any](records []R, render func(record R, clip *clipper) view) *section {
	return &section{
		count: len(records), minLength: minTextLength,
		render: func(index int, clip *clipper) view { return render(records[index], clip) },
	}
}

// withOmitted describes the items of total that are not shown as "N what".
func (s *section) withOmitted(total int, describe func(shownCount int) string) *section {
	s.describeOmitted = func(shownCount int) string {
		return selectIf(shownCount < total, fmt.Sprint(total-shownCount, " ", describe(shownCount)))
	}
	return s
}

func (s *section) withOmittedText(total int, text string) *section {
	return s.withOmitted(total, func(int) string { return text })
}

func (s *section) requireFirst(isWhole bool) *section {
	s.isEssential, s.isFirstRequired, s.isFirstWhole = true, true, isWhole
	return s
}

// describeFullResource is for items that only the project's full resource is sure to hold.
func describeFullResource(p *project.Project, noun string) string {
	return fmt.Sprintf("%s (resource %s/full)", noun, formatProjectURI(p.Name))
}

func newNoteSection(p *project.Project, notes []*project.Note, noun string) *section {
	s := newSection(notes, func(note *project.Note, clip *clipper) view { return newNoteView(p, note, clip) })
	return s.withOmittedText(len(notes), describeFullResource(p, noun))
}

// newTitleSection lists todos by id and title, or by id alone if the titles do not fit.
func newTitleSection(todos []*project.Todo) *section {
	s := newSection(todos, func(todo *project.Todo, clip *clipper) view {
		_, isTooLong := clip.isTooLong(todo.Title, unlimited)
		return &TodoView{ID: todo.ID, Title: selectIf(!isTooLong, todo.Title)}
	})
	s.minLength = 0
	return s
}

type idView project.ID

func (v idView) formatMarkdown() string { return string(v) }

type noteReceipt struct {
	ID        project.ID   `json:"id"`
	Timestamp project.Time `json:"timestamp"`
}

// NewWrite returns the reply to a write. It does not repeat a new note's text, which the caller has.
func NewWrite(result service.WriteResult) Reply {
	return func(bool) layout {
		var single, several, deletedTodos []*project.Todo
		if len(result.Todos) == 1 {
			single = result.Todos
		} else {
			several = result.Todos
		}
		if result.Deleted != nil {
			deletedTodos = append(deletedTodos, result.Deleted)
		}
		todo := newSection(single, func(t *project.Todo, clip *clipper) view { return newTodoView(result.Project, t, result.Now, clip) }).requireFirst(false)
		deleted := newSection(deletedTodos, func(t *project.Todo, clip *clipper) view { return newTodoView(result.Previous, t, result.Now, clip) }).requireFirst(true)
		todos := newTitleSection(several).withOmittedText(len(several), "todos, all changed")
		subtasks := newTitleSection(result.Subtasks).withOmittedText(len(result.Subtasks), "subtasks, all created (list_todos with the parent's todo_id)")
		unblocked := newSection(result.Unblocked, func(t *project.Todo, _ *clipper) view { return idView(t.ID) }).
			withOmittedText(len(result.Unblocked), "unblocked ids (list_todos with filter_status=ready)")
		thread := newNoteSection(result.Project, result.Thread, "older notes")

		return layout{sections: []*section{todo, deleted, todos, subtasks, unblocked, thread}, warnings: result.Warnings, assemble: func(o *object) {
			o.putValue("project", result.Project.Name)
			o.putValueIfSet("status", selectIf(result.Note != nil, result.Project.Status))
			o.putValueIfSet("agent", result.Agent)
			o.putItemIfAny("todo", todo.items)
			o.putListIfAny("todos", todos.items)
			o.putItemIfAny("deleted", deleted.items)
			if result.Note != nil {
				o.putValue("note", noteReceipt{result.Note.ID, result.Note.Timestamp})
			}
			o.putListIfAny("subtasks", subtasks.items)
			o.putListIfAny("unblocked", unblocked.items)
			o.putListIfAny("notes", thread.getOldestFirst())
			o.putValueIfSet("undo", result.UndoCommand)
			o.putValueIfSet("created_project", result.CreatedProject)
			o.putValueIfSet("dry_run", result.DryRun)
		}}
	}
}

// getProjectLabel returns the project's name for an item of a reply that covers every project.
func getProjectLabel(matches service.Matches, p *project.Project) string {
	return selectIf(matches.ProjectName == project.AllProjects, p.Name)
}

func newTodoListSections(matches service.Matches) (todos, thread *section) {
	locate := newPassageLocator(matches.Query)
	todos = newSection(matches.Todos.Items, func(it service.Item[*project.Todo], clip *clipper) view {
		v := newTodoView(it.Project, it.Record, matches.Now, clip)
		if v.Clipped && matches.Query != "" {
			v.Description = clip.clipAround(it.Record.Description, unlimited, locate)
		}
		v.Project = getProjectLabel(matches, it.Project)
		return v
	}).requireFirst(matches.Todos.IsFirstByID).withOmitted(len(matches.Todos.Items), func(shownCount int) string {
		return fmt.Sprintf("todos (repeat with offset=%d)", matches.Offset+shownCount)
	})
	if matches.Thread == nil {
		return todos, &section{}
	}
	todos.isEssential = false // or many subtasks would displace the thread
	return todos, newNoteSection(matches.Todos.Items[0].Project, matches.Thread, "older notes")
}

// NewTodoList returns the reply that lists todos.
func NewTodoList(matches service.Matches) Reply {
	return func(bool) layout {
		todos, thread := newTodoListSections(matches)
		return layout{sections: []*section{todos, thread}, warnings: matches.Warnings, assemble: func(o *object) {
			o.putValue("project", matches.ProjectName)
			o.putValue("total", matches.Todos.Total)
			o.putList("todos", todos.items)
			o.putListIfAny("notes", thread.getOldestFirst())
			nextOffset := matches.Offset + len(todos.items)
			if nextOffset < matches.Todos.Total {
				o.putValueIfSet("next_offset", nextOffset)
			}
		}}
	}
}

type projectView struct {
	Name         string       `json:"name"`
	Status       string       `json:"status"`
	OpenTodos    int          `json:"open_todos"`
	LastActivity project.Time `json:"last_activity,omitzero"`
}

func (v projectView) formatMarkdown() string { return v.Name }

// NewProjectList returns the reply that lists projects.
func NewProjectList(list service.ProjectList) Reply {
	return func(bool) layout {
		projects := newSection(list.Projects, func(overview service.ProjectOverview, _ *clipper) view {
			return projectView{overview.Project.Name, overview.Project.Status, overview.OpenCount, overview.LastActivity}
		}).withOmittedText(len(list.Projects), "projects (resource "+ProjectsURI+")")
		return layout{sections: []*section{projects}, warnings: list.Warnings, assemble: func(o *object) {
			o.putValue("total", len(list.Projects))
			o.putList("projects", projects.items)
		}}
	}
}

// EncodeFullProject returns every todo and note of the export's first project.
func EncodeFullProject(export service.Export) []byte {
	p := export.Projects[0]
	full := struct {
		Project  string      `json:"project"`
		Status   string      `json:"status"`
		SignOff  bool        `json:"sign_off,omitzero"`
		Log      []*NoteView `json:"context_log"`
		Todos    []*TodoView `json:"todos"`
		Warnings []string    `json:"warnings,omitempty"`
	}{Project: p.Name, Status: p.Status, SignOff: p.SignOff, Warnings: export.Warnings}
	for _, note := range p.Log {
		full.Log = append(full.Log, NewNoteView(p, note))
	}
	for _, todo := range p.GetSortedTodos() {
		full.Todos = append(full.Todos, NewTodoView(p, todo, export.Now))
	}
	return marshal(full)
}
