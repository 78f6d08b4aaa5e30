package service

import (
	"context"
	"errors"
	"fmt"

	"todo-context/internal/datafile"
	"todo-context/internal/gitrepo"
	"todo-context/internal/project"
)

// MergeConflict resolves a store that git left conflicted, from the three versions in git's index.
func (s *Service) MergeConflict(ctx context.Context, actor project.Actor) (Report, error) {
	err := s.checkWrite(operation{actor: actor, isPersonOnly: true}, &struct{}{})
	if err != nil {
		return Report{}, err
	}
	path := s.store.GetPath()
	baseContent, ourContent, theirContent, err := gitrepo.ReadConflictVersions(ctx, path)
	if err != nil {
		return Report{}, err
	}
	base, baseErr := decodeConflictVersion("the base", baseContent)
	ours, ourErr := decodeConflictVersion("our side", ourContent)
	theirs, theirErr := decodeConflictVersion("their side", theirContent)
	err = errors.Join(baseErr, ourErr, theirErr)
	if err != nil {
		return Report{}, err
	}
	var resolveErr error
	err = s.store.RunLocked(ctx, func() error {
		current, _, readErr := datafile.ReadFile(path)
		if readErr == nil && len(current.Entries) > 0 { // it has been resolved already, and may have newer writes
			ours = current
		}
		var merged *project.Data
		merged, resolveErr = project.MergeData(base, ours, theirs)
		if resolveErr != nil {
			return nil //nolint:nilerr // It is not a failure of the store.
		}
		_, err := datafile.OverwriteFile(path, merged, path)
		if err != nil {
			return err
		}
		return s.eraseReceived(base, merged)
	})
	return Report{Message: fmt.Sprintf("Merged both sides into %s. Values that conflicted are in notes tagged %s.\nFinish with `git add` and `git commit`.", path, project.ConflictTag)},
		errors.Join(err, resolveErr)
}

// eraseReceived applies to the files beside the store each erasure that merged has and base lacks.
func (s *Service) eraseReceived(base, merged *project.Data) error {
	projects, err := merged.LoadProjects()
	for _, p := range projects {
		previous, _ := base.LoadProject(p.Name) // it has been decoded already
		received := project.NewReceivedErasure(project.FindNewErasures(previous, p), p)
		if received != nil {
			err = errors.Join(err, s.eraseCopies(received))
		}
	}
	return err
}

func decodeConflictVersion(name string, content []byte) (*project.Data, error) {
	data, err := datafile.DecodeAll(content)
	switch {
	case errors.Is(err, datafile.ErrEmpty):
		return &project.Data{}, nil
	case err != nil:
		return nil, fmt.Errorf("%s of the conflict cannot be read: %w", name, err)
	}
	return data, nil
}
