package emitgo

import (
	"path"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

// pass is one of the three traversals of a value. Each consists of functions with
// the signature func(*T, *Reader), so that lists, maps and pointers compose.
type pass struct {
	verb   string // the prefix of the function names in acpcodec
	method string
	arg    string
	state  string
}

var (
	reading  = pass{verb: "Read", method: "DecodeJSON", arg: "r", state: "Reader"}
	writing  = pass{verb: "Write", method: "EncodeJSON", arg: "w", state: "Writer"}
	checking = pass{verb: "Check", method: "check", arg: "c", state: "Checker"}
)

// qualifyCodec refers to a declaration in package acpcodec.
func (g *generator) qualifyCodec(name string) *jen.Statement {
	return jen.Qual(path.Join(g.base, "acpcodec"), name)
}

func (g *generator) renderPassParam(p pass) *jen.Statement {
	return jen.Id(p.arg).Op("*").Add(g.qualifyCodec(p.state))
}

// callMethod calls a method of the pass's state, such as r.Null().
func (p pass) callMethod(method string, args ...jen.Code) *jen.Statement {
	return jen.Id(p.arg).Dot(method).Call(args...)
}

// operand is a variable, or a pointer to one.
type operand struct {
	code           jen.Code
	pointer        bool
	isDereferenced bool // code begins with *, so a selector needs parentheses
}

var self = operand{code: jen.Id("v"), pointer: true}

func selectField(f *model.Field) operand { return operand{code: jen.Id("v").Dot(f.GoName)} }

// dereference treats the variable as the pointer that it holds.
func (o operand) dereference() operand {
	return operand{code: o.getValue(), pointer: true, isDereferenced: o.pointer}
}

func (o operand) selectMember(name string) *jen.Statement {
	if o.isDereferenced {
		return jen.Parens(o.code).Dot(name)
	}
	return jen.Add(o.code).Dot(name)
}

func (o operand) getAddress() *jen.Statement {
	if o.pointer {
		return jen.Add(o.code)
	}
	return jen.Op("&").Add(o.code)
}

func (o operand) getValue() *jen.Statement {
	if o.pointer {
		return jen.Op("*").Add(o.code)
	}
	return jen.Add(o.code)
}

var scalarCodecs = map[model.Kind]string{
	model.String: "String", model.Integer: "Int", model.Number: "Float", model.Boolean: "Bool", model.Raw: "Raw",
}

// hasCodecMethods reports whether t has EncodeJSON, DecodeJSON and check methods.
func hasCodecMethods(t *model.Type) bool {
	isComposite := t.Kind == model.Struct || t.Kind == model.List || t.Kind == model.Map
	return t.GoName != "" && (isComposite || t.Variant != nil)
}

// findNamedFunc returns the function for a pass over t, or nil if it needs a function literal.
func (g *generator) findNamedFunc(p pass, t *model.Type) *jen.Statement {
	switch {
	case hasCodecMethods(t):
		return jen.Parens(jen.Op("*").Add(g.renderType(t))).Dot(p.method)
	case t.Kind == model.Union && p == reading:
		return jen.Id("read" + t.GoName)
	case t.Kind == model.Union && p == writing:
		return g.qualifyCodec("WriteUnion")
	case p == checking:
		return nil
	case t.IsFreeForm():
		return g.qualifyCodec(p.verb + "Object")
	case p == reading && t.Kind == model.String && t.GoName != "":
		return g.qualifyCodec("ReadName")
	case scalarCodecs[t.Kind] != "":
		return g.qualifyCodec(p.verb + scalarCodecs[t.Kind])
	}
	return nil
}

// buildFuncValue returns a function value for a pass over t.
func (g *generator) buildFuncValue(p pass, t *model.Type) *jen.Statement {
	if namedFunc := g.findNamedFunc(p, t.ResolveAliases()); namedFunc != nil {
		return namedFunc
	}
	return g.buildFuncLiteral(p, t, g.applyPass(p, t, self))
}

func (g *generator) buildFuncLiteral(p pass, t *model.Type, body jen.Code) *jen.Statement {
	return jen.Func().Params(jen.Id("v").Op("*").Add(g.renderType(t)), g.renderPassParam(p)).Block(body)
}

// applyPass returns the statement for a pass over a value of type t.
func (g *generator) applyPass(p pass, t *model.Type, o operand) *jen.Statement {
	t = t.ResolveAliases()
	if hasCodecMethods(t) {
		return o.selectMember(p.method).Call(jen.Id(p.arg))
	}
	if namedFunc := g.findNamedFunc(p, t); namedFunc != nil {
		return namedFunc.Call(o.getAddress(), jen.Id(p.arg))
	}
	return g.expandPass(p, t, o)
}

// expandPass is applyPass without the type's own methods, whose body it provides.
func (g *generator) expandPass(p pass, t *model.Type, o operand) *jen.Statement {
	switch {
	case p == checking:
		return g.checkValue(t, o)
	case t.Kind == model.OrNull && p == reading:
		return jen.If(jen.Op("!").Add(p.callMethod("ReadNull"))).Block(g.buildValueRead(t.Elem, o, !t.Elem.HasNil(), false))
	case t.Kind == model.OrNull:
		return g.writeValueOrNull(t.Elem, o)
	case t.Kind == model.List:
		return g.qualifyCodec(p.verb+"List").Call(o.getAddress(), jen.Id(p.arg), g.buildFuncValue(p, t.Elem))
	case t.Kind == model.Map:
		return g.qualifyCodec(p.verb+"Map").Call(o.getAddress(), jen.Id(p.arg), g.buildFuncValue(p, t.Elem))
	}
	return g.qualifyCodec(p.verb+scalarCodecs[t.Kind]).Call(o.getAddress(), jen.Id(p.arg))
}

// emitCodec writes the functions that decode, encode and validate t.
func (g *generator) emitCodec(t *model.Type) {
	if t.Kind != model.Union && !hasCodecMethods(t) {
		return
	}
	f := g.getFile(t.Group.Name + "_json.go")
	switch t.Kind {
	case model.Union:
		g.emitUnionCodec(f, t)
		return
	case model.Struct:
		g.emitStructDecoder(f, t)
		g.emitStructEncoder(f, t)
		g.emitStructChecker(f, t)
	default:
		addDeclaration(f, g.buildPassMethod(t, reading.method, reading, g.expandPass(reading, t, self)))
		addDeclaration(f, g.buildPassMethod(t, writing.method, writing, g.expandPass(writing, t, operand{code: jen.Id("v")})))
		addDeclaration(f, g.buildPassMethod(t, checking.method, checking, g.expandPass(checking, t, operand{code: jen.Id("v")})))
	}
	if !t.IsPart() {
		g.emitStandardMethods(f, t)
	}
}

var methodDocs = map[string]string{
	reading.method: "DecodeJSON implements [acpjson.Decoder].",
	writing.method: "EncodeJSON implements [acpjson.Encoder].",
}

func (g *generator) buildPassMethod(t *model.Type, name string, p pass, body ...jen.Code) *jen.Statement {
	receiverType := g.renderVariantType(t)
	if p == reading {
		receiverType = jen.Op("*").Add(g.renderType(t))
	}
	return buildComment(methodDocs[name]).Func().Params(jen.Id("v").Add(receiverType)).Id(name).Params(g.renderPassParam(p)).Block(body...)
}

// hasMemberMethods reports whether a struct's members are also read and written
// without the enclosing braces: by a union, or by a variant that converts to it.
func (g *generator) hasMemberMethods(t *model.Type) bool { return t.Variant != nil || g.bases[t] }

// callBaseMethod calls a method of the definition that a variant converts to.
func (g *generator) callBaseMethod(t *model.Type, method string, p pass) *jen.Statement {
	return jen.Parens(jen.Op("*").Add(g.renderType(t.Base))).Call(jen.Id("v")).Dot(method).Call(jen.Id(p.arg))
}
