package search

import "slices"

// In a log, a fraction of each document's score for a query term propagates to its neighbors.
const (
	neighborWeight     = 0.4
	answerWeight       = 0.9 // from a question to the next document
	distanceDecay      = 0.8 // per position
	shortDocumentWords = 45
)

// propagateScores raises each document's score for the current query term to the highest score
// propagated to it. The decay is exponential, so one pass in each direction finds the maximum.
func (c *corpus) propagateScores() {
	a := &c.scores
	var propagated, answerScore float32
	for _, slot := range c.slots {
		a.forwardScores[slot] = maxScore(propagated, answerScore)
		propagated, answerScore = decayScore(propagated), 0
		if a.termScores[slot] > 0 {
			score := c.records[slot].scaleByLength(a.termScores[slot])
			propagated = maxScore(propagated, neighborWeight*score)
			if c.records[slot].hasQuestion {
				answerScore = answerWeight * score
			}
		}
	}
	propagated = 0
	for _, slot := range slices.Backward(c.slots) {
		score := a.termScores[slot]
		a.neighborScores[slot] += maxScore(maxScore(a.forwardScores[slot], propagated), score) - score
		propagated = decayScore(propagated)
		if score > 0 {
			propagated = maxScore(propagated, neighborWeight*c.records[slot].scaleByLength(score))
		}
	}
}

// scaleByLength reduces the score that a long document propagates, since it is more self-contained.
func (r record) scaleByLength(score float32) float32 {
	if r.length <= shortDocumentWords {
		return score
	}
	ratio := shortDocumentWords / float32(r.length)
	return score * ratio * ratio
}

// decayScore returns 0 before score becomes subnormal, which is very slow to multiply.
func decayScore(score float32) float32 {
	if score < 1e-6 {
		return 0
	}
	return score * distanceDecay
}

// maxScore is faster than the built-in max, which handles NaN.
func maxScore(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}
