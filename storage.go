package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"todo-context/internal/atomicfile"
	"todo-context/internal/datafile"
	"todo-context/internal/filelock"
	"todo-context/internal/history"
	"todo-context/internal/project"
	"todo-context/internal/service"
)

// maxWriteAttempts covers an editor that saves, or a lock file that is deleted, during a write.
const maxWriteAttempts = 10

// Store is one data.json, shared with other processes and with editors. It
// caches the decoded file, and checks for their changes on every call.
type Store struct {
	path    string
	lock    *filelock.Lock
	now     func() time.Time
	decoder *datafile.Decoder

	current   atomic.Pointer[snapshot]
	loadMutex sync.Mutex // so that the readers that notice one change decode it once

	// These are guarded by lock.
	hasRemovedTemporaryFiles bool
	hasFailedWrite           bool
}

// snapshot is a state of the store, and how to recognize its file.
type snapshot struct {
	service.Snapshot
	state         atomicfile.FileState
	isStateUnique bool // an equal state implies equal content
	isNewStore    bool // the file is missing, empty or {}
}

// NewStore touches no file.
func NewStore(path string, lock *filelock.Lock, now func() time.Time) *Store {
	s := &Store{path: path, lock: lock, now: now}
	s.decoder = &datafile.Decoder{WrapError: s.newDamagedError}
	s.current.Store(&snapshot{isNewStore: true})
	return s
}

// GetPath implements [service.Store].
func (s *Store) GetPath() string { return atomicfile.ResolveLinks(s.path) }

// ReadSnapshot implements [service.Store]. It takes no lock, because the file is only ever replaced whole.
func (s *Store) ReadSnapshot() (service.Snapshot, error) {
	current := s.current.Load()
	state, err := atomicfile.StatFile(s.path)
	if err != nil || !current.isStateUnique || state != current.state {
		current, err = s.loadSnapshot(true)
	}
	if err != nil {
		return service.Snapshot{}, wrapStoreError(err)
	}
	return current.Snapshot, nil
}

// loadSnapshot compares the file's content, and decodes it only if that has changed.
// A reader trusts the file's state, which another reader may have loaded meanwhile. A writer does not.
func (s *Store) loadSnapshot(trustsState bool) (*snapshot, error) {
	s.loadMutex.Lock()
	defer s.loadMutex.Unlock()
	loaded, readTime := *s.current.Load(), time.Now()
	state, err := atomicfile.StatFile(s.path) // before the read: if the file then changes, the next call checks again
	if err != nil {
		return nil, err
	}
	if trustsState && loaded.isStateUnique && state == loaded.state {
		return &loaded, nil
	}
	if loaded.isNewStore || state.GetSize() != loaded.state.GetSize() || datafile.HashFile(s.path) != loaded.Revision {
		loaded, err = s.decodeFile()
		if err != nil {
			return nil, err
		}
	}
	loaded.state, loaded.isStateUnique = state, state.IsStable(readTime) && !loaded.isNewStore
	s.current.Store(&loaded)
	return &loaded, nil
}

func (s *Store) decodeFile() (snapshot, error) {
	content, err := datafile.ReadContent(s.path)
	if err != nil {
		return snapshot{}, err
	}
	decoded := snapshot{Revision: datafile.HashContent(content)}
	decoded.Data, err = s.decoder.Decode(content)
	switch {
	case !errors.Is(err, datafile.ErrEmpty):
	case content != nil && s.findBackup() != "":
		err = s.newDamagedError(&datafile.ParseError{Line: 1, Column: 1, Reason: "the file is empty, but it has a backup"})
	default:
		decoded.Data, decoded.OrphanedBackup, err = &project.Data{}, s.findBackup(), atomicfile.CheckLinkTarget(s.path)
	}
	decoded.isNewStore = err == nil && len(decoded.Data.Entries) == 0 && !bytes.Contains(content, []byte("projects"))
	return decoded, err
}

// findBackup returns the backup's path, or "" if there is none.
func (s *Store) findBackup() string {
	path := atomicfile.GetBackupPath(s.GetPath())
	state, _ := atomicfile.StatFile(path) // an unusable backup counts as missing
	if !state.Exists() {
		return ""
	}
	return path
}

// UpdateData implements [service.Store].
func (s *Store) UpdateData(ctx context.Context, apply func(*service.Tx) error) (result service.CommitResult, err error) {
	var applyErr error
	err = s.runWithLock(ctx, func(path string, lock *filelock.Handle) error {
		before, err := s.loadSnapshot(false)
		if err != nil {
			return err
		}
		log := history.Log{StorePath: path}
		result = service.CommitResult{ExternalChange: log.RecordExternalChange(before.Data, before.Revision, project.NewTime(s.now()))}
		tx := &service.Tx{Data: *before.Data, FollowsExternalChange: result.ExternalChange != nil}
		applyErr = apply(tx)
		var changes []project.Change
		if applyErr == nil && !tx.IsSameAs(before.Data) {
			err = s.commit(path, lock, before, tx, &result)
			s.hasFailedWrite = err != nil
			if err != nil {
				return err
			}
			changes, result.ChangeID = log.RecordWrite(tx.Change, before.Data, &tx.Data)
		}
		if applyErr == nil && tx.AfterCommit != nil {
			applyErr = tx.AfterCommit(changes)
		}
		return nil
	})
	if err != nil {
		return service.CommitResult{}, err
	}
	return result, applyErr
}

