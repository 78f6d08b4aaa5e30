package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// The long-lived index has loaded buckets, pending tokens and removed documents, in every combination.
func TestFirstQueryEqualsQueryAfterEditsAndQueries(t *testing.T) {
	words := strings.Fields(`the token Tokens tokne auth author authentication refreshToken cache: why? café cafe 数据库
		1.2.3 batch patch went go \ndns dns 7d0b1729c4 warum die`)
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		generateText := func(maxWords int) string {
			var selected []string
			for range random.IntN(maxWords + 1) {
				selected = append(selected, words[random.IntN(len(words))])
			}
			return strings.Join(selected, " ")
		}
		var documents []*testDocument
		index := NewIndex(seed%2 == 0, getTestText)
		for step := range 100 {
			documents = slices.Clone(documents)
			for range 1 + random.IntN(3) {
				documents = applyRandomEdit(random, documents, &testDocument{generateText(2), generateText(8)})
			}
			index.SyncDocuments(documents)
			query := generateText(3)
			expected := searchAll(query, buildIndex(index.isLog, documents))
			for range 2 {
				actual := searchAll(query, index)
				if !slices.Equal(actual, expected) {
					t.Fatalf("seed %d, step %d, query %q: hits %v, expected %v", seed, step, query, actual, expected)
				}
			}
		}
	}
}

func applyRandomEdit(random *rand.Rand, documents []*testDocument, newDocument *testDocument) []*testDocument {
	if len(documents) == 0 {
		return append(documents, newDocument)
	}
	i, j := random.IntN(len(documents)), random.IntN(len(documents))
	switch random.IntN(7) {
	case 0:
		documents[i] = newDocument
	case 1:
		documents[i], documents[j] = documents[j], documents[i]
	case 2:
		return slices.Insert(documents, i, documents[j])
	case 3, 4:
		return slices.Delete(documents, i, i+1)
	default:
		return append(documents, newDocument)
	}
	return documents
}

func TestRemovedDocumentsNeitherMatchNorAccumulate(t *testing.T) {
	index := NewIndex(true, getTestText)
	permanent := &testDocument{body: strings.Repeat("permanent ", 100)}
	for i := range 1000 {
		index.SyncDocuments([]*testDocument{permanent, {body: fmt.Sprint("password ", i)}})
		assertPositions(t, "password", index, 1)
	}
	index.SyncDocuments([]*testDocument{permanent})
	for _, query := range []string{"password", "passw", "pasword", "999"} {
		assertPositions(t, query, index)
	}
	if len(index.records) > 10 || len(index.buckets) > 10 || len(index.slotsByDocument) != 1 {
		t.Errorf("1 document uses %d records, %d buckets and %d slots", len(index.records), len(index.buckets), len(index.slotsByDocument))
	}
}

func FuzzMatchQueryAndLocatePassageAgree(f *testing.F) {
	f.Add("Call refresh_token in HTTPServer v1.2.3", "refreshTokn")
	f.Add("我的猫很可爱 ﾃﾞｰﾀ 토큰을", "猫")
	f.Add("e\u0301\u0301 _a__b_ \xff\xfe ﷺ ͺ", "\u0301 e ͺ")
	f.Add(strings.Repeat("é", 100), strings.Repeat("É", 99))
	f.Add("the of", "of the")
	f.Add("Decision: went with 7d0b1729c4e85fa6b3d1907d0b", "go decisoin 7d0b172")
	f.Add("ß ǆ Ⅻ ½ \x00", `"a" OR (b* NEAR -c) \ ss`)
	f.Add(`C:\new\n\tdns\`, `\ndns\n`)
	f.Fuzz(func(t *testing.T, text, query string) {
		text = " " + text // so that offset 0 means no match
		index := indexBodies(true, text)
		hits, offset := MatchQuery(query, index), LocatePassage(text, query)
		if (offset > 0) != (len(hits) > 0) || offset >= len(text) || !utf8.RuneStart(text[offset]) {
			t.Errorf("offset %d with hits %v", offset, hits)
		}
		if len(hits) > 0 && !(hits[0].score > 0) {
			t.Errorf("score %v, expected a positive one", hits[0].score)
		}
		subjectTerms, _ := parseQuery(text)
		if len(subjectTerms) > 0 && len(MatchQuery(text, index)) == 0 {
			t.Error("text as the query does not match text")
		}
	})
}
