package reply

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"todo-context/internal/project"
)

// ProjectsURI is the resource that lists the projects.
const ProjectsURI = "todo://projects"

// view is an item of a reply. It is encoded as JSON by its tags.
type view interface{ formatMarkdown() string }

// TodoView is a todo as replies show it. A preview leaves most fields empty.
type TodoView struct {
	ID          project.ID       `json:"id"`
	Title       string           `json:"title,omitzero"`
	Description string           `json:"description,omitzero"`
	Priority    project.Priority `json:"priority,omitzero"`
	Done        *bool            `json:"done,omitzero"`
	Status      project.Status   `json:"status,omitzero"` // only in_progress or cancelled
	Created     project.Time     `json:"created,omitzero"`
	Completed   project.Time     `json:"completed,omitzero"`
	Updated     project.Time     `json:"updated,omitzero"`
	Started     project.Time     `json:"started,omitzero"`
	Branch      string           `json:"branch,omitzero"`
	Tags        []string         `json:"tags,omitempty"`
	Due         project.Date     `json:"due,omitzero"`
	Overdue     bool             `json:"overdue,omitzero"`
	ParentID    project.ID       `json:"parent_id,omitzero"`
	Blocked     bool             `json:"blocked,omitzero"`
	BlockedBy   []project.ID     `json:"blocked_by,omitempty"`
	Related     []project.ID     `json:"related,omitempty"`
	Stage       project.Stage    `json:"stage,omitzero"`
	Assignee    string           `json:"assignee,omitzero"`
	Verdict     string           `json:"verdict,omitzero"`
	Attachments []AttachmentView `json:"attachments,omitempty"`
	Question    string           `json:"question,omitzero"`
	LastNote    string           `json:"last_note,omitzero"`
	Project     string           `json:"project,omitzero"`
	Clipped     bool             `json:"clipped,omitzero"`

	openBlockers []project.ID
}

// AttachmentView stands for bytes that only a resource returns.
type AttachmentView struct {
	Name string `json:"name"`
	Size int    `json:"size"`
	URI  string `json:"uri"`
}

// NoteView is a note as replies show it.
type NoteView struct {
	ID           project.ID   `json:"id"`
	Timestamp    project.Time `json:"timestamp,omitzero"`
	Text         string       `json:"note"`
	Tags         []string     `json:"tags,omitempty"`
	TodoID       project.ID   `json:"todo_id,omitzero"`
	Pinned       bool         `json:"pinned,omitzero"`
	Supersedes   project.ID   `json:"supersedes,omitzero"`
	Author       string       `json:"author,omitzero"`
	Move         string       `json:"move,omitzero"`
	SupersededBy project.ID   `json:"superseded_by,omitzero"`
	Project      string       `json:"project,omitzero"`
	Clipped      bool         `json:"clipped,omitzero"`
}

// NewTodoView returns the whole of a todo of p.
func NewTodoView(p *project.Project, todo *project.Todo, now time.Time) *TodoView {
	return newTodoView(p, todo, now, &clipper{maxLength: unlimited})
}

func newTodoView(p *project.Project, todo *project.Todo, now time.Time, clip *clipper) *TodoView {
	graph := p.GetGraph()
	v := newTodoPreview(p, todo, now, clip, unlimited)
	v.Description, v.Done, v.Verdict = clip.clipText(todo.Description, unlimited), &todo.Done, todo.Verdict
	v.Created, v.Completed, v.Updated = todo.Created, todo.Completed, todo.Updated
	v.Tags, v.BlockedBy, v.Related = clipList(clip, todo.Tags), clipList(clip, todo.BlockedBy), clipList(clip, graph.GetRelated(todo))
	if v.Status == project.StatusInProgress {
		v.Started, v.Branch = graph.GetStartTime(todo), todo.Branch
	}
	var names []string
	for _, attachment := range todo.Attachments {
		names = append(names, attachment.Name)
	}
	for i, name := range clipList(clip, names) {
		uri := fmt.Sprintf("%s/todos/%s/attachments/%s", formatProjectURI(p.Name), escapeSegment(string(todo.ID)), escapeSegment(name))
		v.Attachments = append(v.Attachments, AttachmentView{name, todo.Attachments[i].GetSize(), uri})
	}
	v.Clipped = clip.hasClipped
	return v
}

