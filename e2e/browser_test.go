package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

func TestBrowserWorkflowFromCreationToSignOff(t *testing.T) {
	t.Parallel()
	runWithAndWithoutToken(t, func(t *testing.T, b *browserTab) {
		b.openPage("/board")
		b.typeText("[name=project_name]", "app")
		b.typeText("[name=title]", "Pick a colour\n")
		b.waitForText("#list-open", "Pick a colour")
		b.pressButton("#sign-off button")
		b.waitForText("#list-queue", "Pick a colour")

		b.runActions(chromedp.KeyEvent("n"), chromedp.KeyEvent("Half a thou"))
		id := b.agent.callTool("claim_todo", nil).Todo.ID
		b.advanceTodo(id, "human", "Red or **blue**?")
		b.waitForUpdate("#list-human strong", "blue")
		b.runActions(chromedp.KeyEvent("ght\n"))
		b.waitForText("#list-queue", "Half a thought")
		assertEqual(t, "the field after adding", b.getFieldValue("#add [name=title]"), "")

		b.typeText("[name=answer]", "Blue")
		b.pressButton("#list-human button")
		b.waitForText("#list-design", "Pick a colour")
		thread := b.agent.callTool("claim_todo", nil).Notes
		assertEqual(t, "last note", thread[len(thread)-1].Note, "Blue")

		b.advanceTodo(id, "build", "Paint it")
		b.advanceTodo(id, "review", "Painted")
		b.waitForUpdate("#list-review .evidence", "tests pass")
		b.typeText("#list-review textarea", "One more coat")
		b.pressButton("#list-review [formaction]")
		b.waitForText("#list-build", "Pick a colour")
		b.advanceTodo(id, "review", "Painted twice")
		b.waitForUpdate("#list-review", "Painted twice")
		b.pressButton("#list-review .primary")
		b.waitForText("#list-done", "Pick a colour")
		assertEqual(t, "done", b.agent.getTodo(id).Done, true)
	})
}

func TestBrowserEmptyBoardSelectsFirstProject(t *testing.T) {
	t.Parallel()
	runWithAndWithoutToken(t, func(t *testing.T, b *browserTab) {
		b.openPage("/board")
		b.agent.createTodo("The first")
		b.waitForText("#list-open", "The first")
		b.agent.createTodo("Elsewhere", args{"project_name": "later"})
		b.waitForUpdate("#projects", "later")
		assertEqual(t, "the project shown", b.evaluateScript(`document.querySelector("h1").textContent`), "app")
	})
}

func TestBrowserCallsToolsFromDocs(t *testing.T) {
	t.Parallel()
	runWithAndWithoutToken(t, func(t *testing.T, b *browserTab) {
		b.openPage("/docs")
		b.typeText("#create_todo [name=project_name]", "app")
		b.clickElement("#create_todo button")
		b.waitForText("#create_todo output.failed", "title is required")

		b.typeText("#create_todo [name=title]", "<b>It's new</b>")
		b.typeText("#create_todo [name=tags]", "a, b")
		b.typeText("#create_todo [name=subtasks]", `[{"title": "Part"}]`)
		b.waitUntil(`!document.querySelector("[aria-busy]")`)
		b.clickElement("#create_todo button")
		b.waitForText("#create_todo output:not(.failed)", `"title": "<b>It's new</b>"`)
		todos := b.agent.callTool("list_todos", nil)
		assertEqual(t, "stored todos", []any{todos.Todos.getTexts(), todos.Todos[0].Tags}, []any{[]string{"<b>It's new</b>", "Part"}, []string{"a", "b"}})

		b.clickElement("#list_todos button")
		b.waitForText("#list_todos output", `"total": 2`)
		assertEqual(t, "the reply", b.evaluateScript(`JSON.stringify(JSON.parse(document.querySelector("#list_todos output").textContent))`), todos.Text)
	})
}

