package emitgo

import (
	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/model"
)

const requirementsMethod = "checkRequirements"

// findConstrainedMethod returns the first method with requirements whose params have
// the type t, or nil.
func (g *generator) findConstrainedMethod(t *model.Type) *model.Method {
	return collection.FindItem(g.p.Methods, func(m *model.Method) bool { return m.Requirements != nil && m.Params.ResolveAliases() == t })
}

// emitRequirements emits the checks that Validate and the dispatcher share, and adds
// the functions that select them to hooks.
func (g *generator) emitRequirements(hooks *keyedElements) {
	var checkCases, offerCases []jen.Code
	var checkMethods []*jen.Statement
	for _, m := range g.p.Methods {
		t := m.Params.ResolveAliases()
		if g.findConstrainedMethod(t) != m {
			continue
		}
		var checks []jen.Code
		for _, r := range m.Requirements {
			checks = append(checks, checking.callMethod("CheckRequirement", jen.Lit(r.ID), jen.Func().Params().Block(g.buildRequirementCheck(r, self, t, r.Steps))))
			if r.Offers != nil {
				offerCases = append(offerCases, g.buildOffersCase(m, r))
			}
		}
		checkMethods = append(checkMethods, g.buildPassMethod(t, requirementsMethod, checking, checks...))
		checkCases = append(checkCases, jen.Case(g.renderVariantType(t)).Block(jen.Id("v").Dot(requirementsMethod).Call(jen.Id("c"))))
	}
	if checkCases == nil {
		return
	}
	f := g.getFile("requirements.go")
	hooks.addElement("CheckRequirements", jen.Id(requirementsMethod))
	addDeclaration(f, jen.Func().Id(requirementsMethod).Params(jen.Id("params").Any(), g.renderPassParam(checking)).
		Block(jen.Switch(jen.Id("v").Op(":=").Id("params").Assert(jen.Type())).Block(checkCases...)))
	if offerCases != nil {
		hooks.addElement("ListOffers", jen.Id("listOffers"))
		addDeclaration(f, jen.Func().Id("listOffers").Params(jen.Id("payload").Any(), jen.Id("method").String()).Index().String().
			Block(append(offerCases, jen.Return(jen.Nil()))...))
	}
	for _, method := range checkMethods {
		addDeclaration(f, method)
	}
}

func (g *generator) buildOffersCase(m *model.Method, r *model.Requirement) jen.Code {
	assertion := jen.List(jen.Id("v"), jen.Id("ok")).Op(":=").Id("payload").Assert(g.renderVariantType(g.p.FindInitializePayload(m.Side)))
	return jen.If(assertion, jen.Id("ok").Op("&&").Id("method").Op("==").Add(g.getMethodConstant(m))).
		Block(jen.Return(g.qualifyCodec("CollectKeys").Call(selectField(r.Offers).getValue(), g.buildKeyFunc(r, r.Offers.Type))))
}

// buildKeyFunc returns a function literal that returns the key of an item of list, and
// whether the item has one.
func (g *generator) buildKeyFunc(r *model.Requirement, list *model.Type) jen.Code {
	item := list.ResolveAliases().Elem
	signature := jen.Func().Params(jen.Id("v").Add(g.renderType(item))).Params(jen.String(), jen.Bool())
	buildKeyReturn := func(key model.ItemKey) jen.Code {
		return jen.Return(convertToString(selectField(key.Field), key.Field.Type), jen.True())
	}
	if item.ResolveAliases().Kind != model.Union {
		return signature.Block(buildKeyReturn(r.Keys[0]))
	}
	var cases []jen.Code
	for _, key := range r.Keys {
		cases = append(cases, jen.Case(g.renderVariantType(key.Item)).Block(buildKeyReturn(key)))
	}
	return signature.Block(jen.Switch(jen.Id("v").Op(":=").Id("v").Assert(jen.Type())).Block(append(cases, jen.Default())...), jen.Return(jen.Lit(""), jen.False()))
}