// commit replaces the file, and only then publishes the new snapshot.
func (s *Store) commit(path string, lock *filelock.Handle, before *snapshot, tx *service.Tx, result *service.CommitResult) (err error) {
	switch {
	case before.isNewStore && s.findBackup() != "": // the next write would replace what may be the only copy
		result.IsNewStore = true
		result.CopyPath, err = atomicfile.CreateDatedCopy(path, s.findBackup())
	case tx.KeepsCopy && !before.isNewStore:
		result.CopyPath, err = atomicfile.CreateDatedCopy(path, path)
	}
	if err != nil {
		return fmt.Errorf("keeping a dated copy: %v", err) //nolint:errorlint // Whatever happened to the copy, the write is not committed.
	}
	options := atomicfile.Options{Expected: before.state, BackupPath: atomicfile.GetBackupPath(path), BeforeRename: lock.Verify}
	state, hash, err := datafile.WriteFile(path, &tx.Data, options)
	if err != nil {
		if result.CopyPath != "" && !errors.Is(err, atomicfile.ErrCommitUnknown) {
			_ = os.Remove(result.CopyPath)
		}
		return err
	}
	tx.Change.PreviousHash, tx.Change.Hash = before.Revision, hash
	s.decoder.CacheProjects(&tx.Data)
	s.current.Store(&snapshot{Data: &tx.Data, Revision: hash, state: state, isStateUnique: state.Exists()})
	return nil
}

// RunLocked implements [service.Store].
func (s *Store) RunLocked(ctx context.Context, operation func() error) error {
	return s.runWithLock(ctx, func(string, *filelock.Handle) error { return operation() })
}

// runWithLock repeats operation if the file or the lock was replaced during it.
func (s *Store) runWithLock(ctx context.Context, operation func(path string, lock *filelock.Handle) error) (err error) {
	for range maxWriteAttempts {
		err = s.tryWithLock(ctx, operation)
		if !errors.Is(err, atomicfile.ErrModified) && !errors.Is(err, filelock.ErrLockLost) {
			break
		}
	}
	return wrapStoreError(err)
}

func (s *Store) tryWithLock(ctx context.Context, operation func(path string, lock *filelock.Handle) error) error {
	path := s.GetPath()
	state, err := atomicfile.StatFile(path)
	if err == nil && !state.Exists() {
		err = atomicfile.CheckLinkTarget(s.path)
	}
	if err == nil && !state.Exists() {
		err = atomicfile.CreateParentDirectory(path)
	}
	if err != nil {
		return err
	}
	// A lock on data.json itself would be lost with the inode at each rename.
	lock, err := s.lock.Acquire(ctx, path+".lock")
	if err != nil {
		return err
	}
	defer lock.Release()
	atomicfile.AlignPermissions(path+".lock", state)
	if !s.hasRemovedTemporaryFiles {
		atomicfile.RemoveTemporaryFiles(path)
		s.hasRemovedTemporaryFiles = true
	}
	return operation(path, lock)
}

// CheckHealth reports why the store cannot be read now, or written unless isReadOnly is set.
func (s *Store) CheckHealth(ctx context.Context, isReadOnly bool) error {
	current, err := s.ReadSnapshot()
	if err == nil {
		_, err = current.Data.LoadProjects()
	}
	if err != nil || isReadOnly {
		return err
	}
	return s.runWithLock(ctx, func(path string, _ *filelock.Handle) error {
		err := atomicfile.CheckWritable(path)
		if err == nil && s.hasFailedWrite { // a small write may succeed where a full one fails
			err = errors.Join(atomicfile.RewriteFile(path), atomicfile.RewriteFile(atomicfile.GetBackupPath(path)))
			s.hasFailedWrite = err != nil
		}
		return err
	})
}

func (s *Store) newDamagedError(cause error) error {
	err := project.NewError(project.StoreDamaged, "%s cannot be read: %v", s.path, cause)
	parseError, isParseError := errors.AsType[*datafile.ParseError](cause)
	switch {
	case isParseError && parseError.HasConflictMarkers:
		return err.WithAction(project.ActionMergeStore)
	case s.findBackup() != "":
		return err.WithAction(project.ActionRestoreBackup, s.findBackup())
	}
	return err.WithAction(project.ActionRepairStore)
}

// wrapStoreError gives a code to an error of the file system or the lock.
func wrapStoreError(err error) error {
	_, hasCode := errors.AsType[*project.Error](err)
	switch {
	case err == nil || hasCode:
		return err
	case errors.Is(err, filelock.ErrBusy) || errors.Is(err, filelock.ErrLockLost) || errors.Is(err, atomicfile.ErrModified):
		return project.NewError(project.StoreBusy, "%v", err).WithAction(project.ActionRetry)
	case errors.Is(err, atomicfile.ErrCommitUnknown):
		return project.NewError(project.StoreUnavailable, "%v", err).WithAction(project.ActionCheckResult)
	}
	return project.NewError(project.StoreUnavailable, "the store cannot be used: %v", err).WithAction(project.ActionCheckStore)
}
