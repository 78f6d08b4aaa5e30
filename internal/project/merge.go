package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// merger holds the state of one [MergeProjects].
type merger struct {
	tombstones tombstoneSet
	// disputedParents has the two parents of each conflict over a parent. It is no conflict if one of them is deleted.
	disputedParents map[*Note][]ID
	conflictNotes   []*Note
}

// MergeProjects returns the three-way merge of two copies of a project. base is
// nil if they have no known common state. Apart from the name and the repository
// links, which come from ours, the result is the same whichever side is ours.
func MergeProjects(base, ours, theirs *Project) *Project {
	base, ours, theirs = separateIDs(cmp.Or(base, NewProject(ours.Name)), ours, theirs)
	m := &merger{tombstones: newTombstoneSet(base.Tombstones, ours.Tombstones, theirs.Tombstones), disputedParents: map[*Note][]ID{}}
	todos := mergeRecords(m, base.Todos, ours.Todos, theirs.Todos, &Todo{Priority: Medium})
	notes := mergeRecords(m, base.Log, ours.Log, theirs.Log, &Note{})
	headers := eraseMergedStatuses(notes, base, ours, theirs)
	merged := &Project{Header: m.mergeHeaders(headers[0], headers[1], headers[2], notes)}
	merged.Todos = mergeOrder(base.Todos, ours.Todos, theirs.Todos, todos)
	merged.Log = mergeOrder(sortByTimestamp(base.Log), sortByTimestamp(ours.Log), sortByTimestamp(theirs.Log), notes)
	merged.Tombstones = m.tombstones.toSortedList()

	deletedIDs := m.tombstones.collectTodoIDs()
	isDeletedTodo := func(id ID) bool { return deletedIDs[id] }
	merged.removeLinks(isDeletedTodo, func(index int) *Todo {
		merged.Todos[index] = merged.Todos[index].clone()
		return merged.Todos[index]
	})
	for _, dropped := range merged.dropCycles(base) {
		m.addConflictNote(dropped.owner.ID, dropped.owner.GetLatestTime(), dropped.describeDrop())
	}
	merged.Log = sortByTimestamp(m.appendConflictNotes(merged.Log, isDeletedTodo))
	merged.eraseConflictNotes()
	outdateInputs(merged.Todos, slices.Concat(ours.Todos, theirs.Todos))
	outdateInputs(merged.Log, slices.Concat(ours.Log, theirs.Log))
	return merged
}

// outdateInputs makes each merged record newer than the inputs that it differs from. Otherwise a backup of one would count as an edit.
func outdateInputs[R Record[R]](merged, inputs []R) {
	positions := indexPositions(merged, 0, len(merged))
	for _, input := range inputs {
		i := positions[input.getKey()] - 1
		if i >= 0 && merged[i].GetLatestTime() == input.GetLatestTime() && !isEqualRecord(merged[i], input) {
			merged[i] = cloneAsUpdated(merged[i], input.GetLatestTime()+millisecond)
		}
	}
}

func sortByTimestamp(notes []*Note) []*Note {
	return slices.SortedStableFunc(slices.Values(notes), func(a, b *Note) int { return cmp.Compare(a.Timestamp, b.Timestamp) })
}

func (m *merger) mergeHeaders(base, ours, theirs Header, notes map[recordKey]*Note) Header {
	local, order := ours, cmp.Compare(ours.Updated, theirs.Updated)
	for _, side := range []*Header{&ours, &theirs} {
		if side.Updated < base.Updated {
			side.Status, side.SignOff = base.Status, base.SignOff
		}
		side.Name, side.Label, side.Repositories = base.Name, base.Label, base.Repositories
	}
	if order > 0 && strings.Contains(ours.Status, ErasedText) {
		theirs.Status = ours.Status
	} else if order < 0 && strings.Contains(theirs.Status, ErasedText) {
		ours.Status = theirs.Status
	}
	ours.Updated = max(base.Updated, ours.Updated, theirs.Updated)
	for _, conflict := range mergeFields(&base, &ours, &theirs, order) {
		// The note that set a status keeps it already, and erasing that note would miss a copy.
		if !slices.ContainsFunc(slices.Collect(maps.Values(notes)), func(note *Note) bool { return conflict.lostValue == note.Status }) {
			m.addConflictNote("", ours.Updated, conflict.describe("the project's"))
		}
	}
	ours.Name, ours.Label, ours.Repositories = local.Name, local.Label, local.Repositories
	return ours
}

// mergeRecords returns the surviving records by key. emptyRecord replaces a missing base.
func mergeRecords[R Record[R]](m *merger, base, ours, theirs []R, emptyRecord R) map[recordKey]R {
	baseByKey, oursByKey, theirsByKey := indexByKey(base), indexByKey(ours), indexByKey(theirs)
	merged := make(map[recordKey]R, len(ours))
	for _, record := range slices.Concat(ours, theirs, base) {
		key := record.getKey()
		_, isMerged := merged[key]
		if isMerged {
			continue
		}
		baseRecord := baseByKey[key]
		ourRecord, theirRecord := selectCurrent(baseRecord, oursByKey[key]), selectCurrent(baseRecord, theirsByKey[key])
		record = mergeRecord(m, baseRecord, emptyRecord, cmp.Or(ourRecord, theirRecord), cmp.Or(theirRecord, ourRecord))
		merged[key] = applyTombstone(m.tombstones, baseRecord, record)
	}
	return merged
}

