package project

import (
	"math"
	"slices"
)

const recentlyDoneCount = 3

// Statistics are the totals of a project.
type Statistics struct {
	OpenCount, DoneCount, CancelledCount int
	LastActivity                         Time
	RecentlyDone                         []*Todo // latest first, without cancelled ones
}

// Outline is the part of a summary that does not depend on the time or the request. Its slices must not be modified.
type Outline struct {
	OpenTodos []*Todo // sorted by [SortTodos]
	NextTodo  *Todo   // nil if none is ready
	// NotableIndexes select the open todos that are next, in progress or in a stage, or have a due date.
	NotableIndexes []int
	PinnedNotes    []*Note // newest first
	Decisions      []*Note // newest first, without the pinned ones
}

// GetOutline returns the project's outline.
func (p *Project) GetOutline() Outline { return p.getDerived().getOutline() }

// GetOpenTodos returns [Outline.OpenTodos].
func (p *Project) GetOpenTodos() []*Todo { return p.GetOutline().OpenTodos }

// GetSortedTodos returns every todo, sorted by [SortTodos]. The caller must not modify the slice.
func (p *Project) GetSortedTodos() []*Todo { return p.getDerived().getSortedTodos() }

// GetStatistics returns the project's totals.
func (p *Project) GetStatistics() Statistics { return p.getDerived().getStatistics() }

func (p *Project) sortAllTodos() []*Todo { return p.SelectTodos(func(*Todo) bool { return true }) }

func (p *Project) computeOutline() Outline {
	graph := p.GetGraph()
	outline := Outline{OpenTodos: p.SelectTodos(isOpen)}
	outline.NextTodo = graph.FindFirstReady(outline.OpenTodos)
	for i, todo := range outline.OpenTodos {
		if todo == outline.NextTodo || todo.Stage != "" || todo.Due != "" || graph.IsInProgress(todo) {
			outline.NotableIndexes = append(outline.NotableIndexes, i)
		}
	}
	outline.PinnedNotes = p.SelectNotes(math.MaxInt, func(note *Note) bool { return note.Pinned })
	outline.Decisions = p.SelectNotes(math.MaxInt, func(note *Note) bool { return !note.Pinned && slices.Contains(note.Tags, DecisionTag) })
	return outline
}

func (p *Project) computeStatistics() Statistics {
	var stats Statistics
	for _, todo := range slices.Backward(p.Todos) {
		stats.LastActivity = max(stats.LastActivity, todo.GetLatestTime())
		switch {
		case !todo.Done:
			stats.OpenCount++
		case todo.IsCancelled():
			stats.CancelledCount++
		default:
			stats.DoneCount++
			index := len(stats.RecentlyDone)
			for index > 0 && todo.Completed > stats.RecentlyDone[index-1].Completed {
				index--
			}
			if index < recentlyDoneCount {
				stats.RecentlyDone = slices.Insert(stats.RecentlyDone[:min(len(stats.RecentlyDone), recentlyDoneCount-1)], index, todo)
			}
		}
	}
	for _, note := range p.Log {
		stats.LastActivity = max(stats.LastActivity, note.Timestamp)
	}
	return stats
}
