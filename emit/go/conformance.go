package emitgo

import (
	"path"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/emit/sample"
	"github.com/acpgen/acpgen/model"
)

// EmitConformanceSchema returns the file that registers a protocol, with its sample
// messages, in package conformance. It returns nil if p has no initialize method.
func EmitConformanceSchema(p *model.Protocol, base string) (emit.Files, error) {
	if p.FindInitializeMethod() == nil {
		return nil, nil
	}
	g := newGenerator(p, base, "conformance")
	var members keyedElements
	members.addElement("newProtocol", jen.Qual(path.Join(base, p.GetPackageName()), "Protocol"))
	members.addElement("agentCapabilities", listCapabilityNames(p, model.Agent))
	members.addElement("clientCapabilities", listCapabilityNames(p, model.Client))
	members.addElement("samples", jen.Index().Id("sample").Add(buildMultilineLiteral(buildSampleRows(p))))
	addDeclaration(g.getFile(p.GetPackageName()+"_schema.go"), jen.Func().Id("init").Params().Block(
		jen.Id("registeredSchemas").Op("=").Append(jen.Id("registeredSchemas"), jen.Id("schemaData").Add(buildMultilineLiteral(members)))))
	return g.renderFiles()
}

func listCapabilityNames(p *model.Protocol, side model.Side) *jen.Statement {
	var names []jen.Code
	for _, capability := range p.Capabilities {
		if capability.Side == side {
			names = append(names, jen.Lit(capability.FormatPath()))
		}
	}
	return jen.Index().String().Add(buildMultilineLiteral(names))
}

// buildSampleRows returns minimal params for each message that a client sends, and params with
// optional members and each variant for each message that an agent sends.
func buildSampleRows(p *model.Protocol) (rows []jen.Code) {
	builder := sample.NewBuilder(p)
	appendRow := func(use model.Use, capability string, params *model.Value) {
		if params == nil {
			return
		}
		row := []jen.Code{jen.Lit(use.Method.Name), jen.Lit(use.Selector), jen.Lit(capability), buildStringLiteral(params.JSON)}
		rows = append(rows, jen.Values(row...))
	}
	for _, method := range p.Methods {
		wholeMessage := model.Use{Method: method}
		if method.Side != model.Client {
			appendRow(wholeMessage, "", builder.BuildMinimalMessage(wholeMessage))
			continue
		}
		unionDepth := 1 // each request can require user input
		if method.IsNotification() {
			unionDepth = 2
		}
		uses := listVariantUses(wholeMessage, method.Params, unionDepth)
		if uses == nil {
			uses = append(uses, wholeMessage)
		}
		for _, use := range uses {
			appendRow(use, "", builder.BuildMessage(use))
		}
	}
	for _, capability := range p.Capabilities {
		for _, use := range capability.Uses {
			if capability.Side == model.Agent && !use.InResult {
				appendRow(use, capability.FormatPath(), builder.BuildMinimalMessage(use))
			}
		}
	}
	return rows
}

// listVariantUses returns a selection of each variant below t, which is at use, down to
// unionDepth nested unions.
func listVariantUses(use model.Use, t *model.Type, unionDepth int) (uses []model.Use) {
	const maxStepCount = 8 // bounds the walk of recursive types
	if unionDepth == 0 || len(use.Steps) >= maxStepCount {
		return nil
	}
	appendStep := func(step model.Step, suffix string) model.Use {
		return model.Use{Method: use.Method, Selector: use.Selector + suffix, Steps: append(slices.Clip(use.Steps), step)}
	}
	t = t.GetItemType()
	for _, field := range t.ListAllFields() {
		suffix := field.Name
		if use.Selector != "" && suffix != "" {
			suffix = "." + suffix
		}
		uses = append(uses, listVariantUses(appendStep(model.Step{Field: field}, suffix), field.Type, unionDepth)...)
	}
	for _, variant := range t.Variants {
		if variant.Selection != model.Unrecognized {
			variantUse := appendStep(model.Step{Variant: variant}, "/"+variant.Label)
			nestedUses := listVariantUses(variantUse, variant.Type, unionDepth-1)
			if nestedUses == nil {
				nestedUses = append(nestedUses, variantUse)
			}
			uses = append(uses, nestedUses...)
		}
	}
	return uses
}
