package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
)

// doubleClickElement makes the second click after the first has updated the page, which is the worst case.
func (b *browserTab) doubleClickElement(selector, expectedToast string) {
	b.t.Helper()
	x, y := b.clickElement(selector)
	b.waitForToast(expectedToast)
	b.runActions(chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	b.waitUntil("pendingCount == 0")
}

func (b *browserTab) dragCard(id, targetSelector string, offsetY float64) {
	b.t.Helper()
	fromX, fromY := b.getCenter("#open-app-" + id)
	toX, toY := b.getCenter(targetSelector)
	b.runActions(chromedp.DragAndDropXY(fromX, fromY, toX, toY+offsetY, 4))
}

func TestBrowserDoubleClickActsOnce(t *testing.T) {
	t.Parallel()
	b := openBrowser(t, "")
	b.agent.createTodo("One")
	b.agent.createTodo("Two")
	b.agent.createTodo("Three")
	last := b.agent.createTodo("Four")
	b.openPage(appBoard)
	b.doubleClickElement("#list-open .checkmark", "Completed “One”")
	assertEqual(t, "done", b.getTexts("#list-done .title"), []string{"One"})

	// The second tap of a double tap has a click count of 1. This one comes as the next card arrives.
	b.evaluateScript(`new MutationObserver((_, observer) => {
		observer.disconnect();
		document.querySelector("#list-open .checkmark").dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, detail: 1}));
	}).observe(document.querySelector("#list-open"), {childList: true})`)
	b.pressButton("#list-open .checkmark")
	b.waitForToast("Completed “Two”")
	assertEqual(t, "open", b.getTexts("#list-open .title"), []string{"Three", "Four"})
	assertEqual(t, "focus", b.getTexts(":focus"), []string{"Three"})

	b.pressButton(".toast form button")
	b.waitForToast("Undone: Completed “Two”")
	assertEqual(t, "open after the undo", b.getTexts("#list-open .title"), []string{"Two", "Three", "Four"})

	b.openPage(appBoard + "&todo=" + last)
	b.doubleClickElement("#status .primary", "Completed “Four”")
	assertEqual(t, "done", b.agent.getTodo(last).Done, true)
}

func TestBrowserClickActsOnTodoThatWasAimedAt(t *testing.T) {
	t.Parallel()
	b := openBrowser(t, "")
	oldest, older := b.agent.createTodo("Oldest"), b.agent.createTodo("Older")
	aimed, other := b.agent.createTodo("Aimed"), b.agent.createTodo("Other")
	b.handIn(aimed, "tests pass")
	b.handIn(other, "tests pass")
	b.openPage(appBoard)

	// An update waits while the person aims.
	x, y := b.pointAt("#list-review .primary")
	b.handIn(older, "tests pass")
	b.waitForUpdate("title", "(3)")
	b.runActions(chromedp.MouseClickXY(x, y))
	b.waitForToast("Signed off “Aimed”")
	assertEqual(t, "in review", b.getTexts("#list-review .title"), []string{"Older", "Other"})

	// The pointer now only rests, so an update does not wait, and a click on what it brought is ignored.
	b.handIn(oldest, "tests pass")
	b.waitForUpdate("#list-review", "Oldest")
	b.waitUntil(`!isSettling(document.querySelector("#list-review .primary"))`)
	b.runActions(chromedp.MouseClickXY(x, y))
	b.waitForToast("that click did nothing")
	assertEqual(t, "done", b.agent.callTool("list_todos", args{"filter_status": "done"}).Todos.getTexts(), []string{"Aimed"})

	b.doubleClickElement("#list-review [formaction]", "Moved “Oldest” to Build")
	assertEqual(t, "in review", b.getTexts("#list-review .title"), []string{"Older", "Other"})
}

func TestBrowserOrderOnBoardIsOrderForAgents(t *testing.T) {
	t.Parallel()
	b := openBrowser(t, "")
	urgent := b.agent.createTodo("Urgent", args{"priority": "high"})
	usual, minor := b.agent.createTodo("Usual"), b.agent.createTodo("Minor", args{"priority": "low"})
	assertOpenTodos := func(expected ...string) {
		t.Helper()
		assertEqual(t, "the board", b.getTexts("#list-open .title"), expected)
		assertEqual(t, "the agent's list", b.agent.callTool("list_todos", args{"filter_status": "ready"}).Todos.getTexts(), expected)
	}
	b.openPage(appBoard)
	b.clickElement("#todo-app-" + minor + " [name=next]")
	b.waitForToast("Moved “Minor”. Its priority is now high. It is next.")
	assertOpenTodos("Minor", "Urgent", "Usual")
	assertEqual(t, "next_todo", b.agent.callTool("get_project_summary", nil).NextTodo, minor)

	b.dragCard(minor, "#todo-app-"+usual, 10)
	b.waitForToast("Moved “Minor”. Its priority is now medium.")
	assertOpenTodos("Urgent", "Usual", "Minor")

	b.dragCard(minor, "#todo-app-"+usual, 10)
	b.waitForToast("“Minor” is unchanged.")

	b.dragCard(urgent, "#list-in_progress", 0)
	b.waitForToast("Moved “Urgent” to In progress.")
	b.dragCard(minor, "#todo-app-"+urgent, -10)
	b.waitForToast("Moved “Minor” to In progress. Its priority is now high.")
	assertEqual(t, "in progress", b.getTexts("#list-in_progress .title"), []string{"Minor", "Urgent"})

	// One undo reverses the column, the position and the priority.
	b.runActions(chromedp.KeyEvent("z", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	b.waitForToast("Undone")
	assertOpenTodos("Usual", "Minor")
	assertEqual(t, "priority", b.agent.getTodo(minor).Priority, "medium")

	b.pressButton("#todo-app-" + usual + " [value=in_progress]")
	b.waitForToast("Moved “Usual” to In progress.")
	b.pressButton("#todo-app-" + usual + " [value=cancelled]")
	b.waitForText("#list-done .cancelled .chip", "cancelled")
	assertEqual(t, "status", b.agent.getTodo(usual).Status, "cancelled")

	b.pressButton(`[href$="list=history&project=app"]`)
	b.pressButton("#list-history button")
	b.waitForText("#list-history .undone", "now cancelled")
	assertEqual(t, "status after the undo", b.agent.getTodo(usual).Status, "in_progress")
}

func TestBrowserDocsCallOnceWithSharedProject(t *testing.T) {
	t.Parallel()
	b := openBrowser(t, "")
	b.openPage("/docs")
	b.typeText("#list_todos [name=project_name]", "ap")
	b.typeText("#create_todo [name=project_name]", "p")
	assertEqual(t, "the other form's project", b.getFieldValue("#list_todos [name=project_name]"), "app")
	b.typeText("#create_todo [name=title]", "Once")
	b.typeText("#create_todo [name=tags]", `["a", "b"]`)
	b.evaluateScript(`{ const button = document.querySelector("#create_todo button"); button.click(); button.click() }`)
	b.waitForText("#create_todo:not([aria-busy]) output", "Once")
	todos := b.agent.callTool("list_todos", nil).Todos
	assertEqual(t, "titles and tags", [][]string{todos.getTexts(), todos[0].Tags}, [][]string{{"Once"}, {"a", "b"}})
}
