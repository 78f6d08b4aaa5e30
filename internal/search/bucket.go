package search

import (
	"runtime"
	"strings"
)

// A bucket holds the tokens that start with the same two characters, and so all regular forms of
// a word. Indexing only appends to pendingChunks. The expensive work (hashing, folding, building
// postings) is deferred until a query reads the bucket, which most never do in a short process.
type bucket struct {
	pendingChunks [][]encodedToken // full chunks, which are never copied
	currentChunk  []encodedToken
	encodedOffset int // the corpus offset of the last token written
	decodedOffset int // the corpus offset of the last token read
	decodedSlot   int32

	terms           []*term
	termsBySpelling map[string]*term
}

// encodedToken holds a token's length in its low lengthBits, and in the rest, the difference from the
// previous token's corpus offset. Length 0 is padding for a difference beyond maxOffsetDelta.
type encodedToken int32

// decodedToken is the occurrence of field[start:end] in a document.
type decodedToken struct {
	field          string // the title or the body
	start, end     int
	documentOffset int // in the concatenation of the title and the body
	posting
}

type posting struct {
	slot      int32
	frequency int32 // weighted, in multiples of 1/frequencyScale
}

const (
	frequencyScale = 64 // integer sums do not depend on the order of terms
	lengthBits     = 7
	maxOffsetDelta = 1<<(31-lengthBits) - 1
	minChunkTokens = 8
	maxChunkTokens = 256
)

// computeBucketKey returns the first two folded characters, or one in a script with very many.
func computeBucketKey(spelling string) string {
	first, rest := cutFirstRune(foldSpelling(getKeyPrefix(spelling)))
	if len(first) >= 3 {
		return first
	}
	second, _ := cutFirstRune(rest)
	return first + second
}

// getKeyPrefix returns the prefix of spelling that determines its bucket key.
func getKeyPrefix(spelling string) string {
	class, _ := decodeClass(spelling, 0)
	end := findCharacterEnd(spelling, 0)
	if class.isUnspaced() {
		return spelling[:end]
	}
	for end < len(spelling) && spelling[end] == '_' {
		end++
	}
	return spelling[:findCharacterEnd(spelling, end)]
}

// getBucket returns the bucket of a spelling, and creates it if necessary.
func (c *corpus) getBucket(spelling string) *bucket {
	first, second := alphanumericCodes[spelling[0]], uint8(0)
	if len(spelling) > 1 {
		second = alphanumericCodes[spelling[1]]
	}
	if first == 0 || second == 0 && len(spelling) > 1 {
		return c.getBucketByPrefix(getKeyPrefix(spelling))
	}
	cached := &c.asciiBuckets[first][second]
	if *cached == nil {
		*cached = c.getBucketByPrefix(getKeyPrefix(spelling))
	}
	return *cached
}

func (c *corpus) getBucketByPrefix(prefix string) *bucket {
	b := c.bucketsByPrefix[prefix]
	if b == nil {
		prefix = strings.Clone(prefix) // a substring would retain its whole document
		key := computeBucketKey(prefix)
		if c.buckets[key] == nil {
			c.buckets[key] = &bucket{}
		}
		b = c.buckets[key]
		c.bucketsByPrefix[prefix] = b
	}
	return b
}

// appendToken records a token of the last document added.
func (b *bucket) appendToken(corpusOffset, length int) {
	delta := corpusOffset - b.encodedOffset
	for delta < -maxOffsetDelta || delta > maxOffsetDelta {
		b.appendToken(b.encodedOffset+min(max(delta, -maxOffsetDelta), maxOffsetDelta), 0)
		delta = corpusOffset - b.encodedOffset
	}
	if len(b.currentChunk) == cap(b.currentChunk) {
		if b.currentChunk != nil {
			b.pendingChunks = append(b.pendingChunks, b.currentChunk)
		}
		b.currentChunk = make([]encodedToken, 0, min(max(2*cap(b.currentChunk), minChunkTokens), maxChunkTokens))
	}
	b.currentChunk = append(b.currentChunk, encodedToken(delta<<lengthBits|length))
	b.encodedOffset = corpusOffset
}

// loadTerms returns the terms of the bucket with the given key, after adding its pending tokens.
func (c *corpus) loadTerms(key string) []*term {
	b := c.buckets[key]
	if b == nil {
		return nil
	}
	if b.currentChunk != nil {
		c.buildPostings(b)
	}
	return b.terms
}

// buildPostings moves the pending tokens of b to the postings of its terms.
func (c *corpus) buildPostings(b *bucket) {
	var buffer [maxChunkTokens]decodedToken
	for _, chunk := range append(b.pendingChunks, b.currentChunk) {
		tokens := c.decodeChunk(buffer[:0], b, chunk)
		prefetchTokens(tokens)
		for i := range tokens {
			b.addPosting(&tokens[i])
		}
	}
	b.pendingChunks, b.currentChunk = nil, nil
}

// decodeChunk appends to tokens those of the next chunk of b, except in removed documents.
func (c *corpus) decodeChunk(tokens []decodedToken, b *bucket, chunk []encodedToken) []decodedToken {
	corpusOffset, slot := b.decodedOffset, b.decodedSlot
	for _, encoded := range chunk {
		corpusOffset += int(encoded >> lengthBits)
		for c.startOffsets[slot+1] <= corpusOffset {
			slot++
		}
		length := int(encoded & (1<<lengthBits - 1))
		if length == 0 || c.records[slot].position == removedPosition {
			continue
		}
		offset := corpusOffset - c.startOffsets[slot]
		field, start, frequency := c.texts[slot].title, offset, int32(titleWeight*frequencyScale)
		if offset >= len(field) {
			field, start, frequency = c.texts[slot].body, offset-len(field), frequencyScale
		}
		tokens = append(tokens, decodedToken{field, start, start + length, offset, posting{slot, frequency}})
	}
	b.decodedOffset, b.decodedSlot = corpusOffset, slot
	return tokens
}

// prefetchTokens reads each token in a loop without branches, so that the cache misses overlap.
func prefetchTokens(tokens []decodedToken) {
	var sum byte
	for i := range tokens {
		sum += tokens[i].field[tokens[i].start]
	}
	runtime.KeepAlive(sum)
}

func (b *bucket) addPosting(token *decodedToken) {
	t := b.getTerm(token.field[token.start:token.end])
	if len(t.postings) == 0 || t.postings[len(t.postings)-1].slot != token.slot {
		openingFrequency := frequencyScale * openingWeight * openingBytes / float64(max(openingBytes, token.documentOffset))
		t.postings = append(t.postings, posting{token.slot, int32(openingFrequency)})
	}
	t.postings[len(t.postings)-1].frequency += token.frequency
	if token.start == 0 && strings.HasPrefix(token.field[token.end:], ": ") {
		t.labelSlots = append(t.labelSlots, token.slot)
	}
}

// getTerm returns the term for a spelling, and creates it if necessary.
func (b *bucket) getTerm(spelling string) *term {
	t := b.termsBySpelling[spelling]
	if t == nil {
		if b.termsBySpelling == nil {
			b.termsBySpelling = map[string]*term{}
		}
		spelling = strings.Clone(spelling)
		t = new(newTerm(spelling))
		b.termsBySpelling[spelling], b.terms = t, append(b.terms, t)
	}
	return t
}
