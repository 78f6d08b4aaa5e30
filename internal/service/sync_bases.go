package service

import (
	"errors"

	"todo-context/internal/project"
	"todo-context/internal/syncbase"
)

func (s *Service) getSyncBases() syncbase.Directory {
	return syncbase.Directory{StorePath: s.store.GetPath()}
}

// moveSyncBases lets the bases follow a project that was renamed or removed, by any operation.
func (s *Service) moveSyncBases(changes []project.Change) (err error) {
	for _, change := range changes {
		switch {
		case change.Before == nil:
		case change.After == nil:
			err = errors.Join(err, s.getSyncBases().RemoveBases(change.Name))
		case change.Before.Name != change.Name:
			err = errors.Join(err, s.getSyncBases().RenameBases(change.Before.Name, change.Name))
		}
	}
	return err
}

// rewindSyncBases applies [project.RewindBase] to a project's bases. The caller holds the lock.
func (s *Service) rewindSyncBases(name string, loadEarlier func() (*project.Project, error)) error {
	bases, err := s.getSyncBases().ReadBases(name)
	for _, base := range bases {
		synced := base.LoadProject()
		earlier, loadErr := loadEarlier()
		if synced == nil || loadErr != nil {
			continue
		}
		rewound := project.RewindBase(synced, earlier)
		if rewound != synced {
			err = errors.Join(err, s.getSyncBases().WriteBase(name, base.Target, project.NewData(rewound)))
		}
	}
	return err
}

// followExternalChange rewinds the bases if the change outside the program restored a backup.
func (s *Service) followExternalChange(tx *Tx) {
	for i := 0; tx.FollowsExternalChange && i < len(tx.Entries); i++ {
		_ = s.rewindSyncBases(tx.Entries[i].Name, tx.Entries[i].LoadProject) // an unwritable base fails the next sync, not this write
	}
}
