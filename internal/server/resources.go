package server

import (
	"context"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"todo-context/internal/project"
	"todo-context/internal/reply"
	"todo-context/internal/service"
)

const jsonMediaType = "application/json"

// resourceReader takes the values of the URI template's variables.
type resourceReader func(variables []string) (*mcp.ResourceContents, error)

func (h handlers) addResources(server *mcp.Server) {
	server.AddResource(&mcp.Resource{URI: reply.ProjectsURI, Name: "projects", Description: "Every project", MIMEType: jsonMediaType}, newResourceHandler(h.readProjects))
	addTemplate := func(path, name, description, mediaType string, read resourceReader) {
		server.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: reply.ProjectsURI + path, Name: name, Description: description, MIMEType: mediaType}, newResourceHandler(read))
	}
	addTemplate("/{name}", "summary", "A project's summary", jsonMediaType, h.readSummary)
	addTemplate("/{name}/full", "full", "Everything in a project, uncut", jsonMediaType, h.readFullProject)
	addTemplate("/{name}/todos/{id}/attachments/{file}", "attachment", "A file attached to a todo", "", h.readAttachment)
}

func newResourceHandler(read resourceReader) mcp.ResourceHandler {
	return func(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		var variables []string
		segments := strings.Split(strings.TrimPrefix(request.Params.URI, reply.ProjectsURI), "/")
		for i := 1; i < len(segments); i += 2 { // every second segment is a variable
			variable, err := url.PathUnescape(segments[i])
			if err != nil || strings.TrimSpace(variable) == "" || i == 1 && strings.TrimSpace(variable) == project.AllProjects {
				return nil, mcp.ResourceNotFoundError(request.Params.URI)
			}
			variables = append(variables, variable)
		}
		contents, err := read(variables)
		switch {
		case err == nil:
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
		case project.AsError(err).Code.IsServerFault():
			return nil, newProtocolError(err)
		}
		return nil, mcp.ResourceNotFoundError(request.Params.URI)
	}
}

func (h handlers) readProjects([]string) (*mcp.ResourceContents, error) {
	list, err := h.service.ListProjects()
	return &mcp.ResourceContents{Text: string(reply.Encode(reply.NewProjectList(list), 0))}, err
}

func (h handlers) readSummary(variables []string) (*mcp.ResourceContents, error) {
	summary, err := h.service.GetSummary(service.SummaryRequest{Project: variables[0]})
	if err != nil {
		return nil, err
	}
	return &mcp.ResourceContents{Text: string(reply.Encode(reply.NewSummary(summary), h.MaxReplyBytes))}, nil
}

func (h handlers) readFullProject(variables []string) (*mcp.ResourceContents, error) {
	export, err := h.service.ExportProjects(service.ProjectRequest{Project: variables[0]})
	if err != nil {
		return nil, err
	}
	return &mcp.ResourceContents{Text: string(reply.EncodeFullProject(export))}, nil
}

func (h handlers) readAttachment(variables []string) (*mcp.ResourceContents, error) {
	request := service.AttachmentRequest{Name: variables[2]}
	request.Project, request.TodoID = variables[0], project.ID(variables[1])
	attachment, err := h.service.GetAttachment(request)
	if err != nil || attachment.Base64 == "" {
		return &mcp.ResourceContents{MIMEType: "text/plain", Text: attachment.Text}, err
	}
	content, err := attachment.DecodeContent()
	return &mcp.ResourceContents{MIMEType: "application/octet-stream", Blob: content}, err
}

// escapeResourceURIs escapes what the client left unescaped, which would match no
// template. The TypeScript SDK's own templates do so with ! ' ( ) and *.
func escapeResourceURIs(next mcp.MethodHandler) mcp.MethodHandler {
	restoreSyntax := strings.NewReplacer("%3A%2F%2F", "://", "%2F", "/", "%25", "%", "+", "%20")
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		read, isRead := request.(*mcp.ReadResourceRequest)
		if !isRead || !strings.HasPrefix(read.Params.URI, reply.ProjectsURI) {
			return next(ctx, method, request)
		}
		requestedURI := read.Params.URI
		read.Params.URI = restoreSyntax.Replace(url.QueryEscape(requestedURI))
		result, err := next(ctx, method, request)
		if err == nil {
			result.(*mcp.ReadResourceResult).Contents[0].URI = requestedURI
		}
		return result, err
	}
}

// newProtocolError is for the methods whose results cannot hold an error.
func newProtocolError(err error) error {
	known := project.AsError(err)
	protocolError := &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: string(known.Code) + ": " + known.Error() + ". " + reply.GetToolHint(known)}
	if known.Code.IsServerFault() {
		protocolError.Code = jsonrpc.CodeInternalError
	}
	return protocolError
}
