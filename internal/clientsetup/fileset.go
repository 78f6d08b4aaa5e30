package clientsetup

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"todo-context/internal/atomicfile"
)

const maxConfigBytes = 64 << 20

// Change describes one file that was written or deleted.
type Change struct {
	Action     string // "Created", "Updated" or "Deleted"
	Path       string
	BackupPath string // the dated copy of the old file, if one was made
}

// fileSet holds edits in memory, so that an error in one file leaves all unchanged.
type fileSet struct {
	files       []*configFile
	startsEmpty bool // treat every file as missing
}

// openFile returns the same configFile for every template that expands to one path.
func (s *fileSet) openFile(template string) *configFile {
	path, err := expandPath(template)
	for _, file := range s.files {
		if file.path == path {
			return file
		}
	}
	file := &configFile{path: path, isOwned: strings.Contains(template, serverName), err: err}
	if err == nil && !s.startsEmpty {
		file.setError(file.loadText())
	}
	s.files = append(s.files, file)
	return file
}

// openFiles skips empty templates.
func (s *fileSet) openFiles(templates ...string) []*configFile {
	var files []*configFile
	for _, template := range templates {
		if template != "" {
			files = append(files, s.openFile(template))
		}
	}
	return files
}

func (s *fileSet) getError() error {
	for _, file := range s.files {
		if file.err != nil {
			return file.err
		}
	}
	return nil
}

func (s *fileSet) commitChanges() ([]Change, error) {
	err := s.getError()
	if err != nil {
		return nil, fmt.Errorf("nothing was changed: %w", err)
	}
	var changes []Change
	for _, file := range s.files {
		if file.text == file.originalText {
			continue
		}
		change, err := file.saveText()
		if err != nil {
			return changes, fmt.Errorf("write %s: %w", file.path, err)
		}
		changes = append(changes, change)
	}
	return changes, nil
}

func (f *configFile) loadText() (err error) {
	f.state, err = atomicfile.StatFile(atomicfile.ResolveLinks(f.path))
	if err != nil || !f.state.Exists() {
		return err
	}
	text, err := atomicfile.ReadText(f.path, maxConfigBytes)
	if err != nil || text == "" {
		return err
	}
	f.text = text + "\n"
	f.originalText = f.text
	content, err := atomicfile.ReadBytes(f.path, maxConfigBytes)
	f.hasCRLF = bytes.ContainsRune(content, '\r')
	return err
}

func (f *configFile) saveText() (change Change, err error) {
	change = Change{Action: "Created", Path: f.path}
	target := atomicfile.ResolveLinks(f.path)
	if f.state.Exists() {
		change.Action = "Updated"
	}
	// A skill that differs from ours may have been edited by the user.
	isEditedSkill := filepath.Ext(f.path) == ".md" && f.originalText != skillText
	if f.state.Exists() && (!f.isOwned || isEditedSkill) {
		change.BackupPath, err = atomicfile.CreateDatedCopy(target, target) // a plain .bak may be the user's own
		if err != nil {
			return change, err
		}
	}
	if f.isOwned && f.isEmpty() {
		change.Action = "Deleted"
		return change, removeOwnedFile(f.path)
	}
	text := f.text
	if f.hasCRLF {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	err = atomicfile.CreateParentDirectory(target)
	if err != nil {
		return change, err
	}
	_, err = atomicfile.ReplaceFile(target, atomicfile.FromBytes([]byte(text)), atomicfile.Options{Expected: f.state})
	return change, err
}

// removeOwnedFile also removes our directories above path, if they are empty.
func removeOwnedFile(path string) error {
	err := os.Remove(path)
	directory := filepath.Dir(path)
	for _, candidate := range []string{filepath.Dir(directory), directory} {
		if filepath.Base(candidate) == serverName {
			// Unlike os.Remove, Rmdir does not unlink a symbolic link to a directory.
			_ = syscall.Rmdir(directory)
			_ = syscall.Rmdir(candidate)
		}
	}
	return err
}
