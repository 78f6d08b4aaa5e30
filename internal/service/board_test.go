package service

import (
	"testing"

	"todo-context/internal/project"
)

func TestPreconditionRejectsOnlyChangedFields(t *testing.T) {
	for name, c := range map[string]struct {
		fields   map[string]string
		expected project.Code
	}{
		"none":                   {nil, ""},
		"as a browser posts it":  {map[string]string{"title": "two lines", "description": "a\nb", "state": "open"}, ""},
		"another description":    {map[string]string{"title": "two lines", "description": "a b"}, project.Conflict},
		"another state":          {map[string]string{"state": "in_progress"}, project.Conflict},
		"a field that was empty": {map[string]string{"tags": ""}, project.Conflict},
	} {
		s := newTestService(t, `"app":{"todos":[{"id":"a","title":"two\nlines","description":"a\r\nb","tags":["x"]}]}`, Options{})
		request := UpdateTodoRequest{Project: "app", TodoID: "a", Title: "new", Precondition: project.Precondition{TodoID: "a", Fields: c.fields}}
		assertEqual(t, name, getErrorCode(s.UpdateTodo(t.Context(), person, request)), c.expected)
	}
}
