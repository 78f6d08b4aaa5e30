package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// FileState is a file's metadata. The zero value describes a missing file.
type FileState struct {
	exists, isRegular     bool
	size                  int64
	modifiedAt, changedAt int64 // nanoseconds
	inode                 uint64
	mode                  fs.FileMode
	owner, group          int
}

// StatFile returns the state of the regular file at path.
func StatFile(path string) (FileState, error) {
	state, err := statPath(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return FileState{}, nil
	case err == nil && !state.isRegular:
		err = fmt.Errorf("%s is not a regular file", path)
	}
	return state, err
}

// Exists reports whether there was a file.
func (s FileState) Exists() bool { return s.exists }

// GetSize returns the file's length in bytes.
func (s FileState) GetSize() int64 { return s.size }

// IsStable reports whether every edit after now will change the state. Two
// edits within one tick of the file system's clock can produce equal states.
func (s FileState) IsStable(now time.Time) bool {
	tick := 20 * time.Millisecond
	if s.changedAt%int64(time.Second) == 0 {
		tick = 2 * time.Second // FAT and HFS+ store whole seconds
	}
	return now.Sub(time.Unix(0, s.changedAt)) > tick
}

// CopyPermissions gives file the owner and mode of template, as far as the
// file system and the process's privileges allow.
func CopyPermissions(file *os.File, template FileState) {
	if !template.exists {
		return
	}
	if file.Chown(template.owner, template.group) != nil {
		_ = file.Chown(-1, template.group) // any member may set the group
	}
	_ = file.Chmod(template.mode)
}

// AlignPermissions is [CopyPermissions] for the regular file at path, if its permissions differ.
func AlignPermissions(path string, template FileState) {
	template.mode |= 0o600 // a read-only store must not make its lock and history unusable
	state, _ := StatFile(path)
	isAligned := state.mode == template.mode && state.owner == template.owner && state.group == template.group
	if isAligned || !state.isRegular || !template.exists {
		return
	}
	file, err := OpenRegularFile(path, os.O_RDONLY)
	if err == nil {
		CopyPermissions(file, template)
		_ = file.Close()
	}
}

// OpenRegularFile opens path without following a symbolic link or blocking on a pipe.
func OpenRegularFile(path string, flags int) (*os.File, error) {
	file, err := os.OpenFile(path, flags|safeOpenFlags, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}
