package main

import (
	"os"
	"os/exec"

	"todo-context/bench/sample"
)

const batchCount = 10

// compareWithPeer measures the binary and the memory server over stdio, in
// alternating batches of the same create, resume and search calls.
func (b benchmark) compareWithPeer(output *table) {
	const launch = "launch to a first response"
	current, graphPath := b.newSubject(*binaryPath), b.writeFile("memory.jsonl", b.WriteGraph)
	startPeer := func() *client {
		cmd := exec.Command("node", *peerPath)
		cmd.Env = append(os.Environ(), "MEMORY_FILE_PATH="+graphPath)
		return startStdio(cmd)
	}
	var peer, disk measurements
	server, peerServer := current.startServer(), startPeer()
	defer server.stopServer()
	defer peerServer.stopServer()
	for range batchCount {
		var titles, descriptions, queries []string
		for range max(1, b.getRoundCount()/batchCount) {
			titles, descriptions, queries = append(titles, b.Words(8)), append(descriptions, b.Words(12)), append(queries, b.Query())
		}
		for i, title := range titles {
			current.recordCreate("create", server, args{"title": title, "description": descriptions[i]})
			current.recordCall("resume", server, "get_project_summary", addProject(nil))
			current.recordCall("search", server, "get_project_summary", addProject(args{"query": queries[i]}))
		}
		content := mustGet(os.ReadFile(current.storePath))
		for range titles {
			disk.recordDuration("rewrite", func() { b.rewriteFile(content) })
		}
		for i, title := range titles {
			entity := sample.Entity{Name: title, EntityType: "todo", Observations: descriptions[i : i+1]}
			peer.recordCall("create", peerServer, "create_entities", args{"entities": []sample.Entity{entity}})
			peerServer.callTool("delete_entities", args{"entityNames": []string{title}})
			peer.recordCall("resume", peerServer, "read_graph", args{})
			peer.recordCall("search", peerServer, "search_nodes", args{"query": queries[i]})
		}
		current.recordLaunch(launch, addProject(nil)).stopServer()
		var launched *client
		peer.recordDuration(launch, func() {
			launched = startPeer()
			launched.callTool("read_graph", args{})
		})
		launched.stopServer()
	}
	current.addSample("peak memory, MB", server.getPeakMegabytes())
	peer.addSample("peak memory, MB", peerServer.getPeakMegabytes())
	output.addRatios(&current.measurements, &peer)
	output.addCell("bare write, fsync and rename", formatNumber(disk.getMedian("rewrite")))
}
