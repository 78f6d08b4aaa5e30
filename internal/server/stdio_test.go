package server

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// stdioClient drives ServeStdio inside a synctest bubble.
type stdioClient struct {
	*recordingServer
	input    *io.PipeWriter
	shutdown context.CancelFunc
	done     chan error

	outputMutex sync.Mutex
	output      bytes.Buffer
}

func runStdioTest(t *testing.T, version string, test func(*testing.T, *stdioClient)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		reader, writer := io.Pipe()
		defer writer.Close()
		client := &stdioClient{recordingServer: newRecordingServer(), input: writer, shutdown: cancel, done: make(chan error, 1)}
		go func() { client.done <- ServeStdio(ctx, client.Server, reader, client) }()
		assertEqual(t, "handshake", client.sendLines(formatInitialize(version)), `"init"`)
		test(t, client)
	})
}

func (c *stdioClient) Write(data []byte) (int, error) {
	c.outputMutex.Lock()
	defer c.outputMutex.Unlock()
	return c.output.Write(data)
}

// sendLines waits until the server is blocked, and summarizes its new output.
func (c *stdioClient) sendLines(lines ...string) string {
	_, _ = io.WriteString(c.input, strings.Join(lines, "\n")+"\n")
	return c.readOutput()
}

func (c *stdioClient) readOutput() string {
	synctest.Wait()
	c.outputMutex.Lock()
	defer c.outputMutex.Unlock()
	defer c.output.Reset()
	return summarizeOutput(c.output.String())
}

// summarizeOutput gives "ID" for a result, "ID:CODE" for an error, and brackets for a batch.
func summarizeOutput(output string) string {
	var summaries []string
	for line := range strings.Lines(output) {
		var batch []jsontext.Value
		var response struct {
			ID    jsontext.Value `json:"id"`
			Error *jsonrpc.Error `json:"error"`
		}
		switch {
		case json.Unmarshal([]byte(line), &batch) == nil:
			var elements strings.Builder
			for _, element := range batch {
				fmt.Fprintf(&elements, "%s\n", element)
			}
			summaries = append(summaries, "["+summarizeOutput(elements.String())+"]")
		case json.Unmarshal([]byte(line), &response) != nil:
			summaries = append(summaries, "invalid "+line)
		case response.Error != nil:
			summaries = append(summaries, fmt.Sprintf("%s:%d", string(response.ID), response.Error.Code))
		default:
			summaries = append(summaries, string(response.ID))
		}
	}
	return strings.Join(summaries, " ")
}

func formatBatch(messages ...string) string {
	return "[" + strings.Join(messages, ",") + "]"
}

func TestStdioKeepsReadingWhileCallsAreQueued(t *testing.T) {
	runStdioTest(t, "2025-06-18", func(t *testing.T, client *stdioClient) {
		assertEqual(t, "ping", client.sendLines(formatCall(1, "block"), formatCall(2, "a"), formatCall(3, "b"), formatCall(4, "c"), formatPing(5)), "5")
		assertEqual(t, "after cancelling", client.sendLines(formatCancellation(3), formatCancellation(99), formatPing(6)), "6")
		_ = client.input.Close()
		close(client.release)
		assertEqual(t, "error", <-client.done, nil)
		assertEqual(t, "responses", client.readOutput(), "1 2 4")
		assertEqual(t, "events", client.getEvents(), "block released a c")
	})
}

func TestStdioCancelsRunningCall(t *testing.T) {
	runStdioTest(t, "2025-06-18", func(t *testing.T, client *stdioClient) {
		client.sendLines(formatCall(1, "block"), formatCall(2, "a"))
		assertEqual(t, "responses", client.sendLines(formatCancellation(1), formatCall(1, "b"), formatCall(1, "c")), "2 1 1")
		assertEqual(t, "events", client.getEvents(), "block cancelled a b c")
	})
}

func TestStdioQueueIsBoundedAndLosesNoCall(t *testing.T) {
	for paddingBytes, limit := range map[int]int{0: maxQueuedMessages, maxQueuedBytes / 8: 8} {
		runStdioTest(t, "2025-06-18", func(t *testing.T, client *stdioClient) {
			client.sendLines(formatCall(0, "block"))
			line := "{" + strings.Repeat(" ", paddingBytes) + formatCall(1, "a")[1:] + "\n"
			var sentCount atomic.Int64
			go func() {
				for range limit + 2 {
					_, _ = io.WriteString(client.input, line)
					sentCount.Add(1)
				}
			}()
			synctest.Wait()
			assertEqual(t, "lines read", int(sentCount.Load()), limit)
			close(client.release)
			assertEqual(t, "responses", client.readOutput(), "0"+strings.Repeat(" 1", limit+2))
		})
	}
}

func TestStdioShutdownRejectsQueuedCalls(t *testing.T) {
	runStdioTest(t, "2025-06-18", func(t *testing.T, client *stdioClient) {
		client.sendLines(formatCall(1, "block"), formatCall(2, "a"))
		client.shutdown()
		assertEqual(t, "queued call", client.readOutput(), "2:-32603")
		close(client.release)
		assertEqual(t, "error", <-client.done, nil)
		assertEqual(t, "running call", client.readOutput(), "1")
		assertEqual(t, "events", client.getEvents(), "block released")
	})
}

