package service

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"todo-context/internal/datafile"
	"todo-context/internal/importer"
	"todo-context/internal/project"
)

// maxImportedProjects bounds one file, because each project is matched against every name.
const maxImportedProjects = 1000

// ImportRequest adds a file's records.
type ImportRequest struct {
	ProjectRequest
	Text string `arg:"text,required"`
}

// Import adds each project of a data.json to the project of its name, and any other format to the requested project.
func (s *Service) Import(ctx context.Context, actor project.Actor, request ImportRequest) (Report, error) {
	store, foreign, err := s.parseImport(request.Text)
	if err != nil {
		return Report{}, project.NewError(project.InvalidArgument, "the file cannot be imported: %v", err)
	}
	return s.updateAsPerson(ctx, operation{name: "import", actor: actor}, &request, func(sc *scope, tx *Tx) (string, error) {
		tx.KeepsCopy = true
		if store != nil {
			return sc.importStore(actor, store)
		}
		target, err := sc.selectProject(request.Project, true)
		if err != nil {
			return "", err
		}
		sc.warnings = append(sc.warnings, foreign.Warnings...)
		editor := target.NewEditor(actor, sc.now)
		if foreign.Project != nil {
			foreign.Project.Status = target.Status
			editor.ImportProject(foreign.Project)
		}
		err = editor.ImportChecklist(foreign.Checklist)
		return sc.commitImport(editor, target), err
	})
}

func (s *Service) parseImport(text string) (store *project.Data, foreign importer.Result, err error) {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || importer.IsForeignJSON(text) {
		foreign, err = importer.Parse(text, project.NewTime(s.options.Now()))
		return nil, foreign, err
	}
	store, err = datafile.DecodeAll([]byte(text))
	if err != nil {
		return nil, foreign, fmt.Errorf("as a data.json, %w; %w", err, importer.ErrUnrecognized)
	}
	if len(store.Entries) > maxImportedProjects {
		return nil, foreign, fmt.Errorf("it has more than %d projects", maxImportedProjects)
	}
	return store, foreign, nil
}

func (sc *scope) importStore(actor project.Actor, store *project.Data) (string, error) {
	sources, err := store.LoadProjects()
	if err != nil {
		return "", err
	}
	var lines []string
	for _, source := range sources {
		if !sc.isVisible(sc.getStoredName(source.Name)) {
			return "", project.NewError(project.Forbidden, "this server is pinned to the project %q", sc.options.Project)
		}
		target, err := sc.loadOrCreateProject(source.Name)
		if err != nil {
			return "", err
		}
		editor := target.NewEditor(actor, sc.now)
		editor.ImportProject(source)
		lines = append(lines, sc.commitImport(editor, target))
	}
	sc.Data.Extra = project.CombineExtra(sc.Data.Extra, store.Extra)
	return cmp.Or(strings.Join(lines, "\n"), "The file holds no project."), nil
}

func (sc *scope) commitImport(editor *project.Editor, previous *project.Project) string {
	editor.RecordRestorations()
	sc.commitEditor(editor)
	return fmt.Sprintf("Added %s to %s.", formatRecordCounts(len(editor.Todos)-len(previous.Todos), len(editor.Log)-len(previous.Log)), previous.Name)
}

// Export is everything in one project, or in all of them.
type Export struct {
	Projects []*project.Project
	Extra    project.Extra // the store's unknown keys, if every project is exported
	Now      time.Time
	Warnings []string
}

// ExportProjects returns the requested project, or all for "*".
func (s *Service) ExportProjects(request ProjectRequest) (Export, error) {
	sc, err := s.beginRead(&request)
	if err != nil {
		return Export{}, err
	}
	projects, name, err := sc.selectProjects(request.Project)
	export := Export{Projects: projects, Now: sc.now, Warnings: sc.warnings}
	if name == project.AllProjects {
		export.Extra = sc.Data.Extra
	}
	return export, err
}

// EncodeStore returns the export as a data.json, without the repository links.
func (e Export) EncodeStore() ([]byte, error) {
	data := &project.Data{Extra: e.Extra}
	for _, p := range e.Projects {
		data.PutProject(p.WithoutRepositories())
	}
	return datafile.EncodeToBytes(data)
}
