package reply

import (
	"strings"

	"todo-context/internal/project"
)

// toolHints word each action for a model that calls tools.
var toolHints = [project.ActionCount]string{
	project.NoAction:                "Tell the user this message.",
	project.ActionSupply:            "Repeat the call with {argument}{values}.",
	project.ActionCorrect:           "Repeat the call with {argument} as {values}.",
	project.ActionShorten:           "Repeat the call with less in {argument}.",
	project.ActionChooseField:       "Repeat the call with {argument} as any of {values}.",
	project.ActionChooseID:          "Repeat the call with a whole id: {values}.",
	project.ActionFindProject:       "list_projects shows the names. If it is new, create_todo or append_context_note starts it.",
	project.ActionUseSimilarProject: "Did you mean {values}? list_projects shows the names. If it is new, create_todo or append_context_note starts it.",
	project.ActionCreateProject:     "There are no projects yet: create_todo or append_context_note starts one.",
	project.ActionNameOneProject:    "Name one project (list_projects shows them), or add a query to search them all.",
	project.ActionOmitProject:       "Repeat the call without project_name.",
	project.ActionUseProject:        "That id belongs to the project {values}. Repeat the call with that project_name.",
	project.ActionFindTodo:          "Call list_todos for the ids, with query to find one by its words.",
	project.ActionFindNote:          "Call get_project_summary with query to find the note and its id.",
	project.ActionSupersede:         "Call append_context_note with supersedes={values} to replace the current one.",
	project.ActionOmitSupersedes:    "Call append_context_note without supersedes.",
	project.ActionCompleteTodo:      "To finish the todo call complete_todo, which takes a note too; to start it call create_todo with todo_id and status. Otherwise omit status or todo_id.",
	project.ActionChooseOperation:   "complete_todo sets status done or cancelled. create_todo with todo_id sets in_progress or open.",
	project.ActionRemoveCycle:       "Repeat the call without the blocked_by or parent_id that closes the loop. A parent already waits for its subtasks, and they for its blockers.",
	project.ActionNameAgent:         "Repeat the call with agent set to a name of your own, and keep that name.",
	project.ActionUseAgentName:      "If you are {values}, repeat the call with that name as agent. Otherwise call claim_todo without todo_id.",
	project.ActionClaimFirst:        "Call claim_todo first: it takes a todo once it is ready.",
	project.ActionClaimOther:        "Call claim_todo without todo_id for the first ready todo.",
	project.ActionReopen:            "Call update_todo with reopen=true to open it again, or claim_todo for other work.",
	project.ActionWaitForPerson:     "Only a person moves it on. Meanwhile take other work.",
	project.ActionWaitForAnswer:     "A person's answer returns it to its assignee. Meanwhile take other work.",
	project.ActionAdvance:           "Call advance_todo: to={values}.",
	project.ActionAddEvidence:       "Call advance_todo again with to=review and evidence: what you ran, and what it showed.",
	project.ActionPassVerdict:       "Fix it, check it again, call update_todo with verdict=pass, then advance_todo with to=review.",
	project.ActionAddSubtasks:       "Repeat the call with at least two subtasks, or do the work and call advance_todo.",
	project.ActionMoveTodo:          "Repeat the call without status. Its assignee hands it back with advance_todo and to=queue.",
	project.ActionHandIn:            "If you claimed it, call advance_todo with to=review. Otherwise say that it is ready with append_context_note and todo_id.",
	project.ActionProposeChange:     "Propose the change with append_context_note and todo_id, or tell the user.",
	project.ActionConfirm:           "Ask the user to do it.",
	project.ActionDisableReadOnly:   "Read with get_project_summary or list_todos. To write, the user must start the server without --read-only.",
	project.ActionListChanges:       "The user can list the changes with `todo-context history`.",
	project.ActionUndoChange:        "The user can run `todo-context undo {values}`.",
	project.ActionRetry:             "Nothing was changed. Repeat the call in a moment.",
	project.ActionRepairStore:       "The file is untouched. Ask the user to correct it, then repeat the call.",
	project.ActionRestoreBackup:     "The file is untouched. Ask the user to correct it, then repeat the call. The state before the last write is in {values}.",
	project.ActionRestoreStore:      "Write nothing yet. Ask the user to restore it: `todo-context history` shows the change to undo, and {values} has the state before the last write.",
	project.ActionMergeStore:        "The file is untouched. Ask the user to run `todo-context merge`, which keeps both sides, then repeat the call.",
	project.ActionCheckStore:        "Nothing was changed. Ask the user to check the path, its permissions and the free space, then repeat the call.",
	project.ActionCheckResult:       "Read the project to see whether the change is there before you repeat the call.",
	project.ActionRepairCopy:        "Ask the user to correct or delete that file.",
}

// GetToolHint words err's suggested action for a model.
func GetToolHint(err *project.Error) string {
	if err.Action == project.ActionAdvance {
		return strings.Replace(toolHints[err.Action], "{values}", strings.Join(err.Values, "; to="), 1)
	}

	return err.FormatHint(toolHints[err.Action], err.Argument)
}

// EncodeError returns an error as the JSON of a tool's reply.
func EncodeError(err error, maxBytes int) []byte {
	type errorView struct {
		Code    project.Code `json:"code"`
		Message string       `json:"message"`
		Hint    string       `json:"hint"`
	}
	known := project.AsError(err)
	return truncateJSONStrings(marshal(map[string]errorView{"error": {known.Code, known.Error(), GetToolHint(known)}}), maxBytes)
}
