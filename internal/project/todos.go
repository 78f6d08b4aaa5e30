package project

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// TodoFields are the arguments that create or change a todo. An empty field changes nothing.
type TodoFields struct {
	Title       string    `arg:"title"`
	Description string    `arg:"description"`
	Priority    Priority  `arg:"priority"`
	Status      Status    `arg:"status" enum:"in_progress,open" synonyms:"started=in_progress,pending=open,done=done,completed=done,cancelled=cancelled"`
	Tags        []string  `arg:"tags"`
	Due         string    `arg:"due" help:"YYYY-MM-DD"`
	ParentID    ID        `arg:"parent_id"`
	BlockedBy   []ID      `arg:"blocked_by" help:"Ids to finish first"`
	Related     []ID      `arg:"related" help:"Ids; never blocks"`
	Subtasks    []Subtask `arg:"subtasks"`
	Clear       []string  `arg:"clear" help:"Fields to empty"`
}

// Subtask is one step of a plan.
type Subtask struct {
	Title       string   `arg:"title,required"`
	Description string   `arg:"description"`
	Priority    Priority `arg:"priority"`
	BlockedBy   []ID     `arg:"blocked_by" help:"Ids, or #1, #2 in this list"`
}

// clearFunctions has an entry for each field that Clear may name.
var clearFunctions = map[string]func(*Todo){
	"description": func(t *Todo) { t.Description = "" },
	"priority":    func(t *Todo) { t.Priority = Medium },
	"tags":        func(t *Todo) { t.Tags = nil },
	"due":         func(t *Todo) { t.Due = "" },
	"parent_id":   func(t *Todo) { t.ParentID = "" },
	"blocked_by":  func(t *Todo) { t.BlockedBy = nil },
	"related":     func(t *Todo) { t.Related = nil },
	"verdict":     func(t *Todo) { t.Verdict, t.VerdictBy = "", "" },
	"attachments": func(t *Todo) { t.Attachments = nil },
}

// applyFields validates the plain fields, and copies those that are set into a mutable todo.
func (e *Editor) applyFields(todo *Todo, fields TodoFields) error {
	title := strings.TrimSpace(fields.Title)
	due, dueErr := parseDate("due", fields.Due, e.clock, future)
	tags, tagsErr := e.validateTags(fields.Tags)
	todo.Title = cmp.Or(title, todo.Title)
	todo.Description = cmp.Or(fields.Description, todo.Description)
	todo.Priority = cmp.Or(fields.Priority, todo.Priority, Medium)
	todo.Due = cmp.Or(due, todo.Due)
	if tags != nil {
		todo.Tags = tags
	}
	return cmp.Or(dueErr, tagsErr,
		CheckSize("title", utf8.RuneCountInString(title), MaxTitleLength, "characters"),
		CheckText("description", fields.Description))
}

// applyLinks resolves the links that are set, and copies them into a mutable todo.
func (e *Editor) applyLinks(todo *Todo, fields TodoFields) (err error) {
	if fields.ParentID != "" {
		parent, err := e.ResolveTodo(fields.ParentID)
		if err == nil && parent.ID != todo.ParentID {
			err = e.checkSplitGate(parent)
		}
		if err != nil {
			return err
		}
		todo.ParentID = parent.ID
	}
	if len(fields.BlockedBy) > 0 {
		todo.BlockedBy, err = e.resolveTodoIDs(fields.BlockedBy, todo.BlockedBy)
	}
	if err == nil && len(fields.Related) > 0 {
		todo.Related, err = e.resolveTodoIDs(fields.Related, todo.Related)
		todo.Related = removeValue(todo.Related, todo.ID)
	}
	return err
}

// resolveTodoIDs resolves each id, in one pass over the todos if all are exact.
// The ids in existing are accepted even if their todos are missing.
func (e *Editor) resolveTodoIDs(ids, existing []ID) ([]ID, error) {
	unresolved := make(map[ID]bool, len(ids))
	for _, id := range ids {
		unresolved[id] = true
	}
	for _, id := range existing {
		delete(unresolved, id)
	}
	for i := 0; i < len(e.Todos) && len(unresolved) > 0; i++ {
		delete(unresolved, e.Todos[i].ID)
	}
	resolved := slices.Clone(ids)
	for i, id := range ids {
		if unresolved[id] {
			todo, err := e.ResolveTodo(id)
			if err != nil {
				return nil, err
			}
			resolved[i] = todo.ID
		}
	}
	return removeDuplicates(resolved), nil
}

// appendTodo appends an empty todo. Under sign-off, an agent's todo starts in the backlog.
func (e *Editor) appendTodo(id ID) *Todo {
	todo := &Todo{ID: id, Created: e.now}
	if e.isGated() {
		todo.Stage = Backlog
	}
	e.Todos = append(e.Todos, todo)
	return todo
}

