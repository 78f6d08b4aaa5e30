package service

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"todo-context/internal/project"
)

// GetDefaultProject returns the project of a request that names none, or "". It writes nothing.
func (s *Service) GetDefaultProject() string {
	sc := &scope{Service: s, Data: &project.Data{}}
	if s.options.Project == "" && !s.options.Workspace.HasRepoFile && s.options.Workspace.DirectoryName != "" {
		snapshot, err := s.store.ReadSnapshot()
		if err == nil { // every request reports an unreadable store
			sc.Snapshot = snapshot
		}
	}
	return sc.getDefaultName()
}

// PreloadProject decodes the project that the first request will probably name. That request reports any error.
func (s *Service) PreloadProject() {
	snapshot, err := s.store.ReadSnapshot()
	if err != nil {
		return
	}
	entry := snapshot.Data.FindEntry((&scope{Service: s, Snapshot: snapshot}).getDefaultName())
	if len(snapshot.Data.Entries) == 1 {
		entry = snapshot.Data.Entries[0]
	}
	if entry != nil {
		_, _ = entry.LoadProject()
	}
}

// HasDefaultProject reports whether a request may omit its project.
func (s *Service) HasDefaultProject() bool {
	return cmp.Or(s.options.Project, s.options.Workspace.RepoFileProject, s.options.Workspace.DirectoryName) != ""
}

func (sc *scope) getDefaultName() string {
	name := cmp.Or(sc.options.Project, sc.options.Workspace.RepoFileProject)
	if name != "" {
		return name
	}
	return sc.inferName()
}

// readRepositoryLink identifies the workspace's repository. The clone id is read
// each time, because another process may create it.
func (s *Service) readRepositoryLink() project.RepositoryLink {
	repository := s.options.Workspace.Repository
	if repository == nil {
		return project.RepositoryLink{}
	}
	return project.RepositoryLink{Origin: repository.Origin, CloneID: repository.ReadCloneID()}
}

func (s *Service) createRepositoryLink() project.RepositoryLink {
	repository := s.options.Workspace.Repository
	return project.RepositoryLink{Origin: repository.Origin, CloneID: repository.EnsureCloneID()}
}

// inferName returns the project that the repository or directory implies, or "".
func (sc *scope) inferName() string {
	workspace, link := sc.options.Workspace, sc.readRepositoryLink()
	if workspace.DirectoryName == "" {
		return ""
	}
	var ofOrigin string
	for _, entry := range sc.Data.Entries {
		if entry.HasClone(link.CloneID) {
			return entry.Name
		}
		if ofOrigin == "" && entry.HasOrigin(link.Origin) {
			ofOrigin = entry.Name
		}
	}
	switch {
	case sc.Data.FindEntry(workspace.UnresolvedName) != nil && sc.isAvailableName(workspace.UnresolvedName):
		return sc.getStoredName(workspace.UnresolvedName)
	case ofOrigin != "":
		return ofOrigin
	case sc.isAvailableName(workspace.DirectoryName):
		return sc.getStoredName(workspace.DirectoryName)
	}
	qualified := sc.getOwnerName() + "-" + workspace.DirectoryName
	name := qualified
	for number := 2; !sc.isAvailableName(name); number++ {
		name = fmt.Sprintf("%s-%d", qualified, number)
	}
	return sc.getStoredName(name)
}

// isAvailableName reports whether a directory may take name: no repository has it, and it is not reserved.
func (sc *scope) isAvailableName(name string) bool {
	entry := sc.Data.FindEntry(name)
	isReserved := project.IsSameName(name, project.MemoryProject) || strings.TrimSpace(name) == project.AllProjects
	return !isReserved && (entry == nil || len(entry.Repositories) == 0)
}

// getOwnerName returns the origin's owner, else the name of the parent directory.
func (sc *scope) getOwnerName() string {
	workspace := sc.options.Workspace
	owner := filepath.Base(filepath.Dir(workspace.Directory))
	if workspace.Repository != nil {
		owner = workspace.Repository.Owner
	}
	return cmp.Or(strings.Trim(owner, `/\.`), "local")
}

// isMistakenDirectoryName reports whether name is the directory's name, and either no project's or another repository's.
func (sc *scope) isMistakenDirectoryName(name, defaultName string) bool {
	repository := sc.options.Workspace.Repository
	if !sc.options.RedirectsDirectoryName || repository == nil || project.IsSameName(name, defaultName) || project.IsSameName(name, project.MemoryProject) {
		return false
	}
	if !project.IsSameName(name, repository.Name) && !project.IsSameName(name, filepath.Base(repository.Root)) {
		return false
	}
	entry, link := sc.Data.FindEntry(name), sc.readRepositoryLink()
	return entry == nil || len(entry.Repositories) > 0 && !entry.HasClone(link.CloneID) && !entry.HasOrigin(link.Origin)
}

// withBranch adds the checked-out branch to an actor that may start a todo.
func (s *Service) withBranch(actor project.Actor) project.Actor {
	if s.options.Workspace.Repository != nil {
		actor.Branch = s.options.Workspace.Repository.ReadBranch()
	}
	return actor
}
