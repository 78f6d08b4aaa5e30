package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"todo-context/internal/history"
	"todo-context/internal/project"
)

// UndoRequest reverses the changes with these ids, or else the project's latest one.
type UndoRequest struct {
	ProjectRequest
	ChangeIDs []project.ID `arg:"change_id"`
	DryRunOption
}

// Undo reverses all the requested changes or none, and keeps later changes to other fields.
func (s *Service) Undo(ctx context.Context, actor project.Actor, request UndoRequest) (Report, error) {
	op := operation{name: history.OperationUndo, actor: actor, dryRun: request.DryRun}
	return s.updateAsPerson(ctx, op, &request, func(sc *scope, tx *Tx) (string, error) {
		walked, targets, err := sc.findUndoTargets(request)
		if err != nil {
			return "", err
		}
		var lines []string
		var undoneSyncs []recordedChange
		for _, index := range targets {
			target := walked[index]
			later := selectEffective(walked[:index])
			err = cmp.Or(sc.undoChange(actor, target), findOverlap(target, later))
			if err != nil {
				return "", explainUndoError(err, target, later)
			}
			walked[index].isUndone = true
			if target.Operation == history.OperationSync {
				undoneSyncs = append(undoneSyncs, target)
			}
			tx.Change.UndoneIDs = append(tx.Change.UndoneIDs, target.ID)
			lines = append(lines, fmt.Sprintf("Reversed %s (%s): %s.", target.ID, target.Operation, target.describe().Summary))
		}
		tx.AfterCommit = func([]project.Change) (err error) {
			for _, target := range undoneSyncs {
				for i, change := range target.changes {
					err = errors.Join(err, s.rewindSyncBases(target.currentNames[i], func() (*project.Project, error) { return change.CollectPrevious(), nil }))
				}
			}
			return err
		}
		return strings.Join(lines, "\n"), nil
	})
}

// findUndoTargets returns the history from its newest entry as far back as needed, and the targets' indexes in it.
func (sc *scope) findUndoTargets(request UndoRequest) (walked []recordedChange, targets []int, err error) {
	if len(request.ChangeIDs) == 0 {
		walked, err = sc.walkToLatestChange(request.Project)
		return walked, []int{len(walked) - 1}, err
	}
	var ids []project.ID
	for change := range sc.walkHistory() {
		if change.isRelevant() {
			walked, ids = append(walked, change), append(ids, change.ID)
		}
		if slices.Contains(request.ChangeIDs, change.ID) && !slices.ContainsFunc(request.ChangeIDs, func(id project.ID) bool { return !slices.Contains(ids, id) }) {
			break
		}
	}
	for _, requested := range request.ChangeIDs {
		id, err := project.ResolveID(requested, slices.Values(ids))
		if err != nil {
			return nil, nil, err
		}
		if id == "" {
			return nil, nil, project.NewError(project.ChangeNotFound, "the history has no change %q", requested).WithAction(project.ActionListChanges)
		}
		targets = append(targets, slices.Index(ids, id))
	}
	slices.Sort(targets)
	return walked, slices.Compact(targets), nil
}

// walkToLatestChange ends at the project's latest change that is neither an undo nor undone.
func (sc *scope) walkToLatestChange(requestedProject string) (walked []recordedChange, err error) {
	name, err := sc.resolveName(requestedProject)
	if err != nil {
		return nil, err
	}
	for change := range sc.walkHistory() {
		walked = append(walked, change)
		switch {
		case !change.restrictTo(name).isRelevant() || change.isUndone || change.Operation == history.OperationUndo:
		case !change.IsIrreversible && (change.Operation == history.OperationSync || change.Operation == history.OperationExternal):
			return nil, project.NewError(project.Conflict, "the latest change, %s (%s: %s), is undone only by its id", change.ID, change.Operation, change.describe().Summary).
				WithAction(project.ActionUndoChange, string(change.ID))
		default:
			return walked, nil
		}
	}
	return nil, project.NewError(project.ChangeNotFound, "project %q has no change to undo", name).WithAction(project.ActionListChanges)
}

