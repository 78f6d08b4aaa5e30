// Package reply encodes the service's results as JSON and Markdown, within a size limit.
package reply

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strings"
)

const (
	// maxWholeBytes is the size up to which a summary or a search has whole records.
	maxWholeBytes = 6000
	// minTextLength is how many characters a text in a list keeps before items are dropped.
	minTextLength = 300
)

// Output needs no validation: text is valid when it enters the store, and the keys are ours.
var jsonOptions = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// marshal encodes our own types, which cannot fail.
func marshal(value any) []byte {
	encoded, err := json.Marshal(value, jsonOptions)
	if err != nil {
		panic(err)
	}
	return encoded
}

func encodeJSONItem(v view) (encoded []byte, size int) {
	encoded = marshal(v)
	return encoded, len(encoded) + len(",")
}

// Reply is a result that is ready to be encoded. It lays itself out with whole records, or with previews.
type Reply func(usePreviews bool) layout

// layout is a reply's lists, and the object that contains them.
type layout struct {
	sections    []*section // most important first
	hasPreviews bool       // it differs when usePreviews is set
	isFilled    bool       // its sections hold whole records, which fit
	warnings    []string
	// assemble puts the members, with the items that the sections hold by then.
	assemble func(*object)
}

func (l layout) encodeObject(omitted string) []byte {
	capacity := 256 + len(omitted)
	for _, s := range l.sections {
		capacity += s.size
	}
	o := make(object, 0, capacity)
	l.assemble(&o)
	o.putValueIfSet("omitted", omitted)
	if len(l.warnings) > 0 {
		o.putValue("warnings", l.warnings)
	}
	return append(o, '}')
}

// Encode returns the reply as JSON of at most maxBytes, unless that is 0 or a
// record that was requested by its id is larger. warnings precede the reply's own.
func Encode(reply Reply, maxBytes int, warnings ...string) []byte {
	chosen := chooseLayout(reply, maxBytes)
	chosen.warnings = slices.Concat(warnings, chosen.warnings)
	maxBytes = chosen.fitJSON(maxBytes)
	return truncateJSONStrings(chosen.encodeObject(describeOmitted(chosen.sections)), maxBytes)
}

// chooseLayout returns the layout with whole records, unless it has previews and those records are too large.
func chooseLayout(reply Reply, maxBytes int) layout {
	whole := reply(false)
	if !whole.hasPreviews || maxBytes == 0 {
		return whole
	}
	whole.isFilled = whole.fillWhole(min(maxBytes, maxWholeBytes))
	if whole.isFilled {
		return whole
	}
	return reply(true)
}

// fillWhole reports whether every record fits in maxBytes, unshortened.
func (l layout) fillWhole(maxBytes int) bool {
	room := maxBytes
	if l.estimateSize(maxBytes) > maxBytes {
		return false
	}
	for _, s := range l.sections {
		s.minLength, s.isFirstRequired = maxBytes, false
		s.fill(encodeJSONItem, room, false)
		room -= s.size
		if !s.isComplete() {
			return false
		}
	}
	return len(l.encodeObject(describeOmitted(l.sections))) <= maxBytes
}

// estimateSize returns a lower bound without encoding anything. It stops counting past maxBytes.
func (l layout) estimateSize(maxBytes int) int {
	clip := clipper{maxLength: unlimited}
	for _, s := range l.sections {
		clip.byteCount += s.count * len(`{"id":"1","note":""},`)
	}
	for _, s := range l.sections {
		for i := 0; i < s.count && clip.byteCount <= maxBytes; i++ {
			s.render(i, &clip)
		}
	}
	return clip.byteCount
}

// fitJSON fills the sections, and returns the limit that applies.
func (l layout) fitJSON(maxBytes int) int {
	if maxBytes == 0 || l.isFilled {
		for _, s := range l.sections {
			s.minLength = unlimited
			s.fill(encodeJSONItem, unlimited, false)
		}
		return maxBytes
	}
	const maxKeyBytes = len(`,"waiting_for_person":[]`)
	overhead, wholeBytes := len(l.encodeObject("")), 0
	for _, s := range l.sections {
		if s.count > 0 {
			overhead += maxKeyBytes
		}
		if s.count > 0 && s.isFirstWhole {
			wholeBytes += s.renderItem(encodeJSONItem, 0, unlimited).size
		}
	}
	omittedBytes := len(marshal(describeOmitted(l.sections))) + maxKeyBytes
	if wholeBytes > 0 && overhead+omittedBytes+wholeBytes > maxBytes {
		maxBytes = overhead + omittedBytes + wholeBytes + maxBytes/4 // it is long already, so add little
	}
	fitSections(encodeJSONItem, maxBytes-overhead-min(omittedBytes, maxBytes/4), l.sections)
	return maxBytes
}

func describeOmitted(sections []*section) string {
	var descriptions []string
	for _, s := range sections {
		if s.describeOmitted != nil {
			descriptions = append(descriptions, s.describeOmitted(len(s.items)))
		}
	}
	descriptions = slices.DeleteFunc(descriptions, func(description string) bool { return description == "" })
	if len(descriptions) == 0 {
		return ""
	}
	return "Left out: " + strings.Join(descriptions, "; ") + "."
}

// getOldestFirst returns the items of a section of notes, which are kept newest first.
func (s *section) getOldestFirst() []item {
	items := slices.Clone(s.items)
	slices.Reverse(items)
	return items
}

// truncateJSONStrings is the last resort, for a tiny limit or a huge name: it shortens the longest strings until the JSON fits.
func truncateJSONStrings(original []byte, maxBytes int) []byte {
	truncated := original
	for length := 1024; maxBytes > 0 && len(truncated) > maxBytes && length > 0; length = length * 3 / 4 {
		var buffer bytes.Buffer
		decoder, encoder := jsontext.NewDecoder(bytes.NewReader(original), jsonOptions), jsontext.NewEncoder(&buffer, jsonOptions)
		for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
			key := decoder.StackPointer().LastToken()
			if token.Kind() == '"' && token.String() != key && key != "id" && key != "code" {
				token = jsontext.String(takePrefix(token.String(), length))
			}
			_ = encoder.WriteToken(token) // the tokens of valid JSON, in order
		}
		truncated = bytes.TrimSpace(buffer.Bytes())
	}
	return truncated
}
