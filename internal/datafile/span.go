package datafile

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"strings"

	"todo-context/internal/project"
)

// span is a JSON value whose syntax has been checked. That makes its parts cheap to locate.
type span struct {
	text   string
	offset int // in the file
}

func (s span) slice(start, end int) span { return span{s.text[start:end], s.offset + start} }

func skipSeparators(text string, index int) int {
	for index < len(text) && (text[index] <= ' ' || text[index] == ',' || text[index] == ':') {
		index++
	}
	return index
}

// findValueEnd returns the index after the value that starts at start.
func findValueEnd(text string, start int) int {
	for index, depth := start, 0; ; {
		switch text[index] {
		case '"':
			index = findStringEnd(text, index)
		case '{', '[':
			index, depth = index+1, depth+1
		case '}', ']':
			index, depth = index+1, depth-1
		default:
			index++
			for depth == 0 && text[index] > ' ' && text[index] != ',' && text[index] != '}' && text[index] != ']' {
				index++
			}
		}
		if depth == 0 {
			return index
		}
	}
}

func findStringEnd(text string, start int) int {
	for index := start + 1; ; {
		index += strings.IndexByte(text[index:], '"') + 1
		backslashCount := 0
		for text[index-2-backslashCount] == '\\' {
			backslashCount++
		}
		if backslashCount%2 == 0 {
			return index
		}
	}
}

// unquote returns the content of a string, without allocating unless it has an escape.
func (s span) unquote() string {
	if strings.IndexByte(s.text, '\\') < 0 {
		return s.text[1 : len(s.text)-1]
	}
	content, _ := jsontext.AppendUnquote(nil, s.text) // the syntax has been checked
	return string(content)
}

// decodeInto stores the value of key in target. The most frequent types avoid reflection.
func (s span) decodeInto(key string, target any) error {
	isDecoded, err := s.decodeScalar(target)
	if !isDecoded {
		err = json.Unmarshal([]byte(s.text), target, json.RejectUnknownMembers(true))
	}
	if err == nil {
		return nil
	}
	semantic, isSemantic := errors.AsType[*json.SemanticError](err)
	if isSemantic && semantic.Err != nil {
		err = semantic.Err
	} else if isSemantic {
		err = errors.New("the value has the wrong type")
	}
	return newOffsetError(s.offset, "%q cannot be read: %v", key, err)
}

func (s span) decodeScalar(target any) (isDecoded bool, err error) {
	if s.text[0] != '"' {
		flag, isFlag := target.(*bool)
		if isFlag {
			*flag = s.text == "true"
		}
		return s.text == "null" || isFlag && (*flag || s.text == "false"), nil
	}
	switch target := target.(type) {
	case *string:
		*target = s.unquote()
	case *project.Priority:
		*target = project.Priority(s.unquote())
	case *project.ID:
		*target = project.ID(strings.TrimSpace(s.unquote()))
	case *project.Time:
		*target, err = project.ParseTimestamp(s.unquote())
	default:
		return false, nil
	}
	return true, err
}
