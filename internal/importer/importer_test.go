package importer_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"todo-context/internal/importer"
	"todo-context/internal/project"
)

var (
	importTime   = time.Date(2027, 1, 7, 12, 0, 0, 0, time.UTC)
	fixtureNames = []string{"issues.jsonl", "tasks.json", "memory.jsonl"}
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may choose another
	os.Exit(m.Run())
}

func readFixture(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func parseText(t testing.TB, text string) importer.Result {
	t.Helper()
	result, err := importer.Parse(text, project.NewTime(importTime))
	if err != nil {
		t.Fatalf("Parse(%.60q): %v", text, err)
	}
	return result
}

// importText returns a copy of target with the records of text, imported dayOffset days after importTime.
func importText(t testing.TB, target *project.Project, text string, dayOffset int) *project.Project {
	t.Helper()
	now := importTime.AddDate(0, 0, dayOffset)
	result, err := importer.Parse(text, project.NewTime(now))
	if err != nil {
		t.Fatal(err)
	}
	editor := target.NewEditor(project.Actor{IsPerson: true}, now)
	editor.ImportProject(result.Project)
	return editor.Project
}

func countRecords(p *project.Project) int { return len(p.Todos) + len(p.Log) }

func TestIsForeignJSON(t *testing.T) {
	for text, expected := range map[string]bool{
		`{"id":"bd-1","title":"A"}` + "\n{":             true,
		`{"_schema":"beads-jsonl/1"}`:                   true,
		`{"_type":"memory","key":"a","value":"b"}`:      true,
		` {"meta":{},"tasks":[]}`:                       true,
		`{"a":{"metadata":{"b":1},"tasks":[{"id":1,"ti`: true,
		`{"name":"A","type":"entity"}`:                  true,
		`{"projects":{}}`:                               false,
		`{"projects":{"tasks":[]}}`:                     false,
		`{"tasks":[],"a":{"tasks":[]},"projects":{}}`:   false,
		`{"id":1,"title":"A","projects":null}`:          false,
		`{"type":"entity","\u0070rojects":{}}`:          false,
		`{"type":"module","name":"app"}`:                false,
		`{}`:                                            false,
		`- [ ] A`:                                       false,
		``:                                              false,
	} {
		if importer.IsForeignJSON(text) != expected {
			t.Errorf("IsForeignJSON(%q) = %t, expected %t", text, !expected, expected)
		}
	}
}

func TestParse_ErrUnrecognized(t *testing.T) {
	for _, text := range []string{
		"", "Plain text", "id,title\n1,A\n", `[{"id":1,"title":"A"}]`, `{"name":"app"}`,
		`{"version":"2.0.0","tasks":[{"label":"build"}]}`, `{"_type":"entity","name":"A"}`, "{\n\"id\": 1,\n\"title\": \"A\"\n}",
	} {
		_, err := importer.Parse(text, 0)
		if !errors.Is(err, importer.ErrUnrecognized) {
			t.Errorf("Parse(%q) returned %v, expected ErrUnrecognized", text, err)
		}
	}
}

func TestParse_TruncatedTaskMasterFileFails(t *testing.T) {
	text, _, _ := strings.Cut(readFixture(t, "tasks.json"), `"mobile"`)
	_, err := importer.Parse(text, 0)
	if err == nil || !strings.Contains(err.Error(), "Task Master tasks.json: line 13: unexpected EOF") {
		t.Errorf("error = %v, expected a syntax error", err)
	}
}

func TestImport_SecondImportAddsNothing(t *testing.T) {
	texts := []string{`{"id":"bd-1","title":"No time"}` + "\n" + `{"id":"bd-1","title":"No time"}`}
	for _, name := range fixtureNames {
		texts = append(texts, readFixture(t, name))
	}
	for _, text := range texts {
		// The existing todo forces a new id on bd-1.
		first := importText(t, importText(t, project.NewProject("app"), `{"id":"bd-1","title":"Other"}`, 0), text, 0)
		for _, todo := range first.Todos {
			todo.Title, todo.Updated = "Edited", project.NewTime(importTime)
			todo.SetFinished(project.StatusDone, todo.Updated)
		}
		second := importText(t, first, text, 3)
		if countRecords(second) != countRecords(first) {
			t.Errorf("%.40q: %d records after the second import, expected %d", text, countRecords(second), countRecords(first))
		}
	}
}

func TestImport_FilesWithEqualIDsImportWhole(t *testing.T) {
	for _, template := range []string{
		`{"tasks":[{"id":1,"title":"Set up","description":"For app %d","subtasks":[{"id":1,"title":"Run git init"}]}]}`,
		`{"id":"bd-1","title":"Set up","created_at":"2026-03-0%dT10:00:00Z","notes":"Started"}`,
		`{"id":"bd-1","title":"Set up app %d","notes":"Started"}`,
		`{"type":"entity","name":"default_user","observations":["Has %d laptops"]}`,
	} {
		first := importText(t, project.NewProject("app"), fmt.Sprintf(template, 1), 0)
		second := importText(t, first, fmt.Sprintf(template, 2), 0)
		if countRecords(second) != 2*countRecords(first) {
			t.Errorf("%s: %d records, expected %d", template, countRecords(second), 2*countRecords(first))
		}
	}
}

// checkInvariants verifies what every parsed project must satisfy.
func checkInvariants(t *testing.T, p *project.Project) {
	t.Helper()
	isUsed := map[project.ID]bool{"": true}
	checkRecord := func(id project.ID, text string, tags []string) {
		hasLongTag := slices.ContainsFunc(tags, func(tag string) bool { return project.CheckName("tag", tag) != nil })
		if isUsed[id] || text == "" || len(text) > project.MaxTextBytes || !utf8.ValidString(text) || len(tags) > project.MaxTagCount || hasLongTag {
			t.Fatalf("record %q has a duplicate id, or invalid text %.80q or tags %.80q", id, text, tags)
		}
		isUsed[id] = true
	}
	for _, todo := range p.Todos {
		checkRecord(todo.ID, todo.Description, todo.Tags)
	}
	for _, todo := range p.Todos {
		links := slices.Concat(todo.BlockedBy, todo.Related, []project.ID{todo.ParentID})
		hasInvalidLink := slices.ContainsFunc(links, func(id project.ID) bool { return !isUsed[id] || id == todo.ID })
		if hasInvalidLink || todo.Title == "" || utf8.RuneCountInString(todo.Title) > project.MaxTitleLength || max(len(todo.BlockedBy), len(todo.Related)) > project.MaxListLength {
			t.Fatalf("todo %q has an invalid title %.80q or links %q", todo.ID, todo.Title, links)
		}
	}
	for i, note := range p.Log {
		checkRecord(note.ID, note.Text, note.Tags)
		if i > 0 && note.Timestamp < p.Log[i-1].Timestamp {
			t.Fatalf("note %d is older than its predecessor", i)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range fixtureNames {
		f.Add(readFixture(f, name))
	}
	for _, test := range adjustmentTests {
		f.Add(test.text)
	}
	for _, test := range checklistTests {
		f.Add(test.markdown)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		result, err := importer.Parse(text, project.NewTime(importTime))
		if (err == nil) != (result.Project != nil || len(result.Checklist) > 0) {
			t.Fatalf("result %+v with error %v", result, err)
		}
		for i, item := range result.Checklist {
			if item.Title == "" || strings.Contains(item.Title, "\n") || item.ParentIndex < -1 || item.ParentIndex >= i {
				t.Fatalf("item %d is %+v", i, item)
			}
		}
		if result.Project == nil {
			return
		}
		checkInvariants(t, result.Project)
		first := importText(t, project.NewProject("app"), text, 0)
		expected := countRecords(result.Project)
		diff := cmp.Diff([]int{expected, expected}, []int{countRecords(first), countRecords(importText(t, first, text, 1))})
		if diff != "" {
			t.Fatalf("record counts after two imports (-expected +actual):\n%s", diff)
		}
	})
}

// repeatFormat formats template count times, with the index and its successor.
func repeatFormat(template string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, template, i, i+1)
	}
	return text.String()
}

func BenchmarkParse(b *testing.B) {
	for _, format := range []struct{ name, prefix, template, suffix string }{
		{"beads", "", `{"id":"bd-%[2]d","title":"Task","created_at":"2026-03-01T10:00:00Z","notes":"Started","dependencies":[{"depends_on_id":"bd-%[1]d","type":"blocks"}]}` + "\n", ""},
		{"taskmaster", `{"master":{"tasks":[`, `{"id":%[2]d,"title":"Task","details":"Steps","dependencies":[%[1]d]},`, `{"id":0,"title":"Last"}]}}`},
		{"memory", "", `{"type":"entity","name":"e%[1]d","observations":["Fact"]}` + "\n" + `{"type":"relation","from":"e%[2]d","to":"e0","relationType":"uses"}` + "\n", ""},
		{"checklist", "# Plan\n", "- [ ] Task %d\n\n  Before task %d\n", ""},
	} {
		for _, recordCount := range []int{1000, 10_000} {
			text := format.prefix + repeatFormat(format.template, recordCount) + format.suffix
			b.Run(fmt.Sprintf("%s/%d", format.name, recordCount), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					parseText(b, text)
				}
			})
		}
	}
}
