package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
)

// reply has every field that a tool reply may have. It shares no type with the
// product, so a renamed field fails the tests.
type reply struct {
	Text  string `json:"-"` // the undecoded JSON
	Error struct{ Code, Message, Hint string }

	Project, Status, Agent, Omitted string
	Hint, Undo                      string
	Todo, Deleted, Note             record
	Todos, Notes, Subtasks, Claimed records
	Decisions                       records
	Unblocked, Warnings             []string
	Total                           int
	Clipped                         bool
	Counts                          struct {
		Open, Done, Cancelled, Notes, Claimed int
		Waiting                               int `json:"waiting_for_person"`
	}
	Projects       []projectEntry
	CreatedProject bool    `json:"created_project"`
	DryRun         bool    `json:"dry_run"`
	SignOff        bool    `json:"sign_off"`
	NextOffset     int     `json:"next_offset"`
	NextTodo       string  `json:"next_todo"`
	LastActivity   string  `json:"last_activity"`
	PinnedNotes    records `json:"pinned_notes"`
	RecentNotes    records `json:"recent_notes"`
	MemoryNotes    records `json:"memory_notes"`
	InProgress     records `json:"in_progress"`
	OpenTodos      records `json:"open_todos"`
	RecentlyDone   records `json:"recently_done"`
	Waiting        records `json:"waiting_for_person"`
	TotalNotes     int     `json:"total_notes"`
	TotalTodos     int     `json:"total_todos"`
	MatchingNotes  records `json:"matching_notes"`
	MatchingTodos  records `json:"matching_todos"`
}

// projectEntry is an element of the list_projects reply.
type projectEntry struct {
	Name, Status string
	OpenTodos    int    `json:"open_todos"`
	LastActivity string `json:"last_activity"`
}

// record is a todo or a note.
type record struct {
	ID, Title, Description, Priority, Created, Completed, Updated, Due string
	Stage, Assignee, Verdict, Question, Project                        string
	Status, Started, Branch                                            string
	Note, Timestamp, Supersedes, Author, Move                          string
	Done, Overdue, Clipped, Pinned, Blocked                            bool
	Tags, Related                                                      []string
	ParentID                                                           string   `json:"parent_id"`
	BlockedBy                                                          []string `json:"blocked_by"`
	TodoID                                                             string   `json:"todo_id"`
	SupersededBy                                                       string   `json:"superseded_by"`
	LastNote                                                           string   `json:"last_note"`
	Attachments                                                        []struct {
		Name, URI string
		Size      int
	}
}

type records []record

// parseReply decodes a tool reply, and rejects unknown fields.
func parseReply(text string) (reply, error) {
	r := reply{Text: text}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&r)
	if err != nil {
		return r, fmt.Errorf("%w in %.2000s", err, text)
	}
	return r, nil
}

func (list records) getIDs() (ids []string) {
	for _, r := range list {
		ids = append(ids, r.ID)
	}
	return ids
}

// getTexts returns each todo's title or each note's text.
func (list records) getTexts() (texts []string) {
	for _, r := range list {
		texts = append(texts, r.Title+r.Note)
	}
	return texts
}
