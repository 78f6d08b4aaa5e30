package e2e

import (
	"encoding/base64"
	"fmt"
	"html"
	"mime"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

const appBoard = "/board?project=app"

// findInPage returns the pattern's first group, HTML-unescaped, for each match.
func findInPage(page, pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// getBoardColumns returns each list's heading and count.
func getBoardColumns(page string) (columns []string) {
	for _, heading := range findInPage(page, `<h3>([\w ]+ <span class="count">\d+)`) {
		columns = append(columns, strings.ReplaceAll(heading, `<span class="count">`, ""))
	}
	return columns
}

func TestBoardHasStatusColumnsUntilTheWorkflowIsUsed(t *testing.T) {
	t.Parallel()
	s := newTestEnv(t).startHTTP("--workflow")
	assertContains(t, s.getPage("/board"), "Nothing here yet", "todo-context setup")

	agent := s.connectClient()
	agent.createTodo("Elsewhere", args{"project_name": "zoo"})
	agent.createTodo("First")
	agent.createTodo("Second")
	agent.callTool("complete_todo", args{"todo_id": agent.createTodo("Third")})
	_, header, _ := s.sendRequest("GET", "/board", "")
	assertEqual(t, "the latest project", header.Get("Location"), appBoard)
	assertEqual(t, "columns", getBoardColumns(s.getPage(appBoard)), []string{"Open 2", "In progress 0", "Done 1"})

	agent.callTool("claim_todo", args{"agent": "ada"})
	assertEqual(t, "columns", getBoardColumns(s.getPage(appBoard)), []string{"Questions 0", "Review 0", "Backlog 0", "Queue 1", "Design 1", "Build 0", "Done 1"})
}

func TestBoardFormsUsePersonPermissions(t *testing.T) {
	t.Parallel()
	s := newTestEnv(t).startHTTP()
	agent := s.connectClient()
	s.submitBoardAction("add", "title", "Ship it", "description", "one\r\ntwo", "priority", "high", "tags", "a, b", "due", "")
	s.submitBoardAction("sign-off", "state", "on")
	todo := agent.callTool("list_todos", nil).Todos[0]
	assertEqual(t, "the todo", []any{todo.Description, todo.Priority, todo.Tags}, []any{"one\ntwo", "high", []string{"a", "b"}})

	s.submitBoardAction("move", "todo_id", todo.ID, "to", "backlog")
	assertEqual(t, "stage", agent.getTodo(todo.ID).Stage, "backlog")
	agent.expectError("forbidden", "complete_todo", args{"todo_id": todo.ID})
	s.submitBoardAction("complete", "todo_id", todo.ID)
	assertEqual(t, "done", agent.getTodo(todo.ID).Done, true)
	s.submitBoardAction("edit", "todo_id", todo.ID, "reopen", "true")
	assertEqual(t, "done", agent.getTodo(todo.ID).Done, false)

	s.submitBoardAction("note", "note", "Keep this", "pinned", "true", "pinned", "false")
	s.submitBoardAction("delete", "todo_id", todo.ID)
	summary := agent.callTool("get_project_summary", nil)
	assertEqual(t, "pinned notes and open count", []any{summary.PinnedNotes.getTexts(), summary.Counts.Open}, []any{[]string{"Keep this"}, 0})
}

func TestBoardEditSendsOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	s := newTestEnv(t).startHTTP("--workflow")
	agent := s.connectClient()
	id := agent.createTodo("Old", args{"description": "a\nb", "due": "2030-01-01"})
	agent.callTool("update_todo", args{"todo_id": id, "description": "the agent's"})
	s.submitBoardAction("edit", "todo_id", id, "title", "New", "was.title", "Old", "description", "a\r\nb", "was.description", "a\nb", "due", "", "was.due", "2030-01-01")
	todo := agent.getTodo(id)
	assertEqual(t, "the todo", []string{todo.Title, todo.Description, todo.Due}, []string{"New", "the agent's", ""})
}

func TestBoardErrorsNameTheCauseAndLeaveStoreUnchanged(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	s := env.startHTTP()
	id := s.connectClient().createTodo("Only")
	before := env.readStore()
	for _, c := range []struct {
		path    string
		status  int
		message string
	}{
		{"add?project_name=app&title=x&due=soon", 400, "due is not a date"},
		{"add?project_name=app&title=%ff", 400, "UTF-8"},
		{"add?project_name=app&title=%zz", 400, "cannot be parsed"},
		{"answer?project_name=app&answer=yes&todo_id=" + id, 400, "no question"},
		{"complete?project_name=app&todo_id=gone", 404, `no todo "gone"`},
		{"remove_project?project_name=app&yes=true", 404, "not found"},
	} {
		status, text := s.postForm("/board/" + c.path)
		assertEqual(t, c.path, status, c.status)
		assertContains(t, html.UnescapeString(text), c.message)
	}
	status, _, _ := s.sendRequest("GET", "/board/delete?project_name=app&todo_id="+id, "")
	assertEqual(t, "a link to an action", status, http.StatusMethodNotAllowed)
	assertEqual(t, "the store", env.readStore(), before)
}

func TestBoardLinksWorkWithAnyName(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"a/b?c#d%20&e=f+g", "..", "日本語 <b>"} {
		s := newTestEnv(t).writeStore(fmt.Sprintf(`{"projects":{%[1]q:{"todos":[{"id":%[1]q,"title":"Odd","attachments":[{"name":%[1]q,"text":"inside"}]}]}}}`, name)).startHTTP()
		_, header, _ := s.sendRequest("GET", "/board", "")
		board := s.getPage(header.Get("Location"))
		board = s.getPage(findInPage(board, `href="([^"]+)" aria-current`)[0])
		todo := s.getPage(findInPage(board, `class="title" id="[^"]+" href="([^"]+)"`)[0])
		assertEqual(t, "the attachment", s.getPage(findInPage(todo, `href="([^"]+)" download`)[0]), "inside")
		s.postForm(findInPage(todo, `action="(/board/arrange[^"]+)"`)[0], "column", "done")
		assertEqual(t, "done", s.connectClient().callTool("list_todos", args{"project_name": name}).Todos[0].Done, true)
	}
}

