package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestBoardShowsMovingTodoExactlyOnce(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	s, agent := env.startHTTP(), env.startAgent("ada")
	id := agent.createTodo("Moves")
	isFinished := make(chan struct{})
	runWorkers(t, 2, func(t *testing.T, index int) {
		if index == 0 {
			defer close(isFinished)
			for range 25 {
				agent.withTest(t).callTool("claim_todo", nil)
				agent.withTest(t).advanceTodo(id, "build", "The spec")
				agent.withTest(t).advanceTodo(id, "queue", "Handed back")
			}
			return
		}
		for {
			assertEqual(t, "cards", findInPage(s.withTest(t).getPage(appBoard), `<article [^>]*id="todo-app-([^"]+)"`), []string{id})
			select {
			case <-isFinished:
				return
			default:
			}
		}
	})
}

func TestRestrictedBoardHasNoHistoryAndUndoesOnlyItsOwnChanges(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	agent := env.startStdio()
	agent.createTodo("Kept")
	agent.callTool("delete_todo", args{"todo_id": agent.createTodo("A secret")})
	history := env.startHTTP().getPage(appBoard + "&list=history")
	assertContains(t, history, "A secret")
	undoDeletion := findInPage(history, `action="(/board/undo[^"]+)"`)[0]

	pinned := env.startHTTP("--project", "app")
	for _, s := range []*httpServer{pinned, env.startHTTP("--read-only")} {
		status, _, page := s.sendRequest("GET", appBoard+"&list=history", "")
		assertEqual(t, "status of the history", status, http.StatusBadRequest)
		assertNotContains(t, page, "secret")
		env.assertStoreUnchanged(func() {
			status, _ = s.postForm(undoDeletion)
			assertEqual(t, "status of the undo", status, http.StatusForbidden)
		})
	}
	_, header, _ := pinned.sendRequest("POST", "/board/add?project_name=app&title=Mine", "")
	status, _ := pinned.postForm(findInPage(pinned.getPage(header.Get("Location")), `action="(/board/undo[^"]+)"`)[0])
	assertEqual(t, "status of its own undo", status, http.StatusSeeOther)
	assertEqual(t, "todos", env.countTitles(), map[string]int{"Kept": 1})
}

func TestBoardRejectsEachStaleForm(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	s, agent := env.startHTTP(), env.startAgent("ada")
	id := agent.createTodo("Moves")
	state := findInPage(s.getPage(appBoard), `name="was.state" value="([^"]+)"`)[0]
	agent.callTool("claim_todo", nil)
	agent.advanceTodo(id, "human", "Which one?")
	env.assertStoreUnchanged(func() {
		for _, action := range []string{"arrange?column=done", "complete?", "delete?", "move?to=queue", "answer?answer=yes", "edit?title=New"} {
			status, page := s.postForm("/board/"+action+"&project_name=app", "todo_id", id, "was.state", state)
			assertEqual(t, action, status, http.StatusConflict)
			assertContains(t, page, "it is now in human with ada")
		}
	})
}

func TestBoardPaginationListsEachRecordOnce(t *testing.T) {
	t.Parallel()
	s := newTestEnv(t).generateStore(300).startHTTP()
	counts := s.connectClient().callTool("get_project_summary", nil).Counts
	assertEqual(t, "columns", getBoardColumns(s.getPage(appBoard)), []string{fmt.Sprint("Open ", counts.Open), "In progress 0", fmt.Sprint("Done ", counts.Done)})
	for list, total := range map[string]int{"open": counts.Open, "done": counts.Done, "notes": counts.Notes} {
		var ids []string
		for next := []string{appBoard + "&list=" + list}; next != nil; {
			page := s.getPage(next[0])
			ids = append(ids, findInPage(page, `<article [^>]*id="([^"]+)"`)...)
			next = findInPage(page, `href="([^"]+)" rel="next"`)
		}
		slices.Sort(ids)
		assertEqual(t, list+", shown and distinct", []int{len(ids), len(slices.Compact(ids))}, []int{total, total})
	}
}

func TestBoardSearchesByWordsAndByTag(t *testing.T) {
	t.Parallel()
	s := newTestEnv(t).startHTTP()
	agent := s.connectClient()
	agent.createTodo("Rotate the tokens", args{"tags": "topic:auth"})
	agent.createTodo("Paint the shed")
	agent.appendNote("A token lasts an hour")
	assertEqual(t, "by words", getBoardColumns(s.getPage(appBoard+"&q=token")), []string{"Todos 1", "Notes 1"})
	assertEqual(t, "by tag", getBoardColumns(s.getPage(findInPage(s.getPage(appBoard), `href="([^"]+)">topic:auth`)[0])), []string{"Todos 1", "Notes 0"})
}

