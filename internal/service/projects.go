package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"todo-context/internal/project"
)

// ProjectOverview is one project's totals.
type ProjectOverview struct {
	Project *project.Project
	project.Statistics
}

// ProjectList is every visible project, latest activity first.
type ProjectList struct {
	Projects []ProjectOverview
	Warnings []string
}

// ListProjects returns every visible project.
func (s *Service) ListProjects() (ProjectList, error) {
	sc, err := s.beginRead(&struct{}{})
	if err != nil {
		return ProjectList{}, err
	}
	return sc.listProjects()
}

func (sc *scope) listProjects() (ProjectList, error) {
	projects, err := sc.loadVisibleProjects()
	if err != nil {
		return ProjectList{}, err
	}
	list := ProjectList{Warnings: sc.warnings}
	for _, p := range projects {
		list.Projects = append(list.Projects, ProjectOverview{p, p.GetStatistics()})
	}
	slices.SortStableFunc(list.Projects, func(a, b ProjectOverview) int { return cmp.Compare(b.LastActivity, a.LastActivity) })
	return list, nil
}

// ListProjectNames returns the visible projects' names, without decoding their records.
func (s *Service) ListProjectNames() ([]string, error) {
	sc, err := s.beginRead(&struct{}{})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range sc.Data.Entries {
		if sc.isVisible(entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names, nil
}

// Report is the result of an operation on whole projects.
type Report struct {
	Outcome
	Message string
}

// updateAsPerson is [Service.updateStore] for a person's operation whose result is the message that apply returns.
func (s *Service) updateAsPerson(ctx context.Context, op operation, request any, apply func(*scope, *Tx) (string, error)) (report Report, err error) {
	op.isPersonOnly = true
	report.Outcome, err = s.updateStore(ctx, op, request, func(sc *scope, tx *Tx) (err error) {
		report.Message, err = apply(sc, tx)
		return err
	})
	return report, err
}

func formatRecordCounts(todoCount, noteCount int) string {
	return project.FormatCount(todoCount, "todo") + " and " + project.FormatCount(noteCount, "note")
}

func describeContents(p *project.Project) string { return formatRecordCounts(len(p.Todos), len(p.Log)) }

func newConfirmationError(format string, args ...any) error {
	return project.NewError(project.Conflict, format, args...).WithAction(project.ActionConfirm)
}

// RemoveProjectRequest removes a project.
type RemoveProjectRequest struct {
	ProjectRequest
	IsConfirmed bool
}

// RemoveProject removes a project from this store only, and keeps a dated copy.
func (s *Service) RemoveProject(ctx context.Context, actor project.Actor, request RemoveProjectRequest) (Report, error) {
	return s.updateAsPerson(ctx, operation{name: "project rm", actor: actor}, &request, func(sc *scope, tx *Tx) (string, error) {
		p, err := sc.selectStoredProject(request.Project)
		if err != nil {
			return "", err
		}
		if !request.IsConfirmed {
			return "", newConfirmationError("this removes %s, with its %s", p.Name, describeContents(p))
		}
		tx.KeepsCopy = true
		tx.RemoveProject(p.Name)
		return "Removed " + p.Name + ".", nil
	})
}

// RenameProjectRequest renames a project.
type RenameProjectRequest struct {
	ProjectRequest
	NewName     string `arg:"new_name,required"`
	IsConfirmed bool
}

// RenameProject renames a project, or merges it into the one that has the new name.
func (s *Service) RenameProject(ctx context.Context, actor project.Actor, request RenameProjectRequest) (Report, error) {
	return s.updateAsPerson(ctx, operation{name: "project rename", actor: actor}, &request, func(sc *scope, tx *Tx) (string, error) {
		source, err := sc.selectStoredProject(request.Project)
		if err != nil {
			return "", err
		}
		tx.RemoveProject(source.Name)
		target, err := sc.selectProject(request.NewName, true)
		switch {
		case err != nil:
			return "", err
		case tx.GetEntry(target.Name) == nil:
			tx.PutProject(source.WithName(target.Name))
			return fmt.Sprintf("Renamed %s to %s.", source.Name, target.Name), nil
		case !request.IsConfirmed:
			return "", newConfirmationError("this merges %s, with its %s, into the project %s", source.Name, describeContents(source), target.Name)
		}
		editor := target.NewEditor(actor, sc.now)
		editor.AbsorbProject(source)
		editor.RecordRestorations()
		tx.KeepsCopy = true
		sc.commitEditor(editor)
		return fmt.Sprintf("Merged %s into %s.", source.Name, target.Name), nil
	})
}

// LinkProject makes a project, which it creates if necessary, the default of the workspace's repository.
func (s *Service) LinkProject(ctx context.Context, actor project.Actor, request ProjectRequest) (Report, error) {
	workspace := s.options.Workspace
	return s.updateAsPerson(ctx, operation{name: "project link", actor: actor}, &request, func(sc *scope, tx *Tx) (string, error) {
		if workspace.Repository == nil {
			return "", project.NewError(project.InvalidArgument, "%s is not in a git repository", workspace.Directory)
		}
		target, err := sc.selectProject(request.Project, true)
		if err != nil {
			return "", err
		}
		link := s.createRepositoryLink()
		if link == (project.RepositoryLink{}) {
			return "", project.NewError(project.InvalidArgument, "this repository cannot be identified: it has no origin, and its git directory is not writable")
		}
		err = sc.unlinkOtherProjects(target.Name, link)
		if err != nil {
			return "", err
		}
		if tx.GetEntry(target.Name) == nil {
			sc.addWarning("%s is a new project.", target.Name)
		}
		if workspace.HasRepoFile {
			sc.addWarning("The repo file still decides the project here.")
		}
		target = target.Clone()
		target.AddRepository(link)
		tx.PutProject(target)
		return fmt.Sprintf("Linked %s to %s.", workspace.Repository.Root, target.Name), nil
	})
}

func (sc *scope) unlinkOtherProjects(linkedName string, link project.RepositoryLink) error {
	for _, entry := range sc.Data.Entries {
		header := entry.Header
		header.RemoveRepository(link)
		if entry.Name == linkedName || len(header.Repositories) == len(entry.Repositories) {
			continue
		}
		p, err := entry.LoadProject()
		if err != nil {
			return err
		}
		p = p.Clone()
		p.Header = header
		sc.Data.PutProject(p)
	}
	return nil
}
