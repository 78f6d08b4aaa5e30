package service

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"todo-context/internal/project"
)

const defaultCount = 10

// SummaryRequest asks for a summary or, if [SummaryRequest.IsSearch], a search.
type SummaryRequest struct {
	ProjectRequest
	Count  *int     `arg:"recent_notes_count" alias:"limit" help:"Notes or hits; default 10"`
	Query  string   `arg:"query" help:"Any word matches, so add synonyms. An id gives that record whole"`
	Tags   []string `arg:"tags" help:"All must match; a|b is either"`
	Since  string   `arg:"since" help:"YYYY-MM-DD or 7d"`
	Offset int      `arg:"offset"`
}

// IsSearch reports whether the request has anything to search by.
func (r SummaryRequest) IsSearch() bool {
	return strings.TrimSpace(r.Query+r.Since) != "" || project.NormalizeTags(r.Tags) != nil
}

func (r SummaryRequest) getCount() int {
	if r.Count == nil {
		return defaultCount
	}
	return *r.Count
}

// Summary is what resuming a project takes. Lists of notes are newest first.
type Summary struct {
	Project *project.Project
	project.Statistics
	project.Outline // its Decisions are without the recent notes
	Now             time.Time
	Offset          int // of RecentNotes
	Warnings        []string

	InProgress []*project.Todo // latest started first, without those that wait for a person
	Claimed    []*project.Todo
	Waiting    []*project.Todo // for a person

	RecentNotes []*project.Note
	MemoryNotes []*project.Note // the pinned notes of the project "memory"
}

// GetSummary returns the summary of one project.
func (s *Service) GetSummary(request SummaryRequest) (Summary, error) {
	sc, err := s.beginRead(&request)
	if err != nil {
		return Summary{}, err
	}
	p, err := sc.selectProject(request.Project, false)
	if err != nil {
		return Summary{}, err
	}
	return sc.summarizeProject(p, request.Offset, request.getCount()), nil
}

func (sc *scope) summarizeProject(p *project.Project, offset, count int) Summary {
	graph := p.GetGraph()
	summary := Summary{Project: p, Statistics: p.GetStatistics(), Now: sc.now, Offset: offset, Outline: p.GetOutline()}
	byStage := map[project.Stage][]*project.Todo{}
	for _, index := range summary.NotableIndexes {
		todo := summary.OpenTodos[index]
		if todo.Stage != "" {
			byStage[todo.Stage] = append(byStage[todo.Stage], todo)
		}
		if graph.IsInProgress(todo) && todo.Stage != project.Review && todo.Stage != project.Human {
			summary.InProgress = append(summary.InProgress, todo)
		}
	}
	slices.Reverse(summary.InProgress) // of two with one start time, the later in the file comes first
	slices.SortStableFunc(summary.InProgress, func(a, b *project.Todo) int { return cmp.Compare(graph.GetStartTime(b), graph.GetStartTime(a)) })
	summary.Claimed = slices.Concat(byStage[project.Build], byStage[project.Design])
	summary.Waiting = slices.Concat(byStage[project.Human], byStage[project.Review], byStage[project.Backlog])

	previous := &project.Note{}
	recentNotes := p.SelectNotes(offset+count, func(note *project.Note) bool {
		// Completing several todos at once puts one text on each.
		isRepeat := note.Timestamp == previous.Timestamp && note.TodoID != previous.TodoID && note.Text == previous.Text
		if note.Pinned || note.Move != "" || isRepeat {
			return false
		}
		previous = note
		return true
	})
	summary.RecentNotes = selectPage(recentNotes, offset, count)
	summary.Decisions = slices.DeleteFunc(slices.Clone(summary.Decisions), func(note *project.Note) bool { return slices.Contains(summary.RecentNotes, note) })
	memory := sc.Data.FindEntry(project.MemoryProject)
	if memory != nil && sc.options.Project == "" && memory.Name != p.Name {
		memoryProject, err := memory.LoadProject()
		if err == nil { // a damaged project fails only the requests for it
			summary.MemoryNotes = memoryProject.GetOutline().PinnedNotes
		}
	}
	summary.Warnings = sc.warnings
	return summary
}

// selectPage returns up to count items from offset.
func selectPage[T any](items []T, offset, count int) []T {
	items = items[min(offset, len(items)):]
	return items[:min(count, len(items))]
}
