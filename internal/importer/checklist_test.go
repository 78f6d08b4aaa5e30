package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"todo-context/internal/importer"
	"todo-context/internal/project"
)

// formatItems returns each item as "PARENT [x] TITLE #TAG: DESCRIPTION".
func formatItems(items []project.ChecklistItem) string {
	var lines []string
	for _, item := range items {
		checkbox := map[project.Status]string{"": "[ ]", project.StatusInProgress: "[/]", project.StatusDone: "[x]"}[item.Status]
		title := strings.Join(append([]string{item.Title}, item.Tags...), " #")
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%d %s %s: %s", item.ParentIndex, checkbox, title, item.Description), ": "))
	}
	return strings.Join(lines, " | ")
}

var checklistTests = []struct{ name, markdown, expected, warningSuffix string }{
	{"wrapped title", "- [ ] One\n  two", "-1 [ ] One two", ""},
	{"inline markup", "- [ ] Use `a[0]`, *not* [b](c)", "-1 [ ] Use `a[0]`, *not* [b](c)", ""},
	{"description", "- [ ] A\n\n  One\n\n  Two\n  - three\n  ```\n  - [ ] four\n  ```", "-1 [ ] A: One\n\nTwo\n- three\n```\n- [ ] four\n```", ""},
	{"HTML description", "- [ ] A\n\n  <!-- one\n  two -->", "-1 [ ] A: <!-- one\ntwo -->", ""},
	{"under a plain item", "- Later\n  - [x] A\n    - plain\n      - [ ] B", "-1 [x] A: - plain | 0 [ ] B", ""},
	{"tabs", "-\t[ ] A\n\t- [ ] B", "-1 [ ] A | 0 [ ] B", ""},
	{"irregular checkboxes", "- [] A\n- [x]B\n- [ ]", "-1 [ ] A | -1 [x] B", ""},
	{"links and citations", "- [x](a.md)\n- [x][ref]\n- [1] Book\n- [ ] A", "-1 [ ] A", ""},
	{"quotes and code", "> - [ ] Quoted\n\n```\n- [ ] Code\n```\n- [ ] A", "-1 [ ] A", ""},

	{"in-progress marks", "- [-] A\n- [~] B\n- [/] C", "-1 [/] A | -1 [/] B | -1 [/] C", ""},
	{"open marks", "- [!] A\n- [ ]* B\n- [ ]*C*\n- [x]* D", "-1 [ ] A | -1 [ ] B | -1 [ ] *C* | -1 [x] D", ""},
	{"check marks", "- [✓] A\n- [✔\ufe0f] B", "-1 [x] A | -1 [x] B", ""},
	{"unknown marks", "- [?] A\n- [>] B", "-1 [ ] A | -1 [ ] B", "mark as open: 2 (line 1, line 2)."},
	{"letter as mark", "- [ ] A\n- [o] B", "-1 [ ] A", "1 (line 2)."},

	{"no space after the dash", "- [ ] A\n-[ ] B", "-1 [ ] A -[ ] B", "1 (line 2)."},
	{"no dash", "- [ ] A\n\n[ ] B\n[!] C", "-1 [ ] A", "2 (line 3, line 4)."},
	{"color escape sequence", "\x1b[32m- [ ] A\n- [ ] B", "-1 [ ] B", "1 (line 1)."},
	{"indented as code", "# Plan\n\n    - [ ] A\n\n- [ ] B", "-1 [ ] B #plan", "1 (line 3)."},

	{"headings", "- [ ] A\n# Big Plan\n## API\n- [ ] B\n  - [ ] C\n\nUI\n--\n- [ ] D\n# Later\n- [ ] E",
		"-1 [ ] A | -1 [ ] B #big-plan #api | 1 [ ] C #big-plan #api | -1 [ ] D #big-plan #ui | -1 [ ] E #later", ""},
	{"heading markup", "## 🚀 **Phase 1:** [C++](a.md) & v1.2\n- [ ] A\n##\n- [ ] B", "-1 [ ] A #phase-1-c++-v1.2 | -1 [ ] B", ""},
	{"long heading", "# " + strings.Repeat("é", 201) + "\n- [ ] A", "-1 [ ] A #" + strings.Repeat("é", 200), ""},
	{"heading in a description", "- [ ] A\n  # Steps\n- [ ] B", "-1 [ ] A: Steps | -1 [ ] B", ""},
	{"front matter", "---\n# comment\ntitle: Plan\n---\n- [ ] A", "-1 [ ] A", ""},
	{"own export", "# app (active)\n\n## Todos\n\n- [/] A\n  > `a1`: high\n\n## Log\n\n> - [ ] B\n", "-1 [/] A: `a1`: high", ""},
}

