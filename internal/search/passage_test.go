package search

import (
	"strings"
	"testing"
)

func TestLocatePassageFindsTheBestPassage(t *testing.T) {
	padding := strings.Repeat("Nothing to see. ", 30)
	cases := []struct{ query, prefix, passage string }{
		{"token expiry", "A token. " + padding, "tokens reach expiry"},
		{"migartion", padding, "migration"},
		{"auth", padding, "authentication"},
		{"auth", "authentication " + padding, "auth"},
		{"token", padding + "refresh", "Token"},
		{"refreshtoken", padding, "refreshToken"},
		{"resume", "é " + padding, "re\u0301sume\u0301"},
		{"数据库", strings.Repeat("我们", 200), "数据库"},
		{"cache", padding, "cache " + padding + "cache"},
		{"patch", "batch " + padding, "patch"},
		{"go", padding, "went"},
		{"dns", padding + `\n`, "dns"},
		{"Warum haben wir Redis?", "Warum haben wir das? " + padding, "Redis"},
		{"zebra", "", padding},
	}
	for _, c := range cases {
		offset := LocatePassage(c.prefix+c.passage+" "+padding, c.query)
		if offset != len(c.prefix) {
			t.Errorf("query %q: offset %d, expected %d", c.query, offset, len(c.prefix))
		}
	}
}

func TestLocatePassageFindsEveryTypoThatMatches(t *testing.T) {
	const prefix = "0 "
	for _, word := range []string{"token", "aaron", "llama", "éclair", "straße", "миграция", "a_bcdef"} {
		index := indexBodies(false, word)
		for _, typo := range generateTypos(word) {
			isMatch, offset := len(MatchQuery(typo, index)) > 0, LocatePassage(prefix+word, typo)
			if isMatch != (offset >= len(prefix)) {
				t.Errorf("word %q, query %q: match %v, but offset %d", word, typo, isMatch, offset)
			}
		}
	}
}
