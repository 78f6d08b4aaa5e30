package search

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// textGenerator produces words whose frequencies follow Zipf's law, as in real text.
type textGenerator struct {
	random *rand.Rand
	zipf   *rand.Zipf
	words  []string
}

func newTextGenerator() *textGenerator {
	g := &textGenerator{random: rand.New(rand.NewPCG(1, 0))}
	for range 8000 {
		var word []byte
		for range 2 + g.random.IntN(2) {
			word = append(word, "bcdfghklmnprstvz"[g.random.IntN(16)], "aeiou"[g.random.IntN(5)])
		}
		g.words = append(g.words, string(append(word, "dklmnprt"[g.random.IntN(8)])))
	}
	g.zipf = rand.NewZipf(g.random, 1.1, 8, uint64(len(g.words)-1))
	return g
}

func (g *textGenerator) generateWords(count int) string {
	words := make([]string, count)
	for i := range words {
		words[i] = g.words[g.zipf.Uint64()]
	}
	return strings.Join(words, " ")
}

func (g *textGenerator) generateDocuments(count, titleWords, bodyWords int) (documents []*testDocument) {
	for range count {
		documents = append(documents, &testDocument{g.generateWords(titleWords), g.generateWords(bodyWords)})
	}
	return documents
}

// generateLog returns 256 KiB of log lines, in which most ids and numbers are unique.
func (g *textGenerator) generateLog() string {
	var log strings.Builder
	for r := g.random; log.Len() < 256<<10; {
		fmt.Fprintf(&log, "2026-03-%02dT%02d:%02d:%02d.%03dZ INFO %s request_id=%016x commit=%016x%016x%08x took %dms\n",
			1+r.IntN(28), r.IntN(24), r.IntN(60), r.IntN(60), r.IntN(1000), g.generateWords(3), r.Uint64(), r.Uint64(), r.Uint64(), r.Uint32(), r.IntN(9000))
	}
	return log.String()
}

func BenchmarkWarmQuery(b *testing.B) {
	for _, todoCount := range []int{100, 10_000} {
		g := newTextGenerator()
		todos, notes := buildIndex(false, g.generateDocuments(todoCount, 5, 12)), buildIndex(true, g.generateDocuments(todoCount/5, 0, 30))
		hugeQuery := g.generateWords(35_000)
		for _, benchmark := range []struct {
			name     string
			getQuery func() string
		}{
			{"word", func() string { return g.generateWords(1) }},
			{"typo", func() string { return g.generateWords(1) + "x" }},
			{"five words", func() string { return g.generateWords(5) }},
			{"256 KiB", func() string { return hugeQuery }},
		} {
			b.Run(fmt.Sprint(todoCount, "/", benchmark.name), func(b *testing.B) {
				for b.Loop() {
					SelectTopHits(MatchQuery(benchmark.getQuery(), todos, notes), 10)
				}
			})
		}
	}
}

func BenchmarkFirstQuery(b *testing.B) {
	g := newTextGenerator()
	b.Run("10000 todos", func(b *testing.B) {
		measureFirstQuery(b, g.generateDocuments(10_000, 5, 12), g.generateDocuments(2000, 0, 30), g.generateWords(2))
	})
	b.Run("500 logs", func(b *testing.B) {
		var notes []*testDocument
		for range 500 {
			notes = append(notes, &testDocument{body: g.generateLog()})
		}
		measureFirstQuery(b, nil, notes, g.generateWords(2)+" deadline")
	})
}

func measureFirstQuery(b *testing.B, todos, notes []*testDocument, query string) {
	initialBytes := readHeapBytes()
	var corpora []Corpus
	for b.Loop() {
		corpora = []Corpus{buildIndex(false, todos), buildIndex(true, notes)}
		SelectTopHits(MatchQuery(query, corpora...), 10)
	}
	b.ReportMetric((readHeapBytes()-initialBytes)/1e6, "MB-retained")
	runtime.KeepAlive(corpora)
}

func readHeapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkQueryAfterEdit(b *testing.B) {
	g := newTextGenerator()
	documents := g.generateDocuments(10_000, 5, 12)
	index := buildIndex(false, documents)
	for b.Loop() {
		b.StopTimer()
		documents = slices.Clone(documents)
		documents[g.random.IntN(len(documents))] = g.generateDocuments(1, 5, 12)[0]
		b.StartTimer()
		index.SyncDocuments(documents)
		SelectTopHits(MatchQuery(g.generateWords(2), index), 10)
	}
}

func BenchmarkLocatePassage(b *testing.B) {
	g := newTextGenerator()
	for name, text := range map[string]string{"1.5 KB": g.generateWords(220), "256 KiB log": g.generateLog()} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				LocatePassage(text, g.generateWords(5))
			}
		})
	}
}
