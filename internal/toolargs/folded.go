package toolargs

import (
	"bytes"
	"encoding/json/jsontext"
	"regexp"
	"slices"
	"strings"
	"sync"

	"todo-context/internal/project"
)

// getFoldPattern matches the end tag of one argument and the start tag of the next,
// as in </note><parameter name="pinned">true or </note><pinned>true.
var getFoldPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`</(?:\w+:)?(\w+)>\s*<(?:(?:\w+:)?parameter\s+name\s*=\s*["']?(\w+)["']?|(\w+))\s*>([^<]*)`)
})

// checkFoldedArguments rejects a text that a client has appended later arguments to, as markup.
// Markup in a code span, or that names no missing argument, is only being discussed.
func checkFoldedArguments(raw jsontext.Value, argument string, missing []Parameter) error {
	if raw.Kind() != '"' || !bytes.Contains(raw, []byte("<")) && !bytes.Contains(raw, []byte(`\u003`)) {
		return nil
	}
	text := getText(raw)
	var lostNames []string
	backtickCount, scannedLength := 0, 0
	for _, match := range getFoldPattern().FindAllStringSubmatchIndex(text, -1) {
		getGroup := func(number int) string { return text[max(match[2*number], 0):max(match[2*number+1], 0)] }
		backtickCount, scannedLength = backtickCount+strings.Count(text[scannedLength:match[0]], "`"), match[0]
		index := slices.IndexFunc(missing, func(parameter Parameter) bool { return isSameKey(parameter.Name, getGroup(2)+getGroup(3)) })
		endsArgument := getGroup(1) == "parameter" || strings.HasSuffix("."+argument, "."+getGroup(1)) || lostNames != nil
		isInCode := backtickCount%2 == 1 && strings.Contains(text[match[0]:], "`")
		if index < 0 || !endsArgument || isInCode {
			continue
		}
		takesOneWord := missing[index].Type == "boolean" || missing[index].Type == "integer" || len(missing[index].Enum) > 0
		if (!takesOneWord || len(strings.Fields(getGroup(4))) <= 1) && !slices.Contains(lostNames, missing[index].Name) {
			lostNames = append(lostNames, missing[index].Name)
		}
	}
	if lostNames == nil {
		return nil
	}
	return project.NewArgumentError(argument, "ends in tool-call markup that holds %s, which would be lost", strings.Join(lostNames, ", ")).
		WithAction(project.ActionCorrect, "plain text, and "+strings.Join(lostNames, ", ")+" as separate arguments; to store such markup, put it in backticks")
}
