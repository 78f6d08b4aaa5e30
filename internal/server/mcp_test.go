package server

import (
	"context"
	"log"
	"os"
	"strings"
	"testing"

	"todo-context/internal/service"
	"todo-context/internal/toolargs"
)

func TestPanicEndsOnlyItsCall(t *testing.T) {
	var logged, output strings.Builder
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	tool := Tool{toolargs.Definition{Name: "panics"}, func(context.Context, []byte) ([]byte, bool) { panic("a private detail") }}
	input := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
		{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"panics"}}
		{"jsonrpc":"2.0","id":3,"method":"prompts/list"}`
	err := ServeStdio(t.Context(), NewMCPServer(service.New(nil, service.Options{}), MCPOptions{Tools: []Tool{tool}}), strings.NewReader(input), &output)
	frames := output.String()
	if err != nil || !strings.Contains(frames, `"id":2,"error":{"code":-32603`) || !strings.Contains(frames, `"id":3,"result"`) || strings.Contains(frames, "private detail") {
		t.Errorf("error %v, frames:\n%s", err, frames)
	}
	if !strings.Contains(logged.String(), "a private detail") {
		t.Errorf("the log has no cause:\n%s", &logged)
	}
}
