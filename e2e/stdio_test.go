package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func TestStdioWritesNothingWithoutRequest(t *testing.T) {
	t.Parallel()
	p := newTestEnv(t).startRawStdio()
	p.sendLines("", " \t\r", encodeLegacyRequest(nil, "notifications/initialized", nil), `{"jsonrpc":"2.0","id":9,"result":{}}`)
	assertEqual(t, "frames", len(p.closeAndReadFrames()), 0)
}

func TestInvalidLineIsRejectedWithoutClosingConnection(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	p, write := env.startRawStdio(), encodeRequest(1, "tools/call", newCreateParams("rejected"))
	for _, invalid := range []struct {
		name, line, cause string
		code              int64
		readableID        string
	}{
		{"not JSON", "hello", "JSON", jsonrpc.CodeParseError, ""},
		{"not text", "\xff\xfe\x00", "JSON", jsonrpc.CodeParseError, ""},
		{"truncated", write[:len(write)-1], "JSON", jsonrpc.CodeParseError, "1"},
		{"two calls", write + write, "one JSON value", jsonrpc.CodeParseError, "1"},
		{"deep", strings.Repeat("[", 1<<20), "JSON", jsonrpc.CodeParseError, ""},
		{"one byte too long", padJSON(write, maxRequestBytes+1), "4 MiB", jsonrpc.CodeParseError, "1"},
		{"a call after too many spaces", strings.Repeat(" ", 2*maxRequestBytes) + write, "4 MiB", jsonrpc.CodeParseError, "1"},
		{"empty object", "{}", "JSON-RPC", jsonrpc.CodeInvalidRequest, ""},
		{"null", "null", "JSON-RPC", jsonrpc.CodeInvalidRequest, ""},
		{"another version", strings.Replace(write, `"2.0"`, `"1.0"`, 1), "JSON-RPC", jsonrpc.CodeInvalidRequest, "1"},
		{"batch", "[" + write + "]", "batches", jsonrpc.CodeInvalidRequest, ""},
	} {
		p.sendLines(invalid.line, encodeRequest(2, "prompts/list", nil))
		errorFrame, nextFrame := p.readFrame(), p.readFrame()
		assertEqual(t, invalid.name+": error id", string(errorFrame.ID), invalid.readableID)
		assertEqual(t, invalid.name+": next id", string(nextFrame.ID), "2")
		assertEqual(t, invalid.name+": code", errorFrame.Error.Code, invalid.code)
		assertContains(t, errorFrame.Error.Message, invalid.cause)
		assertContains(t, string(nextFrame.Result), "resume")
	}
	assertEqual(t, "frames left", len(p.closeAndReadFrames()), 0)
	assertEqual(t, "projects", env.startStdio().callTool("list_projects", nil).Total, 0)
}

func TestRequestMayHaveBOMOrWhitespace(t *testing.T) {
	t.Parallel()
	p, call := newTestEnv(t).startRawStdio(), encodeRequest(1, "tools/call", newCreateParams("kept"))
	for _, line := range []string{"\uFEFF" + call, call + " ", "\t" + call, call + "\r", padJSON(call, maxRequestBytes) + "\r"} {
		p.sendLines(line)
		assertContains(t, string(p.readFrame().Result), `"title":"kept"`)
	}
}

func TestRequestIDsAreEchoedExactly(t *testing.T) {
	t.Parallel()
	p := newTestEnv(t).startRawStdio()
	for _, id := range []string{`0`, `-1`, `9007199254740993`, `""`, `"a \"b\"\n日本"`} {
		p.sendLines(encodeRequest(json.RawMessage(id), "tools/list", nil))
		assertEqual(t, "id", string(p.readFrame().ID), id)
	}
}

