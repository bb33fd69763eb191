package main

import (
	"encoding/json"
	"io"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/upgrade"
	"github.com/acpgen/acpgen/model"
)

func (r report) writeJSON(w io.Writer) {
	type sentence struct {
		Old   string                 `json:"old,omitempty"`
		New   string                 `json:"new,omitempty"`
		Level model.RequirementLevel `json:"level,omitempty"`
	}
	type change struct {
		Code       model.Code    `json:"code"`
		Element    string        `json:"element"`
		Was        string        `json:"was,omitempty"`
		Classes    []model.Class `json:"classes"`
		BreaksWire []model.Side  `json:"breaksWire"`
		Methods    []string      `json:"methods"`
		Text       string        `json:"text"`
		Sentences  []sentence    `json:"sentences,omitempty"`
	}
	type comparison struct {
		Old     upgrade.Operand `json:"old"`
		New     upgrade.Operand `json:"new"`
		Changes []change        `json:"changes"`
	}
	type location struct {
		File   string `json:"file"`
		Line   int    `json:"line"`
		Column int    `json:"column"`
		Text   string `json:"text"`
	}
	newLocation := func(d *model.Diagnostic) location { return location{d.Pos.File, d.Pos.Line, d.Pos.Column, d.Message} }
	document := struct {
		Breaking    bool                       `json:"breaking"`
		Comparisons []comparison               `json:"comparisons"`
		Lost        []pipeline.Omission        `json:"lost,omitempty"`
		Disabled    []pipeline.DisabledFeature `json:"disabled,omitempty"`
		Rewritten   []location                 `json:"rewritten,omitempty"`
		Unhandled   []location                 `json:"unhandled,omitempty"`
		Broken      []location                 `json:"broken,omitempty"`
		CheckError  string                     `json:"checkError,omitempty"`
		Patch       string                     `json:"patch,omitempty"`
	}{
		Breaking: r.isBreaking(), Comparisons: []comparison{}, Lost: r.lostPackages, Disabled: r.disabledFeatures, Patch: r.userCode.Patch,
		Rewritten: collection.MapItems(r.userCode.Fixes, newLocation),
		Unhandled: collection.MapItems(r.userCode.UnhandledVariants, newLocation), Broken: collection.MapItems(r.userCode.Errors, newLocation),
	}
	if r.checkError != nil {
		document.CheckError = r.checkError.Error()
	}
	for _, result := range r.comparisons {
		changes := []change{}
		for _, schemaChange := range result.Changes {
			sentences := collection.MapItems(schemaChange.Sentences, func(s model.SentenceChange) sentence { return sentence{s.Old, s.New, s.FindLevel()} })
			changes = append(changes, change{
				schemaChange.Code, schemaChange.Element, schemaChange.Was, schemaChange.ListClasses(), append([]model.Side{}, schemaChange.BreaksWire...), append([]string{}, schemaChange.Methods...), schemaChange.Text, sentences,
			})
		}
		document.Comparisons = append(document.Comparisons, comparison{result.Old, result.New, changes})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(document) // as with the other formats, write errors are ignored
}
