package project

// RewindBase returns the base of a sync, with each record replaced that earlier has in an older
// version. The next edit starts from that version, so against the newer one it would look like
// a reversal of everything in between. It returns base itself if earlier has nothing older.
func RewindBase(base, earlier *Project) *Project {
	rewound := base.Clone()
	rewindRecords(rewound.Todos, earlier.Todos)
	rewindRecords(rewound.Log, earlier.Log)
	if earlier.Name != "" && earlier.Updated < base.Updated {
		rewound.Status, rewound.SignOff, rewound.Updated = earlier.Status, earlier.SignOff, earlier.Updated
	}
	return keepIfUnchanged(base, rewound)
}

func rewindRecords[R Record[R]](records, earlier []R) {
	earlierByKey := indexByKey(earlier)
	for i, record := range records {
		older := earlierByKey[record.getKey()]
		if older != nil && older.GetLatestTime() < record.GetLatestTime() {
			records[i] = older
		}
	}
}

// CollectPrevious returns what the change replaced. The header is zero if it did not change.
func (c Change) CollectPrevious() *Project {
	previous := &Project{Todos: collectPrevious(c.Todos), Log: collectPrevious(c.Notes)}
	if c.Before != nil {
		previous.Header = *c.Before
	}
	return previous
}

func collectPrevious[R Record[R]](changes []RecordChange[R]) (records []R) {
	for _, change := range changes {
		if change.Before != nil {
			records = append(records, change.Before)
		}
	}
	return records
}
