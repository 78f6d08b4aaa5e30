// Package importer converts the files of other tools, and Markdown checklists, to
// todos and notes. It does no I/O.
package importer

import (
	"encoding/json/jsontext"
	"errors"
	"strings"

	"todo-context/internal/project"
)

// Result is the content of a file: either Project or Checklist is set.
type Result struct {
	Project   *project.Project
	Checklist []project.ChecklistItem
	// Warnings has one line for each kind of adjustment.
	Warnings []string
}

// ErrUnrecognized means that the text has none of the formats.
var ErrUnrecognized = errors.New("unrecognized format: expected a data.json, a Markdown checklist (- [ ] Title), " +
	"beads' issues.jsonl, Task Master's tasks.json or the MCP memory server's memory.jsonl")

// Parse converts text, which is UTF-8 with "\n" line endings. Ids depend only on
// text. now stands in for a missing start or completion time.
func Parse(text string, now project.Time) (Result, error) {
	read := detectFormat(text)
	if read == nil {
		return parseChecklist(text)
	}
	b := newBuilder(now)
	err := read(b, text)
	if err != nil {
		return Result{}, err
	}
	return b.buildResult(), nil
}

// IsForeignJSON reports whether text opens like a file of beads, Task Master or the memory server.
func IsForeignJSON(text string) bool { return detectFormat(text) != nil }

// detectFormat returns the reader for the first JSON object in text, or nil. It accepts
// a truncated object, so that the format's reader reports the syntax error.
func detectFormat(text string) func(*builder, string) error {
	decoder := jsontext.NewDecoder(strings.NewReader(text), getDecodeOptions())
	var hasTasks, hasGraphType bool
	keys := map[string]bool{}
	for key := range iterateKeys(decoder) {
		keys[key] = true
		switch {
		case key == "projects":
			return nil
		case key == "tasks" && decoder.PeekKind() == '[':
			hasTasks = true
		case key == "type" && decoder.PeekKind() == '"':
			value, _ := decoder.ReadToken() // an error ends the iteration
			hasGraphType = value.String() == "entity" || value.String() == "relation"
		case decoder.PeekKind() == '{' && !keys["title"]:
			for nestedKey := range iterateKeys(decoder) {
				hasTasks = hasTasks || nestedKey == "tasks" && decoder.PeekKind() == '['
			}
		}
	}
	switch {
	case hasGraphType:
		return readMemory
	case hasTasks:
		return readTaskMaster
	case keys["id"] && keys["title"], keys["_type"], keys["_schema"]:
		return readBeads
	}
	return nil
}
