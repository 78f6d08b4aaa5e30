package importer

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"iter"
	"strings"
)

// getDecodeOptions accepts what JavaScript writes and reads: unpaired surrogates and repeated keys.
func getDecodeOptions() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// looseString is a string, or the JSON text of another value. Models edit
// these files, so a field can have any type.
type looseString string

func (s *looseString) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '"' || decoder.PeekKind() == 'n' {
		return json.UnmarshalDecode(decoder, (*string)(s))
	}
	value, err := decoder.ReadValue()
	// Some writers print the id or priority 1 as 1.0.
	*s = looseString(strings.ToValidUTF8(strings.TrimSuffix(string(value), ".0"), "\ufffd"))
	return err
}

func (s looseString) trimSpace() string { return strings.TrimSpace(string(s)) }

// looseList is an array, or a single element.
type looseList[V any] []V

func (l *looseList[V]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '[' || decoder.PeekKind() == 'n' {
		return json.UnmarshalDecode(decoder, (*[]V)(l))
	}
	*l = make([]V, 1)
	return json.UnmarshalDecode(decoder, &(*l)[0])
}

func convertStrings(values []looseString) []string {
	converted := make([]string, len(values))
	for i, value := range values {
		converted[i] = value.trimSpace()
	}
	return converted
}

// iterateKeys yields the keys of the decoder's next object, up to any syntax
// error. It skips each value that the caller does not read.
func iterateKeys(decoder *jsontext.Decoder) iter.Seq[string] {
	return func(yield func(string) bool) {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() != '{' {
			return
		}
		for {
			token, err = decoder.ReadToken()
			offset := decoder.InputOffset()
			if err != nil || token.Kind() != '"' || !yield(token.String()) {
				return
			}
			if decoder.InputOffset() == offset && decoder.SkipValue() != nil {
				return
			}
		}
	}
}

// decodeLines decodes JSON Lines. It skips and reports an invalid line, such
// as a merge conflict marker, and fails only if no line is valid.
func decodeLines[V any](text string, log *adjustmentLog, isValid func(*V) bool) ([]*V, error) {
	var values []*V
	options, lineNumber := getDecodeOptions(), 0
	for line := range strings.Lines(text) {
		lineNumber++
		if strings.TrimSpace(line) == "" {
			continue
		}
		value := new(V)
		err := json.Unmarshal([]byte(line), value, options)
		if err != nil || !isValid(value) {
			log.addLine(invalidLine, lineNumber)
			continue
		}
		values = append(values, value)
	}
	if values == nil {
		return nil, fmt.Errorf("no line is a valid record: %w", ErrUnrecognized)
	}
	return values, nil
}