// CreateTodo adds a todo and its subtasks.
func (e *Editor) CreateTodo(fields TodoFields) (todo *Todo, subtasks []*Todo, err error) {
	if strings.TrimSpace(fields.Title) == "" {
		return nil, nil, NewArgumentError("title", "is required")
	}
	todo = e.appendTodo(e.generateIDs(1)[0])
	err = e.applyLinks(todo, fields)
	if err != nil {
		return nil, nil, err
	}
	if todo.ParentID != "" {
		todo.Priority = e.FindTodo(todo.ParentID).Priority
	}
	err = e.applyFields(todo, fields)
	if err != nil {
		return nil, nil, err
	}
	subtasks, err = e.appendSubtasks(todo, fields.Subtasks)
	if err != nil {
		return nil, nil, err
	}
	created := append([]*Todo{todo}, subtasks...)
	e.warnOfDuplicateTitles(created)
	// Existing todos reach a new one only through its parent.
	scope := &Project{Todos: created}
	if todo.ParentID != "" {
		scope = e.Project
	}
	if todo.ParentID != "" && todo.BlockedBy != nil || subtasks != nil {
		err = checkCycles(scope.buildGraph(), created)
	}
	if err != nil {
		return nil, nil, err
	}
	return todo, subtasks, e.applyStatus(todo, fields.Status)
}

// appendSubtasks appends a plan, in which the blocker "#2" is the second step.
func (e *Editor) appendSubtasks(parent *Todo, plan []Subtask) ([]*Todo, error) {
	if len(plan) == 0 {
		return nil, nil
	}
	ids := e.generateIDs(len(plan))
	subtasks := make([]*Todo, len(plan))
	for i, step := range plan {
		fields := TodoFields{Title: step.Title, Description: step.Description, Priority: cmp.Or(step.Priority, parent.Priority)}
		blockers, err := resolveStepNumbers(step.BlockedBy, ids)
		if err != nil {
			return nil, err
		}
		subtasks[i] = e.appendTodo(ids[i])
		subtasks[i].ParentID = parent.ID
		subtasks[i].BlockedBy, err = e.resolveTodoIDs(blockers, ids)
		if err != nil {
			return nil, err
		}
		err = e.applyFields(subtasks[i], fields)
		if err != nil {
			return nil, err
		}
	}
	return subtasks, nil
}

func resolveStepNumbers(blockers, stepIDs []ID) ([]ID, error) {
	resolved := slices.Clone(blockers)
	for i, blocker := range blockers {
		digits, hasPrefix := strings.CutPrefix(string(blocker), "#")
		number, err := strconv.Atoi(digits)
		switch {
		case !hasPrefix || err != nil:
		case number < 1 || number > len(stepIDs):
			notFound := NewArgumentError("subtasks", "has the blocker %.20q, but only %s", blocker, FormatCount(len(stepIDs), "item"))
			notFound.Code = TodoNotFound
			return nil, notFound.WithAction(ActionCorrect, `a list whose blockers are todo ids or "#1" to "#`+strconv.Itoa(len(stepIDs))+`"`)
		default:
			resolved[i] = stepIDs[number-1]
		}
	}
	return resolved, nil
}

func (e *Editor) warnOfDuplicateTitles(created []*Todo) {
	for _, todo := range created {
		for _, earlier := range e.Todos {
			if earlier == todo {
				break
			}
			if len(earlier.Title) == len(todo.Title) && !earlier.Done && strings.EqualFold(earlier.Title, todo.Title) {
				e.addWarning("Open todo %s already has the title %.60q.", earlier.ID, todo.Title)
				break
			}
		}
	}
}

// DeleteTodo removes a todo and the links to it, and returns the todos that this unblocks. Its notes stay.
func (e *Editor) DeleteTodo(id ID) (deleted *Todo, unblocked []*Todo, err error) {
	deleted, err = e.ResolveTodo(id)
	if err != nil {
		return nil, nil, err
	}
	if e.isGated() {
		return nil, nil, e.newSignOffError("delete a todo")
	}
	subtaskIDs := CollectIDs(e.original.GetGraph().GetSubtasks(deleted))
	if subtaskIDs != nil {
		e.addWarning("Its subtasks stay, with no parent: %s.", formatIDs(subtaskIDs))
	}
	e.Todos = slices.DeleteFunc(e.Todos, func(todo *Todo) bool { return todo == deleted })
	e.removeLinks(func(target ID) bool { return target == deleted.ID }, e.modifyTodoAt)
	return deleted, e.findUnblocked(), nil
}

// removeLinks removes the links to the ids that isRemoved accepts. modify returns a mutable copy of a todo.
func (p *Project) removeLinks(isRemoved func(ID) bool, modify func(index int) *Todo) {
	isKept := func(id ID) bool { return !isRemoved(id) }
	for i, todo := range p.Todos {
		removesParent := todo.ParentID != "" && isRemoved(todo.ParentID)
		if !removesParent && !slices.ContainsFunc(todo.BlockedBy, isRemoved) && !slices.ContainsFunc(todo.Related, isRemoved) {
			continue
		}
		todo = modify(i)
		todo.BlockedBy, todo.Related = filterSlice(todo.BlockedBy, isKept), filterSlice(todo.Related, isKept)
		if removesParent {
			todo.ParentID = ""
		}
	}
}
