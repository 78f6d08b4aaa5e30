package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"todo-context/internal/gitrepo"
	"todo-context/internal/project"
	"todo-context/internal/syncbase"
)

const (
	defaultRemote = "origin"
	refPrefix     = "refs/todo-context/"
)

// syncTarget is where a sync goes, and what is known of the last one.
type syncTarget struct {
	syncbase.Target
	accessURL string // may hold credentials
	base      *project.Project
	isFirst   bool
	pending   []syncbase.Base // of pushes whose outcome is unknown
}

// selectSyncTarget returns the requested remote, else that of the project's first sync, else origin.
func (sc *scope) selectSyncTarget(ctx context.Context, projectName, remote string) (syncTarget, error) {
	bases, err := sc.getSyncBases().ReadBases(projectName)
	if err != nil {
		return syncTarget{}, err
	}
	isPending := func(base syncbase.Base) bool { return base.PushID != "" }
	target, err := sc.matchSyncTarget(ctx, projectName, remote, slices.DeleteFunc(slices.Clone(bases), isPending))
	target.pending = slices.DeleteFunc(bases, func(base syncbase.Base) bool { return !isPending(base) })
	return target, err
}

func (sc *scope) matchSyncTarget(ctx context.Context, projectName, remote string, bases []syncbase.Base) (syncTarget, error) {
	workspace := sc.options.Workspace
	if remote == "" && len(bases) > 0 {
		target := syncTarget{Target: bases[0].Target, accessURL: bases[0].URL, base: bases[0].LoadProject()}
		// The stored URL has no credentials, but the repository's remote may.
		url, err := gitrepo.ResolveRemote(ctx, workspace.Directory, cmp.Or(target.RemoteName, target.URL))
		if err == nil && gitrepo.NormalizeURL(url) == gitrepo.NormalizeURL(target.URL) {
			target.accessURL = url
		}
		return target, nil
	}
	remote = cmp.Or(remote, defaultRemote)
	url, err := gitrepo.ResolveRemote(ctx, workspace.Directory, remote)
	if err != nil {
		return syncTarget{}, err
	}
	for _, base := range bases {
		if gitrepo.NormalizeURL(base.URL) == gitrepo.NormalizeURL(url) {
			return syncTarget{Target: base.Target, accessURL: url, base: base.LoadProject()}, nil
		}
	}
	target := syncTarget{accessURL: url, isFirst: true}
	target.URL, target.Ref, target.FirstSync = gitrepo.RedactURL(url), refPrefix+"projects/"+encodeRefName(projectName), project.NewTime(sc.now)
	if !strings.ContainsAny(remote, `:/\`) {
		target.RemoteName = remote
	}
	isOrigin := workspace.Repository != nil && (remote == defaultRemote || workspace.Repository.Origin == gitrepo.NormalizeURL(url))
	if isOrigin && project.IsSameName(projectName, cmp.Or(workspace.RootProject, sc.inferName())) {
		target.Ref = refPrefix + "default"
	}
	return target, nil
}

// encodeRefName percent-encodes the folded name. git rejects a dot at either end, after another, or in a ".lock" suffix.
func encodeRefName(projectName string) string {
	name := project.FoldName(projectName)
	var encoded strings.Builder
	for i, b := range []byte(name) {
		isSafeDot := b == '.' && i > 0 && i < len(name)-1 && name[i-1] != '.' && name[i:] != ".lock"
		if 'a' <= b && b <= 'z' || '0' <= b && b <= '9' || b == '-' || isSafeDot {
			encoded.WriteByte(b)
		} else {
			fmt.Fprintf(&encoded, "%%%02X", b)
		}
	}
	return encoded.String()
}
