package gitrepo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	temporaryPrefix = "todo-context-git-"
	ownerLockFile   = "owner.lock"
	// minStaleAge covers the interval between creating a directory and locking it.
	minStaleAge = time.Minute
)

// temporaryRepository is a private bare repository, locked while its process uses it.
type temporaryRepository struct {
	path string
	lock *flock.Flock
}

// createTemporaryRepository writes the files itself: `git init` costs a process, and copies the user's template.
func createTemporaryRepository() (*temporaryRepository, error) {
	removeStaleRepositories()
	path, err := os.MkdirTemp("", temporaryPrefix) // mode 0700
	if err != nil {
		return nil, err
	}
	path = resolvePath(path)
	repository := &temporaryRepository{path, flock.New(filepath.Join(path, ownerLockFile))}
	_, _ = repository.lock.TryLock() // where locks fail, nothing is removed as stale
	err = errors.Join(
		os.Mkdir(filepath.Join(path, "objects"), 0o700),
		os.Mkdir(filepath.Join(path, "refs"), 0o700),
		os.WriteFile(filepath.Join(path, "HEAD"), []byte("ref: refs/heads/unused\n"), 0o600),
		os.WriteFile(filepath.Join(path, "config"), []byte("[core]\nrepositoryformatversion = 0\nbare = true\n"), 0o600),
	)
	if err != nil {
		return nil, errors.Join(err, repository.removeFiles())
	}
	return repository, nil
}

func (t *temporaryRepository) removeFiles() error {
	return errors.Join(t.lock.Unlock(), os.RemoveAll(t.path))
}

// removeStaleRepositories removes what killed processes left, since it holds note text.
func removeStaleRepositories() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		path := filepath.Join(os.TempDir(), entry.Name())
		if entry.IsDir() && strings.HasPrefix(entry.Name(), temporaryPrefix) && isStale(path) {
			_ = os.RemoveAll(path)
		}
	}
}

func isStale(path string) bool {
	lockPath := filepath.Join(path, ownerLockFile)
	info, err := os.Lstat(lockPath)
	if errors.Is(err, fs.ErrNotExist) { // killed while creating or removing the directory
		info, err = os.Lstat(path)
		return err == nil && time.Since(info.ModTime()) > minStaleAge
	}
	if err != nil || !info.Mode().IsRegular() || time.Since(info.ModTime()) < minStaleAge {
		return false
	}
	lock := flock.New(lockPath)
	defer lock.Close()
	locked, _ := lock.TryLock()
	return locked
}
