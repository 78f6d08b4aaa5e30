// Package search ranks documents against a query in plain words: text in, positions out.
package search

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Index holds one ordered list of documents. It is not safe for concurrent use.
type Index[D comparable] struct {
	corpus
	documents       []D
	slotsByDocument map[D]int32
	getText         func(D) (title, body string)
}

// Corpus is any *Index, whatever its document type.
type Corpus interface{ getCorpus() *corpus }

// corpus is an inverted index. Postings identify a document by a slot, which does not change
// with its position. The postings of a removed document remain, and queries skip them.
type corpus struct {
	isLog        bool
	slots        []int32        // by position
	records      []record       // by slot
	texts        []documentText // by slot
	startOffsets []int          // by slot, then the end: corpus offsets, as if all texts were concatenated
	totalLength  int
	indexedBytes int // including removedBytes
	removedBytes int

	buckets         map[string]*bucket                                    // by key
	bucketsByPrefix map[string]*bucket                                    // a cache that avoids folding
	asciiBuckets    [alphanumericCodeCount][alphanumericCodeCount]*bucket // a cache that avoids hashing

	scores accumulator // reused by every query
}

type record struct {
	position    int32 // or removedPosition
	length      int32 // in words
	hasQuestion bool
}

const removedPosition = -1

type documentText struct{ title, body string }

// countBytes includes a fixed overhead, so that removed empty documents also cause a rebuild.
func (d documentText) countBytes() int { return 64 + len(d.title) + len(d.body) }

// NewIndex returns an empty index. getText returns a document's title, which may be empty, and
// its body; the index retains both. If isLog is set, adjacent documents are assumed to be related.
func NewIndex[D comparable](isLog bool, getText func(D) (title, body string)) *Index[D] {
	return &Index[D]{isLog: isLog, getText: getText}
}

func (c *corpus) getCorpus() *corpus { return c }

// SyncDocuments updates the index to documents, and reads only the added ones. A document is
// immutable, so an edit is a new D. The index retains the slice, which must not change.
func (x *Index[D]) SyncDocuments(documents []D) {
	if slices.Equal(x.documents, documents) {
		x.documents = documents
		return
	}
	if len(x.records) == 0 {
		x.slotsByDocument = make(map[D]int32, len(documents))
		x.records, x.texts = slices.Grow(x.records, len(documents)), slices.Grow(x.texts, len(documents))
		x.startOffsets = make([]int, 1, len(documents)+1)
		x.buckets, x.bucketsByPrefix = map[string]*bucket{}, map[string]*bucket{}
	}
	slots := x.assignSlots(documents)
	for _, slot := range x.slots {
		x.records[slot].position = removedPosition
	}
	for position, slot := range slots {
		x.records[slot].position = int32(position)
	}
	for position, slot := range x.slots {
		if x.records[slot].position == removedPosition {
			delete(x.slotsByDocument, x.documents[position])
			x.removeDocument(slot)
		}
	}
	x.documents, x.slots = documents, slots
	if 3*x.removedBytes > x.indexedBytes { // a rebuild frees the removed postings, at constant amortized cost
		*x = *NewIndex(x.isLog, x.getText)
		x.SyncDocuments(documents)
	}
}

// assignSlots returns the slot of each document, and indexes those that have none.
func (x *Index[D]) assignSlots(documents []D) []int32 {
	slots := make([]int32, len(documents))
	oldPosition := 0 // the most likely next document, which saves a map lookup
	for position, document := range documents {
		if oldPosition < len(x.documents) && x.documents[oldPosition] == document {
			slots[position] = x.slots[oldPosition]
			oldPosition++
			continue
		}
		slot, exists := x.slotsByDocument[document]
		if exists {
			oldPosition = int(x.records[slot].position) + 1
		} else {
			slot = x.addDocument(x.getText(document))
			x.slotsByDocument[document] = slot
		}
		slots[position] = slot
	}
	return slots
}

// addDocument indexes a document and returns its slot.
func (c *corpus) addDocument(title, body string) int32 {
	slot, text := int32(len(c.records)), documentText{title, body}
	start := c.startOffsets[slot]
	length := c.addTokens(title, start) + c.addTokens(body, start+len(title))
	c.startOffsets = append(c.startOffsets, start+len(title)+len(body))
	hasQuestion := c.isLog && (strings.Contains(body, "? ") || strings.HasSuffix(body, "?"))
	c.records, c.texts = append(c.records, record{length: length, hasQuestion: hasQuestion}), append(c.texts, text)
	c.totalLength += int(length)
	c.indexedBytes += text.countBytes()
	return slot
}

// addTokens adds the tokens of a field that starts at corpusOffset.
func (c *corpus) addTokens(field string, corpusOffset int) (wordCount int32) {
	tokenize(field, func(t token) {
		c.getBucket(t.text).appendToken(corpusOffset+t.offset, len(t.text))
		if (t.kind == wordToken || t.kind == partToken) && isContentWord(t.text) {
			wordCount++
		}
	})
	return wordCount
}

// isContentWord reports whether a word counts in a document's length. It approximates the exclusion
// of stop words without a lookup: they are short, or in Japanese, written in hiragana.
func isContentWord(word string) bool {
	const minRunes = 3
	if word[0] < utf8.RuneSelf {
		return len(word) >= minRunes
	}
	class, _ := decodeClass(word, 0)
	if class.isUnspaced() {
		return class != hiraganaClass
	}
	return utf8.RuneCountInString(word) >= minRunes
}

func (c *corpus) removeDocument(slot int32) {
	c.totalLength -= int(c.records[slot].length)
	c.removedBytes += c.texts[slot].countBytes()
	c.records[slot].length, c.texts[slot] = 0, documentText{}
}
