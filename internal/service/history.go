package service

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"todo-context/internal/atomicfile"
	"todo-context/internal/history"
	"todo-context/internal/project"
)

// ChangeInfo describes one entry of the history.
type ChangeInfo struct {
	ID             project.ID   `json:"id"`
	Timestamp      project.Time `json:"timestamp"`
	Author         string       `json:"author"`
	Operation      string       `json:"operation"`
	Summary        string       `json:"summary"`
	IsUndone       bool         `json:"undone,omitzero"`
	IsIrreversible bool         `json:"irreversible,omitzero"`
}

// HistoryRequest pages through the changes of a project, or of all for "*".
type HistoryRequest struct {
	ProjectRequest
	Limit  int `arg:"limit"` // 0 is no limit
	Offset int `arg:"offset"`
}

// History is a page of changes, newest first.
type History struct {
	ProjectName string       `json:"project"`
	Changes     []ChangeInfo `json:"changes"`
	HasMore     bool         `json:"more,omitzero"`
}

// GetHistory lists a project's changes. Unless the service is read-only, it first records an external change.
func (s *Service) GetHistory(ctx context.Context, request HistoryRequest) (History, error) {
	logState, _ := atomicfile.StatFile(s.getHistory().GetPath()) // an unreadable history is an empty one
	if !s.options.ReadOnly && logState.Exists() {
		_, _ = s.store.UpdateData(ctx, func(tx *Tx) error { // the recorded changes can be listed even if this fails
			s.followExternalChange(tx)
			return nil
		})
	}
	sc, err := s.beginRead(&request)
	if err != nil {
		return History{}, err
	}
	result := History{ProjectName: project.AllProjects}
	if s.options.IsPinned || cmp.Or(request.Project, s.options.Project) != project.AllProjects {
		result.ProjectName, err = sc.resolveName(request.Project)
	}
	if err != nil {
		return History{}, err
	}
	skippedCount := 0
	for change := range sc.walkHistory() {
		change = change.restrictTo(result.ProjectName)
		switch {
		case !change.isRelevant():
		case skippedCount < request.Offset:
			skippedCount++
		case len(result.Changes) == cmp.Or(request.Limit, math.MaxInt):
			result.HasMore = true
			return result, nil
		default:
			result.Changes = append(result.Changes, change.describe())
		}
	}
	return result, nil
}

// recordedChange is an entry of the history, as it relates to the store of today.
type recordedChange struct {
	*history.Entry
	changes      []project.Change
	currentNames []string // of each change's project
	isUnknown    bool     // its records cannot be read
	isUndone     bool
}

// walkHistory yields the entries newest first, with only the visible projects' changes.
func (sc *scope) walkHistory() iter.Seq[recordedChange] {
	return func(yield func(recordedChange) bool) {
		undoneIDs, laterNames := map[project.ID]bool{}, map[string]string{}
		for entry := range sc.getHistory().ReadEntries() {
			changes, err := entry.DecodeChanges()
			recorded := recordedChange{Entry: entry, isUnknown: err != nil, isUndone: undoneIDs[entry.ID]}
			for _, change := range changes {
				name := cmp.Or(laterNames[change.Name], change.Name)
				if sc.isVisible(name) {
					recorded.changes, recorded.currentNames = append(recorded.changes, change), append(recorded.currentNames, name)
				}
				if change.GetPreviousName() != change.Name {
					delete(laterNames, change.Name)
					laterNames[change.GetPreviousName()] = name
				}
			}
			for _, id := range entry.UndoneIDs {
				undoneIDs[id] = undoneIDs[id] || !recorded.isUndone
			}
			if !yield(recorded) {
				return
			}
		}
	}
}

func (c recordedChange) isRelevant() bool { return c.isUnknown || len(c.changes) > 0 }

func (c recordedChange) restrictTo(projectName string) recordedChange {
	restricted := c
	restricted.changes, restricted.currentNames = nil, nil
	for i, name := range c.currentNames {
		if projectName == project.AllProjects || project.IsSameName(name, projectName) {
			restricted.changes, restricted.currentNames = append(restricted.changes, c.changes[i]), append(restricted.currentNames, name)
		}
	}
	return restricted
}

func (c recordedChange) describe() ChangeInfo {
	var parts []string
	for _, change := range c.changes {
		parts = append(parts, change.Describe())
		if len(c.changes) > 1 {
			parts[len(parts)-1] += " in " + change.Name
		}
	}
	summary := strings.Join(parts, "; ")
	if c.isUnknown {
		summary = "changed the file; " + history.ErrUnknownChanges.Error()
	}
	return ChangeInfo{c.ID, c.Timestamp, cmp.Or(c.Author, "unknown"), c.Operation, summary, c.isUndone, c.IsIrreversible || c.isUnknown}
}

// warnOfExternalRemovals reports records that a change outside the program removed.
func (sc *scope) warnOfExternalRemovals(entry *history.Entry, op operation) {
	if entry == nil || op.name == history.OperationUndo {
		return
	}
	changes, _ := entry.DecodeChanges() // unknown changes have nothing to report
	changes = slices.DeleteFunc(changes, func(change project.Change) bool { return !sc.isVisible(change.Name) })
	todoCount, noteCount := 0, 0
	for _, change := range changes {
		todoCount, noteCount = todoCount+project.CountChanges(change.Todos).Removed, noteCount+project.CountChanges(change.Notes).Removed
	}
	if todoCount+noteCount > 0 {
		sc.addWarning("A change made outside todo-context removed %s (%s). To bring them back, the user can run: %s",
			project.FormatCount(todoCount+noteCount, "record"), formatRecordCounts(todoCount, noteCount), sc.formatCommand(fmt.Sprint("undo ", entry.ID)))
	}
}
