package server

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// pipeListener accepts unbuffered in-memory connections, which work with synctest's clock.
type pipeListener chan net.Conn

func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func (l pipeListener) Close() error {
	close(l)
	return nil
}

func (l pipeListener) Accept() (net.Conn, error) {
	conn, open := <-l
	if !open {
		return nil, net.ErrClosed
	}
	return conn, nil
}

type httpFixture struct {
	*recordingServer
	t        *testing.T
	listener pipeListener
	shutdown func()
}

func runHTTPTest(t *testing.T, test func(*testing.T, *httpFixture)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		fixture := &httpFixture{newRecordingServer(), t, make(pipeListener), cancel}
		done := make(chan error)
		go func() {
			done <- HTTPServer{MCP: fixture.Server, Pages: http.NotFoundHandler(), Token: "secret"}.Serve(ctx, fixture.listener)
		}()
		test(t, fixture)
		cancel()
		assertEqual(t, "error", <-done, nil)
	})
}

// sendText opens a connection, and waits until the server is blocked.
func (f *httpFixture) sendText(text string) net.Conn {
	client, server := net.Pipe()
	f.t.Cleanup(func() { _ = client.Close() })
	f.listener <- server
	go func() { _, _ = io.WriteString(client, text) }()
	synctest.Wait()
	return client
}

func formatRequest(route, body string, headers ...string) string {
	headers = append(headers, "Host: x", "Authorization: Bearer secret", "Content-Type: application/json", fmt.Sprint("Content-Length: ", len(body)))
	return route + " HTTP/1.1\r\n" + strings.Join(headers, "\r\n") + "\r\n\r\n" + body
}

func readStatus(conn net.Conn) (status int) {
	_, _ = fmt.Fscanf(bufio.NewReader(conn), "HTTP/1.1 %d", &status)
	return status
}

func isOpen(conn net.Conn) bool {
	return conn.SetDeadline(time.Time{}) == nil
}

type sseStream struct {
	*httpFixture
	conn     net.Conn
	scanner  *bufio.Scanner
	endpoint string
}

func (f *httpFixture) openStream() *sseStream {
	conn := f.sendText(formatRequest("GET /sse", ""))
	stream := &sseStream{httpFixture: f, conn: conn, scanner: bufio.NewScanner(conn)}
	stream.endpoint = stream.readData()
	stream.postMessage(formatInitialize("2024-11-05"))
	assertEqual(f.t, "handshake", summarizeOutput(stream.readData()), `"init"`)
	return stream
}

func (s *sseStream) postMessage(message string) (status int) {
	conn := s.sendText(formatRequest("POST "+s.endpoint, message))
	defer conn.Close()
	return readStatus(conn)
}

func (s *sseStream) readData() string {
	for s.scanner.Scan() {
		data, found := strings.CutPrefix(s.scanner.Text(), "data: ")
		if found {
			return data
		}
	}
	return ""
}

func TestSlowOrIdleClientIsDisconnected(t *testing.T) {
	for name, test := range map[string]struct {
		text    string
		reads   bool
		timeout time.Duration
	}{
		"no request":            {"", true, headerTimeout},
		"partial header":        {"GET / HTTP/1.1\r\n", true, headerTimeout},
		"partial body":          {strings.TrimSuffix(formatRequest("POST /mcp", "{}"), "}"), true, transferTimeout},
		"idle":                  {formatRequest("GET /", ""), true, idleTimeout},
		"unread response":       {formatRequest("GET /", ""), false, transferTimeout},
		"unread empty response": {formatRequest("POST /mcp", formatCancellation(1)), false, transferTimeout},
	} {
		runHTTPTest(t, func(t *testing.T, fixture *httpFixture) {
			conn := fixture.sendText(test.text)
			if test.reads {
				go func() { _, _ = io.Copy(io.Discard, conn) }()
			}
			time.Sleep(test.timeout - time.Second)
			assertEqual(t, name+": open before the timeout", isOpen(conn), true)
			time.Sleep(2 * time.Second)
			assertEqual(t, name+": open after the timeout", isOpen(conn), false)
		})
	}
}

func TestDisconnectCancelsCall(t *testing.T) {
	for _, version := range []string{"", "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		runHTTPTest(t, func(t *testing.T, fixture *httpFixture) {
			call := formatCall(1, "block")
			if version == "2026-07-28" {
				call = strings.Replace(call, `"name"`, `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}},"name"`, 1)
			}
			conn := fixture.sendText(formatRequest("POST /mcp", call, "Mcp-Protocol-Version: "+version, "Mcp-Method: tools/call", "Mcp-Name: record"))
			assertEqual(t, version+" before", fixture.getEvents(), "block")
			_ = conn.Close()
			synctest.Wait()
			assertEqual(t, version+" after", fixture.getEvents(), "block cancelled")
		})
	}
}

func TestClosedStreamCancelsCalls(t *testing.T) {
	runHTTPTest(t, func(t *testing.T, fixture *httpFixture) {
		stream := fixture.openStream()
		stream.postMessage(formatCall(1, "block"))
		stream.postMessage(formatCall(2, "queued"))
		_ = stream.conn.Close()
		synctest.Wait()
		assertEqual(t, "events", fixture.getEvents(), "block cancelled")
		assertEqual(t, "status", stream.postMessage(formatPing(3)), http.StatusNotFound)
	})
}

func TestUnreadStreamIsBounded(t *testing.T) {
	runHTTPTest(t, func(t *testing.T, fixture *httpFixture) {
		stream := fixture.openStream()
		acceptedCount := 0
		for acceptedCount <= 2*maxQueuedMessages && stream.postMessage(formatCall(acceptedCount, "a")) == http.StatusAccepted {
			acceptedCount++
		}
		assertEqual(t, "accepted calls", acceptedCount, maxQueuedMessages)
		assertEqual(t, "calls run", fixture.getEvents(), "a")
		synctest.Wait()
		assertEqual(t, "stream is open", isOpen(stream.conn), false)
	})
}

func TestInvalidSSERequests(t *testing.T) {
	runHTTPTest(t, func(t *testing.T, fixture *httpFixture) {
		stream := fixture.openStream()
		route := "POST " + stream.endpoint
		for request, expected := range map[string]int{
			formatRequest(route, "{"): http.StatusBadRequest,
			formatRequest(route, formatPing(1), "Content-Type: text/plain"): http.StatusUnsupportedMediaType,
			formatRequest(route, strings.Repeat(" ", maxRequestBytes+1)):    http.StatusRequestEntityTooLarge,
			formatRequest("DELETE /sse", ""):                                http.StatusMethodNotAllowed,
		} {
			assertEqual(t, "status", readStatus(fixture.sendText(request)), expected)
		}
	})
}

func TestIdleStreamStaysOpenUntilShutdown(t *testing.T) {
	runHTTPTest(t, func(t *testing.T, fixture *httpFixture) {
		stream := fixture.openStream()
		time.Sleep(24 * time.Hour)
		stream.postMessage(formatPing(1))
		assertEqual(t, "response", summarizeOutput(stream.readData()), "1")
		fixture.shutdown()
		time.Sleep(2 * time.Second)
		assertEqual(t, "stream is open", isOpen(stream.conn), false)
	})
}

func TestGetLocalURL(t *testing.T) {
	for host, expected := range map[string]string{"0.0.0.0": "127.0.0.1", "::": "127.0.0.1", "::1": "[::1]", "localhost": "localhost"} {
		assertEqual(t, host, GetLocalURL(host, 8000), "http://"+expected+":8000")
	}
}
