package project

import (
	"cmp"
	"maps"
	"slices"
)

// ErasedTimes holds when records were erased.
type ErasedTimes map[recordKey]Time

// FindNewErasures returns the erasures that current has and previous lacks. Either may be nil.
func FindNewErasures(previous, current *Project) ErasedTimes {
	knownTimes, times := cmp.Or(previous, &Project{}).collectErasedTimes(), cmp.Or(current, &Project{}).collectErasedTimes()
	maps.DeleteFunc(times, func(key recordKey, erased Time) bool { return erased <= knownTimes[key] })
	return times
}

// NewReceivedErasure returns nil if times is empty. The text comes from merged, which has both sides' erasures.
func NewReceivedErasure(times ErasedTimes, merged *Project) *Erasure {
	if len(times) == 0 {
		return nil
	}
	x := &Erasure{receivedTodos: map[recordKey]*Todo{}, receivedNotes: map[recordKey]*Note{}}
	todos, notes, deleted := indexByKey(merged.Todos), indexByKey(merged.Log), map[recordKey]bool{}
	for key, erased := range times {
		switch {
		case todos[key] != nil:
			x.receivedTodos[key] = todos[key]
		case notes[key] != nil:
			x.receivedNotes[key] = notes[key]
		default:
			deleted[key] = true
		}
		x.now = max(x.now, erased)
	}
	x.isTarget = func(_ string, key recordKey, _ string) bool { return deleted[key] }
	return x
}

func (p *Project) collectErasedTimes() ErasedTimes {
	times := ErasedTimes{}
	addTime := func(key recordKey, erased Time) {
		if erased != 0 {
			times[key] = erased
		}
	}
	for _, todo := range p.Todos {
		addTime(todo.getKey(), todo.Erased)
	}
	for _, note := range p.Log {
		addTime(note.getKey(), note.Erased)
	}
	for _, tombstone := range p.Tombstones {
		addTime(tombstone.getKey(), tombstone.Erased)
	}
	return times
}

// StampRecords marks the records of a live project that this erasure has changed only in
// other copies, because other clones may still hold that text. It returns p itself if there are none.
func (x *Erasure) StampRecords(p *Project) *Project {
	stamped := p.Clone()
	stampRecords(x, stamped.Todos)
	stampRecords(x, stamped.Log)
	stamped.Tombstones = slices.Clone(p.Tombstones)
	for i, tombstone := range p.Tombstones {
		if x.changedKeys[tombstone.getKey()] {
			stamped.Tombstones[i].Erased = x.now.ensureAfter(tombstone.Erased)
		}
	}
	return keepIfUnchanged(p, stamped)
}

func stampRecords[R Record[R]](x *Erasure, records []R) {
	for i, record := range records {
		if x.changedKeys[record.getKey()] && getErasedTime(record) < x.now {
			records[i] = cloneAsUpdated(record, x.now)
			_, erased := records[i].getTimes()
			*erased = x.now
		}
	}
}
