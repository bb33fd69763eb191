package emitgo

import (
	"math"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

func (g *generator) emitStructChecker(f *jen.File, t *model.Type) {
	if t.Base != nil {
		addDeclaration(f, g.buildPassMethod(t, checking.method, checking, g.callBaseMethod(t, checking.method, checking)))
		return
	}
	var body []jen.Code
	if t.KeepsUnknownMembers() && (t.Union != nil || t.Closed || t.Forbidden != nil) {
		body = append(body, checking.callMethod("SetUnknownMembers", jen.Id("v").Dot(unknownField)))
	}
	if t.IsUnrecognized() {
		body = append(body, checkUnrecognizedTag(t.Variant.Union))
	}
	for _, field := range t.Fields {
		if needsCheck(field.Type) {
			body = append(body, g.checkField(field))
		}
	}
	if t.Union != nil {
		body = append(body, checkUnion(t.Union.Type, selectField(t.Union), t.Union.Required))
	}
	if t.Closed {
		body = append(body, checking.callMethod("ForbidUnknownMembers"))
	}
	for _, name := range t.Forbidden {
		body = append(body, checking.callMethod("ForbidMembers", jen.Lit(name)))
	}
	for _, condition := range t.Conditions {
		body = append(body, g.checkCondition(condition))
	}
	if g.findConstrainedMethod(t) != nil {
		body = append(body, jen.Id("v").Dot(requirementsMethod).Call(jen.Id("c")))
	}
	addDeclaration(f, g.buildPassMethod(t, checking.method, checking, body...))
}

func wrapMemberCheck(name string, check jen.Code) *jen.Statement {
	return joinStatements(checking.callMethod("EnterMember", jen.Lit(name)), check, checking.callMethod("LeaveMember"))
}

func checkUnion(t *model.Type, o operand, required bool) *jen.Statement {
	check := jen.If(o.getValue().Op("!=").Nil()).Block(o.dereference().selectMember(checking.method).Call(jen.Id("c")))
	if required {
		check.Else().Block(checking.callMethod("ReportNilUnion", jen.Lit(t.GoName)))
	}
	return check
}

func checkUnrecognizedTag(union *model.Type) *jen.Statement {
	tag := jen.Id("v").Dot(tagField)
	if !union.Open {
		return wrapMemberCheck(union.Tag, checking.callMethod("ReportUnlistedValue", tag))
	}
	var knownTags []jen.Code
	for _, v := range union.Variants {
		if v.Selection == model.ByTag {
			knownTags = append(knownTags, jen.Lit(v.Label))
		}
	}
	if knownTags == nil {
		return jen.Null()
	}
	return jen.Switch(tag).Block(jen.Case(knownTags...).Block(
		checking.callMethod("ReportMemberError", jen.Lit(union.Tag), jen.Lit("a known tag requires its own variant type")),
	))
}

func (g *generator) checkField(f *model.Field) *jen.Statement {
	switch {
	case f.Patch:
		getStatement := jen.List(jen.Id("value"), jen.Id("ok")).Op(":=").Add(selectField(f).selectMember("Get").Call())
		return jen.If(getStatement, jen.Id("ok")).Block(wrapMemberCheck(f.Name, g.applyPass(checking, f.Type, operand{code: jen.Id("value")})))
	case f.MayBeNil() && f.Type.ResolveAliases().Kind == model.Union:
		return wrapMemberCheck(f.Name, checkUnion(f.Type, selectField(f), false))
	case f.MayBeNil():
		return jen.If(buildPresenceTest(f)).Block(wrapMemberCheck(f.Name, g.applyPass(checking, f.Type, selectFieldValue(f))))
	}
	return wrapMemberCheck(f.Name, g.applyPass(checking, f.Type, selectField(f)))
}

func (g *generator) checkCondition(c model.Condition) *jen.Statement {
	var tests, checks []jen.Code
	reason := "required when " + c.If.Name + " is present"
	if !c.If.Required || c.If.Nullable {
		tests = append(tests, buildPresenceTest(c.If))
	}
	if c.Equals != nil && !c.If.Patch {
		tests = append(tests, selectFieldValue(c.If).getValue().Op("==").Add(g.renderLiteral(c.Equals)))
		reason = "required when " + c.If.Name + " is " + c.Equals.JSON
	}
	for _, requiredMember := range c.Then {
		buildErrorReport := func(reason string) jen.Code {
			return checking.callMethod("ReportMemberError", jen.Lit(requiredMember.Field.Name), jen.Lit(reason))
		}
		if requiredMember.Variant != nil && !requiredMember.Field.Patch {
			assertion := jen.List(jen.Id("_"), jen.Id("ok")).Op(":=").Add(selectField(requiredMember.Field).getValue()).Assert(g.renderVariantType(requiredMember.Variant.Type))
			checks = append(checks, jen.If(assertion, jen.Op("!").Id("ok")).Block(buildErrorReport(requiredMember.Variant.Type.GoName+" is "+reason)))
		} else if !requiredMember.Field.Required {
			checks = append(checks, jen.If(buildAbsenceTest(requiredMember.Field)).Block(buildErrorReport(reason)))
		}
	}
	if tests == nil || checks == nil {
		return joinStatements(checks...)
	}
	return jen.If(joinOperands("&&", tests)).Block(checks...)
}

func buildAbsenceTest(f *model.Field) *jen.Statement {
	switch {
	case f.Patch:
		return selectField(f).selectMember("IsZero").Call()
	case f.Type.ResolveAliases().Kind == model.Raw:
		return jen.Len(selectField(f).getValue()).Op("==").Lit(0)
	}
	return selectField(f).getValue().Op("==").Nil()
}

var formatChecks = map[string]string{"uri": "CheckURI", "date-time": "CheckDateTime"}

// needsCheck reports whether a value of t can violate the schema.
func needsCheck(t *model.Type) bool {
	t = t.ResolveAliases()
	switch {
	case t.Kind == model.Union || hasCodecMethods(t):
		return true
	case t.Elem != nil && needsCheck(t.Elem):
		return true
	}
	minimum, maximum := getEffectiveBounds(t)
	return minimum != nil || maximum != nil || t.Limits.Base64 || t.Limits.Pattern != "" || formatChecks[t.Format] != "" || t.Values != nil && !t.Open
}

// getEffectiveBounds returns the bounds that t's Go type does not enforce.
func getEffectiveBounds(t *model.Type) (minimum, maximum *float64) {
	typeMinimum, typeMaximum := 0.0, math.Inf(1)
	switch t.Kind {
	case model.Number:
		typeMinimum = math.Inf(-1)
	case model.Integer:
		bitCount, _ := strconv.Atoi(strings.TrimLeft(t.Format, "uint"))
		if typeMaximum = math.Ldexp(1, bitCount) - 1; t.Format[0] != 'u' {
			typeMinimum, typeMaximum = -math.Ldexp(1, bitCount-1), math.Ldexp(1, bitCount-1)-1
		}
	}
	if t.Limits.Min != nil && *t.Limits.Min > typeMinimum {
		minimum = t.Limits.Min
	}
	if t.Limits.Max != nil && *t.Limits.Max < typeMaximum {
		maximum = t.Limits.Max
	}
	return minimum, maximum
}

// checkValue checks a scalar, list or map.
func (g *generator) checkValue(t *model.Type, o operand) *jen.Statement {
	if t.Kind == model.OrNull {
		content := o
		if !t.Elem.HasNil() {
			content = o.dereference()
		}
		return jen.If(o.getValue().Op("!=").Nil()).Block(g.applyPass(checking, t.Elem, content))
	}
	if t.Kind == model.Union {
		return checkUnion(t, o, true)
	}
	text := o.getValue()
	if t.GoName != "" {
		text = jen.String().Call(o.getValue())
	}
	checks := g.checkBounds(t, o, text)
	if name := formatChecks[t.Format]; name != "" {
		checks = append(checks, checking.callMethod(name, text))
	}
	if t.Limits.Base64 {
		checks = append(checks, checking.callMethod("CheckBase64", text))
	}
	if pattern := t.Limits.Pattern; pattern != "" {
		match := jen.List(jen.Id("ok"), jen.Id("_")).Op(":=").Qual("regexp", "MatchString").Call(buildStringLiteral(pattern), text)
		checks = append(checks, jen.If(match, jen.Op("!").Id("ok")).Block(checking.callMethod("ReportError", jen.Lit("must match "+pattern))))
	}
	if t.Values != nil && !t.Open {
		if t.Kind == model.Integer {
			text = jen.Qual("fmt", "Sprint").Call(o.getValue())
		}
		checks = append(checks, jen.If(jen.Op("!").Add(o.selectMember("Known").Call())).Block(checking.callMethod("ReportUnlistedValue", text)))
	}
	if t.Elem != nil && needsCheck(t.Elem) {
		helperName := map[model.Kind]string{model.List: "CheckList", model.Map: "CheckMap"}[t.Kind]
		checks = append(checks, g.qualifyCodec(helperName).Call(o.getAddress(), jen.Id("c"), g.buildFuncValue(checking, t.Elem)))
	}
	return joinStatements(checks...)
}

func (g *generator) checkBounds(t *model.Type, o operand, text jen.Code) []jen.Code {
	label, quantity := "value", o.getValue()
	switch t.Kind {
	case model.String:
		label, quantity = "length", g.qualifyCodec("CountCodePoints").Call(text)
	case model.List:
		label, quantity = "number of items", jen.Len(o.getValue())
	}
	var checks []jen.Code
	minimum, maximum := getEffectiveBounds(t)
	for i, bound := range []*float64{minimum, maximum} {
		if bound != nil {
			limit := jen.Id(strconv.FormatFloat(*bound, 'g', -1, 64))
			checks = append(checks, checking.callMethod([]string{"CheckMinimum", "CheckMaximum"}[i], jen.Lit(label), jen.Float64().Call(quantity), limit))
		}
	}
	return checks
}
