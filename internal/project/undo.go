package project

import (
	"cmp"
	"container/list"
	"fmt"
	"slices"
)

// UndoConflict is the error for a field that has changed again since the change that is being undone.
type UndoConflict struct {
	RecordID ID     // empty for the project's header
	Field    string // empty if the record has been removed
}

func (c *UndoConflict) Error() string {
	switch {
	case c.RecordID == "" && c.Field == "":
		return "the project was removed"
	case c.RecordID == "":
		return fmt.Sprintf("the project's %s was changed", c.Field)
	case c.Field == "":
		return fmt.Sprintf("%s was removed", c.RecordID)
	}
	return fmt.Sprintf("the %s of %s was changed", c.Field, c.RecordID)
}

// IsCausedBy reports whether change touched the field in conflict.
func (c *UndoConflict) IsCausedBy(change Change) bool {
	if c.RecordID == "" {
		return change.Before != nil && (change.After == nil || slices.Contains(listChangedFields(change.Before, change.After), c.Field))
	}
	return touchesField(change.Todos, c) || touchesField(change.Notes, c)
}

func touchesField[R Record[R]](changes []RecordChange[R], conflict *UndoConflict) bool {
	return slices.ContainsFunc(changes, func(change RecordChange[R]) bool {
		return cmp.Or(change.Before, change.After).getKey().id == conflict.RecordID &&
			(change.Before == nil || change.After == nil || slices.Contains(change.ListFields(), conflict.Field))
	})
}

// ListFields names the fields in which a modified record differs.
func (c RecordChange[R]) ListFields() []string { return listChangedFields(c.Before, c.After) }

// ListScalarFields names the fields of records that the change replaced whole. Changes to one set can be undone separately.
func (c Change) ListScalarFields() []UndoConflict {
	return slices.Concat(listScalarFields(c.Todos), listScalarFields(c.Notes))
}

func listScalarFields[R Record[R]](changes []RecordChange[R]) (fields []UndoConflict) {
	for _, change := range changes {
		if change.Before == nil || change.After == nil {
			continue
		}
		for _, group := range listChangedGroups(change.Before, change.After) {
			if group.isScalar {
				fields = append(fields, UndoConflict{change.After.getKey().id, group.name})
			}
		}
	}
	return fields
}

// ListHeaderFields names the fields in which a modified header differs.
func (c Change) ListHeaderFields() []string { return listChangedFields(c.Before, c.After) }

// UndoChange reverses change, and keeps later changes to other fields. With
// keepTimes the restored records stay as old as they were, so that they lose the next merge.
func (e *Editor) UndoChange(change Change, keepTimes bool) (err error) {
	err = e.undoHeader(change, keepTimes)
	if err != nil {
		return err
	}
	e.Todos, err = undoRecords(e.Todos, change.Todos, e.now, keepTimes)
	if err != nil {
		return err
	}
	e.Log, err = undoRecords(e.Log, change.Notes, e.now, keepTimes)
	if err != nil {
		return err
	}
	removedIDs := map[ID]bool{}
	for _, todoChange := range change.Todos {
		if todoChange.Before == nil {
			removedIDs[todoChange.After.ID] = true
		}
	}
	for _, todo := range e.Todos {
		delete(removedIDs, todo.ID)
	}
	e.removeLinks(func(id ID) bool { return removedIDs[id] }, e.modifyTodoAt)
	e.dropCyclesWithWarnings()
	if keepTimes {
		todos, notes := indexByKey(e.Todos), indexByKey(e.Log)
		e.Tombstones = filterSlice(e.Tombstones, func(tombstone Tombstone) bool {
			return todos[tombstone.getKey()] == nil && notes[tombstone.getKey()] == nil
		})
	}
	if len(change.CollectPrevious().collectErasedTimes()) > 0 {
		e.addWarning("Text that was erased is not restored.")
	}
	return nil
}