func TestParse_Checklist(t *testing.T) {
	for _, test := range checklistTests {
		t.Run(test.name, func(t *testing.T) {
			result := parseText(t, test.markdown)
			diff := cmp.Diff(test.expected, formatItems(result.Checklist))
			if diff != "" {
				t.Errorf("(-expected +actual):\n%s", diff)
			}
			warnings := strings.Join(result.Warnings, "\n")
			if (warnings == "") != (test.warningSuffix == "") || !strings.HasSuffix(warnings, test.warningSuffix) {
				t.Errorf("warnings = %q, expected the suffix %q", warnings, test.warningSuffix)
			}
		})
	}
}

func TestParse_ChecklistSyntaxVariantsAreEquivalent(t *testing.T) {
	titles := rapid.StringMatching(`[a-zé日0-9*_#>\[\]()]{1,6}( [a-z\x60<|.-]{1,6}){0,3}`)
	rapid.Check(t, func(t *rapid.T) {
		drawChoice := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		markdown := drawChoice("", "# Plan\n", "Plan\n====\n\n", "My list:\n\n", "---\ntitle: Other\n---\n\n")
		var tags []string
		if strings.Contains(markdown, "Plan") {
			tags = []string{"plan"}
		}
		var expected []project.ChecklistItem
		var writeList func(parentIndex int, indent string)
		writeList = func(parentIndex int, indent string) {
			marker := drawChoice("- ", "* ", "+ ", "1. ", "1) ", "-   ", "-\u00a0")
			for range rapid.IntRange(1, 3).Draw(t, "item count") {
				item := project.ChecklistItem{Title: titles.Draw(t, "title"), Tags: tags, ParentIndex: parentIndex}
				checkbox := drawChoice("[ ]", "[]", "[\u00a0]")
				if rapid.Bool().Draw(t, "done") {
					checkbox, item.Status = drawChoice("[x]", "[X]"), project.StatusDone
				}
				markdown += indent + marker + checkbox + drawChoice(" ", "  ", "\t") + item.Title + drawChoice("\n", "  \n", "\n\n")
				expected = append(expected, item)
				if len(indent) < 8 && rapid.Bool().Draw(t, "nested") {
					writeList(len(expected)-1, indent+strings.Repeat(" ", len([]rune(marker)))+drawChoice("", " ", "  "))
				}
			}
		}
		writeList(-1, "")
		result, err := importer.Parse(markdown, 0)
		diff := cmp.Diff(importer.Result{Checklist: expected}, result)
		if err != nil || diff != "" {
			t.Fatalf("%s\nerror %v (-expected +actual):\n%s", markdown, err, diff)
		}
	})
}

func buildNestedList(depth int) string {
	var markdown strings.Builder
	for i := range depth {
		markdown.WriteString(strings.Repeat("  ", i) + "- [ ] Step\n")
	}
	return markdown.String()
}

func TestParse_ChecklistLimits(t *testing.T) {
	for markdown, expectedCount := range map[string]int{buildNestedList(50): 50, strings.Repeat("- [ ] Step\n", 50_000): 50_000} {
		count := len(parseText(t, markdown).Checklist)
		if count != expectedCount {
			t.Errorf("%d items, expected %d", count, expectedCount)
		}
	}
	for markdown, expected := range map[string]string{
		buildNestedList(51):                     "more than 50 levels",
		strings.Repeat("- ", 100_000) + "[ ] A": "more than 50 levels",
		strings.Repeat("- [ ] Step\n", 1<<20):   "8 MiB at most",
		strings.Repeat("[a](", 100_000):         "unrecognized format",
	} {
		_, err := importer.Parse(markdown, 0)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("Parse(%.20q) returned %v, expected %q", markdown, err, expected)
		}
	}
}
