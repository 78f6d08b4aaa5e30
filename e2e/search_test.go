package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"todo-context/bench/sample"
)

func TestEachQueryKindRanksItsNoteFirst(t *testing.T) {
	t.Parallel()
	// Each distractor is written later, so it would win a tie.
	cases := []struct{ kind, query, note, distractor string }{
		{"question", "Why did we drop the cache?", "Dropped the cache because it went stale", "Why did we warm the cache at all?"},
		{"plural", "rotated tokens", "Rotate the signing token monthly", "The logs are rotated"},
		{"irregular form", "choose database", "We chose Postgres as our database", "The database is slow"},
		{"typo", "kubermetes cluster", "The cluster moves to Kubernetes", "The cluster is idle"},
		{"swapped letters", "migartion", "The migration takes an hour", "The migraine is gone"},
		{"start of a word", "observ", "Observability comes from traces", "The server is up"},
		{"part of an identifier", "refresh", "Call refreshSession on each retry", "A fresh clone builds"},
		{"identifier", "loadUserProfile", "Cached load_user_profile for a minute", "A user can load a profile"},
		{"path", "auth/jwt.go", "The check is in internal/auth/jwt.go", "See internal/auth/cookie.go"},
		{"part of a path", "webhooks", "It lives in src/billing/webhooks.ts", "It lives in src/billing/plans.ts"},
		{"accents in the note", "resume cafe", "Le résumé du café", "Resume the job"},
		{"accents in the query", "Zürich façade", "The Zurich facade is done", "A façade for storage"},
		{"Chinese", "数据库", "我们决定迁移数据库到新服务器", "数据很多"},
		{"Japanese", "認証エラーの原因は", "ログイン時に認証エラーが発生した", "画面のエラー"},
	}
	c := newTestEnv(t).startStdio()
	for _, tc := range cases {
		c.appendNote(tc.note)
	}
	for _, tc := range cases {
		c.appendNote(tc.distractor)
	}
	for _, tc := range cases {
		found := c.searchProject(tc.query).MatchingNotes
		if len(found) == 0 || found[0].Note != tc.note {
			t.Errorf("%s: %q found %q", tc.kind, tc.query, found.getTexts())
		}
	}
}

func TestIDQueryReturnsUntruncatedRecord(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio("--max-reply-bytes", "2000")
	longText := strings.Repeat("A long story. ", 500) + "The end."
	note, todo := c.appendNote(longText), c.createTodo("Tell it", args{"description": longText})
	mention := c.appendNote("See " + note + " and " + todo)

	found := c.searchProject(note)
	assertEqual(t, "by a note's id", slices.Concat(found.MatchingNotes, found.MatchingTodos).getTexts(), []string{longText, "See " + note + " and " + todo})
	found = c.searchProject(todo)
	assertEqual(t, "by a todo's id", append(found.MatchingTodos.getIDs(), found.MatchingNotes.getIDs()...), []string{todo, mention})
	assertEqual(t, "its description", found.MatchingTodos[0].Description, longText)
}

func TestNoMatchIsAnEmptyList(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	c.appendNote("What is the plan for the release?")
	c.createTodo("Tag the release")
	for _, query := range []string{"zebra", "what is the zebra for", "?!", "数据", `"*" OR (`} {
		assertContains(t, c.searchProject(query).Text, `"matching_notes":[]`, `"matching_todos":[]`, `"total_notes":0`, `"total_todos":0`)
		assertContains(t, c.callTool("list_todos", args{"query": query}).Text, `"todos":[]`, `"total":0`)
	}
}

