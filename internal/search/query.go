package search

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const maxQueryWords = 64 // excluding default stop words

// parseQuery returns the distinct subject terms, of which a match must contain one, and the stop
// terms, which only affect the order. In a query of only stop words, they are the subject.
func parseQuery(query string) (subjectTerms, stopTerms []*queryTerm) {
	var spellings []string
	var stopWords []stopWord // parallel to spellings
	wordCount, seen := 0, map[string]bool{}
	hasLowercase := query != strings.ToUpper(query)
	tokenize(query, func(t token) {
		if wordCount == maxQueryWords || t.kind == unigramToken || seen[t.text] || isCodeFragment(query, t) {
			return
		}
		seen[t.text] = true
		entry := lookUpStopWord(t.text)
		isAcronym := hasLowercase && utf8.RuneCountInString(t.text) > 1 && t.text == strings.ToUpper(t.text)
		if isAcronym || t.kind != wordToken {
			entry = stopWord{isDefault: entry.isDefault}
		}
		if !entry.isDefault {
			wordCount++
		}
		spellings, stopWords = append(spellings, t.text), append(stopWords, entry)
	})
	queryLanguages := detectLanguages(stopWords)
	for i, spelling := range spellings {
		isStopWord := stopWords[i].isDefault || stopWords[i].languages&queryLanguages != 0
		q, terms := newQueryTerm(spelling, isStopWord), &subjectTerms
		if isStopWord {
			terms = &stopTerms
		}
		if !slices.ContainsFunc(*terms, func(other *queryTerm) bool { return other.stem == q.stem }) {
			*terms = append(*terms, q)
		}
	}
	if len(subjectTerms) == 0 {
		return stopTerms, nil
	}
	return subjectTerms, stopTerms
}

// isCodeFragment reports whether t is a part such as the 3 of S3 or the TS of TS2345,
// which would match every other code.
func isCodeFragment(query string, t token) bool {
	if t.kind != partToken {
		return false
	}
	if containsDigit(t.text) {
		return len(t.text) < 3
	}
	nextClass, _ := decodeClass(query, t.offset+len(t.text))
	return len(t.text) == 1 || len(t.text) <= 3 && nextClass == digitClass
}
