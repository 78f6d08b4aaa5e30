package datafile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json/v2"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"todo-context/internal/project"
)

// A large buffer needs few system calls, and the pool spares each write its allocation.
var bufferPool = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 256<<10) }}

// Encode writes the store with one record to a line. It copies unchanged
// projects and records as they were read, and encodes only the others.
func Encode(destination io.Writer, data *project.Data) error {
	w := fileWriter{Writer: bufferPool.Get().(*bufio.Writer)}
	defer bufferPool.Put(w.Writer)
	w.Reset(destination)
	fmt.Fprintf(w, "{\n  \"version\": %d,\n", Version)
	w.writeExtra("  ", data.Extra)
	w.writeStrings(`  "projects": {`)
	separator := "\n    "
	for _, entry := range data.Entries {
		w.writeStrings(separator, w.marshalValue(entry.Name), ": ", entry.Encoded)
		if entry.Encoded == "" {
			p, _ := entry.LoadProject() // it is in memory
			w.writeProject(*p)
		}
		separator = ",\n    "
	}
	w.writeStrings("\n  }\n}\n")
	return cmp.Or(w.err, w.Flush())
}

// EncodeToBytes is [Encode] into memory.
func EncodeToBytes(data *project.Data) ([]byte, error) {
	var buffer bytes.Buffer
	err := Encode(&buffer, data)
	return buffer.Bytes(), err
}

// fileWriter keeps the first error, as its bufio.Writer does.
type fileWriter struct {
	*bufio.Writer
	err error
}

func (w *fileWriter) writeStrings(parts ...string) {
	for _, part := range parts {
		_, _ = w.WriteString(part)
	}
}

func (w *fileWriter) marshalValue(value any) string {
	encoded, err := json.Marshal(value, marshalOptions)
	w.err = cmp.Or(w.err, err)
	return string(encoded)
}

func (w *fileWriter) writeMember(indent, key string, value any) {
	w.writeStrings(indent, w.marshalValue(key), ": ", w.marshalValue(value), ",\n")
}

func (w *fileWriter) writeExtra(indent string, extra project.Extra) {
	for _, key := range slices.Sorted(maps.Keys(extra)) {
		w.writeMember(indent, key, extra[key])
	}
}

func (w *fileWriter) writeProject(p project.Project) {
	const indent = "      "
	reconcileLenientKeys(&p, &p.Extra, getProjectField)
	w.writeStrings("{\n")
	w.writeMember(indent, "name", p.Label)
	w.writeMember(indent, "status", p.Status)
	if p.SignOff {
		w.writeMember(indent, "sign_off", true)
	}
	if p.Updated != 0 {
		w.writeMember(indent, "updated", p.Updated)
	}
	if len(p.Repositories) > 0 {
		w.writeMember(indent, "repositories", p.Repositories)
	}
	w.writeExtra(indent, p.Extra)
	if len(p.Tombstones) > 0 {
		w.writeStrings(indent, `"deleted": `)
		writeList(w, p.Tombstones, func(tombstone project.Tombstone) (string, error) { return w.marshalValue(tombstone), nil })
		w.writeStrings(",\n")
	}
	w.writeStrings(indent, `"context_log": `)
	writeList(w, p.Log, EncodeNote)
	w.writeStrings(",\n", indent, `"todos": `)
	writeList(w, p.Todos, EncodeTodo)
	w.writeStrings("\n    }")
}

func writeList[R any](w *fileWriter, records []R, encode func(R) (string, error)) {
	if len(records) == 0 {
		w.writeStrings("[]")
		return
	}
	separator := "[\n        "
	for _, record := range records {
		line, err := encode(record)
		w.err = cmp.Or(w.err, err)
		w.writeStrings(separator, line)
		separator = ",\n        "
	}
	w.writeStrings("\n      ]")
}
