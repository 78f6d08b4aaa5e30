package e2e

import (
	"context"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestWorkflowFromQueueToSignOff(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	ana := env.startAgent("ana")
	id := ana.createTodo("Reset")
	claimed := ana.callTool("claim_todo", nil)
	assertEqual(t, "claimed", []string{claimed.Agent, claimed.Todo.ID, claimed.Todo.Stage, claimed.Todo.Assignee}, []string{"ana", id, "design", "ana"})
	env.assertStoreUnchanged(func() { assertEqual(t, "again", ana.callTool("claim_todo", nil).Todo, claimed.Todo) })
	assertEqual(t, "claim by another agent", env.startAgent("bo").callTool("claim_todo", nil).Todo.ID, "")
	ana.advanceTodo(id, "build", "Send a mail")
	assertEqual(t, "claimed assignee", ana.callTool("get_project_summary", nil).Claimed[0].Assignee, "ana")

	assertEqual(t, "keeps the assignee", ana.advanceTodo(id, "human", "Which sender?").Assignee, "ana")
	assertEqual(t, "waiting", ana.callTool("get_project_summary", nil).Waiting[0].Question, "Which sender?")
	env.runCommand("answer", id, "noreply", "-p", "app")
	assertContains(t, env.startAgent("restarted").callTool("claim_todo", nil).Warnings[0], id, "to ana")
	resumed := ana.callTool("claim_todo", nil)
	assertEqual(t, "resumed", []any{resumed.Todo.Stage, resumed.Notes.getTexts()}, []any{"build", []string{"Claimed.", "Send a mail", "Which sender?", "noreply"}})

	ana.expectError("conflict", "append_context_note", args{"note": "Another answer", "supersedes": resumed.Notes[3].ID})
	assertContains(t, ana.expectError("invalid_argument", "claim_todo", args{"id": id}), "did you mean todo_id")

	ana.advanceTodo(id, "review", "Wrote the mailer")
	assertEqual(t, "by stage", ana.callTool("list_todos", args{"filter_status": "review"}).Todos.getIDs(), []string{id})
	found := ana.callTool("get_project_summary", args{"query": "mailer"}).MatchingNotes[0]
	assertEqual(t, "the move", []string{found.Author, found.Note}, []string{"ana", "Wrote the mailer\n\nEvidence: tests pass"})
	assertEqual(t, "recent notes", ana.callTool("get_project_summary", nil).RecentNotes, nil)
	env.runCommand("done", id, "-p", "app")
	done := ana.getTodo(id)
	assertEqual(t, "done", []any{done.Done, done.Stage, done.Assignee}, []any{true, "", ""})
}

func TestEightProcessesClaimEachTodoOnce(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			env := newTestEnv(t).writeStore(`{"projects":{"app":{"todos":[{"title":"t"}` + strings.Repeat(`,{"title":"t"}`, 199) + `]}}}`)
			claims := make([][]string, 8)
			clients, names := make([]*mcpClient, len(claims)), make([]string, len(claims))
			for i := range clients {
				if transport == "http" {
					clients[i], names[i] = env.startHTTP("--workflow").connectClient(), fmt.Sprint("agent", i)
				} else {
					clients[i] = env.startStdio("--workflow")
				}
			}
			runWorkers(t, len(clients), func(t *testing.T, i int) {
				c, name := clients[i].withTest(t), names[i]
				for {
					id := c.callTool("claim_todo", args{"agent": name}).Todo.ID
					if id == "" {
						return
					}
					claims[i] = append(claims[i], id)
					c.callTool("advance_todo", args{"agent": name, "todo_id": id, "to": "backlog", "note": "n"})
				}
			})
			all := slices.Sorted(slices.Values(slices.Concat(claims...)))
			assertEqual(t, "claims, and todos claimed", []int{len(all), len(slices.Compact(all))}, []int{200, 200})
		})
	}
}

