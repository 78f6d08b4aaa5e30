//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const safeOpenFlags = unix.O_NOFOLLOW | unix.O_NONBLOCK

// statPath includes the inode's change time, which no editor can reset.
func statPath(path string) (FileState, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	if err != nil {
		return FileState{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return FileState{
		exists: true, isRegular: stat.Mode&unix.S_IFMT == unix.S_IFREG,
		size: stat.Size, modifiedAt: stat.Mtim.Nano(), changedAt: stat.Ctim.Nano(), inode: stat.Ino,
		mode: fs.FileMode(stat.Mode).Perm(), owner: int(stat.Uid), group: int(stat.Gid),
	}, nil
}

func renameFile(oldPath, newPath string) error { return os.Rename(oldPath, newPath) }

func syncDirectory(directory string) error {
	file, err := os.Open(directory)
	if err != nil {
		return err
	}
	defer file.Close()
	err = file.Sync()
	if errors.Is(err, unix.EINVAL) { // the file system does not support the operation
		return nil
	}
	return err
}

// deferDeallocation holds path open until shortly after release is called, so
// that neither the rename over it nor the next call waits for its blocks to be freed.
func deferDeallocation(path string) (release func()) {
	descriptor, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|safeOpenFlags, 0)
	return func() {
		if err == nil {
			time.AfterFunc(10*time.Millisecond, func() { _ = unix.Close(descriptor) })
		}
	}
}
