package emitgo

import (
	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

// renderCode qualifies the names in code, and puts it on one line.
func (g *generator) renderCode(code model.GoCode) *jen.Statement {
	statement := new(jen.Statement)
	for _, piece := range code {
		switch piece.Role {
		case model.GoText:
			statement.Id(piece.Text)
		case model.GoBinding:
			statement.Add(g.qualifyBinding(piece.Text))
		case model.GoRuntime:
			statement.Add(g.qualifyJSONPackage(piece.Text))
		}
	}
	return statement
}

// renderLiteral returns a Go expression for v, which for a variant has the dynamic type of its union.
func (g *generator) renderLiteral(v *model.Value) *jen.Statement {
	return g.renderCode(v.BuildGoLiteral())
}

// renderLiteralAs returns v as a value of type t, which may be the enclosing union.
func (g *generator) renderLiteralAs(t *model.Type, v *model.Value) *jen.Statement {
	return g.renderCode(v.BuildGoLiteralAs(t))
}

func (g *generator) renderFieldLiteral(f *model.Field, v *model.Value) *jen.Statement {
	return g.renderCode(v.BuildGoFieldLiteral(f))
}

func (g *generator) emitConstructor(f *jen.File, c *model.Constructor) {
	var params []jen.Code
	for _, param := range c.Params {
		params = append(params, jen.Id(param.GetGoParamName()).Add(g.renderType(param.Type)))
	}
	result, value := g.renderType(c.Type), g.renderLiteralAs(c.Type, c.Value)
	if c.Type.ResolveAliases().Kind == model.Struct && !c.ByValue {
		result, value = jen.Op("*").Add(result), jen.Op("&").Add(value)
	}
	addDeclaration(f, buildComment(wrapText(c.GoName+" "+c.Doc)).Func().Id(c.GoName).Params(params...).Add(result).Block(jen.Return(value)))
}
