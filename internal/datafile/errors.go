package datafile

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

const duplicateKeyReason = "this key is repeated"

// ParseError says where and why a file cannot be read. It never quotes the file,
// because a pinned server must not reveal another project.
type ParseError struct {
	Line, Column       int
	Reason             string
	HasConflictMarkers bool

	offset int
}

func (e *ParseError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Reason)
}

// newOffsetError returns an error that [convertError] completes.
func newOffsetError(offset int, format string, args ...any) error {
	return &ParseError{Reason: fmt.Sprintf(format, args...), offset: offset}
}

// convertError turns an error in text, ours or the JSON library's, into a [ParseError] with a line and column.
func convertError(text string, err error) error {
	parseError, isOurs := errors.AsType[*ParseError](err)
	syntaxError, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case isOurs:
	case isSyntax:
		reason, _, _ := strings.Cut(syntaxError.Err.Error(), " `") // what follows quotes the file
		parseError = &ParseError{Reason: reason, offset: int(syntaxError.ByteOffset)}
	default:
		return err
	}
	markerOffset := strings.Index("\n"+text, "\n<<<<<<<") // valid JSON has no such line
	if markerOffset >= 0 {
		parseError = &ParseError{Reason: "it holds a merge's conflict markers", HasConflictMarkers: true, offset: markerOffset}
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		parseError.Reason = "the file is truncated"
	}
	before := text[:min(parseError.offset, len(text))]
	parseError.Line = 1 + strings.Count(before, "\n")
	parseError.Column = 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	return parseError
}
