package atomicfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// DescribeInput returns the name of path for messages. "-" is stdin.
func DescribeInput(path string) string {
	if path == "-" {
		return "stdin"
	}
	return path
}

// ReadBytes reads a file, or stdin for "-". It stops at maxBytes, because the input may be endless.
func ReadBytes(path string, maxBytes int) (content []byte, err error) {
	file := os.Stdin
	if path != "-" {
		file, err = os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
	}
	content, err = io.ReadAll(io.LimitReader(file, int64(maxBytes)+1))
	if len(content) > maxBytes {
		return nil, fmt.Errorf("%s is past the limit of %d KiB", DescribeInput(path), maxBytes>>10)
	}
	return content, err
}

// DecodeText converts content to UTF-8, according to its byte-order mark.
func DecodeText(content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return text, err
}

// ReadText is [ReadBytes] for text. It returns UTF-8 with "\n" line endings and no trailing whitespace.
func ReadText(path string, maxBytes int) (string, error) {
	content, err := ReadBytes(path, maxBytes)
	if err != nil {
		return "", err
	}
	content, err = DecodeText(content)
	if err != nil || !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return "", fmt.Errorf("%s is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8", DescribeInput(path))
	}
	return strings.TrimRight(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)), " \t\n"), nil
}
