// Package history keeps the change log beside the store: one JSON line for each
// write, with the changed records before and after. The store never depends on it.
package history

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"

	"todo-context/internal/datafile"
	"todo-context/internal/project"
)

// The operations that are treated specially.
const (
	OperationExternal = "external"
	OperationSync     = "sync"
	OperationUndo     = "undo"
)

// Metadata describes a change without its records.
type Metadata struct {
	ID             project.ID    `json:"id"`
	Timestamp      project.Time  `json:"timestamp"`
	Author         string        `json:"author,omitzero"`
	Operation      string        `json:"operation"`
	UndoneIDs      []project.ID  `json:"undoes,omitempty"`
	IsIrreversible bool          `json:"irreversible,omitzero"`
	PreviousHash   datafile.Hash `json:"previous_hash"` // of the store's file
	Hash           datafile.Hash `json:"hash"`
}

// Entry is one change.
type Entry struct {
	Metadata
	// Encoded holds the changed projects. It is empty if they are unknown.
	Encoded jsontext.Value `json:"projects,omitzero"`
}

type encodedChange struct {
	Name   string          `json:"name"`
	Before *project.Header `json:"before,omitzero"`
	After  *project.Header `json:"after,omitzero"`
	Todos  []encodedRecord `json:"todos,omitempty"`
	Notes  []encodedRecord `json:"notes,omitempty"`
}

type encodedRecord struct {
	Before jsontext.Value `json:"before,omitzero"`
	After  jsontext.Value `json:"after,omitzero"`
	project.Position
}

// Records come from the store, whose unknown values may repeat a key.
var jsonOptions = jsontext.AllowDuplicateNames(true)

// SetChanges stores changes in the entry.
func (e *Entry) SetChanges(changes []project.Change) (err error) {
	encoded := make([]encodedChange, len(changes))
	for i, change := range changes {
		todos, todosErr := encodeRecords(change.Todos, datafile.EncodeTodo)
		notes, notesErr := encodeRecords(change.Notes, datafile.EncodeNote)
		encoded[i], err = encodedChange{change.Name, change.Before, change.After, todos, notes}, errors.Join(err, todosErr, notesErr)
	}
	if err != nil {
		return err
	}
	e.Encoded, err = json.Marshal(encoded, jsonOptions)
	return err
}

func encodeRecords[R any](changes []project.RecordChange[*R], encode func(*R) (string, error)) (encoded []encodedRecord, err error) {
	encodeOptional := func(record *R) jsontext.Value {
		if record == nil {
			return nil
		}
		line, encodeErr := encode(record)
		err = errors.Join(err, encodeErr)
		return jsontext.Value(line)
	}
	for _, change := range changes {
		encoded = append(encoded, encodedRecord{encodeOptional(change.Before), encodeOptional(change.After), change.Position})
	}
	return encoded, err
}

// ErrUnknownChanges means that an entry's records were never known, or cannot be read.
var ErrUnknownChanges = errors.New("the state before it is unknown")

// DecodeChanges returns the entry's changes.
func (e *Entry) DecodeChanges() ([]project.Change, error) {
	var encoded []encodedChange
	if json.Unmarshal(e.Encoded, &encoded, jsonOptions) != nil {
		return nil, ErrUnknownChanges
	}
	changes := make([]project.Change, len(encoded))
	for i, change := range encoded {
		todos, areTodosValid := decodeRecords(change.Todos, datafile.DecodeTodo)
		notes, areNotesValid := decodeRecords(change.Notes, datafile.DecodeNote)
		if !areTodosValid || !areNotesValid {
			return nil, ErrUnknownChanges
		}
		changes[i] = project.Change{Name: change.Name, Before: change.Before, After: change.After, Todos: todos, Notes: notes}
	}
	return changes, nil
}

func decodeRecords[R any](encoded []encodedRecord, decode func(string) (*R, error)) (changes []project.RecordChange[*R], isValid bool) {
	isValid = true
	decodeOptional := func(value jsontext.Value) *R {
		if value == nil {
			return nil
		}
		record, err := decode(string(value))
		isValid = isValid && err == nil
		return record
	}
	for _, record := range encoded {
		change := project.RecordChange[*R]{Before: decodeOptional(record.Before), After: decodeOptional(record.After), Position: record.Position}
		hasBoth := change.Before != nil && change.After != nil
		isValid = isValid && (hasBoth || !change.IsMoved && change.Before != change.After)
		changes = append(changes, change)
	}
	return changes, isValid
}

// parseLine returns nil for a line that is truncated or otherwise unreadable.
func parseLine(line []byte) *Entry {
	var entry Entry
	if json.Unmarshal(line, &entry, jsonOptions) != nil || entry.ID == "" {
		return nil
	}
	return &entry
}

func (e *Entry) appendLine(buffer []byte) ([]byte, error) {
	line, err := json.Marshal(e, jsonOptions)
	return append(append(buffer, line...), '\n'), err
}
