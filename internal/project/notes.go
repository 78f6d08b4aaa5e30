package project

import (
	"cmp"
	"slices"
	"strings"
)

// NoteFields are the arguments that create a note.
type NoteFields struct {
	Text       string   `arg:"note,required"`
	Status     string   `arg:"status" help:"The project's new status, e.g. paused"`
	Tags       []string `arg:"tags" help:"e.g. kind:decision, topic:auth"`
	TodoID     ID       `arg:"todo_id" help:"Todo it is about"`
	Pinned     *bool    `arg:"pinned" help:"Keep in every summary"` // nil inherits from a superseded note
	Supersedes ID       `arg:"supersedes" help:"Id of an outdated note that this replaces"`
}

// AppendNote adds a note to the log. If it repeats a pinned note, that one is returned instead.
func (e *Editor) AppendNote(fields NoteFields) (*Note, error) {
	note, err := e.buildNote(fields)
	if err != nil {
		return nil, err
	}
	if note.Status != "" {
		e.Status, e.Updated = note.Status, e.now.ensureAfter(e.Updated)
	}
	// A client that timed out sends the same note again.
	for _, earlier := range slices.Backward(e.Log) {
		if earlier.Text != note.Text || note.Supersedes != "" || e.original.GetGraph().GetSuccessor(earlier.ID) != "" {
			continue
		}
		isEqual := earlier.TodoID == note.TodoID && earlier.Author == note.Author && slices.Equal(earlier.Tags, note.Tags)
		if isEqual && earlier.Pinned && note.Pinned && note.Status == "" {
			e.Warnings = nil
			return earlier, nil
		}
		if len(e.Warnings) == 0 || !strings.HasPrefix(e.Warnings[len(e.Warnings)-1], "Note ") {
			e.addWarning("Note %s already has this text.", earlier.ID)
		}
	}
	return e.appendToLog(note), nil
}

func (e *Editor) buildNote(fields NoteFields) (*Note, error) {
	status := strings.TrimSpace(fields.Status)
	if status != "" && fields.TodoID != "" {
		return nil, NewArgumentError("status", "is the project's, so a note on a todo cannot set it").WithAction(ActionCompleteTodo)
	}
	tags, tagsErr := e.validateTags(fields.Tags)
	err := cmp.Or(tagsErr, CheckText("note", fields.Text), CheckName("status", status))
	if err != nil {
		return nil, err
	}
	note := &Note{Text: fields.Text, Tags: tags, Author: e.actor.Name, Status: status}
	if fields.Supersedes != "" {
		superseded, err := e.resolveSuperseded(fields.Supersedes)
		if err != nil {
			return nil, err
		}
		note.Supersedes, note.Pinned, note.TodoID = superseded.ID, superseded.Pinned, superseded.TodoID
		if tags == nil {
			note.Tags = superseded.Tags
		}
	}
	if fields.TodoID != "" {
		todo, err := e.ResolveTodo(fields.TodoID)
		if err != nil {
			return nil, err
		}
		note.TodoID = todo.ID
	}
	if fields.Pinned != nil {
		note.Pinned = *fields.Pinned
	}
	return note, nil
}

func (e *Editor) appendToLog(note *Note) *Note {
	note.ID, note.Timestamp = e.generateIDs(1)[0], e.now
	e.Log = append(e.Log, note)
	return note
}

func (e *Editor) resolveSuperseded(id ID) (*Note, error) {
	note, err := e.ResolveNote(id)
	if err != nil {
		return nil, err
	}
	if note.Move != "" && note.Author != e.actor.GetAgentName() && !e.actor.IsPerson { // or an agent could hide a person's answer
		return nil, NewError(Conflict, "note %s records a move by %s, so only they or a person may supersede it", note.ID, note.Author).
			WithAction(ActionOmitSupersedes)
	}
	graph := e.original.GetGraph()
	if graph.GetSuccessor(note.ID) != "" {
		return nil, NewError(Conflict, "note %s is already superseded by %s", note.ID, graph.GetSuccessor(note.ID)).
			WithAction(ActionSupersede, string(graph.GetCurrentNoteID(note.ID)))
	}
	return note, nil
}

// SelectNotes returns up to limit notes that keep accepts and that are not superseded, last appended first.
func (p *Project) SelectNotes(limit int, keep func(*Note) bool) []*Note {
	var notes []*Note
	graph := p.GetGraph()
	for i := len(p.Log) - 1; i >= 0 && len(notes) < limit; i-- {
		if keep(p.Log[i]) && graph.GetSuccessor(p.Log[i].ID) == "" {
			notes = append(notes, p.Log[i])
		}
	}
	return notes
}

// GetLastNoteText returns the text of the newest current note on a todo, or "".
func (p *Project) GetLastNoteText(id ID) string {
	for _, note := range p.SelectNotes(1, func(note *Note) bool { return note.TodoID == id }) {
		return note.Text
	}
	return ""
}

// GetThread returns the current notes on a todo, newest first.
func (p *Project) GetThread(id ID) []*Note {
	return p.SelectNotes(len(p.Log), func(note *Note) bool { return note.TodoID == id })
}
