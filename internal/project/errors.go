package project

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Code classifies an error. Callers rely on the values.
type Code string

// The error codes.
const (
	InvalidArgument  Code = "invalid_argument"
	ProjectNotFound  Code = "project_not_found"
	TodoNotFound     Code = "todo_not_found"
	NoteNotFound     Code = "note_not_found"
	ChangeNotFound   Code = "change_not_found"
	Conflict         Code = "conflict"
	Forbidden        Code = "forbidden"
	TooLarge         Code = "too_large"
	StoreBusy        Code = "store_busy"
	StoreDamaged     Code = "store_damaged"
	StoreUnavailable Code = "store_unavailable"
	InternalError    Code = "internal_error"
)

// IsServerFault reports whether the cause is outside the request.
func (c Code) IsServerFault() bool {
	return c == StoreBusy || c == StoreDamaged || c == StoreUnavailable || c == InternalError
}

// Action is what would resolve an error. Each front end words it for its reader.
type Action int

// The actions. A comment names the content of [Error.Values].
const (
	NoAction                Action = iota
	ActionSupply                   // give the argument
	ActionCorrect                  // the expected form of the argument
	ActionShorten                  // give less in the argument
	ActionChooseField              // the arguments that may be named
	ActionChooseID                 // the candidates
	ActionFindProject              // name an existing project
	ActionUseSimilarProject        // the similar names, quoted
	ActionCreateProject
	ActionNameOneProject
	ActionOmitProject
	ActionUseProject // the project that has the id
	ActionFindTodo
	ActionFindNote
	ActionSupersede // the current note's id
	ActionOmitSupersedes
	ActionCompleteTodo
	ActionChooseOperation
	ActionRemoveCycle
	ActionNameAgent
	ActionUseAgentName // the assignee
	ActionClaimFirst
	ActionClaimOther
	ActionReopen
	ActionWaitForPerson
	ActionWaitForAnswer
	ActionAdvance // the allowed moves
	ActionAddEvidence
	ActionPassVerdict
	ActionAddSubtasks
	ActionMoveTodo
	ActionHandIn
	ActionProposeChange
	ActionConfirm
	ActionDisableReadOnly
	ActionListChanges
	ActionUndoChange // the change's id
	ActionRetry
	ActionRepairStore
	ActionRestoreBackup // the backup's path
	ActionRestoreStore  // the backup's path
	ActionMergeStore
	ActionCheckStore
	ActionCheckResult
	ActionRepairCopy
	// ActionCount is the number of actions.
	ActionCount
)

// Error is a failed operation. It names no tool, command or flag.
type Error struct {
	Code     Code
	Argument string // the subject of Message, if it is about one argument
	Message  string
	Action   Action
	Values   []string
	// MissingID is the id that was not found.
	MissingID ID
}

// NewError returns an error with no suggested action.
func NewError(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// NewArgumentError returns an invalid_argument error. Its message continues the argument's name.
func NewArgumentError(argument, format string, args ...any) *Error {
	return &Error{Code: InvalidArgument, Argument: argument, Message: fmt.Sprintf(format, args...), Action: ActionSupply}
}

// WithAction sets the suggested action.
func (e *Error) WithAction(action Action, values ...string) *Error {
	e.Action, e.Values = action, values
	return e
}

func (e *Error) Error() string { return e.FormatMessage(e.Argument) }

// FormatMessage returns the message, with the front end's name for the argument.
func (e *Error) FormatMessage(argumentName string) string {
	if e.Argument == "" {
		return e.Message
	}
	return argumentName + " " + e.Message
}

// FormatHint fills in {argument} and {values} in a front end's wording of the action.
func (e *Error) FormatHint(template, argumentName string) string {
	return strings.NewReplacer("{argument}", argumentName, "{values}", strings.Join(e.Values, ", ")).Replace(template)
}

// AsError returns err as an [Error]. An unexpected error keeps its own message.
func AsError(err error) *Error {
	known, ok := errors.AsType[*Error](err)
	if ok {
		return known
	}
	return NewError(InternalError, "%v", err)
}

// The limits on what one request may store.
const (
	MaxNameLength  = 200 // characters in a name, status or tag
	MaxTitleLength = 1000
	MaxTextBytes   = 256 << 10 // in a note, description or attachment
	MaxListLength  = 500
	MaxTagCount    = 50
)

// CheckName returns too_large if name exceeds [MaxNameLength].
func CheckName(argument, name string) error {
	return CheckSize(argument, utf8.RuneCountInString(name), MaxNameLength, "characters")
}

// CheckText returns too_large if text exceeds [MaxTextBytes].
func CheckText(argument, text string) error {
	return CheckSize(argument, len(text), MaxTextBytes, "bytes")
}

// CheckSize returns too_large if size exceeds limit.
func CheckSize(argument string, size, limit int, unit string) error {
	if size <= limit {
		return nil
	}
	return &Error{Code: TooLarge, Argument: argument, Message: fmt.Sprintf("has %d %s; the limit is %d", size, unit, limit), Action: ActionShorten}
}

// FormatCount returns "1 todo" or "2 todos".
func FormatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}
