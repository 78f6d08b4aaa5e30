package search

import (
	"math"
	"slices"
)

// Ranking parameters. bench/recall measures the effect of a change.
const (
	bm25K1            = 2.0
	bm25B             = 0.7
	titleWeight       = 3   // the frequency of one occurrence in a title
	openingWeight     = 1.5 // the extra frequency of an early term, since a text starts with its subject
	openingBytes      = 160 // the extra frequency decreases for a term that first occurs after this offset
	labelWeight       = 1.2 // for a document whose label is in the query
	approximateWeight = 0.5 // for a prefix or typo match
	stopWordWeight    = 0.2 // for a stop word
)

// accumulator holds the scores of one corpus during a query.
type accumulator struct {
	termSlots    []int32 // the documents that contain the current query term
	matchedSlots []int32 // the documents that contain any subject term so far
	// The remaining fields are indexed by slot.
	frequencies    []int32   // of the current query term
	termScores     []float32 // of the current query term
	baseScores     []float32 // the sum of termScores so far
	forwardScores  []float32 // propagated from earlier documents for the current query term
	neighborScores []float32 // the sum of what neighbors add to baseScores
	hasQueryLabel  []bool
}

func (a *accumulator) resetScores(slotCount int) {
	a.matchedSlots = a.matchedSlots[:0]
	resetSlice(&a.frequencies, slotCount)
	resetSlice(&a.termScores, slotCount)
	resetSlice(&a.baseScores, slotCount)
	resetSlice(&a.forwardScores, slotCount)
	resetSlice(&a.neighborScores, slotCount)
	resetSlice(&a.hasQueryLabel, slotCount)
}

func resetSlice[T any](values *[]T, length int) {
	*values = slices.Grow((*values)[:0], length)[:length]
	clear(*values)
}

// ranker holds the statistics that the corpora of one query share.
type ranker struct {
	corpora                    []*corpus
	documentCount, totalLength int
}

// MatchQuery returns every document that matches query, in no specified order. Scores are
// comparable across corpora.
func MatchQuery(query string, corpora ...Corpus) []Hit {
	var r ranker
	for _, index := range corpora {
		c := index.getCorpus()
		c.scores.resetScores(len(c.records))
		r.corpora = append(r.corpora, c)
		r.documentCount += len(c.slots)
		r.totalLength += c.totalLength
	}
	subjectTerms, stopTerms := parseQuery(query)
	for _, q := range subjectTerms {
		hasForms := r.scoreTerms(1, func(c *corpus) { c.countForms(q) }) > 0
		r.scoreTerms(approximateWeight, func(c *corpus) { c.countApproximateMatches(q, !hasForms) })
		r.accumulateScores(true)
	}
	for _, q := range stopTerms {
		r.scoreTerms(stopWordWeight, func(c *corpus) { c.countForms(q) })
		r.accumulateScores(false)
	}
	return r.collectHits()
}

func (c *corpus) countForms(q *queryTerm) {
	for _, key := range q.bucketKeys {
		for _, t := range c.loadTerms(key) {
			if q.matchesForm(t) {
				c.countPostings(t)
			}
		}
	}
}

func (c *corpus) countApproximateMatches(q *queryTerm, includeTypos bool) {
	for _, t := range c.loadTerms(q.bucketKeys[0]) {
		if q.matchesPrefix(t) && !q.matchesForm(t) {
			c.countPostings(t)
		}
	}
	if !includeTypos || !q.allowsTypo {
		return
	}
	for key := range c.buckets {
		if !q.isTypoBucket(key) {
			continue
		}
		for _, t := range c.loadTerms(key) {
			if q.matchesTypo(t) && !q.matchesPrefix(t) {
				c.countPostings(t)
			}
		}
	}
}

// countPostings adds the occurrences of t to those of the current query term.
func (c *corpus) countPostings(t *term) {
	a := &c.scores
	for _, p := range t.postings {
		if c.records[p.slot].position == removedPosition {
			continue
		}
		if a.frequencies[p.slot] == 0 {
			a.termSlots = append(a.termSlots, p.slot)
		}
		a.frequencies[p.slot] += p.frequency
	}
	for _, slot := range t.labelSlots {
		a.hasQueryLabel[slot] = true
	}
}

// scoreTerms applies BM25 to the terms that countTerms selects, as if they were one term. The
// document frequency includes the earlier calls for the same query term, so that a rare
// approximate match cannot outrank an exact one.
func (r *ranker) scoreTerms(weight float32, countTerms func(*corpus)) (documentFrequency int) {
	for _, c := range r.corpora {
		countTerms(c)
		documentFrequency += len(c.scores.termSlots)
	}
	weight *= float32(math.Log(float64(r.documentCount+1) / (float64(min(documentFrequency, r.documentCount)) + 0.5)))
	lengthFactor := bm25K1 * bm25B * float32(r.documentCount) / float32(r.totalLength+1)
	for _, c := range r.corpora {
		a := &c.scores
		for _, slot := range a.termSlots {
			frequency := float32(a.frequencies[slot]) / frequencyScale
			if frequency > 0 {
				score := weight * frequency / (frequency + bm25K1*(1-bm25B) + lengthFactor*float32(c.records[slot].length))
				a.termScores[slot], a.frequencies[slot] = maxScore(a.termScores[slot], score), 0
			}
		}
	}
	return documentFrequency
}

// accumulateScores adds the scores of the current query term to the totals.
func (r *ranker) accumulateScores(isSubjectTerm bool) {
	for _, c := range r.corpora {
		a := &c.scores
		if c.isLog && len(a.termSlots) > 0 {
			c.propagateScores()
		}
		for _, slot := range a.termSlots {
			if isSubjectTerm && a.baseScores[slot] == 0 {
				a.matchedSlots = append(a.matchedSlots, slot)
			}
			a.baseScores[slot] += a.termScores[slot]
			a.termScores[slot] = 0
		}
		a.termSlots = a.termSlots[:0]
	}
}

func (r *ranker) collectHits() []Hit {
	hitCount := 0
	for _, c := range r.corpora {
		hitCount += len(c.scores.matchedSlots)
	}
	hits := make([]Hit, 0, hitCount)
	for corpusIndex, c := range r.corpora {
		a := &c.scores
		for _, slot := range a.matchedSlots {
			weight := float32(1)
			if a.hasQueryLabel[slot] {
				weight = labelWeight
			}
			baseScore := a.baseScores[slot]
			hits = append(hits, Hit{int32(corpusIndex), c.records[slot].position, weight * baseScore, weight * (baseScore + a.neighborScores[slot])})
		}
	}
	return hits
}
