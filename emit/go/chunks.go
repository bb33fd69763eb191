package emitgo

import (
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

// emitChunkCopier emits the hook NewChunkCopier, unless the protocol has no chunks.
func (g *generator) emitChunkCopier(hooks *keyedElements) {
	var body []jen.Code
	for _, path := range g.p.ListChunkPaths() {
		body = append(body, g.buildChunkMatch(path))
	}
	if body == nil {
		return
	}
	hooks.addElement("NewChunkCopier", jen.Id("newChunkCopier"))
	addDeclaration(g.getFile("chunks.go"), jen.Func().Id("newChunkCopier").Params(jen.Id("params").Any()).
		Params(jen.Func().Params(jen.String()).Any(), jen.Index().String()).Block(append(body, jen.Return(jen.Nil(), jen.Nil()))...))
}

func getOriginalVariable(depth int) *jen.Statement { return jen.Id("v" + strconv.Itoa(depth)) }
func getCopyVariable(depth int) *jen.Statement     { return jen.Id("c" + strconv.Itoa(depth)) }

// buildChunkMatch returns the copier if params has the variants of path, and no other
// member that a copy would share.
func (g *generator) buildChunkMatch(path []model.PathStep) jen.Code {
	statement := jen.Return(g.buildChunkCopier(path), jen.Index().String().ValuesFunc(func(names *jen.Group) {
		for _, step := range path {
			names.Lit(step.Field.Name)
		}
	}))
	for depth, step := range slices.Backward(path) {
		source, condition := jen.Id("params"), jen.Id("ok")
		if depth > 0 {
			source = getOriginalVariable(depth - 1).Dot(path[depth-1].Field.GoName)
		}
		for _, f := range step.Struct.Fields {
			if f != step.Field && !f.IsScalar() {
				condition.Op("&&").Add(getOriginalVariable(depth)).Dot(f.GoName).Op("==").Nil()
			}
		}
		condition.Op("&&").Add(getOriginalVariable(depth)).Dot(unknownField).Op("==").Nil()
		assertion := jen.List(getOriginalVariable(depth), jen.Id("ok")).Op(":=").Add(source).Assert(jen.Op("*").Add(g.renderType(step.Struct)))
		statement = jen.If(assertion, condition).Block(statement)
	}
	return statement
}

func (g *generator) buildChunkCopier(path []model.PathStep) jen.Code {
	var body []jen.Code
	value := jen.Id("text")
	if textType := path[len(path)-1].Field.Type; textType.GoName != "" {
		value = g.renderType(textType).Call(value)
	}
	for depth, step := range slices.Backward(path) {
		body = append(body, getCopyVariable(depth).Op(":=").Op("*").Add(getOriginalVariable(depth)))
		for _, f := range step.Struct.Fields {
			if member := getCopyVariable(depth).Dot(f.GoName); f == step.Field {
				body = append(body, member.Op("=").Add(value))
			} else if f.IsScalar() && f.IsPointer() {
				body = append(body, g.qualifyCodec("UnsharePointer").Call(jen.Op("&").Add(member)))
			}
		}
		value = jen.Op("&").Add(getCopyVariable(depth))
	}
	return jen.Func().Params(jen.Id("text").String()).Any().Block(append(body, jen.Return(value))...)
}