func TestInvalidTransitionIsRejectedWithHint(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).writeStore(`{"projects":{"app":{"todos":[
		{"id":"queue","title":"t"}, {"id":"blocked","title":"t","blocked_by":["queue"]}, {"id":"done","title":"t","done":true},
		{"id":"backlog","title":"t","stage":"backlog"}, {"id":"review","title":"t","stage":"review","assignee":"ana"},
		{"id":"human","title":"t","stage":"human","assignee":"ana"},
		{"id":"design","title":"t","stage":"design","assignee":"ana","updated":"2999-01-01"},
		{"id":"build","title":"t","stage":"build","assignee":"ana","updated":"2999-01-01"},
		{"id":"failing","title":"t","stage":"build","assignee":"ana","verdict":"fail","updated":"2999-01-01"}]}}}`)
	c := env.startAgent("ana")
	newMoveArgs := func(id, to string) args { return args{"todo_id": id, "to": to, "note": "n", "evidence": "e"} }
	withAgentBo := func(a args) args { return mergeArgs(a, args{"agent": "bo"}) }
	for _, tc := range []struct {
		tool string
		args args
		hint string
	}{
		{"advance_todo", newMoveArgs("queue", "build"), "Call claim_todo first"},
		{"advance_todo", newMoveArgs("design", "review"), "to=build with the spec"},
		{"advance_todo", newMoveArgs("build", "build"), "to=review with the work log"},
		{"advance_todo", newMoveArgs("build", "design"), "to=review with the work log"},
		{"advance_todo", args{"todo_id": "build", "to": "review", "note": "n"}, "to=review and evidence"},
		{"advance_todo", newMoveArgs("failing", "review"), "verdict=pass"},
		{"advance_todo", newMoveArgs("backlog", "queue"), "Only a person"},
		{"advance_todo", newMoveArgs("review", "build"), "Only a person"},
		{"advance_todo", newMoveArgs("human", "build"), "answer returns it"},
		{"advance_todo", newMoveArgs("done", "queue"), "reopen=true"},
		{"advance_todo", withAgentBo(newMoveArgs("design", "build")), "If you are ana"},
		{"claim_todo", withAgentBo(args{"todo_id": "design"}), "If you are ana"},
		{"claim_todo", withAgentBo(args{"todo_id": "blocked"}), "claim_todo without todo_id"},
		{"claim_todo", withAgentBo(args{"todo_id": "backlog"}), "Only a person"},
		{"claim_todo", withAgentBo(args{"todo_id": "review"}), "Only a person"},
		{"claim_todo", withAgentBo(args{"todo_id": "human"}), "answer returns it"},
		{"claim_todo", withAgentBo(args{"todo_id": "done"}), "reopen=true"},
		{"update_todo", withAgentBo(args{"todo_id": "build", "subtasks": []string{"a", "b"}}), "If you are ana"},
		{"update_todo", args{"todo_id": "build", "subtasks": []string{"a"}}, "at least two"},
		{"update_todo", args{"todo_id": "review", "subtasks": []string{"a", "b"}}, "Only a person"},
		{"update_todo", args{"todo_id": "queue", "blocked_by": "blocked"}, "closes the loop"},
		{"update_todo", args{"todo_id": "queue", "parent_id": "queue"}, "closes the loop"},
	} {
		env.assertStoreUnchanged(func() { assertContains(t, c.expectError("conflict", tc.tool, tc.args), tc.hint) })
	}
	assertContains(t, env.startHTTP("--workflow").connectClient().expectError("invalid_argument", "claim_todo", nil), "agent set to")
}

func TestReturnToBuildClearsVerdict(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).writeStore(`{"projects":{"app":{"todos":[{"id":"a","title":"t","stage":"review","assignee":"ana","verdict":"pass"}]}}}`)
	env.runCommand("move", "a", "build", "-p", "app")
	ana := env.startAgent("ana")
	assertEqual(t, "verdict", ana.getTodo("a").Verdict, "")
	ana.callTool("update_todo", args{"todo_id": "a", "verdict": "fail"})
	assertContains(t, ana.callTool("complete_todo", args{"todo_id": "a"}).Text, "no review", "verdict is fail")
}

