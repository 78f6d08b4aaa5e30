// Package filelock admits one writer at a time among goroutines and processes.
package filelock

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"
)

const (
	pollInterval = 500 * time.Microsecond
	// A process with a queue of writers would reacquire the lock before another
	// process's poll could see it free. After this duration it yields briefly.
	maxLockHoldDuration = 50 * time.Millisecond
)

var (
	// ErrBusy means that the wait for the lock timed out or was cancelled.
	ErrBusy = errors.New("another writer holds the store's lock")
	// ErrLockLost means that the lock file was deleted or replaced while it was held.
	ErrLockLost = errors.New("the lock file was deleted during the write")
)

// Lock serializes the writers of one process, and excludes those of others.
type Lock struct {
	timeout       time.Duration
	shutdown      <-chan struct{}
	semaphore     chan struct{} // flock does not order goroutines; a channel's queue does
	lastYieldTime time.Time
}

// New returns a lock whose waits end after timeout, or at once after shutdown is closed.
func New(timeout time.Duration, shutdown <-chan struct{}) *Lock {
	return &Lock{timeout: timeout, shutdown: shutdown, semaphore: make(chan struct{}, 1)}
}

// Handle is a held lock.
type Handle struct {
	lock *Lock
	file *flock.Flock
}

// Acquire locks the file at path, which it creates if necessary. It fails if ctx has ended, even if the lock is free.
func (l *Lock) Acquire(ctx context.Context, path string) (*Handle, error) {
	ctx, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	err := l.acquireSemaphore(ctx)
	if err != nil {
		return nil, err
	}
	handle := &Handle{l, flock.New(path, flock.SetPermissions(0o600))}
	for err == nil && ctx.Err() == nil {
		var isLocked bool
		isLocked, err = handle.file.TryLock()
		switch {
		case isLocked && handle.Verify() == nil:
			return handle, nil
		case isLocked:
			err = handle.file.Unlock()
		case err == nil:
			err = l.waitForPoll(ctx)
		}
	}
	<-l.semaphore
	if err == nil {
		err = ErrBusy
	}
	return nil, err
}

func (l *Lock) acquireSemaphore(ctx context.Context) error {
	select {
	case l.semaphore <- struct{}{}:
		l.lastYieldTime = time.Now()
		return nil
	default:
	}
	select {
	case l.semaphore <- struct{}{}:
	case <-ctx.Done():
		return ErrBusy
	case <-l.shutdown:
		return ErrBusy
	}
	if time.Since(l.lastYieldTime) > maxLockHoldDuration {
		time.Sleep(4 * pollInterval)
		l.lastYieldTime = time.Now()
	}
	return nil
}

func (l *Lock) waitForPoll(ctx context.Context) error {
	select {
	case <-time.After(pollInterval):
		return nil
	case <-ctx.Done():
	case <-l.shutdown:
	}
	return ErrBusy
}

// Verify returns [ErrLockLost] unless the path still names the locked file.
// Otherwise another process can lock a new file at that path.
func (h *Handle) Verify() error {
	locked, lockedErr := h.file.Stat()
	current, currentErr := os.Stat(h.file.Path())
	if lockedErr != nil || currentErr != nil || !os.SameFile(locked, current) {
		return ErrLockLost
	}
	return nil
}

// Release unlocks the file.
func (h *Handle) Release() {
	_ = h.file.Unlock() // closing the descriptor releases the lock in any case
	<-h.lock.semaphore
}
