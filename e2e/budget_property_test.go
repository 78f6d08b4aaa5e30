package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

const (
	maxNameLength  = 200
	maxTitleLength = 1000
)

// generateText generates up to maxLength characters that take one to six bytes each in JSON.
func generateText(maxLength int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		unit := rapid.SampledFrom([]string{"word ", "word ", "日", "😀", `"`, "\x01"}).Draw(t, "unit")
		length := rapid.SampledFrom([]int{1, 40, 301, maxLength}).Draw(t, "length")
		return "x" + strings.Repeat(unit, min(length, maxLength-1)/utf8.RuneCountInString(unit))
	})
}

// generatedProject is the content of a store with one project.
type generatedProject struct {
	name      string
	todos     records
	noteCount int
}

func writeRandomProject(t *rapid.T, env *testEnv) generatedProject {
	project := generatedProject{name: rapid.OneOf(rapid.Just("app"), generateText(maxNameLength)).Draw(t, "name")}
	status := rapid.OneOf(rapid.Just("active"), generateText(maxNameLength)).Draw(t, "status")
	tags := rapid.OneOf(rapid.Just([]string(nil)), rapid.SliceOfN(generateText(maxNameLength), 0, 3))
	var todos, notes []args
	for i := range rapid.IntRange(1, 60).Draw(t, "todoCount") {
		todo := record{
			ID: fmt.Sprintf("a%07x", i), Title: generateText(maxTitleLength).Draw(t, "title"),
			Description: generateText(20_000).Draw(t, "description"), Done: rapid.Bool().Draw(t, "done"),
		}
		if !todo.Done {
			todo.Stage = rapid.SampledFrom([]string{"", "", "build", "review"}).Draw(t, "stage")
		}
		project.todos = append(project.todos, todo)
		todos = append(todos, args{
			"id": todo.ID, "title": todo.Title, "description": todo.Description, "done": todo.Done, "stage": todo.Stage,
			"priority": "medium", "created": "2001-09-09T01:46:40.000Z", "tags": tags.Draw(t, "tags"),
		})
	}
	project.noteCount = rapid.IntRange(0, 30).Draw(t, "noteCount")
	for i := range project.noteCount {
		notes = append(notes, args{
			"id": fmt.Sprintf("b%07x", i), "note": generateText(20_000).Draw(t, "note"), "tags": tags.Draw(t, "tags"),
			"pinned": rapid.Bool().Draw(t, "pinned"), "todo_id": "a0000000",
		})
	}
	content, err := json.Marshal(args{"projects": args{project.name: args{"status": status, "todos": todos, "context_log": notes}}})
	requireNoError(t, err)
	env.writeStore(string(content))
	return project
}

func TestRepliesFitAnyBudgetWithCorrectCounts(t *testing.T) {
	t.Parallel()
	sharedEnv := newTestEnv(t)
	rapid.Check(t, func(t *rapid.T) {
		env := sharedEnv.withTest(t)
		project := writeRandomProject(t, env)
		maxBytes := rapid.OneOf(rapid.IntRange(500, 3000), rapid.IntRange(500, 60_000)).Draw(t, "maxBytes")
		c := env.startStdio("--workflow", "--max-reply-bytes", strconv.Itoa(maxBytes))
		// callWithinBudget requires success, unless allowedCodes lists other outcomes.
		callWithinBudget := func(name string, arguments args, allowedCodes ...string) reply {
			r, err := c.tryTool(name, mergeArgs(args{"project_name": project.name}, arguments))
			requireNoError(t, err)
			if allowedCodes == nil {
				allowedCodes = []string{""}
			}
			if len(r.Text) > maxBytes || !slices.Contains(allowedCodes, r.Error.Code) {
				t.Fatalf("%s: expected an error code in %q and at most %d bytes, got %d bytes: %s", name, allowedCodes, maxBytes, len(r.Text), r.Text)
			}
			return r
		}
		todoCount := len(project.todos)
		openCount := len(slices.DeleteFunc(slices.Clone(project.todos), func(todo record) bool { return todo.Done }))
		summary := callWithinBudget("get_project_summary", args{"recent_notes_count": 100})
		assertEqual(t, "counts", []int{summary.Counts.Open, summary.Counts.Done, summary.Counts.Notes}, []int{openCount, todoCount - openCount, project.noteCount})
		shownCount := len(summary.OpenTodos) + len(summary.PinnedNotes) + len(summary.RecentNotes)
		assertEqual(t, "omitted is set", summary.Omitted != "", shownCount < openCount+project.noteCount ||
			len(summary.Claimed) < min(20, summary.Counts.Claimed) || len(summary.Waiting) < min(20, summary.Counts.Waiting))

		var visitedIDs []string
		for offset := 0; offset > 0 || visitedIDs == nil; {
			page := callWithinBudget("list_todos", args{"offset": offset})
			if page.Total != todoCount || len(page.Todos) == 0 {
				t.Fatalf("offset %d: expected a non-empty page with total %d, got %s", offset, todoCount, page.Text)
			}
			for _, actual := range page.Todos {
				stored := project.todos[slices.Index(project.todos.getIDs(), actual.ID)]
				if !actual.Clipped && (actual.Title != stored.Title || actual.Description != stored.Description) {
					t.Fatalf("todo %s is truncated, but clipped is not set: %s", actual.ID, page.Text)
				}
			}
			visitedIDs, offset = append(visitedIDs, page.Todos.getIDs()...), page.NextOffset
		}
		slices.Sort(visitedIDs)
		assertEqual(t, "ids on all pages", visitedIDs, project.todos.getIDs())

		first := project.todos[0]
		claimCodes := []string{""}
		if first.Done || first.Stage != "" {
			claimCodes = append(claimCodes, "conflict")
		}
		callWithinBudget("get_project_summary", args{"query": "word"})
		callWithinBudget("list_projects", nil)
		callWithinBudget("list_todos", args{"project_name": "*"})
		callWithinBudget("list_todos", args{"project_name": strings.Repeat("\x01", maxNameLength)}, "project_not_found")
		callWithinBudget("claim_todo", args{"agent": "ana", "todo_id": first.ID, "dry_run": true}, claimCodes...)
		callWithinBudget("complete_todo", args{"todo_id": first.ID, "dry_run": true})
		callWithinBudget("append_context_note", args{"note": "x", "dry_run": true})
		subtasks := slices.Repeat([]string{first.Title}, rapid.IntRange(0, 100).Draw(t, "subtaskCount"))
		created := callWithinBudget("create_todo", args{"title": first.Title, "subtasks": subtasks, "dry_run": true})
		assertEqual(t, "id length", len(created.Todo.ID), 8)
	})
}