func TestRequeueAndSplitReleaseClaim(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	ana, bo := env.startAgent("ana"), env.startAgent("bo")
	id := ana.createTodo("Big")
	ana.callTool("claim_todo", nil)
	assertEqual(t, "to queue", ana.advanceTodo(id, "queue", "Half done").Assignee, "")
	assertEqual(t, "the next agent reads", bo.callTool("claim_todo", nil).Notes[1].Note, "Half done")
	deferred := bo.advanceTodo(id, "backlog", "No keys")
	assertEqual(t, "to backlog", []any{deferred.Assignee, deferred.Tags}, []any{"", []string{"blocked"}})
	env.runCommand("move", id, "queue", "-p", "app")
	assertEqual(t, "tags after requeue", bo.callTool("claim_todo", nil).Todo.Tags, nil)

	split := bo.callTool("update_todo", args{"todo_id": id, "subtasks": []args{{"title": "a"}, {"title": "b"}}})
	assertEqual(t, "released", []string{split.Todo.Stage, split.Todo.Assignee}, []string{"", ""})
	for _, expected := range append(split.Subtasks.getIDs(), id) {
		assertEqual(t, "next claim", ana.callTool("claim_todo", nil).Todo.ID, expected)
		ana.callTool("complete_todo", args{"todo_id": expected})
	}
}

func TestStaleClaimCanBeReassigned(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	ana, bo := env.startAgent("ana"), env.startAgent("bo")
	id := ana.createTodo("Left behind")
	ana.callTool("claim_todo", nil)
	ana.advanceTodo(id, "build", "Spec")
	backdateNotes := func() {
		env.writeStore(regexp.MustCompile(`"timestamp":"\d{4}`).ReplaceAllString(env.readStore(), `"timestamp":"2020`))
	}
	backdateNotes()
	ana.appendNote("Still on it", args{"todo_id": id})
	assertEqual(t, "after a fresh note", bo.callTool("claim_todo", nil).Todo.ID, "")
	backdateNotes()
	ready := bo.createTodo("Ready")
	assertEqual(t, "ready work first", bo.callTool("claim_todo", args{"dry_run": true}).Todo.ID, ready)
	assertEqual(t, "by id", bo.callTool("claim_todo", args{"todo_id": id, "dry_run": true}).Todo.ID, id)
	bo.callTool("delete_todo", args{"todo_id": ready})
	taken := bo.callTool("claim_todo", nil)
	assertEqual(t, "taken", []string{taken.Todo.Assignee, taken.Todo.Stage}, []string{"bo", "build"})
	assertContains(t, strings.Join(taken.Notes.getTexts(), "\n"), "Taken over from ana")
	assertContains(t, ana.expectError("conflict", "advance_todo", args{"todo_id": id, "to": "queue", "note": "n"}), "with bo")
}

func TestUpdateChangesOnlySpecifiedFields(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startAgent("ana")
	first := c.createTodo("First")
	expected := c.callTool("create_todo", args{"title": "Second", "description": "d", "tags": "a", "due": "2999-01-01"}).Todo
	actual := c.callTool("update_todo", args{"todo_id": expected.ID, "title": "Renamed", "clear": "due", "before_id": first}).Todo
	expected.Title, expected.Due, expected.Updated = "Renamed", "", actual.Updated
	assertEqual(t, "todo", actual, expected)
	assertEqual(t, "updated is set", actual.Updated >= actual.Created, true)
	assertEqual(t, "order", c.callTool("list_todos", nil).Todos.getTexts(), []string{"Renamed", "First"})
	c.expectError("invalid_argument", "update_todo", args{"todo_id": first, "clear": "title"})
	c.callTool("complete_todo", args{"todo_id": first})
	reopened := c.callTool("update_todo", args{"todo_id": first, "reopen": true}).Todo
	assertEqual(t, "reopened", []any{reopened.Done, reopened.Completed}, []any{false, ""})
}

