package service

import (
	"cmp"
	"context"
	"strings"
	"time"

	"todo-context/internal/project"
)

// WriteResult is the result of a write to one project. Each operation sets the fields that apply to it.
type WriteResult struct {
	Outcome
	Project        *project.Project // after the write
	Previous       *project.Project
	CreatedProject bool
	Now            time.Time

	Todos       []*project.Todo // those that the request was about
	Deleted     *project.Todo
	Subtasks    []*project.Todo // new ones
	Unblocked   []*project.Todo
	Note        *project.Note
	Thread      []*project.Note // newest first
	Agent       string
	UndoCommand string
}

// projectWrite describes a write to one project.
type projectWrite struct {
	operation
	project   string
	mayCreate bool
}

// updateProject commits what edit does to one project. edit fills in its part of the result.
func (s *Service) updateProject(ctx context.Context, write projectWrite, request any, edit func(*scope, *project.Editor, *WriteResult) error) (WriteResult, error) {
	var result WriteResult
	outcome, err := s.updateStore(ctx, write.operation, request, func(sc *scope, _ *Tx) error {
		p, err := sc.selectProject(write.project, write.mayCreate)
		if err != nil {
			return err
		}
		err = checkPrecondition(p, request)
		if err != nil {
			return err
		}
		editor := p.NewEditor(write.actor, sc.now)
		result = WriteResult{Project: p, Previous: p, Now: sc.now}
		err = edit(sc, editor, &result)
		if err != nil {
			return err
		}
		result.CreatedProject = sc.Data.GetEntry(p.Name) == nil && editor.HasChanges()
		if result.CreatedProject && !project.IsSameName(p.Name, sc.inferName()) && sc.formatSimilarNames(p.Name) != "" {
			editor.Warnings = append(editor.Warnings,
				"This is a new project. Did you mean "+sc.formatSimilarNames(p.Name)+"? `todo-context project rename` merges the two.")
		}
		sc.commitEditor(editor)
		result.Project, err = sc.loadOrCreateProject(p.Name)
		if err == nil && len(result.Todos) > 0 {
			go result.Project.GetGraph() // the reply needs it, and the write mostly waits for the disk
		}
		return err
	})
	result.Outcome = outcome
	return result, err
}

// AgentOption overrides the actor's name.
type AgentOption struct {
	Agent string `arg:"agent" help:"Your name, the same in every call"`
}

func (o AgentOption) applyTo(actor project.Actor) project.Actor {
	actor.Name = cmp.Or(strings.TrimSpace(o.Agent), actor.Name)
	return actor
}

// CreateTodoRequest adds a todo, or changes the one that TodoID names.
type CreateTodoRequest struct {
	ProjectRequest
	TodoID project.ID `arg:"todo_id" help:"Change this todo instead"`
	project.TodoFields
	DryRunOption
}

// CreateTodo adds a todo and its subtasks. With a TodoID it is [Service.UpdateTodo].
func (s *Service) CreateTodo(ctx context.Context, actor project.Actor, request CreateTodoRequest) (WriteResult, error) {
	const name = "create_todo"
	if strings.TrimSpace(string(request.TodoID)) != "" {
		return s.patchTodo(ctx, name, actor, UpdateTodoRequest{
			TodoRequest: TodoRequest{request.ProjectRequest, request.TodoID}, TodoFields: request.TodoFields, DryRunOption: request.DryRunOption,
		})
	}
	if request.Status != "" {
		actor = s.withBranch(actor)
	}
	write := projectWrite{name: name, actor: actor, dryRun: request.DryRun, project: request.Project, mayCreate: true}
	return s.updateProject(ctx, write, &request, func(_ *scope, editor *project.Editor, result *WriteResult) error {
		todo, subtasks, err := editor.CreateTodo(request.TodoFields)
		result.Todos, result.Subtasks = []*project.Todo{todo}, subtasks
		return err
	})
}

// UpdateTodoRequest changes a todo.
type UpdateTodoRequest struct {
	TodoRequest
	project.TodoPatch
	AgentOption
	PreconditionOption
	DryRunOption
}

// UpdateTodo changes only the fields that the request names.
func (s *Service) UpdateTodo(ctx context.Context, actor project.Actor, request UpdateTodoRequest) (WriteResult, error) {
	return s.patchTodo(ctx, "update_todo", request.applyTo(actor), request)
}

