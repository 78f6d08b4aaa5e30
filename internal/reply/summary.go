package reply

import (
	"fmt"
	"slices"

	"todo-context/internal/project"
	"todo-context/internal/service"
)

const (
	maxInProgressCount = 5
	maxDecisionCount   = 10
	maxOpenTodoCount   = 100
	maxMentionCount    = 20 // of claimed todos, and of waiting ones

	descriptionPreviewLength = 400
	decisionPreviewLength    = 200
	// These lengths are reached only under a tight limit.
	minEssentialLength = 40
	minPreviewLength   = 60
)

// summarySections is the one selection that the tool, the command and the prompt show.
type summarySections struct {
	service.Summary
	usePreviews bool

	newestNote, olderNotes, pinnedNotes, decisions, memoryNotes *section
	inProgress, urgentTodos, otherTodos                         *section
	waiting, claimed, recentlyDone                              *section
	urgentIndexes, otherIndexes                                 []int // in OpenTodos
}

func newSummarySections(summary service.Summary, usePreviews bool) *summarySections {
	s := &summarySections{Summary: summary, usePreviews: usePreviews}
	s.addNotes()
	s.addOpenTodos()
	s.addMentions()
	return s
}

// listByImportance is the order in which the sections get room.
func (s *summarySections) listByImportance() []*section {
	return []*section{
		s.newestNote, s.inProgress, s.urgentTodos, s.pinnedNotes, s.decisions, s.memoryNotes, s.olderNotes, s.waiting, s.otherTodos, s.claimed, s.recentlyDone,
	}
}

// limit returns previewLimit, or no limit if the records are whole.
func (s *summarySections) limit(previewLimit int) int {
	if s.usePreviews {
		return previewLimit
	}
	return unlimited
}

func (s *summarySections) addNotes() {
	newPreviews := func(notes []*project.Note, length int, hasTimestamp bool) *section {
		return newSection(notes, func(note *project.Note, clip *clipper) view {
			if !s.usePreviews && hasTimestamp {
				return newNoteView(s.Project, note, clip)
			}
			v := &NoteView{ID: note.ID, Text: clip.clipText(note.Text, s.limit(length))}
			if hasTimestamp {
				v.Timestamp = note.Timestamp
			}
			v.Clipped = clip.hasClipped
			return v
		})
	}
	newestCount := min(1, len(s.RecentNotes))
	s.newestNote = newPreviews(s.RecentNotes[:newestCount], firstPreviewLength, true).requireFirst(false)
	s.newestNote.minLength = minEssentialLength
	s.olderNotes = newPreviews(s.RecentNotes[newestCount:], shortPreviewLength, true).withOmitted(len(s.RecentNotes)-newestCount, func(shownCount int) string {
		return fmt.Sprintf("recent notes (get_project_summary with offset=%d)", s.Offset+newestCount+shownCount)
	})
	s.pinnedNotes = newNoteSection(s.Project, s.PinnedNotes, "pinned notes")
	s.pinnedNotes.minLength = minPreviewLength
	s.decisions = newPreviews(s.Decisions[:min(len(s.Decisions), maxDecisionCount)], decisionPreviewLength, false).
		withOmittedText(len(s.Decisions), "decisions (tags="+project.DecisionTag+")")
	s.memoryNotes = newPreviews(s.MemoryNotes, decisionPreviewLength, false).withOmittedText(len(s.MemoryNotes), "memory notes (project_name="+project.MemoryProject+")")
}

func (s *summarySections) addOpenTodos() {
	graph := s.Project.GetGraph()
	s.inProgress = newSection(s.InProgress[:min(len(s.InProgress), maxInProgressCount)], s.renderInProgress).requireFirst(false)
	s.inProgress.minLength = minEssentialLength

	var overdueIndexes []int
	maxCount := s.limit(maxOpenTodoCount)
	for _, i := range s.NotableIndexes {
		todo := s.OpenTodos[i]
		switch {
		case todo == s.NextTodo:
			s.urgentIndexes = slices.Insert(s.urgentIndexes, 0, i)
		case graph.IsInProgress(todo):
			s.urgentIndexes = append(s.urgentIndexes, i)
		case todo.IsOverdue(s.Now):
			overdueIndexes = append(overdueIndexes, i)
		}
	}
	s.urgentIndexes = append(s.urgentIndexes, overdueIndexes...)
	s.urgentIndexes = s.urgentIndexes[:min(len(s.urgentIndexes), maxCount)]
	sortedUrgent := slices.Sorted(slices.Values(s.urgentIndexes))
	for i := 0; i < len(s.OpenTodos) && len(s.otherIndexes)+len(sortedUrgent) < maxCount; i++ {
		_, isUrgent := slices.BinarySearch(sortedUrgent, i)
		if !isUrgent {
			s.otherIndexes = append(s.otherIndexes, i)
		}
	}
	s.urgentTodos, s.otherTodos = newSection(s.urgentIndexes, s.renderOpenTodo), newSection(s.otherIndexes, s.renderOpenTodo)
	s.urgentTodos.minLength, s.urgentTodos.isEssential = minPreviewLength, true
	s.otherTodos.describeOmitted = func(int) string {
		shown := s.listShownIndexes()
		offset := 0
		for offset < len(shown) && shown[offset] == offset {
			offset++
		}
		omittedCount := len(s.OpenTodos) - len(shown)
		return selectIf(omittedCount > 0, fmt.Sprintf("%d open todos (list_todos with filter_status=open, offset=%d)", omittedCount, offset))
	}
}