func TestBoardSizeIsBoundedAndLinksToFullNotes(t *testing.T) {
	t.Parallel()
	s := newTestEnv(t).generateStore(10_000).startHTTP("--workflow")
	agent, longText := s.connectClient(), strings.Repeat("word ", 50_000)+"THE END"
	id := agent.callTool("claim_todo", args{"agent": "ada"}).Todo.ID
	agent.callTool("advance_todo", args{"todo_id": id, "agent": "ada", "to": "human", "note": longText})
	agent.appendNote(longText)
	page := s.getPage(appBoard)
	if len(page) > 300_000 {
		t.Fatalf("the board has %d bytes, expected at most 300000", len(page))
	}
	links := findInPage(page, `href="([^"]+)">Read the whole note`)
	assertEqual(t, "truncated notes", len(links), 2)
	for _, link := range links {
		assertContains(t, s.getPage(link), "THE END")
	}
}

func TestBoardSanitizesMarkdown(t *testing.T) {
	t.Parallel()
	s := newTestEnv(t).startHTTP()
	agent := s.connectClient()
	renderNote := func(text string) string {
		return s.getPage(appBoard + "&list=notes&q=" + agent.appendNote(text))
	}
	for text, expected := range map[string]string{
		"**a** `b`":                       "<strong>a</strong> <code>b</code>",
		"a|b\n-|-:\n1|2":                  `<td align="right">2</td>`,
		"[a](https://example.com/?b&c)":   `<a href="https://example.com/?b&amp;c" rel="noreferrer">a</a>`,
		"see https://example.com.":        `rel="noreferrer">https://example.com</a>.`,
		"![a](https://example.com/a.png)": `<a href="https://example.com/a.png" rel="noreferrer">Image: a</a>`,
		"<div>a <b>b</b></div>":           "<p>&lt;div&gt;a &lt;b&gt;b&lt;/b&gt;&lt;/div&gt;</p>",
		"[a](JaVa&#115;cript:alert(1))":   "<p>a</p>",
		"[a](data:image/png;base64,AA)":   "<p>a</p>",
		"[a](//example.com)":              "<p>a</p>",
		"<javascript:alert(1)>":           "<p>javascript:alert(1)</p>",

		strings.Repeat("## Step\n\nCall `run()`, then **check** the result.\n\n- one thing\n- and another\n\n", 200): "<h2>Step</h2>",
	} {
		assertContains(t, renderNote(text), expected)
	}
	// Each of these would take the Markdown parser seconds or gigabytes.
	for _, text := range []string{
		strings.Repeat("[a](", 64<<10),
		strings.Repeat("- ", 2000) + "<b>" + strings.Repeat("\n", 4000),
		strings.Repeat("a|", 1000) + "\n" + strings.Repeat("-|", 1000) + "\n" + strings.Repeat("a\n", 2000),
	} {
		assertContains(t, renderNote(text), `<p class="plain">`+html.EscapeString(text))
	}
}

func TestDocsHasAFormForEachListedToolAndArgument(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{nil, {"--workflow"}, {"--read-only"}} {
		s := newTestEnv(t).startHTTP(flags...)
		listed, err := s.connectClient().ListTools(t.Context(), nil)
		requireNoError(t, err)
		page := s.getPage("/docs")
		assertEqual(t, "forms", strings.Count(page, "<form"), len(listed.Tools))
		for _, tool := range listed.Tools {
			form := findInPage(page, `(?s)<form [^>]*id="`+tool.Name+`"(.*?)</form>`)[0]
			assertContains(t, form, tool.Description)
			for name := range tool.InputSchema.(map[string]any)["properties"].(map[string]any) {
				assertContains(t, form, `name="`+name+`"`)
			}
		}
	}
}

// BenchmarkBoard times whole requests to a server process with 10,000 todos.
func BenchmarkBoard(b *testing.B) {
	s := newTestEnv(b).generateStore(10_000).startHTTP("--workflow")
	agent := s.connectClient()
	measurePage := func(name, path string) {
		b.Run(name, func(b *testing.B) {
			page := s.getPage(path)
			for b.Loop() {
				s.getPage(path)
			}
			b.ReportMetric(float64(len(page))/1000, "KB/page")
		})
	}
	measurePage("open-and-done", appBoard)
	measurePage("todo", appBoard+"&todo=a0000100")
	measurePage("search", appBoard+"&q="+url.QueryEscape(agent.getTodo("a0000100").Title))
	measurePage("log", appBoard+"&list=notes")
	for i := range 75 {
		s.submitBoardAction("move", "todo_id", fmt.Sprintf("a%07x", i), "to", []string{"backlog", "design", "build", "human", "review"}[i%5])
	}
	measurePage("every-stage-full", appBoard)
}
