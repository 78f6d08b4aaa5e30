package project

import (
	"cmp"
	"maps"
	"slices"
)

// SourceKey is the unknown key in which an importer identifies a record that has no
// creation time, so that a second import recognizes it after it was edited.
const SourceKey = "imported_from"

// AbsorbProject adds every record of another project of the same store.
func (e *Editor) AbsorbProject(source *Project) {
	e.SignOff = e.SignOff || source.SignOff
	for _, link := range source.Repositories {
		e.AddRepository(link)
	}
	e.addRecords(source, func(_, _ *Todo) bool { return false }, func(_, _ *Note) bool { return false })
}

// ImportProject adds the records of source that are not here yet. One that was
// changed or erased here since an earlier import stays as it is.
func (e *Editor) ImportProject(source *Project) {
	if e.IsEmpty() {
		e.Status, e.SignOff, e.Updated = source.Status, e.SignOff || source.SignOff, max(e.Updated, source.Updated)
	}
	e.addRecords(source, isSameTodo, isSameNote)
}

func isSameTodo(ours, theirs *Todo) bool {
	isRetitled := ours.Updated != theirs.Updated && ours.Created != 0 // without a time, an id such as "1" proves nothing
	return hasSameSource(ours.Extra, theirs.Extra) ||
		ours.Created == theirs.Created && (ours.Title == theirs.Title || ours.Title == ErasedText || ours.Erased != theirs.Erased || isRetitled)
}

func isSameNote(ours, theirs *Note) bool {
	return hasSameSource(ours.Extra, theirs.Extra) ||
		ours.Timestamp == theirs.Timestamp && (ours.Text == theirs.Text || ours.Text == ErasedText || ours.Erased != theirs.Erased)
}

func hasSameSource(ours, theirs Extra) bool {
	return ours[SourceKey] != nil && slices.Equal(ours[SourceKey], theirs[SourceKey])
}

// addRecords gives a derived id to a record whose id is in use, and updates the links to it.
func (e *Editor) addRecords(source *Project, isSameTodo func(ours, theirs *Todo) bool, isSameNote func(ours, theirs *Note) bool) {
	usedIDs := map[ID]bool{}
	for id := range e.iterateIDs(true, true) {
		usedIDs[id] = true
	}
	todos, todoIDs := selectNewRecords(e.Todos, source.Todos, usedIDs, isSameTodo)
	notes, noteIDs := selectNewRecords(e.Log, source.Log, usedIDs, isSameNote)
	for _, todo := range todos {
		e.Todos = append(e.Todos, todo.mapIDs(func(id ID) ID { return todoIDs[id] }))
	}
	needsSorting := len(e.Log) > 0 && len(notes) > 0
	for _, note := range notes {
		e.Log = append(e.Log, note.mapIDs(func(id ID) ID { return noteIDs[id] }, func(id ID) ID { return cmp.Or(todoIDs[id], id) }))
	}
	if needsSorting {
		e.Log = sortByTimestamp(e.Log)
	}
	e.Extra = CombineExtra(e.Extra, source.Extra)
	if len(todos) > 0 {
		e.dropCyclesWithWarnings()
	}
}

func (e *Editor) dropCyclesWithWarnings() {
	droppedLinks := e.dropCycles(e.original)
	if len(droppedLinks) > maxWarnings {
		e.addWarning("%d links would close a cycle, and were dropped. The first few follow.", len(droppedLinks))
	}
	for _, dropped := range droppedLinks {
		e.addWarning("%s", dropped.describeDrop())
	}
}

// selectNewRecords returns the records of theirs that ours lacks, and the id here of each of theirs.
func selectNewRecords[R Record[R]](ours, theirs []R, usedIDs map[ID]bool, isSame func(ours, theirs R) bool) (added []R, newIDs map[ID]ID) {
	oursByID, newIDs := make(map[ID]R, len(ours)), make(map[ID]ID, len(theirs))
	for _, record := range ours {
		oursByID[record.getKey().id] = record
	}
	for _, record := range theirs {
		key := record.getKey()
		id := key.id
		isPresent := func() bool { return oursByID[id] != nil && isSame(oursByID[id], record) }
		for attempt := 0; usedIDs[id] && !isPresent(); attempt++ {
			id = DeriveID(key.created, string(key.id), attempt)
		}
		if !usedIDs[id] {
			added = append(added, record)
		}
		newIDs[key.id], usedIDs[id] = id, true
	}
	return added, newIDs
}

// mapIDs returns a copy with its id and links translated. A link that translates to "" is dropped.
func (t *Todo) mapIDs(translate func(ID) ID) *Todo {
	translateAll := func(ids []ID) []ID {
		var translated []ID
		for _, id := range ids {
			translated = append(translated, translate(id))
		}
		return removeValue(translated, "")
	}
	mapped := t.clone()
	mapped.ID, mapped.ParentID, mapped.BlockedBy, mapped.Related = translate(t.ID), translate(t.ParentID), translateAll(t.BlockedBy), translateAll(t.Related)
	return mapped
}

func (n *Note) mapIDs(translateNote, translateTodo func(ID) ID) *Note {
	mapped := n.clone()
	mapped.ID, mapped.Supersedes, mapped.TodoID = translateNote(n.ID), translateNote(n.Supersedes), translateTodo(n.TodoID)
	return mapped
}

// CombineExtra returns the unknown keys of both. Where both have a key, ours wins.
func CombineExtra(ours, theirs Extra) Extra {
	if len(theirs) == 0 {
		return ours
	}
	combined := maps.Clone(theirs)
	maps.Copy(combined, ours)
	return combined
}

// ChecklistItem is a task of a checklist, which has no id.
type ChecklistItem struct {
	Title       string
	Description string
	Status      Status // open if empty
	Tags        []string
	ParentIndex int // of the earlier item that it is nested in, or -1
}

// ImportChecklist adds the items that are not here yet. An item is here if a
// todo, open or done, has its title and its parent.
func (e *Editor) ImportChecklist(items []ChecklistItem) error {
	type itemKey struct {
		parentID ID
		title    string
	}
	if len(items) == 0 {
		return nil
	}
	unmatched := map[itemKey][]ID{}
	for _, todo := range e.Todos {
		key := itemKey{todo.ParentID, CollapseWhitespace(todo.Title)}
		unmatched[key] = append(unmatched[key], todo.ID)
	}
	ids := e.generateIDs(len(items))
	for i, item := range items {
		key := itemKey{title: CollapseWhitespace(item.Title)}
		if item.ParentIndex >= 0 {
			key.parentID = ids[item.ParentIndex]
		}
		if len(unmatched[key]) > 0 {
			ids[i], unmatched[key] = unmatched[key][0], unmatched[key][1:]
			continue
		}
		todo := e.appendTodo(ids[i])
		todo.ParentID, todo.Tags = key.parentID, NormalizeTags(item.Tags)
		err := e.applyFields(todo, TodoFields{Title: key.title, Description: item.Description})
		if err != nil {
			return NewError(AsError(err).Code, "the item %.40q cannot be imported: its %v; after a blank line, the rest of an item is its description", key.title, err)
		}
		switch item.Status {
		case StatusInProgress:
			todo.Started = e.now
		case StatusDone, StatusCancelled:
			todo.SetFinished(item.Status, e.now)
		}
	}
	return nil
}
