package datafile

import (
	"cmp"
	"encoding/json/v2"
	"slices"
	"strings"
	"sync"

	"todo-context/internal/project"
)

// recordFormat is what differs between todos and notes.
type recordFormat[R any] struct {
	requiredKey string
	getField    func(*R, string) field
	getExtra    func(*R) *project.Extra
	getLine     func(*R) *string
	normalize   func(*R)
}

var (
	todoFormat = recordFormat[project.Todo]{
		requiredKey: "title",
		getField:    getTodoField,
		getExtra:    func(todo *project.Todo) *project.Extra { return &todo.Extra },
		getLine:     func(todo *project.Todo) *string { return &todo.Line },
		normalize: func(todo *project.Todo) {
			todo.Priority = project.Priority(cmp.Or(strings.ToLower(strings.TrimSpace(string(todo.Priority))), string(project.Medium)))
			todo.Verdict, todo.Tags = strings.ToLower(strings.TrimSpace(todo.Verdict)), project.NormalizeTags(todo.Tags)
		},
	}
	noteFormat = recordFormat[project.Note]{
		requiredKey: "note",
		getField:    getNoteField,
		getExtra:    func(note *project.Note) *project.Extra { return &note.Extra },
		getLine:     func(note *project.Note) *string { return &note.Line },
		normalize:   func(note *project.Note) { note.Tags = project.NormalizeTags(note.Tags) },
	}
)

// chunkBytes is how much of a list one goroutine decodes.
const chunkBytes = 64 << 10

// recordList is the value of "todos" or "context_log".
type recordList struct {
	span
	count       int
	chunkStarts []int // offsets of records in the text
}

func decodeProjectRecords(p, previous *project.Project, log, todos recordList, fileSize int) (err error) {
	if previous.IsEmpty() && len(log.text)+len(todos.text) < fileSize/2 { // or a small project would retain a large file
		log.text, todos.text = strings.Clone(log.text), strings.Clone(todos.text)
	}
	p.Log, err = noteFormat.decodeList(log, previous.Log, previous.IsEmpty())
	if err != nil {
		return err
	}
	p.Todos, err = todoFormat.decodeList(todos, previous.Todos, previous.IsEmpty())
	if err != nil {
		return err
	}
	p.AssignIDs()
	return encodeMissingLines(p)
}

// decodeList decodes in parallel, unless there are previous records to reuse.
func (f *recordFormat[R]) decodeList(list recordList, previous []*R, mayRetain bool) ([]*R, error) {
	switch {
	case list.text != "" && list.text != "null" && list.text[0] != '[':
		return nil, newOffsetError(list.offset, "a list of records must be a JSON array")
	case list.count == 0:
		return nil, nil
	case len(previous) > 0 || len(list.chunkStarts) == 1:
		return f.appendRecords(make([]*R, 0, list.count), list.span, list.chunkStarts[0], len(list.text)-1, previous, mayRetain)
	}
	ends := append(slices.Clone(list.chunkStarts[1:]), len(list.text)-1)
	chunks, errs := make([][]*R, len(ends)), make([]error, len(ends))
	var decoding sync.WaitGroup
	for i, start := range list.chunkStarts {
		decoding.Go(func() { chunks[i], errs[i] = f.appendRecords(nil, list.span, start, ends[i], nil, mayRetain) })
	}
	decoding.Wait()
	return slices.Concat(chunks...), cmp.Or(errs...)
}

// appendRecords reuses each record of previous whose line is unchanged. New records refer
// to list's memory only if mayRetain is set, or each version of the file would stay in memory.
func (f *recordFormat[R]) appendRecords(records []*R, list span, start, end int, previous []*R, mayRetain bool) ([]*R, error) {
	var previousIndexes map[string]int
	var spare []R
	expectedIndex := 0
	for start < end {
		value := list.slice(start, len(list.text))
		isKnown := expectedIndex < len(previous) && strings.HasPrefix(value.text, *f.getLine(previous[expectedIndex]))
		if !isKnown && !mayRetain {
			value.text = strings.Clone(value.text[:findValueEnd(value.text, 0)])
		}
		if !isKnown && (expectedIndex < len(previous) || previousIndexes != nil) { // records that were only appended need no index
			if previousIndexes == nil {
				previousIndexes = f.indexLines(previous)
			}
			index, isFound := previousIndexes[value.text]
			if isFound {
				expectedIndex, isKnown = index, true
			}
		}
		var record *R
		var length int
		if isKnown {
			record, length = previous[expectedIndex], len(*f.getLine(previous[expectedIndex]))
			expectedIndex++
		} else {
			if len(spare) == 0 {
				spare = allocateRecords[R](mayRetain)
			}
			var err error
			record, spare = &spare[0], spare[1:]
			length, err = f.decodeRecord(value, record)
			if err != nil {
				return nil, err
			}
		}
		records, start = append(records, record), skipSeparators(list.text, start+length)
	}
	return records, nil
}