func TestSearchIndexReflectsEveryChange(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	c, other := env.startStdio(), env.startStdio()
	assertMatches := func(label, query string, expected ...string) {
		t.Helper()
		found := c.searchProject(query)
		texts := slices.Concat(found.MatchingNotes, found.MatchingTodos).getTexts()
		assertEqual(t, label, texts, expected)
		assertEqual(t, label+", the totals", found.TotalNotes+found.TotalTodos, len(found.MatchingNotes)+len(found.MatchingTodos))
	}
	first := c.createTodo("Water plants")
	assertMatches("at first", "redis")

	note, todo := c.appendNote("Use Redis"), c.createTodo("Install Redis")
	assertMatches("after writes", "redis", "Use Redis", "Install Redis")
	c.callTool("delete_todo", args{"todo_id": first})
	assertMatches("after deleting an earlier todo", "redis plants", "Use Redis", "Install Redis")
	c.callTool("complete_todo", args{"todo_id": todo})
	assertEqual(t, "done", c.searchProject("redis").MatchingTodos[0].Done, true)
	c.appendNote("Drop Redis", args{"supersedes": note})
	assertMatches("after superseding", "use redis", "Drop Redis", "Install Redis")
	c.createTodo("Redis in a dry run", args{"dry_run": true})
	assertMatches("after a dry run", "redis", "Drop Redis", "Install Redis")

	other.callTool("delete_todo", args{"todo_id": todo})
	other.createTodo("Remove Redis")
	assertMatches("after another process wrote", "redis", "Drop Redis", "Remove Redis")
	env.writeStore(strings.ReplaceAll(env.readStore(), "Redis", "Memcached"))
	assertMatches("after a manual edit", "redis")
	assertMatches("after a manual edit", "memcached", "Drop Memcached", "Remove Memcached")
}

func TestSupersededNoteDoesNotAffectTopRank(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	for _, text := range []string{"Redis restarts nightly", "Eviction logs rotate", "Policy page moved", "a", "b", "c", "d", "e"} {
		c.appendNote(text)
	}
	best := c.appendNote("Eviction policy stays")
	old := c.appendNote(strings.Repeat("Redis eviction policy. ", 50))
	c.appendNote("Never mind", args{"supersedes": old})
	assertEqual(t, "first", c.searchProject("redis eviction policy").MatchingNotes[0].ID, best)
}

func TestWildcardSearchesEveryProject(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	c.appendNote("Invoice rounding is half even", args{"project_name": "billing"})
	c.appendNote("The invoice page is slow", args{"project_name": "web"})
	c.createTodo("Test invoice rounding", args{"project_name": "web"})

	found := c.searchProject("invoice rounding", args{"project_name": "*"})
	var projects []string
	for _, hit := range slices.Concat(found.MatchingNotes, found.MatchingTodos) {
		projects = append(projects, hit.Project)
	}
	assertEqual(t, "projects of the hits", projects, []string{"billing", "web", "web"})
	assertEqual(t, "one project", c.searchProject("invoice rounding", args{"project_name": "web"}).MatchingNotes.getTexts(), []string{"The invoice page is slow"})
}

func TestTagsAndSinceFilterSearch(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).writeStore(`{"projects": {"app": {"context_log": [
		{"timestamp": "2020-01-10T12:00:00Z", "note": "Old cache decision", "tags": ["kind:decision"]},
		{"timestamp": "2020-03-10T12:00:00Z", "note": "New cache decision", "tags": ["kind:decision", "topic:speed"]},
		{"timestamp": "2020-04-10T12:00:00Z", "note": "Passing cache remark"},
		{"timestamp": "2020-05-10T12:00:00Z", "note": "Keep flock", "tags": ["kind:decision"]}
	]}}}`).startStdio()
	decisions := args{"tags": []string{"kind:decision"}}
	for _, tc := range []struct {
		query     string
		overrides []args
		expected  []string
	}{
		{"new cache", []args{decisions}, []string{"New cache decision", "Old cache decision"}},
		{"cache remark", []args{{"since": "2020-02-01"}}, []string{"Passing cache remark", "New cache decision"}},
		{"cache", []args{decisions, {"since": "2020-02-01"}}, []string{"New cache decision"}},
		{"", []args{decisions}, []string{"Keep flock", "New cache decision", "Old cache decision"}},
		{"", []args{{"since": "2020-04-01"}}, []string{"Keep flock", "Passing cache remark"}},
		{"speed", nil, []string{"New cache decision"}},
	} {
		found := c.searchProject(tc.query, tc.overrides...)
		assertEqual(t, fmt.Sprint(tc.query, tc.overrides), found.MatchingNotes.getTexts(), tc.expected)
		assertEqual(t, "total", found.TotalNotes, len(found.MatchingNotes))
	}
}

