package importer

import (
	"fmt"
	"slices"
	"strings"
)

// adjustment describes one kind of difference between a file and its import.
type adjustment string

const (
	invalidLine      adjustment = "Skipped lines that are not valid records"
	deletedIssue     adjustment = "Skipped tombstones of deleted issues"
	duplicateID      adjustment = "Gave a new id to records with a duplicate id"
	invalidID        adjustment = "Gave a new id to records with a missing or invalid id"
	duplicateEntity  adjustment = "Merged entities with the same name"
	missingEntity    adjustment = "Kept relations that name a missing entity"
	missingTitle     adjustment = "Used the id in place of a missing title"
	unknownStatus    adjustment = "Kept statuses with no equivalent as tags"
	unknownPriority  adjustment = "Replaced unknown priorities with medium"
	invalidTimestamp adjustment = "Dropped unreadable timestamps"
	danglingLink     adjustment = "Dropped links to records that are not in the file"
	selfLink         adjustment = "Dropped links from a record to itself"
	extraParent      adjustment = "Changed additional parents to related links"
	hierarchyBlocker adjustment = "Dropped blockers between a subtask and its own parent"
	longTitle        adjustment = "Shortened titles over the limit, and kept them whole in the description"
	longList         adjustment = "Moved tags and links over the limits to the text"
	longText         adjustment = "Continued texts over the limit in further notes"
	unknownMark      adjustment = "Imported items with an unknown mark as open"
	malformedItem    adjustment = `Found lines that look like items but are not Markdown items; check the indent and the "- [ ] "`
)

const maxExampleCount = 3

// adjustmentLog counts adjustments by kind, in order of first occurrence.
type adjustmentLog struct {
	entries []adjustmentEntry
}

type adjustmentEntry struct {
	kind     adjustment
	count    int
	examples []string
}

func (l *adjustmentLog) addExample(kind adjustment, example string) {
	index := slices.IndexFunc(l.entries, func(entry adjustmentEntry) bool { return entry.kind == kind })
	if index < 0 {
		index, l.entries = len(l.entries), append(l.entries, adjustmentEntry{kind: kind})
	}
	entry := &l.entries[index]
	entry.count++
	if len(entry.examples) < maxExampleCount {
		entry.examples = append(entry.examples, fmt.Sprintf("%.80s", strings.ReplaceAll(example, "\n", " ")))
	}
}

func (l *adjustmentLog) addLine(kind adjustment, lineNumber int) {
	l.addExample(kind, fmt.Sprintf("line %d", lineNumber))
}

func (l *adjustmentLog) formatWarnings() []string {
	var warnings []string
	for _, entry := range l.entries {
		examples := strings.Join(entry.examples, ", ")
		if entry.count > len(entry.examples) {
			examples += ", ..."
		}
		warnings = append(warnings, fmt.Sprintf("%s: %d (%s).", entry.kind, entry.count, examples))
	}
	return warnings
}