func (s *summarySections) renderInProgress(todo *project.Todo, clip *clipper) view {
	graph := s.Project.GetGraph()
	v := &TodoView{ID: todo.ID, Title: clip.clipText(todo.Title, s.limit(titlePreviewLength)), Started: graph.GetStartTime(todo), Branch: todo.Branch}
	v.Blocked, v.openBlockers = graph.IsBlocked(todo), clipList(clip, graph.GetOpenBlockers(todo))
	v.Description = clip.clipText(todo.Description, s.limit(descriptionPreviewLength))
	v.LastNote = clip.clipText(s.Project.GetLastNoteText(todo.ID), s.limit(descriptionPreviewLength))
	v.Clipped = clip.hasClipped
	return v
}

func (s *summarySections) renderOpenTodo(index int, clip *clipper) view {
	todo := s.OpenTodos[index]
	if !s.usePreviews {
		v := newTodoView(s.Project, todo, s.Now, clip)
		v.BlockedBy = v.openBlockers
		return v
	}
	v := newTodoPreview(s.Project, todo, s.Now, clip, titlePreviewLength)
	if todo == s.NextTodo {
		v.Description = clip.clipText(todo.Description, descriptionPreviewLength)
	}
	v.Clipped = clip.hasClipped
	return v
}

func (s *summarySections) listShownIndexes() []int {
	return slices.Sorted(slices.Values(slices.Concat(s.urgentIndexes[:len(s.urgentTodos.items)], s.otherIndexes[:len(s.otherTodos.items)])))
}

// getOpenTodos returns the urgent and the other todos that are shown, in the order of every list.
func (s *summarySections) getOpenTodos() []item {
	byIndex := make(map[int]item, len(s.urgentTodos.items)+len(s.otherTodos.items))
	for i, it := range s.urgentTodos.items {
		byIndex[s.urgentIndexes[i]] = it
	}
	others := s.otherTodos.items
	items := make([]item, 0, len(byIndex)+len(others))
	for _, index := range s.listShownIndexes() {
		it, isUrgent := byIndex[index]
		if !isUrgent {
			it, others = others[0], others[1:]
		}
		items = append(items, it)
	}
	return items
}

func (s *summarySections) getRecentNotes() []item {
	return append(s.olderNotes.getOldestFirst(), s.newestNote.items...)
}

func (s *summarySections) addMentions() {
	newMentions := func(todos []*project.Todo) *section {
		return newSection(todos[:min(len(todos), maxMentionCount)], func(todo *project.Todo, clip *clipper) view {
			v := &TodoView{ID: todo.ID, Stage: todo.Stage, Assignee: todo.Assignee}
			if !s.usePreviews {
				v.Completed = todo.Completed
			}
			v.Title, v.Question = clip.clipText(todo.Title, s.limit(titlePreviewLength)), clip.clipText(s.Project.GetGraph().GetQuestion(todo), s.limit(descriptionPreviewLength))
			v.Clipped = clip.hasClipped
			return v
		})
	}
	const howToList = " (list_todos with a stage as filter_status)"
	s.waiting = newMentions(s.Waiting).withOmittedText(len(s.Waiting), "waiting"+howToList)
	s.claimed = newMentions(s.Claimed).withOmittedText(len(s.Claimed), "claimed"+howToList)
	s.recentlyDone = newMentions(s.RecentlyDone)
}

// summaryCounts are true whatever the reply omits.
type summaryCounts struct {
	Open      int `json:"open"`
	Done      int `json:"done"`
	Cancelled int `json:"cancelled,omitzero"`
	Notes     int `json:"notes"`
	Claimed   int `json:"claimed,omitzero"`
	Waiting   int `json:"waiting_for_person,omitzero"`
}

// NewSummary returns the reply that resumes a project.
func NewSummary(summary service.Summary) Reply {
	return func(usePreviews bool) layout {
		s, p := newSummarySections(summary, usePreviews), summary.Project
		counts := summaryCounts{s.OpenCount, s.DoneCount, s.CancelledCount, len(p.Log), len(s.Claimed), len(s.Waiting)}
		return layout{sections: s.listByImportance(), hasPreviews: true, warnings: s.Warnings, assemble: func(o *object) {
			o.putValue("project", p.Name)
			o.putValue("status", p.Status)
			o.putValueIfSet("sign_off", p.SignOff)
			o.putValue("counts", counts)
			o.putValueIfSet("last_activity", s.LastActivity)
			o.putListIfAny("in_progress", s.inProgress.items)
			o.putListIfAny("pinned_notes", s.pinnedNotes.getOldestFirst())
			o.putListIfAny("decisions", s.decisions.items)
			o.putListIfAny("memory_notes", s.memoryNotes.getOldestFirst())
			o.putList("recent_notes", s.getRecentNotes())
			o.putListIfAny("waiting_for_person", s.waiting.items)
			o.putListIfAny("claimed", s.claimed.items)
			o.putList("open_todos", s.getOpenTodos())
			if s.NextTodo != nil {
				o.putValue("next_todo", s.NextTodo.ID)
			}
			o.putListIfAny("recently_done", s.recentlyDone.items)
			o.putValueIfSet("clipped", usePreviews)
		}}
	}
}
