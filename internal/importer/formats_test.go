package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"todo-context/internal/project"
)

func parseTimestamp(t *testing.T, text string) project.Time {
	t.Helper()
	timestamp, err := project.ParseTimestamp(text)
	if err != nil {
		t.Fatal(err)
	}
	return timestamp
}

// The expected ids are literal because a change to them would make every user's next import add duplicates.
func TestParse_Fixtures(t *testing.T) {
	getDay := func(day int) project.Time { return parseTimestamp(t, fmt.Sprintf("2026-03-%02dT10:00:00Z", day)) }
	for _, test := range []struct {
		name     string
		todos    []*project.Todo
		notes    []*project.Note
		warnings []string
	}{{
		name: "issues.jsonl",
		todos: []*project.Todo{{
			ID: "bd-a1b2", Title: "Add checkout", Priority: project.High, Tags: []string{"shop", "type:epic"}, Due: "2026-04-01T07:00:00Z",
			Description: "Cards only.\n\nDesign: One page.\n\nAcceptance criteria:\nPays\nRefunds\n\nAssignee: agent-1\n\nExternal reference: gh-9\n\nImported from beads bd-a1b2",
			Created:     parseTimestamp(t, "2026-03-01T18:00:00.123456Z"), Started: getDay(2), Updated: getDay(5),
		}, {
			ID: "bd-a1b2.1", Title: "Validate cards", Description: "Imported from beads bd-a1b2.1", Priority: project.Medium, ParentID: "bd-a1b2",
			Done: true, Created: getDay(2), Completed: getDay(4), Updated: parseTimestamp(t, "2026-03-04T11:00:00Z"),
		}, {
			ID: "bd-c3d4", Title: "Send receipts", Description: "Imported from beads bd-c3d4", Priority: project.Low,
			Created: getDay(3), BlockedBy: []project.ID{"bd-a1b2"}, Related: []project.ID{"bd-a1b2.1"},
		}},
		notes: []*project.Note{
			{ID: "db34c7df", Text: "deploys: Never on Friday."},
			{ID: "cef0e1c4", Text: "Use the sandbox.", TodoID: "bd-a1b2", Timestamp: getDay(3), Author: "agent-2"},
			{ID: "fde2229f", Text: "Close reason: Merged", TodoID: "bd-a1b2.1", Timestamp: getDay(4)},
			{ID: "f8c44abe", Text: "Waiting for keys.", TodoID: "bd-a1b2", Timestamp: getDay(5)},
		},
		warnings: []string{"Skipped tombstones of deleted issues: 1 (bd-e5f6)."},
	}, {
		name: "tasks.json",
		todos: []*project.Todo{{
			ID: "a989227c", Title: "Set up the repository", Priority: project.High, Done: true, Created: getDay(1), Updated: getDay(2), Completed: getDay(2),
			Description: "For the shop.\n\nDetails: Use Go.\n\nTest strategy: It builds.\n\nImported from Task Master 1",
		}, {
			ID: "aaf09a28", Title: "Add checkout", Description: "Imported from Task Master 2", Priority: project.Low,
			Created: getDay(1), Started: getDay(1), BlockedBy: []project.ID{"a989227c"},
		}, {
			ID: "a223936e", Title: "Validate cards", Description: "Imported from Task Master 2.1", Priority: project.Low, ParentID: "aaf09a28",
			Done: true, Created: getDay(1), Completed: getDay(1), Cancelled: getDay(1),
		}, {
			ID: "a2d4c46f", Title: "Charge cards", Description: "Imported from Task Master 2.2", Priority: project.Low, ParentID: "aaf09a28",
			Created: getDay(1), BlockedBy: []project.ID{"a223936e"},
		}, {
			ID: "f7a7329a", Title: "Draw screens", Description: "Imported from Task Master 1 in mobile", Priority: project.Medium, Tags: []string{"mobile"},
		}},
	}, {
		name: "memory.jsonl",
		notes: []*project.Note{
			{ID: "a8c44d3a", Text: "Shop\n- Written in Go\n- Listens on port 8080\n- Shop stores_orders_in Postgres", Tags: []string{"web-service"}},
			{ID: "d6a327d4", Text: "Postgres\n- Shop stores_orders_in Postgres", Tags: []string{"database"}},
		},
	}} {
		t.Run(test.name, func(t *testing.T) {
			result := parseText(t, readFixture(t, test.name))
			diff := cmp.Diff(test.todos, result.Project.Todos, cmpopts.IgnoreFields(project.Todo{}, "Extra")) +
				cmp.Diff(test.notes, result.Project.Log, cmpopts.IgnoreFields(project.Note{}, "Extra")) + cmp.Diff(test.warnings, result.Warnings)
			if diff != "" {
				t.Errorf("(-expected +actual):\n%s", diff)
			}
		})
	}
}

