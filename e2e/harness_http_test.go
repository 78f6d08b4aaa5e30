package e2e

import (
	"bufio"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// httpServer is a running serve process.
type httpServer struct {
	t      testHandle
	url    string // without a trailing slash
	cmd    *exec.Cmd
	stderr *bufio.Reader // positioned after the line with the MCP address
}

// startHTTP starts a server on a free port.
func (env *testEnv) startHTTP(flags ...string) *httpServer {
	env.t.Helper()
	return env.startHTTPCommand(env.newCommand(append([]string{"serve", "--port", "0"}, flags...)...))
}

// startHTTPCommand starts cmd, and waits until it prints its address.
func (env *testEnv) startHTTPCommand(cmd *exec.Cmd) *httpServer {
	env.t.Helper()
	pipe, err := cmd.StderrPipe()
	requireNoError(env.t, err)
	startProcess(env.t, cmd)
	s := &httpServer{t: env.t, cmd: cmd, stderr: bufio.NewReader(pipe)}
	output := ""
	for s.url == "" {
		line, err := s.stderr.ReadString('\n')
		output += line
		if err != nil {
			env.t.Fatalf("server did not start: %s", output)
		}
		fields := strings.Fields(line)
		if len(fields) > 1 && fields[0] == "MCP" {
			s.url = strings.TrimSuffix(fields[1], "/mcp")
		}
	}
	return s
}

// withTest returns a copy that reports failures to t.
func (s httpServer) withTest(t testHandle) *httpServer {
	s.t = t
	return &s
}

func (s *httpServer) getPort() string { return s.url[strings.LastIndex(s.url, ":")+1:] }

// connectClient connects the SDK's client over Streamable HTTP.
func (s *httpServer) connectClient() *mcpClient {
	s.t.Helper()
	return connectTransport(s.t, &mcp.StreamableClientTransport{Endpoint: s.url + "/mcp", MaxRetries: -1})
}

// sendRequest sends one HTTP request and follows no redirect. headers alternates names and values.
func (s *httpServer) sendRequest(method, path, body string, headers ...string) (status int, header http.Header, responseBody string) {
	s.t.Helper()
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	requireNoError(s.t, err)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(request)
	requireNoError(s.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	requireNoError(s.t, err)
	return response.StatusCode, response.Header, string(content)
}

func (s *httpServer) postJSON(path, body string, headers ...string) (status int, header http.Header, responseBody string) {
	s.t.Helper()
	return s.sendRequest(http.MethodPost, path, body, append([]string{"Content-Type", "application/json"}, headers...)...)
}

// waitForHealth polls /health, which reuses a result for one second, until its
// whole response is the one for expected: "ok" or an error code.
func (s *httpServer) waitForHealth(expected string) {
	s.t.Helper()
	expectedStatus, expectedBody := http.StatusServiceUnavailable, `{"code":"`+expected+`","status":"error"}`
	if expected == "ok" {
		expectedStatus, expectedBody = http.StatusOK, `{"status":"ok"}`
	}
	deadline := time.Now().Add(hangTimeout)
	for {
		status, _, body := s.sendRequest(http.MethodGet, "/health", "")
		if status == expectedStatus && strings.TrimSpace(body) == expectedBody {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("GET /health: got %d %s, expected %d %s", status, body, expectedStatus, expectedBody)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// getPage returns the body of a GET request that must have status 200.
func (s *httpServer) getPage(path string) string {
	s.t.Helper()
	status, _, page := s.sendRequest(http.MethodGet, path, "")
	if status != http.StatusOK {
		s.t.Fatalf("GET %s: status %d, expected 200\n%.3000s", path, status, page)
	}
	return page
}

// postForm submits a form as a browser without JavaScript does. fields alternates names and values.
func (s *httpServer) postForm(path string, fields ...string) (status int, body string) {
	s.t.Helper()
	form := url.Values{}
	for pair := range slices.Chunk(fields, 2) {
		form.Add(pair[0], pair[1])
	}
	status, _, body = s.sendRequest(http.MethodPost, path, form.Encode(), "Content-Type", "application/x-www-form-urlencoded", "Origin", s.url)
	return status, body
}

// submitBoardAction submits a board form for the project "app" that must succeed.
func (s *httpServer) submitBoardAction(action string, fields ...string) {
	s.t.Helper()
	status, body := s.postForm("/board/"+action+"?project_name=app", fields...)
	if status != http.StatusSeeOther {
		s.t.Fatalf("%s %.200q: status %d, expected 303: %s", action, fields, status, body)
	}
}