func TestStdioBatches(t *testing.T) {
	runStdioTest(t, batchProtocolVersion, func(t *testing.T, client *stdioClient) {
		const notification = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
		assertEqual(t, "calls", client.sendLines(formatBatch(formatCall(1, "a"), notification, formatCall(2, "b"))), "[1 2]")
		assertEqual(t, "invalid elements", client.sendLines(formatBatch("7", `{"id":3}`, formatPing(4))), "[:-32600 3:-32600 4]")
		assertEqual(t, "only notifications", client.sendLines(formatBatch(notification)), "")
		assertEqual(t, "empty", client.sendLines("[]"), ":-32600")
		assertEqual(t, "too long", client.sendLines(formatBatch(strings.Repeat("1,", maxBatchMessages)+formatCall(1, "x"))), ":-32600")
		assertEqual(t, "ping", client.sendLines(formatBatch(formatCall(5, "block"), formatCall(6, "x"), formatCall(7, "c")), formatPing(8)), "8")
		assertEqual(t, "all cancelled", client.sendLines(formatBatch(formatCall(9, "x"), formatCancellation(9))), "")
		assertEqual(t, "some cancelled", client.sendLines(formatBatch(formatCancellation(6), formatCancellation(5))), "[7]")
		assertEqual(t, "events", client.getEvents(), "a b block cancelled c")
	})
}

func TestStdioBatchFollowsPipelinedInitialize(t *testing.T) {
	for version, expected := range map[string]string{"2024-11-05": ":-32600", "2025-03-26": "[1]", "2025-06-18": ":-32600"} {
		var output strings.Builder
		input := strings.NewReader(formatInitialize(version) + "\n" + formatBatch(formatPing(1)))
		assertEqual(t, "error", ServeStdio(t.Context(), newRecordingServer().Server, input, &output), nil)
		assertEqual(t, version, summarizeOutput(output.String()), `"init" `+expected)
	}
}

func TestStdioInvalidLines(t *testing.T) {
	runStdioTest(t, "2025-06-18", func(t *testing.T, client *stdioClient) {
		oversized := `"params":"` + strings.Repeat("x", maxRequestBytes+1000) + `"`
		for _, test := range []struct{ name, line, expected string }{
			{"blank", " \t\r", ""},
			{"byte-order mark", "\uFEFF" + formatPing(1) + " \r", "1"},
			{"not JSON", "hello", ":-32700"},
			{"two values", formatPing(1) + formatPing(2), "1:-32700"},
			{"truncated after the id", `{"id":12,"method":"pi`, "12:-32700"},
			{"truncated in the id", `{"id":12`, ":-32700"},
			{"no id", "{}", ":-32600"},
			{"object id", `{"id":{"id":1}}`, ":-32600"},
			{"integer id", `{"params":{"id":1},"id":9007199254740993}`, "9007199254740993:-32600"},
			{"string id", `{"jsonrpc":"2.0","id":"a","method":5}`, `"a":-32600`},
			{"oversized, id first", `{"id":1,` + oversized + `}`, "1:-32700"},
			{"oversized, id last", `{` + oversized + `,"id":2}`, "2:-32700"},
			{"oversized, nested id", `{` + oversized + `,"other":{"id":3}}`, ":-32700"},
		} {
			assertEqual(t, test.name, client.sendLines(test.line), test.expected)
		}
		assertEqual(t, "next call", client.sendLines(formatCall(1, "a")), "1")
	})
}

func TestStdioReturnsOutputError(t *testing.T) {
	for _, line := range []string{formatPing(1), "invalid"} {
		reader, writer := io.Pipe()
		_ = reader.Close()
		err := ServeStdio(t.Context(), newRecordingServer().Server, strings.NewReader(strings.Repeat(line+"\n", 50)), writer)
		assertEqual(t, fmt.Sprint(err), errors.Is(err, io.ErrClosedPipe), true)
	}
}

func TestStdioShutdownTimesOutOnBlockedOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		reader, writer := io.Pipe()
		defer reader.Close()
		go func() {
			synctest.Wait()
			cancel()
		}()
		assertEqual(t, "error", ServeStdio(ctx, newRecordingServer().Server, strings.NewReader(formatPing(1)), writer), nil)
	})
}

func BenchmarkEncodeResponse10KB(b *testing.B) {
	id, _ := jsonrpc.MakeID("1")
	response := &jsonrpc.Response{ID: id, Result: []byte("[" + strings.Repeat(`{"id":"a3f09c1e","title":"Rotate the signing keys"},`, 200) + "0]")}
	b.Run("appendMessage", func(b *testing.B) {
		var frame []byte
		for b.Loop() {
			frame, _ = appendMessage(frame[:0], response)
		}
	})
	b.Run("EncodeMessage", func(b *testing.B) {
		for b.Loop() {
			_, _ = jsonrpc.EncodeMessage(response)
		}
	})
}
