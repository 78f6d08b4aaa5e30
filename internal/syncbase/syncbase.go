// Package syncbase keeps, beside the store, the result of each project's last sync with each remote.
package syncbase

import (
	"cmp"
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"todo-context/internal/atomicfile"
	"todo-context/internal/datafile"
	"todo-context/internal/project"
)

const (
	// Suffix ends the name of each base. A base is a data.json with its [Target] under targetKey.
	Suffix    = ".sync"
	targetKey = "sync"
)

// Target is where a project is synced to.
type Target struct {
	RemoteName string       `json:"remote,omitzero"` // if the user gave a remote's name
	URL        string       `json:"url"`             // without credentials
	Ref        string       `json:"ref"`
	FirstSync  project.Time `json:"first_sync"`
	// PushID marks the state from which a push began. It is the base only if the remote has this id.
	PushID project.ID `json:"push,omitzero"`
}

// Base is the last sync of one project with one target.
type Base struct {
	Target
	Data *project.Data // the project as it was synced
}

// Directory holds the bases of the store at StorePath. Its writers must hold the store's lock.
type Directory struct{ StorePath string }

// getPrefix hashes the name, so that no file name holds users' text.
func (d Directory) getPrefix(projectName string) string {
	return d.StorePath + "." + hashText(project.FoldName(projectName))
}

func hashText(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

func (d Directory) listPaths(projectName string) ([]string, error) {
	return atomicfile.ListSiblings(d.getPrefix(projectName), Suffix)
}

// IsSynced reports whether the project has a base.
func (d Directory) IsSynced(projectName string) (bool, error) {
	paths, err := d.listPaths(projectName)
	return len(paths) > 0, err
}

// ReadBases returns the project's bases, the first target first. An unreadable one counts as missing, which loses nothing.
func (d Directory) ReadBases(projectName string) ([]Base, error) {
	paths, err := d.listPaths(projectName)
	var bases []Base
	for _, path := range paths {
		var base Base
		var readErr error
		base.Data, _, readErr = datafile.ReadFile(path)
		if readErr == nil && json.Unmarshal(base.Data.Extra[targetKey], &base.Target) == nil {
			bases = append(bases, base)
		}
	}
	slices.SortFunc(bases, func(a, b Base) int { return cmp.Compare(a.FirstSync, b.FirstSync) })
	return bases, err
}

// LoadProject returns the project as it was synced, or nil.
func (b Base) LoadProject() *project.Project {
	if b.Data == nil || len(b.Data.Entries) != 1 {
		return nil
	}
	synced, _ := b.Data.Entries[0].LoadProject() // an unreadable base counts as missing
	return synced
}

// WriteBase stores the base of a project for one target.
func (d Directory) WriteBase(projectName string, target Target, data *project.Data) error {
	encodedTarget, err := json.Marshal(target)
	if err != nil {
		return err
	}
	isPending := target.PushID != ""
	_, err = datafile.OverwriteFile(d.getPath(projectName, target, isPending), &project.Data{Entries: data.Entries, Extra: project.Extra{targetKey: encodedTarget}}, d.StorePath)
	return err
}

// RemovePendingBase forgets the state from which the last push began.
func (d Directory) RemovePendingBase(projectName string, target Target) error {
	err := os.Remove(d.getPath(projectName, target, true))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}

func (d Directory) getPath(projectName string, target Target, isPending bool) string {
	return d.getPrefix(projectName) + "." + hashText(fmt.Sprint(target.URL, "\n", target.Ref, isPending)) + Suffix
}

// RemoveBases forgets that a project was ever synced.
func (d Directory) RemoveBases(projectName string) error {
	paths, err := d.listPaths(projectName)
	for _, path := range paths {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

// RenameBases moves a project's bases to its new name.
func (d Directory) RenameBases(oldName, newName string) error {
	paths, err := d.listPaths(oldName)
	for _, path := range paths {
		err = errors.Join(err, os.Rename(path, d.getPrefix(newName)+strings.TrimPrefix(path, d.getPrefix(oldName))))
	}
	return err
}