// newTodoPreview returns a todo's title and the fields that apply now.
func newTodoPreview(p *project.Project, todo *project.Todo, now time.Time, clip *clipper, titleLength int) *TodoView {
	graph := p.GetGraph()
	v := &TodoView{
		ID: todo.ID, Title: clip.clipText(todo.Title, titleLength), Priority: todo.Priority, Due: todo.Due, Overdue: todo.IsOverdue(now),
		ParentID: todo.ParentID, Blocked: graph.IsBlocked(todo), Stage: todo.Stage, Assignee: todo.Assignee,
	}
	status := graph.GetStatus(todo)
	if status == project.StatusInProgress || status == project.StatusCancelled {
		v.Status = status
	}
	if v.Blocked {
		v.openBlockers = clipList(clip, graph.GetOpenBlockers(todo))
	}
	v.BlockedBy, v.Clipped = v.openBlockers, clip.hasClipped
	return v
}

// NewNoteView returns the whole of a note of p.
func NewNoteView(p *project.Project, note *project.Note) *NoteView {
	return newNoteView(p, note, &clipper{maxLength: unlimited})
}

func newNoteView(p *project.Project, note *project.Note, clip *clipper) *NoteView {
	v := &NoteView{
		ID: note.ID, Timestamp: note.Timestamp, Text: clip.clipText(note.Text, unlimited), Tags: clipList(clip, note.Tags), TodoID: note.TodoID,
		Pinned: note.Pinned, Supersedes: note.Supersedes, Author: note.Author, Move: note.Move, SupersededBy: p.GetGraph().GetSuccessor(note.ID),
	}
	v.Clipped = clip.hasClipped
	return v
}

// IsDone reports whether the todo is done or cancelled.
func (v *TodoView) IsDone() bool { return v.Done != nil && *v.Done }

// ListFacts describes each optional field that the todo has in a few words. It never lists a finished blocker.
func (v *TodoView) ListFacts() []string {
	var attachmentNames []string
	for _, attachment := range v.Attachments {
		attachmentNames = append(attachmentNames, attachment.Name)
	}
	status, dueLabel := strings.ReplaceAll(string(v.Status), "_", " "), "due "
	if v.Assignee != "" { // which implies that it is in progress
		status = ""
	}
	if v.Overdue {
		dueLabel = "overdue since "
	}
	return joinLabels("", status, "", string(v.Stage), "with ", v.Assignee, "on branch ", v.Branch, "verdict ", v.Verdict,
		dueLabel, string(v.Due), "part of ", string(v.ParentID), "blocked by ", joinIDs(v.openBlockers),
		"", selectIf(v.Blocked && len(v.openBlockers) == 0, "blocked through its parent"), "related to ", joinIDs(v.Related),
		"tags ", strings.Join(v.Tags, " "), "attached ", strings.Join(attachmentNames, " "))
}

// ListFacts describes each field of the note besides its text in a few words.
func (v *NoteView) ListFacts() []string {
	return joinLabels("", selectIf(!v.Timestamp.IsZero(), v.Timestamp.ToLocal().Format(time.DateOnly)), "", selectIf(v.Pinned, "pinned"),
		"by ", v.Author, "moved to ", v.Move, "on ", string(v.TodoID), "tags ", strings.Join(v.Tags, " "),
		"supersedes ", string(v.Supersedes), "superseded by ", string(v.SupersededBy))
}

// joinLabels prefixes each value with the label before it, and omits the empty values.
func joinLabels(labelsAndValues ...string) (facts []string) {
	for i := 0; i < len(labelsAndValues); i += 2 {
		if labelsAndValues[i+1] != "" {
			facts = append(facts, labelsAndValues[i]+project.CollapseWhitespace(labelsAndValues[i+1]))
		}
	}
	return facts
}

func joinIDs(ids []project.ID) string {
	if len(ids) == 0 {
		return ""
	}
	list := fmt.Sprint(ids)
	return list[1 : len(list)-1]
}

func selectIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func formatProjectURI(name string) string { return ProjectsURI + "/" + escapeSegment(name) }

// escapeSegment leaves only the characters that a URI template's variable matches.
func escapeSegment(segment string) string {
	return strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
}
