package search

import (
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"
)

// characterClass determines how a character joins the adjacent ones in a token.
type characterClass uint8

const (
	separatorClass characterClass = iota
	underscoreClass
	backslashClass
	multibyteClass // only in byteClasses: the rune must be decoded
	markClass
	lowerClass
	upperClass
	digitClass
	// The remaining classes are scripts that do not separate words by spaces.
	hanClass
	hiraganaClass
	katakanaClass
	syllabicClass
)

func (c characterClass) isAlphanumeric() bool { return lowerClass <= c && c <= digitClass }
func (c characterClass) isUnspaced() bool     { return c >= hanClass }

// alphanumericCodeCount is the number of values in alphanumericCodes.
const alphanumericCodeCount = 1 + 10 + 26

// Tables by byte. alphanumericCodes numbers the ASCII digits and letters from 1, ignoring case.
// hexDigitKinds is 1 for a digit and 2 for a letter. Both are 0 for any other byte.
var byteClasses, alphanumericCodes, hexDigitKinds = buildByteTables()

func buildByteTables() (classes [256]characterClass, codes, hexKinds [256]uint8) {
	for i := range uint8(10) {
		classes['0'+i], codes['0'+i], hexKinds['0'+i] = digitClass, 1+i, 1
	}
	for i := range uint8(26) {
		classes['a'+i], classes['A'+i] = lowerClass, upperClass
		codes['a'+i], codes['A'+i] = 11+i, 11+i
	}
	for i := range 6 {
		hexKinds['a'+i], hexKinds['A'+i] = 2, 2
	}
	for b := utf8.RuneSelf; b < len(classes); b++ {
		classes[b] = multibyteClass
	}
	classes['_'], classes['\\'] = underscoreClass, backslashClass
	return classes, codes, hexKinds
}

func isDigit(b byte) bool { return b-'0' < 10 }

// skipByteRange returns the offset of the first byte from offset on that is outside the ASCII
// range [low, high]. It tests 8 bytes at once, which avoids a mispredicted branch per word.
func skipByteRange(text string, offset int, low, high byte) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; offset+8 <= len(text); offset += 8 {
		block := binary.LittleEndian.Uint64([]byte(text[offset : offset+8]))
		outside := (block | (block - ones*uint64(low)) | (block + ones*uint64(0x7f-high))) & highBits
		if outside != 0 {
			return offset + bits.TrailingZeros64(outside)/8
		}
	}
	for offset < len(text) && text[offset]-low <= high-low {
		offset++
	}
	return offset
}

// findCharacterEnd returns the end of the character at offset, including its combining marks.
func findCharacterEnd(text string, offset int) int {
	_, end := decodeClass(text, offset)
	for {
		class, nextOffset := decodeClass(text, end)
		if class != markClass {
			return end
		}
		end = nextOffset
	}
}

// decodeClass returns the class of the rune at offset, and the offset of the next rune.
func decodeClass(text string, offset int) (characterClass, int) {
	if offset >= len(text) {
		return separatorClass, offset
	}
	if text[offset] < utf8.RuneSelf {
		return byteClasses[text[offset]], offset + 1
	}
	r, size := utf8.DecodeRuneInString(text[offset:])
	return classifyRune(r), offset + size
}

func classifyRune(r rune) characterClass {
	switch {
	case 'а' <= r && r <= 'я': // explicit ranges avoid the table searches for common letters
		return lowerClass
	case 0x4E00 <= r && r <= 0x9FFF, unicode.Is(unicode.Han, r):
		return hanClass
	// Korean vowels and finals, and half-width voicing signs, compose like accents.
	case unicode.IsMark(r), 0x1160 <= r && r <= 0x11FF, r == 'ﾞ', r == 'ﾟ':
		return markClass
	case unicode.IsDigit(r):
		return digitClass
	case !unicode.IsLetter(r):
		return separatorClass
	case unicode.IsUpper(r):
		return upperClass
	case unicode.Is(unicode.Hiragana, r):
		return hiraganaClass
	case unicode.Is(unicode.Katakana, r), r == 'ー', r == 'ｰ':
		return katakanaClass
	case unicode.In(r, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return syllabicClass
	}
	return lowerClass
}
