package service

import (
	"context"

	"todo-context/internal/project"
)

// ClaimTodoRequest takes a todo.
type ClaimTodoRequest struct {
	ProjectRequest
	TodoID project.ID `arg:"todo_id"`
	AgentOption
	DryRunOption
}

// ClaimTodo returns the todo that the agent holds, or claims one. The result has no todo if there is nothing to do.
func (s *Service) ClaimTodo(ctx context.Context, actor project.Actor, request ClaimTodoRequest) (WriteResult, error) {
	actor = s.withBranch(request.applyTo(actor))
	write := projectWrite{name: "claim_todo", actor: actor, dryRun: request.DryRun, project: request.Project}
	result, err := s.updateProject(ctx, write, &request, func(_ *scope, editor *project.Editor, result *WriteResult) error {
		todo, err := editor.ClaimTodo(request.TodoID)
		if todo != nil {
			result.Todos = []*project.Todo{todo}
		}
		return err
	})
	result.Agent = actor.GetAgentName()
	if err == nil && result.Todos != nil {
		result.Thread = result.Project.GetThread(result.Todos[0].ID)
	}
	return result, err
}

// AdvanceTodoRequest is one of an assignee's moves.
type AdvanceTodoRequest struct {
	TodoRequest
	To       project.Stage `arg:"to,required" enum:"build,review,human,backlog,queue" synonyms:"design=design"`
	Note     string        `arg:"note,required" help:"build: the spec. review: the work log. human: the question. backlog: what blocks it. queue: where it stands"`
	Evidence string        `arg:"evidence" help:"Needed for review: what you ran, what it showed"`
	AgentOption
	DryRunOption
}

// AdvanceTodo moves the agent's claimed todo.
func (s *Service) AdvanceTodo(ctx context.Context, actor project.Actor, request AdvanceTodoRequest) (WriteResult, error) {
	write := projectWrite{name: "advance_todo", actor: request.applyTo(actor), dryRun: request.DryRun, project: request.Project}
	return s.updateOneTodo(ctx, write, &request, func(editor *project.Editor) (*project.Todo, error) {
		return editor.AdvanceTodo(request.TodoID, request.To, request.Note, request.Evidence)
	})
}

// MoveTodoRequest is a person's move.
type MoveTodoRequest struct {
	TodoRequest
	To   project.Stage `arg:"to,required" enum:"backlog,queue,design,build,review,human"`
	Note string        `arg:"note"`
	PreconditionOption
	DryRunOption
}

// MoveTodo puts a todo in any stage.
func (s *Service) MoveTodo(ctx context.Context, actor project.Actor, request MoveTodoRequest) (WriteResult, error) {
	write := projectWrite{name: "move", actor: actor, dryRun: request.DryRun, project: request.Project}
	return s.updateOneTodo(ctx, write, &request, func(editor *project.Editor) (*project.Todo, error) {
		return editor.MoveTodo(request.TodoID, request.To, request.Note)
	})
}

// AnswerTodoRequest answers an agent's question.
type AnswerTodoRequest struct {
	TodoRequest
	Answer string `arg:"answer,required"`
	PreconditionOption
	DryRunOption
}

// AnswerTodo returns a todo in the human stage to its assignee.
func (s *Service) AnswerTodo(ctx context.Context, actor project.Actor, request AnswerTodoRequest) (WriteResult, error) {
	write := projectWrite{name: "answer", actor: actor, dryRun: request.DryRun, project: request.Project}
	return s.updateOneTodo(ctx, write, &request, func(editor *project.Editor) (*project.Todo, error) {
		return editor.AnswerTodo(request.TodoID, request.Answer)
	})
}

func (s *Service) updateOneTodo(ctx context.Context, write projectWrite, request any, edit func(*project.Editor) (*project.Todo, error)) (WriteResult, error) {
	return s.updateProject(ctx, write, request, func(_ *scope, editor *project.Editor, result *WriteResult) error {
		todo, err := edit(editor)
		result.Todos = []*project.Todo{todo}
		return err
	})
}

// SetSignOffRequest turns sign-off on or off.
type SetSignOffRequest struct {
	ProjectRequest
	State string `arg:"state,required" enum:"on,off"`
}

// SetSignOff decides whether only a person may admit and complete a project's todos.
func (s *Service) SetSignOff(ctx context.Context, actor project.Actor, request SetSignOffRequest) (WriteResult, error) {
	write := projectWrite{name: "project sign-off", actor: actor, project: request.Project}
	return s.updateProject(ctx, write, &request, func(_ *scope, editor *project.Editor, _ *WriteResult) error {
		return editor.SetSignOff(request.State == "on")
	})
}
