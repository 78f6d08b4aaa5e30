package e2e

import (
	"bufio"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func TestPlainCurlNeedsNoHandshake(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	s := env.startHTTP()
	for _, path := range []string{"/mcp", "/mcp/"} {
		for _, accept := range []string{"application/json", "*/*", ""} {
			title := "To " + path + " accepting " + accept + "."
			status, header, body := s.postJSON(path, encodeLegacyRequest(1, "tools/call", newCreateParams(title)), "Accept", accept)
			assertEqual(t, title, []any{status, header.Get("Content-Type")}, []any{http.StatusOK, "application/json"})
			assertContains(t, string(parseRPCFrame(t, body).Result), title)
			assertContains(t, env.readStore(), title)
		}
	}
	status, _, body := s.postJSON("/mcp", "hello")
	assertEqual(t, body, status, http.StatusBadRequest)
	status, _, body = s.sendRequest(http.MethodPost, "/mcp", encodeLegacyRequest(1, "tools/list", nil))
	assertEqual(t, "status with no Content-Type", status, http.StatusUnsupportedMediaType)
	assertContains(t, body, "application/json")
}

func TestRootAndVersionCommandNameTheService(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	s := env.startHTTP()
	_, _, body := s.sendRequest(http.MethodGet, "/", "")
	var root struct {
		Name, Version string
		Endpoints     map[string]string
	}
	requireNoError(t, json.Unmarshal([]byte(body), &root))
	assertEqual(t, "endpoints", root.Endpoints, map[string]string{"mcp": "/mcp", "sse": "/sse", "health": "/health", "docs": "/docs", "board": "/board"})
	info, err := buildinfo.ReadFile(binaryPath)
	requireNoError(t, err)
	version := info.Main.Version
	assertEqual(t, "root", []string{root.Name, root.Version}, []string{"todo-context", version})
	assertEqual(t, "command", env.runCommand("version"), "todo-context "+version+"\n")
	assertEqual(t, "MCP", s.connectClient().InitializeResult().ServerInfo.Version, version)
	status, _, _ := s.sendRequest(http.MethodGet, "/nothing", "")
	assertEqual(t, "another path", status, http.StatusNotFound)
}

func TestHealthReportsStoreStateWithoutContent(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.variables = []string{"TODO_CONTEXT_TOKEN=secret"}
	s := env.startHTTP()
	env.variables = []string{"TODO_CONTEXT_HOST=0.0.0.0", "TODO_CONTEXT_PORT=" + s.getPort()} // as in the container
	s.waitForHealth("ok")
	exitCode, stdout, stderr := captureCommand(t, env.newCommand("health"))
	assertEqual(t, "command", []any{exitCode, stdout, stderr}, []any{0, "ok\n", ""})

	env.writeStore(`{"projects":{"private":`)
	s.waitForHealth("store_damaged")
	assertContains(t, env.expectCommandFailure("health"), "store_damaged")
	env.writeStore("{}")
	s.waitForHealth("ok")

	requireNoError(t, s.cmd.Process.Kill())
	_ = s.cmd.Wait()
	assertContains(t, env.expectCommandFailure("health"), s.getPort())
}

func TestHTTPRequestOver4MiBIsRejected(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	s := env.startHTTP()
	session := s.openSSE("2024-11-05")
	for _, path := range []string{"/mcp", session.endpoint} {
		status, _, _ := s.postJSON(path, padJSON(encodeLegacyRequest(1, "tools/call", newCreateParams("too long")), maxRequestBytes+1))
		assertEqual(t, path, status, http.StatusRequestEntityTooLarge)
	}
	longest := padJSON(encodeLegacyRequest(1, "tools/call", newCreateParams("fits")), maxRequestBytes)
	_, _, body := s.postJSON("/mcp", longest)
	assertContains(t, body, "fits")
	session.postMessage(longest)
	assertContains(t, session.readEvent(), "fits")
	assertNotContains(t, env.readStore(), "too long")
}

// beginPost sends a request's headers, and waits until the server starts to read the body.
// sendBody sends the body, and returns the response.
func beginPost(s *httpServer, body string) (sendBody func() string) {
	address, err := url.Parse(s.url)
	requireNoError(s.t, err)
	conn, err := net.Dial("tcp", address.Host)
	requireNoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n", len(body))
	replies := bufio.NewReader(conn)
	line, _ := replies.ReadString('\n')
	assertContains(s.t, line, "100 Continue")
	return func() string {
		fmt.Fprint(conn, body)
		reply, _ := io.ReadAll(replies)
		return string(reply)
	}
}

// The shutdown deadline has a package test with a fake clock.
func TestSIGTERMFinishesCallsAndExitsDespiteOpenStreams(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	s := env.startHTTP()
	session, releaseLock := s.openSSE("2024-11-05"), env.acquireStoreLock()
	sendBlockedBody := beginPost(s, encodeLegacyRequest(1, "tools/call", newCreateParams("waited")))
	sendInFlightBody := beginPost(s, encodeLegacyRequest(1, "tools/call", newCreateParams("in flight")))
	beginPost(s, "never sent")
	session.postMessage(encodeLegacyRequest(1, "tools/call", newCreateParams("waited")))

	defer killAfterTimeout(s.cmd)()
	sendSIGTERM(t, s.cmd)
	assertContains(t, session.readEvent(), "store_busy")
	assertContains(t, sendBlockedBody(), "store_busy")
	releaseLock()
	assertContains(t, sendInFlightBody(), `"title":"in flight"`)
	requireNoError(t, s.cmd.Wait())
	assertContains(t, env.readStore(), "in flight")
	assertNotContains(t, env.readStore(), "waited")
}

func TestStartupMessageShowsAddressesAndTokenWarning(t *testing.T) {
	t.Parallel()
	const warning = "callers from beyond loopback will be rejected"
	captureStartup := func(env *testEnv, flags ...string) (s *httpServer, output string) {
		var stdout strings.Builder
		cmd := env.newCommand(append(flags, "--port", "0")...) // no command: serve is the default
		cmd.Stdout = &stdout
		s = env.startHTTPCommand(cmd)
		s.sendRequest(http.MethodGet, "/health", "") // the start-up message is complete before the first response
		requireNoError(t, cmd.Process.Kill())
		remainder, _ := io.ReadAll(s.stderr)
		_ = cmd.Wait()
		assertEqual(t, "stdout", stdout.String(), "")
		return s, string(remainder)
	}
	env := newTestEnv(t)
	s, output := captureStartup(env)
	assertContains(t, output, "http://127.0.0.1:", s.url+"/board", s.url+"/docs", env.storePath, "todo-context stdio")
	assertNotContains(t, output, warning)
	_, output = captureStartup(env, "--host", "0.0.0.0")
	assertContains(t, output, warning, "TODO_CONTEXT_TOKEN")
	env.variables = []string{"TODO_CONTEXT_TOKEN=s3cret"}
	_, output = captureStartup(env, "--host", "0.0.0.0")
	assertNotContains(t, output, warning, "s3cret")
}

func TestPortInUseErrorNamesThePort(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	port := env.startHTTP().getPort()
	assertContains(t, env.expectCommandFailure("serve", "--port", port), port, "--port")
}
