package project

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"
)

// ConflictTag marks the notes that keep what a merge could not.
const ConflictTag = "kind:conflict"

func (m *merger) recordConflict(conflict fieldConflict, winner, loser any, timestamp Time) {
	switch lost := loser.(type) {
	case *Note:
		m.addConflictNote(lost.TodoID, timestamp, conflict.describe(describeNoteOwner(lost.ID)))
	case *Todo:
		kept := winner.(*Todo)
		switch {
		case conflict.name == "status" && lost.describeStatus() == kept.describeStatus():
			return
		case conflict.name == "status":
			conflict.lostValue = lost.describeStatus()
		}
		note := m.addConflictNote(lost.ID, timestamp, conflict.describe("the"))
		if conflict.name == "parent_id" {
			m.disputedParents[note] = []ID{lost.ParentID, kept.ParentID}
		}
	}
}

func describeNoteOwner(id ID) string { return "note " + string(id) + "'s" }

// isConflictNoteOf reports whether n keeps a former value of the todo or note with this id.
func (n *Note) isConflictNoteOf(id ID) bool {
	return slices.Contains(n.Tags, ConflictTag) && (n.TodoID == id || strings.Contains(n.Text, describeNoteOwner(id)))
}

func (t *Todo) describeStatus() string {
	switch {
	case t.IsCancelled():
		return string(StatusCancelled)
	case t.Done || t.Stage != "":
		return t.describeStage()
	case t.Started != 0:
		return string(StatusInProgress)
	}
	return string(StatusOpen)
}

func (c fieldConflict) describe(owner string) string {
	value := fmt.Sprint(c.lostValue)
	switch lost := c.lostValue.(type) {
	case Attachment:
		value = lost.Text + lost.Base64
	case jsontext.Value:
		value = string(lost)
	}
	return fmt.Sprintf("Both copies changed %s %s. The later change was kept. The other value was: %s",
		owner, strings.TrimSpace(c.name+" "+c.key), cmp.Or(value, "(empty)"))
}

// addConflictNote derives the id from the content, so that every clone creates the same note.
func (m *merger) addConflictNote(todoID ID, timestamp Time, text string) *Note {
	note := &Note{ID: DeriveID(timestamp, string(todoID)+" "+text, 0), Timestamp: timestamp, Text: text, TodoID: todoID, Tags: []string{ConflictTag}}
	m.conflictNotes = append(m.conflictNotes, note)
	return note
}

// appendConflictNotes leaves out those that the log has or had, and those about a parent that is deleted.
func (m *merger) appendConflictNotes(log []*Note, isDeletedTodo func(ID) bool) []*Note {
	type report struct {
		todoID ID
		text   string
	}
	existing, isReported := indexByKey(log), map[report]bool{}
	for _, note := range log {
		if note.isConflictNoteOf(note.TodoID) {
			isReported[report{note.TodoID, note.Text}] = true
		}
	}
	slices.SortFunc(m.conflictNotes, func(a, b *Note) int { return compareKeys(a.getKey(), b.getKey()) })
	for _, note := range m.conflictNotes {
		_, isDeleted := m.tombstones[note.getKey()]
		isKnown := existing[note.getKey()] != nil || isReported[report{note.TodoID, note.Text}]
		if !isKnown && !isDeleted && !slices.ContainsFunc(m.disputedParents[note], isDeletedTodo) {
			log, existing[note.getKey()] = append(log, note), note
		}
	}
	return log
}
