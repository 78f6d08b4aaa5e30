package web

import (
	"math"
	"net/url"
	"slices"

	"todo-context/internal/project"
	"todo-context/internal/service"
)

// These limits bound a page, whatever the store holds. Lengths are in characters.
const (
	maxExcerptLength  = 200
	maxLogLength      = 400
	maxPreviewLength  = 1000
	maxEvidenceLength = 3000
	maxThreadLength   = 256 << 10
	maxBlockerCount   = 3
	maxCandidateCount = 300
)

// todoView is a todo with what the graph says about it.
type todoView struct {
	*project.Todo
	Project, Scope   string // Scope is the page's project, which may be "*"
	URL              string
	State            string
	Status           project.Status
	Column           project.Column
	IsNext           bool
	CanBeNext        bool
	IsBlocked        bool
	IsWaiting        bool
	IsOverdue        bool
	ShowsStatus      bool // in a list of several columns
	Parent           *linkView
	Blockers         []linkView // the open ones
	OpenSubtaskCount int
	Request          *noteView // the question, the work log or the reason, if it waits for a person

	owner *project.Project
}

// linkView is a reference to a todo. It has no URL if that todo is deleted.
type linkView struct {
	ID         project.ID
	Title, URL string
	IsDone     bool
}

// linkGroup is one kind of link on a todo's page.
type linkGroup struct {
	Label, Field string // Field is empty if the links are stored at the other end
	Links        []linkView
}

type noteView struct {
	*project.Note
	Project, Scope    string
	URL               string
	Preview, Evidence string
	IsTruncated       bool
	IsSelected        bool // by its id
	Todo              *linkView
	SupersededBy      project.ID
}

// NewTodoView prepares a todo of owner for the templates.
func (p *boardPage) NewTodoView(owner *project.Project, todo *project.Todo) todoView {
	graph := owner.GetGraph()
	view := todoView{
		Todo: todo, Project: owner.Name, Scope: p.Project, URL: buildURL(owner.Name, "todo", todo.ID), owner: owner,
		State: graph.FormatField(todo, project.StateField), Status: graph.GetStatus(todo), Column: graph.GetColumn(todo, todo.Stage != "" || p.UsesWorkflow),
		IsNext: p.NextTodo == todo, CanBeNext: p.NextTodo != todo && graph.CanBeNext(todo),
		IsBlocked: graph.IsBlocked(todo), IsWaiting: graph.IsWaiting(todo), IsOverdue: todo.IsOverdue(p.Now),
	}
	if todo.ParentID != "" {
		view.Parent = new(newLinkView(owner, todo.ParentID, graph.GetLinkedTodo(todo.ParentID)))
	}
	blockerIDs := graph.GetOpenBlockers(todo)
	view.Blockers = view.listLinks(blockerIDs[:min(len(blockerIDs), maxBlockerCount)])
	for _, subtask := range graph.GetSubtasks(todo) {
		if !subtask.Done {
			view.OpenSubtaskCount++
		}
	}
	lastMove := graph.GetLastMove(todo)
	if view.IsWaiting && lastMove != nil && lastMove.Move == string(todo.Stage) {
		maxLength := maxPreviewLength
		if p.Todo == todo {
			maxLength = math.MaxInt
		}
		view.Request = new(p.newNoteView(owner, lastMove, maxLength))
	}
	return view
}

// GetActionURL returns the URL that a form about this todo posts to.
func (v todoView) GetActionURL(action string) string {
	return "/board/" + action + "?project_name=" + url.QueryEscape(v.Project) + "&todo_id=" + url.QueryEscape(string(v.ID))
}

// IsStartedInQueue reports whether the todo is in progress although its column does not say so.
func (v todoView) IsStartedInQueue() bool {
	return v.Status == project.StatusInProgress && v.Column == project.Column(project.Queue)
}

// IsReplaceable reports whether the note is current, and not the record of a move.
func (v noteView) IsReplaceable() bool { return v.SupersededBy == "" && v.Move == "" }

// GetExcerpt returns the start of the description.
func (v todoView) GetExcerpt() string { return truncateText(v.Description, maxExcerptLength) }

// GetField returns a field as a form edits it.
func (v todoView) GetField(name string) string { return v.owner.GetGraph().FormatField(v.Todo, name) }

// ListLinkGroups returns the todo's links of every kind.
func (v todoView) ListLinkGroups() []linkGroup {
	groups := []linkGroup{{Label: "Part of", Field: "parent_id"}, {Label: "Comes after", Field: "blocked_by"}, {Label: "Related to", Field: "related"}}
	for i, group := range groups {
		groups[i].Links = v.listLinks(v.owner.GetGraph().GetLinks(v.Todo, group.Field))
	}
	blocks := linkGroup{Label: "Blocks"}
	for _, dependent := range v.owner.SelectTodos(func(other *project.Todo) bool { return slices.Contains(other.BlockedBy, v.ID) }) {
		blocks.Links = append(blocks.Links, newLinkView(v.owner, dependent.ID, dependent))
	}
	return slices.Insert(groups, 2, blocks)
}

// ListCandidates returns the todos that the link fields suggest. Any other can still be typed.
func (v todoView) ListCandidates() []*project.Todo {
	todos := v.owner.GetOpenTodos()
	return slices.DeleteFunc(slices.Clone(todos[:min(len(todos), maxCandidateCount)]), func(todo *project.Todo) bool { return todo == v.Todo })
}

func (v todoView) listLinks(ids []project.ID) (links []linkView) {
	for _, id := range ids {
		links = append(links, newLinkView(v.owner, id, v.owner.GetGraph().GetLinkedTodo(id)))
	}
	return links
}

func newLinkView(owner *project.Project, id project.ID, target *project.Todo) linkView {
	if target == nil {
		return linkView{ID: id, Title: "a deleted todo"}
	}
	return linkView{ID: id, Title: truncateText(target.Title, maxQuoteLength), URL: buildURL(owner.Name, "todo", id), IsDone: target.Done}
}

// newListedNote prepares one of a list of noteCount notes.
func (p *boardPage) newListedNote(item service.Item[*project.Note], noteCount int) noteView {
	note, maxLength := item.Record, maxPreviewLength
	isSelected := string(note.ID) == p.Request.Query
	switch {
	case isSelected:
		maxLength = math.MaxInt
	case p.Todo != nil:
		maxLength = maxThreadLength / noteCount
	case p.Columns != nil:
		maxLength = maxLogLength
	}
	view := p.newNoteView(item.Project, note, maxLength)
	view.IsSelected = isSelected
	if note.TodoID != "" && p.Todo == nil {
		view.Todo = new(newLinkView(item.Project, note.TodoID, item.Project.FindTodo(note.TodoID)))
	}
	return view
}

func (p *boardPage) newNoteView(owner *project.Project, note *project.Note, maxLength int) noteView {
	text, evidence := note.SplitEvidence()
	view := noteView{
		Note: note, Project: owner.Name, Scope: p.Project, URL: buildURL(owner.Name, "list", service.NotesList, "q", note.ID),
		Preview: truncateText(text, maxLength), Evidence: truncateText(evidence, max(maxLength, maxEvidenceLength)),
		SupersededBy: owner.GetGraph().GetSuccessor(note.ID),
	}
	view.IsTruncated = view.Preview != text || view.Evidence != evidence
	return view
}
