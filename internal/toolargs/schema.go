package toolargs

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
)

// schema is the part of JSON Schema that the tools use. The SDK's own type takes a sixth of a launch to encode.
type schema struct {
	Type        string     `json:"type"`
	Properties  properties `json:"properties,omitzero"`
	Items       *schema    `json:"items,omitzero"`
	Description string     `json:"description,omitzero"`
	Required    []string   `json:"required,omitzero"`
	Enum        []string   `json:"enum,omitempty"`
}

// properties keep their order, which a map would not.
type properties []Parameter

// EncodeSchema returns the JSON Schema of the tool's arguments. It is flat, with one type to a property, which every client accepts.
func (d Definition) EncodeSchema() jsontext.Value {
	encoded, _ := json.Marshal(buildObjectSchema(d.Parameters)) // it holds only our own strings
	return encoded
}

func buildObjectSchema(parameters []Parameter) *schema {
	object := &schema{Type: "object", Properties: append(properties{}, parameters...)}
	for _, parameter := range parameters {
		if parameter.IsRequired {
			object.Required = append(object.Required, parameter.Name)
		}
	}
	return object
}

func (p Parameter) buildSchema() *schema {
	property := &schema{Type: p.Type}
	switch {
	case p.Type == "object":
		property = buildObjectSchema(p.Fields)
	case p.Fields != nil:
		property.Items = buildObjectSchema(p.Fields)
	case p.Type == "array":
		property.Items = &schema{Type: "string"}
	}
	property.Description, property.Enum = p.Help, p.Enum
	return property
}

// MarshalJSONTo writes to memory, so only an invalid sequence of tokens could fail.
func (p properties) MarshalJSONTo(encoder *jsontext.Encoder) error {
	_ = encoder.WriteToken(jsontext.BeginObject)
	for _, parameter := range p {
		_ = encoder.WriteToken(jsontext.String(parameter.Name))
		_ = json.MarshalEncode(encoder, parameter.buildSchema())
	}
	return encoder.WriteToken(jsontext.EndObject)
}
