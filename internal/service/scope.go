package service

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"todo-context/internal/project"
	"todo-context/internal/toolargs"
)

// scope is one request's view of the store: a single snapshot, limited to the projects that it may see.
type scope struct {
	*Service
	Snapshot
	now      time.Time
	dryRun   bool
	warnings []string
}

func (sc *scope) addWarning(format string, args ...any) {
	sc.warnings = append(sc.warnings, fmt.Sprintf(format, args...))
}

// isVisible reports whether the service may reveal the project with exactly this name.
func (sc *scope) isVisible(name string) bool {
	return !sc.options.IsPinned || name == sc.getStoredName(sc.options.Project)
}

// getStoredName returns the spelling that name has in the store, or would get.
func (sc *scope) getStoredName(name string) string {
	entry := sc.Data.FindEntry(name)
	if entry == nil {
		return strings.TrimSpace(name)
	}
	return entry.Name
}

// loadVisibleProjects decodes every project that the service may reveal.
func (sc *scope) loadVisibleProjects() ([]*project.Project, error) {
	if !sc.options.IsPinned {
		return sc.Data.LoadProjects()
	}
	p, err := sc.loadOrCreateProject(sc.options.Project)
	return []*project.Project{p}, err
}

// loadOrCreateProject returns an empty project, which the store does not hold yet, if name is unknown.
func (sc *scope) loadOrCreateProject(name string) (*project.Project, error) {
	entry := sc.Data.FindEntry(name)
	if entry == nil {
		return project.NewProject(strings.TrimSpace(name)), nil
	}
	return entry.LoadProject()
}

// resolveName returns the name of the one project that a request refers to, whether or not it exists.
func (sc *scope) resolveName(requested string) (string, error) {
	defaultName := sc.getDefaultName()
	name := requested
	if strings.TrimSpace(name) == "" || sc.options.IsPinned && strings.TrimSpace(name) == project.AllProjects {
		name = defaultName
	}
	switch {
	case name == "":
		return "", project.NewArgumentError(toolargs.ProjectArgument, "is required")
	case sc.options.IsPinned && !sc.isVisible(sc.getStoredName(name)) && (sc.Data.FindEntry(name) != nil || !project.IsSameName(name, defaultName)):
		return "", project.NewError(project.Forbidden, "this server is pinned to the project %q", defaultName).WithAction(project.ActionOmitProject)
	case sc.options.IsPinned:
		return sc.getStoredName(defaultName), nil
	case strings.TrimSpace(name) == project.AllProjects:
		return "", project.NewError(project.InvalidArgument, `"*" works only for listing and searching`).WithAction(project.ActionNameOneProject)
	case sc.isMistakenDirectoryName(name, defaultName):
		sc.addWarning("%q is this directory's name; its repository's project is %q, which was used. Omit project_name.", name, sc.getStoredName(defaultName))
		return sc.getStoredName(defaultName), nil
	case sc.Data.FindEntry(name) == nil:
		return strings.TrimSpace(name), project.CheckName(toolargs.ProjectArgument, name)
	}
	return sc.getStoredName(name), nil
}

// selectProject returns the project that a request refers to. An unknown one is
// empty if mayCreate is set or it is the server's own default; otherwise it is an error.
func (sc *scope) selectProject(requested string, mayCreate bool) (*project.Project, error) {
	name, err := sc.resolveName(requested)
	if err != nil {
		return nil, err
	}
	isImplicit := sc.options.IsPinned || sc.options.Project == "" && project.IsSameName(name, sc.getDefaultName())
	if sc.Data.GetEntry(name) == nil && !mayCreate && !isImplicit {
		return nil, sc.newProjectNotFoundError(name)
	}
	return sc.loadOrCreateProject(name)
}

// selectStoredProject is [scope.selectProject] for a project that must be in the file.
func (sc *scope) selectStoredProject(requested string) (*project.Project, error) {
	p, err := sc.selectProject(requested, false)
	if err == nil && sc.Data.GetEntry(p.Name) == nil {
		return nil, sc.newProjectNotFoundError(p.Name)
	}
	return p, err
}

// selectProjects also accepts "*". It returns the name for the reply too.
func (sc *scope) selectProjects(requested string) (projects []*project.Project, name string, err error) {
	if !sc.options.IsPinned && cmp.Or(strings.TrimSpace(requested), sc.options.Project) == project.AllProjects {
		projects, err = sc.Data.LoadProjects()
		return projects, project.AllProjects, err
	}
	p, err := sc.selectProject(requested, false)
	if err != nil {
		return nil, "", err
	}
	return []*project.Project{p}, p.Name, nil
}

func (sc *scope) newProjectNotFoundError(name string) error {
	err := project.NewError(project.ProjectNotFound, "there is no project %q in %s", name, sc.store.GetPath())
	similar := sc.formatSimilarNames(name)
	switch {
	case sc.OrphanedBackup != "":
		err.Message += ": that file is missing, but its backup exists"
		return err.WithAction(project.ActionRestoreStore, sc.OrphanedBackup)
	case len(sc.Data.Entries) == 0:
		return err.WithAction(project.ActionCreateProject)
	case similar != "":
		return err.WithAction(project.ActionUseSimilarProject, similar)
	}
	return err.WithAction(project.ActionFindProject)
}

func (sc *scope) formatSimilarNames(name string) string {
	var quoted []string
	for _, similar := range sc.Data.FindSimilarNames(name) {
		if sc.isVisible(similar) {
			quoted = append(quoted, strconv.Quote(similar))
		}
	}
	return strings.Join(quoted, " or ")
}

// addProjectHint changes the action of a not-found error if another project has the id.
func (sc *scope) addProjectHint(err error) error {
	notFound, ok := errors.AsType[*project.Error](err)
	if !ok || notFound.MissingID == "" || sc.options.IsPinned {
		return err
	}
	for _, entry := range sc.Data.Entries {
		p, loadErr := entry.LoadProject()
		if loadErr != nil {
			continue
		}
		hasTodo, hasNote := p.FindTodo(notFound.MissingID) != nil, p.FindNote(notFound.MissingID) != nil
		if hasTodo && notFound.Code == project.TodoNotFound || hasNote && notFound.Code == project.NoteNotFound {
			return notFound.WithAction(project.ActionUseProject, strconv.Quote(p.Name))
		}
	}
	return err
}

// commitEditor puts an edited project in the store, if it changed. The first write to the repository's project links the two.
func (sc *scope) commitEditor(editor *project.Editor) {
	sc.warnings = append(sc.warnings, editor.Warnings...)
	if !editor.HasChanges() {
		return
	}
	workspace := sc.options.Workspace
	hasForeignKey := editor.Extra["repositories"] != nil // a link would replace its value
	if workspace.Repository != nil && !workspace.HasRepoFile && !sc.dryRun && !hasForeignKey && project.IsSameName(editor.Name, sc.inferName()) {
		editor.AddRepository(sc.createRepositoryLink())
	}
	sc.Data.PutProject(editor.Project)
}

// recordDeletions leaves tombstones for the records that previous has and editor lacks, if the project is synced.
func (sc *scope) recordDeletions(editor *project.Editor, previous *project.Project) error {
	isSynced, err := sc.getSyncBases().IsSynced(previous.Name)
	if isSynced {
		editor.RecordDeletions(previous, project.NewTime(sc.now))
	}
	return err
}
