package service

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"todo-context/internal/datafile"
	"todo-context/internal/gitrepo"
	"todo-context/internal/history"
	"todo-context/internal/project"
)

const (
	maxPushAttempts = 12
	maxRetryDelay   = 200 * time.Millisecond
	// The remote file lists the ids of its latest pushes, so that a clone can tell whether an interrupted one arrived.
	pushesKey      = "pushes"
	maxPushIDCount = 1000
)

// SyncRequest merges a project with its copy in a git remote.
type SyncRequest struct {
	ProjectRequest
	Remote      string `arg:"remote"` // a name or a URL
	IsConfirmed bool
	DryRunOption
}

// syncRound is the state of one sync.
type syncRound struct {
	syncTarget
	snapshot *project.Project // the local project when the sync began
	fetched  *project.Project // nil if the ref was missing
	pushed   *project.Project
}

// Sync merges and pushes without holding the lock, and then merges the result into the store in one
// write. Every step can be repeated, so the next sync completes one that was interrupted.
func (s *Service) Sync(ctx context.Context, actor project.Actor, request SyncRequest) (Report, error) {
	op := operation{name: history.OperationSync, actor: actor, dryRun: request.DryRun, isPersonOnly: true}
	err := s.checkWrite(op, &request)
	if err != nil {
		return Report{}, err
	}
	round, err := s.beginSync(ctx, request)
	if err != nil {
		return Report{}, err
	}
	err = s.exchangeWithRemote(ctx, round, request)
	if err != nil {
		return Report{}, err
	}
	if round.pushed == nil {
		return Report{Message: fmt.Sprintf("Nothing to sync: %s is empty, and %s has no %s.", round.snapshot.Name, round.URL, round.Ref)}, nil
	}
	return s.updateAsPerson(ctx, op, &request, func(sc *scope, tx *Tx) (string, error) { return sc.finishSync(tx, actor, round) })
}

func (s *Service) beginSync(ctx context.Context, request SyncRequest) (*syncRound, error) {
	sc, err := s.beginRead(&request)
	if err != nil {
		return nil, err
	}
	name, err := sc.resolveName(request.Project)
	if err != nil {
		return nil, err
	}
	target, err := sc.selectSyncTarget(ctx, name, request.Remote)
	if err != nil {
		return nil, err
	}
	// Read after the base, so that the project is never older than it.
	sc, err = s.beginRead(&request)
	if err != nil {
		return nil, err
	}
	snapshot, err := sc.loadOrCreateProject(name)
	return &syncRound{syncTarget: target, snapshot: snapshot}, err
}

func (s *Service) exchangeWithRemote(ctx context.Context, round *syncRound, request SyncRequest) error {
	remote, err := gitrepo.OpenRemote(ctx, s.options.Workspace.Directory, round.accessURL)
	if err != nil {
		return err
	}
	defer remote.Close()
	for range maxPushAttempts {
		err = s.mergeAndPush(ctx, round, remote, request)
		if !errors.Is(err, gitrepo.ErrLeaseLost) {
			break
		}
		time.Sleep(rand.N(maxRetryDelay))
	}
	return err
}

func (s *Service) mergeAndPush(ctx context.Context, r *syncRound, remote *gitrepo.Remote, request SyncRequest) error {
	content, commitID, err := remote.FetchFile(ctx, r.Ref, datafile.MaxImportBytes)
	if err != nil {
		return err
	}
	r.fetched, r.pushed = nil, nil
	base, theirs := r.base, project.NewProject(r.snapshot.Name)
	var pushIDs []project.ID
	if commitID == "" {
		base = nil
	} else {
		r.fetched, pushIDs, err = decodeRemoteProject(content)
		theirs = r.fetched
	}
	for _, pending := range r.pending {
		if slices.Contains(pushIDs, pending.PushID) {
			base = pending.LoadProject()
		}
	}
	switch {
	case err != nil:
		return project.NewError(project.InvalidArgument, "%s of %s cannot be read: %v", r.Ref, r.URL, err)
	case commitID == "" && r.snapshot.IsEmpty() && r.snapshot.Tombstones == nil:
		return nil
	case r.isFirst && !request.IsConfirmed && !request.DryRun:
		return newConfirmationError("this is the first sync of %s (%s) with %s, %s (%s there); everyone who can read that remote will see these todos and notes",
			r.snapshot.Name, describeContents(r.snapshot), r.URL, r.Ref, describeContents(theirs))
	}
	// The remote keeps the name that it has, so that clones with different names converge.
	r.pushed = project.MergeProjects(base, r.snapshot, theirs).WithName(theirs.Name).WithoutRepositories()
	isUpToDate := commitID != "" && project.DiffProjects(theirs, r.pushed).IsEmpty() && slices.Equal(theirs.Tombstones, r.pushed.Tombstones)
	if request.DryRun || isUpToDate {
		return nil
	}
	pending := r.Target
	pending.PushID = project.NewRandomID()
	content, err = encodeRemoteProject(r.pushed, append(pushIDs[max(len(pushIDs)-maxPushIDCount, 0):], pending.PushID))
	if err != nil {
		return err
	}
	err = s.store.RunLocked(ctx, func() error { return s.getSyncBases().WriteBase(r.snapshot.Name, pending, project.NewData(r.snapshot)) })
	if err != nil {
		return err
	}
	return remote.PushFile(ctx, r.Ref, content, commitID)
}