func (sc *scope) undoChange(actor project.Actor, target recordedChange) error {
	switch {
	case target.isUnknown:
		return project.NewError(project.Conflict, "change %s cannot be undone: %v", target.ID, history.ErrUnknownChanges).WithAction(project.ActionListChanges)
	case target.IsIrreversible:
		return project.NewError(project.Conflict, "change %s (%s) cannot be undone", target.ID, target.Operation).WithAction(project.ActionListChanges)
	case target.isUndone:
		return project.NewError(project.Conflict, "change %s is already undone", target.ID).WithAction(project.ActionListChanges)
	}
	for i, change := range target.changes {
		err := sc.undoProjectChange(actor, change, target.currentNames[i], target.Operation == history.OperationSync)
		if err != nil {
			return err
		}
	}
	return nil
}

func (sc *scope) undoProjectChange(actor project.Actor, change project.Change, name string, isSync bool) error {
	p, err := sc.loadOrCreateProject(name)
	if err != nil {
		return err
	}
	wasCreated, wasRemoved := change.Before == nil && change.After != nil, change.Before != nil && change.After == nil
	if sc.Data.GetEntry(p.Name) == nil && !wasCreated && !wasRemoved {
		return &project.UndoConflict{}
	}
	editor := p.NewEditor(actor, sc.now)
	err = editor.UndoChange(change, isSync)
	if err == nil && !isSync { // reversing a sync must delete nothing for others
		editor.RecordRestorations()
		err = sc.recordDeletions(editor, p)
	}
	if err != nil {
		return err
	}
	sc.warnings = append(sc.warnings, editor.Warnings...)
	sc.Data.RemoveProject(p.Name)
	switch {
	case sc.Data.FindEntry(editor.Name) != nil && editor.Name != p.Name:
		return project.NewError(project.Conflict, "another project now has the name %q", editor.Name).WithAction(project.ActionListChanges)
	case !wasCreated || !editor.IsEmpty() || !isSync && len(editor.Tombstones) > 0:
		sc.Data.PutProject(editor.Project)
	}
	return nil
}

// selectEffective omits the changes that are undone, and the undos that only reversed others among them.
func selectEffective(changes []recordedChange) []recordedChange {
	isListed := map[project.ID]bool{}
	for _, change := range changes {
		isListed[change.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(changes), func(change recordedChange) bool {
		return change.isUndone || change.Operation == history.OperationUndo && !slices.ContainsFunc(change.UndoneIDs, func(id project.ID) bool { return !isListed[id] })
	})
}

// findOverlap reports a field that a later change set too, which its value does not reveal if it was set back.
func findOverlap(target recordedChange, later []recordedChange) error {
	for i, change := range target.changes {
		isChanged := map[project.UndoConflict]bool{}
		for _, field := range change.ListScalarFields() {
			isChanged[field] = true
		}
		for _, other := range later {
			for _, otherChange := range other.restrictTo(target.currentNames[i]).changes {
				for _, field := range otherChange.ListScalarFields() {
					if isChanged[field] && other.Operation != eraseOperation {
						return &field
					}
				}
			}
		}
	}
	return nil
}

// explainUndoError names the later change that causes a conflict.
func explainUndoError(err error, target recordedChange, later []recordedChange) error {
	conflict, isConflict := errors.AsType[*project.UndoConflict](err)
	if !isConflict {
		return err
	}
	for _, change := range later {
		if slices.ContainsFunc(change.changes, conflict.IsCausedBy) {
			return project.NewError(project.Conflict, "change %s cannot be undone: %v by the later change %s", target.ID, conflict, change.ID).
				WithAction(project.ActionUndoChange, string(change.ID)+" "+string(target.ID))
		}
	}
	return project.NewError(project.Conflict, "change %s cannot be undone: %v later", target.ID, conflict).WithAction(project.ActionListChanges)
}