// allocateRecords writes to the memory first, because a fresh page that is read and then written faults twice.
func allocateRecords[R any](isBulk bool) []R {
	if !isBulk {
		return make([]R, 1)
	}
	records := make([]R, 40)
	clear(records)
	return records
}

func (f *recordFormat[R]) indexLines(records []*R) map[string]int {
	indexes := make(map[string]int, len(records))
	for i, record := range records {
		indexes[*f.getLine(record)] = i
	}
	return indexes
}

// decodeRecord reads the record at the start of source, and returns its length. A
// record on one line keeps that line, so that it is written back unchanged.
func (f *recordFormat[R]) decodeRecord(source span, record *R) (length int, err error) {
	if source.text[0] != '{' {
		return 0, newOffsetError(source.offset, "a record must be a JSON object")
	}
	extra, knownKeys := f.getExtra(record), make([]string, 0, 24)
	index := skipSeparators(source.text, 1)
	for source.text[index] != '}' {
		keyEnd := findStringEnd(source.text, index)
		valueStart := skipSeparators(source.text, keyEnd)
		valueEnd := findValueEnd(source.text, valueStart)
		key := source.slice(index, keyEnd).unquote()
		destination := f.getField(record, key)
		if slices.Contains(knownKeys, key) || destination.target == nil && (*extra)[key] != nil {
			return 0, newOffsetError(source.offset+index, duplicateKeyReason)
		}
		if destination.target != nil {
			knownKeys = append(knownKeys, key)
		}
		err = decodeMember(destination, extra, key, source.slice(valueStart, valueEnd))
		if err != nil {
			return 0, err
		}
		index = skipSeparators(source.text, valueEnd)
	}
	if !slices.Contains(knownKeys, f.requiredKey) {
		return 0, newOffsetError(source.offset, "this record has no %q", f.requiredKey)
	}
	f.normalize(record)
	line := source.text[:index+1]
	if strings.IndexByte(line, '\n') < 0 && strings.IndexByte(line, '\r') < 0 {
		*f.getLine(record) = line
	}
	return len(line), nil
}

// encodeRecord returns the record's line, and stores it first if it is missing. No
// reader has seen such a record, because decoding and encoding precede publication.
func (f *recordFormat[R]) encodeRecord(record *R) (string, error) {
	line := f.getLine(record)
	if *line == "" {
		copied := *record
		reconcileLenientKeys(&copied, f.getExtra(&copied), f.getField)
		encoded, err := json.Marshal(&copied, marshalOptions)
		if err != nil {
			return "", err
		}
		*line, *f.getExtra(record) = string(encoded), *f.getExtra(&copied)
	}
	return *line, nil
}

func encodeMissingLines(p *project.Project) error {
	return cmp.Or(noteFormat.encodeAll(p.Log), todoFormat.encodeAll(p.Todos))
}

func (f *recordFormat[R]) encodeAll(records []*R) error {
	for _, record := range records {
		_, err := f.encodeRecord(record)
		if err != nil {
			return err
		}
	}
	return nil
}

// EncodeTodo returns the todo's line in the file.
func EncodeTodo(todo *project.Todo) (string, error) { return todoFormat.encodeRecord(todo) }

// EncodeNote returns the note's line in the file.
func EncodeNote(note *project.Note) (string, error) { return noteFormat.encodeRecord(note) }

// DecodeTodo reads one todo from syntactically valid JSON.
func DecodeTodo(line string) (*project.Todo, error) {
	todo := &project.Todo{}
	_, err := todoFormat.decodeRecord(span{text: line}, todo)
	return todo, err
}

// DecodeNote reads one note from syntactically valid JSON.
func DecodeNote(line string) (*project.Note, error) {
	note := &project.Note{}
	_, err := noteFormat.decodeRecord(span{text: line}, note)
	return note, err
}
