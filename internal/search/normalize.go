package search

import (
	"cmp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
	"golang.org/x/text/unicode/norm"
)

// foldSpelling removes differences of case, accents, width and underscores.
func foldSpelling(spelling string) string {
	if !strings.ContainsFunc(spelling, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(strings.ReplaceAll(spelling, "_", ""))
	}
	unaccented := strings.Map(func(r rune) rune {
		if r == '_' || isAccent(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(spelling))
	return norm.NFC.String(letterReplacer.Replace(unaccented))
}

// letterReplacer folds the letters that Unicode does not decompose.
var letterReplacer = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ð", "d", "ı", "i", "ς", "σ")

// isAccent excludes the marks of Indic and East Asian scripts, which distinguish words.
func isAccent(r rune) bool {
	const firstIndicRune = 0x900
	return r < firstIndicRune && unicode.IsMark(r) || unicode.Is(unicode.Variation_Selector, r)
}

// stemWord returns the stem of a folded word.
func stemWord(folded string) string {
	return stripSuffix(cmp.Or(getIrregularBases()[folded], folded))
}

func stripSuffix(folded string) string {
	env := snowballstem.NewEnv(folded)
	firstRune, _ := utf8.DecodeRuneInString(folded)
	if 'a' <= firstRune && firstRune <= 'z' {
		english.Stem(env)
	} else if unicode.Is(unicode.Cyrillic, firstRune) {
		russian.Stem(env)
	}
	return env.Current()
}

// irregularForms lists, after each base, the forms that a suffix stemmer cannot derive.
// Forms that are also common unrelated words (bit, left, bound) are omitted.
const irregularForms = `become:became begin:began:begun break:broke:broken bring:brought build:built
	buy:bought catch:caught child:children choose:chose:chosen come:came deal:dealt die:dying draw:drew:drawn
	drive:drove:driven eat:ate:eaten fall:fell:fallen feel:felt fight:fought find:found fly:flew:flown
	forget:forgot:forgotten freeze:froze:frozen get:got:gotten give:gave:given go:went:gone:goes
	grow:grew:grown hang:hung hear:heard hide:hid:hidden hold:held index:indices keep:kept know:knew:known
	lead:led learn:learnt lie:lying lose:lost make:made man:men mean:meant meet:met mouse:mice
	overwrite:overwrote:overwritten pay:paid person:people rebuild:rebuilt rewrite:rewrote:rewritten
	ride:rode:ridden run:ran say:said see:saw:seen sell:sold send:sent show:shown sing:sang:sung sit:sat
	sleep:slept speak:spoke:spoken spend:spent stand:stood steal:stole:stolen swim:swam take:took:taken
	teach:taught tell:told think:thought throw:threw:thrown tie:tying understand:understood wake:woke:woken
	wear:wore:worn win:won woman:women write:wrote:written`

// The tables are built on first use, so that they add nothing to start-up.
var (
	getIrregularBases = sync.OnceValue(func() map[string]string {
		bases := map[string]string{}
		for entry := range strings.FieldsSeq(irregularForms) {
			base, forms, _ := strings.Cut(entry, ":")
			for form := range strings.SplitSeq(forms, ":") {
				bases[form] = base
			}
		}
		return bases
	})
	getIrregularFormsByStem = sync.OnceValue(func() map[string][]string {
		formsByStem := map[string][]string{}
		for form, base := range getIrregularBases() {
			stem := stripSuffix(base)
			formsByStem[stem] = append(formsByStem[stem], form)
		}
		return formsByStem
	})
)
