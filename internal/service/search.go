package service

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"todo-context/internal/project"
)

const popularTagCount = 10

// Item is a todo or a note, with its project.
type Item[R any] struct {
	Project *project.Project
	Record  R
}

// Page is a part of a longer list.
type Page[R any] struct {
	Items []Item[R]
	Total int
	// IsFirstByID reports that the first item was requested by its id, and so must be shown whole.
	IsFirstByID bool
}

// Matches are the records that a list or a search selected.
type Matches struct {
	ProjectName string // may be "*"
	Query       string
	Offset      int
	Todos       Page[*project.Todo]
	Notes       Page[*project.Note]
	Thread      []*project.Note // of the todo that a list names, newest first
	PopularTags []string        // set if a search found nothing
	Now         time.Time
	Warnings    []string
}

// ListTodosRequest filters and pages todos.
type ListTodosRequest struct {
	ProjectRequest
	Status    string           `arg:"filter_status" alias:"status" enum:"open,ready,in_progress,done,cancelled,all" workflow:"backlog,queue,design,build,review,human" synonyms:"completed=done,pending=open,canceled=cancelled" help:"Default all; ready = can start now"`
	Query     string           `arg:"query" help:"Words to rank by"`
	Tags      []string         `arg:"tags"`
	Priority  project.Priority `arg:"priority"`
	DueBefore string           `arg:"due_before" help:"YYYY-MM-DD"`
	TodoID    project.ID       `arg:"todo_id" help:"Get it whole, with its subtasks and notes"`
	Limit     int              `arg:"limit"`
	Offset    int              `arg:"offset"`
}

// selection is what lists and searches have in common.
type selection struct {
	projects      []*project.Project
	matcher       *project.Matcher
	offset, limit int
}

func (sc *scope) newSelection(projectName, query string, filter project.Filter, offset, limit int) (selection, Matches, error) {
	projects, name, err := sc.selectProjects(projectName)
	matcher, filterErr := filter.NewMatcher(sc.now)
	matches := Matches{ProjectName: name, Query: strings.TrimSpace(query), Offset: offset, Now: sc.now, Warnings: sc.warnings}
	return selection{projects, matcher, offset, limit}, matches, cmp.Or(err, filterErr, project.CheckText("query", query))
}

// ListTodos returns a page of todos. With a TodoID they are that todo and its subtasks.
func (s *Service) ListTodos(request ListTodosRequest) (Matches, error) {
	sc, err := s.beginRead(&request)
	if err != nil {
		return Matches{}, err
	}
	return sc.listTodos(request)
}

func (sc *scope) listTodos(request ListTodosRequest) (Matches, error) {
	filter := project.Filter{Status: request.Status, Priority: request.Priority, Tags: request.Tags, DueBefore: request.DueBefore}
	selected, matches, err := sc.newSelection(request.Project, request.Query, filter, request.Offset, cmp.Or(request.Limit, math.MaxInt32))
	switch {
	case err != nil:
	case request.TodoID != "":
		err = sc.addProjectHint(selected.selectFamily(request.TodoID, &matches))
	case matches.Query != "":
		matches.Todos, _ = sc.rankRecords(selected, matches.Query)
	case len(selected.projects) == 1:
		matches.Todos = newPage(selected, selected.filterTodos((*project.Project).GetSortedTodos))
	default:
		matches.Todos = newPage(selected, project.SortTodos(selected.filterTodos(getTodos), func(item Item[*project.Todo]) *project.Todo { return item.Record }))
	}
	return matches, err
}

func (s selection) selectFamily(id project.ID, matches *Matches) error {
	_, err := project.NewProject(matches.ProjectName).ResolveTodo(id)
	for _, p := range s.projects {
		parent, resolveErr := p.ResolveTodo(id)
		if resolveErr != nil {
			if project.AsError(resolveErr).Code != project.TodoNotFound {
				err = resolveErr
			}
			continue
		}
		family := []Item[*project.Todo]{{p, parent}}
		for _, subtask := range project.SortTodos(p.GetGraph().GetSubtasks(parent), func(todo *project.Todo) *project.Todo { return todo }) {
			if subtask != parent && s.matcher.MatchTodo(p, subtask) {
				family = append(family, Item[*project.Todo]{p, subtask})
			}
		}
		matches.Todos = newPage(s, family)
		if s.offset == 0 {
			matches.Todos.IsFirstByID, matches.Thread = true, p.GetThread(parent.ID)
		}
		return nil
	}
	return err
}