func TestPipelinedCallsRunInOrder(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	lines, ids := []string{encodeInitialize("2025-06-18"), encodeLegacyRequest(nil, "notifications/initialized", nil)}, []string{}
	for i := range 50 {
		lines, ids = append(lines, encodeLegacyRequest(i, "tools/call", newCreateParams(strconv.Itoa(i)))), append(ids, strconv.Itoa(i))
	}
	// A read takes no lock, so it is the most likely call to be reordered.
	lines = append(lines, encodeLegacyRequest("read", "tools/call", args{"name": "list_projects"}))
	p := env.startRawStdio()
	_, err := io.WriteString(p.stdin, strings.Join(lines, "\n")) // the last line has no newline
	requireNoError(t, err)
	frames := p.closeAndReadFrames()
	assertEqual(t, "response ids", getFrameIDs(frames), slices.Concat([]string{`"hello"`}, ids, []string{`"read"`}))
	assertContains(t, string(frames[len(frames)-1].Result), `"open_todos":50`)
	assertEqual(t, "todos", env.startStdio().callTool("list_todos", nil).Todos.getTexts(), ids)
}

func TestPipelinedCallsMayShareAnID(t *testing.T) {
	t.Parallel()
	p := newTestEnv(t).startRawStdio()
	p.sendLines(encodeRequest(7, "tools/call", newCreateParams("a")), encodeLegacyRequest(7, "ping", nil), encodeRequest(7, "tools/call", newCreateParams("b")))
	assertEqual(t, "response ids", getFrameIDs(p.closeAndReadFrames()), []string{"7", "7", "7"})
}

// startBlockedCall leaves call 1 waiting for the lock. The response to a later ping shows that it has started.
func startBlockedCall(env *testEnv) (p *rawStdioServer, releaseLock func()) {
	p, releaseLock = env.startRawStdio(), env.acquireStoreLock()
	p.sendLines(encodeRequest(1, "tools/call", newCreateParams("waited")), encodeLegacyRequest(2, "ping", nil))
	assertEqual(env.t, "first response id", string(p.readFrame().ID), "2")
	return p, releaseLock
}

func TestEOFWaitsForInFlightCall(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	p, releaseLock := startBlockedCall(env)
	requireNoError(t, p.stdin.Close())
	releaseLock()
	assertEqual(t, "response ids", getFrameIDs(p.readRemainingFrames()), []string{"1"})
	assertContains(t, env.readStore(), "waited")
}

func TestCancelledCallHasNoResponseAndNoWrite(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	p, releaseLock := startBlockedCall(env)
	encodeCancel := func(id int) string { return encodeLegacyRequest(nil, "notifications/cancelled", args{"requestId": id}) }
	p.sendLines(encodeCancel(99), encodeCancel(2), encodeCancel(1), encodeRequest(3, "tools/list", nil))
	assertEqual(t, "next response id", string(p.readFrame().ID), "3")
	releaseLock()
	p.sendLines(encodeRequest(1, "tools/call", newCreateParams("later")))
	assertEqual(t, "last response ids", getFrameIDs(p.closeAndReadFrames()), []string{"1"})
	assertNotContains(t, env.readStore(), "waited")
}

func TestSubscriptionBlocksNeitherCallsNorExit(t *testing.T) {
	t.Parallel()
	p := newTestEnv(t).startRawStdio()
	p.sendLines(encodeRequest(1, "subscriptions/listen", args{"notifications": args{
		"toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true, "resourceSubscriptions": []string{"todo://projects"},
	}}), encodeRequest(2, "tools/list", nil))
	assertEqual(t, "first frame", p.readFrame().Method, "notifications/subscriptions/acknowledged")
	assertEqual(t, "response ids", getFrameIDs(p.closeAndReadFrames()), []string{"1", "2"})
}

func TestOversizedLineIsNotBuffered(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	const lineMiB = 512
	p, mebibyte := newTestEnv(t).startRawStdio(), bytes.Repeat([]byte("x"), 1<<20)
	for range lineMiB {
		_, err := p.stdin.Write(mebibyte)
		requireNoError(t, err)
	}
	p.sendLines("")
	assertContains(t, p.readFrame().Error.Message, "4 MiB")
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	requireNoError(t, err)
	peakKiB, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	requireNoError(t, err)
	if peakKiB>>10 > lineMiB/2 { // allows for the race detector's shadow memory
		t.Fatalf("a line of %d MiB raised peak memory to %d MiB", lineMiB, peakKiB>>10)
	}
}

