package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	maxRequestBytes = 4 << 20
	latestProtocol  = "2026-07-28"
)

// encodeRequest encodes a request in the latest protocol version, which needs no handshake.
func encodeRequest(id any, method string, params args) string {
	return encodeLegacyRequest(id, method, mergeArgs(args{"_meta": args{
		"io.modelcontextprotocol/protocolVersion": latestProtocol, "io.modelcontextprotocol/clientCapabilities": args{},
	}}, params))
}

// encodeLegacyRequest encodes a request in the older protocol versions, or a notification if id is nil.
func encodeLegacyRequest(id any, method string, params args) string {
	message := args{"jsonrpc": "2.0", "id": id, "method": method, "params": mergeArgs(args{}, params)}
	if id == nil {
		delete(message, "id")
	}
	line, err := json.Marshal(message)
	if err != nil {
		panic(err)
	}
	return string(line)
}

func encodeInitialize(version string) string {
	return encodeLegacyRequest("hello", "initialize", args{"protocolVersion": version, "capabilities": args{}, "clientInfo": args{"name": "test", "version": "1"}})
}

func newCreateParams(title string) args {
	return args{"name": "create_todo", "arguments": args{"project_name": "app", "title": title}}
}

// padJSON pads a JSON object with spaces to exactly size bytes.
func padJSON(object string, size int) string {
	return "{" + strings.Repeat(" ", size-len(object)) + object[1:]
}

// rpcFrame is one JSON-RPC message from the server.
type rpcFrame struct {
	JSONRPC, Method string
	ID, Result      json.RawMessage
	Error           jsonrpc.Error
}

func parseRPCFrame(t testHandle, line string) (frame rpcFrame) {
	t.Helper()
	err := json.Unmarshal([]byte(line), &frame)
	if err != nil || frame.JSONRPC != "2.0" || frame.Method == "" && (frame.Result == nil) == (frame.Error.Message == "") {
		t.Fatalf("invalid JSON-RPC frame (%v): %.500q", err, line)
	}
	return frame
}

// getFrameIDs returns each frame's id as JSON text, or "" if it has none.
func getFrameIDs(frames []rpcFrame) (ids []string) {
	for _, frame := range frames {
		ids = append(ids, string(frame.ID))
	}
	return ids
}

// rawStdioServer is a stdio server with which a test exchanges raw lines.
type rawStdioServer struct {
	t      testHandle
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
}

func (env *testEnv) startRawStdio(flags ...string) *rawStdioServer {
	env.t.Helper()
	cmd := env.newCommand(append([]string{"stdio"}, flags...)...)
	cmd.Stderr = os.Stderr
	stdin, err := cmd.StdinPipe()
	requireNoError(env.t, err)
	stdout, err := cmd.StdoutPipe()
	requireNoError(env.t, err)
	startProcess(env.t, cmd)
	return &rawStdioServer{t: env.t, cmd: cmd, stdin: stdin, stdout: bufio.NewReader(stdout)}
}

// withTest returns a copy that reports failures to t.
func (p rawStdioServer) withTest(t testHandle) *rawStdioServer {
	p.t = t
	return &p
}

func (p *rawStdioServer) sendLines(lines ...string) {
	p.t.Helper()
	_, err := io.WriteString(p.stdin, strings.Join(lines, "\n")+"\n")
	requireNoError(p.t, err)
}

func (p *rawStdioServer) readFrame() rpcFrame {
	p.t.Helper()
	defer killAfterTimeout(p.cmd)()
	line, err := p.stdout.ReadString('\n')
	requireNoError(p.t, err)
	return parseRPCFrame(p.t, line)
}

// closeAndReadFrames closes stdin, then calls readRemainingFrames.
func (p *rawStdioServer) closeAndReadFrames() []rpcFrame {
	p.t.Helper()
	requireNoError(p.t, p.stdin.Close())
	return p.readRemainingFrames()
}

// readRemainingFrames reads stdout to its end, and requires exit code 0.
func (p *rawStdioServer) readRemainingFrames() (frames []rpcFrame) {
	p.t.Helper()
	defer killAfterTimeout(p.cmd)()
	output, err := io.ReadAll(p.stdout)
	requireNoError(p.t, err)
	requireNoError(p.t, p.cmd.Wait())
	for line := range strings.Lines(string(output)) {
		frames = append(frames, parseRPCFrame(p.t, line))
	}
	return frames
}

// sseSession is an initialized session of the legacy HTTP+SSE transport.
type sseSession struct {
	*httpServer
	events   *bufio.Reader
	endpoint string
}

func (s *httpServer) openSSE(version string) *sseSession {
	s.t.Helper()
	response, err := http.Get(s.url + "/sse") //nolint:bodyclose // Cleanup closes it.
	requireNoError(s.t, err)
	s.t.Cleanup(func() { _ = response.Body.Close() })
	session := &sseSession{httpServer: s, events: bufio.NewReader(response.Body)}
	session.endpoint = session.readEvent()
	session.postMessage(encodeInitialize(version))
	assertContains(s.t, session.readEvent(), version)
	return session
}

func (s *sseSession) postMessage(message string) {
	s.t.Helper()
	status, _, _ := s.postJSON(s.endpoint, message)
	assertEqual(s.t, "status", status, http.StatusAccepted)
}

// readEvent returns the data field of the next event.
func (s *sseSession) readEvent() string {
	s.t.Helper()
	defer killAfterTimeout(s.cmd)()
	for {
		line, err := s.events.ReadString('\n')
		requireNoError(s.t, err)
		data, ok := strings.CutPrefix(line, "data: ")
		if ok {
			return strings.TrimSpace(data)
		}
	}
}