// selectCurrent returns base for a record that is absent or older, as after a backup was restored.
func selectCurrent[R Record[R]](base, record R) R {
	if record == nil || base != nil && record.GetLatestTime() < base.GetLatestTime() {
		return base
	}
	return record
}

func mergeRecord[R Record[R]](m *merger, base, emptyRecord, ours, theirs R) R {
	if isEqualRecord(ours, theirs) {
		return ours
	}
	base, ours, theirs = reconcileErasures(base, ours, theirs)
	latest, merged := max(ours.GetLatestTime(), theirs.GetLatestTime()), ours.clone()
	order := cmp.Compare(ours.GetLatestTime(), theirs.GetLatestTime())
	var conflicts []fieldConflict
	if base == nil {
		base = emptyRecord.clone()
		if order < 0 {
			conflicts = assumeCleared(base, ours, theirs, true)
		} else if order > 0 {
			conflicts = assumeCleared(base, theirs, ours, false)
		}
	}
	for _, conflict := range append(conflicts, mergeFields(base, merged, theirs, order)...) {
		winner, loser := ours, theirs
		if conflict.isOursLost {
			winner, loser = theirs, ours
		}
		m.recordConflict(conflict, winner, loser, loser.GetLatestTime())
	}
	updated, _ := merged.getTimes()
	theirUpdated, _ := theirs.getTimes()
	*updated = max(*updated, *theirUpdated)
	if merged.GetLatestTime() < latest { // the later completion time lost a conflict
		*updated = latest
	}
	return merged
}

// applyTombstone returns nil if the record is deleted. An edit beats a deletion, and removes the tombstone.
func applyTombstone[R Record[R]](tombstones tombstoneSet, base, record R) R {
	tombstone, isDeleted := tombstones[record.getKey()]
	if !isDeleted {
		return record
	}
	isEdited := base != nil && (record.GetLatestTime() > base.GetLatestTime() || !hasEqualFields(record, base) && !containsErasedText(base))
	if !isEdited && record.GetLatestTime() <= tombstone.Deleted {
		tombstone.Erased = max(tombstone.Erased, getErasedTime(record))
		tombstones[record.getKey()] = tombstone
		return nil
	}
	delete(tombstones, record.getKey())
	if record.GetLatestTime() <= tombstone.Deleted {
		record = cloneAsUpdated(record, tombstone.Deleted+millisecond)
	}
	if getErasedTime(record) < tombstone.Erased {
		record = record.clone()
		record.blankText()
		_, erased := record.getTimes()
		*erased = tombstone.Erased
	}
	return record
}

// separateIDs handles different records that share an id: in every copy, all but the oldest get a derived id.
func separateIDs(base, ours, theirs *Project) (_, _, _ *Project) {
	type idKey struct {
		id     ID
		isNote bool
	}
	oldest, hasCollision := make(map[idKey]Time, len(ours.Todos)+len(ours.Log)), false
	copies := []*Project{base, ours, theirs}
	for _, p := range copies {
		for _, key := range p.listKeys() {
			created, isKnown := oldest[idKey{key.id, key.isNote}]
			hasCollision = hasCollision || isKnown && created != key.created
			if !isKnown || key.created < created {
				oldest[idKey{key.id, key.isNote}] = key.created
			}
		}
	}
	for i := 0; i < len(copies) && hasCollision; i++ {
		p, newIDs := copies[i].Clone(), map[idKey]ID{}
		for _, key := range p.listKeys() {
			if key.created != oldest[idKey{key.id, key.isNote}] {
				newIDs[idKey{key.id, key.isNote}] = DeriveID(key.created, string(key.id), 0)
			}
		}
		translateTodo := func(id ID) ID { return cmp.Or(newIDs[idKey{id, false}], id) }
		for j, todo := range p.Todos {
			p.Todos[j] = todo.mapIDs(translateTodo)
		}
		for j, note := range p.Log {
			p.Log[j] = note.mapIDs(func(id ID) ID { return cmp.Or(newIDs[idKey{id, true}], id) }, translateTodo)
		}
		p.Tombstones = slices.Clone(p.Tombstones)
		for j, tombstone := range p.Tombstones {
			if tombstone.Created != oldest[idKey{tombstone.ID, tombstone.IsNote}] {
				p.Tombstones[j].ID = DeriveID(tombstone.Created, string(tombstone.ID), 0)
			}
		}
		copies[i] = p
	}
	return copies[0], copies[1], copies[2]
}

func (p *Project) listKeys() []recordKey {
	keys := make([]recordKey, 0, len(p.Todos)+len(p.Log)+len(p.Tombstones))
	for _, todo := range p.Todos {
		keys = append(keys, todo.getKey())
	}
	for _, note := range p.Log {
		keys = append(keys, note.getKey())
	}
	for _, tombstone := range p.Tombstones {
		keys = append(keys, tombstone.getKey())
	}
	return keys
}
