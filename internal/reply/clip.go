package reply

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	ellipsis = "…"
	// maxWordLength is how far a cut moves to reach a space. Some scripts have none.
	maxWordLength = 24
)

// clipper shortens the texts of one item.
type clipper struct {
	maxLength  int  // in characters
	hasLimited bool // maxLength shortened something
	hasClipped bool // anything was shortened or dropped
	byteCount  int  // of the texts before they were shortened
}

// isTooLong reports whether text exceeds previewLength or the clipper's own limit, and returns the lesser of those.
func (c *clipper) isTooLong(text string, previewLength int) (length int, isTooLong bool) {
	length, c.byteCount = min(previewLength, c.maxLength), c.byteCount+len(text)
	if len(text) <= length || len(takePrefix(text, length)) == len(text) {
		return length, false
	}
	c.hasClipped, c.hasLimited = true, c.hasLimited || c.maxLength < previewLength
	return length, true
}

// clipText keeps the start of text.
func (c *clipper) clipText(text string, previewLength int) string {
	length, isTooLong := c.isTooLong(text, previewLength)
	if !isTooLong {
		return text
	}
	return takePrefix(text, length)
}

// clipAround keeps the passage at the offset that locate returns, cut at word boundaries and marked with ellipses.
func (c *clipper) clipAround(text string, previewLength int, locate func(string) int) string {
	length, isTooLong := c.isTooLong(text, previewLength)
	if !isTooLong {
		return text
	}
	length = max(length-2, 1) // room for two ellipses
	match := locate(text)
	start := match
	for lead := length - utf8.RuneCountInString(takePrefix(text[match:], length-length/5)); lead > 0 && start > 0; lead-- {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	end := start + len(takePrefix(text[start:], length))
	prefix, suffix := "", ""
	if start > 0 {
		prefix = ellipsis
		space := strings.IndexFunc(text[start-1:min(match, start+maxWordLength)], unicode.IsSpace)
		if space > 0 {
			start += space - 1
		} else if space < 0 && match < start+maxWordLength {
			start = match
		}
	}
	if end < len(text) {
		suffix = ellipsis
		space := strings.LastIndexFunc(text[:end+1], unicode.IsSpace)
		if space > max(match, end-maxWordLength) {
			end = space
		}
	}
	return prefix + strings.TrimSpace(text[start:end]) + suffix
}

// clipList keeps the first values, while together they are no longer than a text may be.
func clipList[S ~string](c *clipper, values []S) []S {
	remaining := c.maxLength
	for i, value := range values {
		remaining -= len(value)
		if remaining < 0 {
			c.hasClipped, c.hasLimited = true, true
			return values[:i]
		}
	}
	return values
}

// takePrefix returns the first length characters of text.
func takePrefix(text string, length int) string {
	for offset := range text {
		if length == 0 {
			return text[:offset]
		}
		length--
	}
	return text
}
