package history

import (
	"slices"

	"todo-context/internal/atomicfile"
	"todo-context/internal/datafile"
	"todo-context/internal/project"
)

// maxReplayedEntries bounds the search for the entry that follows the backup. Only
// external changes leave the backup more than one entry behind.
const maxReplayedEntries = 100

// RecordExternalChange appends an entry if the store's file, which has this hash and holds
// current, is not what the last entry left. It returns the last entry if that is external.
func (l Log) RecordExternalChange(current *project.Data, hash datafile.Hash, now project.Time) *Entry {
	var last *Entry
	for last = range l.ReadEntries() {
		break
	}
	if last != nil && last.Hash != hash {
		entry := &Entry{ID: project.NewRandomID(), Timestamp: now, Operation: OperationExternal, PreviousHash: last.Hash, Hash: hash}
		entry.IsIrreversible = l.fillChanges(entry, current) != nil
		if l.appendEntry(entry) != nil {
			return nil
		}
		last = entry
	}
	if last == nil || last.Operation != OperationExternal {
		return nil
	}
	return last
}

func (l Log) fillChanges(entry *Entry, current *project.Data) error {
	previous, err := l.rebuildState(entry.PreviousHash)
	if err != nil {
		return err
	}
	changes, err := project.DiffData(previous, current)
	if err != nil {
		return err
	}
	return entry.SetChanges(changes)
}

// rebuildState returns the store as it was when its file had this hash. It follows the
// chain of hashes back to the backup or to an empty store, and replays the entries from there.
func (l Log) rebuildState(hash datafile.Hash) (*project.Data, error) {
	state, backupHash, err := datafile.ReadFile(atomicfile.GetBackupPath(l.StorePath))
	if err != nil {
		backupHash = ""
	}
	emptyHash := datafile.HashContent(nil)
	var chain []*Entry
	for entry := range l.ReadEntries() {
		if hash == backupHash || hash == emptyHash || entry.Hash != hash || len(chain) == maxReplayedEntries {
			break
		}
		chain, hash = append(chain, entry), entry.PreviousHash
	}
	if hash == emptyHash {
		state = &project.Data{}
	} else if hash != backupHash || backupHash == "" {
		return nil, ErrUnknownChanges
	}
	for _, entry := range slices.Backward(chain) {
		changes, err := entry.DecodeChanges()
		for i := 0; err == nil && i < len(changes); i++ {
			err = state.ReplayChange(changes[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return state, nil
}
