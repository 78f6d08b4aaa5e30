package clientsetup

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// Codex's file is edited here because `codex mcp add` drops an existing entry's
// env, timeouts and tool restrictions, and its IDE users may not have the command.

// tomlStatement is a table header or a key/value pair.
type tomlStatement struct {
	pointer, tablePointer string // equal for a header
	start, end            int    // of its whole lines
	valueStart, valueEnd  int
}

func convertTOMLToJSON(content []byte) ([]byte, error) {
	document := map[string]any{}
	err := toml.Unmarshal(content, &document)
	decodeErr, hasPosition := errors.AsType[*toml.DecodeError](err)
	if hasPosition {
		line, column := decodeErr.Position()
		return nil, fmt.Errorf("line %d, column %d: %w", line, column, err)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(document)
}

// listStatements requires text to end in a newline.
func listStatements(text string) ([]tomlStatement, error) {
	var statements []tomlStatement
	var parser unstable.Parser
	parser.Reset([]byte(text))
	tablePointer := ""
	for parser.NextExpression() {
		node := parser.Expression()
		pointer, keyEnd := "", 0
		for keys := node.Key(); keys.Next(); {
			pointer += "/" + strings.ReplaceAll(string(keys.Node().Data), "/", "~1")
			keyEnd = int(keys.Node().Raw.Offset + keys.Node().Raw.Length)
		}
		statement := tomlStatement{start: getLineStart(text, keyEnd), valueEnd: keyEnd}
		if node.Kind == unstable.KeyValue {
			pointer = tablePointer + pointer
			statement.valueStart = len(text) - len(strings.TrimLeft(text[keyEnd:], " \t="))
			statement.valueEnd = int(node.Raw.Offset + node.Raw.Length)
		} else {
			tablePointer = pointer
		}
		statement.pointer, statement.tablePointer = pointer, tablePointer
		statement.end = statement.valueEnd + strings.IndexByte(text[statement.valueEnd:], '\n') + 1
		statements = append(statements, statement)
	}
	return statements, parser.Error()
}

// setTOMLValue takes a string or an array of strings, whose JSON is also valid TOML.
func setTOMLValue(text, pointer string, value jsontext.Value) (string, error) {
	statements, err := listStatements(text)
	if err != nil {
		return "", err
	}
	value = value.Clone()
	_ = value.Format(jsontext.SpaceAfterComma(true))
	tablePointer, key := splitPointer(pointer)
	tableEnd := 0
	for _, statement := range statements {
		if statement.pointer == pointer && statement.tablePointer != pointer {
			comments := collectTOMLComments(text[statement.valueStart:statement.valueEnd])
			return text[:statement.start] + comments + text[statement.start:statement.valueStart] + string(value) + text[statement.valueEnd:], nil
		}
		if statement.tablePointer == tablePointer {
			tableEnd = statement.end
		}
	}
	line := fmt.Sprintf("%s = %s\n", key, value)
	if tableEnd > 0 {
		return text[:tableEnd] + line + text[tableEnd:], nil
	}
	if text != "" {
		text += "\n"
	}
	return text + "[" + strings.ReplaceAll(tablePointer[1:], "/", ".") + "]\n" + line, nil
}

// collectTOMLComments returns the comments inside an array, one on each line.
func collectTOMLComments(value string) string {
	var comments strings.Builder
	for _, token := range regexp.MustCompile(`"(\\.|[^"\\])*"|'[^']*'|#.*`).FindAllString(value, -1) {
		if token[0] == '#' {
			comments.WriteString(token + "\n")
		}
	}
	return comments.String()
}

// removeTOMLValue removes the statements at and below pointer, and keeps the comment lines between them.
func removeTOMLValue(text, pointer string) (string, error) {
	statements, err := listStatements(text)
	for _, statement := range slices.Backward(statements) {
		if !strings.HasPrefix(statement.pointer+"/", pointer+"/") {
			continue
		}
		head := text[:statement.start]
		if statement.pointer == statement.tablePointer && strings.HasSuffix(head, "\n\n") {
			head = head[:len(head)-1]
		}
		text = head + text[statement.end:]
	}
	return text, err
}
