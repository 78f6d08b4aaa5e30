package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestToolSchemasMatchSnapshots(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	coreTools, names := env.startStdio().listTools()
	allTools, _ := env.startStdio("--workflow").listTools()
	for _, tool := range append(coreTools.Tools, slices.DeleteFunc(allTools.Tools, func(t *mcp.Tool) bool { return slices.Contains(names, t.Name) })...) {
		actual, err := json.MarshalIndent(tool, "", "  ")
		requireNoError(t, err)
		path := filepath.Join("testdata", "schemas", tool.Name+".json")
		if *updateSnapshots {
			requireNoError(t, os.WriteFile(path, append(actual, '\n'), 0o644))
		}
		expected, err := os.ReadFile(path)
		requireNoError(t, err)
		assertEqual(t, path+" (go test ./e2e -run Snapshot -update)", string(actual), strings.TrimSpace(strings.ReplaceAll(string(expected), "\r", "")))
		assertNotContains(t, string(actual), "$ref", "anyOf", "outputSchema", `"null"`)
		assertContains(t, string(actual), `"properties"`)
	}
}

func TestToolListAndInstructionsSizeLimits(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		flags           []string
		tools, maxBytes int
	}{{nil, 7, 5380}, {[]string{"--workflow"}, 10, 8600}, {[]string{"--workflow", "-p", "app"}, 10, 8600}} {
		client := newTestEnv(t).startStdio(c.flags...)
		listed, names := client.listTools()
		encoded, err := json.Marshal(listed)
		requireNoError(t, err)
		instructions := client.InitializeResult().Instructions
		if len(names) != c.tools || len(encoded) > c.maxBytes || len(instructions) > 2000 {
			t.Errorf("%v: %d tools in %d bytes, and %d bytes of instructions", c.flags, len(names), len(encoded), len(instructions))
		}
		assertContains(t, instructions[:500], "get_project_summary", "project", `"memory"`, "reason", "search", "deleting", "never orders.")
		assertEqual(t, "instructions mention claim_todo", strings.Contains(instructions, "claim_todo"), c.tools == 10)
	}
}
