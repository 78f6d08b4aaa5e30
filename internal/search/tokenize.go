package search

import (
	"strings"
	"unicode/utf8"
)

// A token is one searchable substring of a text.
type token struct {
	text   string
	offset int
	kind   tokenKind
}

type tokenKind uint8

const (
	wordToken     tokenKind = iota // a word, or a character bigram of an unspaced script
	partToken                      // "Token" in refreshToken
	compoundToken                  // all of refreshToken, emitted after its parts
	unigramToken                   // one character of a longer run of an unspaced script
)

const (
	maxTokenBytes = 64 // the length of a SHA-256 in hexadecimal
	minHexIDBytes = 8
)

// tokenize calls emit for each token of text, without allocating.
func tokenize(text string, emit func(token)) {
	for offset := 0; offset < len(text); {
		class := byteClasses[text[offset]]
		if class == separatorClass {
			offset++
			continue
		}
		// Fast path: an ASCII word or number that has one part.
		end := offset + 1
		if class == digitClass {
			end = skipByteRange(text, end, '0', '9')
		} else {
			end = skipByteRange(text, end, 'a', 'z')
		}
		if class.isAlphanumeric() && isTokenEnd(text, end) {
			emit(newToken(text, offset, end, wordToken))
			offset = end + 1 // text[end] is a separator
			continue
		}
		class, end = decodeClass(text, offset)
		switch {
		case class.isUnspaced():
			end = tokenizeUnspaced(text, offset, emit)
		case class.isAlphanumeric():
			end = tokenizeWord(text, offset, emit)
		case class == backslashClass && isEscapeBeforeWord(text, end):
			// `\ndns` may be an escape or a path, so both "dns" and, next, "ndns" are emitted.
			tokenizeWord(text, end+1, emit)
		}
		offset = end
	}
}

// isTokenEnd reports whether the byte at offset ends any token, whatever precedes it.
func isTokenEnd(text string, offset int) bool {
	return offset == len(text) || byteClasses[text[offset]] == separatorClass && !isDecimalPoint(text, offset)
}

func isDecimalPoint(text string, offset int) bool {
	return offset+1 < len(text) && text[offset] == '.' && isDigit(text[offset+1])
}

func isEscapeBeforeWord(text string, letterOffset int) bool {
	nextClass, _ := decodeClass(text, letterOffset+1)
	return nextClass.isAlphanumeric() && strings.IndexByte("nrt", text[letterOffset]) >= 0
}

// tokenizeWord emits the word at start, with its parts if it is an identifier, and returns its end.
func tokenizeWord(text string, start int, emit func(token)) int {
	for partStart := start; ; {
		end := findHexIDEnd(text, partStart)
		if end < 0 {
			end = findPartEnd(text, partStart)
		}
		nextStart := end
		for nextStart < len(text) && text[nextStart] == '_' {
			nextStart++
		}
		nextClass, _ := decodeClass(text, nextStart)
		isLastPart := !nextClass.isAlphanumeric()
		if isLastPart && partStart == start {
			emit(newToken(text, start, end, wordToken))
			return end
		}
		emit(newToken(text, partStart, end, partToken))
		if isLastPart {
			emit(newToken(text, start, end, compoundToken))
			return end
		}
		partStart = nextStart
	}
}

// findHexIDEnd returns the end of the hash or hexadecimal id at start, or -1. An id is one part,
// because its runs of digits and letters would match unrelated queries.
func findHexIDEnd(text string, start int) int {
	if start+minHexIDBytes > len(text) || min(hexDigitKinds[text[start+1]], hexDigitKinds[text[start+minHexIDBytes-1]]) == 0 {
		return -1 // rejects most words without a loop
	}
	if start > 0 && hexDigitKinds[text[start-1]] != 0 {
		return -1 // the run was examined at its first byte
	}
	end, runCount, previousKind := start, 0, uint8(0)
	for ; end < len(text) && hexDigitKinds[text[end]] != 0; end++ {
		kind := hexDigitKinds[text[end]]
		runCount += int(kind&^previousKind+1) / 2 // 1 if the kinds differ; a branch here is unpredictable
		previousKind = kind
	}
	if end-start < minHexIDBytes || runCount < 3 { // E1234567 is a prefix and a number
		return -1
	}
	nextClass, _ := decodeClass(text, end)
	if nextClass.isAlphanumeric() || nextClass == markClass {
		return -1
	}
	return end
}

// findPartEnd returns the end of the number, or of the run of letters in one case, at start.
func findPartEnd(text string, start int) int {
	previousClass, offset := decodeClass(text, start)
	for {
		class, nextOffset := decodeClass(text, offset)
		switch {
		case class == lowerClass && (previousClass == lowerClass || previousClass == upperClass):
			nextOffset = skipByteRange(text, nextOffset, 'a', 'z')
		case class == digitClass && previousClass == digitClass:
			nextOffset = skipByteRange(text, nextOffset, '0', '9')
		case class == upperClass && previousClass == upperClass && !isAfterPartInitial(text, nextOffset):
		case class == markClass:
			class = previousClass
		case previousClass == digitClass && isDecimalPoint(text, offset):
			class = digitClass // a version or an IP address is one number
		default:
			return offset
		}
		previousClass, offset = class, nextOffset
	}
}

// isAfterPartInitial reports whether the capital before offset begins a part: the S of
// HTTPServer does, and the L of URLs does not.
func isAfterPartInitial(text string, offset int) bool {
	class, nextOffset := decodeClass(text, offset)
	if class != lowerClass {
		return false
	}
	nextClass, _ := decodeClass(text, nextOffset)
	return text[offset] != 's' || nextClass == lowerClass
}

// tokenizeUnspaced emits each character and each bigram of the run of one script at start,
// which finds words without a dictionary, and returns the end of the run.
func tokenizeUnspaced(text string, start int, emit func(token)) int {
	script, _ := decodeClass(text, start)
	for previousOffset, offset := start, start; ; {
		end := findCharacterEnd(text, offset)
		nextClass, _ := decodeClass(text, end)
		if offset == start && nextClass != script {
			emit(newToken(text, offset, end, wordToken))
			return end
		}
		if offset > start {
			emit(newToken(text, previousOffset, end, wordToken))
		}
		emit(newToken(text, offset, end, unigramToken))
		if nextClass != script {
			return end
		}
		previousOffset, offset = offset, end
	}
}

func newToken(text string, start, end int, kind tokenKind) token {
	if end-start > maxTokenBytes {
		end = start + maxTokenBytes
		for !utf8.RuneStart(text[end]) {
			end--
		}
	}
	return token{text[start:end], start, kind}
}