func TestBoardAttachmentsOnlyDownload(t *testing.T) {
	t.Parallel()
	s := newTestEnv(t).startHTTP("--workflow")
	agent := s.connectClient()
	id, name, content := agent.createTodo("With a file"), "pagé\";\r\nX: y.html", "<script>alert(1)</script>\xff"
	agent.callTool("update_todo", args{"todo_id": id, "attachment": args{"name": name, "base64": base64.StdEncoding.EncodeToString([]byte(content))}})

	_, header, body := s.sendRequest("GET", findInPage(s.getPage(appBoard+"&todo="+id), `href="([^"]+)" download`)[0], "")
	disposition, params, err := mime.ParseMediaType(header.Get("Content-Disposition"))
	requireNoError(t, err)
	assertEqual(t, "the download", []string{body, disposition, params["filename"], header.Get("Content-Type"), header.Get("X-Content-Type-Options")},
		[]string{content, "attachment", name, "application/octet-stream", "nosniff"})
}

func TestPagesSendSecurityHeaders(t *testing.T) {
	t.Parallel()
	s := newTestEnv(t).generateStore(5).startHTTP()
	for _, path := range []string{appBoard, "/docs", "/board?project=missing"} {
		_, header, _ := s.sendRequest("GET", path, "")
		assertContains(t, header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'", "form-action 'self'")
		assertNotContains(t, header.Get("Content-Security-Policy"), "unsafe", "*", "data:")
		assertContains(t, header.Get("Cache-Control"), "private")
		assertEqual(t, "referrer policy", header.Get("Referrer-Policy"), "same-origin")
	}
}

func TestBoardETagChangesOnlyAfterWrite(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).generateStore(5)
	s := env.startHTTP()
	_, header, _ := s.sendRequest("GET", appBoard, "")
	status, _, _ := s.sendRequest("GET", appBoard, "", "If-None-Match", header.Get("ETag"))
	assertEqual(t, "unchanged", status, http.StatusNotModified)
	env.startStdio().createTodo("From another process")
	_, _, page := s.sendRequest("GET", appBoard, "", "If-None-Match", header.Get("ETag"))
	assertContains(t, page, "From another process")
}

func TestReadOnlyBoardOmitsFormsAndRejectsPosts(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	agent := env.startStdio("--workflow")
	id := agent.createTodo("Asks")
	agent.createTodo("Queued")
	agent.callTool("claim_todo", nil)
	agent.callTool("advance_todo", args{"todo_id": id, "to": "human", "note": "Which one?"})
	before := env.readStore()

	s := env.startHTTP("--read-only")
	assertContains(t, s.getPage(appBoard), "Which one?", "Queued", "<title>(1) app")
	for _, path := range []string{appBoard, appBoard + "&todo=" + id, appBoard + "&q=queued", "/board?new"} {
		assertNotContains(t, s.getPage(path), `method="post"`, "list=history")
		assertContains(t, s.getPage(path), "Read-only")
	}
	status, _ := s.postForm("/board/add?project_name=app&title=x")
	assertEqual(t, "a post", status, http.StatusForbidden)
	assertEqual(t, "the store", env.readStore(), before)
}

func TestPinnedBoardNamesNoOtherProject(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	agent := env.startStdio()
	agent.createTodo("Shared word")
	other := agent.createTodo("Shared secret", args{"project_name": "hidden"})
	s := env.startHTTP("--project", "app")
	for _, path := range []string{appBoard, "/board?project=*&q=shared", "/board?project=hidden", "/board?project=hiden", appBoard + "&todo=" + other, "/board?new"} {
		_, _, page := s.sendRequest("GET", path, "")
		assertContains(t, page, `id="project-app"`)
		assertNotContains(t, page, "secret", "project-hidden", "hidden&#34;", `id="start"`)
	}
	assertContains(t, env.startHTTP().getPage("/board?project=*&q=shared"), "secret", "project-hidden", `id="start"`)
}

func TestBoardReportsCorruptStoreAndRecovers(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).generateStore(5)
	s, valid := env.startHTTP(), env.readStore()
	env.writeStore(valid[:len(valid)/2])
	for _, path := range []string{"/board", appBoard} {
		status, _, page := s.sendRequest("GET", path, "")
		assertEqual(t, "status", status, http.StatusServiceUnavailable)
		assertContains(t, page, "data.json", "line ")
	}
	env.writeStore(valid)
	assertContains(t, s.getPage(appBoard), "a0000004")
}
