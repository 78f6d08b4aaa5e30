package project

import (
	"cmp"
	"slices"
)

// MergeData merges two complete versions of a store, such as those of a git conflict.
// Unlike in a sync, a record or project that one side lacks was deleted there.
func MergeData(base, ours, theirs *Data) (*Data, error) {
	base, theirs = followRenames(base, ours, theirs)
	base, ours = followRenames(base, theirs, ours)
	merged := &Data{Extra: mergeMaps(&fieldMerger{}, "extra", base.Extra, ours.Extra, theirs.Extra)}
	for _, entry := range slices.Concat(ours.Entries, theirs.Entries) {
		if merged.GetEntry(entry.Name) != nil {
			continue
		}
		baseProject, baseErr := base.LoadProject(entry.Name)
		ourProject, ourErr := ours.LoadProject(entry.Name)
		theirProject, theirErr := theirs.LoadProject(entry.Name)
		err := cmp.Or(baseErr, ourErr, theirErr)
		if err != nil {
			return nil, err
		}
		if ourProject != nil && theirProject != nil {
			merged.PutProject(mergeCompleteProjects(cmp.Or(baseProject, NewProject(entry.Name)), ourProject, theirProject))
			continue
		}
		remaining := cmp.Or(ourProject, theirProject)
		if baseProject == nil || !DiffProjects(baseProject, remaining).IsEmpty() { // an edit beats a deletion
			merged.PutProject(remaining)
		}
	}
	return merged, nil
}

// followRenames returns base and other with the names that side has given to their projects.
func followRenames(base, side, other *Data) (_, _ *Data) {
	renamedBase, renamedOther := *base, *other
	for _, old := range base.Entries {
		for i := 0; side.GetEntry(old.Name) == nil && i < len(side.Entries); i++ {
			name := side.Entries[i].Name
			if renamedBase.GetEntry(name) == nil && other.GetEntry(name) == nil && sharesRecord(old, side.Entries[i]) {
				renamedBase.renameProject(old.Name, name)
				renamedOther.renameProject(old.Name, name)
			}
		}
	}
	return &renamedBase, &renamedOther
}

func sharesRecord(a, b *Entry) bool {
	first, firstErr := a.LoadProject()
	second, secondErr := b.LoadProject()
	if firstErr != nil || secondErr != nil {
		return false
	}
	keys := slices.Concat(first.listKeys(), second.listKeys())
	return len(removeDuplicates(keys)) < len(keys)
}

func (d *Data) renameProject(oldName, newName string) {
	p, _ := d.LoadProject(oldName) // an unreadable one is reported by the merge
	if p != nil {
		d.RemoveProject(oldName)
		d.PutProject(p.WithName(newName))
	}
}

func mergeCompleteProjects(base, ours, theirs *Project) *Project {
	recorded := newTombstoneSet(ours.Tombstones, theirs.Tombstones)
	ours, theirs = ours.Clone(), theirs.Clone()
	ours.RecordDeletions(base, 0)
	theirs.RecordDeletions(base, 0)
	merged := MergeProjects(base, ours, theirs)
	merged.Repositories = mergeSets(base.Repositories, ours.Repositories, theirs.Repositories)
	merged.Tombstones = filterSlice(merged.Tombstones, func(tombstone Tombstone) bool { return recorded[tombstone.getKey()] != Tombstone{} })
	return merged
}
