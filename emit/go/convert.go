package emitgo

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates"
)

// The losses that converters report if no rule specifies a loss code.
const (
	lossNoRule      = "no-rule"
	lossUnsupported = "unsupported"
	lossClear       = "clear-dropped"
	lossMeta        = "meta-dropped"
)

// converters writes package convert. The embedded generator holds the files.
type converters struct {
	*generator
	mapping *model.Mapping
	// versions holds the generator that names the types of each version.
	versions [3]*generator
	names    map[[2]*model.Type]string
	steps    map[string]jen.Code
}

// direction writes the conversions from one version to the other.
type direction struct {
	*converters
	from, to *generator
}

func (c *converters) newDirection(version int) direction {
	return direction{c, c.versions[3-version], c.versions[version]}
}

// EmitConverters returns the package that converts values between the versions.
func EmitConverters(m *model.Mapping, base string) (emit.Files, error) {
	c := &converters{
		generator: newGenerator(m.V2, base, "convert"),
		mapping:   m,
		versions:  [...]*generator{1: {p: m.V1, base: base}, 2: {p: m.V2, base: base}},
		names:     map[[2]*model.Type]string{},
		steps:     map[string]jen.Code{},
	}
	for _, conversion := range m.Conversions {
		name := conversion.From.GoName + "ToV" + strconv.Itoa(conversion.ToVersion)
		if m.FindCounterpart(conversion.From) != conversion.To {
			name += conversion.To.GoName
		}
		c.names[[2]*model.Type{conversion.From, conversion.To}] = name
	}
	for _, conversion := range m.Conversions {
		c.newDirection(conversion.ToVersion).declareConversion(conversion)
	}
	c.declareConverter(c.getFile("converter.go"))
	c.declareRoutes(c.getFile("routes.go"))
	c.declareDrafts(c.getFile("drafts.go"))
	files, err := c.renderFiles()
	if err != nil {
		return nil, err
	}
	template, err := CopyPackage(templates.Package{Directory: templates.Convert}, base)
	maps.Copy(files, template)
	return files, err
}

func buildLossConstant(code string) *jen.Statement { return jen.Id("Loss" + model.DeriveGoName(code)) }

func buildConverterCall(method string, args ...jen.Code) *jen.Statement {
	return jen.Id("cv").Dot(method).Call(args...)
}

func buildReportPointer() *jen.Statement { return jen.Op("&").Id("cv").Dot("Report") }

// buildLossReport reports the loss of an element under its rule, if it has one.
func buildLossReport(rule *model.Rule, element jen.Code) *jen.Statement {
	method, code := "Lose", lossNoRule
	if rule != nil {
		code = lossUnsupported
		if rule.Loss != nil {
			code = rule.Loss.Code
		}
		if rule.Action == model.Refuse {
			method = "Refuse"
		}
	}
	return buildConverterCall(method, buildLossConstant(code), element)
}

func (c *converters) declareConverter(f *jen.File) {
	addDeclaration(f, buildComment("Converter has a method for each type that both versions have.").Type().Id("Converter").Struct(
		jen.Id("Report"),
		buildComment("Steps implements the rules with action step. Set it to adapter.Steps(). While it is\nnil, a value that needs a step is lost, and Err is set.").Id("Steps").Id("Steps"),
	))
	addDeclaration(f, buildComment("Steps converts the parts that need more than a rule. Each step reports its own\nlosses, and returns false to drop its part.").
		Type().Id("Steps").InterfaceFunc(func(methods *jen.Group) {
		for _, name := range slices.Sorted(maps.Keys(c.steps)) {
			methods.Id(name).Add(c.steps[name])
		}
	}))
	addDeclaration(f, buildComment("The kinds of loss.").Const().DefsFunc(func(codes *jen.Group) {
		for _, loss := range c.mapping.Losses {
			codes.Add(buildComment(wrapText(loss.Doc))).Add(buildLossConstant(loss.Code)).Id("Code").Op("=").Lit(loss.Code)
		}
	}))
	addDeclaration(f, jen.Func().Params(jen.Id("cv").Op("*").Id("Converter")).Id("hasSteps").Params(jen.Id("element").String()).Bool().Block(
		jen.If(jen.Id("cv").Dot("Steps").Op("==").Nil()).Block(buildConverterCall("reportMissingSteps", jen.Id("element"))),
		jen.Return(jen.Id("cv").Dot("Steps").Op("!=").Nil()),
	))
}

