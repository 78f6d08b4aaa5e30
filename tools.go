package main

import (
	"context"
	"slices"

	"todo-context/internal/project"
	"todo-context/internal/reply"
	"todo-context/internal/server"
	"todo-context/internal/service"
	"todo-context/internal/toolargs"
)

// toolSet holds what the MCP tools share.
type toolSet struct {
	service       *service.Service
	actor         project.Actor
	hasWorkflow   bool
	maxReplyBytes int
}

// listTools returns the tools that agents may call. Every byte of a description is paid for in every conversation.
func (t toolSet) listTools() []server.Tool {
	tools := []server.Tool{
		defineTool(t, "get_project_summary", "Resume or search", toolargs.EffectRead, t.getSummaryOrSearch,
			"Call first to resume: work in progress, open todos, decisions, notes. With query, tags or since it searches all notes and todos instead; project_name * searches every project."),
		defineTool(t, "create_todo", "Add or change a todo", toolargs.EffectAppend, newWriteHandler(t, t.service.CreateTodo),
			"Add a todo (needs title), or a plan with subtasks. With todo_id, change only the given fields of that todo; status starts or reopens it."),
		defineTool(t, "list_todos", "List todos", toolargs.EffectRead, newReadHandler(t.service.ListTodos, reply.NewTodoList),
			"Filter or page todos, or read one whole. project_name * covers every project."),
		defineTool(t, "complete_todo", "Complete or cancel", toolargs.EffectIdempotent, newWriteHandler(t, t.service.CompleteTodos),
			"Mark todos done when the work is finished, or cancelled when it is dropped."),
		defineTool(t, "delete_todo", "Delete a todo", toolargs.EffectDelete, newWriteHandler(t, t.service.DeleteTodo),
			"Remove a mistaken todo; confirm with the user first. For finished or dropped work use complete_todo."),
		defineTool(t, "append_context_note", "Add a note", toolargs.EffectAppend, newWriteHandler(t, t.service.AppendNote),
			"Record a decision and its reason, a finding, or where work stopped, for later conversations. The log is append-only."),
		defineTool(t, "list_projects", "List projects", toolargs.EffectRead, newReadHandler(t.listProjects, reply.NewProjectList),
			"List projects, latest activity first. Use when unsure of a name."),
	}
	if t.hasWorkflow {
		tools = append(tools,
			defineTool(t, "claim_todo", "Claim", toolargs.EffectAppend, newWriteHandler(t, t.service.ClaimTodo),
				"Call before you work: returns the todo you hold, else takes the first ready one, with its notes. No todo means nothing to do."),
			defineTool(t, "advance_todo", "Advance", toolargs.EffectAppend, newWriteHandler(t, t.service.AdvanceTodo),
				"Move your claimed todo: design > build > review. Or ask a person (human), park it (backlog) or hand it back (queue)."),
			defineTool(t, "update_todo", "Update", toolargs.EffectOverwrite, newWriteHandler(t, t.service.UpdateTodo),
				"Change only the given fields. Two or more subtasks split your claimed todo, and release it until they are done."))
	}
	return slices.DeleteFunc(tools, func(tool server.Tool) bool { return t.service.IsReadOnly() && !tool.IsReadOnly() })
}

type handler[Request any] func(context.Context, Request) (reply.Reply, error)

// defineTool derives a tool's schema and decoding from its request type.
func defineTool[Request any](t toolSet, name, title string, effect toolargs.Effect, handle handler[Request], description string) server.Tool {
	parameters := toolargs.ListParameters[Request](t.hasWorkflow, t.service.HasDefaultProject())
	return server.Tool{
		Name: name, Title: title, Description: description, Effect: effect, Parameters: parameters,
		Call: func(ctx context.Context, arguments []byte) (encoded []byte, isError bool) {
			var request Request
			var result reply.Reply
			warnings, err := toolargs.DecodeArguments(arguments, &request)
			if err == nil {
				result, err = handle(ctx, request)
			}
			if err != nil {
				return reply.EncodeError(err, t.maxReplyBytes), true
			}
			return reply.Encode(result, t.maxReplyBytes, warnings...), false
		},
	}
}

func newWriteHandler[Request any](t toolSet, write func(context.Context, project.Actor, Request) (service.WriteResult, error)) handler[Request] {
	return func(ctx context.Context, request Request) (reply.Reply, error) {
		result, err := write(ctx, t.actor, request)
		return reply.NewWrite(result), err
	}
}

func newReadHandler[Request, Result any](read func(Request) (Result, error), newReply func(Result) reply.Reply) handler[Request] {
	return func(_ context.Context, request Request) (reply.Reply, error) {
		result, err := read(request)
		return newReply(result), err
	}
}

func (t toolSet) getSummaryOrSearch(_ context.Context, request service.SummaryRequest) (reply.Reply, error) {
	if request.IsSearch() {
		matches, err := t.service.Search(request)
		return reply.NewSearch(matches), err
	}
	summary, err := t.service.GetSummary(request)
	return reply.NewSummary(summary), err
}

func (t toolSet) listProjects(struct{}) (service.ProjectList, error) { return t.service.ListProjects() }