// formatRecords returns one line for each record, in which links are titles.
func formatRecords(p *project.Project) []string {
	var lines []string
	for _, todo := range p.Todos {
		fields := []string{todo.Title}
		addField := func(isSet bool, field string) {
			if isSet {
				fields = append(fields, field)
			}
		}
		addField(todo.Started != 0, "started")
		addField(todo.Done, "done")
		addField(todo.Stage != "", string(todo.Stage))
		addField(todo.Priority != project.Medium, string(todo.Priority))
		fields = append(fields, todo.Tags...)
		if todo.ParentID != "" {
			fields = append(fields, "parent="+p.FindTodo(todo.ParentID).Title)
		}
		for _, id := range todo.BlockedBy {
			fields = append(fields, "blocker="+p.FindTodo(id).Title)
		}
		for _, id := range todo.Related {
			fields = append(fields, "related="+p.FindTodo(id).Title)
		}
		lines = append(lines, strings.Join(fields, " "))
	}
	for _, note := range p.Log {
		lines = append(lines, note.Text)
	}
	return lines
}

var adjustmentTests = []struct {
	name, text        string
	records, warnings []string
}{{
	name: "beads links",
	text: `{"id":"a","title":"A","dependencies":[{"depends_on_id":"a"},{"depends_on_id":"x"},{"depends_on_id":"c"},{"depends_on_id":"b","type":"related"}]}
		{"id":"b","title":"B","dependencies":[{"depends_on_id":"a","type":"related"},{"depends_on_id":"c","type":"waits-for"},{"depends_on_id":"c"}]}
		{"id":"c","title":"C","dependencies":[{"depends_on_id":"a","type":"parent-child"},{"depends_on_id":"b","type":"parent-child"}]}`,
	records: []string{"A related=B", "B blocker=C", "C parent=A related=B"},
	warnings: []string{
		"Changed additional parents to related links: 1 (c).", "Dropped links from a record to itself: 1 (a).",
		"Dropped links to records that are not in the file: 1 (a to x).", "Dropped blockers between a subtask and its own parent: 1 (a to c).",
	},
}, {
	name: "beads statuses",
	text: `{"id":"a","title":"A","status":"blocked"}
		{"id":"b","title":"B","status":"deferred"}
		{"id":"c","title":"C","status":"hooked"}
		{"id":"d","title":"D","status":"needs_qa","closed_at":"2026-03-01"}
		{"id":"e","title":"E","status":"closed","close_reason":"Closed"}`,
	records:  []string{"A status:blocked", "B backlog status:deferred", "C started status:hooked", "D status:needs-qa", "E done"},
	warnings: []string{"Kept statuses with no equivalent as tags: 4 (a is blocked, b is deferred, c is hooked, ...)."},
}, {
	name: "beads ids and values",
	text: `{"id":"a","title":"A\ud800","priority":"P1","labels":"ui","created_at":"last week"}
		{"id":"a","title":"B","priority":9}
		{"title":"C","dependencies":[{"depends_on_id":"a"}]}
		{"title":"D"}
		{"id":7,"title":null}`,
	records: []string{"A\ufffd high ui", "B", "C blocker=A\ufffd", "D", "7"},
	warnings: []string{
		"Dropped unreadable timestamps: 1 (a).", "Replaced unknown priorities with medium: 1 (a).", "Gave a new id to records with a duplicate id: 1 (a).",
		"Gave a new id to records with a missing or invalid id: 2 (C, D).", "Used the id in place of a missing title: 1 (7).",
	},
}, {
	name:     "invalid lines",
	text:     "{\"id\":\"a\",\"title\":\"A\"}\n\n=======\n{\"id\":\"b\",\"title\":\"B\"}\n{}\n{\"id\":\"c\",\"ti",
	records:  []string{"A", "B"},
	warnings: []string{"Skipped lines that are not valid records: 3 (line 3, line 5, line 6)."},
}, {
	name: "Task Master dependencies",
	text: `{"tasks":[{"id":1.0,"title":"A","status":"review","subtasks":[{"id":"1.1","title":"A1"},"A2"]},
		{"id":2,"title":"B","priority":"critical","dependencies":[1.2,9],"details":["one"],"subtasks":[{"id":3,"title":"B3","dependencies":[1,2,"1.1"]}]}]}`,
	records: []string{"A started status:review", "A1 parent=A", "A2 parent=A", "B high blocker=A2", "B3 high parent=B blocker=A blocker=A1"},
	warnings: []string{
		"Kept statuses with no equivalent as tags: 1 (1 is review).", "Dropped links to records that are not in the file: 1 (2 to 9).",
		"Dropped blockers between a subtask and its own parent: 1 (2.3 to 2).",
	},
}, {
	name:     "Task Master duplicate numbers",
	text:     `{"web":{"tasks":[{"id":1,"title":"A"},{"id":1,"title":"A"}]},"api":{"tasks":[{"id":1,"title":"B"},{"id":2,"title":"C","dependencies":[1]}]}}`,
	records:  []string{"A web", "A web", "B api", "C api blocker=B"},
	warnings: []string{"Gave a new id to records with a duplicate id: 1 (1 in web)."},
}, {
	name: "memory graph",
	text: `{"type":"relation","from":"X","to":"A","relationType":"calls"}
		{"type":"entity","name":"A","observations":["One"]}
		{"type":"entity","name":"A","observations":"Two"}
		{"type":"relation","from":"A","to":"A","relationType":"calls"}
		{"type":"relation","from":"Y","to":"Z","relationType":"calls"}`,
	records:  []string{"A\n- One\n- Two\n- X calls A\n- A calls A", "Y\n- Y calls Z"},
	warnings: []string{"Merged entities with the same name: 1 (A).", "Kept relations that name a missing entity: 2 (X calls A, Y calls Z)."},
}}

