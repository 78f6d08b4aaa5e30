package search

import (
	"strings"
	"sync"
)

// languageSet has bit i set for languages[i].
type languageSet uint32

// stopWord describes a spelling in the word lists. The zero value describes any other word.
type stopWord struct {
	isDefault            bool
	languages            languageSet
	distinctiveLanguages languageSet
	weakLanguages        languageSet
}

var getStopWords = sync.OnceValue(func() map[string]stopWord {
	stopWords := make(map[string]stopWord, 1500)
	for word := range strings.FieldsSeq(defaultStopWords) {
		stopWords[word] = stopWord{isDefault: true}
	}
	addWords := func(words string, language, distinctiveLanguage, weakLanguage languageSet) {
		for word := range strings.FieldsSeq(words) {
			entry := stopWords[word]
			entry.languages |= language
			entry.distinctiveLanguages |= distinctiveLanguage
			entry.weakLanguages |= weakLanguage
			stopWords[word] = entry
			folded := foldSpelling(word)
			if folded != word { // without its accent a word is ambiguous, like "fur" for "für"
				entry = stopWords[folded]
				entry.languages |= language
				stopWords[folded] = entry
			}
		}
	}
	for i, language := range languages {
		addWords(language.distinctive, 1<<i, 1<<i, 0)
		addWords(language.weak, 1<<i, 0, 1<<i)
		addWords(language.ambiguous, 1<<i, 0, 0)
	}
	return stopWords
})

func lookUpStopWord(spelling string) stopWord {
	entry, accented := getStopWords()[foldSpelling(spelling)], getStopWords()[strings.ToLower(spelling)]
	entry.distinctiveLanguages, entry.weakLanguages = accented.distinctiveLanguages, accented.weakLanguages
	return entry
}

// detectLanguages returns the identified languages with the most function words among words.
// A language needs more function words there than English has.
func detectLanguages(words []stopWord) (detected languageSet) {
	bestMargin := 1
	for i := range languages {
		language, margin := languageSet(1)<<i, 0
		if !isLanguageIdentified(language, words) {
			continue
		}
		for _, word := range words {
			if word.languages&language != 0 {
				margin++
			} else if word.isDefault {
				margin--
			}
		}
		if margin > bestMargin {
			detected, bestMargin = language, margin
		} else if margin == bestMargin {
			detected |= language
		}
	}
	return detected
}

// isLanguageIdentified never accepts ambiguous words alone: "go ci pod" is not Polish.
func isLanguageIdentified(language languageSet, words []stopWord) bool {
	hasWeakWord, wordCount := false, 0
	for _, word := range words {
		if word.distinctiveLanguages&language != 0 {
			return true
		}
		if word.languages&language != 0 && !word.isDefault {
			hasWeakWord = hasWeakWord || word.weakLanguages&language != 0
			wordCount++
		}
	}
	return hasWeakWord && wordCount >= 2
}
