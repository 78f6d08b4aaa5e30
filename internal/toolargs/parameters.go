// Package toolargs derives a schema, lenient decoding and validation from the tags of a request struct.
package toolargs

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// ProjectArgument is required unless the server has a default project.
const ProjectArgument = "project_name"

// Parameter is one argument, read from a struct field's tags:
//
//	arg:"name" or arg:"name,required"
//	help:"what a model needs to know"
//	enum:"a,b"          its values, unless its type has ListChoices
//	workflow:"c,d"      more values, listed only with the workflow
//	synonyms:"x=a,y=b"  values that are accepted but not listed
//	alias:"other"       another name for it
//	type:"string"       its type in the schema, if that differs from the field's
type Parameter struct {
	Name       string
	Help       string
	Type       string // as in JSON Schema
	IsRequired bool
	Enum       []string
	Fields     []Parameter // of an object, or of a list's objects

	workflowValues, synonyms []string
	alias                    string
	fieldIndex               []int
}

var (
	schemaTypes = map[reflect.Kind]string{
		reflect.String: "string", reflect.Int: "integer", reflect.Bool: "boolean", reflect.Slice: "array", reflect.Struct: "object",
	}
	parameterCache sync.Map // by reflect.Type
)

func getParameters(requestType reflect.Type) []Parameter {
	cached, isCached := parameterCache.Load(requestType)
	if isCached {
		return cached.([]Parameter)
	}
	var parameters []Parameter
	for _, field := range reflect.VisibleFields(requestType) {
		if field.Tag.Get("arg") != "" {
			parameters = append(parameters, newParameter(field))
		}
	}
	parameterCache.Store(requestType, parameters)
	return parameters
}

func newParameter(field reflect.StructField) Parameter {
	splitTag := func(key string) []string {
		return strings.FieldsFunc(field.Tag.Get(key), func(r rune) bool { return r == ',' })
	}
	valueType := field.Type
	if valueType.Kind() == reflect.Pointer {
		valueType = valueType.Elem()
	}
	parameter := Parameter{
		Name: splitTag("arg")[0], IsRequired: slices.Contains(splitTag("arg")[1:], "required"), Help: field.Tag.Get("help"),
		Type: cmp.Or(field.Tag.Get("type"), schemaTypes[valueType.Kind()]), Enum: splitTag("enum"),
		workflowValues: splitTag("workflow"), synonyms: splitTag("synonyms"), alias: field.Tag.Get("alias"), fieldIndex: field.Index,
	}
	enumeration, isEnumeration := reflect.TypeAssert[interface{ ListChoices() []string }](reflect.Zero(valueType))
	if isEnumeration {
		parameter.Enum = enumeration.ListChoices()
	}
	if valueType.Kind() == reflect.Slice {
		valueType = valueType.Elem()
	}
	if valueType.Kind() == reflect.Struct {
		parameter.Fields = getParameters(valueType)
	}
	return parameter
}

func (p Parameter) listChoices() []string { return slices.Concat(p.Enum, p.workflowValues) }

// Effect is what a tool does to the store.
type Effect int

// The effects, from which a tool's annotations follow.
const (
	EffectRead       Effect = iota
	EffectAppend            // each call adds something
	EffectIdempotent        // a second call changes nothing more
	EffectDelete            // destructive and idempotent
	EffectOverwrite         // destructive
)

// Definition describes a tool to a client or on a page.
type Definition struct {
	Name, Title, Description string
	Effect                   Effect
	Parameters               []Parameter
}

// ListParameters returns the arguments of a request type as a server's clients see them.
func ListParameters[Request any](hasWorkflow, hasDefaultProject bool) []Parameter {
	parameters := slices.Clone(getParameters(reflect.TypeFor[Request]()))
	for i, parameter := range parameters {
		if hasWorkflow {
			parameters[i].Enum = parameter.listChoices()
		}
		if parameter.Name == ProjectArgument {
			parameters[i].IsRequired = !hasDefaultProject
		}
	}
	return parameters
}

// IsReadOnly reports whether the tool never writes.
func (d Definition) IsReadOnly() bool { return d.Effect == EffectRead }