func TestParse_Adjustments(t *testing.T) {
	for _, test := range adjustmentTests {
		t.Run(test.name, func(t *testing.T) {
			result := parseText(t, test.text)
			diff := cmp.Diff(test.records, formatRecords(result.Project)) + cmp.Diff(test.warnings, result.Warnings)
			if diff != "" {
				t.Errorf("(-expected +actual):\n%s", diff)
			}
		})
	}
}

func TestParse_OverflowIsKept(t *testing.T) {
	const marker = "語" // three bytes, so that a cut can fall inside it
	for _, test := range []struct {
		name, text, expectedText string
		expectedCount            int
	}{
		{"title", `{"id":"a","title":"` + strings.Repeat(marker, 1001) + `"}`, marker, 1001},
		{"description", `{"id":"a","title":"A","description":"` + strings.Repeat(marker, 200_000) + `"}`, marker, 200_000},
		{"observation", `{"type":"entity","name":"A","observations":["` + strings.Repeat(marker, 200_000) + `"]}`, marker, 200_000},
		{"tag length", `{"id":"a","title":"A","labels":["` + strings.Repeat(marker, 201) + `"]}`, marker, 201},
		{"tag count", `{"id":"a","title":"A","labels":[` + repeatFormat(`"%d-%d",`, 50) + `"last"]}`, "More tags: last", 1},
		{"blocker count", `{"id":"a","title":"A","dependencies":[` + repeatFormat(`{"depends_on_id":"b%[2]d"},`, 500) + `{"depends_on_id":"b0"}]}` +
			repeatFormat("\n"+`{"id":"b%d","title":"%d"}`, 501), "Also blocked by: [b0]", 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			result := parseText(t, test.text)
			checkInvariants(t, result.Project)
			count := 0
			for _, todo := range result.Project.Todos {
				count += strings.Count(todo.Description, test.expectedText)
			}
			for _, note := range result.Project.Log {
				count += strings.Count(note.Text, test.expectedText)
			}
			if count != test.expectedCount || len(result.Warnings) != 1 {
				t.Errorf("%q occurs %d times with warnings %q, expected %d times with one warning", test.expectedText, count, result.Warnings, test.expectedCount)
			}
		})
	}
}
