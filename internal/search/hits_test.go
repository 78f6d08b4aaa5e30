package search

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEveryPageIsAPrefixOfTheFullOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var hits []Hit
	for i := range int32(100) {
		baseScore := float32(random.IntN(5))
		hits = append(hits, Hit{i % 2, i / 2, baseScore, baseScore + float32(random.IntN(3))})
	}
	sorted := SelectTopHits(slices.Clone(hits), len(hits))
	if !slices.IsSortedFunc(sorted, compareHits) {
		t.Fatalf("hits are not sorted: %v", sorted)
	}
	for count := range len(hits) + 2 {
		random.Shuffle(len(hits), func(i, j int) { hits[i], hits[j] = hits[j], hits[i] })
		actual, expected := SelectTopHits(slices.Clone(hits), count), sorted[:min(count, len(sorted))]
		if !slices.Equal(actual, expected) {
			t.Fatalf("count %d: hits %v, expected %v", count, actual, expected)
		}
	}
}

func TestLaterPositionWinsATie(t *testing.T) {
	assertPositions(t, "same", indexBodies(false, "same", "same", "same"), 2, 1, 0)
}

func TestRedirectHits(t *testing.T) {
	hits := []Hit{{0, 0, 8, 8}, {0, 1, 2, 2}, {0, 2, 6, 6}, {1, 1, 1, 1}}
	cases := []struct {
		name     string
		targets  [3]int32 // by position in corpus 0
		expected []Hit
	}{
		{"unchanged", [3]int32{0, 1, 2}, hits},
		{"dropped", [3]int32{-1, 1, -1}, []Hit{hits[1], hits[3]}},
		{"target that is not a hit", [3]int32{7, 1, 7}, []Hit{hits[1], hits[3], {0, 7, 4, 4}}},
		{"target with a lower score", [3]int32{1, 1, 2}, []Hit{{0, 1, 4, 4}, hits[2], hits[3]}},
		{"target with a higher score", [3]int32{2, 2, 2}, []Hit{hits[2], hits[3]}},
	}
	for _, c := range cases {
		actual := RedirectHits(slices.Clone(hits), func(hit Hit) int32 {
			if hit.CorpusIndex == 0 {
				return c.targets[hit.Position]
			}
			return hit.Position
		})
		if !slices.Equal(actual, c.expected) {
			t.Errorf("%s: hits %v, expected %v", c.name, actual, c.expected)
		}
	}
}
