package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// browserTab is headless Chromium on a server, with an agent in another process on the same store.
type browserTab struct {
	*testEnv
	ctx     context.Context
	server  *httpServer
	baseURL string // the server's address, with the token as its password
	agent   *mcpClient
}

func openBrowser(t *testing.T, token string) *browserTab {
	b := &browserTab{testEnv: newTestEnv(t), ctx: newBrowserContext(t)}
	b.variables = []string{"TODO_CONTEXT_TOKEN=" + token}
	b.server, b.agent = b.startHTTP(), b.startStdio("--workflow", "--agent", "ada")
	b.baseURL = b.server.url
	if token != "" {
		b.baseURL = strings.Replace(b.baseURL, "//", "//me:"+token+"@", 1)
	}
	return b
}

func runWithAndWithoutToken(t *testing.T, test func(*testing.T, *browserTab)) {
	for name, token := range map[string]string{"no token": "", "token": "open-sesame"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, openBrowser(t, token))
		})
	}
}

func (b *browserTab) runActions(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	requireNoError(b.t, chromedp.Do(b.ctx, steps...))
}

func (b *browserTab) openPage(path string) {
	b.t.Helper()
	b.runActions(chromedp.Navigate(b.baseURL + path))
}

// getCenter scrolls an element into view, and returns its center.
func (b *browserTab) getCenter(selector string) (x, y float64) {
	b.t.Helper()
	_, err := fmt.Sscan(b.evaluateScript(`{ const element = document.querySelector(%q); element.scrollIntoView({block: "nearest"});
		const rect = element.getBoundingClientRect(); [rect.x + rect.width / 2, rect.y + rect.height / 2].join(" ") }`, selector), &x, &y)
	requireNoError(b.t, err)
	return x, y
}

// pointAt moves the mouse to an element once it accepts clicks. The first move reveals a card's toolbar.
func (b *browserTab) pointAt(selector string) (x, y float64) {
	b.t.Helper()
	b.waitUntil(fmt.Sprintf(`document.querySelector(%[1]q) && !window.isSettling?.(document.querySelector(%[1]q))`, selector))
	x, y = b.getCenter(selector)
	b.runActions(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y+9), chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	return x, y
}

func (b *browserTab) clickElement(selector string) (x, y float64) {
	b.t.Helper()
	x, y = b.pointAt(selector)
	b.runActions(chromedp.MouseClickXY(x, y))
	return x, y
}

// pressButton activates a button or a link with the keyboard.
func (b *browserTab) pressButton(selector string) {
	b.t.Helper()
	b.waitForText(selector, "")
	b.evaluateScript(`document.querySelector(%q).focus()`, selector)
	b.runActions(chromedp.KeyEvent("\r"))
}

// typeText types at the end of a field.
func (b *browserTab) typeText(selector, keys string) {
	b.t.Helper()
	b.waitForText(selector, "")
	b.evaluateScript(`{ const field = document.querySelector(%q); field.focus(); field.setSelectionRange(1e6, 1e6) }`, selector)
	b.runActions(chromedp.KeyEvent(keys))
}

func (b *browserTab) evaluateScript(format string, values ...any) string {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](fmt.Sprintf("String(eval(%q))", fmt.Sprintf(format, values...))))
	requireNoError(b.t, err)
	return result
}

func (b *browserTab) getFieldValue(selector string) string {
	b.t.Helper()
	return b.evaluateScript(`document.querySelector(%q).value`, selector)
}

// getTexts returns the text of each matching element.
func (b *browserTab) getTexts(selector string) []string {
	b.t.Helper()
	texts, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent)`, selector)))
	requireNoError(b.t, err)
	return texts
}

// waitUntil waits for a JavaScript condition. Unlike chromedp.Poll, it continues across a navigation.
func (b *browserTab) waitUntil(condition string) {
	b.t.Helper()
	check := chromedp.Evaluate[bool](`document.readyState == "complete" && Boolean(` + condition + `)`)
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		isTrue, _ := chromedp.Run(b.ctx, check) // fails during a navigation
		if isTrue {
			return
		}
	}
	b.t.Fatalf("timeout waiting for %s in:\n%s", condition, b.evaluateScript("document.body.innerText"))
}

// waitForText waits for an element that holds the text.
func (b *browserTab) waitForText(selector, text string) {
	b.t.Helper()
	b.waitUntil(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))`, selector, text))
}

// waitForToast waits for a toast, and for the update that follows it.
func (b *browserTab) waitForToast(text string) {
	b.t.Helper()
	b.waitForText(".toast:not(.pending)", text)
	b.waitUntil("pendingCount == 0")
}

// waitForUpdate is waitForText after an agent's write. The focus event saves waiting for the next poll.
func (b *browserTab) waitForUpdate(selector, text string) {
	b.t.Helper()
	b.waitUntil("pendingCount == 0")
	b.evaluateScript(`dispatchEvent(new Event("focus"))`)
	b.waitForText(selector, text)
}

// handIn has the agent claim a todo and take it to review.
func (b *browserTab) handIn(id, evidence string) {
	b.t.Helper()
	b.agent.callTool("claim_todo", args{"todo_id": id})
	b.advanceTodo(id, "build", "The spec")
	b.agent.callTool("advance_todo", args{"todo_id": id, "to": "review", "note": "The work log", "evidence": evidence})
}

func (b *browserTab) advanceTodo(id, to, note string) {
	b.t.Helper()
	b.agent.callTool("advance_todo", args{"todo_id": id, "to": to, "note": note, "evidence": "tests pass"})
}
