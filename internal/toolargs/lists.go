package toolargs

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"iter"
	"reflect"
	"strings"

	"todo-context/internal/project"
)

func (d *decoder) decodeList(raw jsontext.Value, parameter Parameter, target reflect.Value, path string) error {
	if isBrokenJSON(raw, true) {
		return newBrokenJSONError(path)
	}
	for item := range iterateItems(raw, parameter.Fields == nil) {
		if isOmitted(item) {
			continue
		}
		if target.Len() == project.MaxListLength { // stopping here keeps a huge list cheap to reject
			return project.CheckSize(path, target.Len()+1, project.MaxListLength, "or more items")
		}
		itemPath := fmt.Sprintf("%s[%d]", path, target.Len())
		if parameter.Fields != nil && unwrapJSONString(item).Kind() != '{' && item.Kind() == '"' { // only a title
			if isBrokenJSON(item, false) {
				return newBrokenJSONError(itemPath)
			}
			item = jsontext.Value(`{"` + parameter.Fields[0].Name + `":` + string(item) + "}")
		}
		target.Set(reflect.Append(target, reflect.Zero(target.Type().Elem())))
		err := d.decodeValue(item, parameter, target.Index(target.Len()-1), itemPath)
		if err != nil {
			return err
		}
	}
	return nil
}

// isBrokenJSON reports whether a string that did not parse was meant as an object, or as a list. "[WIP] Fix it" was not.
func isBrokenJSON(raw jsontext.Value, mayBeList bool) bool {
	if raw.Kind() != '"' {
		return false
	}
	text := strings.TrimSpace(getText(raw))
	if len(text) < 2 || text[0] != '{' && (text[0] != '[' || !mayBeList) {
		return false
	}
	rest := strings.TrimSpace(text[1:])
	closingIndex := strings.IndexByte(rest, ']')
	return strings.ContainsAny(rest[:1], `"'{`) || text[0] == '[' && (closingIndex < 0 || closingIndex == len(rest)-1)
}

func newBrokenJSONError(path string) error {
	return project.NewArgumentError(path, "looks like JSON, but its syntax is invalid").WithAction(project.ActionCorrect, "a real JSON array, not a string")
}

// iterateItems yields a list's values, the parts of a comma-separated string, or a single value.
func iterateItems(raw jsontext.Value, splitsAtCommas bool) iter.Seq[jsontext.Value] {
	return func(yield func(jsontext.Value) bool) {
		switch {
		case raw.Kind() == '[':
			list := jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowDuplicateNames(true))
			_, err := list.ReadToken()
			for err == nil && list.PeekKind() != ']' {
				raw, err = list.ReadValue()
				if !yield(raw) {
					return
				}
			}
		case raw.Kind() == '"' && splitsAtCommas:
			for part := range strings.SplitSeq(getText(raw), ",") {
				quoted, _ := jsontext.AppendQuote(nil, strings.TrimSpace(part)) // it is valid UTF-8
				if !yield(quoted) {
					return
				}
			}
		default:
			yield(raw)
		}
	}
}
