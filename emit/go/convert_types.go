package emitgo

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

func (d direction) declareConversion(c *model.Conversion) {
	var body []jen.Code
	switch {
	case c.Wrap != nil:
		body = d.buildVariantReturn(c.From, c.Wrap.Type, jen.Id("in"))
	case c.From.Kind == model.Struct:
		body = d.convertStruct(c)
	case c.From.Kind == model.Union:
		body = d.convertUnion(c)
	default:
		body = d.convertEnum(c)
	}
	name := d.names[[2]*model.Type{c.From, c.To}]
	doc := fmt.Sprintf("%s converts [%s.%s] to [%s.%s].", name, d.from.p.GetPackageName(), c.From.GoName, d.to.p.GetPackageName(), c.To.GoName)
	addDeclaration(d.getFile(c.From.Group.Name+"_convert.go"), buildComment(wrapText(doc)).Func().Params(jen.Id("cv").Op("*").Id("Converter")).Id(name).
		Params(jen.Id("in").Add(d.from.renderType(c.From))).Params(jen.Id("out").Add(d.to.renderType(c.To)), jen.Id("ok").Bool()).Block(body...))
}

func buildFailureReturn() *jen.Statement { return jen.Return(jen.Id("out"), jen.False()) }

// valueConversion is a conversion as the header of an if statement, with its result in x.
type valueConversion struct {
	value      jen.Code // the result itself, where the conversion cannot fail
	call       jen.Code // in init, if the conversion returns a success flag
	init       jen.Code
	conditions []jen.Code
}

func newFallibleConversion(call jen.Code) valueConversion {
	return valueConversion{call: call, init: jen.List(jen.Id("x"), jen.Id("ok")).Op(":=").Add(call), conditions: []jen.Code{jen.Id("ok")}}
}

// addCondition adds a condition on x.
func (a valueConversion) addCondition(condition jen.Code) valueConversion {
	if a.init == nil {
		a.init = jen.Id("x").Op(":=").Add(a.value)
	}
	a.conditions = append(a.conditions, condition)
	return a
}

// buildStatement returns the statement that uses the result. elseBranch may be nil.
func (a valueConversion) buildStatement(useResult func(x jen.Code) jen.Code, elseBranch jen.Code) *jen.Statement {
	if a.init == nil {
		return jen.Add(useResult(a.value))
	}
	code := jen.If(a.init, joinOperands("&&", a.conditions)).Block(useResult(jen.Id("x")))
	if elseBranch != nil {
		code.Else().Block(elseBranch)
	}
	return code
}

// buildReturn is like buildStatement for a body that ends with the conversion.
func (a valueConversion) buildReturn(buildResult func(x jen.Code) jen.Code) []jen.Code {
	code := []jen.Code{a.buildStatement(func(x jen.Code) jen.Code { return jen.Return(buildResult(x), jen.True()) }, nil)}
	if a.init != nil {
		code = append(code, buildFailureReturn())
	}
	return code
}

func (d direction) convertValue(element string, from, to *model.Type, in jen.Code) valueConversion {
	from, to = from.ResolveAliases(), to.ResolveAliases()
	if name, ok := d.names[[2]*model.Type{from, to}]; ok {
		return newFallibleConversion(buildConverterCall(name, in))
	}
	buildCast := func(value jen.Code) valueConversion {
		if from.GoName == "" && to.GoName == "" && from.Kind == to.Kind || to.Kind == model.Raw && from.Variant == nil && to.Variant == nil {
			return valueConversion{value: value}
		}
		return valueConversion{value: d.to.renderType(to).Call(value)}
	}
	conversion := buildCast(in)
	switch {
	case from.Kind == model.Union:
		conversion = newFallibleConversion(jen.Id("encodeRaw").Call(buildReportPointer(), jen.Lit(element), in))
	case to.Kind == model.Union:
		conversion = newFallibleConversion(jen.Id("decodeRaw").Call(buildReportPointer(), jen.Lit(element), in, d.to.qualifyUnmarshalFunc(to)))
	case to.Kind == model.Integer && from.Format != to.Format:
		conversion = newFallibleConversion(jen.Id("convertInteger").Types(d.to.renderType(to)).Call(buildReportPointer(), jen.Lit(element), in))
	case to.Elem != nil && !hasSameGoType(from.Elem, to.Elem):
		helperName := map[model.Kind]string{model.List: "convertItems", model.Map: "convertMapValues"}[to.Kind]
		conversion = buildCast(jen.Id(helperName).Call(in, d.buildItemFunc(element, from.Elem, to.Elem)))
	}
	return d.addConstraints(conversion, element, to)
}

// hasSameGoType reports whether items need neither a conversion nor a check.
func hasSameGoType(from, to *model.Type) bool {
	from, to = from.ResolveAliases(), to.ResolveAliases()
	if from.Kind == model.Raw && to.Kind == model.Raw {
		return true
	}
	return from.GoName == "" && to.GoName == "" && from.Kind == to.Kind && from.Elem == nil && from.Format == to.Format && !needsCheck(to)
}

func (d direction) buildItemFunc(element string, from, to *model.Type) jen.Code {
	if name, ok := d.names[[2]*model.Type{from.ResolveAliases(), to.ResolveAliases()}]; ok {
		return jen.Id("cv").Dot(name)
	}
	body := d.convertValue(element, from, to, jen.Id("in")).buildReturn(func(x jen.Code) jen.Code { return x })
	return jen.Func().Params(jen.Id("in").Add(d.from.renderType(from))).Params(jen.Id("out").Add(d.to.renderType(to)), jen.Id("ok").Bool()).Block(body...)
}

// addConstraints adds the limits of the target, whose items have been checked already.
func (d direction) addConstraints(conversion valueConversion, element string, to *model.Type) valueConversion {
	constraints := model.Type{Kind: to.Kind, Format: to.Format, Limits: to.Limits, Values: to.Values, Open: to.Open}
	if to.Kind == model.Union || to.Kind == model.Struct || !needsCheck(&constraints) {
		return conversion
	}
	constraints.GoName = to.GoName
	check := jen.Func().Params(d.renderPassParam(checking)).Block(d.to.checkValue(&constraints, operand{code: jen.Id("x")}))
	validityTest := buildConverterCall("validateValue", jen.Lit(element), check)
	if to.Kind == model.List {
		// Omitting the list would remove the restriction that it states.
		validityTest = jen.Parens(validityTest.Op("||").Add(buildConverterCall("recordFailure", jen.Lit(element))))
	}
	return conversion.addCondition(validityTest)
}
