package search

import (
	"strings"
	"testing"
)

func TestSubjectExcludesFunctionWords(t *testing.T) {
	cases := []struct{ query, expected string }{
		{"why not sqlite", "sqlite"},
		{"Weshalb ist der Cache bei uns nicht in Redis?", "cache redis"},
		{"Was war mit dem Backup, und wo ist es?", "backup"},
		{"WARUM HABEN WIR REDIS", "redis"},
		{"Lizenz für MIT", "lizenz mit"},
		{"Pourquoi n'avons-nous pas de cache pour l'API ?", "cache api"},
		{"¿Por qué no hay un caché para los pagos?", "cache pagos"},
		{"por que no hay un cache", "cache"},
		{"Perché non abbiamo una cache per i pagamenti?", "cache pagamenti"},
		{"Por que não temos um cache para os pagamentos?", "cache pagamentos"},
		{"Waarom hebben we geen cache voor de betalingen?", "cache betalingen"},
		{"Varför har vi inte en cache för det?", "cache"},
		{"Hvorfor har vi ikke en cache til det?", "cache"},
		{"Dlaczego nie mamy cache dla płatności?", "cache platnosci"},
		{"Proč je to v Redis?", "redis"},
		{"Почему у нас ещё нет кэша?", "кэша"},
		{"Чому ми не на Redis?", "redis"},
		{"Miksi meillä ei ole Redis?", "redis"},
		{"De ce nu avem un cache?", "cache"},
		{"Miért nincs a cache?", "cache"},
		{"Γιατί δεν έχουμε Redis;", "redis"},
		{"Neden bir cache yok?", "cache"},
		{"Ist der Server online?", "server online"},
		{"Was war mit dem Backup?", "backup"},
		{"Wer hat den Token?", "token"},
		{"Hay un backup?", "backup"},
		{"Gdzie jest backup?", "backup"},
		{"warum nicht", "warum nicht"},

		// In an English query, foreign function words are subjects.
		{"why did the worker die", "worker die"},
		{"war file", "war file"},
		{"red hat man page", "red hat man page"},
		{"requests per os", "requests per os"},
		{"come to the den", "come den"},
		{"des mit license", "des mit license"},
		{"der encoding", "der encoding"},
		{"DES or DER keys", "des der keys"},
		{"worker dies", "worker dies"},
		{"jest to vitest", "jest vitest"},
		{"go ci pod", "go ci pod"},
		{"og image", "og image"},
		{"kde ble aux", "kde ble aux"},
		{"Dan review", "dan review"},
		{"fur son pour par", "fur son pour par"},
		{"var bin min", "var bin min"},
		{"when did the man in Los Angeles die", "man los angeles die"},
		{"LA office", "la office"},
		{"deDupe die", "de dupe dedupe die"},
	}
	for _, c := range cases {
		subjectTerms, _ := parseQuery(c.query)
		var words []string
		for _, q := range subjectTerms {
			words = append(words, q.folded)
		}
		actual := strings.Join(words, " ")
		if actual != c.expected {
			t.Errorf("query %q: subject %q, expected %q", c.query, actual, c.expected)
		}
	}
}

func TestForeignFunctionWordsDoNotMatchAlone(t *testing.T) {
	index := indexBodies(true, "Redis bleibt.", "Wieso sind wir denn noch nicht fertig?")
	assertPositions(t, "Wieso sind wir noch bei Redis?", index, 0)
	assertPositions(t, "Wieso sind wir noch bei Oracle?", index)
}

func TestSubjectOutranksFunctionWords(t *testing.T) {
	cases := []struct{ query, expected, competitor string }{
		{"why not SQLite", "Postgres replaces SQLite, since writers need row locks", "Why not? Why not now?"},
		{"Wieso haben wir uns gegen Redis entschieden?", "Redis braucht zu viel Speicher.", "Wieso haben wir uns gegen Mittag getroffen?"},
		{"Pourquoi avons-nous choisi Redis ?", "Redis est rapide.", "Pourquoi avons-nous une réunion ?"},
		{"¿Por qué no usamos Redis?", "Redis es caro.", "¿Por qué no hay café?"},
		{"Почему мы не взяли Redis?", "Redis дорогой.", "Почему мы не на встрече?"},
		{"why did the worker die", "Workers die on SIGHUP", "The worker is idle"},
	}
	for _, c := range cases {
		actual := searchPositions(c.query, indexBodies(true, c.expected, "Water plants", c.competitor))
		if len(actual) == 0 || actual[0] != 0 {
			t.Errorf("query %q: positions %v, expected 0 first", c.query, actual)
		}
	}
}
