package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// BackupSuffix ends the name of the backup and of each dated copy.
	BackupSuffix    = ".bak"
	temporarySuffix = ".todo-tmp"
	maxLinkDepth    = 40 // past this, StatFile reports the loop
)

// GetBackupPath returns the file that holds the state before the last write to path.
func GetBackupPath(path string) string { return path + BackupSuffix }

// CreateDatedCopy copies sourcePath, with its owner and mode, to a new backup
// beside path, and returns the copy's path.
func CreateDatedCopy(path, sourcePath string) (string, error) {
	source, err := StatFile(sourcePath)
	if err != nil {
		return "", err
	}
	copyPath := path + "." + time.Now().UTC().Format("20060102-150405.000000") + BackupSuffix
	_, err = ReplaceFile(copyPath, FromFile(sourcePath), Options{Template: source})
	return copyPath, err
}

// ListSiblings returns the files whose names are path, a dot, and text that ends in suffix.
func ListSiblings(path, suffix string) ([]string, error) {
	directory, name := filepath.Split(path)
	entries, err := os.ReadDir(directory)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var paths []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), name+".") && strings.HasSuffix(entry.Name(), suffix) && !entry.IsDir() {
			paths = append(paths, filepath.Join(directory, entry.Name()))
		}
	}
	return paths, err
}

// RemoveTemporaryFiles removes what a killed writer left beside path. The
// caller must exclude other writers.
func RemoveTemporaryFiles(path string) {
	paths, _ := ListSiblings(path, temporarySuffix)
	removeFiles(paths...)
}

// ResolveLinks returns the file that a write to path must replace, so that a
// symbolic link stays a link. That file need not exist.
func ResolveLinks(path string) string {
	for range maxLinkDepth {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		directory, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(directory, target)
		}
		path = target
	}
	return path
}

// CheckLinkTarget rejects a path that leads through a symbolic link into a
// missing directory, which is more likely an unmounted disk than a new location.
func CheckLinkTarget(path string) error {
	link, directory := path, filepath.Dir(ResolveLinks(path))
	for ; link != filepath.Dir(link); directory = ResolveLinks(link) {
		_, err := os.Stat(directory)
		if err == nil {
			break
		}
		if ResolveLinks(link) != link {
			return fmt.Errorf("%s is a link into the missing directory %s", link, directory)
		}
		link = filepath.Dir(link)
	}
	return nil
}

// CreateParentDirectory creates the directories above path. It syncs the parent
// of each, or a crash could lose the new directory and the file in it.
func CreateParentDirectory(path string) error {
	directory := filepath.Dir(path)
	_, err := os.Stat(directory)
	if !errors.Is(err, fs.ErrNotExist) || directory == path {
		return err
	}
	err = CreateParentDirectory(directory)
	if err != nil {
		return err
	}
	err = os.MkdirAll(directory, 0o700)
	if err != nil {
		return err
	}
	return syncDirectory(filepath.Dir(directory))
}
