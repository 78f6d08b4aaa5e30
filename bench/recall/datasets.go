package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A dataset is one project's notes, and queries with known results.
type dataset struct {
	name    string
	notes   []string
	queries []query
}

type query struct {
	text        string
	relevantIDs []string
}

func formatNoteID(index int) string { return fmt.Sprintf("n%07d", index) }

// conversation is one element of a LoCoMo file.
type conversation struct {
	Name      string                    `json:"sample_id"`
	Fields    map[string]jsontext.Value `json:"conversation"` // session_1, session_2, ... and metadata
	Questions []struct {
		Text    string   `json:"question"`
		TurnIDs []string `json:"evidence"`
	} `json:"qa"`
}

// readConversations returns a dataset for each LoCoMo conversation, with a note for each turn.
func readConversations(path string) ([]dataset, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var conversations []conversation
	err = json.Unmarshal(content, &conversations)
	if err != nil {
		return nil, fmt.Errorf("decode %s: %w", path, err)
	}
	datasets := make([]dataset, len(conversations))
	for i, c := range conversations {
		datasets[i], err = convertConversation(c)
		if err != nil {
			return nil, fmt.Errorf("decode conversation %s: %w", c.Name, err)
		}
	}
	return datasets, nil
}

func convertConversation(c conversation) (dataset, error) {
	d := dataset{name: c.Name}
	noteIDsByTurnID := map[string]string{}
	for number := 1; c.Fields[fmt.Sprint("session_", number)] != nil; number++ {
		var turns []struct {
			ID      string `json:"dia_id"`
			Speaker string `json:"speaker"`
			Text    string `json:"text"`
		}
		err := json.Unmarshal(c.Fields[fmt.Sprint("session_", number)], &turns)
		if err != nil {
			return dataset{}, err
		}
		for _, turn := range turns {
			noteIDsByTurnID[turn.ID] = formatNoteID(len(d.notes))
			d.notes = append(d.notes, turn.Speaker+": "+turn.Text)
		}
	}
	for _, question := range c.Questions {
		q := query{text: question.Text}
		for _, turnID := range question.TurnIDs {
			q.relevantIDs = append(q.relevantIDs, noteIDsByTurnID[turnID]) // an unknown turnID counts as a miss
		}
		if len(q.relevantIDs) > 0 {
			d.queries = append(d.queries, q)
		}
	}
	return d, nil
}

// readDocComments returns a dataset of the long doc comments under sourceDirectory.
// The first sentence of a comment is the query, and the rest is its relevant note.
func readDocComments(sourceDirectory string) (dataset, error) {
	const minQueryWords, minNoteWords = 5, 60
	d := dataset{name: "go-doc-comments"}
	seen := map[string]bool{}
	err := filepath.WalkDir(sourceDirectory, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"cmd", "vendor", "testdata"}, entry.Name()):
			return filepath.SkipDir
		case entry.IsDir() || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, comment := range collectDocComments(file) {
			queryText, note, _ := strings.Cut(strings.Join(strings.Fields(comment.Text()), " "), ". ")
			if len(strings.Fields(queryText)) < minQueryWords || len(strings.Fields(note)) < minNoteWords || seen[queryText] || seen[note] {
				continue
			}
			seen[queryText], seen[note] = true, true
			d.queries = append(d.queries, query{queryText, []string{formatNoteID(len(d.notes))}})
			d.notes = append(d.notes, note)
		}
		return nil
	})
	return d, err
}

func collectDocComments(file *ast.File) []*ast.CommentGroup {
	comments := []*ast.CommentGroup{file.Doc}
	for _, declaration := range file.Decls {
		switch declaration := declaration.(type) {
		case *ast.FuncDecl:
			comments = append(comments, declaration.Doc)
		case *ast.GenDecl:
			comments = append(comments, declaration.Doc)
		}
	}
	return comments
}
