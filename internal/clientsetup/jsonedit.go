package clientsetup

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// The edits here splice text at hujson's offsets. Its own Patch drops the comments
// beside a removed member, and its Format rewrites the whole file.

const whitespace = " \t\n"

// jsonItem is an object's member or an array's element.
type jsonItem struct {
	start int // of the name, or of the element
	value *hujson.Value
}

// getCommaOffset returns where the comma after the item is, if it has one.
func (i jsonItem) getCommaOffset() int { return i.value.EndOffset + len(i.value.AfterExtra) }

func listItems(container *hujson.Value) []jsonItem {
	var items []jsonItem
	switch value := container.Value.(type) {
	case *hujson.Object:
		for index, member := range value.Members {
			items = append(items, jsonItem{member.Name.StartOffset, &value.Members[index].Value})
		}
	case *hujson.Array:
		for index, element := range value.Elements {
			items = append(items, jsonItem{element.StartOffset, &value.Elements[index]})
		}
	}
	return items
}

func setJSONValue(text, pointer string, value jsontext.Value) (string, error) {
	text = cmp.Or(text, "{}\n")
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		return "", err
	}
	old := root.Find(pointer)
	if old != nil {
		indent := getLineIndent(text, old.StartOffset)
		return text[:old.StartOffset] + collectComments(old, indent) + indentJSON(text, value, indent) + text[old.EndOffset:], nil
	}
	parentPointer, key := splitPointer(pointer)
	parent := root.Find(parentPointer)
	_, indexErr := strconv.Atoi(key)
	switch {
	case parent == nil || parent.Value.Kind() == 'n':
		return setJSONValue(text, parentPointer, fmt.Appendf(nil, "{%q:%s}", key, value))
	case parent.Value.Kind() == '{':
		return appendItem(text, parent, fmt.Sprintf("%q: ", key), value), nil
	case parent.Value.Kind() == '[' && indexErr == nil:
		return appendItem(text, parent, "", value), nil
	}
	return "", fmt.Errorf("the value at %s is not an object", parentPointer)
}

// appendItem writes a trailing comma only where there was one, since some clients reject it.
func appendItem(text string, container *hujson.Value, prefix string, value jsontext.Value) string {
	outerIndent := getLineIndent(text, container.StartOffset)
	indent := outerIndent + detectIndentUnit(text)
	item := "\n" + indent + prefix + indentJSON(text, value, indent)
	head := strings.TrimRight(text[:container.EndOffset-1], whitespace)
	items := listItems(container)
	if len(items) == 0 {
		return head + item + "\n" + outerIndent + text[container.EndOffset-1:]
	}
	last := items[len(items)-1]
	if text[last.getCommaOffset()] == ',' {
		return head + item + "," + text[len(head):]
	}
	return head[:last.value.EndOffset] + "," + head[last.value.EndOffset:] + item + text[len(head):]
}

// removeJSONValue keeps the comments around the value at pointer, which must exist.
func removeJSONValue(text, pointer string) (string, error) {
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		return "", err
	}
	parentPointer, _ := splitPointer(pointer)
	parent, value := root.Find(parentPointer), root.Find(pointer)
	items := listItems(parent)
	index := slices.IndexFunc(items, func(item jsonItem) bool { return item.value == value })
	head, tail := text[:items[index].start], text[value.EndOffset:]
	commaOffset := items[index].getCommaOffset()
	if text[commaOffset] == ',' {
		tail = text[value.EndOffset:commaOffset] + text[commaOffset+1:]
	} else if index > 0 {
		commaOffset = items[index-1].getCommaOffset()
		head = head[:commaOffset] + head[commaOffset+1:]
	}
	trimmedHead, trimmedTail := strings.TrimRight(head, whitespace), strings.TrimLeft(tail, whitespace)
	switch {
	case len(trimmedHead) == parent.StartOffset+1 && len(trimmedTail) == len(text)-parent.EndOffset+1:
		return trimmedHead + trimmedTail, nil // only the brackets remain
	case strings.HasPrefix(tail, "\n") || !strings.Contains(trimmedHead[getLineStart(head, len(trimmedHead)):], "//"):
		return trimmedHead + tail, nil
	}
	return head + tail, nil // a line comment needs its newline
}

// collectComments returns the comments inside value, each followed by a new line.
func collectComments(value *hujson.Value, indent string) string {
	var comments strings.Builder
	// A string is matched too, so that a // inside it does not start a comment.
	pattern := regexp.MustCompile(`"(\\.|[^"\\])*"|//.*|/\*(?s:.*?)\*/`)
	for _, token := range pattern.FindAllString(hujson.Value{Value: value.Value}.String(), -1) {
		if token[0] == '/' {
			comments.WriteString(token + "\n" + indent)
		}
	}
	return comments.String()
}

func indentJSON(text string, value jsontext.Value, indent string) string {
	value = value.Clone()
	_ = value.Indent(jsontext.WithIndentPrefix(indent), jsontext.WithIndent(detectIndentUnit(text)))
	return string(value)
}

// detectIndentUnit returns the indentation of the first indented member.
func detectIndentUnit(text string) string {
	for line := range strings.Lines(text) {
		indent := getLineIndent(line, 0)
		if indent != "" && strings.HasPrefix(line[len(indent):], `"`) {
			return indent
		}
	}
	return "  "
}

func getLineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

func getLineIndent(text string, offset int) string {
	rest := text[getLineStart(text, offset):]
	return rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))]
}
