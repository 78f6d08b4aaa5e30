package project

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Filter selects todos and notes. An empty field accepts everything.
type Filter struct {
	Status    string // a [Status], a [Stage], "ready" or "all"
	Priority  Priority
	Tags      []string // all must match; "a|b" matches either
	DueBefore string
	Since     string
}

// Matcher is a validated [Filter].
type Matcher struct {
	filter           Filter
	tagGroups        [][]string
	dueBefore, since Time
	zone             *time.Location
}

// NewMatcher validates the filter, and reads its dates in now's time zone.
func (f Filter) NewMatcher(now time.Time) (*Matcher, error) {
	m := &Matcher{filter: f, zone: now.Location()}
	for _, tag := range NormalizeTags(f.Tags) {
		m.tagGroups = append(m.tagGroups, NormalizeTags(append(strings.Split(tag, "|"), tag))) // a stored tag may contain "|"
	}
	dueBefore, dueErr := parseDate("due_before", f.DueBefore, now, future)
	since, sinceErr := parseDate("since", f.Since, now, past)
	m.dueBefore, _, _ = dueBefore.getSpan(m.zone)
	m.since, _, _ = since.getSpan(m.zone)
	return m, cmp.Or(dueErr, sinceErr, CheckSize("tags", len(slices.Concat(m.tagGroups...)), 2*MaxTagCount, "items"))
}

// MatchTodo reports whether todo, a record of p, passes the filter.
func (m *Matcher) MatchTodo(p *Project, todo *Todo) bool {
	return (m.filter.Priority == "" || todo.Priority == m.filter.Priority) && m.matchTags(todo.Tags) && m.matchDue(todo) &&
		(m.filter.Since == "" || todo.GetLatestTime() >= m.since) && m.matchStatus(p, todo)
}

// MatchNote reports whether note passes the filter.
func (m *Matcher) MatchNote(note *Note) bool {
	return m.matchTags(note.Tags) && (m.filter.Since == "" || note.Timestamp >= m.since)
}

func (m *Matcher) matchStatus(p *Project, todo *Todo) bool {
	switch Status(m.filter.Status) {
	case "", "all":
		return true
	case StatusOpen:
		return !todo.Done
	case StatusInProgress, StatusDone, StatusCancelled:
		return p.GetGraph().GetStatus(todo) == Status(m.filter.Status)
	case "ready":
		return p.GetGraph().IsReady(todo)
	}
	return !todo.Done && todo.GetStage() == Stage(m.filter.Status)
}

func (m *Matcher) matchTags(tags []string) bool {
	for _, alternatives := range m.tagGroups {
		if !slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(alternatives, tag) }) {
			return false
		}
	}
	return true
}

func (m *Matcher) matchDue(todo *Todo) bool {
	if m.filter.DueBefore == "" || todo.Due == "" {
		return m.filter.DueBefore == ""
	}
	start, _, ok := todo.Due.getSpan(m.zone)
	return ok && start < m.dueBefore
}

// SortTodos returns items, given in file order, in the order of every reply: open
// todos by priority, then done ones, latest first. An item for which getTodo returns nil is left out.
func SortTodos[T any](items []T, getTodo func(T) *Todo) []T {
	type doneItem struct {
		completed Time
		index     int
	}
	var openIndexes [3][]int32 // by rank
	var doneItems []doneItem
	for i, item := range items {
		todo := getTodo(item)
		switch {
		case todo == nil:
		case todo.Done:
			doneItems = append(doneItems, doneItem{todo.Completed, i})
		default:
			rank := todo.Priority.GetRank()
			openIndexes[rank] = append(openIndexes[rank], int32(i))
		}
	}
	slices.SortFunc(doneItems, func(a, b doneItem) int { return cmp.Or(cmp.Compare(b.completed, a.completed), b.index-a.index) })
	sorted := make([]T, 0, len(openIndexes[0])+len(openIndexes[1])+len(openIndexes[2])+len(doneItems))
	for _, indexes := range openIndexes {
		for _, index := range indexes {
			sorted = append(sorted, items[index])
		}
	}
	for _, done := range doneItems {
		sorted = append(sorted, items[done.index])
	}
	return sorted
}

// SelectTodos returns the todos that keep accepts, sorted by [SortTodos].
func (p *Project) SelectTodos(keep func(*Todo) bool) []*Todo {
	return SortTodos(p.Todos, func(todo *Todo) *Todo {
		if keep(todo) {
			return todo
		}
		return nil
	})
}
