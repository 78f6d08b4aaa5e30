package search

import (
	"cmp"
	"math"
	"slices"
)

// Hit is a document that matches a query.
type Hit struct {
	CorpusIndex int32   // in the arguments of MatchQuery
	Position    int32   // in the argument of SyncDocuments
	baseScore   float32 // from the document's own terms
	score       float32 // including the scores propagated from neighbors
}

// redirectWeight scales a hit that is reported under another document.
const redirectWeight = 0.5

// RedirectHits reports each hit under the position that getTarget returns for it, in the same
// corpus, and drops it if that is -1. A hit that changes position counts half. Several hits on one
// position become one, with the best score. The result reuses the memory of hits.
func RedirectHits(hits []Hit, getTarget func(Hit) int32) []Hit {
	type documentKey struct{ corpusIndex, position int32 }
	redirected := map[documentKey]Hit{}
	result := hits[:0]
	for _, hit := range hits {
		target := getTarget(hit)
		if target == hit.Position {
			result = append(result, hit)
		} else if target >= 0 {
			key := documentKey{hit.CorpusIndex, target}
			redirected[key] = mergeHits(Hit{hit.CorpusIndex, target, redirectWeight * hit.baseScore, redirectWeight * hit.score}, redirected[key])
		}
	}
	for i := 0; i < len(result) && len(redirected) > 0; i++ {
		key := documentKey{result[i].CorpusIndex, result[i].Position}
		other, exists := redirected[key]
		if exists {
			result[i] = mergeHits(result[i], other)
			delete(redirected, key)
		}
	}
	for _, hit := range redirected {
		result = append(result, hit)
	}
	return result
}

// mergeHits raises the scores of hit to those of other.
func mergeHits(hit, other Hit) Hit {
	hit.baseScore, hit.score = max(hit.baseScore, other.baseScore), max(hit.score, other.score)
	return hit
}

// SelectTopHits returns the count best hits, best first, and may modify hits. The order is
// total, so pages are consistent: of two equal scores, the later position comes first.
func SelectTopHits(hits []Hit, count int) []Hit {
	count = min(count, len(hits))
	if count <= 0 {
		return hits[:0]
	}
	slices.Reverse(hits) // MatchQuery tends to list later positions, which win ties, last
	// The highest baseScore comes first, since neighbors may be unrelated.
	first := &hits[0]
	for i, hit := range hits {
		if hit.baseScore > first.baseScore || hit.baseScore == first.baseScore && compareHits(hit, *first) < 0 {
			first = &hits[i]
		}
	}
	first.score = math.MaxFloat32

	// Candidates collect at the front, and are truncated to count whenever there are twice as many.
	slices.SortFunc(hits[:count], compareHits)
	candidateCount := count
	for i := count; i < len(hits); i++ {
		if hits[i].score < hits[count-1].score || compareHits(hits[i], hits[count-1]) > 0 {
			continue
		}
		hits[candidateCount], hits[i] = hits[i], hits[candidateCount]
		candidateCount++
		if candidateCount == 2*count {
			slices.SortFunc(hits[:candidateCount], compareHits)
			candidateCount = count
		}
	}
	slices.SortFunc(hits[:candidateCount], compareHits)
	return hits[:count]
}

func compareHits(a, b Hit) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Or(cmp.Compare(b.Position, a.Position), cmp.Compare(a.CorpusIndex, b.CorpusIndex))
}
