// Package atomicfile replaces a file so that a crash leaves the old content or
// the new one, detects changes by other programs, and keeps backups.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

var (
	// ErrModified means that another program saved the file while its
	// replacement was being written. Nothing was replaced.
	ErrModified = errors.New("the file was modified concurrently")
	// ErrCommitUnknown wraps a failure that occurred after the rename.
	ErrCommitUnknown = errors.New("the write may have been committed")
)

// Content writes a file's bytes.
type Content func(io.Writer) error

// FromBytes returns content that is already in memory.
func FromBytes(content []byte) Content {
	return func(writer io.Writer) error {
		_, err := writer.Write(content)
		return err
	}
}

// FromFile returns the content of the file at path.
func FromFile(path string) Content {
	return func(writer io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(writer, file)
		return err
	}
}

// Options modify [ReplaceFile].
type Options struct {
	// Expected is the state that the file must still have. The zero value requires a missing file.
	Expected FileState
	// Template gives a new file its owner and mode. An existing file keeps its own.
	Template FileState
	// BackupPath, if set, receives the old file.
	BackupPath string
	// BeforeRename, if set, can abort the replacement at the last moment.
	BeforeRename func() error
}

// ReplaceFile durably puts content at path, which must not be a symbolic link.
// The returned state is zero if the new file has already been modified.
func ReplaceFile(path string, content Content, options Options) (FileState, error) {
	template := options.Template
	if options.Expected.Exists() {
		template = options.Expected
	}
	temporaryPath, modifiedAt, err := writeTemporaryFile(path, template, content)
	if err != nil {
		return FileState{}, err
	}
	pendingBackup, err := renameIfUnchanged(temporaryPath, path, options)
	if err != nil {
		removeFiles(temporaryPath, pendingBackup)
		return FileState{}, err
	}
	// The backup is renamed last. Otherwise a failure would leave it as a hard
	// link to the live file, and an edit in place would overwrite both.
	if pendingBackup != "" {
		defer deferDeallocation(options.BackupPath)()
		err = renameFile(pendingBackup, options.BackupPath)
	}
	err = errors.Join(err, syncDirectory(filepath.Dir(path)))
	if err != nil {
		removeFiles(pendingBackup)
		return FileState{}, fmt.Errorf("%w: %w", ErrCommitUnknown, err)
	}
	state, _ := StatFile(path) // on failure the zero state makes the next read check the content
	if state.modifiedAt != modifiedAt.UnixNano() {
		return FileState{}, nil
	}
	return state, nil
}

// renameIfUnchanged returns the temporary name of the old file, if a backup is requested.
func renameIfUnchanged(temporaryPath, path string, options Options) (pendingBackup string, err error) {
	current, err := StatFile(path)
	if err != nil {
		return "", err
	}
	if current != options.Expected {
		return "", ErrModified
	}
	if options.BackupPath != "" && current.Exists() {
		pendingBackup, err = linkOrCopyFile(path, current, options.BackupPath)
	}
	if err == nil && options.BeforeRename != nil {
		err = options.BeforeRename()
	}
	if err != nil {
		return pendingBackup, err
	}
	return pendingBackup, renameFile(temporaryPath, path)
}

func writeTemporaryFile(path string, template FileState, content Content) (temporaryPath string, modifiedAt time.Time, err error) {
	temporaryPath = newTemporaryPath(path)
	file, err := os.OpenFile(temporaryPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", modifiedAt, err
	}
	CopyPermissions(file, template)
	err = content(file)
	if err == nil {
		// The kernel sets mtime from a coarse clock. No later edit can repeat a
		// value from the precise clock, so this file's state is reliable at once.
		modifiedAt = time.Now().Truncate(time.Microsecond)
		_ = os.Chtimes(temporaryPath, time.Time{}, modifiedAt)
		err = file.Sync()
	}
	err = errors.Join(err, file.Close())
	if err != nil {
		removeFiles(temporaryPath)
		return "", modifiedAt, err
	}
	return temporaryPath, modifiedAt, nil
}

func linkOrCopyFile(path string, state FileState, backupPath string) (string, error) {
	err := checkBackupPath(backupPath)
	if err != nil {
		return "", err
	}
	linkPath := newTemporaryPath(path)
	if os.Link(path, linkPath) == nil {
		return linkPath, nil
	}
	copyPath, _, err := writeTemporaryFile(path, state, FromFile(path)) // the file system has no hard links
	return copyPath, err
}

// checkBackupPath detects early what would make the last rename fail.
func checkBackupPath(backupPath string) error {
	info, err := os.Lstat(backupPath)
	if err == nil && info.IsDir() {
		return fmt.Errorf("the backup %s is a directory", backupPath)
	}
	return nil
}

// CheckWritable reports whether a file and a backup can be written beside path.
func CheckWritable(path string) error {
	temporaryPath, _, err := writeTemporaryFile(path, FileState{}, FromBytes([]byte("{}")))
	if err != nil {
		return err
	}
	removeFiles(temporaryPath)
	return checkBackupPath(GetBackupPath(path))
}

// OverwriteFile is [ReplaceFile] for a caller that has not read the file.
func OverwriteFile(path string, content Content, template FileState) error {
	state, err := StatFile(path)
	if err != nil {
		return err
	}
	_, err = ReplaceFile(path, content, Options{Expected: state, Template: template})
	return err
}

// RewriteFile replaces the file at path, if there is one, with its own content.
func RewriteFile(path string) error {
	state, err := StatFile(path)
	if err == nil && state.Exists() {
		_, err = ReplaceFile(path, FromFile(path), Options{Expected: state})
	}
	return err
}

func newTemporaryPath(path string) string { return path + "." + rand.Text()[:10] + temporarySuffix }

// removeFiles ignores failures: [RemoveTemporaryFiles] removes what remains.
func removeFiles(paths ...string) {
	for _, path := range paths {
		if path != "" {
			_ = os.Remove(path)
		}
	}
}