func TestBrowserLiveUpdatesPreserveInputState(t *testing.T) {
	t.Parallel()
	b := openBrowser(t, "")
	first, second := b.agent.createTodo("First"), b.agent.createTodo("Second")
	for i := range 10 {
		b.agent.createTodo(fmt.Sprint("Filler ", i))
	}
	b.agent.callTool("claim_todo", args{"todo_id": second})
	b.advanceTodo(second, "human", "Why?")
	b.openPage(appBoard)
	b.clickElement("#add summary")
	b.typeText("[name=answer]", "Because")

	// Another question arrives above the one that is being answered.
	b.agent.callTool("claim_todo", args{"todo_id": first})
	b.advanceTodo(first, "human", "When?")
	b.waitForUpdate("#list-human", "When?")
	b.runActions(chromedp.KeyEvent(" of this"))
	assertEqual(t, "the answer", b.getFieldValue("#answer-"+second+" textarea"), "Because of this")

	b.evaluateScript("scrollTo(0, 150)")
	b.agent.appendNote("Unrelated")
	b.waitForUpdate("#notes", "Unrelated")
	assertEqual(t, "scroll and details", b.evaluateScript(`[scrollY, document.querySelector("#add details").open]`), "150,true")

	// The typed text survives the deletion of the todo, and the resulting error.
	b.agent.callTool("delete_todo", args{"todo_id": second})
	b.waitForUpdate(".stale", "")
	b.pressButton(".stale .primary")
	b.waitForText(".stale .error", "has no todo")
	assertEqual(t, "the answer", b.getFieldValue(".stale textarea"), "Because of this")

	// Keyboard focus follows a card into another column.
	next := b.agent.callTool("get_project_summary", nil).NextTodo
	b.runActions(chromedp.Focus(chromedp.CSS("#open-app-" + next)))
	b.agent.callTool("claim_todo", nil)
	b.waitForUpdate("#list-design :focus", "Filler 0")

	requireNoError(t, b.server.cmd.Process.Kill())
	b.waitForText("#offline", "doesn't answer")
}

func TestBrowserEditPreservesConcurrentChange(t *testing.T) {
	t.Parallel()
	b := openBrowser(t, "")
	// An input can't hold a line break, a textarea a CR, or a date field an instant.
	id := b.agent.createTodo("Two\nlines", args{"description": "\nold\r\ntext", "due": "2030-01-01T10:00:00Z"})
	b.openPage(appBoard + "&todo=" + id)
	b.clickElement("#editing summary")
	b.typeText("#edit [name=title]", "x\b")
	b.agent.callTool("update_todo", args{"todo_id": id, "title": "New\ntitle"})
	b.waitForUpdate(".headline", "New")

	b.typeText("#edit [name=tags]", "mine")
	b.typeText("#edit [name=due]", "z")
	b.agent.callTool("update_todo", args{"todo_id": id, "description": "The agent's", "priority": "high"})
	b.waitForUpdate("#details .prose", "The agent's")
	b.clickElement("#edit button")
	b.waitForText("#edit .error", "due is not a date")
	b.typeText("#edit [name=due]", "\b\n")
	b.waitForText("#details a.chip", "mine")
	todo := b.agent.getTodo(id)
	assertEqual(t, "the todo", []string{todo.Title, todo.Description, todo.Priority, todo.Due}, []string{"New\ntitle", "The agent's", "high", "2030-01-01T10:00:00Z"})
	assertEqual(t, "the form afterwards", b.getFieldValue("#edit [name=description]"), "The agent's")
}

