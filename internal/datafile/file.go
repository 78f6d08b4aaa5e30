package datafile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/cespare/xxhash/v2"

	"todo-context/internal/atomicfile"
	"todo-context/internal/project"
)

// Hash identifies a file's content across processes. A missing file has the hash of an empty one.
type Hash string

// HashContent returns the hash of content.
func HashContent(content []byte) Hash { return formatHash(xxhash.Sum64(content)) }

func formatHash(sum uint64) Hash { return Hash(fmt.Sprintf("%016x", sum)) }

// HashFile returns the hash of the file at path, or "" if it cannot be read.
func HashFile(path string) Hash {
	digest := xxhash.New()
	if atomicfile.FromFile(path)(digest) != nil {
		return ""
	}
	return formatHash(digest.Sum64())
}

// ReadContent returns the bytes of the regular file at path, or nil if it is missing.
func ReadContent(path string) ([]byte, error) {
	_, err := atomicfile.StatFile(path) // opening a pipe would block
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// ReadFile decodes the store at path, and returns its hash too. A missing or empty file is an empty store.
func ReadFile(path string) (*project.Data, Hash, error) {
	content, err := ReadContent(path)
	if err != nil {
		return nil, "", err
	}
	data, err := new(Decoder).Decode(content)
	if errors.Is(err, ErrEmpty) {
		data, err = &project.Data{}, nil
	}
	return data, HashContent(content), err
}

// WriteFile atomically replaces the file at path with data.
func WriteFile(path string, data *project.Data, options atomicfile.Options) (atomicfile.FileState, Hash, error) {
	digest := xxhash.New()
	var hashing sync.WaitGroup
	state, err := atomicfile.ReplaceFile(path, func(writer io.Writer) error {
		err := Encode(writer, data)
		hashing.Go(func() { _ = Encode(digest, data) }) // during the fsync; it fails only as the first did
		return err
	}, options)
	hashing.Wait()
	return state, formatHash(digest.Sum64()), err
}

// OverwriteFile is [WriteFile] for a file beside the store at storePath. A new file takes the store's owner and mode.
func OverwriteFile(path string, data *project.Data, storePath string) (Hash, error) {
	template, _ := atomicfile.StatFile(storePath) // without it the file is private
	state, err := atomicfile.StatFile(path)
	if err != nil {
		return "", err
	}
	_, hash, err := WriteFile(path, data, atomicfile.Options{Expected: state, Template: template})
	return hash, err
}
