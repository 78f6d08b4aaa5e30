package server

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"todo-context/internal/service"
	"todo-context/internal/toolargs"
)

var (
	//go:embed prompts/instructions.md
	baseInstructions string
	//go:embed prompts/workflow.md
	workflowInstructions string
)

// Tool is a tool's definition and its implementation.
type Tool struct {
	toolargs.Definition
	// Call returns the reply, or the error, as JSON.
	Call func(ctx context.Context, arguments []byte) (encoded []byte, isError bool)
}

// MCPOptions configure [NewMCPServer].
type MCPOptions struct {
	Version       string
	Tools         []Tool
	Instructions  *string // replaces the built-in text
	HasWorkflow   bool
	MaxReplyBytes int
}

// handlers implement resources, prompts and completion.
type handlers struct {
	MCPOptions
	service *service.Service
}

// NewMCPServer returns the one server that every transport serves.
func NewMCPServer(svc *service.Service, options MCPOptions) *mcp.Server {
	h := handlers{options, svc}
	server := mcp.NewServer(&mcp.Implementation{Name: Name, Version: options.Version}, &mcp.ServerOptions{
		Instructions: h.buildInstructions(),
		Capabilities: &mcp.ServerCapabilities{
			Tools: &mcp.ToolCapabilities{}, Resources: &mcp.ResourceCapabilities{}, Prompts: &mcp.PromptCapabilities{}, Completions: &mcp.CompletionCapabilities{},
		},
		CompletionHandler: h.completeArgument,
		SetCacheable:      func(_ context.Context, _ mcp.Request, cacheable *mcp.Cacheable) { cacheable.CacheScope = "private" },
	})
	for _, tool := range options.Tools {
		server.AddTool(describeTool(tool.Definition), func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			encoded, isError := tool.Call(ctx, request.Params.Arguments)
			return &mcp.CallToolResult{StructuredContent: json.RawMessage(encoded), IsError: isError}, nil
		})
	}
	h.addResources(server)
	h.addPrompts(server)
	server.AddReceivingMiddleware(recoverPanics, flattenToolResults, escapeResourceURIs)
	return server
}

func (h handlers) buildInstructions() string {
	if h.Instructions != nil {
		return *h.Instructions
	}
	text := "Name the project after the repository's directory, unless list_projects has it under another name."
	if h.service.HasDefaultProject() {
		text = fmt.Sprintf("The project here is %.80q: omit project_name.", h.service.GetDefaultProject())
	}
	text = fmt.Sprintf(baseInstructions, text)
	if h.HasWorkflow && !h.service.IsReadOnly() {
		text += "\n" + workflowInstructions
	}
	return text
}

func describeTool(definition toolargs.Definition) *mcp.Tool {
	effect := definition.Effect
	annotations := &mcp.ToolAnnotations{
		ReadOnlyHint:   definition.IsReadOnly(),
		IdempotentHint: effect != toolargs.EffectAppend && effect != toolargs.EffectOverwrite,
		OpenWorldHint:  new(false),
	}
	if !definition.IsReadOnly() {
		annotations.DestructiveHint = new(effect == toolargs.EffectOverwrite || effect == toolargs.EffectDelete)
	}
	return &mcp.Tool{Name: definition.Name, Title: definition.Title, Description: definition.Description, InputSchema: definition.EncodeSchema(), Annotations: annotations}
}

// recoverPanics keeps one call's panic from ending the process for every client.
func recoverPanics(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			cause := recover()
			if cause != nil {
				log.Printf("panic in %s: %v\n%s", method, cause, debug.Stack())
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "internal error in " + method}
			}
		}()
		return next(ctx, method, request)
	}
}

// toolResult has the wire form of mcp.CallToolResult, whose nested MarshalJSON
// methods each scan the whole reply again and escape < and &.
type toolResult struct {
	mcp.ResultBase
	Content           [1]textBlock    `json:"content"`
	StructuredContent json.RawMessage `json:"structuredContent"`
	IsError           bool            `json:"isError,omitempty"`
	ResultType        string          `json:"resultType,omitempty"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// flattenToolResults sends each reply as text and as structuredContent, because clients differ in which they show the model.
func flattenToolResults(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		call, isCall := request.(*mcp.CallToolRequest)
		if err != nil || !isCall {
			return result, err
		}
		original := result.(*mcp.CallToolResult)
		encoded := original.StructuredContent.(json.RawMessage)
		flattened := &toolResult{Content: [1]textBlock{{"text", string(encoded)}}, StructuredContent: encoded, IsError: original.IsError}
		// The SDK sets resultType only on its own result types. This is its rule for when.
		version, _ := call.Params.Meta[mcp.MetaKeyProtocolVersion].(string)
		if version >= "2026-07-28" {
			flattened.ResultType = "complete"
		}
		return flattened, nil
	}
}
