package project

import (
	"cmp"
	"slices"
	"strings"
)

// CopyKind says how an [Erasure] marks the records that it changes.
type CopyKind int

// The kinds of copy.
const (
	LiveCopy   CopyKind = iota // stamped as erased and updated
	BackupCopy                 // stamped as erased, so that a restored backup still wins a merge
	BaseCopy                   // not stamped, so that the next merge sees the erasure as new
)

// Erasure removes text from every copy of the store: the one exception to the append-only log.
type Erasure struct {
	// MatchCount is the number of records, or of occurrences, found so far.
	MatchCount int

	now         Time
	replaceText func(string) string // for an erasure of a string
	// isTarget selects the records to blank. label is the title or the text.
	isTarget func(projectName string, key recordKey, label string) bool
	// received holds the erased records of another copy, whose text is to be taken.
	receivedTodos map[recordKey]*Todo
	receivedNotes map[recordKey]*Note
	statuses      map[statusKey]string // the project statuses that erased notes set, and their replacements
	// These are set for an erasure of one record. isTargetProject also accepts a name that no project has now.
	targetID        ID
	isTargetProject func(name string) bool
	changedKeys     map[recordKey]bool // of the records that were changed in any copy
}

type statusKey struct{ projectName, status string }

func (x *Erasure) getStatusKey(projectName, status string) statusKey {
	if x.isTargetProject != nil && x.isTargetProject(projectName) {
		return statusKey{"", status}
	}
	return statusKey{FoldName(projectName), status}
}

// NewTextErasure erases every occurrence of text.
func NewTextErasure(text string, now Time) *Erasure {
	x := &Erasure{now: now, changedKeys: map[recordKey]bool{}}
	x.replaceText = func(value string) string {
		target := text
		if strings.HasPrefix(value, tagMarker) {
			target = strings.ToLower(text)
		}
		x.MatchCount += strings.Count(value, target)
		return strings.ReplaceAll(value, target, ErasedText)
	}
	return x
}

// NewRecordErasure erases the record that has this id in p, or once had it. It also
// finds copies from before the project was renamed or a merge of projects changed the id.
func NewRecordErasure(live *Data, p *Project, id ID, now Time) *Erasure {
	var created Time
	var liveLabel string
	todo, note := p.FindTodo(id), p.FindNote(id)
	if todo != nil {
		created, liveLabel = todo.Created, todo.Title
	} else if note != nil {
		created, liveLabel = note.Timestamp, note.Text
	}
	isTargetProject := func(name string) bool { return IsSameName(name, p.Name) || live.FindEntry(name) == nil }
	return &Erasure{now: now, targetID: id, isTargetProject: isTargetProject, isTarget: func(projectName string, key recordKey, label string) bool {
		if key.id == id && IsSameName(projectName, p.Name) {
			return true
		}
		isSimilar := todo == nil && note == nil || key.created == created && (created != 0 || label == liveLabel)
		if !isSimilar || key.id != id && DeriveID(key.created, string(key.id), 0) != id {
			return false
		}
		entry := live.FindEntry(projectName)
		if entry == nil {
			return true
		}
		other, err := entry.LoadProject() // a record that this project still has is a different one
		return err == nil && other.FindTodo(key.id) == nil && other.FindNote(key.id) == nil
	}}
}

// EraseString erases from a text outside the records, such as a change's author.
func (x *Erasure) EraseString(text string) string {
	if x.replaceText == nil {
		return text
	}
	return x.replaceText(text)
}

// eraseRecord returns record itself if it has nothing to erase. received is its erased version, if there is one.
func eraseRecord[R Record[R]](x *Erasure, kind CopyKind, projectName string, record R, label string, received R) R {
	erased, stamp := record.clone(), x.now
	switch {
	case x.replaceText != nil:
		previousCount := x.MatchCount
		erased.mapText(x.replaceText)
		if x.MatchCount == previousCount {
			return record
		}
		x.changedKeys[record.getKey()] = true
	case received != nil && getErasedTime(record) < getErasedTime(received):
		adoptErasure(erased, received, false)
		stamp = getErasedTime(received)
	case x.isTarget(projectName, record.getKey(), label) || x.isConflictOfTarget(projectName, record):
		x.MatchCount++
		erased.blankText()
	default:
		return record
	}
	if hasEqualFields(erased, record) {
		return record
	}
	updatedTime, erasedTime := erased.getTimes()
	if kind != BaseCopy {
		*erasedTime = max(stamp, *erasedTime+millisecond)
	}
	if kind == LiveCopy {
		*updatedTime = x.now.ensureAfter(record.GetLatestTime())
	}
	return erased
}

func (x *Erasure) isConflictOfTarget(projectName string, record any) bool {
	note, isNote := record.(*Note)
	return isNote && x.targetID != "" && note.isConflictNoteOf(x.targetID) && x.isTargetProject(projectName)
}

