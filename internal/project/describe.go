package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// ChangeCounts are the numbers of records by what happened to them.
type ChangeCounts struct{ Added, Modified, Removed int }

// CountChanges classifies changes.
func CountChanges[R Record[R]](changes []RecordChange[R]) (counts ChangeCounts) {
	for _, change := range changes {
		switch {
		case change.Before == nil:
			counts.Added++
		case change.After == nil:
			counts.Removed++
		default:
			counts.Modified++
		}
	}
	return counts
}

// Describe summarizes the change in one line.
func (c Change) Describe() string {
	parts := slices.Concat(c.describeHeader(), describeRecords("todo", c.Todos, describeTodoChange), describeRecords("note", c.Notes, describeNoteChange))
	return CollapseWhitespace(cmp.Or(strings.Join(parts, ", "), "nothing"))
}

func (c Change) describeHeader() (parts []string) {
	switch {
	case c.Before == nil && c.After == nil:
		return nil
	case c.Before == nil:
		return []string{"started the project"}
	case c.After == nil:
		return []string{"removed the project"}
	}
	descriptions := map[string]string{
		"name":         fmt.Sprintf("renamed %q to %q", c.Before.Name, c.After.Name),
		"status":       fmt.Sprintf("set the status to %.40q", c.After.Status),
		"sign_off":     "turned sign-off " + map[bool]string{true: "on", false: "off"}[c.After.SignOff],
		"repositories": "changed the repository links",
		"extra":        "changed the project's other keys",
	}
	for _, field := range c.ListHeaderFields() {
		parts = append(parts, descriptions[field])
	}
	return removeValue(parts, "")
}

// describeRecords names a record that is the only one of its kind of change, and counts the others.
func describeRecords[R Record[R]](noun string, changes []RecordChange[R], describeOne func(RecordChange[R]) string) (parts []string) {
	for _, kind := range []struct {
		verb      string
		isMatched func(RecordChange[R]) bool
	}{
		{"deleted", func(change RecordChange[R]) bool { return change.After == nil }},
		{"added", func(change RecordChange[R]) bool { return change.Before == nil }},
		{"changed", func(change RecordChange[R]) bool { return change.Before != nil && change.After != nil }},
	} {
		matched := filterSlice(changes, kind.isMatched)
		switch {
		case len(matched) > 1:
			parts = append(parts, kind.verb+" "+FormatCount(len(matched), noun))
		case len(matched) == 1:
			parts = append(parts, kind.verb+" "+noun+" "+describeOne(matched[0]))
		}
	}
	return parts
}

func describeTodoChange(change RecordChange[*Todo]) string {
	todo := cmp.Or(change.After, change.Before)
	description := fmt.Sprintf("%s %s", todo.ID, quoteStart(todo.Title))
	if change.Before == nil || change.After == nil {
		return description
	}
	fields := change.ListFields()
	index := slices.Index(fields, "status")
	if index >= 0 {
		fields[index] = "now " + todo.describeStatus()
	}
	if change.IsMoved {
		fields = append(fields, "position")
	}
	if fields == nil {
		return description
	}
	return description + " (" + strings.Join(fields, ", ") + ")"
}

func describeNoteChange(change RecordChange[*Note]) string {
	note := cmp.Or(change.After, change.Before)
	return fmt.Sprintf("%s %s", note.ID, quoteStart(note.Text))
}

func quoteStart(text string) string {
	start := fmt.Sprintf("%.60s", text)
	if start != text {
		start += "…"
	}
	return `"` + start + `"`
}
