package main

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// queryServer returns, for each query, the ids of the notes that get_project_summary returns.
func queryServer(binaryPath string, d dataset) ([][]string, error) {
	directory, err := os.MkdirTemp("", "recall")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(directory)
	storePath := filepath.Join(directory, "data.json")
	err = writeStore(storePath, d)
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	client := mcp.NewClient(&mcp.Implementation{Name: "recall", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: exec.Command(binaryPath, "stdio", "--data", storePath)}, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()

	results := make([][]string, len(d.queries))
	for i, q := range d.queries {
		results[i], err = searchNotes(ctx, session, d.name, q.text)
		if err != nil {
			return nil, fmt.Errorf("query %q: %w", q.text, err)
		}
	}
	return results, nil
}

func searchNotes(ctx context.Context, session *mcp.ClientSession, projectName, queryText string) (ids []string, err error) {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{
		Name:      "get_project_summary",
		Arguments: map[string]any{"project_name": projectName, "query": queryText},
	})
	if err != nil {
		return nil, err
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return nil, fmt.Errorf("get_project_summary failed: %s", text)
	}
	var reply struct {
		Notes []struct {
			ID string `json:"id"`
		} `json:"matching_notes"`
	}
	err = json.Unmarshal([]byte(text), &reply)
	if err != nil {
		return nil, err
	}
	for _, note := range reply.Notes[:min(resultLimit, len(reply.Notes))] {
		ids = append(ids, note.ID)
	}
	return ids, nil
}

func writeStore(path string, d dataset) error {
	var notes []map[string]any
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for i, note := range d.notes {
		notes = append(notes, map[string]any{"id": formatNoteID(i), "timestamp": start.Add(time.Duration(i) * time.Minute), "note": note})
	}
	project := map[string]any{"name": d.name, "status": "active", "context_log": notes, "todos": []any{}}
	content, err := json.Marshal(map[string]any{"version": 1, "projects": map[string]any{d.name: project}})
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}

// querySQLite is queryServer for FTS5, with Porter stems, any word of the query, and bm25.
func querySQLite(sqlitePath string, d dataset) ([][]string, error) {
	var script strings.Builder
	script.WriteString("CREATE VIRTUAL TABLE notes USING fts5(id UNINDEXED, body, tokenize='porter unicode61');\n")
	for i, note := range d.notes {
		fmt.Fprintf(&script, "INSERT INTO notes VALUES('%s', '%s');\n", formatNoteID(i), strings.ReplaceAll(note, "'", "''"))
	}
	wordPattern := regexp.MustCompile(`[\pL\pN]+`)
	for _, q := range d.queries {
		expression := `"` + strings.Join(wordPattern.FindAllString(q.text, -1), `" OR "`) + `"`
		fmt.Fprintf(&script, "SELECT group_concat(id, ' ') FROM (SELECT id FROM notes('%s') ORDER BY rank LIMIT %d);\n", expression, resultLimit)
	}
	command := exec.Command(sqlitePath, "-bail", ":memory:")
	command.Stdin, command.Stderr = strings.NewReader(script.String()), os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, err
	}
	var results [][]string
	for line := range strings.Lines(string(output)) {
		results = append(results, strings.Fields(line))
	}
	return results, nil
}