func (x *Erasure) eraseTodo(kind CopyKind, projectName string, todo *Todo) *Todo {
	if todo == nil {
		return nil
	}
	return eraseRecord(x, kind, projectName, todo, todo.Title, x.receivedTodos[todo.getKey()])
}

func (x *Erasure) eraseNote(kind CopyKind, projectName string, note *Note) *Note {
	if note == nil {
		return nil
	}
	erased := eraseRecord(x, kind, projectName, note, note.Text, x.receivedNotes[note.getKey()])
	if erased.Status != note.Status {
		if x.statuses == nil {
			x.statuses = map[statusKey]string{}
		}
		x.statuses[x.getStatusKey(projectName, note.Status)] = erased.Status
	}
	return erased
}

// eraseHeader must follow the notes, which reveal the statuses to erase.
func (x *Erasure) eraseHeader(header *Header) *Header {
	if header == nil {
		return nil
	}
	erased := *header
	erased.Status = cmp.Or(x.statuses[x.getStatusKey(header.Name, header.Status)], header.Status)
	if x.replaceText != nil {
		erased.Name, erased.Status, erased.Extra = x.replaceText(header.Name), x.replaceText(header.Status), mapExtra(header.Extra, x.replaceText)
		erased.Label, erased.Repositories = erased.Name, nil
		if header.Label != header.Name {
			erased.Label = x.replaceText(header.Label)
		}
		for _, link := range header.Repositories {
			erased.AddRepository(RepositoryLink{x.replaceText(link.Origin), link.CloneID})
		}
	}
	if hasEqualFields(&erased, header) {
		return header
	}
	return &erased
}

// EraseProject returns p itself if it has nothing to erase.
func (x *Erasure) EraseProject(kind CopyKind, p *Project) *Project {
	erased := p.Clone()
	for i, todo := range p.Todos {
		erased.Todos[i] = x.eraseTodo(kind, p.Name, todo)
	}
	for i, note := range p.Log {
		erased.Log[i] = x.eraseNote(kind, p.Name, note)
	}
	erased.Header = *x.eraseHeader(&p.Header)
	if kind == LiveCopy && erased.Status != p.Status {
		erased.Updated = x.now.ensureAfter(p.Updated)
	}
	erased.Tombstones = slices.Clone(p.Tombstones)
	for i, tombstone := range p.Tombstones {
		if kind == LiveCopy && x.isTarget != nil && x.isTarget(p.Name, tombstone.getKey(), "") {
			x.MatchCount++
			erased.Tombstones[i].Erased = x.now.ensureAfter(tombstone.Erased)
		}
	}
	return keepIfUnchanged(p, erased)
}

// EraseData erases from every project of a mutable store.
func (x *Erasure) EraseData(kind CopyKind, data *Data) error {
	for _, entry := range data.Entries {
		p, err := entry.LoadProject()
		if err != nil && x.mayOccurIn(entry.Encoded) {
			return err
		}
		if err != nil {
			continue
		}
		erased := x.EraseProject(kind, p)
		if erased == p {
			continue
		}
		data.RemoveProject(p.Name)
		for erased.Name != p.Name && data.FindEntry(erased.Name) != nil {
			erased = erased.WithName(erased.Name + "+")
		}
		data.PutProject(erased)
	}
	if x.replaceText != nil && kind != BaseCopy { // a base keeps only its remote and ref there
		data.Extra = mapExtra(data.Extra, x.replaceText)
	}
	return nil
}

// mayOccurIn examines the JSON of a project that cannot be decoded.
func (x *Erasure) mayOccurIn(encoded string) bool {
	if x.replaceText == nil {
		return x.targetID != "" && strings.Contains(encoded, string(x.targetID))
	}
	return string(mapJSONText([]byte(encoded), x.replaceText)) != encoded
}

// EraseChange erases from a mutable entry of the history, and reports whether it changed.
func (x *Erasure) EraseChange(change *Change) (isChanged bool) {
	for i, old := range change.Todos {
		change.Todos[i].Before, change.Todos[i].After = x.eraseTodo(BackupCopy, change.Name, old.Before), x.eraseTodo(BackupCopy, change.Name, old.After)
		isChanged = isChanged || change.Todos[i] != old
	}
	for i, old := range change.Notes {
		change.Notes[i].Before, change.Notes[i].After = x.eraseNote(BackupCopy, change.Name, old.Before), x.eraseNote(BackupCopy, change.Name, old.After)
		isChanged = isChanged || change.Notes[i] != old
	}
	old := *change
	change.Name, change.Before, change.After = x.EraseString(old.Name), x.eraseHeader(old.Before), x.eraseHeader(old.After)
	return isChanged || change.Name != old.Name || change.Before != old.Before || change.After != old.After
}
