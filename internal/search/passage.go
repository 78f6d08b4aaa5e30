package search

import (
	"slices"
	"strings"
	"unicode"
)

// passageBytes approximates the length of a search hit's preview.
const passageBytes = 200

// termMatch identifies a query term, and whether a token matches it by prefix or typo.
type termMatch struct {
	termIndex     int32
	isApproximate bool
	isTypo        bool
}

type occurrence struct {
	termMatch
	offset int
}

// LocatePassage returns the byte offset in text of the first matching word of the passage
// that best matches query, or 0.
func LocatePassage(text, query string) int {
	queryTerms, _ := parseQuery(query)
	occurrences := findOccurrences(text, queryTerms)
	textCounts, passageCounts := make([]int, len(queryTerms)), make([]int, 2*len(queryTerms))
	for _, o := range occurrences {
		textCounts[o.termIndex]++
	}
	// A passage scores each query term once, and higher if it is rare in text. Integers
	// keep the running sum exact, so the first of equal passages is selected.
	score := 0
	updateScore := func(o occurrence, delta int) {
		count, termScore := &passageCounts[2*o.termIndex], 1000+1000/textCounts[o.termIndex]
		if o.isApproximate {
			count, termScore = &passageCounts[2*o.termIndex+1], int(approximateWeight*float32(termScore))
		}
		if *count == 0 || *count+delta == 0 {
			score += delta * termScore
		}
		*count += delta
	}
	var bestOffset, bestScore, end int
	for _, first := range occurrences {
		for ; end < len(occurrences) && occurrences[end].offset < first.offset+passageBytes; end++ {
			updateScore(occurrences[end], 1)
		}
		if score > bestScore {
			bestOffset, bestScore = first.offset, score
		}
		updateScore(first, -1)
	}
	return bestOffset
}

// findOccurrences returns the tokens of text that match queryTerms, ordered by offset.
func findOccurrences(text string, queryTerms []*queryTerm) (occurrences []occurrence) {
	filter := newTokenFilter(queryTerms)
	matchesBySpelling := map[string][]termMatch{}
	hasForm := make([]bool, len(queryTerms))
	tokenize(text, func(t token) {
		if !filter.mayMatch(t.text) {
			return
		}
		matches, isCached := matchesBySpelling[t.text]
		if !isCached {
			matches = matchSpelling(t.text, queryTerms)
			matchesBySpelling[t.text] = matches
		}
		for _, match := range matches {
			hasForm[match.termIndex] = hasForm[match.termIndex] || !match.isApproximate
			occurrences = append(occurrences, occurrence{match, t.offset})
		}
	})
	occurrences = slices.DeleteFunc(occurrences, func(o occurrence) bool { return o.isTypo && hasForm[o.termIndex] })
	slices.SortFunc(occurrences, func(a, b occurrence) int { return a.offset - b.offset })
	return occurrences
}

func matchSpelling(spelling string, queryTerms []*queryTerm) (matches []termMatch) {
	t, key := newTerm(spelling), computeBucketKey(spelling)
	for i, q := range queryTerms {
		switch {
		case slices.Contains(q.bucketKeys, key) && q.matchesForm(&t):
			matches = append(matches, termMatch{termIndex: int32(i)})
		case key == q.bucketKeys[0] && q.matchesPrefix(&t):
			matches = append(matches, termMatch{termIndex: int32(i), isApproximate: true})
		case q.isTypoBucket(key) && q.matchesTypo(&t):
			matches = append(matches, termMatch{termIndex: int32(i), isApproximate: true, isTypo: true})
		}
	}
	return matches
}

// tokenFilter rejects most tokens by their first three bytes. It is indexed by the alphanumeric
// codes of the first two, and holds a bit for each code that may follow them in a match.
type tokenFilter [alphanumericCodeCount][alphanumericCodeCount]uint64

func newTokenFilter(queryTerms []*queryTerm) *tokenFilter {
	const anyCode = ^uint64(0)
	var filter tokenFilter
	for _, q := range queryTerms {
		for _, key := range q.bucketKeys {
			first, second, _ := getLeadingCodes(key)
			filter[first][second] = anyCode
		}
		if !q.allowsTypo {
			continue
		}
		// A non-ASCII rune becomes one byte with code 0, since a typo may be in any script.
		first, second, third := getLeadingCodes(strings.Map(func(r rune) rune { return min(r, unicode.MaxASCII) }, q.folded))
		filter[second][third] = anyCode     // deletion of the first rune
		filter[first][third] = anyCode      // deletion of the second, or its transposition with the third
		filter[second][first] |= 1 << third // transposition of the first two
		for code := range alphanumericCodeCount {
			filter[code][first] |= 1 << second          // insertion before the first
			filter[code][second] |= 1 << third          // substitution of the first
			filter[first][code] |= 1<<second | 1<<third // insertion before the second, or its substitution
		}
	}
	return &filter
}

func (f *tokenFilter) mayMatch(spelling string) bool {
	first, second, third := getLeadingCodes(spelling)
	requiresFolding := first == 0 || second == 0 && len(spelling) > 1 || third == 0 && len(spelling) > 2
	return requiresFolding || f[first][second]&(1<<third) != 0
}

// getLeadingCodes returns the alphanumeric codes of the first three bytes, or 0 past the end.
func getLeadingCodes(spelling string) (first, second, third uint8) {
	if len(spelling) > 2 {
		return alphanumericCodes[spelling[0]], alphanumericCodes[spelling[1]], alphanumericCodes[spelling[2]]
	}
	var padded [2]byte
	copy(padded[:], spelling)
	return alphanumericCodes[padded[0]], alphanumericCodes[padded[1]], 0
}
