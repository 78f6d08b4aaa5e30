package clientsetup

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// handler is an element of a hook event's array: a command, or a group of them.
type handler struct {
	Type    string    `json:"type,omitzero"`
	Command string    `json:"command,omitzero"`
	Args    []string  `json:"args,omitzero"`
	Hooks   []handler `json:"hooks,omitzero"`
}

// findHandlers returns the pointers of the handlers in file that run our summary command.
func (h Hook) findHandlers(file *configFile, executable string) []string {
	var pointers []string
	var visit func(arrayPointer string, handlers []handler)
	visit = func(arrayPointer string, handlers []handler) {
		for index, handler := range handlers {
			pointer := fmt.Sprintf("%s/%d", arrayPointer, index)
			commandLine := handler.Command
			if handler.Args != nil {
				commandLine = FormatCommandLine(append([]string{handler.Command}, handler.Args...))
			}
			if isSummaryCommand(commandLine, executable) {
				pointers = append(pointers, pointer)
			}
			visit(pointer+"/hooks", handler.Hooks)
		}
	}
	var handlers []handler
	file.readValue("/hooks/"+h.event, &handlers)
	visit("/hooks/"+h.event, handlers)
	return pointers
}

// isSummaryCommand reports whether commandLine is ours to replace. A pipeline belongs to the
// user, and so does `summary -p memory`: setup never wrote -p, or --project as the first flag.
func isSummaryCommand(commandLine, executable string) bool {
	name := regexp.QuoteMeta(strings.TrimSuffix(filepath.Base(executable), ".exe"))
	program := `(& )?(['"].*[/\\]|\S*[/\\])?(` + serverName + `|` + name + `)(\.exe)?['"]?`
	word := `('[^']*'|"[^"]*"|\\'|[^|&;<>'" ])+`
	flag := ` --[a-z-]+(=` + word + `| ` + word + `)?`
	pattern := regexp.MustCompile(`^` + program + ` summary(` + flag + `)*$`)
	return pattern.MatchString(commandLine) && !strings.Contains(commandLine, " summary --project")
}

// writeHandler leaves one handler of ours in file, which runs command. It updates
// an existing one in place, which keeps its timeout, and Codex's trust in later ones.
func (h Hook) writeHandler(file *configFile, command []string) {
	expected := handler{Type: "command", Command: FormatCommandLine(command)}
	if h.hasExecForm {
		expected.Command, expected.Args = command[0], command[1:]
	}
	if h.fileVersion != 0 && !file.hasValue("/version") {
		file.setValue("/version", h.fileVersion)
	}
	pointers := h.findHandlers(file, command[0])
	if len(pointers) == 0 {
		if h.isGrouped {
			expected = handler{Hooks: []handler{expected}}
		}
		file.appendValue("/hooks/"+h.event, expected)
		return
	}
	removeHandlers(file, pointers[1:])
	file.setValue(pointers[0]+"/command", expected.Command)
	if h.hasExecForm {
		file.setValue(pointers[0]+"/args", expected.Args)
	}
}

// removeHandlers also removes the group and the event that a removal leaves empty.
func removeHandlers(file *configFile, pointers []string) {
	for _, pointer := range slices.Backward(pointers) {
		file.removeValue(pointer)
		arrayPointer, _ := splitPointer(pointer)
		groupPointer, isGrouped := strings.CutSuffix(arrayPointer, "/hooks")
		switch {
		case file.hasValue(arrayPointer + "/0"):
		case isGrouped:
			removeHandlers(file, []string{groupPointer})
		default:
			file.removeValue(arrayPointer)
		}
	}
}

// FormatCommandLine quotes command for the shell that clients run hooks in:
// PowerShell on Windows, and a POSIX shell elsewhere.
func FormatCommandLine(command []string) string {
	return formatCommandLine(command, runtime.GOOS == "windows")
}

func formatCommandLine(command []string, isPowerShell bool) string {
	safeCharacters := "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:="
	escaper := strings.NewReplacer("'", `'\''`)
	if isPowerShell {
		safeCharacters += `\`
		escaper = strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛") // each of these ends a string
	}
	words := slices.Clone(command)
	for index, word := range words {
		if word == "" || strings.Trim(word, safeCharacters) != "" {
			words[index] = "'" + escaper.Replace(word) + "'"
		}
	}
	if isPowerShell && words[0] != command[0] {
		words[0] = "& " + words[0] // without the call operator, a quoted path is only printed
	}
	return strings.Join(words, " ")
}
