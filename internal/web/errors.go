package web

import (
	"errors"
	"maps"
	"net/http"
	"strings"

	"todo-context/internal/project"
)

// hints words an error's action for a person at a page. An action that only an agent can take has none.
var hints = map[project.Action]string{
	project.ActionCorrect:           "Expected {values}.",
	project.ActionShorten:           "Shorten it.",
	project.ActionChooseID:          "Choose one of: {values}.",
	project.ActionUseSimilarProject: "Did you mean {values}?",
	project.ActionUseProject:        "It is in the project {values}.",
	project.ActionSupersede:         "Change the note that replaced it instead.",
	project.ActionRemoveCycle:       "Remove one of those links first.",
	project.ActionMoveTodo:          "Move it to another stage instead.",
	project.ActionDisableReadOnly:   "Restart the server without it to make changes.",
	project.ActionUndoChange:        "Undo that change first.",
	project.ActionRetry:             "Try again.",
	project.ActionRepairStore:       "Repair the file; nothing is written until then.",
	project.ActionRestoreBackup:     "Repair the file, or copy the backup {values} over it.",
	project.ActionRestoreStore:      "Copy the backup {values} into its place.",
	project.ActionMergeStore:        "Resolve the file's merge conflict.",
	project.ActionCheckStore:        "Check the file's permissions and the free disk space.",
	project.ActionCheckResult:       "Check whether the change was saved before you repeat it.",
}

// fieldLabels are the arguments that the pages name differently.
var fieldLabels = map[string]string{"project_name": "project name", "parent_id": "parent", "blocked_by": "blockers", "todo_id": "todo", "target": "title"}

// formatError returns the message and, on a second line, any hint.
func formatError(err error) string {
	known := project.AsError(err)
	label, isRenamed := fieldLabels[known.Argument]
	if !isRenamed {
		label = known.Argument
	}
	return strings.TrimSpace(known.FormatMessage(label) + "\n" + known.FormatHint(hints[known.Action], label))
}

func getStatusCode(err error) int {
	if err == nil {
		return http.StatusOK
	}
	code := project.AsError(err).Code
	_, isStale := errors.AsType[*project.PreconditionError](err)
	switch {
	case isStale:
		return http.StatusConflict
	case code == project.Forbidden:
		return http.StatusForbidden
	case strings.HasSuffix(string(code), "_not_found"):
		return http.StatusNotFound
	case code.IsServerFault():
		return http.StatusServiceUnavailable
	}
	return http.StatusBadRequest
}

// errorView is a form's failure, with what a browser without script needs to submit the form again.
type errorView struct {
	Error             error
	Current           map[string]string // the edited fields that someone else has changed
	Action, BackURL   string
	Fields, Originals map[string]string
}

// serveError sends the board's script a fragment to show beside the form, and any other client a page that keeps the draft.
func (s *site) serveError(w http.ResponseWriter, r *http.Request, err error) {
	view := errorView{Error: err, Action: r.URL.RequestURI(), BackURL: getReturnURL(r, "/board")}
	view.Fields, view.Originals = splitForm(r.PostForm)
	stale, isStale := errors.AsType[*project.PreconditionError](err)
	if isStale {
		view.Current = maps.Clone(stale.Current)
		delete(view.Current, project.StateField) // a decision needs the new state's own form
	}
	name := "error-page"
	if isScriptRequest(r) {
		name = "error"
	}
	s.renderTemplate(w, getStatusCode(err), name, view)
}
