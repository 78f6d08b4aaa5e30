package clientsetup

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	hookSpecificOutputFormat = `{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":%s}}`
	hookInputTimeout         = 500 * time.Millisecond
	maxHookInputBytes        = 1 << 20
)

// Hook describes how a client runs a command at the start of a session.
type Hook struct {
	MaxLength   int  // of the summary
	CountsBytes bool // MaxLength is in bytes, not in UTF-16 code units

	path              string
	legacyPath        string // where earlier releases told users to paste the hook
	fileVersion       int    // the value of "version", if the file requires one
	event             string
	isGrouped         bool // handlers are nested in {"hooks": [...]}
	hasExecForm       bool // a handler takes "args", and needs no shell
	directoryVariable string
	outputFormat      string // a format for the summary as a JSON string; "" for plain text
}

// GetHook returns the start-up hook of the named client.
func GetHook(clientName string) (Hook, error) {
	client, err := GetClient(clientName)
	if err == nil && client.hook.path == "" {
		err = fmt.Errorf("client %q has no start-up hook", clientName)
	}
	return client.hook, err
}

// ReadDirectory returns the session's directory, which the client passes in a
// variable or as JSON on stdin, or "". If stdin stays open without a complete
// value, a goroutine remains blocked on it after the timeout.
func (h Hook) ReadDirectory(stdin io.Reader) string {
	directory := os.Getenv(h.directoryVariable)
	if directory != "" || isCharacterDevice(stdin) {
		return directory
	}
	result := make(chan string, 1)
	go func() { result <- decodeDirectory(stdin) }()
	select {
	case directory = <-result:
	case <-time.After(hookInputTimeout):
	}
	return directory
}

func isCharacterDevice(reader io.Reader) bool {
	file, isFile := reader.(*os.File)
	if !isFile {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func decodeDirectory(stdin io.Reader) string {
	var input struct {
		Directory      string   `json:"cwd"`
		WorkspaceRoots []string `json:"workspace_roots"`
	}
	// PowerShell puts a byte-order mark before piped text.
	text := transform.NewReader(io.LimitReader(stdin, maxHookInputBytes), unicode.BOMOverride(transform.Nop))
	_ = json.UnmarshalDecode(jsontext.NewDecoder(text), &input) // malformed input names no directory
	if input.Directory == "" && len(input.WorkspaceRoots) > 0 {
		return input.WorkspaceRoots[0]
	}
	return input.Directory
}

// FormatOutput returns what the hook prints for summary, which may be empty.
func (h Hook) FormatOutput(summary string) string {
	switch {
	case h.outputFormat == "":
		return summary
	case strings.TrimSpace(summary) == "":
		return "{}\n"
	}
	quoted, _ := jsontext.AppendQuote(nil, summary) // invalid UTF-8 becomes U+FFFD
	return fmt.Sprintf(h.outputFormat+"\n", quoted)
}