func encodeRemoteProject(p *project.Project, pushIDs []project.ID) ([]byte, error) {
	encodedIDs, idsErr := json.Marshal(pushIDs)
	content, err := datafile.EncodeToBytes(&project.Data{Entries: project.NewData(p).Entries, Extra: project.Extra{pushesKey: encodedIDs}})
	return content, cmp.Or(idsErr, err, project.CheckSize("the project", len(content), datafile.MaxImportBytes, "bytes"))
}

func decodeRemoteProject(content []byte) (p *project.Project, pushIDs []project.ID, err error) {
	data, err := datafile.DecodeAll(content)
	if err != nil {
		return nil, nil, err
	}
	if len(data.Entries) != 1 {
		return nil, nil, fmt.Errorf("it has %d projects, not one", len(data.Entries))
	}
	_ = json.Unmarshal(data.Extra[pushesKey], &pushIDs) // without them, no interrupted push is recognized
	p, err = data.Entries[0].LoadProject()
	return p, pushIDs, err
}

// finishSync merges what was pushed with the writes that have happened since the sync began.
func (sc *scope) finishSync(tx *Tx, actor project.Actor, round *syncRound) (string, error) {
	name := round.snapshot.Name
	current, err := sc.loadOrCreateProject(name)
	if err != nil {
		return "", err
	}
	if tx.GetEntry(name) == nil && !round.snapshot.IsEmpty() {
		return "", project.NewError(project.Conflict, "project %q was removed or renamed during the sync", name).WithAction(project.ActionRetry)
	}
	ours := current.Clone()
	if round.isFirst { // until now a deletion left no tombstone
		ours.RecordDeletions(round.snapshot, project.NewTime(sc.now))
	}
	editor := current.NewEditor(actor, sc.now)
	editor.Project = project.MergeProjects(round.snapshot, ours, round.pushed)
	sc.commitEditor(editor)
	tx.AfterCommit = func([]project.Change) error { return sc.saveSyncBase(round, editor.Project) }

	incoming := project.DiffProjects(current, editor.Project)
	outgoing := project.DiffProjects(cmp.Or(round.fetched, project.NewProject(round.pushed.Name)), round.pushed)
	for _, note := range incoming.Notes {
		if note.Before == nil && !current.IsEmpty() && slices.Contains(note.After.Tags, project.ConflictTag) {
			sc.addWarning("Both copies had changes that conflict. To see the values that were not kept: %s", sc.formatCommand("search --tag "+project.ConflictTag))
			break
		}
	}
	incoming.Before, incoming.After = dropUnchangedSettings(incoming)
	return fmt.Sprintf("Synced %s with %s, %s.\nIn:  %s.\nOut: %s.", name, round.URL, round.Ref, incoming.Describe(), outgoing.Describe()), nil
}

// dropUnchangedSettings hides a change of the header that only links the repository.
func dropUnchangedSettings(change project.Change) (before, after *project.Header) {
	if change.Before != nil && slices.Equal(change.ListHeaderFields(), []string{"repositories"}) {
		return nil, nil
	}
	return change.Before, change.After
}

// saveSyncBase writes the base last: until then, a repeated sync finds the same erasures again.
func (s *Service) saveSyncBase(round *syncRound, merged *project.Project) error {
	base := round.pushed
	times := project.FindNewErasures(round.base, round.fetched)
	maps.Copy(times, project.FindNewErasures(round.snapshot, round.pushed)) // a restored backup may lack one that the base has
	received := project.NewReceivedErasure(times, merged)
	if received != nil {
		err := s.eraseCopies(received)
		if err != nil {
			return err
		}
	}
	concurrent := project.NewReceivedErasure(project.FindNewErasures(round.pushed, merged), merged)
	if concurrent != nil {
		base = concurrent.EraseProject(project.BaseCopy, base)
	}
	// In this order, an interruption never leaves an older state to outrank the new base.
	return errors.Join(s.getSyncBases().RemovePendingBase(merged.Name, round.Target), s.getSyncBases().WriteBase(merged.Name, round.Target, project.NewData(base)))
}
