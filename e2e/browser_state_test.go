package e2e

import (
	"fmt"
	"testing"
)

func TestBrowserShowsBlockersAsAgentsSeeThem(t *testing.T) {
	t.Parallel()
	b := openBrowser(t, "")
	blocker := b.agent.createTodo("Order the parts")
	parent := b.agent.createTodo("Assemble it", args{"priority": "high"})
	child := b.agent.createTodo("Fit the wheels", args{"parent_id": parent})
	deleted := b.agent.createTodo("Obsolete")
	b.agent.appendNote("About that", args{"todo_id": deleted})
	b.agent.callTool("delete_todo", args{"todo_id": deleted})

	b.openPage(appBoard + "&todo=" + parent)
	b.typeText("#add-blocked_by [name=target]", "the\n")
	b.waitForText("#add-blocked_by .error", "2 todos match")
	b.typeText("#add-blocked_by [name=target]", " PARTS\n")
	b.pressButton("#links-blocked_by a")
	b.waitForText("#links-blocks a", "Assemble it")
	b.typeText("#add-related [name=target]", b.getFieldValue(`#candidates [value^="Fit"]`)+"\n")
	b.waitForText("#links-related a", "Fit the wheels")
	assertEqual(t, "related", b.agent.getTodo(child).Related, []string{blocker})
	b.pressButton("#links-related .controls button")
	b.waitUntil(`!document.querySelector("#links-related a")`)

	b.openPage(appBoard)
	assertEqual(t, "blocked", b.getTexts(".card:has(.chip.danger) .title"), []string{"Assemble it", "Fit the wheels"})
	assertEqual(t, "next", b.getTexts(".card:has(.chip.accent) .title"), []string{"Order the parts"})
	b.waitForText("#todo-app-"+parent, "after Order the parts")
	b.waitForText("#notes span:not(:has(a))", "on a deleted todo")

	b.agent.callTool("complete_todo", args{"todo_id": blocker})
	b.waitForUpdate("#list-done", "Order the parts")
	assertNotContains(t, b.getTexts("#list-open")[0], "after", "blocked")
	assertEqual(t, "next", b.getTexts(".card:has(.chip.accent) .title"), []string{"Fit the wheels"})
}

func TestBrowserShowsWhatWaitsForPerson(t *testing.T) {
	t.Parallel()
	b := openBrowser(t, "")
	reviewed, parked := b.agent.createTodo("Fix the import"), b.agent.createTodo("Deploy")
	b.agent.callTool("update_todo", args{"todo_id": reviewed, "verdict": "pass", "attachment": args{"name": "run.log", "text": "ok"}})
	evidence := "```diff\n- src/__init__.py\n+ src/__main__.py\n```\n\n  *indented*"
	b.handIn(reviewed, evidence)
	b.agent.callTool("claim_todo", nil)
	b.advanceTodo(parked, "backlog", "No credentials")
	b.agent.createTodo("Elsewhere", args{"project_name": "zoo"})

	b.openPage("/board?project=zoo&list=tags")
	assertEqual(t, "counts", b.getTexts("title, #project-app .chip"), []string{"(2) zoo · todo-context", "2 waiting"})
	b.openPage(appBoard)
	assertEqual(t, "evidence", b.getTexts("#list-review pre"), []string{evidence})
	assertContains(t, b.getTexts("#list-review")[0], "verdict: pass", "run.log")
	assertEqual(t, "scrolling parts", b.evaluateScript(`[...document.querySelectorAll("#list-review *")].filter(e => e.scrollHeight > e.clientHeight + 1 && e.clientHeight).length`), "0")
	b.waitForText("#waiting #list-parked", "No credentials")
	b.pressButton("#list-parked [value=backlog]")
	b.waitForText("#list-backlog", "Deploy")

	b.pressButton("#open-app-" + reviewed)
	b.waitForText("#request button", "Send back")
	b.pressButton("#request .primary")
	b.waitForToast("Signed off “Fix the import”")
	assertEqual(t, "title", b.getTexts("title"), []string{"Fix the import · app · todo-context"})
}

func TestBrowserPinsReplacesAndFindsNotes(t *testing.T) {
	t.Parallel()
	b := openBrowser(t, "")
	for i := range 51 {
		b.agent.appendNote(fmt.Sprint("Rule ", i), args{"pinned": true, "tags": "rule"})
	}
	b.openPage(appBoard)
	b.typeText("#note textarea", "Use tabs")
	b.pressButton("#note button")
	b.waitForText("#notes", "Use tabs")
	b.pressButton("#notes .note:last-child button")
	b.waitForToast("Pinned “Use tabs”")
	b.pressButton("#notes .controls a")
	b.typeText("#replace textarea", " only")
	b.pressButton("#replace button")
	b.waitForText("#notes .note:has(.chip.warning)", "Use tabs only")
	assertEqual(t, "pinned", b.agent.searchProject("tabs").MatchingNotes[0].Pinned, true)
	b.pressButton("#notes a[href*='q=']:nth-of-type(2)") // the earlier version
	b.waitForText("#list-notes", "replaced by")
	assertEqual(t, "pinned labels on it", b.getTexts(".note:has(.chip.danger) .chip.warning"), nil)

	b.agent.appendNote("Rule 7 in the zoo", args{"project_name": "zoo", "tags": "rule"})
	b.agent.appendNote("Untagged zoo", args{"project_name": "zoo"})
	b.openPage("/board?project=*&list=tags")
	b.pressButton("#list-tags a")
	b.pressButton("#list-notes > .more")
	b.pressButton("[rel=next]")
	b.pressButton("[rel=prev]")
	b.waitForText("[rel=next]", "")
	b.typeText("[name=q]", "zoo\n")
	b.waitForText("#list-notes h3", "Notes 1")
	assertEqual(t, "hits", b.getTexts(".prose p"), []string{"Rule 7 in the zoo"})
}
