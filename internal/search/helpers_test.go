package search

import (
	"slices"
	"testing"
)

type testDocument struct{ title, body string }

func getTestText(document *testDocument) (title, body string) { return document.title, document.body }

func buildIndex(isLog bool, documents []*testDocument) *Index[*testDocument] {
	index := NewIndex(isLog, getTestText)
	index.SyncDocuments(documents)
	return index
}

func indexBodies(isLog bool, bodies ...string) *Index[*testDocument] {
	var documents []*testDocument
	for _, body := range bodies {
		documents = append(documents, &testDocument{body: body})
	}
	return buildIndex(isLog, documents)
}

func searchAll(query string, corpora ...Corpus) []Hit {
	hits := MatchQuery(query, corpora...)
	return SelectTopHits(hits, len(hits))
}

func searchPositions(query string, index Corpus) (positions []int) {
	for _, hit := range searchAll(query, index) {
		positions = append(positions, int(hit.Position))
	}
	return positions
}

func assertPositions(t *testing.T, query string, index Corpus, expected ...int) {
	t.Helper()
	actual := searchPositions(query, index)
	if !slices.Equal(actual, expected) {
		t.Errorf("query %q: positions %v, expected %v", query, actual, expected)
	}
}

// generateTypos returns word with each kind of single edit at each rune.
func generateTypos(word string) (typos []string) {
	runes := []rune(word)
	for i := range runes {
		prefix, current, suffix := string(runes[:i]), string(runes[i]), string(runes[i+1:])
		typos = append(typos, prefix+suffix)
		for _, letter := range []string{"z", "ж"} {
			typos = append(typos, prefix+letter+suffix, prefix+letter+current+suffix)
		}
		if i+1 < len(runes) {
			typos = append(typos, prefix+string(runes[i+1])+current+string(runes[i+2:]))
		}
	}
	return typos
}
