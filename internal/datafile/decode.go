// Package datafile encodes and decodes data.json.
package datafile

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"todo-context/internal/atomicfile"
	"todo-context/internal/project"
)

const (
	// Version is the newest format that this program reads, and the one that it writes.
	Version = 1
	// MaxImportBytes limits a store that comes from elsewhere.
	MaxImportBytes = 64 << 20
)

// ErrEmpty is returned for content that has no JSON value, not even {}.
var ErrEmpty = errors.New("the file is empty")

// Decoder reads successive versions of one file. A record that has not changed
// is shared with the previous version, so another process's write is cheap to follow.
type Decoder struct {
	// WrapError, if set, is applied to each error, also those that a project's records cause later.
	WrapError func(error) error

	mutex        sync.Mutex
	lastVersions map[string]*project.Project
}

// DecodeAll reads a store and all its records. content must not change afterwards.
func DecodeAll(content []byte) (*project.Data, error) {
	data, err := new(Decoder).Decode(content)
	if err != nil {
		return nil, err
	}
	_, err = data.LoadProjects()
	return data, err
}

// Decode checks the syntax of the whole file and reads each project's header.
// Records are decoded when their project is loaded. content must not change afterwards.
func (d *Decoder) Decode(content []byte) (*project.Data, error) {
	var err error
	if !bytes.HasPrefix(content, []byte("{")) { // spares our own files a copy
		content, err = atomicfile.DecodeText(content)
	}
	if err != nil || len(bytes.TrimSpace(content)) == 0 {
		return nil, cmp.Or(err, ErrEmpty)
	}
	file := fileReader{
		// Duplicate keys are detected as members are read, which is cheaper.
		Decoder: jsontext.NewDecoder(bytes.NewBuffer(content), jsontext.AllowDuplicateNames(true)),
		text:    unsafe.String(&content[0], len(content)), // so that decoded strings need no allocation
		owner:   d,
	}
	data, err := file.readStore()
	if err != nil {
		return nil, d.wrapError(convertError(file.text, err))
	}
	d.CacheProjects(data)
	return data, nil
}

func (d *Decoder) wrapError(err error) error {
	if d.WrapError == nil {
		return err
	}
	return d.WrapError(err)
}

