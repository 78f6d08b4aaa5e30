package main

import (
	"net/http"
	"os/exec"
	"strings"

	"todo-context/bench/sample"
)

// measureEveryCall measures each tool over both transports, the board, and the commands.
func (b benchmark) measureEveryCall(output *table) {
	newServerCommand := func(arguments ...string) *exec.Cmd {
		return exec.Command(*binaryPath, append(arguments, "--data", b.writeFile("data.json", b.WriteStore), "--workflow", "--agent", "ana")...)
	}
	var overStdio, overHTTP, other measurements
	server := startStdio(newServerCommand("stdio"))
	b.measureTools(server, &overStdio)
	writer := startStdio(exec.Command(*binaryPath, server.cmd.Args[1:]...))
	for range max(5, b.getRoundCount()/4) {
		writer.callTool("append_context_note", addProject(args{"note": b.Words(30)}))
		other.recordCall("summary after another process wrote", server, "get_project_summary", addProject(nil))
	}
	other.recordCall("a process's first search", writer, "get_project_summary", addProject(args{"query": b.Query()}))
	writer.stopServer()
	server.stopServer()

	server = startHTTP(newServerCommand("serve", "--port", "0"))
	b.measureTools(server, &overHTTP)
	for range max(5, b.getRoundCount()/4) {
		other.recordDuration("`/board`", func() { readBody(http.Get(server.url + "/board?project=" + sample.Name)) }) //nolint:bodyclose // readBody closes it.
	}
	server.stopServer()

	storePath := b.writeFile("data.json", b.WriteStore)
	for range max(5, b.getRoundCount()/10) {
		for _, line := range []string{"add " + b.Words(5), "note " + b.Words(30), "summary", "list", "search " + b.Query(), "export"} {
			arguments := strings.Fields(line)
			cmd := exec.Command(*binaryPath, append(arguments, "--data", storePath, "-p", sample.Name)...)
			other.recordDuration("command `"+arguments[0]+"`", func() { mustGet(cmd.Output()) })
		}
	}

	for _, name := range overStdio.names {
		output.addCell(name, formatNumber(overStdio.getMedian(name))+" / "+formatNumber(overHTTP.getMedian(name)))
	}
	for _, name := range other.names {
		output.addCell(name, formatNumber(other.getMedian(name)))
	}
}

// measureTools repeats a todo's lifecycle, from creation to deletion.
func (b benchmark) measureTools(c *client, results *measurements) {
	recordTool := func(tool string, arguments args) []byte {
		return results.recordCall("`"+tool+"`", c, tool, addProject(arguments))
	}
	for range max(5, b.getRoundCount()/8) { // few rounds, since each adds notes to the store
		id := parseTodoID(recordTool("create_todo", args{"title": b.Words(5), "description": b.Words(12), "priority": "low"}))
		recordTool("get_project_summary", nil)
		results.recordCall("search", c, "get_project_summary", addProject(args{"query": b.Query() + " " + b.Query()}))
		recordTool("list_todos", nil)
		results.recordCall("`list_projects`", c, "list_projects", args{})
		recordTool("append_context_note", args{"note": b.Words(30), "tags": []string{"kind:decision"}})
		recordTool("update_todo", args{"todo_id": id, "priority": "high"}) // a change from low, so it writes
		recordTool("claim_todo", args{"todo_id": id})
		recordTool("advance_todo", args{"todo_id": id, "to": "build", "note": b.Words(12)})
		recordTool("complete_todo", args{"todo_id": id})
		recordTool("delete_todo", args{"todo_id": id})
	}
}
