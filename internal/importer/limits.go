package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"todo-context/internal/project"
)

// applyLimits moves what exceeds a limit to the description, and what exceeds the description to notes.
func (b *builder) applyLimits(todo *sourceTodo) {
	title := project.CollapseWhitespace(todo.Title)
	if title == "" {
		title = project.CollapseWhitespace(cmp.Or(todo.key, string(todo.ID)))
		b.addExample(missingTitle, title)
	}
	var titleOverflow, tagOverflow, blockerOverflow, relatedOverflow string
	todo.Title, titleOverflow = cutRunes(title, project.MaxTitleLength)
	if titleOverflow != "" {
		titleOverflow = title
		b.addExample(longTitle, todo.key)
	}
	todo.Tags, tagOverflow = b.limitTags(todo.key, todo.Tags)
	todo.BlockedBy, blockerOverflow = b.limitLinks(todo.key, "Also blocked by", todo.BlockedBy)
	todo.Related, relatedOverflow = b.limitLinks(todo.key, "Also related to", todo.Related)

	origin, _ := cutRunes("Imported from "+todo.origin, project.MaxTitleLength)
	text := joinParagraphs(titleOverflow, todo.Description, tagOverflow, blockerOverflow, relatedOverflow)
	text, remainder := cutBytes(text, project.MaxTextBytes-len("\n\n")-len(origin))
	todo.Description = joinParagraphs(text, origin)
	if remainder != "" {
		b.addExample(longText, todo.key)
		b.addNote(todo.key, todo.identity, project.Note{Text: remainder, Timestamp: todo.Created, TodoID: todo.ID})
	}
}

func (b *builder) limitTags(key string, tags []string) (kept []string, overflow string) {
	var excess []string
	for _, tag := range project.NormalizeTags(tags) {
		if len(kept) < project.MaxTagCount && project.CheckName("tags", tag) == nil {
			kept = append(kept, tag)
		} else {
			excess = append(excess, tag)
		}
	}
	if excess != nil {
		b.addExample(longList, key)
	}
	return kept, formatField("More tags", strings.Join(excess, ", "))
}

func (b *builder) limitLinks(key, label string, ids []project.ID) (kept []project.ID, overflow string) {
	if len(ids) <= project.MaxListLength {
		return ids, ""
	}
	b.addExample(longList, key)
	return ids[:project.MaxListLength], formatField(label, fmt.Sprint(ids[project.MaxListLength:]))
}

func cutRunes(text string, maxCount int) (head, remainder string) {
	for offset := range text {
		if maxCount == 0 {
			return text[:offset], text[offset:]
		}
		maxCount--
	}
	return text, ""
}

// cutBytes cuts valid UTF-8 at a character boundary.
func cutBytes(text string, maxBytes int) (head, remainder string) {
	offset := min(maxBytes, len(text))
	for offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return text[:offset], text[offset:]
}

func joinParagraphs(paragraphs ...string) string {
	return strings.Join(slices.DeleteFunc(paragraphs, func(text string) bool { return strings.TrimSpace(text) == "" }), "\n\n")
}

// formatField returns a labelled paragraph, or "" if value is blank.
func formatField[S ~string](label string, value S) string {
	text := strings.TrimSpace(string(value))
	switch {
	case text == "":
		return ""
	case strings.Contains(text, "\n"):
		return label + ":\n" + text
	}
	return label + ": " + text
}

// formatTag joins the words of text with dashes, in lower case and without the
// punctuation and emoji around them. The suffixes of "C++" and "C#" remain.
func formatTag(text string) string {
	isPunctuation := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	var words []string
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		word = strings.TrimRightFunc(strings.TrimLeftFunc(word, isPunctuation), func(r rune) bool {
			return isPunctuation(r) && !unicode.IsMark(r) && r != '+' && r != '#'
		})
		if word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, "-")
}
