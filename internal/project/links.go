package project

import (
	"fmt"
	"strings"
)

const maxListedCandidates = 5

// LinkChange adds or removes one link, and so keeps the links that others have added meanwhile.
type LinkChange struct {
	Field     string `arg:"field,required" enum:"parent_id,blocked_by,related"`
	Target    string `arg:"target,required"` // an id; to add a link, also a title, part of one, or a label
	IsRemoval bool   `arg:"remove"`
}

// FormatLabel returns the title of todo, with the id that tells it from another of that title.
func (t *Todo) FormatLabel() string {
	return fmt.Sprintf("%.120s [%s]", CollapseWhitespace(t.Title), t.ID)
}

// GetLinks returns the ids in one of the fields of a [LinkChange].
func (g *Graph) GetLinks(todo *Todo, field string) []ID {
	switch field {
	case "blocked_by":
		return todo.BlockedBy
	case "related":
		return g.GetRelated(todo)
	}
	return removeValue([]ID{todo.ParentID}, "")
}

// ChangeLink applies change to a todo.
func (e *Editor) ChangeLink(id ID, change LinkChange) (*Todo, error) {
	todo, err := e.ResolveTodo(id)
	if err != nil {
		return nil, err
	}
	ids := removeValue(e.GetGraph().GetLinks(todo, change.Field), ID(change.Target))
	if !change.IsRemoval {
		target, err := e.resolveTitle(strings.TrimSpace(change.Target), todo)
		if err != nil {
			return nil, err
		}
		ids = append(ids, target.ID)
	}
	var patch TodoPatch
	switch {
	case ids == nil:
		patch.Clear = []string{change.Field}
	case change.Field == "blocked_by":
		patch.BlockedBy = ids
	case change.Field == "related":
		patch.Related = ids
	default:
		patch.ParentID = ids[len(ids)-1]
	}
	todo, _, err = e.UpdateTodo(todo.ID, patch)
	return todo, err
}

// resolveTitle returns the one todo, other than excluded, that the most exact kind of match finds.
func (p *Project) resolveTitle(text string, excluded *Todo) (*Todo, error) {
	lowercase := strings.ToLower(text)
	for _, isMatch := range []func(*Todo) bool{
		func(todo *Todo) bool {
			return text == string(todo.ID) || strings.HasSuffix(text, "["+string(todo.ID)+"]")
		},
		func(todo *Todo) bool { return strings.EqualFold(todo.Title, text) },
		func(todo *Todo) bool { return strings.Contains(strings.ToLower(todo.Title), lowercase) },
	} {
		matches := p.SelectTodos(func(todo *Todo) bool { return todo != excluded && isMatch(todo) })
		if len(matches) == 1 {
			return matches[0], nil
		}
		var labels []string
		for _, todo := range matches[:min(len(matches), maxListedCandidates)] {
			labels = append(labels, todo.FormatLabel())
		}
		if labels != nil {
			return nil, NewError(InvalidArgument, "%d todos match %.60q", len(matches), text).WithAction(ActionChooseID, labels...)
		}
	}
	return nil, NewError(TodoNotFound, "no other todo has %.60q in its title", text).WithAction(ActionFindTodo)
}
