package emitgo

import (
	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

// addDeclaration appends a declaration, and a blank line after it.
func addDeclaration(f *jen.File, declaration ...jen.Code) { f.Add(declaration...).Line() }

// joinStatements puts each piece of code on its own line.
func joinStatements(code ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Separator: ";"}, code...)
}

// buildOneLineBlock is a block that gofmt keeps on the line of its function.
func buildOneLineBlock(statement jen.Code) *jen.Statement { return jen.Op("{").Add(statement).Op("}") }

// joinOperands puts an operator between operands.
func joinOperands(operator string, operands []jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Separator: " " + operator + " "}, operands...)
}

// buildMultilineLiteral is the body of a composite literal, with one item on each line.
func buildMultilineLiteral(items []jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, items...)
}

// keyedElements is the members of a composite literal, one on each line.
type keyedElements []jen.Code

func (k *keyedElements) addElement(name string, value jen.Code) {
	*k = append(*k, jen.Id(name).Op(":").Add(value))
}

// buildStringLiteral prefers the raw form, in which JSON is easier to read.
func buildStringLiteral(text string) *jen.Statement { return jen.Id(model.QuoteGoString(text)) }

func buildFieldSelector(parent jen.Code, f *model.Field) *jen.Statement {
	return jen.Add(parent).Dot(f.GoName)
}
