package gitrepo

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/google/uuid"
)

const cloneIDFile = "todo-context-id"

// ReadCloneID returns the random id that all worktrees of this clone share, or "" if there is none.
func (r *Repository) ReadCloneID() string {
	id := readGitFile(r.commonDirectory, cloneIDFile)
	if uuid.Validate(id) != nil {
		return ""
	}
	return id
}

// EnsureCloneID returns the clone id, and creates it if it is absent. Concurrent
// processes get the same id. It returns "" if the git directory is not writable.
func (r *Repository) EnsureCloneID() string {
	id := r.ReadCloneID()
	if id != "" || r.commonDirectory == "" {
		return id
	}
	id = uuid.NewString()
	path := filepath.Join(r.commonDirectory, cloneIDFile)
	temporaryPath := path + "." + id
	defer os.Remove(temporaryPath)
	err := createFile(temporaryPath, id+"\n")
	if err == nil {
		// A link publishes the complete file, and fails if another process was first.
		err = os.Link(temporaryPath, path)
	}
	if err != nil {
		_ = createFile(path, id+"\n") // for file systems without hard links
	}
	return r.ReadCloneID()
}

// createFile fails if path exists, and leaves no partial file.
func createFile(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	err = errors.Join(err, file.Sync(), file.Close())
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}
