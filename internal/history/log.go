package history

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"

	"todo-context/internal/atomicfile"
	"todo-context/internal/datafile"
	"todo-context/internal/project"
)

const (
	// When the file passes twice retainedBytes, the entries before the newest retainedBytes are dropped.
	retainedBytes  = 16 << 20
	firstChunkSize = 4 << 10
)

// Log is the history of the store at StorePath. Its writers must hold the store's lock.
type Log struct{ StorePath string }

// GetPath returns the history's file.
func (l Log) GetPath() string { return l.StorePath + ".history" }

// ReadEntries yields the readable entries, newest first. It reads only as far back as the caller iterates.
func (l Log) ReadEntries() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		file, err := atomicfile.OpenRegularFile(l.GetPath(), os.O_RDONLY)
		if err != nil {
			return
		}
		defer file.Close()
		offset, err := file.Seek(0, io.SeekEnd)
		var pending []byte // read, and not yet yielded
		for chunkSize := int64(firstChunkSize); err == nil && offset > 0; chunkSize *= 2 {
			chunk := make([]byte, min(chunkSize, offset))
			offset -= int64(len(chunk))
			_, err = file.ReadAt(chunk, offset)
			for pending = append(chunk, pending...); err == nil && len(pending) > 0; {
				lineStart := bytes.LastIndexByte(pending[:len(pending)-1], '\n') + 1
				if lineStart == 0 && offset > 0 {
					break // the line starts in an earlier chunk
				}
				entry := parseLine(pending[lineStart:])
				if entry != nil && !yield(entry) {
					return
				}
				pending = pending[:lineStart]
			}
		}
	}
}

// RecordWrite appends a committed write, and returns its changes. id is empty if
// the entry could not be written, which must not fail the write.
func (l Log) RecordWrite(metadata Metadata, before, after *project.Data) (changes []project.Change, id project.ID) {
	entry := &Entry{Metadata: metadata}
	entry.ID = project.NewRandomID()
	changes, err := project.DiffData(before, after)
	if err != nil || entry.SetChanges(changes) != nil || l.appendEntry(entry) != nil {
		return changes, ""
	}
	return changes, entry.ID
}

// appendEntry does no fsync, except when it drops old entries.
func (l Log) appendEntry(entry *Entry) error {
	storeState, _ := atomicfile.StatFile(l.StorePath) // without it the file is private
	file, err := atomicfile.OpenRegularFile(l.GetPath(), os.O_RDWR|os.O_APPEND|os.O_CREATE)
	if err != nil {
		return err
	}
	size, err := appendToFile(file, entry)
	err = errors.Join(err, file.Close())
	atomicfile.AlignPermissions(l.GetPath(), storeState)
	if err != nil || size <= 2*retainedBytes {
		return err
	}
	content, err := os.ReadFile(l.GetPath())
	if err != nil {
		return err
	}
	start := bytes.LastIndexByte(content[:max(0, len(content)-retainedBytes)], '\n') + 1
	return atomicfile.OverwriteFile(l.GetPath(), atomicfile.FromBytes(content[start:]), storeState)
}

func appendToFile(file *os.File, entry *Entry) (size int64, err error) {
	size, err = file.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	var buffer []byte
	lastByte := []byte{'\n'}
	_, _ = file.ReadAt(lastByte, size-1) // fails if the file is empty
	if lastByte[0] != '\n' {
		buffer = append(buffer, '\n') // ends a truncated line
	}
	buffer, err = entry.appendLine(buffer)
	if err != nil {
		return 0, err
	}
	_, err = file.Write(buffer)
	return size + int64(len(buffer)), err
}

// Erase applies erasure to every entry, oldest first, and drops unreadable lines, which may hold
// the text too. newHashes maps the old hash of each backup that was erased to its new one.
func (l Log) Erase(erasure *project.Erasure, newHashes map[datafile.Hash]datafile.Hash) error {
	file, err := atomicfile.OpenRegularFile(l.GetPath(), os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	content, err := io.ReadAll(file)
	err = errors.Join(err, file.Close())
	if err != nil {
		return err
	}
	var erased []byte
	for line := range bytes.Lines(content) {
		entry := parseLine(line)
		if entry == nil {
			continue
		}
		err = entry.erase(erasure, newHashes)
		if err == nil {
			erased, err = entry.appendLine(erased)
		}
		if err != nil {
			return err
		}
	}
	if slices.Equal(erased, content) {
		return nil
	}
	return atomicfile.OverwriteFile(l.GetPath(), atomicfile.FromBytes(erased), atomicfile.FileState{})
}

func (e *Entry) erase(erasure *project.Erasure, newHashes map[datafile.Hash]datafile.Hash) error {
	e.Author = erasure.EraseString(e.Author)
	if newHashes[e.PreviousHash] != "" { // so that the state can still be rebuilt from the backup
		e.PreviousHash = newHashes[e.PreviousHash]
	}
	changes, err := e.DecodeChanges()
	if errors.Is(err, ErrUnknownChanges) {
		e.Encoded = nil
	}
	isChanged := false
	for i := range changes {
		isChanged = erasure.EraseChange(&changes[i]) || isChanged
	}
	if !isChanged {
		return nil
	}
	return e.SetChanges(changes)
}
