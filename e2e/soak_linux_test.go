package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// getResourceUsage returns a process's resident megabytes and open descriptors.
func getResourceUsage(t testing.TB, pid int) (megabytes, descriptors int) {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	requireNoError(t, err)
	var pages int
	_, err = fmt.Sscan(strings.Fields(string(statm))[1], &pages)
	requireNoError(t, err)
	openFiles, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	requireNoError(t, err)
	return pages * os.Getpagesize() >> 20, len(openFiles)
}

// Each client keeps a few todos of its own and deletes its oldest, so the store
// has a constant size, and any growth is a leak.
func TestThirtyTwoClientsCauseNoLostWriteOrLeak(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).generateStore(200)
	servers := []*httpServer{env.startHTTP(), env.startHTTP()}
	pids := []int{servers[0].cmd.Process.Pid, servers[1].cmd.Process.Pid}
	var clients []*mcpClient
	for i := range 32 {
		if i >= 8 {
			clients = append(clients, servers[i%2].connectClient())
			continue
		}
		clients = append(clients, env.startStdio())
		pids = append(pids, clients[i].cmd.Process.Pid)
	}
	ownedIDs, writeCounts, maxLatencies := make([][]string, 32), make([]int, 32), make([]time.Duration, 32)
	runSoak := func(seed uint64) (megabytes, descriptors int) {
		deadline := time.Now().Add(5 * time.Minute)
		runWorkers(t, len(clients), func(t *testing.T, i int) {
			c, random := clients[i].withTest(t), rand.New(rand.NewPCG(seed, uint64(i)))
			for round := 0; round < 8 || *longRun && time.Now().Before(deadline); round++ {
				title, start := fmt.Sprintf("c%dw%d", i, writeCounts[i]), time.Now()
				id := c.createTodo(title, args{"tags": fmt.Sprint("client", i)})
				ownedIDs[i], writeCounts[i], maxLatencies[i] = append(ownedIDs[i], id), writeCounts[i]+1, max(maxLatencies[i], time.Since(start))
				if len(ownedIDs[i]) > 1+random.IntN(4) {
					c.callTool("delete_todo", args{"todo_id": ownedIDs[i][0]})
					ownedIDs[i] = ownedIDs[i][1:]
				}
				assertEqual(t, "ids of this client's todos", c.callTool("list_todos", args{"tags": fmt.Sprint("client", i)}).Todos.getIDs(), ownedIDs[i])
				c.callTool("get_project_summary", args{"query": []string{"", title}[random.IntN(2)]})
			}
		})
		for _, pid := range pids {
			processMegabytes, processDescriptors := getResourceUsage(t, pid)
			megabytes, descriptors = megabytes+processMegabytes, descriptors+processDescriptors
		}
		return megabytes, descriptors
	}
	memoryBefore, openFilesBefore := runSoak(1)
	memory, openFiles := runSoak(2)
	assertEqual(t, "todos", env.startStdio().callTool("list_todos", nil).Total, 200+len(slices.Concat(ownedIDs...)))
	t.Logf("creates by a client: %d to %d; slowest: %v; all servers: %d MB then %d, %d descriptors then %d",
		slices.Min(writeCounts), slices.Max(writeCounts), slices.Max(maxLatencies), memoryBefore, memory, openFilesBefore, openFiles)
	// The number of idle connections varies, and memory has not stabilized in a short run.
	if openFiles > openFilesBefore+32 || *longRun && memory > memoryBefore*5/4 {
		t.Errorf("resource usage grew from %d MB and %d descriptors to %d MB and %d descriptors", memoryBefore, openFilesBefore, memory, openFiles)
	}
}