func (s *Service) patchTodo(ctx context.Context, operationName string, actor project.Actor, request UpdateTodoRequest) (WriteResult, error) {
	if request.Status != "" {
		actor = s.withBranch(actor)
	}
	write := projectWrite{name: operationName, actor: actor, dryRun: request.DryRun, project: request.Project}
	return s.updateProject(ctx, write, &request, func(_ *scope, editor *project.Editor, result *WriteResult) error {
		todo, subtasks, err := editor.UpdateTodo(request.TodoID, request.TodoPatch)
		result.Todos, result.Subtasks = []*project.Todo{todo}, subtasks
		return err
	})
}

// CompleteTodosRequest finishes one or more todos.
type CompleteTodosRequest struct {
	ProjectRequest
	TodoIDs []project.ID   `arg:"todo_id,required" type:"string" alias:"todo_ids" help:"One id, or several with commas"`
	Status  project.Status `arg:"status" enum:"done,cancelled" synonyms:"completed=done,canceled=cancelled,open=open,in_progress=in_progress"`
	Note    string         `arg:"note" help:"The outcome, for the log"`
	PreconditionOption
	DryRunOption
}

// CompleteTodos marks all the todos as done or cancelled, or none.
func (s *Service) CompleteTodos(ctx context.Context, actor project.Actor, request CompleteTodosRequest) (WriteResult, error) {
	write := projectWrite{name: "complete_todo", actor: actor, dryRun: request.DryRun, project: request.Project}
	return s.updateProject(ctx, write, &request, func(_ *scope, editor *project.Editor, result *WriteResult) (err error) {
		result.Todos, result.Unblocked, err = editor.CompleteTodos(request.TodoIDs, request.Status, request.Note)
		return err
	})
}

// DeleteTodoRequest removes a todo.
type DeleteTodoRequest struct {
	TodoRequest
	PreconditionOption
	DryRunOption
}

// DeleteTodo removes a todo and the links to it.
func (s *Service) DeleteTodo(ctx context.Context, actor project.Actor, request DeleteTodoRequest) (WriteResult, error) {
	write := projectWrite{name: "delete_todo", actor: actor, dryRun: request.DryRun, project: request.Project}
	result, err := s.updateProject(ctx, write, &request, func(sc *scope, editor *project.Editor, result *WriteResult) (err error) {
		result.Deleted, result.Unblocked, err = editor.DeleteTodo(request.TodoID)
		if err != nil {
			return err
		}
		return sc.recordDeletions(editor, result.Previous)
	})
	if result.ChangeID != "" {
		result.UndoCommand = s.formatCommand("undo " + string(result.ChangeID))
	}
	return result, err
}

// AppendNoteRequest adds a note.
type AppendNoteRequest struct {
	ProjectRequest
	project.NoteFields
	DryRunOption
}

// AppendNote adds a note to the log.
func (s *Service) AppendNote(ctx context.Context, actor project.Actor, request AppendNoteRequest) (WriteResult, error) {
	write := projectWrite{name: "append_context_note", actor: actor, dryRun: request.DryRun, project: request.Project, mayCreate: true}
	return s.updateProject(ctx, write, &request, func(_ *scope, editor *project.Editor, result *WriteResult) (err error) {
		result.Note, err = editor.AppendNote(request.NoteFields)
		return err
	})
}

// AttachmentRequest names an attachment.
type AttachmentRequest struct {
	TodoRequest
	Name string `arg:"name,required"`
}

// GetAttachment returns a todo's attachment.
func (s *Service) GetAttachment(request AttachmentRequest) (project.Attachment, error) {
	sc, err := s.beginRead(&request)
	if err != nil {
		return project.Attachment{}, err
	}
	p, err := sc.selectProject(request.Project, false)
	if err != nil {
		return project.Attachment{}, err
	}
	todo, err := p.ResolveTodo(request.TodoID)
	if err != nil {
		return project.Attachment{}, err
	}
	for _, attachment := range todo.Attachments {
		if attachment.Name == request.Name {
			return attachment, nil
		}
	}
	return project.Attachment{}, project.NewError(project.InvalidArgument, "todo %s has no attachment %q", todo.ID, request.Name)
}