func (e *Editor) undoHeader(change Change, keepTimes bool) error {
	if change.Before == nil && change.After == nil {
		return nil
	}
	empty := &NewProject(change.Name).Header
	before, after := *cmp.Or(change.Before, empty), *cmp.Or(change.After, empty)
	if change.Before == nil {
		before.Repositories = after.Repositories // a project that has gained records since stays linked
	}
	previous := e.Header
	conflicts := mergeFields(&after, &e.Header, &before, 1)
	if conflicts != nil {
		return &UndoConflict{Field: conflicts[0].name}
	}
	if keepTimes {
		e.Updated = before.Updated
	} else if e.Status != previous.Status || e.SignOff != previous.SignOff {
		e.Updated = e.now.ensureAfter(e.Updated)
	}
	return nil
}

func undoRecords[R Record[R]](records []R, changes []RecordChange[R], now Time, keepTimes bool) ([]R, error) {
	if len(changes) == 0 {
		return records, nil
	}
	ordered, elements := list.New(), make(map[ID]*list.Element, len(records))
	for _, record := range records {
		elements[record.getKey().id] = ordered.PushBack(record)
	}
	var insertions []RecordChange[R]
	for _, change := range changes {
		key := cmp.Or(change.Before, change.After).getKey()
		var current R
		if elements[key.id] != nil && elements[key.id].Value.(R).getKey() == key {
			current = elements[key.id].Value.(R)
		}
		restored, err := undoRecord(change, current, now, keepTimes)
		if err != nil {
			return nil, err
		}
		if current != nil && restored != nil && !change.IsMoved {
			elements[key.id].Value = restored
			continue
		}
		if current != nil {
			ordered.Remove(elements[key.id])
			delete(elements, key.id)
		}
		if restored != nil {
			insertions = append(insertions, RecordChange[R]{After: restored, Position: change.Position})
		}
	}
	slices.SortFunc(insertions, func(a, b RecordChange[R]) int { return a.OldIndex - b.OldIndex })
	for _, insertion := range insertions {
		id := insertion.After.getKey().id
		if elements[id] != nil {
			return nil, &UndoConflict{RecordID: id, Field: "id"}
		}
		elements[id] = insertAtPosition(ordered, elements, insertion.After, insertion.Position)
	}
	result := make([]R, 0, ordered.Len())
	for element := ordered.Front(); element != nil; element = element.Next() {
		result = append(result, element.Value.(R))
	}
	return result, nil
}

// undoRecord returns what replaces current, which is nil if the record is absent, as is the result.
func undoRecord[R Record[R]](change RecordChange[R], current R, now Time, keepTimes bool) (restored R, err error) {
	id := cmp.Or(change.Before, change.After).getKey().id
	switch {
	case change.Before == nil && current != nil:
		changedFields := listChangedFields(change.After, current)
		if changedFields != nil {
			return nil, &UndoConflict{RecordID: id, Field: changedFields[0]}
		}
		return nil, nil
	case change.Before == nil || change.After == nil && current != nil: // already reversed
		return current, nil
	case change.After == nil:
		restored = change.Before
	case current == nil:
		return nil, &UndoConflict{RecordID: id}
	default:
		restored = current.clone()
		conflicts := mergeFields(change.After, restored, change.Before, 1)
		if conflicts != nil {
			return nil, &UndoConflict{RecordID: id, Field: conflicts[0].name}
		}
	}
	switch {
	case !keepTimes:
		return cloneAsUpdated(restored, now.ensureAfter(cmp.Or(current, restored).GetLatestTime())), nil
	case hasEqualFields(restored, change.Before) && getErasedTime(restored) == getErasedTime(change.Before):
		return change.Before, nil
	}
	return restored, nil
}

// insertAtPosition prefers the record's old neighbours, because later changes shift its index.
func insertAtPosition(ordered *list.List, elements map[ID]*list.Element, record any, position Position) *list.Element {
	if elements[position.PreviousID] != nil {
		return ordered.InsertAfter(record, elements[position.PreviousID])
	}
	next := elements[position.NextID]
	if next == nil && position.OldIndex < ordered.Len() {
		next = ordered.Front()
		for range position.OldIndex {
			next = next.Next()
		}
	}
	if next == nil {
		return ordered.PushBack(record)
	}
	return ordered.InsertBefore(record, next)
}