func convertToString(o operand, t *model.Type) *jen.Statement {
	if t.ResolveAliases().GoName == "" {
		return o.getValue()
	}
	return jen.String().Call(o.getValue())
}

// buildRequirementCheck follows steps from o, which is present and has the type t, and
// checks the values at their end.
func (g *generator) buildRequirementCheck(r *model.Requirement, o operand, t *model.Type, steps []model.Step) jen.Code {
	switch t = t.ResolveAliases(); {
	case len(steps) == 0 && r.Check == model.CheckSchema && !needsCheck(t):
		return jen.Null()
	case len(steps) == 0 && r.Check == model.CheckSchema:
		// Validate has already checked the value.
		return jen.If(checking.callMethod("IsReceiver")).Block(g.applyPass(checking, t, o))
	case len(steps) == 0 && r.Check == model.CheckUnique:
		return g.qualifyCodec("CheckUnique").Call(o.getValue(), jen.Id("c"), jen.Lit(r.Keys[0].Field.Name), g.buildKeyFunc(r, t))
	case t.Kind == model.List:
		return g.qualifyCodec("CheckList").Call(o.getAddress(), jen.Id("c"), g.buildFuncLiteral(checking, t.Elem, g.buildRequirementCheck(r, self, t.Elem, steps)))
	case len(steps) == 0:
		return g.buildValueCheck(r, o, t)
	case steps[0].Variant != nil:
		variant := steps[0].Variant.Type
		return g.buildIfVariant(o, variant, g.buildRequirementCheck(r, operand{code: jen.Id("v"), pointer: variant.Kind == model.Struct}, variant, steps[1:]))
	}
	field := steps[0].Field
	member := operand{code: o.selectMember(field.GoName)}
	content := member
	if field.IsPointer() {
		content = member.dereference()
	}
	check := g.buildRequirementCheck(r, content, field.Type, steps[1:])
	if field.Name != "" {
		check = wrapMemberCheck(field.Name, check)
	}
	if field.IsPointer() {
		return jen.If(member.getValue().Op("!=").Nil()).Block(check)
	}
	return check
}

func (g *generator) buildIfVariant(union operand, variant *model.Type, body jen.Code) jen.Code {
	value := union.getValue()
	if union.pointer {
		value = jen.Parens(value)
	}
	return jen.If(jen.List(jen.Id("v"), jen.Id("ok")).Op(":=").Add(value).Assert(g.renderVariantType(variant)), jen.Id("ok")).Block(body)
}

var stringCheckMethods = map[model.RequirementCheck]string{
	model.CheckAbsolutePath: "CheckAbsolutePath", model.CheckNonEmpty: "CheckNonEmpty", model.CheckOffered: "CheckOffered",
}

func (g *generator) buildValueCheck(r *model.Requirement, o operand, t *model.Type) jen.Code {
	switch {
	case t.Kind == model.Union:
		return g.buildIfVariant(o, t.FindVariantBySelection(model.Unrecognized).Type, checking.callMethod("ReportUnsupported", jen.Id("v").Dot(tagField)))
	case r.Check == model.CheckRecognized:
		return jen.If(jen.Op("!").Add(o.selectMember("Known").Call())).Block(checking.callMethod("ReportUnsupported", convertToString(o, t)))
	}
	return checking.callMethod(stringCheckMethods[r.Check], convertToString(o, t))
}

// buildRequirementTable returns the value of [acp.Method.Requirements] for m.
func (g *generator) buildRequirementTable(m *model.Method) jen.Code {
	var rows []jen.Code
	for _, r := range m.Requirements {
		var row keyedElements
		row.addElement("ID", jen.Lit(r.ID))
		row.addElement("Description", jen.Lit(r.Description))
		row.addElement("Example", buildStringLiteral(r.Example))
		if r.Policy {
			row.addElement("Policy", jen.True())
		}
		rows = append(rows, buildMultilineLiteral(row))
	}
	return jen.Index().Add(g.qualifyRuntime("Requirement"), buildMultilineLiteral(rows))
}
