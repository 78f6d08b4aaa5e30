package e2e

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// connectEachTransport returns a request function for each transport that supports version.
func connectEachTransport(env *testEnv, s *httpServer, version string) map[string]func(method string, params args) rpcFrame {
	encode, rawServer := encodeRequest, env.startRawStdio("--workflow")
	senders := map[string]func(string, args) rpcFrame{
		"stdio": func(method string, params args) rpcFrame {
			rawServer.sendLines(encode(1, method, params))
			return rawServer.readFrame()
		},
		"http": func(method string, params args) rpcFrame {
			name, ok := params["name"].(string)
			if !ok {
				name, _ = params["uri"].(string)
			}
			_, _, body := s.postJSON("/mcp", encode(1, method, params), "Mcp-Protocol-Version", version, "Mcp-Method", method, "Mcp-Name", name)
			return parseRPCFrame(env.t, body)
		},
	}
	if version != latestProtocol {
		encode = encodeLegacyRequest
		rawServer.sendLines(encodeInitialize(version))
		assertContains(env.t, string(rawServer.readFrame().Result), version, "get_project_summary") // the instructions
		session := s.openSSE(version)
		senders["sse"] = func(method string, params args) rpcFrame {
			session.postMessage(encode(1, method, params))
			return parseRPCFrame(env.t, session.readEvent())
		}
	}
	return senders
}

func TestResultsMatchAcrossTransportsAndProtocolVersions(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	id := env.startStdio().createTodo("1 < 2 & 日本語")
	s := env.startHTTP("--workflow")
	calls := []struct {
		method   string
		params   args
		expected string
	}{
		{"tools/list", nil, "claim_todo"},
		{"resources/list", nil, "todo://projects"},
		{"resources/templates/list", nil, "todo://projects/{name}/full"},
		{"prompts/list", nil, "work_on"},
		{"tools/call", args{"name": "list_todos", "arguments": args{"project_name": "app"}}, `"title":"1 < 2 & 日本語"`},
		{"tools/call", args{"name": "list_todos", "arguments": args{"project_name": "other"}}, `"isError":true`},
		{"tools/call", args{"name": "list_projects"}, `"name":"app"`},
		{"resources/read", args{"uri": "todo://projects/app"}, id},
		{"prompts/get", args{"name": "resume", "arguments": args{"project_name": "app"}}, id},
	}
	firstResults := map[int]map[string]any{}
	for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", latestProtocol} {
		for transport, send := range connectEachTransport(env, s, version) {
			for i, call := range calls {
				label, raw := fmt.Sprint(call.method, " over ", transport, " at ", version), send(call.method, call.params).Result
				assertContains(t, label+string(raw), call.expected)
				var result map[string]any
				requireNoError(t, json.Unmarshal(raw, &result))
				if version == latestProtocol { // only this version has resultType and _meta
					assertEqual(t, label, result["resultType"], "complete")
					meta, _ := result["_meta"].(map[string]any)
					serverInfo, _ := meta["io.modelcontextprotocol/serverInfo"].(map[string]any)
					assertEqual(t, label, serverInfo["name"], "todo-context")
					delete(result, "resultType")
					delete(result, "_meta")
				}
				if firstResults[i] == nil {
					firstResults[i] = result
				}
				assertEqual(t, label, result, firstResults[i])
			}
			assertEqual(t, "unlisted operation", send("tools/call", args{"name": "remove_project"}).Error.Code, jsonrpc.CodeInvalidParams)
		}
	}
}

func TestToolResultUsesNegotiatedVersion(t *testing.T) {
	t.Parallel()
	p := newTestEnv(t).startRawStdio()
	p.sendLines(encodeInitialize("2099-01-01"), encodeLegacyRequest(1, "tools/call", args{"name": "list_projects"}))
	assertContains(t, string(p.readFrame().Result), `"protocolVersion":"2025-11-25"`)
	const empty = `{"total":0,"projects":[]}`
	assertEqual(t, "result", string(p.readFrame().Result), fmt.Sprintf(`{"content":[{"type":"text","text":%q}],"structuredContent":%s}`, empty, empty))
}
