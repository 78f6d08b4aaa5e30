package e2e

import (
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

func TestBrowserStaleFormShowsBothVersionsAndKeepsDraft(t *testing.T) {
	t.Parallel()
	b := openBrowser(t, "")
	id := b.agent.createTodo("Shared", args{"description": "Old"})
	b.openPage(appBoard + "&todo=" + id)
	b.pressButton("#editing summary")
	b.typeText("#edit [name=description]", " and mine")
	b.agent.callTool("update_todo", args{"todo_id": id, "description": "The agent's\ntext"})
	b.runActions(chromedp.Reload()) // the draft keeps the version that it was typed against
	b.pressButton("#edit button")
	b.waitForText("#edit .error pre", "The agent's\ntext")
	assertEqual(t, "draft and stored text", []string{b.getFieldValue("#edit [name=description]"), b.agent.getTodo(id).Description}, []string{"Old and mine", "The agent's\ntext"})
	b.waitUntil(`!pendingForms.has(document.querySelector("#edit"))`)
	b.pressButton("#edit button")
	b.waitForToast("Saved “Shared”")
	assertEqual(t, "stored text", b.agent.getTodo(id).Description, "Old and mine")

	// A draft answer stays under its own question.
	b.agent.callTool("claim_todo", nil)
	b.advanceTodo(id, "human", "Red?")
	b.waitForUpdate("#request", "Red?")
	b.typeText("[name=answer]", "Yes")
	b.server.submitBoardAction("answer", "todo_id", id, "answer", "No")
	b.advanceTodo(id, "human", "Delete everything?")
	b.waitForUpdate("#request:not(.stale)", "Delete everything?")
	assertEqual(t, "the new answer", b.getFieldValue("#request:not(.stale) textarea"), "")
	b.waitForText(".stale", "Red?")
	b.pressButton(".stale .primary")
	b.waitForText(".stale .error", "changed after this form was loaded")
	b.runActions(chromedp.Reload())
	b.waitForText(".toast", "wrote this draft:\nYes")
	assertEqual(t, "the answer and the stage", []string{b.getFieldValue("[name=answer]"), b.agent.getTodo(id).Stage}, []string{"", "human"})

	// Send back does not reopen what another tab has signed off.
	b.server.submitBoardAction("move", "todo_id", id, "to", "review")
	b.waitForUpdate("#request", "Sign off")
	b.typeText("#request textarea", "Again")
	b.server.submitBoardAction("complete", "todo_id", id)
	b.pressButton("#request [formaction]")
	b.waitForText("#request .error", "it is now done")
	assertEqual(t, "done", b.agent.getTodo(id).Done, true)
}

func TestBrowserStoresEachEntryOnceAndKeepsDrafts(t *testing.T) {
	t.Parallel()
	b := openBrowser(t, "")
	parent := b.agent.createTodo("Shop", args{"subtasks": []string{"Bread"}})
	b.openPage(appBoard)
	releaseLock := b.acquireStoreLock()
	b.typeText("#add [name=title]", "Milk\nEggs\n")
	assertEqual(t, "pending saves", b.getTexts(".pending"), []string{"Saving “Milk”…", "Saving “Eggs”…"})
	releaseLock()
	b.waitForToast("Added “Eggs”")
	assertEqual(t, "todos", b.agent.callTool("list_todos", nil).Todos.getTexts(), []string{"Shop", "Bread", "Milk", "Eggs"})

	b.runActions(chromedp.KeyEvent("\u001bl")) // Escape leaves the field, so that l is a shortcut
	b.waitUntil(`document.activeElement.id == "log"`)
	b.typeText("#note textarea", "Half a note")
	b.openPage(appBoard + "&todo=" + parent)
	assertEqual(t, "another form", b.getFieldValue("#note textarea"), "")
	b.pressButton("#deleting summary")
	b.pressButton("#deleting button")
	b.waitForText("#overview", "")
	b.waitForToast("Its subtasks stay, with no parent: “Bread”.")
	assertEqual(t, "the draft", b.getFieldValue("#note textarea"), "Half a note")
	b.pressButton(".toast form button")
	b.waitForText("#list-open", "part of Shop")

	// A failed entry returns to its form.
	requireNoError(t, b.server.cmd.Process.Kill())
	b.typeText("#add [name=title]", "Tea\n")
	b.waitForText("#add .error", "did not answer")
	assertEqual(t, "the failed entry", b.getFieldValue("#add [name=title]"), "Tea")
}

func TestBrowserFormsWorkWithoutScript(t *testing.T) {
	t.Parallel()
	b := openBrowser(t, "")
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	requireNoError(t, err)
	b.agent.createTodo("First")
	id := b.agent.createTodo("Second", args{"description": "Old"})
	b.openPage(appBoard + "&todo=" + id)
	assertEqual(t, "the script", b.evaluateScript("typeof submitForm"), "undefined")
	b.pressButton("[name=next]")
	b.waitForText(".toast", "It is next.")
	b.pressButton(".toast button")
	b.waitForText(".toast", "Undone")

	b.pressButton("#editing summary")
	b.typeText("#edit [name=description]", " and mine")
	b.agent.callTool("update_todo", args{"todo_id": id, "description": "The agent's"})
	b.pressButton("#edit button")
	b.waitForText(".error pre", "The agent's")
	b.pressButton("form button")
	b.waitForText(".toast", "Saved “Second”")
	assertEqual(t, "stored text", b.agent.getTodo(id).Description, "Old and mine")
}
