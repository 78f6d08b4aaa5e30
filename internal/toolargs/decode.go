package toolargs

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"todo-context/internal/project"
)

const (
	// maxKeyCount bounds the work that an object of unknown keys can cause.
	maxKeyCount = 100
	maxInteger  = 1e9
)

// DecodeArguments fills the struct that request points to from arguments as models
// send them. It returns a warning for ignored keys. [ValidateRequest] checks the result.
func DecodeArguments(arguments []byte, request any) (warnings []string, err error) {
	var d decoder
	target := reflect.ValueOf(request).Elem()
	err = d.decodeObject(arguments, getParameters(target.Type()), target, "")
	if len(d.ignoredKeys) > 0 {
		warnings = []string{fmt.Sprintf("Ignored, because this tool has no such argument: %.200s.", strings.Join(d.ignoredKeys, ", "))}
	}
	return warnings, err
}

type decoder struct{ ignoredKeys []string }

// decodeObject fills the struct target. path leads to it, for messages.
func (d *decoder) decodeObject(raw jsontext.Value, parameters []Parameter, target reflect.Value, path string) error {
	members, err := parseMembers(unwrapJSONString(raw), strings.TrimSuffix("arguments."+path, "."))
	if err != nil {
		return err
	}
	var missing []Parameter
	values := make([]jsontext.Value, len(parameters))
	for i, parameter := range parameters {
		values[i] = takeMember(members, parameter)
		if isOmitted(values[i]) || len(parameter.Enum) > 0 && strings.EqualFold(string(values[i]), `"none"`) {
			missing, values[i] = append(missing, parameter), nil
		}
	}
	for i, parameter := range parameters {
		if values[i] == nil {
			continue
		}
		err = checkFoldedArguments(values[i], path+parameter.Name, missing)
		if err == nil {
			err = d.decodeValue(values[i], parameter, target.FieldByIndex(parameter.fieldIndex), path+parameter.Name)
		}
		if err != nil {
			return err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		index := slices.IndexFunc(missing, func(parameter Parameter) bool { return isMisspelling(key, parameter) })
		if index >= 0 && !isOmitted(members[key]) {
			return project.NewError(project.InvalidArgument, "there is no argument %.60q; did you mean %s?", path+key, missing[index].Name).
				WithAction(project.ActionSupply, missing[index].Name)
		}
		d.ignoredKeys = append(d.ignoredKeys, path+key)
	}
	return nil
}

func parseMembers(raw jsontext.Value, path string) (members map[string]jsontext.Value, err error) {
	switch {
	case isOmitted(raw):
		return nil, nil
	case raw.Kind() != '{':
		return nil, project.NewArgumentError(path, "must be an object").WithAction(project.ActionCorrect, "an object of named arguments")
	case json.Unmarshal(raw, &members, jsontext.AllowDuplicateNames(true)) != nil:
		return nil, project.NewArgumentError(path, "is not valid UTF-8").WithAction(project.ActionCorrect, "UTF-8 text")
	}
	return members, project.CheckSize(path, len(members), maxKeyCount, "keys")
}

// takeMember removes and returns the parameter's value, under any spelling of its name.
func takeMember(members map[string]jsontext.Value, parameter Parameter) jsontext.Value {
	value := members[parameter.Name]
	delete(members, parameter.Name)
	if !isOmitted(value) || len(members) == 0 {
		return value
	}
	foundKey := ""
	for key := range members {
		isMatch := isSameKey(key, parameter.Name) || parameter.alias != "" && isSameKey(key, parameter.alias)
		if isMatch && (foundKey == "" || key < foundKey) {
			foundKey = key
		}
	}
	if foundKey != "" {
		value = members[foundKey]
		delete(members, foundKey)
	}
	return value
}

func foldKey(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", ""))
}

func isSameKey(a, b string) bool { return foldKey(a) == foldKey(b) }

// isMisspelling recognizes a typo (descripton), a shorter or longer name
// (project, due_date), and the last word of an identifying one (id, name).
func isMisspelling(key string, parameter Parameter) bool {
	key, name := foldKey(key), foldKey(parameter.Name)
	isIdentifying := parameter.Name == ProjectArgument || parameter.Name == "todo_id"
	return project.IsTypo(key, name) || len(key) >= 3 && strings.HasPrefix(name, key) ||
		len(name) >= 3 && strings.HasPrefix(key, name) || isIdentifying && strings.HasSuffix(parameter.Name, "_"+key)
}

func isOmitted(raw jsontext.Value) bool {
	switch raw.Kind() {
	case '"':
		return strings.TrimSpace(getText(raw)) == ""
	case '[':
		return len(bytes.TrimSpace(raw[1:])) == 1
	}
	return len(raw) == 0 || raw.Kind() == 'n'
}

// getText returns a string's content, or any other value as it is written, so that a long number keeps its digits.
func getText(raw jsontext.Value) string {
	if raw.Kind() == '"' {
		raw, _ = jsontext.AppendUnquote(nil, raw)
	}
	return string(raw)
}

// unwrapJSONString returns the list or object that a string holds, or else raw.
func unwrapJSONString(raw jsontext.Value) jsontext.Value {
	if raw.Kind() == '"' {
		inner := jsontext.Value(strings.TrimSpace(getText(raw)))
		if (inner.Kind() == '[' || inner.Kind() == '{') && inner.IsValid() {
			return inner
		}
	}
	return raw
}

func (d *decoder) decodeValue(raw jsontext.Value, parameter Parameter, target reflect.Value, path string) error {
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch {
	case target.Kind() == reflect.Struct:
		return d.decodeObject(raw, parameter.Fields, target, path+".")
	case target.Kind() == reflect.Slice:
		return d.decodeList(unwrapJSONString(raw), parameter, target, path)
	case raw.Kind() == '{' || raw.Kind() == '[':
		return project.NewArgumentError(path, "cannot be a list or an object").WithAction(project.ActionCorrect, "a single value")
	case target.Kind() == reflect.Int:
		number, err := ParseInteger(path, getText(raw))
		target.SetInt(int64(number))
		return err
	case target.Kind() == reflect.Bool:
		flag, err := strconv.ParseBool(strings.ToLower(strings.TrimSpace(getText(raw))))
		if err != nil {
			return project.NewArgumentError(path, "must be true or false, not %.40q", getText(raw)).WithAction(project.ActionCorrect, "true or false")
		}
		target.SetBool(flag)
	default:
		target.SetString(getText(raw))
	}
	return nil
}

// ParseInteger reads a count, which may be written as "5" or "5.0".
func ParseInteger(argument, text string) (int, error) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || number < 0 || number != math.Trunc(number) {
		return 0, newIntegerError(argument, text)
	}
	return int(min(number, maxInteger)), nil
}

func newIntegerError(argument, text string) error {
	return project.NewArgumentError(argument, "must be a whole number, 0 or more, not %.40q", text).WithAction(project.ActionCorrect, "a number such as 10")
}
