package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"todo-context/internal/atomicfile"
	"todo-context/internal/datafile"
	"todo-context/internal/project"
	"todo-context/internal/syncbase"
)

const eraseOperation = "erase"

// EraseRecord blanks the text of a todo or a note, which may have been deleted, in the store and in every file beside it.
func (s *Service) EraseRecord(ctx context.Context, actor project.Actor, request TodoRequest) (Report, error) {
	var erasure *project.Erasure
	var notFound *project.Error
	report, err := s.updateAsPerson(ctx, operation{name: eraseOperation, actor: actor}, &request, func(sc *scope, tx *Tx) (string, error) {
		p, err := sc.selectProject(request.Project, true) // a removed project is still in the backups
		if err != nil {
			return "", err
		}
		id, err := sc.resolveErasedID(p, request.TodoID)
		if err != nil {
			return "", err
		}
		live := tx.Data
		erasure = project.NewRecordErasure(&live, p, id, project.NewTime(sc.now))
		erased := erasure.EraseProject(project.LiveCopy, p)
		if erased != p {
			tx.PutProject(erased)
		}
		if erasure.MatchCount == 0 {
			notFound = project.NewError(project.NoteNotFound, "project %q has no note or todo %q", p.Name, id).WithAction(project.ActionFindNote)
		}
		s.eraseAfterCommit(tx, erasure)
		return fmt.Sprintf("Erased %s from the store, its backups and its history. If it held a secret, change that too.", id), nil
	})
	if err == nil && erasure.MatchCount == 0 {
		return Report{}, notFound
	}
	return report, err
}

// EraseTextRequest erases a string.
type EraseTextRequest struct {
	Text string `arg:"text,required"`
}

// EraseText replaces every occurrence of a string, in every project and in every file beside the store.
func (s *Service) EraseText(ctx context.Context, actor project.Actor, request EraseTextRequest) (Report, error) {
	var erasure *project.Erasure
	var liveCount int
	report, err := s.updateAsPerson(ctx, operation{name: eraseOperation, actor: actor}, &request, func(sc *scope, tx *Tx) (string, error) {
		if s.options.IsPinned {
			return "", project.NewError(project.Forbidden, "this server is pinned to the project %q", s.options.Project)
		}
		erasure = project.NewTextErasure(request.Text, project.NewTime(sc.now))
		err := erasure.EraseData(project.LiveCopy, &tx.Data)
		liveCount = erasure.MatchCount
		s.eraseAfterCommit(tx, erasure)
		return "", errors.Join(err, sc.stampSyncedRecords(project.NewTextErasure(request.Text, project.NewTime(sc.now))))
	})
	if err != nil {
		return Report{}, err
	}
	report.Message = fmt.Sprintf("Erased %s from the store, and %d from its backups and history. If it was a secret, change that too.",
		project.FormatCount(liveCount, "occurrence"), erasure.MatchCount-liveCount)
	return report, nil
}

// stampSyncedRecords lets the next sync carry an erasure of text that records once had. probe changes no file.
func (sc *scope) stampSyncedRecords(probe *project.Erasure) error {
	var synced []*project.Entry
	for _, entry := range sc.Data.Entries {
		bases, err := sc.getSyncBases().ReadBases(entry.Name)
		if err != nil {
			return err
		}
		for _, base := range bases {
			_ = probe.EraseData(project.BaseCopy, base.Data) // an unreadable base counts as missing
		}
		if bases != nil {
			synced = append(synced, entry)
		}
	}
	if synced == nil {
		return nil
	}
	for recorded := range sc.walkHistory() {
		for _, change := range recorded.changes {
			probe.EraseChange(&change)
		}
	}
	for _, entry := range synced {
		p, err := entry.LoadProject()
		if err != nil {
			return err
		}
		stamped := probe.StampRecords(p)
		if stamped != p {
			sc.Data.PutProject(stamped)
		}
	}
	return nil
}

// resolveErasedID also accepts a prefix of the id of a record that only the history still has.
func (sc *scope) resolveErasedID(p *project.Project, given project.ID) (project.ID, error) {
	id, err := project.ResolveID(given, p.IterateIDs())
	if id != "" || err != nil {
		return id, err
	}
	formerIDs := map[project.ID]bool{}
	for recorded := range sc.walkHistory() {
		for _, change := range recorded.restrictTo(p.Name).changes {
			for id := range change.CollectPrevious().IterateIDs() {
				formerIDs[id] = true
			}
		}
	}
	id, err = project.ResolveID(given, slices.Values(slices.Sorted(maps.Keys(formerIDs))))
	return cmp.Or(id, given), err
}

func (s *Service) eraseAfterCommit(tx *Tx, erasure *project.Erasure) {
	tx.Change.IsIrreversible = true
	tx.AfterCommit = func([]project.Change) error { return s.eraseCopies(erasure) }
}

// eraseCopies erases from the backups, the sync bases and the history. It continues
// past a file that it cannot rewrite, and names those in its error. The caller holds the lock.
func (s *Service) eraseCopies(erasure *project.Erasure) error {
	storePath := s.store.GetPath()
	atomicfile.RemoveTemporaryFiles(storePath)
	newHashes := map[datafile.Hash]datafile.Hash{}
	var failures []error
	for suffix, kind := range map[string]project.CopyKind{atomicfile.BackupSuffix: project.BackupCopy, syncbase.Suffix: project.BaseCopy} {
		paths, err := atomicfile.ListSiblings(storePath, suffix)
		failures = append(failures, err)
		for _, path := range paths {
			failures = append(failures, wrapWithPath(path, eraseFile(path, erasure, kind, newHashes)))
		}
	}
	log := s.getHistory()
	err := errors.Join(append(failures, wrapWithPath(log.GetPath(), log.Erase(erasure, newHashes)))...)
	if err != nil {
		return project.NewError(project.StoreUnavailable, "the store is erased, but a copy may still hold the text: %v", err).WithAction(project.ActionRepairCopy)
	}
	return nil
}

func wrapWithPath(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}

func eraseFile(path string, erasure *project.Erasure, kind project.CopyKind, newHashes map[datafile.Hash]datafile.Hash) error {
	original, oldHash, err := datafile.ReadFile(path)
	if err != nil {
		return err
	}
	erased := *original
	err = erasure.EraseData(kind, &erased)
	if err != nil || erased.IsSameAs(original) {
		return err
	}
	newHash, err := datafile.OverwriteFile(path, &erased, path)
	if err == nil {
		newHashes[oldHash] = newHash
	}
	return err
}
