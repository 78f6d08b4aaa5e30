package service

import (
	"strings"

	"todo-context/internal/project"
)

// CompleteProjectName returns the names that start with prefix, for a shell or an MCP client.
func (s *Service) CompleteProjectName(prefix string) []string {
	names, _ := s.ListProjectNames() // completion has no way to show an error
	var matches []string
	for _, name := range names {
		if strings.HasPrefix(project.FoldName(name), project.FoldName(prefix)) {
			matches = append(matches, name)
		}
	}
	return matches
}

// CompleteTodoID returns the todos whose id starts with prefix, open ones first.
func (s *Service) CompleteTodoID(request ProjectRequest, prefix string) []*project.Todo {
	sc, err := s.beginRead(&request)
	if err != nil {
		return nil
	}
	p, err := sc.selectProject(request.Project, false)
	if err != nil {
		return nil
	}
	return p.SelectTodos(func(todo *project.Todo) bool { return strings.HasPrefix(string(todo.ID), prefix) })
}
