package project

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// ID identifies a todo or a note within its project, or a change in the history.
type ID string

const (
	generatedIDLength = 8
	minPrefixLength   = 4
	maxListedIDs      = 5
)

// UnmarshalJSONFrom also accepts a number, and keeps all its digits.
func (id *ID) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	switch token.Kind() {
	case '"', '0':
		*id = ID(strings.TrimSpace(token.String()))
	case 'n':
	default:
		return errors.New("an id must be a string")
	}
	return nil
}

// encodeID returns an id that starts with a letter, so that no model or client parses it as a number.
func encodeID(bits []byte) ID {
	return ID(hex.EncodeToString([]byte{0xa0 + bits[0]%0x60, bits[1], bits[2], bits[3]}))
}

// NewRandomID returns a random id.
func NewRandomID() ID {
	random := uuid.New()
	return encodeID(random[:])
}

// DeriveID returns the id for a record's content, the same in every process. attempt selects an alternative.
func DeriveID(created Time, text string, attempt int) ID {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", attempt, created.ToLocal().UnixMilli(), text))
	return encodeID(sum[:])
}

// generateIDs returns count ids that the project does not use. Each search for
// unused ids reads every record, so it finds twice as many as the one before.
func (e *Editor) generateIDs(count int) (ids []ID) {
	if len(e.spareIDs) < count {
		e.idBatchSize = max(count, 2*e.idBatchSize)
		e.spareIDs = e.findUnusedIDs(e.idBatchSize)
	}
	ids, e.spareIDs = e.spareIDs[:count], e.spareIDs[count:]
	return ids
}

func (p *Project) findUnusedIDs(count int) []ID {
	for {
		ids := make([]ID, count)
		for i := range ids {
			ids[i] = NewRandomID()
		}
		sorted := slices.Compact(slices.Sorted(slices.Values(ids))) // cheaper to search than a map, for the usual single id
		hasCollision := len(sorted) < count
		for id := range p.IterateIDs() {
			_, isUsed := slices.BinarySearch(sorted, id)
			hasCollision = hasCollision || isUsed
		}
		if !hasCollision {
			return ids
		}
	}
}

// IterateIDs yields the id of each todo and note.
func (p *Project) IterateIDs() iter.Seq[ID] { return p.iterateIDs(true, true) }

func (p *Project) iterateIDs(includeTodos, includeNotes bool) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for i := 0; includeTodos && i < len(p.Todos); i++ {
			if !yield(p.Todos[i].ID) {
				return
			}
		}
		for i := 0; includeNotes && i < len(p.Log); i++ {
			if !yield(p.Log[i].ID) {
				return
			}
		}
	}
}

// ResolveID returns the id that given refers to: an exact match, else a unique
// prefix of a generated id, in any case and with an optional "#". It returns "" if there is none.
func ResolveID(given ID, ids iter.Seq[ID]) (ID, error) {
	for id := range ids {
		if id == given {
			return id, nil
		}
	}
	prefix := strings.ToLower(strings.TrimPrefix(string(given), "#"))
	if len(prefix) < minPrefixLength {
		return "", nil
	}
	var candidates []ID
	for id := range ids {
		if len(id) == generatedIDLength && strings.HasPrefix(string(id), prefix) && strings.Trim(string(id), "0123456789abcdef") == "" {
			candidates = append(candidates, id)
		}
	}
	switch len(candidates) {
	case 0:
		return "", nil
	case 1:
		return candidates[0], nil
	}
	return "", NewError(InvalidArgument, "the id %q is ambiguous: it is a prefix of %s", given, formatIDs(candidates)).WithAction(ActionChooseID, formatIDs(candidates))
}

// ResolveTodo returns the todo that id refers to, as [ResolveID] matches it.
func (p *Project) ResolveTodo(id ID) (*Todo, error) {
	resolved, err := ResolveID(id, p.iterateIDs(true, false))
	if err != nil {
		return nil, err
	}
	if resolved == "" {
		return nil, p.newNotFoundError(TodoNotFound, "todo", id).WithAction(ActionFindTodo)
	}
	return p.FindTodo(resolved), nil
}

// ResolveNote returns the note that id refers to, as [ResolveID] matches it.
func (p *Project) ResolveNote(id ID) (*Note, error) {
	resolved, err := ResolveID(id, p.iterateIDs(false, true))
	if err != nil {
		return nil, err
	}
	if resolved == "" {
		return nil, p.newNotFoundError(NoteNotFound, "note", id).WithAction(ActionFindNote)
	}
	return p.FindNote(resolved), nil
}

func (p *Project) newNotFoundError(code Code, kind string, id ID) *Error {
	err := NewError(code, "project %q has no %s %.200q", p.Name, kind, id)
	if len(id) < minPrefixLength {
		err.Message += fmt.Sprintf(" (a prefix needs %d characters)", minPrefixLength)
	}
	err.MissingID = id
	return err
}

// AssignIDs gives a derived id to each record that has none, or an earlier record's.
func (p *Project) AssignIDs() {
	todoIDs, todoIndexes := findMissingIDs(p.Todos)
	noteIDs, noteIndexes := findMissingIDs(p.Log)
	attempts := map[ID]int{} // keeps many equal records linear
	nextID := func(created Time, text string) ID {
		first := DeriveID(created, text, 0)
		id := first
		for todoIDs[id] || noteIDs[id] {
			attempts[first]++
			id = DeriveID(created, text, attempts[first])
		}
		noteIDs[id] = true
		return id
	}
	for _, i := range noteIndexes {
		note := p.Log[i].clone()
		note.ID, p.Log[i] = nextID(note.Timestamp, note.Text), note
	}
	for _, i := range todoIndexes {
		todo := p.Todos[i].clone()
		todo.ID, p.Todos[i] = nextID(todo.Created, todo.Title), todo
	}
}

// findMissingIDs returns the ids in use, and the indexes of the records that lack a unique one.
func findMissingIDs[R Record[R]](records []R) (usedIDs map[ID]bool, indexes []int) {
	usedIDs = make(map[ID]bool, len(records))
	for i, record := range records {
		id, previousCount := record.getKey().id, len(usedIDs)
		usedIDs[id] = true
		if id == "" || len(usedIDs) == previousCount {
			indexes = append(indexes, i)
		}
	}
	return usedIDs, indexes
}

// formatIDs lists the first few ids, to keep a message short.
func formatIDs(ids []ID) string {
	var listed []string
	for _, id := range ids[:min(len(ids), maxListedIDs)] {
		listed = append(listed, string(id))
	}
	if len(ids) > maxListedIDs {
		return fmt.Sprintf("%s and %d more", strings.Join(listed, ", "), len(ids)-maxListedIDs)
	}
	return strings.Join(listed, ", ")
}

// CollectIDs returns the ids of todos.
func CollectIDs(todos []*Todo) []ID {
	var ids []ID
	for _, todo := range todos {
		ids = append(ids, todo.ID)
	}
	return ids
}
