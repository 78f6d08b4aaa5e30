package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
)

// subject is one of the two compared binaries, with its own copy of the store.
type subject struct {
	measurements
	binaryPath, storePath string
	server, writer        *client // long-lived processes
}

func (b benchmark) newSubject(binaryPath string) *subject {
	return &subject{binaryPath: binaryPath, storePath: b.writeFile("data.json", b.WriteStore)}
}

func (s *subject) startServer() *client {
	return startStdio(exec.Command(s.binaryPath, "stdio", "--workflow", "--data", s.storePath))
}

// recordLaunch measures from process start to the first get_project_summary response.
func (s *subject) recordLaunch(name string, arguments args) (c *client) {
	s.recordDuration(name, func() {
		c = s.startServer()
		c.callTool("get_project_summary", arguments)
	})
	return c
}

// compareWithBaseline measures both binaries over stdio. In each round both get
// the same calls, and they alternate in going first.
func (b benchmark) compareWithBaseline(output *table) {
	current, baseline := b.newSubject(*binaryPath), b.newSubject(*baselinePath)
	subjects := []*subject{current, baseline}
	runRounds := func(roundCount int, measure func(s *subject, text string, search args)) {
		for round := range roundCount {
			// The round number makes text differ from the previous round's.
			text, search := fmt.Sprint(b.Words(8), " ", round), addProject(args{"query": b.Query()})
			for _, s := range subjects {
				measure(s, text, search)
			}
			slices.Reverse(subjects)
		}
	}
	summary, roundCount := addProject(nil), b.getRoundCount()

	runRounds(max(15, roundCount/4), func(s *subject, _ string, search args) {
		s.recordLaunch("launch to a search", search).stopServer()
		c := s.recordLaunch("launch to a summary", summary)
		c.callTool("get_project_summary", search)
		s.addSample("peak memory, MB", c.getPeakMegabytes())
		c.stopServer()
	})

	for _, s := range subjects {
		s.server, s.writer = s.startServer(), s.startServer()
		defer s.server.stopServer()
		defer s.writer.stopServer()
		s.server.callTool("get_project_summary", addProject(args{"query": b.Todos[0].Title})) // builds the index
	}
	runRounds(4*roundCount, func(s *subject, _ string, search args) {
		s.recordCall("warm summary", s.server, "get_project_summary", summary)
		s.recordCall("warm search", s.server, "get_project_summary", search)
		s.recordCall("`list_todos`", s.server, "list_todos", summary)
	})
	runRounds(roundCount, func(s *subject, text string, _ args) {
		s.recordCreate("create", s.server, args{"title": text})
	})
	runRounds(roundCount, func(s *subject, text string, _ args) {
		s.writer.callTool("update_todo", addProject(args{"todo_id": b.Todos[0].ID, "title": text}))
		s.recordCall("summary after another process wrote", s.server, "get_project_summary", summary)
	})
	output.addRatios(&current.measurements, &baseline.measurements)
}

// measureChain links all todos into one blocked_by chain, and compares a create
// that is blocked by the chain's head with a bare rewrite of the same file.
func (b benchmark) measureChain(output *table) {
	head := b.Todos[0].ID
	for _, todo := range b.Todos[1:] {
		todo.BlockedBy = []string{head}
		head = todo.ID
	}
	for _, todo := range b.Todos {
		todo.Done, todo.Completed = false, nil
	}
	subjects := []*subject{b.newSubject(*binaryPath), b.newSubject(*baselinePath)}
	for _, s := range subjects {
		s.server = s.startServer()
		defer s.server.stopServer()
		s.server.callTool("get_project_summary", addProject(nil))
	}
	content := mustGet(os.ReadFile(subjects[0].storePath))
	for range 15 {
		arguments := args{"title": b.Words(8), "blocked_by": []string{head}}
		for _, s := range subjects {
			s.recordCreate("create", s.server, arguments)
			s.recordDuration("rewrite", func() { b.rewriteFile(content) })
		}
	}
	for index, label := range []string{"create with `blocked_by` on a chain", "the same in the baseline"} {
		create, rewrite := subjects[index].getMedian("create"), subjects[index].getMedian("rewrite")
		output.addCell(label, fmt.Sprintf("%s times a bare rewrite (%s / %s)", formatNumber(create/rewrite), formatNumber(create), formatNumber(rewrite)))
	}
}