// Search returns a page of notes and one of todos: the best matches for a query, or else the newest.
func (s *Service) Search(request SummaryRequest) (Matches, error) {
	sc, err := s.beginRead(&request)
	if err != nil {
		return Matches{}, err
	}
	return sc.search(request)
}

func (sc *scope) search(request SummaryRequest) (Matches, error) {
	filter := project.Filter{Tags: request.Tags, Since: request.Since}
	selected, matches, err := sc.newSelection(request.Project, request.Query, filter, request.Offset, request.getCount())
	switch {
	case err != nil:
		return Matches{}, err
	case matches.Query != "":
		matches.Todos, matches.Notes = sc.rankRecords(selected, matches.Query)
	default:
		matches.Todos, matches.Notes = newPage(selected, sortNewestFirst(selected.filterTodos(getTodos))), newPage(selected, sortNewestFirst(selected.filterNotes()))
	}
	if matches.Todos.Total+matches.Notes.Total == 0 {
		for _, tag := range selectPage(project.CountTags(selected.projects...), 0, popularTagCount) {
			matches.PopularTags = append(matches.PopularTags, tag.Tag)
		}
	}
	return matches, nil
}

// GetTodo returns a todo with its subtasks and its thread.
func (s *Service) GetTodo(request TodoRequest) (Matches, error) {
	sc, err := s.beginRead(&request)
	if err != nil {
		return Matches{}, err
	}
	return sc.listTodos(ListTodosRequest{ProjectRequest: request.ProjectRequest, TodoID: request.TodoID})
}

// GetNote returns the note that request.TodoID refers to, also if it is superseded.
func (s *Service) GetNote(request TodoRequest) (Matches, error) {
	sc, err := s.beginRead(&request)
	if err != nil {
		return Matches{}, err
	}
	projects, name, err := sc.selectProjects(request.Project)
	if err != nil {
		return Matches{}, err
	}
	_, err = project.NewProject(name).ResolveNote(request.TodoID)
	for _, p := range projects {
		var note *project.Note
		note, err = p.ResolveNote(request.TodoID)
		if err == nil {
			page := Page[*project.Note]{Items: []Item[*project.Note]{{p, note}}, Total: 1, IsFirstByID: true}
			return Matches{ProjectName: name, Notes: page, Now: sc.now, Warnings: sc.warnings}, nil
		}
	}
	return Matches{}, err
}

func newPage[R any](s selection, items []Item[R]) Page[R] {
	return Page[R]{Items: selectPage(items, s.offset, s.limit), Total: len(items)}
}

func getTodos(p *project.Project) []*project.Todo { return p.Todos }

func (s selection) filterTodos(listTodos func(*project.Project) []*project.Todo) (items []Item[*project.Todo]) {
	for _, p := range s.projects {
		items = slices.Grow(items, len(p.Todos))
		for _, todo := range listTodos(p) {
			if s.matcher.MatchTodo(p, todo) {
				items = append(items, Item[*project.Todo]{p, todo})
			}
		}
	}
	return items
}

func (s selection) filterNotes() (items []Item[*project.Note]) {
	for _, p := range s.projects {
		for _, note := range slices.Backward(p.SelectNotes(math.MaxInt, s.matcher.MatchNote)) {
			items = append(items, Item[*project.Note]{p, note})
		}
	}
	return items
}

func sortNewestFirst[R interface{ GetLatestTime() project.Time }](items []Item[R]) []Item[R] {
	slices.Reverse(items)
	slices.SortStableFunc(items, func(a, b Item[R]) int { return cmp.Compare(b.Record.GetLatestTime(), a.Record.GetLatestTime()) })
	return items
}