func TestStdioFailsBlockedCallOnSIGTERM(t *testing.T) {
	t.Parallel()
	p, _ := startBlockedCall(newTestEnv(t))
	sendSIGTERM(t, p.cmd)
	frames := p.readRemainingFrames()
	assertEqual(t, "response ids", getFrameIDs(frames), []string{"1"})
	assertContains(t, string(frames[0].Result), "store_busy", `"isError":true`)
}

func TestStdioExitsOnSIGTERMWithBlockedStdout(t *testing.T) {
	t.Parallel()
	p := newTestEnv(t).generateStore(2000).startRawStdio()
	p.sendLines(encodeRequest(1, "resources/read", args{"uri": "todo://projects/app/full"})) // exceeds the pipe buffer
	defer killAfterTimeout(p.cmd)()
	_, err := p.stdout.Peek(1)
	requireNoError(t, err)
	sendSIGTERM(t, p.cmd)
	requireNoError(t, p.cmd.Wait())
}

func TestStdioExitsOnStdoutWriteError(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).writeStore("{}")
	readOnly, err := os.Open(env.storePath)
	requireNoError(t, err)
	defer readOnly.Close()
	var stderr strings.Builder
	cmd := env.newCommand("stdio")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(strings.Repeat(encodeRequest(1, "tools/list", nil)+"\n", 50)), readOnly, &stderr
	requireNoError(t, cmd.Start())
	defer killAfterTimeout(cmd)()
	_ = cmd.Wait()
	assertEqual(t, "exit code", cmd.ProcessState.ExitCode(), 1)
	assertContains(t, stderr.String(), "write")
}

// After any input, stdout holds only valid frames and the next request gets a response.
func FuzzStdioLines(f *testing.F) {
	for _, seed := range []string{
		"", "{}", "[]", "\uFEFF", "\r", "\x00\xff", `{"jsonrpc":"2.0","id":1}`, `{"jsonrpc":"2.0","id":1.5e300,"method":"ping"} `,
		`{"jsonrpc":"2.0","id":[],"method":"ping"}`, `{"jsonrpc":"2.0","id":null,"method":"tools/call"}`, "{\"jsonrpc\":\"2.0\",\"id\":\"\xff\",\"method\":\"\"}",
		encodeInitialize("2024-11-05") + "\n" + `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":null}`,
		encodeInitialize("2025-11-25") + "\n" + `{"jsonrpc":"2.0","id":1,"method":"resources/read"}`,
		encodeLegacyRequest(1, "notifications/cancelled", args{"requestId": 1}),
		encodeLegacyRequest(1, "notifications/initialized", nil),
		encodeRequest(1, "tools/call", args{"name": "list_projects", "arguments": []int{1}}),
		encodeRequest(1, "tools/list", nil) + "\n" + encodeLegacyRequest(nil, "notifications/cancelled", args{"requestId": 1}),
		encodeRequest(1, "resources/read", args{"uri": "todo://projects/%zz/todos//attachments/"}),
		encodeRequest(1, "prompts/get", args{"name": "work_on"}),
		encodeRequest(1, "subscriptions/listen", args{"notifications": args{"toolsListChanged": true}}),
		encodeRequest(1, "server/discover", nil),
	} {
		f.Add(seed)
	}
	sharedEnv := newTestEnv(f)
	f.Fuzz(func(t *testing.T, lines string) {
		// Each input gets its own process, since a line can change the session's state.
		p := sharedEnv.withTest(t).startRawStdio("--read-only")
		go func() {
			_, _ = io.WriteString(p.stdin, lines+"\n"+encodeRequest("last", "prompts/list", nil)) // a failure shows as a missing response
			_ = p.stdin.Close()
		}()
		var last rpcFrame
		for _, frame := range p.readRemainingFrames() {
			assertNotContains(t, frame.Error.Message, "internal error in")
			last = frame
		}
		assertEqual(t, "last response id", string(last.ID), `"last"`)
		assertContains(t, string(last.Result), "resume")
	})
}
