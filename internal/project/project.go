// Package project holds todos, notes and every rule about them. It does no
// I/O, and the time is passed in.
//
// Whatever a reader can see is immutable: an [Editor] works on a copy of the
// project and replaces each record that it changes. So readers need no lock,
// and a failed write is rolled back by dropping the copy.
package project

import (
	"encoding/json/jsontext"
	"slices"
)

const (
	// AllProjects is the name that selects every project.
	AllProjects = "*"
	// MemoryProject holds facts that belong to no repository.
	MemoryProject = "memory"
	// DefaultStatus is the status of a new project.
	DefaultStatus = "active"
)

// Extra holds unknown keys, so that they survive a write.
type Extra = map[string]jsontext.Value

// Header is a project without its records.
type Header struct {
	Name         string           `json:"name"`  // the key in the file
	Label        string           `json:"label"` // the file's "name", which differs from Name only after a manual edit
	Status       string           `json:"status"`
	SignOff      bool             `json:"sign_off,omitzero"`
	Updated      Time             `json:"updated,omitzero" merge:"-"` // the last change of Status or SignOff
	Repositories []RepositoryLink `json:"repositories,omitempty"`
	Extra        Extra            `json:"extra,omitempty"`
}

// Project is one project's todos and log.
type Project struct {
	Header
	Log        []*Note
	Todos      []*Todo
	Tombstones []Tombstone

	cache *derivedData // set once the project is immutable
}

// Todo is a todo as the file holds it. Fields that share a merge tag are merged as one unit.
type Todo struct {
	ID          ID           `json:"id" merge:"-"`
	Title       string       `json:"title"`
	Description string       `json:"description"`
	Priority    Priority     `json:"priority"`
	Done        bool         `json:"done" merge:"status"`
	Created     Time         `json:"created" merge:"-"`
	Completed   Time         `json:"completed" merge:"status"`
	Updated     Time         `json:"updated,omitzero" merge:"-"`
	Tags        []string     `json:"tags,omitempty"`
	Due         Date         `json:"due,omitzero"`
	ParentID    ID           `json:"parent_id,omitzero"`
	BlockedBy   []ID         `json:"blocked_by,omitempty"`
	Related     []ID         `json:"related,omitempty"` // stored at one end, shown at both
	Started     Time         `json:"started,omitzero" merge:"status"`
	Branch      string       `json:"branch,omitzero" merge:"status"`
	Cancelled   Time         `json:"cancelled,omitzero" merge:"status"` // counts only while it equals Completed
	Stage       Stage        `json:"stage,omitzero" merge:"status"`
	Assignee    string       `json:"assignee,omitzero" merge:"status"`
	Verdict     string       `json:"verdict,omitzero" merge:"verdict"`
	VerdictBy   string       `json:"verdict_by,omitzero" merge:"verdict"` // PersonName, or empty
	AskedFrom   Stage        `json:"asked_from,omitzero" merge:"status"`  // the stage that an answer returns it to
	Attachments []Attachment `json:"attachments,omitempty"`
	Erased      Time         `json:"erased,omitzero" merge:"-"`
	Extra       Extra        `json:",embed"`
	Line        string       `json:"-" merge:"-"` // its encoding; empty until it is first written
}

// Note is an entry of the log as the file holds it.
type Note struct {
	ID         ID       `json:"id" merge:"-"`
	Timestamp  Time     `json:"timestamp,omitzero" merge:"-"`
	Text       string   `json:"note"`
	Tags       []string `json:"tags,omitempty"`
	TodoID     ID       `json:"todo_id,omitzero"`
	Pinned     bool     `json:"pinned,omitzero"`
	Supersedes ID       `json:"supersedes,omitzero"`
	Author     string   `json:"author,omitzero"`
	Move       string   `json:"move,omitzero"`   // the stage that the todo moved to
	Status     string   `json:"status,omitzero"` // the project status that the note set
	Updated    Time     `json:"updated,omitzero" merge:"-"`
	Erased     Time     `json:"erased,omitzero" merge:"-"`
	Extra      Extra    `json:",embed"`
	Line       string   `json:"-" merge:"-"`
}

// recordKey is a record's identity across copies of a project.
type recordKey struct {
	id      ID
	created Time
	isNote  bool
}

// Record is the constraint of the code that treats todos and notes alike.
type Record[R any] interface {
	*Todo | *Note
	GetLatestTime() Time
	getKey() recordKey
	getLine() string
	getTimes() (updated, erased *Time)
	clone() R
	mapText(replace func(string) string)
	copyText(source R)
	blankText()
}

func (t *Todo) getKey() recordKey { return recordKey{t.ID, t.Created, false} }
func (n *Note) getKey() recordKey { return recordKey{n.ID, n.Timestamp, true} }

func (t *Todo) getLine() string { return t.Line }
func (n *Note) getLine() string { return n.Line }

func (t *Todo) getTimes() (updated, erased *Time) { return &t.Updated, &t.Erased }
func (n *Note) getTimes() (updated, erased *Time) { return &n.Updated, &n.Erased }

// GetLatestTime returns when the todo was last created, changed or completed.
func (t *Todo) GetLatestTime() Time { return max(t.Created, t.Updated, t.Completed) }

// GetLatestTime returns when the note was appended or last restored.
func (n *Note) GetLatestTime() Time { return max(n.Timestamp, n.Updated) }

// clone returns a mutable copy, which shares its slices and maps with the original.
func (t *Todo) clone() *Todo {
	copied := *t
	copied.Line = ""
	return &copied
}

func (n *Note) clone() *Note {
	copied := *n
	copied.Line = ""
	return &copied
}

// cloneAsUpdated returns a mutable copy that is newer than record even if the
// clock is behind, because a merge ignores a record that is older than its base.
func cloneAsUpdated[R Record[R]](record R, now Time) R {
	copied := record.clone()
	updated, _ := copied.getTimes()
	*updated = now.ensureAfter(record.GetLatestTime())
	return copied
}

func getErasedTime[R Record[R]](record R) Time {
	if record == nil {
		return 0
	}
	_, erased := record.getTimes()
	return *erased
}

func indexByKey[R Record[R]](records []R) map[recordKey]R {
	index := make(map[recordKey]R, len(records))
	for _, record := range records {
		index[record.getKey()] = record
	}
	return index
}

// NewProject returns an empty project.
func NewProject(name string) *Project {
	return &Project{Name: name, Label: name, Status: DefaultStatus}
}

// Clone returns a mutable copy, which shares its records with p.
func (p *Project) Clone() *Project {
	return &Project{Header: p.Header, Log: slices.Clone(p.Log), Todos: slices.Clone(p.Todos), Tombstones: p.Tombstones}
}

// WithName returns a copy of p under another name.
func (p *Project) WithName(name string) *Project {
	renamed := p.Clone()
	renamed.Name, renamed.Label = name, name
	return renamed
}

// WithoutRepositories returns the copy of p that may leave this machine.
func (p *Project) WithoutRepositories() *Project {
	portable := p.Clone()
	portable.Repositories = nil
	return portable
}

// IsEmpty reports whether the project has no records.
func (p *Project) IsEmpty() bool { return len(p.Todos)+len(p.Log) == 0 }

// FindTodo returns the todo with exactly this id, or nil.
func (p *Project) FindTodo(id ID) *Todo {
	for _, todo := range p.Todos {
		if todo.ID == id {
			return todo
		}
	}
	return nil
}

// FindNote returns the note with exactly this id, or nil.
func (p *Project) FindNote(id ID) *Note {
	for _, note := range p.Log {
		if note.ID == id {
			return note
		}
	}
	return nil
}