func TestSearchPagesVisitEachHitOnceInOrder(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).generateStore(100).startStdio("--max-reply-bytes", "0")
	query := sample.New(1, 100).Words(12)
	all := c.searchProject(query, args{"recent_notes_count": 100})
	if all.TotalNotes < 8 || all.TotalTodos < 8 {
		t.Fatalf("too few hits to page: %d and %d", all.TotalNotes, all.TotalTodos)
	}
	var notes, todos records
	for offset := 0; offset < max(all.TotalNotes, all.TotalTodos); offset += 3 {
		page := c.searchProject(query, args{"recent_notes_count": 3, "offset": offset})
		notes, todos = append(notes, page.MatchingNotes...), append(todos, page.MatchingTodos...)
		assertEqual(t, "totals", page.TotalNotes+page.TotalTodos, len(all.MatchingNotes)+len(all.MatchingTodos))
	}
	assertEqual(t, "notes", notes.getIDs(), all.MatchingNotes.getIDs())
	assertEqual(t, "todos", todos.getIDs(), all.MatchingTodos.getIDs())
	assertEqual(t, "list_todos", c.callTool("list_todos", args{"query": query}).Todos.getIDs(), todos.getIDs())
}

func TestListTodosRanksByQueryWithinItsFilters(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio()
	done := c.createTodo("Reset passwords by email", args{"priority": "low"})
	c.createTodo("Reset the counter", args{"priority": "high"})
	c.createTodo("Tidy the forms", args{"description": "Above all the one to reset things"})
	c.createTodo("Water plants")
	c.callTool("complete_todo", args{"todo_id": done})

	listTodos := func(overrides args) reply {
		return c.callTool("list_todos", mergeArgs(args{"query": "password reset"}, overrides))
	}
	assertEqual(t, "all", listTodos(nil).Todos.getTexts(), []string{"Reset passwords by email", "Reset the counter", "Tidy the forms"})
	assertEqual(t, "open", listTodos(args{"filter_status": "open"}).Todos.getTexts(), []string{"Reset the counter", "Tidy the forms"})
	page := listTodos(args{"limit": 1, "offset": 1})
	assertEqual(t, "a page", []any{page.Todos.getTexts(), page.Total, page.NextOffset}, []any{[]string{"Reset the counter"}, 3, 2})
}

func TestClippedHitKeepsThePartThatMatched(t *testing.T) {
	t.Parallel()
	c := newTestEnv(t).startStdio("--max-reply-bytes", "2000")
	padding := strings.Repeat("Déjà vu, nothing to see. ", 4000)
	text := "A token. " + padding + "Tokens expire after nine minutes. " + padding
	c.appendNote(text)
	c.createTodo("Read the report", args{"description": text})

	found := c.searchProject("when does the token expirre")
	note, todo := found.MatchingNotes[0], found.MatchingTodos[0]
	assertEqual(t, "clipped", note.Clipped && todo.Clipped && len(found.Text) <= 2000, true)
	assertContains(t, note.Note, "Tokens expire after nine minutes.")
	assertContains(t, todo.Description, "Tokens expire after nine minutes.")
}

func BenchmarkSearchOverStdio(b *testing.B) {
	for _, afterWrite := range []bool{false, true} {
		b.Run(fmt.Sprint("afterWrite=", afterWrite), func(b *testing.B) {
			c, text := newTestEnv(b).generateStore(10_000).startStdio(), sample.New(1, 10_000)
			c.searchProject(text.Query())
			for b.Loop() {
				if afterWrite {
					b.StopTimer()
					c.createTodo(text.Words(5))
					b.StartTimer()
				}
				c.searchProject(text.Query())
			}
		})
	}
}
