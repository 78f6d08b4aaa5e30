package project

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// TodoPatch is every change that can be made to an existing todo.
type TodoPatch struct {
	TodoFields
	Reopen     bool        `arg:"reopen"`
	BeforeID   ID          `arg:"before_id" help:"Order it before this todo"`
	Verdict    string      `arg:"verdict" enum:"pass,fail" help:"Result of checking; fail bars review"`
	Attachment *Attachment `arg:"attachment" help:"Up to 256 KiB"`
}

// UpdateTodo changes only what the patch names, and returns the todo and its new subtasks.
func (e *Editor) UpdateTodo(id ID, patch TodoPatch) (todo *Todo, subtasks []*Todo, err error) {
	original, err := e.ResolveTodo(id)
	if err != nil {
		return nil, nil, err
	}
	todo = e.modifyTodo(original)
	err = e.applyPatch(todo, patch)
	if err != nil {
		return nil, nil, err
	}
	err = e.checkPatchGates(original, todo, patch)
	if err != nil {
		return nil, nil, err
	}
	keepsOldPriority := func(subtask *Todo) bool { return !subtask.Done && subtask.Priority == original.Priority }
	if todo.Priority != original.Priority && slices.ContainsFunc(e.original.GetGraph().GetSubtasks(todo), keepsOldPriority) {
		e.addWarning("Its subtasks keep their own priority.")
	}
	if patch.Reopen && todo.Done {
		e.moveToStage(todo, Queue, "Reopened.")
	}
	subtasks, err = e.splitTodo(todo, patch.Subtasks)
	if err != nil {
		return nil, nil, err
	}
	if patch.ParentID != "" || patch.BlockedBy != nil || subtasks != nil {
		err = checkCycles(e.GetGraph(), append([]*Todo{todo}, subtasks...))
	}
	if err != nil {
		return nil, nil, err
	}
	err = e.applyStatus(todo, patch.Status)
	if patch.BeforeID == "" && hasEqualFields(todo, original) {
		e.Todos[slices.Index(e.Todos, todo)], todo = original, original
	}
	return todo, subtasks, err
}

func (e *Editor) applyPatch(todo *Todo, patch TodoPatch) error {
	replacesRelated := len(patch.Related) > 0
	for _, name := range patch.Clear {
		name = strings.ToLower(name)
		clearField := clearFunctions[name]
		if clearField == nil {
			return NewArgumentError("clear", "cannot be %.40q", name).
				WithAction(ActionChooseField, slices.Sorted(maps.Keys(clearFunctions))...)
		}
		clearField(todo)
		replacesRelated = replacesRelated || name == "related"
	}
	if patch.Verdict != "" && (patch.Verdict != todo.Verdict || e.actor.IsPerson) {
		todo.Verdict, todo.VerdictBy = patch.Verdict, ""
		if e.actor.IsPerson {
			todo.VerdictBy = PersonName
		}
	}
	err := e.applyFields(todo, patch.TodoFields)
	if err != nil {
		return err
	}
	err = e.applyLinks(todo, patch.TodoFields)
	if err != nil {
		return err
	}
	if replacesRelated {
		e.replaceReverseRelations(todo)
	}
	err = todo.putAttachment(patch.Attachment)
	if err != nil {
		return err
	}
	return e.reorderTodo(todo, patch.BeforeID)
}

// replaceReverseRelations makes todo.Related the whole list as seen from todo, with each link stored once.
func (e *Editor) replaceReverseRelations(todo *Todo) {
	for i, other := range e.Todos {
		switch {
		case other == todo || !slices.Contains(other.Related, todo.ID):
		case slices.Contains(todo.Related, other.ID):
			todo.Related = removeValue(todo.Related, other.ID)
		default:
			e.modifyTodoAt(i).Related = removeValue(other.Related, todo.ID)
		}
	}
}

// putAttachment adds an attachment, or replaces the one of its name.
func (t *Todo) putAttachment(attachment *Attachment) error {
	if attachment == nil {
		return nil
	}
	content, err := attachment.DecodeContent()
	if err != nil || (attachment.Text == "") == (attachment.Base64 == "") {
		return NewArgumentError("attachment", "needs either text or valid base64").WithAction(ActionCorrect, "a name and exactly one of text and base64")
	}
	stored := Attachment{Name: strings.TrimSpace(attachment.Name), Text: attachment.Text}
	if attachment.Base64 != "" {
		stored.Base64 = base64.StdEncoding.EncodeToString(content)
	}
	t.Attachments = append(filterSlice(t.Attachments, func(other Attachment) bool { return other.Name != stored.Name }), stored)
	return cmp.Or(CheckName("attachment.name", stored.Name), CheckSize("attachment", len(content), MaxTextBytes, "bytes"))
}

// reorderTodo puts todo directly before another in the file.
func (e *Editor) reorderTodo(todo *Todo, beforeID ID) error {
	if beforeID == "" {
		return nil
	}
	next, err := e.ResolveTodo(beforeID)
	if err != nil || next == todo {
		return err
	}
	e.Todos = slices.DeleteFunc(e.Todos, func(other *Todo) bool { return other == todo })
	e.Todos = slices.Insert(e.Todos, slices.Index(e.Todos, next), todo)
	if todo.Priority.GetRank() > next.Priority.GetRank() {
		e.addWarning("It is still listed after %s, because priority comes first. Set its priority to %s too.", next.ID, next.Priority)
	}
	return nil
}

// splitTodo adds subtasks to a mutable todo. A claimed todo is released until they are done.
func (e *Editor) splitTodo(todo *Todo, plan []Subtask) ([]*Todo, error) {
	if len(plan) == 0 {
		return nil, nil
	}
	isAssigned := todo.Assignee != ""
	if isAssigned && !e.actor.IsPerson {
		err := e.requireAssignee(todo, "split it")
		if err != nil {
			return nil, err
		}
		if len(plan) < 2 {
			return nil, NewError(Conflict, "a claimed todo splits into two or more subtasks").WithAction(ActionAddSubtasks)
		}
	}
	subtasks, err := e.appendSubtasks(todo, plan)
	if err != nil {
		return nil, err
	}
	e.warnOfDuplicateTitles(subtasks)
	if isAssigned {
		for _, subtask := range subtasks {
			subtask.Stage = "" // a person has already admitted this work
		}
		e.moveToStage(todo, Queue, fmt.Sprintf("Split into %d subtasks.", len(subtasks)))
	}
	return subtasks, nil
}
