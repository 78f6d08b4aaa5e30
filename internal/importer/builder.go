package importer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"todo-context/internal/project"
)

// sourceTodo is a task of another tool, before ids, links and limits are resolved.
type sourceTodo struct {
	project.Todo // ID is set if the tool's own id is to be kept

	key      string // the id in the file, which links refer to
	identity string // a hash that is equal in every import of this task, and for no other task
	origin   string // the tool and the id, appended to the description so that a search finds them
	status   project.Status
	links    []sourceLink
}

// builder collects the records of one file, and adjusts them to the rules of a project.
type builder struct {
	adjustmentLog

	now        project.Time
	todos      []*sourceTodo
	todosByKey map[string]*sourceTodo
	notes      []*project.Note
	usedIDs    map[project.ID]bool
	attempts   map[string]int // by identity; keeps many equal records linear
}

func newBuilder(now project.Time) *builder {
	return &builder{now: now, todosByKey: map[string]*sourceTodo{}, usedIDs: map[project.ID]bool{}, attempts: map[string]int{}}
}

func hashIdentity(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}

// allocateID returns preferredID if it is unused, or else an id derived from
// identity, together with the keys by which a later import recognizes the record.
func (b *builder) allocateID(preferredID project.ID, identity string) (project.ID, project.Extra) {
	id := preferredID
	for id == "" || b.usedIDs[id] {
		id = project.DeriveID(0, identity, b.attempts[identity])
		b.attempts[identity]++
	}
	b.usedIDs[id] = true
	return id, project.Extra{project.SourceKey: []byte(`"` + identity + `"`)}
}

// parseTimestamp returns zero for a missing time. The time of the import would differ on each run, and so defeat deduplication.
func (b *builder) parseTimestamp(key string, text looseString) project.Time {
	timestamp, err := project.ParseTimestamp(string(text))
	if err != nil {
		b.addExample(invalidTimestamp, key)
	}
	return timestamp
}

// setStatus maps the statuses of beads and Task Master, which share most names.
func (b *builder) setStatus(todo *sourceTodo, text looseString) {
	status := formatTag(strings.ReplaceAll(string(text), "_", " "))
	switch status {
	case "", "open", "pending", "todo":
		return
	case "in-progress":
		todo.status = project.StatusInProgress
		return
	case "closed", "done", "completed":
		todo.status = project.StatusDone
		return
	case "cancelled", "canceled":
		todo.status = project.StatusCancelled
		return
	case "hooked", "review":
		todo.status = project.StatusInProgress
	case "deferred":
		todo.Stage = project.Backlog
	}
	todo.Tags = append(todo.Tags, "status:"+status)
	b.addExample(unknownStatus, todo.key+" is "+status)
}

// setPriority maps beads' numbers and Task Master's names.
func (b *builder) setPriority(todo *sourceTodo, text looseString) {
	todo.Priority = project.Medium
	switch strings.TrimPrefix(strings.ToLower(text.trimSpace()), "p") {
	case "0", "1", "critical", "high":
		todo.Priority = project.High
	case "3", "4", "low":
		todo.Priority = project.Low
	case "", "2", "medium":
	default:
		b.addExample(unknownPriority, todo.key)
	}
}

// addTodo assigns the todo's id. Links to a duplicate key lead to its first todo.
func (b *builder) addTodo(todo *sourceTodo) {
	todo.ID, todo.Extra = b.allocateID(todo.ID, todo.identity)
	b.todos = append(b.todos, todo)
	if b.todosByKey[todo.key] != nil {
		b.addExample(duplicateID, todo.key)
	} else if todo.key != "" {
		b.todosByKey[todo.key] = todo
	}
}

// applyStatus makes the todo's times agree with its status.
func (b *builder) applyStatus(todo *sourceTodo) {
	switch todo.status {
	case project.StatusInProgress:
		todo.Started, todo.Completed = cmp.Or(todo.Started, todo.Updated, todo.Created, b.now), 0
	case project.StatusDone, project.StatusCancelled:
		todo.SetFinished(todo.status, cmp.Or(todo.Completed, todo.Updated, todo.Created, b.now))
	default:
		todo.Started, todo.Completed = 0, 0
	}
}

// addNote adds a note unless its text is blank, in several parts if it exceeds the limit.
// Its identity is its text within scope.
func (b *builder) addNote(key, scope string, note project.Note) {
	var overflow string
	note.Tags, overflow = b.limitTags(key, note.Tags)
	note.Author, _ = cutRunes(note.Author, project.MaxNameLength)
	remainder := joinParagraphs(note.Text, overflow)
	if len(remainder) > project.MaxTextBytes {
		b.addExample(longText, key)
	}
	for remainder != "" {
		part := note
		part.Text, remainder = cutBytes(remainder, project.MaxTextBytes)
		part.ID, part.Extra = b.allocateID("", hashIdentity(scope, part.Text))
		b.notes = append(b.notes, &part)
	}
}

func (b *builder) buildResult() Result {
	result := project.NewProject("")
	b.resolveLinks()
	for _, todo := range b.todos {
		b.applyStatus(todo)
		b.applyLimits(todo)
		result.Todos = append(result.Todos, &todo.Todo)
	}
	slices.SortStableFunc(b.notes, func(a, b *project.Note) int { return cmp.Compare(a.Timestamp, b.Timestamp) })
	result.Log = b.notes
	return Result{Project: result, Warnings: b.formatWarnings()}
}
