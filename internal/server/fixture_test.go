package server

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// recordingServer has one tool, which records its label. A label that starts
// with "block" waits for release or cancellation, and then records which.
type recordingServer struct {
	*mcp.Server
	release chan struct{}

	mutex  sync.Mutex
	events []string
}

func newRecordingServer() *recordingServer {
	options := &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}}
	server := &recordingServer{Server: mcp.NewServer(&mcp.Implementation{Name: Name}, options), release: make(chan struct{})}
	server.AddTool(&mcp.Tool{Name: "record", InputSchema: jsontext.Value(`{"type":"object"}`)}, server.handleCall)
	return server
}

func (s *recordingServer) handleCall(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var arguments struct {
		Label string `json:"label"`
	}
	err := json.Unmarshal(request.Params.Arguments, &arguments)
	s.recordEvent(arguments.Label)
	if strings.HasPrefix(arguments.Label, "block") {
		select {
		case <-s.release:
			s.recordEvent("released")
		case <-ctx.Done():
			s.recordEvent("cancelled")
		}
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: arguments.Label}}}, err
}

func (s *recordingServer) recordEvent(event string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.events = append(s.events, event)
}

func (s *recordingServer) getEvents() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return strings.Join(s.events, " ")
}

func formatInitialize(version string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":"init","method":"initialize","params":{"protocolVersion":%q}}`, version)
}

func formatCall(id int, label string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"record","arguments":{"label":%q}}}`, id, label)
}

func formatPing(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"ping"}`, id)
}

func formatCancellation(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
}

func assertEqual[T any](t testing.TB, name string, actual, expected T) {
	t.Helper()
	diff := cmp.Diff(expected, actual)
	if diff != "" {
		t.Errorf("%s (-expected +actual):\n%s", name, diff)
	}
}
