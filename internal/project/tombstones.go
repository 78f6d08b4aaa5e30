package project

import (
	"cmp"
	"maps"
	"slices"
)

// Tombstone records the removal of a record from a synced project. A merge never deletes without one.
type Tombstone struct {
	ID      ID   `json:"id"`
	Created Time `json:"created,omitzero"`
	Deleted Time `json:"deleted"`
	Erased  Time `json:"erased,omitzero"`
	IsNote  bool `json:"note,omitzero"`
}

func (t Tombstone) getKey() recordKey { return recordKey{t.ID, t.Created, t.IsNote} }

type tombstoneSet map[recordKey]Tombstone

func newTombstoneSet(lists ...[]Tombstone) tombstoneSet {
	set := tombstoneSet{}
	for _, tombstone := range slices.Concat(lists...) {
		other := set[tombstone.getKey()]
		tombstone.Deleted, tombstone.Erased = max(tombstone.Deleted, other.Deleted), max(tombstone.Erased, other.Erased)
		set[tombstone.getKey()] = tombstone
	}
	return set
}

func (s tombstoneSet) toSortedList() []Tombstone {
	return slices.SortedFunc(maps.Values(s), func(a, b Tombstone) int {
		return cmp.Or(cmp.Compare(a.Deleted, b.Deleted), compareKeys(a.getKey(), b.getKey()))
	})
}

func (s tombstoneSet) collectTodoIDs() map[ID]bool {
	ids := map[ID]bool{}
	for key := range s {
		ids[key.id] = ids[key.id] || !key.isNote
	}
	return ids
}

func compareKeys(a, b recordKey) int {
	order := cmp.Or(cmp.Compare(a.created, b.created), cmp.Compare(a.id, b.id))
	switch {
	case order != 0 || a.isNote == b.isNote:
		return order
	case a.isNote:
		return 1
	}
	return -1
}

// RecordDeletions adds a tombstone to a mutable project for each record that only previous has.
func (p *Project) RecordDeletions(previous *Project, now Time) {
	added := slices.Concat(createTombstones(previous.Todos, p.Todos, now), createTombstones(previous.Log, p.Log, now))
	if added != nil {
		p.Tombstones = newTombstoneSet(p.Tombstones, added).toSortedList()
	}
}

func createTombstones[R Record[R]](before, after []R, now Time) []Tombstone {
	var tombstones []Tombstone
	for _, change := range diffRecords(before, after) {
		if change.After == nil {
			key := change.Before.getKey()
			tombstones = append(tombstones, Tombstone{key.id, key.created, now.ensureAfter(change.Before.GetLatestTime()), getErasedTime(change.Before), key.isNote})
		}
	}
	return tombstones
}

// RecordRestorations removes the tombstones of the records that a mutable project
// has again, and makes those records newer than their deletion.
func (p *Project) RecordRestorations() {
	set := newTombstoneSet(p.Tombstones)
	restoreRecords(p.Todos, set)
	restoreRecords(p.Log, set)
	if len(set) < len(p.Tombstones) {
		p.Tombstones = set.toSortedList()
	}
}

func restoreRecords[R Record[R]](records []R, tombstones tombstoneSet) {
	for i := 0; i < len(records) && len(tombstones) > 0; i++ {
		tombstone, isDeleted := tombstones[records[i].getKey()]
		if isDeleted && records[i].GetLatestTime() <= tombstone.Deleted {
			records[i] = cloneAsUpdated(records[i], tombstone.Deleted+millisecond)
		}
		delete(tombstones, records[i].getKey())
	}
}
