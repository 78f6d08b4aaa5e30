package search

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	minPrefixRunes     = 3
	minTypoRunes       = 5 // in the longer of the two words
	minHashBytes       = 20
	minHashPrefixBytes = 6
)

// A term is one spelling in a document.
type term struct {
	folded     string
	stem       string // empty until getStem is called, since stemming is slow
	signature  uint64
	postings   []posting
	labelSlots []int32 // the documents that begin with this term and a colon
}

func newTerm(spelling string) term {
	folded := foldSpelling(spelling)
	return term{folded: folded, signature: computeSignature(folded, 3)}
}

func (t *term) getStem() string {
	if t.stem == "" {
		t.stem = stemWord(t.folded)
	}
	return t.stem
}

// computeSignature returns a bit set of the first runeCount runes of a folded word.
func computeSignature(folded string, runeCount int) (signature uint64) {
	for _, r := range folded {
		if runeCount == 0 {
			break
		}
		runeCount--
		if r < utf8.RuneSelf {
			r = rune(alphanumericCodes[r])
		}
		signature |= 1 << (r % 64)
	}
	return signature
}

// A queryTerm is one word of a query. Its methods define which terms it matches.
type queryTerm struct {
	folded, stem   string
	stemPrefix     string // the start of every regular form
	irregularForms []string
	bucketKeys     []string // the buckets of all forms, and of the terms that it is a prefix of
	signature      uint64
	allowsPrefix   bool
	allowsTypo     bool
}

func newQueryTerm(spelling string, isStopWord bool) *queryTerm {
	folded := foldSpelling(spelling)
	stem, runeCount := stemWord(folded), utf8.RuneCountInString(folded)
	q := &queryTerm{
		folded:         folded,
		stem:           stem,
		stemPrefix:     stem[:max(0, len(stem)-2)], // the stemmer rewrites at most the last 2 bytes
		irregularForms: getIrregularFormsByStem()[stem],
		bucketKeys:     []string{computeBucketKey(spelling)},
		signature:      computeSignature(folded, 3),
		allowsPrefix:   !isStopWord && runeCount >= minPrefixRunes,
		allowsTypo:     !isStopWord && runeCount >= minTypoRunes-1 && !containsDigit(folded),
	}
	if q.irregularForms != nil {
		for _, form := range append([]string{stem}, q.irregularForms...) {
			if !slices.Contains(q.bucketKeys, form[:2]) {
				q.bucketKeys = append(q.bucketKeys, form[:2])
			}
		}
	}
	return q
}

// matchesForm reports whether t has the stem of q.
func (q *queryTerm) matchesForm(t *term) bool {
	return strings.HasPrefix(t.folded, q.stemPrefix) && t.getStem() == q.stem || slices.Contains(q.irregularForms, t.folded)
}

// matchesPrefix reports whether q is a proper prefix of t. It may not end inside a number (1.26
// matches 1.26.4, but 404 does not match 4040), unless t is long enough to be a hash.
func (q *queryTerm) matchesPrefix(t *term) bool {
	suffix, isPrefix := strings.CutPrefix(t.folded, q.folded)
	if !q.allowsPrefix || !isPrefix || suffix == "" || getStopWords()[t.folded].isDefault {
		return false
	}
	splitsNumber := isDigit(q.folded[len(q.folded)-1]) && isDigit(suffix[0])
	return !splitsNumber || len(t.folded) >= minHashBytes && len(q.folded) >= minHashPrefixBytes
}

// matchesTypo reports whether q is one edit from t, or from another form of t.
func (q *queryTerm) matchesTypo(t *term) bool {
	if !q.allowsTypo || !q.isSimilarSignature(t.signature) {
		return false
	}
	// Short stems are too similar to each other: "parsing" is not a typo of "party".
	isOneEdit := isOneEditApart(q.folded, t.folded) || len(q.stem) >= minTypoRunes && isOneEditApart(q.stem, t.getStem())
	return isOneEdit && !getStopWords()[t.folded].isDefault
}

// isSimilarSignature is a fast filter: one edit removes at most one of the first three runes of q.
func (q *queryTerm) isSimilarSignature(signature uint64) bool {
	return bits.OnesCount64(q.signature&^signature) <= 1
}

// isTypoBucket reports whether one edit can turn q into a term with the given bucket key.
func (q *queryTerm) isTypoBucket(key string) bool {
	keyFirst, keySecond := cutFirstRune(key)
	first, rest := cutFirstRune(q.folded)
	second, _ := cutFirstRune(rest)
	isReachable := keyFirst == first || keySecond == first || keySecond == second || keySecond != "" && strings.HasPrefix(rest, key)
	return isReachable && !containsDigit(key)
}

// isOneEditApart reports whether one insertion, deletion, substitution or transposition turns a into b.
func isOneEditApart(a, b string) bool {
	if a == "" || b == "" || a[0] != b[0] && a[len(a)-1] != b[len(b)-1] {
		return false // one edit cannot change both ends
	}
	restA, restB := a, b
	firstA, tailA := cutFirstRune(restA)
	firstB, tailB := cutFirstRune(restB)
	for firstA == firstB && restA != "" {
		restA, restB = tailA, tailB
		firstA, tailA = cutFirstRune(restA)
		firstB, tailB = cutFirstRune(restB)
	}
	if tailA == tailB || tailA == restB || restA == tailB {
		return max(utf8.RuneCountInString(a), utf8.RuneCountInString(b)) >= minTypoRunes && !containsDigit(b)
	}
	secondA, tailA := cutFirstRune(tailA)
	secondB, tailB := cutFirstRune(tailB)
	return firstA == secondB && secondA == firstB && tailA == tailB
}

func cutFirstRune(text string) (first, rest string) {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size], text[size:]
}

func containsDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }
