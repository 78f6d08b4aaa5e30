package atomicfile

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

const safeOpenFlags = 0

func statPath(path string) (FileState, error) {
	info, err := os.Stat(path)
	if err != nil {
		return FileState{}, err
	}
	modifiedAt := info.ModTime().UnixNano()
	return FileState{
		exists: true, isRegular: info.Mode().IsRegular(),
		size: info.Size(), modifiedAt: modifiedAt, changedAt: modifiedAt, mode: info.Mode().Perm(),
	}, nil
}

// renameFile writes the rename through to the disk. It retries, because Windows
// rejects a rename while a reader or a virus scanner has either file open.
func renameFile(oldPath, newPath string) error {
	source, sourceErr := windows.UTF16PtrFromString(oldPath)
	target, targetErr := windows.UTF16PtrFromString(newPath)
	err := errors.Join(sourceErr, targetErr)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		err = windows.MoveFileEx(source, target, windows.MOVEFILE_REPLACE_EXISTING|windows.MOVEFILE_WRITE_THROUGH)
		if err == nil {
			return nil
		}
		isInUse := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !isInUse || time.Now().After(deadline) {
			return &os.LinkError{Op: "rename", Old: oldPath, New: newPath, Err: err}
		}
	}
}

// syncDirectory does nothing: Windows has no such operation.
func syncDirectory(string) error { return nil }

// deferDeallocation does nothing: Windows cannot replace an open file.
func deferDeallocation(string) (release func()) { return func() {} }
