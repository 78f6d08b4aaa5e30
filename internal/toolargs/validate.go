package toolargs

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"todo-context/internal/project"
)

// ValidateRequest checks the struct that request points to against its tags: required
// arguments, enums, list lengths and UTF-8. It normalizes enum values and ids in place.
func ValidateRequest(request any) error {
	value := reflect.ValueOf(request).Elem()
	return validateStruct(value, getParameters(value.Type()), "")
}

func validateStruct(value reflect.Value, parameters []Parameter, path string) error {
	for _, parameter := range parameters {
		field := value.FieldByIndex(parameter.fieldIndex)
		isBlank := field.Kind() == reflect.String && strings.TrimSpace(field.String()) == "" || field.Kind() == reflect.Slice && field.Len() == 0
		if parameter.IsRequired && isBlank {
			return project.NewArgumentError(path+parameter.Name, "is required")
		}
		if field.IsZero() {
			continue
		}
		err := validateValue(reflect.Indirect(field), parameter, path+parameter.Name)
		if err != nil {
			return err
		}
	}
	return nil
}

func validateValue(value reflect.Value, parameter Parameter, path string) error {
	switch value.Kind() {
	case reflect.Struct:
		return validateStruct(value, parameter.Fields, path+".")
	case reflect.Slice:
		err := project.CheckSize(path, value.Len(), project.MaxListLength, "items")
		for i := 0; err == nil && i < value.Len(); i++ {
			err = validateValue(value.Index(i), parameter, fmt.Sprintf("%s[%d]", path, i))
		}
		return err
	case reflect.Int:
		if value.Int() < 0 {
			return newIntegerError(path, fmt.Sprint(value.Int()))
		}
		value.SetInt(min(value.Int(), maxInteger))
	case reflect.String:
		return validateString(value, parameter, path)
	}
	return nil
}

func validateString(value reflect.Value, parameter Parameter, path string) error {
	switch {
	case !utf8.ValidString(value.String()):
		return project.NewArgumentError(path, "is not valid UTF-8").WithAction(project.ActionCorrect, "UTF-8 text")
	case value.Type() == reflect.TypeFor[project.ID]():
		value.SetString(strings.TrimSpace(value.String()))
	case len(parameter.Enum) > 0:
		choice := strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(strings.TrimSpace(value.String())))
		index := slices.IndexFunc(parameter.synonyms, func(synonym string) bool { return strings.HasPrefix(synonym, choice+"=") })
		if index >= 0 {
			choice = parameter.synonyms[index][len(choice)+1:]
		} else if !slices.Contains(parameter.listChoices(), choice) {
			return project.NewArgumentError(path, "cannot be %.40q", value.String()).
				WithAction(project.ActionCorrect, "one of "+strings.Join(parameter.listChoices(), ", "))
		}
		value.SetString(choice)
	}
	return nil
}
