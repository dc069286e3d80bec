package config

import (
	"encoding/json"

	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

// schema is the part of JSON Schema, draft 7, that the config needs.
type schema struct {
	Draft                string            `json:"$schema,omitempty"`
	Title                string            `json:"title,omitempty"`
	Description          string            `json:"description,omitempty"`
	Type                 []string          `json:"type,omitempty"`
	Enum                 []object.Value    `json:"enum,omitempty"`
	MinLength            int               `json:"minLength,omitempty"`
	Pattern              string            `json:"pattern,omitempty"`
	Minimum              *int              `json:"minimum,omitempty"`
	Maximum              *int              `json:"maximum,omitempty"`
	Items                *schema           `json:"items,omitempty"`
	Required             []string          `json:"required,omitempty"`
	OneOf                []schema          `json:"oneOf,omitempty"`
	AdditionalProperties *bool             `json:"additionalProperties,omitempty"`
	Properties           map[string]schema `json:"properties,omitempty"`
}

// Schema returns the JSON Schema of the config file, for editors.
func Schema(rules []lint.Rule) ([]byte, error) {
	s := fileShape(rules).schema
	s.Draft, s.Title = "http://json-schema.org/draft-07/schema#", FileName
	data, err := json.MarshalIndent(s, "", "  ")
	return append(data, '\n'), err
}
