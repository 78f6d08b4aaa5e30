package project

import (
	"cmp"
	"slices"
)

// Change is the difference between two states of one project.
type Change struct {
	Name string // after the change, unless the project was removed
	// Before and After are both nil if the header did not change. Otherwise nil means that there was no project.
	Before, After *Header
	Todos         []RecordChange[*Todo]
	Notes         []RecordChange[*Note]
}

// RecordChange is a record that was added (Before is nil), removed (After is nil), modified or moved.
type RecordChange[R any] struct {
	Before, After R
	Position
}

// Position locates a record that was added, removed or moved.
type Position struct {
	IsMoved    bool `json:"moved,omitzero"`
	OldIndex   int  `json:"old_index,omitzero"`
	NewIndex   int  `json:"new_index,omitzero"`
	PreviousID ID   `json:"previous_id,omitzero"` // its neighbours before the change
	NextID     ID   `json:"next_id,omitzero"`
}

// IsEmpty reports whether the two states are equal.
func (c Change) IsEmpty() bool {
	return c.Before == nil && c.After == nil && len(c.Todos)+len(c.Notes) == 0
}

// GetPreviousName returns the project's name before the change.
func (c Change) GetPreviousName() string {
	if c.Before != nil {
		return c.Before.Name
	}
	return c.Name
}

// DiffData returns the changes from before to after. It decodes only the projects whose encodings differ.
func DiffData(before, after *Data) ([]Change, error) {
	var changes []Change
	var removed, added []*Project
	for _, entry := range after.Entries {
		previous := before.GetEntry(entry.Name)
		if previous == entry || previous != nil && entry.Encoded != "" && previous.Encoded == entry.Encoded {
			continue
		}
		oldProject, oldErr := before.LoadProject(entry.Name)
		newProject, newErr := entry.LoadProject()
		switch {
		case oldErr != nil || newErr != nil:
			return nil, cmp.Or(oldErr, newErr)
		case oldProject == nil:
			added = append(added, newProject)
		default:
			changes = append(changes, DiffProjects(oldProject, newProject))
		}
	}
	for _, entry := range before.Entries {
		if after.GetEntry(entry.Name) == nil {
			oldProject, err := entry.LoadProject()
			if err != nil {
				return nil, err
			}
			removed = append(removed, oldProject)
		}
	}
	if len(removed) == 1 && len(added) == 1 && slices.Equal(removed[0].listKeys(), added[0].listKeys()) { // a rename
		changes, removed, added = append(changes, DiffProjects(removed[0], added[0])), nil, nil
	}
	for _, oldProject := range removed {
		changes = append(changes, DiffProjects(oldProject, nil))
	}
	for _, newProject := range added {
		changes = append(changes, DiffProjects(nil, newProject))
	}
	return slices.DeleteFunc(changes, Change.IsEmpty), nil
}

// DiffProjects returns the change from before to after, either of which may be nil. It ignores tombstones.
func DiffProjects(before, after *Project) Change {
	change := Change{Name: cmp.Or(after, before).Name}
	switch {
	case before == nil:
		change.After, before = &after.Header, &Project{}
	case after == nil:
		change.Before, after = &before.Header, &Project{}
	case !hasEqualFields(&before.Header, &after.Header):
		change.Before, change.After = &before.Header, &after.Header
	}
	change.Todos, change.Notes = diffRecords(before.Todos, after.Todos), diffRecords(before.Log, after.Log)
	return change
}

