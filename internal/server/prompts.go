package server

import (
	"cmp"
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"todo-context/internal/project"
	"todo-context/internal/reply"
	"todo-context/internal/service"
	"todo-context/internal/toolargs"
)

const (
	todoArgument = "todo_id"
	// maxCompletionCount is the protocol's limit.
	maxCompletionCount = 100
)

func (h handlers) addPrompts(server *mcp.Server) {
	projectName := &mcp.PromptArgument{Name: toolargs.ProjectArgument, Description: "The project", Required: !h.service.HasDefaultProject()}
	todoID := &mcp.PromptArgument{Name: todoArgument, Description: "The todo's id", Required: true}
	server.AddPrompt(&mcp.Prompt{Name: "resume", Description: "Continue a project from where it was left", Arguments: []*mcp.PromptArgument{projectName}}, h.getResumePrompt)
	server.AddPrompt(&mcp.Prompt{Name: "work_on", Description: "Work on one todo, with its notes", Arguments: []*mcp.PromptArgument{projectName, todoID}}, h.getWorkOnPrompt)
}

func (h handlers) getResumePrompt(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	summary, err := h.service.GetSummary(service.SummaryRequest{Project: request.Params.Arguments[toolargs.ProjectArgument]})
	if err != nil {
		return nil, newProtocolError(err)
	}
	var text strings.Builder
	text.WriteString(cmp.Or(reply.FormatSummary(summary, reply.DefaultTextLimit), "The project has no todos or notes yet."))
	for _, warning := range summary.Warnings {
		text.WriteString("\n\nWarning: " + warning)
	}
	return newPromptResult("Resume this project: tell me briefly where it stands and what you would do next.\n\n" + text.String()), nil
}

func (h handlers) getWorkOnPrompt(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	var todo service.TodoRequest
	todo.Project, todo.TodoID = request.Params.Arguments[toolargs.ProjectArgument], project.ID(request.Params.Arguments[todoArgument])
	matches, err := h.service.GetTodo(todo)
	if err != nil {
		return nil, newProtocolError(err)
	}
	procedure := "Start it with create_todo (todo_id, status in_progress), record decisions with append_context_note and its todo_id, and call complete_todo when it is finished."
	if h.HasWorkflow {
		procedure = "Take it with claim_todo, and move it on with advance_todo."
	}
	return newPromptResult("Work on the todo below. " + procedure + "\n\n" + reply.FormatTodo(matches, h.MaxReplyBytes)), nil
}

func newPromptResult(text string) *mcp.GetPromptResult {
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}}
}

// completeArgument completes project names and todo ids, which resource templates call name and id.
func (h handlers) completeArgument(_ context.Context, request *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	argument, values := request.Params.Argument, []string{}
	switch argument.Name {
	case toolargs.ProjectArgument, "name":
		values = append(values, h.service.CompleteProjectName(argument.Value)...)
	case todoArgument, "id":
		var selected service.ProjectRequest
		if request.Params.Context != nil {
			selected.Project = cmp.Or(request.Params.Context.Arguments[toolargs.ProjectArgument], request.Params.Context.Arguments["name"])
		}
		for _, todo := range h.service.CompleteTodoID(selected, argument.Value) {
			values = append(values, string(todo.ID))
		}
	}
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{
		Values: values[:min(len(values), maxCompletionCount)], Total: len(values), HasMore: len(values) > maxCompletionCount,
	}}, nil
}