// buildStepCall returns the call of a hand-written step, which it adds to the interface.
func (d direction) buildStepCall(rule *model.Rule, from, to *model.Type, in jen.Code) *jen.Statement {
	d.steps[rule.Target] = jen.Params(jen.Id("cv").Op("*").Id("Converter"), jen.Id("in").Add(d.from.renderType(from))).Params(d.to.renderType(to), jen.Bool())
	return jen.Id("cv").Dot("Steps").Dot(rule.Target).Call(jen.Id("cv"), in)
}

func (c *converters) declareRoutes(f *jen.File) {
	translator := jen.Func().Params(jen.Op("*").Id("Converter"), c.qualifyJSONPackage("Raw")).Params(c.qualifyJSONPackage("Raw"), jen.Error())
	addDeclaration(f, buildComment("Call identifies a method within one version. It is for generated code only.").Type().Id("Call").Struct(
		jen.Id("Method").String(),
		jen.List(jen.Id("ToAgent"), jen.Id("IsRequest")).Bool(),
	))
	addDeclaration(f, buildComment("Route describes the translation of a call that needs no state.\nIt is for generated code only.").Type().Id("Route").Struct(
		buildComment("Method is the name in the other version. It is empty if there is none, and\nLoss is then set.").Id("Method").String(),
		jen.Id("Loss").Id("Code"),
		buildComment("Params converts towards the receiver, and Result back. Either is nil for JSON\nthat passes unchanged.").List(jen.Id("Params"), jen.Id("Result")).Add(translator),
	))
	for version := 1; version <= 2; version++ {
		name := "RouteFromV" + strconv.Itoa(version)
		addDeclaration(f, buildComment(fmt.Sprintf("%s returns the route of a v%d call, if it has one.\nIt is for generated code only.", name, version)).
			Func().Id(name).Params(jen.Id("call").Id("Call")).Params(jen.Id("Route"), jen.Bool()).Block(
			jen.Switch(jen.Id("call")).Block(c.buildRouteCases(version)...),
			jen.Return(jen.Id("Route").Values(), jen.False()),
		))
	}
}

func (c *converters) buildRouteCases(version int) []jen.Code {
	var cases []jen.Code
	hasRoute := map[*model.Method]bool{}
	for _, pair := range c.mapping.Methods {
		from, to := pair.V1, pair.V2
		if version == 2 {
			from, to = to, from
		}
		if from == nil || pair.Stateful || hasRoute[from] || from.Side != model.Agent && from.Side != model.Client && pair.Loss == nil {
			continue
		}
		hasRoute[from] = true
		route := jen.Dict{jen.Id("Loss"): buildLossConstant(lossNoRule)}
		switch {
		case pair.Loss != nil:
			route = jen.Dict{jen.Id("Loss"): buildLossConstant(pair.Loss.Code)}
		case to != nil:
			route = jen.Dict{jen.Id("Method"): jen.Lit(to.Name)}
			c.newDirection(3-version).addRouteTranslator(route, "Params", from.Params, to.Params)
			if !from.IsNotification() {
				c.newDirection(version).addRouteTranslator(route, "Result", to.Result, from.Result)
			}
		}
		call := jen.Id("Call").Values(jen.Lit(from.Name), jen.Lit(from.Side != model.Client), jen.Lit(!from.IsNotification()))
		cases = append(cases, jen.Case(call).Block(jen.Return(jen.Id("Route").Values(route), jen.True())))
	}
	return cases
}

func (d direction) addRouteTranslator(route jen.Dict, field string, from, to *model.Type) {
	from, to = from.ResolveAliases(), to.ResolveAliases()
	name, ok := d.names[[2]*model.Type{from, to}]
	if !ok || from.Kind != model.Struct && from.Kind != model.Union {
		return
	}
	decode := jen.Id("Decode").Types(d.from.renderType(from)).Call(buildReportPointer(), jen.Id("data"))
	if from.Kind == model.Union {
		decode = d.from.qualifyUnmarshalFunc(from).Call(jen.Id("data"))
	}
	route[jen.Id(field)] = jen.Func().Params(jen.Id("cv").Op("*").Id("Converter"), jen.Id("data").Add(d.qualifyJSONPackage("Raw"))).Params(d.qualifyJSONPackage("Raw"), jen.Error()).Block(
		jen.List(jen.Id("in"), jen.Err()).Op(":=").Add(decode),
		jen.Return(jen.Id("convertAndEncodeValue").Call(buildReportPointer(), jen.Id("in"), jen.Err(), jen.Id("cv").Dot(name))),
	)
}

func (g *generator) qualifyUnmarshalFunc(union *model.Type) *jen.Statement {
	return jen.Qual(path.Join(g.base, g.p.GetPackageName()), "Unmarshal"+union.GoName)
}
