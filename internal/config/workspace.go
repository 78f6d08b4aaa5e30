package config

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"todo-context/internal/atomicfile"
	"todo-context/internal/gitrepo"
	"todo-context/internal/project"
)

const (
	repoFileName      = ".todo-context.json"
	maxUntrustedBytes = 64 << 10
)

// Workspace is what the working directory says about the project.
type Workspace struct {
	Directory       string              // with symbolic links resolved
	Repository      *gitrepo.Repository // nil outside git, and for the HTTP server
	HasRepoFile     bool
	RepoFileProject string
	// RootProject is the project in the repo file of the git root, which may differ from the nearest one.
	RootProject string
	// DirectoryName is the repository's name or, for a command outside git, the directory's.
	// It is empty if no project is to be inferred.
	DirectoryName string
	// UnresolvedName is DirectoryName without resolving symbolic links, as earlier releases chose it.
	UnresolvedName string
}

// findWorkspace ignores an invalid repo file if hasExplicitProject is set.
func findWorkspace(directory string, role Role, hasExplicitProject bool) (Workspace, error) {
	if strings.Contains(directory, "${") { // a client with no open workspace leaves its variable unexpanded
		return Workspace{}, nil
	}
	absolute, err := filepath.Abs(expandHome(directory))
	info, statErr := os.Stat(absolute)
	if err != nil || statErr != nil || !info.IsDir() {
		if directory == "" { // the working directory was removed
			return Workspace{}, nil
		}
		return Workspace{}, fmt.Errorf("--directory %s is not a directory", directory)
	}
	w := Workspace{Directory: resolveLinks(absolute), Repository: gitrepo.FindRepository(absolute)}
	w.RepoFileProject, err = w.findRepoFileProject()
	w.HasRepoFile = w.RepoFileProject != "" || err != nil
	if err != nil && !hasExplicitProject {
		return Workspace{}, err
	}
	switch {
	case role == RoleHTTP:
		w.Repository = nil
	case w.Repository != nil:
		w.DirectoryName, w.UnresolvedName = w.Repository.Name, gitrepo.GetUnresolvedName(absolute)
		w.RootProject, _ = readRepoFile(filepath.Join(w.Repository.Root, repoFileName)) // an error matters only in the nearest one
	case role == RoleCommand:
		w.DirectoryName, w.UnresolvedName = strings.Trim(filepath.Base(w.Directory), `/\`), gitrepo.GetUnresolvedName(absolute)
	}
	return w, nil
}

// findRepoFileProject searches from the directory up to the git root, or outside git only the directory.
func (w Workspace) findRepoFileProject() (string, error) {
	for directory := w.Directory; ; directory = filepath.Dir(directory) {
		path := filepath.Join(directory, repoFileName)
		name, err := readRepoFile(path)
		if err != nil {
			return "", fmt.Errorf(`%s should look like {"project": "my-app"}: %w`, path, err)
		}
		if name != "" || w.Repository == nil || directory == w.Repository.Root || directory == filepath.Dir(directory) {
			return name, nil
		}
	}
}

// readRepoFile reads only the project's name: a cloned repository is not trusted to choose the store.
func readRepoFile(path string) (string, error) {
	var file struct {
		Project *string                   `json:"project"`
		Others  map[string]jsontext.Value `json:",embed"`
	}
	text, err := readUntrustedFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && text == "" {
		return "", nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), &file, json.MatchCaseInsensitiveNames(true))
	}
	switch {
	case err != nil || file.Project == nil && len(file.Others) == 0:
		return "", err
	case file.Project == nil:
		return "", fmt.Errorf(`it has no "project", only %.60q`, slices.Sorted(maps.Keys(file.Others)))
	case strings.TrimSpace(*file.Project) == project.AllProjects:
		return "", errors.New("it must name one project")
	}
	name := strings.TrimSpace(*file.Project)
	return name, project.CheckName("project", name)
}

// readUntrustedFile reads a file that the user did not name, which a clone may have made a link to a device.
func readUntrustedFile(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	}
	return atomicfile.ReadText(path, maxUntrustedBytes)
}
