package loader

import (
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/model"
)

// AdapterRules describes the differences between v1 and v2 elements.
type AdapterRules struct {
	Losses  []LossEntry   `yaml:"losses,omitempty" jsonschema_description:"The kinds of loss that the adapter reports."`
	Methods []MethodRule  `yaml:"methods,omitempty" jsonschema_description:"Methods that are renamed, stateful or lost."`
	Renames []PairEntry   `yaml:"renames,omitempty" jsonschema_description:"Members and variants with another name in each version, and structs that became variants."`
	Types   []PairEntry   `yaml:"types,omitempty" jsonschema_description:"Pairs of types that need converters, though no member leads to them."`
	V1      []ElementRule `yaml:"v1,omitempty" jsonschema_description:"Rules for members, variants and enum values of v1."`
	V2      []ElementRule `yaml:"v2,omitempty" jsonschema_description:"Rules for members, variants and enum values of v2."`
	Drafts  []DraftRule   `yaml:"drafts,omitempty" jsonschema_description:"Features of the unstable schemas that the adapter carries even if the bindings lack them."`

	// Expect selects the entries that must match the schemas.
	Expect Expectation `yaml:"-"`
}

// LossEntry declares a kind of loss.
type LossEntry struct {
	Pos  model.Pos `yaml:"-"`
	Code string    `yaml:"code" jsonschema_description:"Lower-case words joined by hyphens."`
	Doc  string    `yaml:"doc" jsonschema_description:"What is lost."`
}

// MethodRule describes a method of either version, or a pair.
type MethodRule struct {
	Pos      model.Pos `yaml:"-"`
	V1       string    `yaml:"v1,omitempty" jsonschema_description:"The name in v1."`
	V2       string    `yaml:"v2,omitempty" jsonschema_description:"The name in v2."`
	Stateful bool      `yaml:"stateful,omitempty" jsonschema_description:"A state machine handles it, with the converters."`
	Manual   bool      `yaml:"manual,omitempty" jsonschema_description:"A state machine handles it, without converters."`
	Loss     string    `yaml:"loss,omitempty" jsonschema_description:"It is not forwarded, and this loss is reported."`
	Note     string    `yaml:"note,omitempty" jsonschema_description:"What the adapter does, for the docs."`
	Unstable bool      `yaml:"unstable,omitempty" jsonschema_description:"Only the unstable schemas have it."`
}

// PairEntry names one element in both versions.
type PairEntry struct {
	Pos      model.Pos `yaml:"-"`
	V1       string    `yaml:"v1" jsonschema_description:"Its element in the v1 schema, such as Type.member or Union/tag."`
	V2       string    `yaml:"v2" jsonschema_description:"Its element in the v2 schema."`
	Unstable bool      `yaml:"unstable,omitempty" jsonschema_description:"Only the unstable schemas have it."`
}

// ElementRule describes how elements convert to the other version.
type ElementRule struct {
	Pos      model.Pos    `yaml:"-"`
	Elements []string     `yaml:"elements" jsonschema_description:"Schema elements: Type.member, Union/tag, Enum/value, or Enum/* for unlisted values."`
	Action   model.Action `yaml:"action" jsonschema:"enum=drop,enum=refuse,enum=become,enum=fill,enum=step,enum=manual" jsonschema_description:"What happens. Unlike the others, fill applies on the way into this version."`
	Target   string       `yaml:"target,omitempty" jsonschema_description:"The tag or value for become, the JSON for fill, or the name of the step."`
	Loss     string       `yaml:"loss,omitempty" jsonschema_description:"The code of the loss to report."`
	Note     string       `yaml:"note,omitempty" jsonschema_description:"Why, for the docs."`
	Unstable bool         `yaml:"unstable,omitempty" jsonschema_description:"Only the unstable schemas have it."`
}

// DraftRule describes a feature that the bindings may lack.
type DraftRule struct {
	Pos          model.Pos `yaml:"-"`
	Update       string    `yaml:"update,omitempty" jsonschema_description:"The tag of a session update that has the same shape in both versions."`
	Transport    string    `yaml:"transport,omitempty" jsonschema_description:"The tag of an MCP server that has the same shape in both versions."`
	Method       string    `yaml:"method,omitempty" jsonschema_description:"The name of a method that the adapter handles itself."`
	V1           string    `yaml:"v1" jsonschema_description:"The dotted path of its capability in the v1 initialize params or result."`
	V2           string    `yaml:"v2,omitempty" jsonschema_description:"The same path in v2. Omit it for an update that needs no capability there."`
	ID           string    `yaml:"id,omitempty" jsonschema_description:"The member that identifies the entity of an update that is part of session history."`
	ReplacesMeta bool      `yaml:"replacesMeta,omitempty" jsonschema_description:"v1 replaces the _meta of the update whole, where v2 merges it."`
}

// ParseAdapterRules reads a rules file.
func ParseAdapterRules(file input.File) (*AdapterRules, error) {
	rules := new(AdapterRules)
	return rules, input.DecodeYAML(file, rules)
}