func diffRecords[R Record[R]](before, after []R) []RecordChange[R] {
	var changes []RecordChange[R]
	// matchPair reports whether two records have one identity, and records a modification.
	matchPair := func(oldIndex, newIndex int) bool {
		oldRecord, newRecord := before[oldIndex], after[newIndex]
		if oldRecord == newRecord || oldRecord.getKey() != newRecord.getKey() {
			return oldRecord == newRecord
		}
		if !isEqualRecord(oldRecord, newRecord) {
			changes = append(changes, RecordChange[R]{Before: oldRecord, After: newRecord})
		}
		return true
	}
	// Most writes leave a common prefix and suffix, which need no index.
	start, oldEnd, newEnd := 0, len(before), len(after)
	for start < min(oldEnd, newEnd) && matchPair(start, start) {
		start++
	}
	for start < min(oldEnd, newEnd) && matchPair(oldEnd-1, newEnd-1) {
		oldEnd, newEnd = oldEnd-1, newEnd-1
	}
	oldIndexes, newIndexes := indexPositions(before, start, oldEnd), indexPositions(after, start, newEnd)
	moved := map[recordKey]bool{}
	addChange := func(key recordKey) {
		changes = append(changes, newPositionChange(before, after, oldIndexes[key]-1, newIndexes[key]-1))
		moved[key] = true
	}
	for i, j := start, start; i < oldEnd || j < newEnd; {
		switch {
		case i < oldEnd && moved[before[i].getKey()]:
			i++
		case j < newEnd && moved[after[j].getKey()]:
			j++
		case i < oldEnd && newIndexes[before[i].getKey()] == 0:
			addChange(before[i].getKey())
		case oldIndexes[after[j].getKey()] == 0:
			addChange(after[j].getKey())
		case matchPair(i, j):
			i, j = i+1, j+1
		case newIndexes[before[i].getKey()]-j > oldIndexes[after[j].getKey()]-i: // the record that went further is the one that moved
			addChange(before[i].getKey())
		default:
			addChange(after[j].getKey())
		}
	}
	return changes
}

// indexPositions maps the keys of records[start:end] to their indexes plus one, so that zero means absent.
func indexPositions[R Record[R]](records []R, start, end int) map[recordKey]int {
	positions := make(map[recordKey]int, end-start)
	for i := start; i < end; i++ {
		positions[records[i].getKey()] = i + 1
	}
	return positions
}

// newPositionChange takes -1 for the index in a list that lacks the record.
func newPositionChange[R Record[R]](before, after []R, oldIndex, newIndex int) RecordChange[R] {
	change := RecordChange[R]{IsMoved: oldIndex >= 0 && newIndex >= 0, OldIndex: max(oldIndex, 0), NewIndex: max(newIndex, 0)}
	if newIndex >= 0 {
		change.After = after[newIndex]
	}
	if oldIndex >= 0 {
		change.Before = before[oldIndex]
	}
	if oldIndex > 0 {
		change.PreviousID = before[oldIndex-1].getKey().id
	}
	if oldIndex >= 0 && oldIndex+1 < len(before) {
		change.NextID = before[oldIndex+1].getKey().id
	}
	return change
}

// ReplayChange applies change to the exact state that it was computed from.
func (d *Data) ReplayChange(change Change) error {
	p, err := d.LoadProject(change.GetPreviousName())
	if err != nil {
		return err
	}
	d.RemoveProject(change.GetPreviousName())
	if change.Before != nil && change.After == nil {
		return nil
	}
	p = cmp.Or(p, NewProject(change.Name))
	d.PutProject(&Project{Header: *cmp.Or(change.After, &p.Header), Todos: replayRecords(p.Todos, change.Todos), Log: replayRecords(p.Log, change.Notes)})
	return nil
}

func replayRecords[R Record[R]](records []R, changes []RecordChange[R]) []R {
	replacements, insertions := map[recordKey]R{}, map[int]R{}
	for _, change := range changes {
		if change.Before != nil {
			replacements[change.Before.getKey()] = change.After
		}
		if change.IsMoved {
			replacements[change.Before.getKey()] = nil
		}
		if change.Before == nil || change.IsMoved {
			insertions[change.NewIndex] = change.After
		}
	}
	result := make([]R, 0, len(records)+len(insertions))
	appendInsertions := func() {
		for insertions[len(result)] != nil {
			result = append(result, insertions[len(result)])
		}
	}
	for _, record := range records {
		replacement, isChanged := replacements[record.getKey()]
		if isChanged {
			record = replacement
		}
		appendInsertions()
		if record != nil {
			result = append(result, record)
		}
	}
	appendInsertions()
	return result
}
