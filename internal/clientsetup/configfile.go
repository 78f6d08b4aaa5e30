package clientsetup

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"todo-context/internal/atomicfile"
)

// configFile is a JSON or TOML file whose values are addressed by JSON pointer.
// Edits splice its text, so comments and layout remain. After the first error,
// every read finds nothing and every edit does nothing.
type configFile struct {
	path               string
	isOwned            bool // the whole file is ours: it needs no backup, and is deleted when empty
	state              atomicfile.FileState
	hasCRLF            bool
	originalText, text string
	root               *hujson.Value // text as standard JSON; nil until needed
	err                error
}

func (f *configFile) setError(err error) {
	if f.err == nil && err != nil {
		f.err = fmt.Errorf("%s: %w", f.path, err)
	}
}

func (f *configFile) isTOML() bool { return filepath.Ext(f.path) == ".toml" }

// isEmpty reports whether the file has at most one member, which is an empty object.
func (f *configFile) isEmpty() bool {
	_, value, _ := strings.Cut(strings.Join(strings.Fields(f.text), ""), ":")
	return f.text == "" || value == "{}}"
}

func (f *configFile) parseText() (*hujson.Value, error) {
	convert := hujson.Standardize
	text := cmp.Or(f.text, "{}")
	if f.isTOML() {
		convert, text = convertTOMLToJSON, f.text
	}
	content, err := convert([]byte(text))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if jsontext.Value(content).Kind() != '{' {
		return nil, errors.New("the top-level value is not an object")
	}
	// Of two members with one name, the client might not read the one that we edit.
	_, err = jsontext.NewDecoder(bytes.NewReader(content), jsontext.AllowInvalidUTF8(true)).ReadValue()
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	root, err := hujson.Parse(content)
	return &root, err
}

// findValue returns the compact JSON at pointer, or nil.
func (f *configFile) findValue(pointer string) jsontext.Value {
	if f.err == nil && f.root == nil {
		root, err := f.parseText()
		f.root = root
		f.setError(err)
	}
	if f.err != nil || f.root.Find(pointer) == nil {
		return nil
	}
	value := jsontext.Value(f.root.Find(pointer).Pack())
	_ = value.Compact() // parseText validated it
	return value
}

func (f *configFile) hasValue(pointer string) bool { return f.findValue(pointer) != nil }

// readValue leaves target unchanged if there is no value at pointer.
func (f *configFile) readValue(pointer string, target any) {
	value := f.findValue(pointer)
	if value != nil && json.Unmarshal(value, target) != nil {
		f.setError(fmt.Errorf("the value at %s has an unexpected type", pointer))
	}
}

// setValue creates the objects above pointer as necessary.
func (f *configFile) setValue(pointer string, value any) {
	encoded, err := json.Marshal(value)
	f.setError(err)
	edit := setJSONValue
	if f.isTOML() {
		edit = setTOMLValue
	}
	f.applyEdit(pointer, encoded, func() (string, error) { return edit(f.text, pointer, encoded) })
}

// appendValue adds an element to the array at pointer, in a JSON file.
func (f *configFile) appendValue(pointer string, element any) {
	var elements []jsontext.Value
	f.readValue(pointer, &elements)
	if len(elements) == 0 {
		f.setValue(pointer, []any{element})
		return
	}
	f.setValue(fmt.Sprintf("%s/%d", pointer, len(elements)), element)
}

func (f *configFile) removeValue(pointer string) {
	edit := removeJSONValue
	if f.isTOML() {
		edit = removeTOMLValue
	}
	f.applyEdit(pointer, nil, func() (string, error) { return edit(f.text, pointer) })
}

// applyEdit runs edit unless pointer already has the expected value, and checks the result.
func (f *configFile) applyEdit(pointer string, expected jsontext.Value, edit func() (string, error)) {
	if bytes.Equal(f.findValue(pointer), expected) || f.err != nil {
		return
	}
	text, err := edit()
	f.setError(err)
	edited := configFile{path: f.path, text: text}
	actual := edited.findValue(pointer)
	isElementRemoved := expected == nil && !f.isTOML() // the next element of an array takes its index
	if edited.err != nil || !isElementRemoved && !bytes.Equal(actual, expected) {
		f.setError(fmt.Errorf("cannot edit %s in this syntax, such as an inline table; edit it manually", pointer))
	}
	if f.err == nil {
		f.text, f.root = edited.text, edited.root
	}
}

func splitPointer(pointer string) (parent, key string) {
	index := strings.LastIndexByte(pointer, '/')
	return pointer[:index], pointer[index+1:]
}
