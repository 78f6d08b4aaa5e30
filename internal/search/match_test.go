package search

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryKindOfQueryFindsItsDocumentFirst(t *testing.T) {
	// The competitor comes last, so it would win a tie.
	cases := []struct{ name, query, expected, competitor string }{
		{"question", "Why did we drop the cache?", "Dropped the cache: it went stale", "Why did we do the thing"},
		{"plural", "tokens", "Rotate the token", ""},
		{"irregular form", "choose", "We chose Postgres", ""},
		{"insertion", "migrattion", "Run the migration", ""},
		{"deletion", "tokn", "Rotate the token", ""},
		{"substitution", "kubermetes", "Move to Kubernetes", ""},
		{"substitution of the first letter", "cubernetes", "Move to Kubernetes", ""},
		{"transposition", "tset", "Add a test", ""},
		{"typo that changes the stem", "runnign", "It is running", ""},
		{"typo of another form", "migartions", "We migrated it", ""},
		{"short irregular form", "die", "The worker is dying", ""},
		{"prefix that is an irregular form", "met", "Export metrics", ""},
		{"prefix", "auth", "Fix authentication", ""},
		{"prefix longer than the stem", "authenticati", "Fix authentication", ""},
		{"exact word before prefix", "auth", "Fix the auth bug that the nightly build found", "Fix authentication"},
		{"part of camel case", "refresh", "Call refreshToken", ""},
		{"part after an acronym", "server", "Start the HTTPServer", ""},
		{"plural acronym", "url", "Check the URLs", ""},
		{"words for an identifier", "refresh token", "Call refreshToken", "Call token"},
		{"identifier in lower case", "refreshtoken", "Call refreshToken", "Call token"},
		{"identifier in another style", "refreshToken", "Call refresh_token", "Call refresh token"},
		{"identifier for words", "refreshToken", "The refresh token expires", "The token expires"},
		{"exact identifier before words", "refreshToken", "Now we call refreshToken twice", "refresh token"},
		{"path", "auth/jwt.go", "See internal/auth/jwt.go", "See auth/session.go"},
		{"part of a path", "jwt", "See internal/auth/jwt.go", ""},
		{"mixed case in the text", "postgresql", "Use PostgreSQL", "Use SQL"},
		{"mixed case in the query", "PostgreSQL", "Use postgresql", "Use SQL"},
		{"accent in the text", "cafe", "Le café", ""},
		{"accent in the query", "café", "Le cafe", ""},
		{"decomposed accent", "résumé", "Re\u0301sume\u0301", ""},
		{"sharp s", "strasse", "Die Straße", ""},
		{"stroked letters", "lodz soren", "Łódź, Søren", "Łódź"},
		{"full width", "api", "ＡＰＩを直す", ""},
		{"half width", "データ", "ﾃﾞｰﾀ", ""},
		{"Chinese", "数据库", "我们决定迁移数据库到新服务器", "数据很多"},
		{"one Chinese character", "猫", "我的猫很可爱", ""},
		{"Japanese", "認証エラーの原因は", "ログイン時に認証エラーが発生した", "画面のエラー"},
		{"Cyrillic", "ТОКЕНЫ", "Срок токена истёк", ""},
		{"Cyrillic typo", "мигарция", "Миграция готова", ""},
		{"Korean", "토큰", "인증 토큰을 갱신합니다", ""},
		{"decomposed Korean", "토큰", "\u1110\u1169\u110f\u1173\u11ab", ""},
		{"Hindi", "परीक्षण", "यह परीक्षण है", ""},
		{"number", "404", "It returns 404", "It returns 403"},
		{"version", "1.26.4", "Built with v1.26.4", "Built with 1.4.26"},
		{"start of a version", "1.26", "Built with 1.26.4", "Built with 1.260"},
		{"error code", "TS2345", "Fails with TS2345", "Fails with TS2346"},
		{"short code", "s3", "Upload to S3", "Try 3 times"},
		{"short hash", "7d0b172", "Since 7d0b1729c4e85fa6b3d1907d0b1729c4e85fa6b3", ""},
		{"hash inside an identifier", "7d0b1729", "Failed in req_7d0b1729", "Line 1729"},
		{"hash after 0x", "7f3a9c10", "Fault at 0x7f3a9c10", ""},
		{"number after a hexadecimal letter", "1234567", "Fails with E1234567", ""},
		{"word after a typed newline", "dns", `Plan:\ndns last`, ""},
		{"word after a typed tab", "dns", `Plan:\tdns last`, ""},
		{"word after a typed carriage return", "dns", `Plan:\rdns last`, ""},
		{"identifier after typed escapes", "refreshtoken", `Plan:\r\n\trefreshToken`, ""},
		{"accented word after a typed newline", "uber", `Plan:\nüber`, ""},
		{"typed newline in the query", `zebra\ndns`, "Move dns", ""},
		{"Windows path", "new", `Open C:\new`, ""},
		{"negation", "why not SQLite", "Postgres replaces SQLite for all of the stores", "Not yet, not now"},
		{"irregular form with other initials", "going", "It went well", ""},
		{"base of an irregular form", "went", "It is going well", ""},
		{"only stop words", "to be", "To be or not", ""},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for _, isLog := range []bool{false, true} {
				actual := searchPositions(c.query, indexBodies(isLog, c.expected, "Water plants", c.competitor))
				if len(actual) == 0 || actual[0] != 0 || slices.Contains(actual, 1) {
					t.Errorf("query %q: positions %v, expected 0 first and never 1", c.query, actual)
				}
			}
		})
	}
}

