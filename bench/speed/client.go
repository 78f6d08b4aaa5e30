package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"todo-context/bench/sample"
)

type args map[string]any

// addProject returns arguments with project_name set to the first generated project.
func addProject(arguments args) args {
	merged := args{"project_name": sample.Name}
	maps.Copy(merged, arguments)
	return merged
}

// client sends raw JSON-RPC, so that durations include no client library.
type client struct {
	cmd       *exec.Cmd
	url       string // empty over stdio
	roundTrip func(request []byte) (response []byte)
}

func startStdio(cmd *exec.Cmd) *client {
	stdin, stdout := mustGet(cmd.StdinPipe()), bufio.NewReaderSize(mustGet(cmd.StdoutPipe()), 1<<20)
	exitOnError(cmd.Start())
	c := &client{cmd: cmd, roundTrip: func(request []byte) []byte {
		mustGet(stdin.Write(append(request, '\n')))
		return mustGet(stdout.ReadBytes('\n'))
	}}
	c.roundTrip(encodeRequest("initialize", args{"protocolVersion": "2025-06-18", "capabilities": args{}, "clientInfo": args{"name": "speed", "version": "1"}}))
	mustGet(io.WriteString(stdin, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"))
	return c
}

func startHTTP(cmd *exec.Cmd) *client {
	stderr := bufio.NewScanner(mustGet(cmd.StderrPipe()))
	exitOnError(cmd.Start())
	c := &client{cmd: cmd}
	for c.url == "" && stderr.Scan() {
		c.url = regexp.MustCompile(`http://[\d.:]+`).FindString(stderr.Text())
	}
	c.roundTrip = func(request []byte) []byte {
		return readBody(http.Post(c.url+"/mcp", "application/json", bytes.NewReader(request))) //nolint:bodyclose // readBody closes it.
	}
	return c
}

func readBody(response *http.Response, err error) []byte {
	exitOnError(err)
	content := mustGet(io.ReadAll(response.Body))
	exitOnError(response.Body.Close())
	if response.StatusCode != http.StatusOK {
		log.Fatalf("status %s: %.500s", response.Status, content)
	}
	return content
}

func encodeRequest(method string, params args) []byte {
	return mustGet(json.Marshal(args{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
}

func encodeToolCall(tool string, arguments args) []byte {
	return encodeRequest("tools/call", args{"name": tool, "arguments": arguments})
}

// requireSuccess exits unless response is a successful tool result.
func requireSuccess(tool string, response []byte) {
	if !bytes.Contains(response, []byte(`"structuredContent"`)) || bytes.Contains(response, []byte(`"isError":true`)) {
		log.Fatalf("%s failed: %.500s", tool, response)
	}
}

// callTool makes an unmeasured call that must succeed.
func (c *client) callTool(tool string, arguments args) {
	requireSuccess(tool, c.roundTrip(encodeToolCall(tool, arguments)))
}

func parseTodoID(response []byte) string {
	var parsed struct {
		Result struct {
			StructuredContent struct{ Todo struct{ ID string } }
		}
	}
	exitOnError(json.Unmarshal(response, &parsed))
	return parsed.Result.StructuredContent.Todo.ID
}

// recordCreate measures create_todo, then deletes the todo so that the store keeps its size.
func (m *measurements) recordCreate(name string, c *client, arguments args) {
	response := m.recordCall(name, c, "create_todo", addProject(arguments))
	c.callTool("delete_todo", addProject(args{"todo_id": parseTodoID(response)}))
}

// getPeakMegabytes returns the server's peak resident memory, or 0 on a system without /proc.
func (c *client) getPeakMegabytes() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.cmd.Process.Pid))
	_, value, _ := strings.Cut(string(status), "VmHWM:")
	value, _, _ = strings.Cut(value, "kB")
	kilobytes, _ := strconv.ParseFloat(strings.TrimSpace(value), 64)
	return kilobytes / 1024
}

func (c *client) stopServer() {
	exitOnError(c.cmd.Process.Kill())
	_ = c.cmd.Wait() // its error only reports the kill
}
