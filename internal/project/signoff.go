package project

import (
	"slices"
	"strings"
)

// Under sign-off an agent may change only these fields of a todo outside the
// backlog. A field that is not listed is forbidden, also one that is added later.
var (
	fieldsOfAnyAgent = []string{"priority", "tags", "due", "related", "blocked_by"}
	fieldsOfAssignee = []string{"verdict", "attachments"}
)

// isGated reports whether sign-off restricts the actor.
func (e *Editor) isGated() bool { return e.SignOff && !e.actor.IsPerson }

func (e *Editor) newSignOffError(operation string) *Error {
	return NewError(Forbidden, "project %q has sign-off on, so only a person may %s", e.Name, operation).WithAction(ActionProposeChange)
}

// checkPatchGates compares a todo before and after its fields were patched. [Editor.applyStatus] checks the status.
func (e *Editor) checkPatchGates(before, after *Todo, patch TodoPatch) error {
	if !e.isGated() {
		return nil
	}
	isAdmitted, isAssignee := isAdmittedTodo(before), e.isAssigneeOf(before)
	for _, field := range listChangedFields(before, after) {
		switch {
		case field == "verdict" && before.VerdictBy == PersonName:
			return e.newSignOffError("change a person's verdict")
		case slices.Contains(fieldsOfAssignee, field):
			if !isAssignee {
				return e.newSignOffError("change the " + field + " of a todo that you do not hold in design or build")
			}
		case isAdmitted && !slices.Contains(fieldsOfAnyAgent, field):
			return e.newSignOffError("change the " + field + " of a todo outside the backlog")
		}
	}
	removesBlocker := slices.ContainsFunc(before.BlockedBy, func(id ID) bool {
		return !slices.Contains(after.BlockedBy, id) && e.FindTodo(id) != nil
	})
	switch {
	case before.Attachments != nil && slices.ContainsFunc(patch.Clear, func(name string) bool { return strings.EqualFold(name, "attachments") }):
		return e.newSignOffError("remove an attachment")
	case after.ParentID != before.ParentID && isAdmittedTodo(e.FindTodo(before.ParentID)):
		return e.newSignOffError("take a subtask from a todo outside the backlog")
	case patch.Reopen:
		return e.newSignOffError("reopen a todo")
	case isAdmitted && removesBlocker:
		return e.newSignOffError("remove a blocker outside the backlog")
	case isAdmitted && patch.BeforeID != "":
		return e.newSignOffError("reorder a todo outside the backlog")
	case len(patch.Subtasks) > 0:
		return e.checkSplitGate(before)
	}
	return nil
}

// checkSplitGate checks that the actor may give parent a subtask.
func (e *Editor) checkSplitGate(parent *Todo) error {
	if e.isGated() && isAdmittedTodo(parent) && !e.isAssigneeOf(parent) {
		return e.newSignOffError("add a subtask to a todo that you do not hold in design or build")
	}
	return nil
}

func isAdmittedTodo(todo *Todo) bool { return todo != nil && (todo.Done || todo.Stage != Backlog) }

func (e *Editor) isAssigneeOf(todo *Todo) bool {
	return todo.IsClaimed() && todo.Assignee != "" && todo.Assignee == e.actor.GetAgentName()
}
