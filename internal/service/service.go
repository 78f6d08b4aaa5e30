// Package service has one typed method for each operation. MCP, the commands and
// the board all call it, so validation, read-only mode and pinning are enforced here.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"todo-context/internal/config"
	"todo-context/internal/datafile"
	"todo-context/internal/history"
	"todo-context/internal/project"
	"todo-context/internal/toolargs"
)

// Store is one data.json.
type Store interface {
	// GetPath returns the file that writes replace, with symbolic links resolved.
	GetPath() string
	// ReadSnapshot returns the store with every write acknowledged so far.
	ReadSnapshot() (Snapshot, error)
	// UpdateData runs apply on the latest state, under the lock, and returns once the result is durable. apply may run more than once.
	UpdateData(ctx context.Context, apply func(*Tx) error) (CommitResult, error)
	// RunLocked runs operation under the lock, whether or not the file can be read.
	RunLocked(ctx context.Context, operation func() error) error
}

// Snapshot is an immutable state of the store.
type Snapshot struct {
	Data     *project.Data
	Revision datafile.Hash // changes whenever the content does
	// OrphanedBackup is the backup's path, if the store's own file is missing.
	OrphanedBackup string
}

// Tx is a write in progress. Modifying Data is the write; returning an error rolls it back.
type Tx struct {
	project.Data
	// Change describes the write in the history. The store sets its id and hashes.
	Change history.Metadata
	// FollowsExternalChange reports that the file was changed outside the program since the last write.
	FollowsExternalChange bool
	// KeepsCopy requests a dated copy of the state before the write.
	KeepsCopy bool
	// AfterCommit, if set, runs under the lock after the write, also if that changed nothing.
	AfterCommit func(changes []project.Change) error
}

// CommitResult describes a finished write.
type CommitResult struct {
	ChangeID       project.ID     // empty unless the history recorded a change
	CopyPath       string         // the dated copy, if one was kept
	IsNewStore     bool           // CopyPath is a copy of an earlier store's backup
	ExternalChange *history.Entry // the change before this one, if it was made outside the program
}

// Options configure a [Service].
type Options struct {
	ReadOnly bool
	// Project is the project that the user named. IsPinned makes it the only one.
	Project  string
	IsPinned bool
	// Workspace supplies the default project when Project is empty.
	Workspace config.Workspace
	// RedirectsDirectoryName is for callers that may pass the directory's name without meaning that project.
	RedirectsDirectoryName bool
	// StoreFlags are the flags that a command needs to reach this store.
	StoreFlags string
	Now        func() time.Time
}

// Service implements every operation on a store. It is safe for concurrent use.
type Service struct {
	store   Store
	options Options
	indexes indexCache
}

// New returns a service on store.
func New(store Store, options Options) *Service { return &Service{store: store, options: options} }

// IsReadOnly reports whether every write is rejected.
func (s *Service) IsReadOnly() bool { return s.options.ReadOnly }

// IsPinned reports whether the service reveals only one project.
func (s *Service) IsPinned() bool { return s.options.IsPinned }

// ProjectRequest names a project, or leaves that to the default.
type ProjectRequest struct {
	Project string `arg:"project_name"`
}

// TodoRequest names a todo.
type TodoRequest struct {
	ProjectRequest
	TodoID project.ID `arg:"todo_id,required"`
}

// DryRunOption asks for the result of a write without the write.
type DryRunOption struct {
	DryRun bool `arg:"dry_run"`
}

// Outcome is what every write reports.
type Outcome struct {
	DryRun   bool
	ChangeID project.ID // empty unless the history recorded a change
	CopyPath string     // the dated copy, if one was kept
	Warnings []string
}

// operation describes a write.
type operation struct {
	name         string // in the history
	actor        project.Actor
	dryRun       bool
	isPersonOnly bool
}

// beginRead validates the struct that request points to, and returns a scope on the current snapshot.
func (s *Service) beginRead(request any) (*scope, error) {
	err := toolargs.ValidateRequest(request)
	if err != nil {
		return nil, err
	}
	snapshot, err := s.store.ReadSnapshot()
	if err != nil {
		return nil, err
	}
	sc := &scope{Service: s, Snapshot: snapshot, now: s.options.Now()}
	if snapshot.OrphanedBackup != "" {
		sc.warnings = []string{fmt.Sprintf("%s is missing, but its backup %s exists. To restore it, see `%s`, then undo the external change.",
			s.store.GetPath(), snapshot.OrphanedBackup, s.formatCommand("history"))}
	}
	return sc, nil
}

func (s *Service) checkWrite(op operation, request any) error {
	switch {
	case s.options.ReadOnly:
		return project.NewError(project.Forbidden, "--read-only is set, so nothing can be written").WithAction(project.ActionDisableReadOnly)
	case op.isPersonOnly && !op.actor.IsPerson:
		return project.NewError(project.Forbidden, "only a person may do this").WithAction(project.ActionProposeChange)
	}
	return cmp.Or(op.actor.Validate(), toolargs.ValidateRequest(request))
}

// updateStore validates the struct that request points to, and commits what apply does to the store.
func (s *Service) updateStore(ctx context.Context, op operation, request any, apply func(*scope, *Tx) error) (Outcome, error) {
	err := s.checkWrite(op, request)
	if err != nil {
		return Outcome{}, err
	}
	var sc *scope
	transact := func(tx *Tx) error {
		sc = &scope{Service: s, Data: &tx.Data, now: s.options.Now(), dryRun: op.dryRun}
		tx.Change.Timestamp, tx.Change.Operation, tx.Change.Author = project.NewTime(sc.now), op.name, cmp.Or(op.actor.GetAgentName(), "agent")
		s.followExternalChange(tx)
		err := apply(sc, tx)
		afterCommit := tx.AfterCommit
		tx.AfterCommit = func(changes []project.Change) error {
			err := s.moveSyncBases(changes)
			if afterCommit != nil {
				err = errors.Join(err, afterCommit(changes))
			}
			return err
		}
		return sc.addProjectHint(err)
	}
	commit, err := s.runTransaction(ctx, op.dryRun, transact)
	if err != nil {
		return Outcome{}, err
	}
	if commit.IsNewStore {
		sc.addWarning("The file was missing or empty, so this starts a new store. The old backup beside it is kept as %s.", commit.CopyPath)
		commit.CopyPath = ""
	}
	sc.warnOfExternalRemovals(commit.ExternalChange, op)
	return Outcome{DryRun: op.dryRun, ChangeID: commit.ChangeID, CopyPath: commit.CopyPath, Warnings: sc.warnings}, nil
}

// runTransaction drops the result of a dry run, which therefore needs no lock.
func (s *Service) runTransaction(ctx context.Context, dryRun bool, transact func(*Tx) error) (CommitResult, error) {
	if !dryRun {
		return s.store.UpdateData(ctx, transact)
	}
	snapshot, err := s.store.ReadSnapshot()
	if err != nil {
		return CommitResult{}, err
	}
	return CommitResult{}, transact(&Tx{Data: *snapshot.Data})
}

func (s *Service) getHistory() history.Log { return history.Log{StorePath: s.store.GetPath()} }

// formatCommand returns a command line for the user that reaches this store.
func (s *Service) formatCommand(arguments string) string {
	return strings.TrimSpace("todo-context " + arguments + " " + s.options.StoreFlags)
}