func TestNoMatchIsEmpty(t *testing.T) {
	index := indexBodies(true, "The build is at 4040", "Error E1234 in TS2345", "Version 1.2.3", "The cat ran", "Commit 9fe404ab12", `Open C:\sdns`, "A party", "数据很多", "これは本です")
	for _, query := range []string{
		"", " ?! ", "zebra", "what is the zebra", "404", "4041", "E1235", "TS2346", "1.2.4", "dns", "cut", "cart", "parsing", "数学", "猫は",
	} {
		assertPositions(t, query, index)
	}
	assertPositions(t, "anything", indexBodies(true))
}

func TestPrefixStillMatchesAlongsideTheExactWord(t *testing.T) {
	assertPositions(t, "auth", indexBodies(false, "Fix auth", "Fix authentication"), 0, 1)
}

func TestExactMatchInAnyCorpusDisablesTypos(t *testing.T) {
	notes, todos := indexBodies(true, "Fix the batch"), indexBodies(false, "Send the patch")
	assertPositions(t, "patch", notes, 0)
	hits := MatchQuery("patch", notes, todos)
	if len(hits) != 1 || hits[0].CorpusIndex != 1 {
		t.Errorf("hits %v, expected only the todo", hits)
	}
}

func TestScoresCompareAcrossCorpora(t *testing.T) {
	hits := MatchQuery("cache", indexBodies(false, "Warm cache"), indexBodies(false, "Cold cache", "Other", "More"))
	if len(hits) != 2 || hits[0].score != hits[1].score {
		t.Errorf("hits %v, expected two equal scores", hits)
	}
}

func TestTitleOutweighsBody(t *testing.T) {
	index := NewIndex(false, getTestText)
	index.SyncDocuments([]*testDocument{{"Cache", "Fix login"}, {"Login", "Fix cache"}})
	assertPositions(t, "cache", index, 0, 1)
}

func TestOpeningOutweighsALateMention(t *testing.T) {
	padding := strings.Repeat(" filler ", 100)
	assertPositions(t, "cache", indexBodies(true, "cache"+padding, padding+"cache"), 0, 1)
}

func TestStopWordsOnlyRefineTheOrder(t *testing.T) {
	assertPositions(t, "before the deploy", indexBodies(false, "Before deploy", "After deploy", "Before lunch"), 0, 1)
}

func TestFunctionWordsDoNotLengthenADocument(t *testing.T) {
	for _, c := range []struct{ subject, functionWords string }{{"cache", " is on"}, {"кэш", " не на"}, {"認証", "がでしたの"}} {
		hits := MatchQuery(c.subject, indexBodies(false, c.subject, c.subject+c.functionWords))
		if len(hits) != 2 || hits[0].score != hits[1].score {
			t.Errorf("query %q: hits %v, expected two equal scores", c.subject, hits)
		}
	}
}

func TestLabelOutweighsMention(t *testing.T) {
	assertPositions(t, "decision", indexBodies(false, "Decision: keep flock", "Decision pending, flock"), 0, 1)
}

func TestNeighborsReorderOnlyALog(t *testing.T) {
	notes := []string{"Billing outage", "Retries added", "a", "b", "c", "d", "Retries removed"}
	assertPositions(t, "billing outage retries", indexBodies(true, notes...), 0, 1, 6)
	assertPositions(t, "billing outage retries", indexBodies(false, notes...), 0, 6, 1)
}

func TestHighestBaseScoreRanksFirst(t *testing.T) {
	index := indexBodies(true, "Redis restarts nightly", "Eviction logs rotate", "Policy page moved", "a", "b", "c", "d", "e", "Eviction policy stays")
	todos := indexBodies(false, "Redis eviction policy")
	hits := searchAll("redis eviction policy", index, todos)
	if len(hits) != 5 || hits[0].CorpusIndex != 1 || hits[1].Position != 8 {
		t.Errorf("hits %v, expected the todo, then note 8", hits)
	}
	actual := searchPositions("redis eviction policy", index)
	if actual[0] != 8 {
		t.Errorf("positions %v, expected 8 first", actual)
	}
}

func TestHugeInputsStillMatch(t *testing.T) {
	longWord := strings.Repeat("x", 256<<10)
	index := indexBodies(true, longWord, strings.Repeat("aB1_é語", 25_000)+" needle", strings.Repeat("echo ", 70_000))
	assertPositions(t, longWord, index, 0)
	assertPositions(t, strings.Repeat("the ", 60_000)+"needle", index, 1)
	assertPositions(t, "echo", index, 2)
}

func TestTokensFartherApartThanMaxOffsetDeltaMatch(t *testing.T) {
	// The compound token follows its last part, so its delta is negative.
	index := indexBodies(false, "needle", "ne"+strings.Repeat("x", maxOffsetDelta+100)+"Needle", "needle")
	assertPositions(t, "needle", index, 2, 0, 1)
	assertPositions(t, "nexxx", index, 1)
}

func TestEverySingleEditMatches(t *testing.T) {
	for _, word := range []string{"kernel", "llamas", "eclair", "миграция"} {
		index := indexBodies(false, word)
		for _, typo := range generateTypos(word) {
			assertPositions(t, typo, index, 0)
		}
	}
}