// CacheProjects makes the projects that were just written the previous versions, and forgets removed ones.
func (d *Decoder) CacheProjects(data *project.Data) {
	for _, entry := range data.Entries {
		if entry.Encoded == "" {
			written, _ := entry.LoadProject() // it is in memory
			d.swapLastVersion(entry.Name, written)
		}
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	maps.DeleteFunc(d.lastVersions, func(name string, _ *project.Project) bool { return data.GetEntry(name) == nil })
}

// swapLastVersion returns the previous version, and replaces it unless replacement is nil.
func (d *Decoder) swapLastVersion(name string, replacement *project.Project) *project.Project {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.lastVersions == nil {
		d.lastVersions = map[string]*project.Project{}
	}
	previous := d.lastVersions[name]
	d.lastVersions[name] = cmp.Or(replacement, previous)
	return cmp.Or(previous, &project.Project{})
}

// fileReader reads everything above the records.
type fileReader struct {
	*jsontext.Decoder
	text  string
	owner *Decoder
}

func (r *fileReader) readStore() (*project.Data, error) {
	data, hasProjects := &project.Data{}, false
	if r.PeekKind() == 'n' { // which reads as an empty object anywhere else
		return nil, newOffsetError(0, "the file must be a JSON object")
	}
	err := r.readObject("the file", func(key string) error {
		switch key {
		case "version":
			return r.readVersion()
		case "projects":
			hasProjects = true
			return r.readObject(`"projects"`, func(name string) error {
				entry, err := r.readProject(name)
				data.Entries = append(data.Entries, entry)
				return err
			})
		}
		value, err := r.readSpan()
		putExtra(&data.Extra, key, value.text)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case strings.TrimSpace(r.text[r.InputOffset():]) != "":
		return nil, newOffsetError(r.findNextValue(), "more follows the end of the JSON")
	case !hasProjects && data.Extra != nil:
		return nil, newOffsetError(0, `it has no "projects", so it looks like another program's file`)
	}
	slices.SortFunc(data.Entries, func(a, b *project.Entry) int { return cmp.Compare(a.Name, b.Name) })
	return data, nil
}

func (r *fileReader) readVersion() error {
	value, err := r.readSpan()
	if err != nil {
		return err
	}
	var version float64
	err = value.decodeInto("version", &version)
	if err == nil && version > Version {
		return newOffsetError(value.offset, "format version %v needs a newer todo-context; this one reads version %d", version, Version)
	}
	return err
}

func (r *fileReader) readProject(name string) (*project.Entry, error) {
	p, start := project.NewProject(name), r.findNextValue()
	var log, todos recordList
	isOurs := false
	err := r.readObject("a project", func(key string) (err error) {
		isOurs = isOurs || key == "status" || key == "todos" || key == "context_log"
		switch key {
		case "context_log":
			log, err = r.readRecordList()
			return err
		case "todos":
			todos, err = r.readRecordList()
			return err
		}
		value, err := r.readSpan()
		if err != nil {
			return err
		}
		value.text = strings.Clone(value.text) // a header outlives the file's content
		return decodeMember(getProjectField(p, key), &p.Extra, key, value)
	})
	if err == nil && !isOurs && p.Extra != nil {
		err = newOffsetError(start, `a project has no "status", "todos" or "context_log", so it looks like another program's file`)
	}
	if err != nil {
		return nil, err
	}
	p.Label, p.Status = cmp.Or(p.Label, name), cmp.Or(p.Status, project.DefaultStatus)
	text, owner := r.text, r.owner
	return project.NewLazyEntry(p.Header, text[start:r.InputOffset()], func() (*project.Project, error) {
		err := decodeProjectRecords(p, owner.swapLastVersion(name, nil), log, todos, len(text))
		if err != nil {
			return nil, owner.wrapError(convertError(text, err))
		}
		owner.swapLastVersion(name, p)
		return p, nil
	}), nil
}

// readObject calls readMember for each key. null counts as an empty object.
func (r *fileReader) readObject(subject string, readMember func(key string) error) error {
	start := r.findNextValue()
	token, err := r.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return err
	}
	if token.Kind() != '{' {
		return newOffsetError(start, "%s must be a JSON object", subject)
	}
	for seen := map[string]bool{}; ; {
		start = r.findNextValue()
		token, err = r.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		key := token.String()
		if seen[key] {
			return newOffsetError(start, duplicateKeyReason)
		}
		seen[key] = true
		err = readMember(key)
		if err != nil {
			return err
		}
	}
}

// readRecordList checks the syntax of a value, and notes where an array can be split.
func (r *fileReader) readRecordList() (list recordList, err error) {
	if r.PeekKind() != '[' {
		list.span, err = r.readSpan()
		return list, err
	}
	start := r.findNextValue()
	_, err = r.ReadToken()
	for nextSplit := 0; err == nil && r.PeekKind() != ']'; list.count++ {
		offset := r.findNextValue() - start
		if offset >= nextSplit {
			list.chunkStarts, nextSplit = append(list.chunkStarts, offset), offset+chunkBytes
		}
		_, err = r.ReadValue()
	}
	if err == nil {
		_, err = r.ReadToken()
		list.span = span{r.text[start:r.InputOffset()], start}
	}
	return list, err
}

func (r *fileReader) readSpan() (span, error) {
	value, err := r.ReadValue()
	end := int(r.InputOffset())
	return span{r.text[end-len(value) : end], end - len(value)}, err
}

func (r *fileReader) findNextValue() int { return skipSeparators(r.text, int(r.InputOffset())) }

func putExtra(extra *project.Extra, key, encoded string) {
	if *extra == nil {
		*extra = project.Extra{}
	}
	value := jsontext.Value(encoded)
	_ = value.Compact() // on invalid JSON the caller already has an error
	(*extra)[key] = value
}

// marshalOptions accept what the decoder accepts inside an unknown value.
var marshalOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowDuplicateNames(true))