func TestSignOffAppliesWithoutWorkflowFlag(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	plain, ana := env.startStdio(), env.startAgent("ana")
	old := plain.createTodo("Old")
	env.runCommand("project", "sign-off", "app", "on")
	plan := plain.callTool("create_todo", args{"title": "New", "subtasks": []string{"Part"}})
	assertEqual(t, "stages", []string{plan.Todo.Stage, plain.getTodo(plan.Subtasks[0].ID).Stage}, []string{"backlog", "backlog"})
	ana.callTool("update_todo", args{"todo_id": plan.Todo.ID, "title": "Reworded in the backlog"})
	env.assertStoreUnchanged(func() {
		plain.expectError("forbidden", "complete_todo", args{"todo_id": old})
		plain.expectError("forbidden", "delete_todo", args{"todo_id": old})
		for _, change := range []args{{"title": "x"}, {"description": "x"}, {"reopen": true}} {
			ana.expectError("forbidden", "update_todo", mergeArgs(args{"todo_id": old}, change))
		}
	})
	assertEqual(t, "claim", ana.callTool("claim_todo", nil).Todo.ID, old)
	parts := ana.callTool("update_todo", args{"todo_id": old, "subtasks": []string{"a", "b"}}).Subtasks
	assertEqual(t, "parts of a split", plain.callTool("list_todos", args{"filter_status": "ready"}).Todos.getIDs(), parts.getIDs())
	env.runCommand("done", parts[0].ID, "-p", "app")
	assertEqual(t, "a person completes", plain.getTodo(parts[0].ID).Done, true)
}

func TestAttachmentsRoundTripOnlyAsResources(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startAgent("ana")
	id := c.createTodo("x")
	binary := make([]byte, 256<<10)
	for i := range binary {
		binary[i] = byte(i * 7)
	}
	newAttachmentArgs := func(a args) args { return args{"todo_id": id, "attachment": a} }
	const text = " secret <log>\r\n"
	encoded := base64.StdEncoding.EncodeToString(binary)
	c.callTool("update_todo", newAttachmentArgs(args{"name": "../a b?.log", "text": text}))
	r := c.callTool("update_todo", newAttachmentArgs(args{"name": "b.bin", "base64": encoded}))
	for i, expected := range []string{text, string(binary)} {
		read, err := c.ReadResource(context.Background(), &mcp.ReadResourceParams{URI: r.Todo.Attachments[i].URI})
		requireNoError(t, err)
		assertEqual(t, "bytes", read.Contents[0].Text+string(read.Contents[0].Blob), expected)
		assertEqual(t, "size", r.Todo.Attachments[i].Size, len(expected))
	}
	assertNotContains(t, r.Text+c.callTool("list_todos", args{"todo_id": id}).Text+c.callTool("get_project_summary", nil).Text+c.callTool("claim_todo", nil).Text, "secret", encoded[:40])
	c.expectError("too_large", "update_todo", newAttachmentArgs(args{"name": "c", "base64": base64.StdEncoding.EncodeToString(append(binary, 0))}))
	c.expectError("invalid_argument", "update_todo", newAttachmentArgs(args{"name": "c", "base64": "not base64"}))
}

func TestWorkflowFieldsAreOmittedUntilUsed(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	c := env.startStdio("--workflow")
	c.callTool("complete_todo", args{"todo_id": c.createTodo("Plain"), "note": "Done"})
	assertNotContains(t, env.readStore()+c.callTool("get_project_summary", nil).Text, "stage", "assignee", "author", "move", "sign_off", "claimed", "waiting")

	id := c.createTodo("Claimed")
	claimed := c.callTool("claim_todo", nil).Todo
	plain := env.startStdio()
	free := plain.createTodo("Free")
	assertEqual(t, "without the flag", plain.getTodo(id), claimed)
	assertEqual(t, "next", plain.callTool("get_project_summary", nil).NextTodo, free)
}
