package project

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
)

// Priority is low, medium or high. Any other value found in a file is kept, and sorts as medium.
type Priority string

// The priorities.
const (
	Low    Priority = "low"
	Medium Priority = "medium"
	High   Priority = "high"
)

// ListChoices returns the priorities that a caller may give.
func (Priority) ListChoices() []string { return []string{string(Low), string(Medium), string(High)} }

// GetRank returns 0 for the highest priority and 2 for the lowest.
func (p Priority) GetRank() int {
	switch p {
	case High:
		return 0
	case Low:
		return 2
	}
	return 1
}

// Status is a todo's state outside the workflow. [Graph.GetStatus] derives it.
type Status string

// The statuses.
const (
	StatusOpen       Status = "open"
	StatusInProgress Status = "in_progress"
	StatusDone       Status = "done"
	StatusCancelled  Status = "cancelled"
)

// IsCancelled reports whether the todo is done without having been carried out.
// Older versions keep the cancelled key when they reopen and complete a todo.
func (t *Todo) IsCancelled() bool { return t.Done && t.Cancelled != 0 && t.Cancelled == t.Completed }

// SetFinished marks a mutable todo as done or cancelled at a time, which must not be zero for the latter.
func (t *Todo) SetFinished(status Status, completed Time) {
	t.Done, t.Completed = true, completed
	t.Stage, t.Assignee, t.AskedFrom = "", "", ""
	if status == StatusCancelled {
		t.Cancelled = completed
	} else if t.IsCancelled() {
		t.Cancelled = 0
	}
}

// Stage is an open todo's state in the workflow. A todo in the queue stores none.
type Stage string

// The stages.
const (
	Backlog Stage = "backlog"
	Queue   Stage = "queue"
	Design  Stage = "design"
	Build   Stage = "build"
	Review  Stage = "review"
	Human   Stage = "human"
)

// Stages lists the stages in workflow order.
var Stages = []Stage{Backlog, Queue, Design, Build, Human, Review}

// UnmarshalText reads a stage from the file.
func (s *Stage) UnmarshalText(text []byte) error {
	stage := Stage(strings.ToLower(strings.TrimSpace(string(text))))
	if stage != "" && !slices.Contains(Stages, stage) {
		return fmt.Errorf("a stage must be one of %v", Stages)
	}
	*s = stage.toStored()
	return nil
}

func (s Stage) toStored() Stage {
	if s == Queue {
		return ""
	}
	return s
}

// Attachment is a small file stored in its todo, as text or as base64.
type Attachment struct {
	Name   string `json:"name" arg:"name,required"`
	Text   string `json:"text,omitzero" arg:"text"`
	Base64 string `json:"base64,omitzero" arg:"base64"`
	Extra  Extra  `json:",embed"`
}

// DecodeContent returns the attachment's bytes.
func (a Attachment) DecodeContent() ([]byte, error) {
	if a.Base64 == "" {
		return []byte(a.Text), nil
	}
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(a.Base64, "=\r\n"))
}

// GetSize returns the length of the content without decoding it.
func (a Attachment) GetSize() int {
	return len(a.Text) + base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(a.Base64, "=")))
}

// CollapseWhitespace joins the words of text with single spaces.
func CollapseWhitespace(text string) string { return strings.Join(strings.Fields(text), " ") }

// removeDuplicates returns a copy of values with only the first occurrence of each.
func removeDuplicates[V comparable](values []V) []V {
	seen := make(map[V]bool, len(values))
	return filterSlice(values, func(value V) bool {
		isNew := !seen[value]
		seen[value] = true
		return isNew
	})
}

// filterSlice returns the values that keep accepts, in a new slice that is nil if empty.
func filterSlice[V any](values []V, keep func(V) bool) []V {
	var kept []V
	for _, value := range values {
		if keep(value) {
			kept = append(kept, value)
		}
	}
	return kept
}

func removeValue[V comparable](values []V, removed V) []V {
	return filterSlice(values, func(value V) bool { return value != removed })
}
