package datafile

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"reflect"
	"slices"

	"todo-context/internal/project"
)

// field is where the value of a known key goes.
type field struct {
	target any // nil for an unknown key
	// isLenient marks a key that earlier releases treated as unknown, so that a store may hold any value under it.
	isLenient bool
}

func getTodoField(todo *project.Todo, key string) field {
	switch key {
	case "id":
		return field{target: &todo.ID}
	case "title":
		return field{target: &todo.Title}
	case "description":
		return field{target: &todo.Description}
	case "priority":
		return field{target: &todo.Priority}
	case "done":
		return field{target: &todo.Done}
	case "created":
		return field{target: &todo.Created}
	case "completed":
		return field{target: &todo.Completed}
	case "updated":
		return field{target: &todo.Updated}
	case "tags":
		return field{target: &todo.Tags}
	case "due":
		return field{target: &todo.Due}
	case "parent_id":
		return field{target: &todo.ParentID}
	case "blocked_by":
		return field{target: &todo.BlockedBy}
	case "stage":
		return field{target: &todo.Stage}
	case "assignee":
		return field{target: &todo.Assignee}
	case "verdict":
		return field{target: &todo.Verdict}
	case "asked_from":
		return field{target: &todo.AskedFrom}
	case "attachments":
		return field{target: &todo.Attachments}
	case "related":
		return field{&todo.Related, true}
	case "started":
		return field{&todo.Started, true}
	case "branch":
		return field{&todo.Branch, true}
	case "cancelled":
		return field{&todo.Cancelled, true}
	case "verdict_by":
		return field{&todo.VerdictBy, true}
	case "erased":
		return field{&todo.Erased, true}
	}
	return field{}
}

func getNoteField(note *project.Note, key string) field {
	switch key {
	case "id":
		return field{target: &note.ID}
	case "timestamp":
		return field{target: &note.Timestamp}
	case "note":
		return field{target: &note.Text}
	case "tags":
		return field{target: &note.Tags}
	case "todo_id":
		return field{target: &note.TodoID}
	case "pinned":
		return field{target: &note.Pinned}
	case "supersedes":
		return field{target: &note.Supersedes}
	case "author":
		return field{target: &note.Author}
	case "move":
		return field{target: &note.Move}
	case "status":
		return field{&note.Status, true}
	case "updated":
		return field{&note.Updated, true}
	case "erased":
		return field{&note.Erased, true}
	}
	return field{}
}

func getProjectField(p *project.Project, key string) field {
	switch key {
	case "name":
		return field{target: &p.Label}
	case "status":
		return field{target: &p.Status}
	case "sign_off":
		return field{target: &p.SignOff}
	case "updated":
		return field{&p.Updated, true}
	case "repositories":
		return field{&p.Repositories, true}
	case "deleted":
		return field{&p.Tombstones, true}
	}
	return field{}
}

// decodeMember also keeps a lenient key in extra, unless encoding the field would reproduce its value.
func decodeMember(destination field, extra *project.Extra, key string, value span) error {
	switch {
	case destination.target != nil && !destination.isLenient:
		return value.decodeInto(key, destination.target)
	case destination.isLenient:
		target := reflect.ValueOf(destination.target).Elem()
		if value.decodeInto(key, destination.target) != nil || target.Kind() == reflect.Slice && target.Len() == 0 {
			target.SetZero()
		}
		encoded, _ := json.Marshal(destination.target) // a failure counts as a difference
		compact := jsontext.Value(value.text)
		if !target.IsZero() && compact.Compact() == nil && slices.Equal(encoded, compact) {
			return nil
		}
	}
	putExtra(extra, key, value.text)
	return nil
}

// reconcileLenientKeys decides, for each key that is both a field and in extra, which of the two is
// encoded: the stored value until the field is set to another. It modifies a private copy of a record.
func reconcileLenientKeys[R any](record *R, extra *project.Extra, getField func(*R, string) field) {
	for key, value := range *extra {
		current := getField(record, key)
		if !current.isLenient {
			continue
		}
		stored := getField(new(R), key)
		_ = decodeMember(stored, new(project.Extra), key, span{text: string(value)}) // lenient keys never fail
		if reflect.DeepEqual(current.target, stored.target) {
			reflect.ValueOf(current.target).Elem().SetZero()
		} else {
			*extra = maps.Clone(*extra)
			delete(*extra, key)
		}
	}
}
