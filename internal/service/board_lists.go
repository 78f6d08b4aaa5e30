package service

import (
	"math"
	"slices"

	"todo-context/internal/project"
)

// buildLists returns a page of each named list, filtered by the request's query and tag.
func (sc *scope) buildLists(projects []*project.Project, request BoardRequest, limit int, names ...string) ([]BoardList, error) {
	var lists []BoardList
	for _, name := range names {
		list := BoardList{Name: name}
		var err error
		switch name {
		case TagsList:
			tags := project.CountTags(projects...)
			list.Tags, list.Total = selectPage(tags, request.Offset, limit), len(tags)
		case NotesList, PinnedList:
			err = sc.fillNotes(&list, request, limit)
		default:
			err = sc.fillTodos(&list, request, limit)
		}
		if err != nil {
			return nil, err
		}
		lists = append(lists, list)
	}
	return lists, nil
}

func (sc *scope) fillNotes(list *BoardList, request BoardRequest, limit int) error {
	search := SummaryRequest{ProjectRequest: request.ProjectRequest, Query: request.Query, Tags: []string{request.Tag}, Offset: request.Offset, Count: &limit}
	if list.Name == NotesList {
		matches, err := sc.search(search)
		list.Notes, list.Total = matches.Notes.Items, matches.Notes.Total
		return err
	}
	search.Offset, search.Count = 0, new(math.MaxInt32)
	matches, err := sc.search(search)
	pinned := slices.DeleteFunc(matches.Notes.Items, func(item Item[*project.Note]) bool { return !item.Record.Pinned })
	list.Notes, list.Total = selectPage(pinned, request.Offset, limit), len(pinned)
	return err
}

func (sc *scope) fillTodos(list *BoardList, request BoardRequest, limit int) error {
	search := ListTodosRequest{ProjectRequest: request.ProjectRequest, Query: request.Query, Tags: []string{request.Tag}}
	if list.Name == TodosList {
		search.Offset, search.Limit = request.Offset, limit
		matches, err := sc.listTodos(search)
		list.Todos, list.Total = matches.Todos.Items, matches.Todos.Total
		return err
	}
	column := project.Column(list.Name)
	isStage := slices.Contains(slices.Concat(project.ListColumns(true), project.WaitingColumns), column)
	if !isStage && !slices.Contains(project.ListColumns(false), column) {
		return project.NewError(project.InvalidArgument, "there is no list %.40q", list.Name)
	}
	matches, err := sc.listTodos(search)
	todos := slices.DeleteFunc(matches.Todos.Items, func(item Item[*project.Todo]) bool {
		return item.Project.GetGraph().GetColumn(item.Record, isStage) != column
	})
	list.Todos, list.Total = selectPage(todos, request.Offset, limit), len(todos)
	return err
}
