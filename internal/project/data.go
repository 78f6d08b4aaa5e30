package project

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Data is the whole store. Its methods never modify a slice that a copy shares.
type Data struct {
	Entries []*Entry // sorted by name
	Extra   Extra
}

// Entry is a project whose records are decoded on first use.
type Entry struct {
	Header
	// Encoded is the project's JSON in the file, or empty if it has changed since.
	Encoded     string
	LoadProject func() (*Project, error)
}

// NewLazyEntry returns an entry that calls decode at most once.
func NewLazyEntry(header Header, encoded string, decode func() (*Project, error)) *Entry {
	return &Entry{Header: header, Encoded: encoded, LoadProject: sync.OnceValues(func() (*Project, error) {
		decoded, err := decode()
		if err != nil {
			return nil, err
		}
		return decoded.freeze(), nil
	})}
}

// derivedData is computed at most once for each version of a project.
type derivedData struct {
	getGraph       func() *Graph
	getStatistics  func() Statistics
	getOutline     func() Outline
	getSortedTodos func() []*Todo
}

// freeze returns a view of p that caches derived data. p must not change afterwards.
func (p *Project) freeze() *Project {
	frozen := *p
	frozen.cache = frozen.newDerivedData()
	return &frozen
}

func (p *Project) newDerivedData() *derivedData {
	return &derivedData{sync.OnceValue(p.buildGraph), sync.OnceValue(p.computeStatistics), sync.OnceValue(p.computeOutline), sync.OnceValue(p.sortAllTodos)}
}

// getDerived caches nothing for a mutable project.
func (p *Project) getDerived() *derivedData {
	if p.cache == nil {
		return p.newDerivedData()
	}
	return p.cache
}

// NewData returns a store that holds projects.
func NewData(projects ...*Project) *Data {
	data := &Data{}
	for _, p := range projects {
		data.PutProject(p)
	}
	return data
}

// FindEntry returns the project that name refers to, or nil. An exact match wins.
func (d *Data) FindEntry(name string) *Entry {
	exact := cmp.Or(d.GetEntry(name), d.GetEntry(strings.TrimSpace(name)))
	if exact != nil {
		return exact
	}
	folded := FoldName(name)
	for _, entry := range d.Entries {
		if FoldName(entry.Name) == folded {
			return entry
		}
	}
	return nil
}

// GetEntry returns the project with exactly this name, or nil.
func (d *Data) GetEntry(name string) *Entry {
	index, found := d.searchName(name)
	if !found {
		return nil
	}
	return d.Entries[index]
}

// LoadProject returns the project with exactly this name, or nil.
func (d *Data) LoadProject(name string) (*Project, error) {
	entry := d.GetEntry(name)
	if entry == nil {
		return nil, nil
	}
	return entry.LoadProject()
}

// LoadProjects decodes every project.
func (d *Data) LoadProjects() ([]*Project, error) {
	projects := make([]*Project, len(d.Entries))
	for i, entry := range d.Entries {
		var err error
		projects[i], err = entry.LoadProject()
		if err != nil {
			return nil, err
		}
	}
	return projects, nil
}

// PutProject adds p, or replaces the project of its name. p must not change afterwards.
func (d *Data) PutProject(p *Project) {
	entry := NewLazyEntry(p.Header, "", func() (*Project, error) { return p, nil })
	d.RemoveProject(p.Name)
	index, _ := d.searchName(p.Name)
	d.Entries = slices.Insert(d.Entries, index, entry)
}

// RemoveProject removes the project with exactly this name.
func (d *Data) RemoveProject(name string) {
	d.Entries = slices.DeleteFunc(slices.Clone(d.Entries), func(entry *Entry) bool { return entry.Name == name })
}

// IsSameAs reports whether d is an unmodified copy of other.
func (d *Data) IsSameAs(other *Data) bool {
	return slices.Equal(d.Entries, other.Entries) && isEqualValue(d.Extra, other.Extra)
}

func (d *Data) searchName(name string) (int, bool) {
	return slices.BinarySearchFunc(d.Entries, name, func(entry *Entry, name string) int { return cmp.Compare(entry.Name, name) })
}
