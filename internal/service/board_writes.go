package service

import (
	"context"

	"todo-context/internal/project"
)

// PreconditionOption makes a write fail with a conflict if the todo has changed since the caller read it. No tool has it as an argument.
type PreconditionOption struct {
	Precondition project.Precondition
}

// GetPrecondition returns the option's field, for code that handles any request.
func (o *PreconditionOption) GetPrecondition() *project.Precondition { return &o.Precondition }

// ConditionalRequest is a pointer to a request that embeds [PreconditionOption].
type ConditionalRequest interface{ GetPrecondition() *project.Precondition }

func checkPrecondition(p *project.Project, request any) error {
	conditional, isConditional := request.(ConditionalRequest)
	if !isConditional {
		return nil
	}
	return p.CheckPrecondition(*conditional.GetPrecondition())
}

// ArrangeTodoRequest puts a todo in a column, at a position, or both.
type ArrangeTodoRequest struct {
	TodoRequest
	project.Arrangement
	PreconditionOption
}

// ArrangeTodo changes a todo's column, position and priority as one change.
func (s *Service) ArrangeTodo(ctx context.Context, actor project.Actor, request ArrangeTodoRequest) (WriteResult, error) {
	write := projectWrite{name: "arrange", actor: actor, project: request.Project}
	return s.updateOneTodo(ctx, write, &request, func(editor *project.Editor) (*project.Todo, error) {
		return editor.ArrangeTodo(request.TodoID, request.Arrangement)
	})
}

// ChangeLinkRequest adds or removes a todo's parent, blocker or related todo.
type ChangeLinkRequest struct {
	TodoRequest
	project.LinkChange
	PreconditionOption
}

// ChangeLink changes one link of a todo.
func (s *Service) ChangeLink(ctx context.Context, actor project.Actor, request ChangeLinkRequest) (WriteResult, error) {
	write := projectWrite{name: "link", actor: actor, project: request.Project}
	return s.updateOneTodo(ctx, write, &request, func(editor *project.Editor) (*project.Todo, error) {
		return editor.ChangeLink(request.TodoID, request.LinkChange)
	})
}

// PinNoteRequest pins or unpins a note.
type PinNoteRequest struct {
	ProjectRequest
	NoteID   project.ID `arg:"note_id,required"`
	IsPinned bool       `arg:"pinned"`
}

// PinNote supersedes a note with a copy, because the log is append-only.
func (s *Service) PinNote(ctx context.Context, actor project.Actor, request PinNoteRequest) (WriteResult, error) {
	write := projectWrite{name: "pin", actor: actor, project: request.Project}
	return s.updateProject(ctx, write, &request, func(_ *scope, editor *project.Editor, result *WriteResult) error {
		note, err := editor.ResolveNote(request.NoteID)
		if err != nil {
			return err
		}
		result.Note, err = editor.AppendNote(project.NoteFields{Text: note.Text, Supersedes: note.ID, Pinned: &request.IsPinned})
		return err
	})
}