// buildInjectionStore has the text in every field that a page shows, on a todo in each stage.
func buildInjectionStore(t *testing.T, text string) string {
	var todos, log []args
	for _, stage := range []string{"", "backlog", "human", "review", "build"} {
		id := text + stage
		todos = append(todos, args{
			"id": id, "title": text, "description": text, "priority": text, "tags": []string{text}, "stage": stage,
			"assignee": text, "verdict": text, "parent_id": text, "blocked_by": []string{text}, "done": stage == "build",
			"attachments": []args{{"name": text, "text": text}},
		})
		log = append(log, args{"id": "n" + id, "note": text, "tags": []string{text}, "todo_id": id, "author": text, "move": stage, "pinned": true})
	}
	log = append(log, args{"note": text, "move": text, "supersedes": text, "todo_id": text})
	store, err := json.Marshal(args{"projects": args{text: args{"status": text, "todos": todos, "context_log": log}}})
	requireNoError(t, err)
	return string(store)
}

func TestBrowserNeitherRunsNorLoadsStoredText(t *testing.T) {
	t.Parallel()
	var requestCount atomic.Int32
	remote := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requestCount.Add(1) }))
	defer remote.Close()
	b := openBrowser(t, "")
	text := strings.ReplaceAll(`marker "'></textarea></title></select><script>ran=1</script><img src=URL onerror=ran=1> " onfocus=ran=1 autofocus="`+
		"\n\n<iframe src=URL></iframe>\n\n![a](URL) [b](javascript:ran=1) <javascript:ran=1> [c](data:text/html,x) [d](URL/\"onclick=ran=1)", "URL", remote.URL)
	b.writeStore(buildInjectionStore(t, text))
	board, escaped := "/board?project="+url.QueryEscape(text), url.QueryEscape(text)
	findInjected := `[window.ran, ...document.querySelectorAll("body script, iframe, main img, [onerror], [onfocus], [onclick]"),
		...[...document.links].filter(a => a.protocol != "http:")].filter(Boolean).map(e => e.outerHTML ?? "a script ran")`

	// With the CSP bypassed, the pages must be safe by their escaping alone.
	_, err := chromedp.Call(b.ctx, page.SetBypassCSP, page.SetBypassCSPParams{Enabled: true})
	requireNoError(t, err)
	for _, path := range []string{
		board + "&todo=" + escaped, board + "&q=" + escaped, board + "&tag=" + escaped, board + "&list=notes",
		board + "&todo=gone" + escaped, "/board?project=*&q=marker", board,
	} {
		b.openPage(path)
		b.waitForText("main", "marker")
		assertEqual(t, "injected elements", b.evaluateScript("%s", findInjected), "")
	}
	b.agent.appendNote(text+" live", args{"project_name": text})
	b.waitForUpdate("#notes", " live")
	assertEqual(t, "injected elements after an update", b.evaluateScript("%s", findInjected), "")

	// With the CSP enforced, the browser blocks them even if the escaping failed.
	_, err = chromedp.Call(b.ctx, page.SetBypassCSP, page.SetBypassCSPParams{})
	requireNoError(t, err)
	b.openPage(board)
	b.evaluateScript(`addEventListener("securitypolicyviolation", e => document.body.append(" stopped " + e.effectiveDirective));
		document.body.insertAdjacentHTML("beforeend", "<img src=%s onerror=ran=1>")`, remote.URL)
	b.waitForText("body", "stopped img-src")
	b.waitForText("body", "stopped script-src")
	assertEqual(t, "requests to the other host", requestCount.Load(), 0)
}

func TestBrowserCrossOriginFormIsRejected(t *testing.T) {
	t.Parallel()
	runWithAndWithoutToken(t, func(t *testing.T, b *browserTab) {
		b.agent.createTodo("Mine")
		before := b.readStore()
		other := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(response, `<!doctype html><form method=post action="%s/board/add?project_name=app"><input name=title value=Theirs><button>Go</button></form>`, b.server.url)
		}))
		defer other.Close()
		b.openPage(appBoard) // from here on the browser remembers the password
		b.runActions(chromedp.Navigate(other.URL))
		b.clickElement("button")
		b.waitForText("body", "another site")
		assertEqual(t, "the store", b.readStore(), before)
	})
}
