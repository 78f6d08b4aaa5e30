package cli

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"todo-context/internal/reply"
)

// style is the parameter of an SGR escape sequence.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	yellow style = "33"
)

// maxColumnWidth keeps one long title from widening every row.
const maxColumnWidth = 60

// terminal is the only way to stdout and stderr, so that stored text is always sanitized.
type terminal struct {
	*bufio.Writer
	isTerminal, usesColor bool
}

func newTerminal(file *os.File) *terminal {
	isTerminal := term.IsTerminal(int(file.Fd()))
	// The old Windows console prints escape sequences as text; Windows Terminal sets WT_SESSION.
	isPlain := os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == ""
	return &terminal{bufio.NewWriterSize(file, 64<<10), isTerminal, isTerminal && !isPlain}
}

func (t *terminal) printFormat(format string, args ...any) {
	t.printStyled("", fmt.Sprintf(format, args...))
}

func (t *terminal) printStyled(textStyle style, text string) {
	text = reply.SanitizeControlChars(text)
	if t.usesColor && textStyle != "" {
		text = "\x1b[" + string(textStyle) + "m" + text + "\x1b[0m"
	}
	_, _ = t.WriteString(text) // Flush reports a failure
}

// printJSON prints encoded unchanged, unless a terminal shows it.
func (t *terminal) printJSON(encoded []byte) {
	if t.isTerminal {
		t.printFormat("%s\n", encoded)
	} else {
		fmt.Fprintf(t, "%s\n", encoded)
	}
}

type cell struct {
	text  string
	style style
}

// printTable aligns the columns, and omits one that is empty in every row.
func (t *terminal) printTable(rows ...[]cell) {
	columnWidths := map[int]int{}
	for _, row := range rows {
		for i := range row {
			row[i].text = strings.Map(replaceLineBreak, reply.SanitizeControlChars(row[i].text))
			columnWidths[i] = max(columnWidths[i], min(measureWidth(row[i].text), maxColumnWidth))
		}
	}
	for _, row := range rows {
		padding := 0
		for i, c := range row {
			if c.text != "" {
				t.printStyled("", strings.Repeat(" ", padding))
				t.printStyled(c.style, c.text)
				padding = 0
			}
			if columnWidths[i] > 0 {
				padding += max(0, columnWidths[i]-measureWidth(c.text)) + 2
			}
		}
		t.printStyled("", "\n")
	}
}

func replaceLineBreak(r rune) rune {
	if r == '\n' || r == '\t' {
		return ' '
	}
	return r
}

// measureWidth skips segmentation for ASCII, where that would dominate a long list.
func measureWidth(text string) int {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		return len(text)
	}
	return uniseg.StringWidth(text)
}

// askForConfirmation reads the answer from stdin, which must be a terminal.
func askForConfirmation(description string) bool {
	fmt.Fprintf(os.Stderr, "todo-context: %s. Go ahead? [y/N] ", reply.SanitizeControlChars(description))
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // the end of input means no
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
