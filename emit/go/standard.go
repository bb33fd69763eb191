package emitgo

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

const (
	jsontextPath     = "encoding/json/jsontext"
	jsonV2Path       = "encoding/json/v2"
	unmarshalersFunc = "Unmarshalers"
)

// emitStandardMethods writes Validate and the methods that the standard library calls.
func (g *generator) emitStandardMethods(f *jen.File, t *model.Type) {
	f.ImportName(jsontextPath, "jsontext")
	v, data, encoder, decoder := jen.Id("v"), jen.Id("data"), jen.Id("encoder"), jen.Id("decoder")
	byValue, byPointer, address := jen.Id(t.GoName), jen.Op("*").Id(t.GoName), jen.Op("&").Add(v)
	emitMethod := func(doc string, receiver, signature, result jen.Code) {
		addDeclaration(f, buildComment(doc).Func().Params(jen.Add(v, receiver)).Add(signature, buildOneLineBlock(jen.Return(result))))
	}
	emitMethod("MarshalJSON implements [encoding/json.Marshaler].",
		byValue, jen.Id("MarshalJSON").Params().Params(jen.Index().Byte(), jen.Error()), g.qualifyJSONPackage("Marshal").Call(address))
	emitMethod("MarshalJSONTo implements [encoding/json/v2.MarshalerTo].",
		byPointer, jen.Id("MarshalJSONTo").Params(jen.Add(encoder).Op("*").Qual(jsontextPath, "Encoder")).Error(), g.qualifyCodec("MarshalJSONTo").Call(encoder, v))
	unmarshalDoc, unmarshal := "UnmarshalJSON implements [encoding/json.Unmarshaler].", jen.Id("UnmarshalJSON").Params(jen.Add(data).Index().Byte()).Error()
	if t.Kind == model.Raw { // null is a valid raw value, so decoding it is not a no-op
		emitMethod(unmarshalDoc, byPointer, unmarshal, g.qualifyJSONPackage("Unmarshal").Call(data, v, jen.Nil()))
	} else {
		emitMethod(unmarshalDoc, byPointer, unmarshal, g.qualifyCodec("UnmarshalJSON").Call(data, v))
		emitMethod("UnmarshalJSONFrom implements [encoding/json/v2.UnmarshalerFrom].",
			byPointer, jen.Id("UnmarshalJSONFrom").Params(jen.Add(decoder).Op("*").Qual(jsontextPath, "Decoder")).Error(), g.qualifyCodec("UnmarshalJSONFrom").Call(decoder, v))
	}
	if t.Kind == model.Struct && !hasStringField(t) {
		emitMethod("String returns v as JSON.", byValue, jen.Id("String").Params().String(), g.qualifyCodec("FormatValue").Call(address))
	}
	emitMethod("Validate checks the constraints of the schema that decoding does not enforce.",
		g.renderVariantType(t), jen.Id("Validate").Params().Error(), g.qualifyCodec("Validate").Call(jen.Add(v).Dot("check")))
}

func hasStringField(t *model.Type) bool {
	return slices.ContainsFunc(t.ListAllFields(), func(f *model.Field) bool { return f.GoName == "String" })
}

// emitUnmarshalers writes the function that lets encoding/json/v2 decode the unions.
func (g *generator) emitUnmarshalers() {
	var unmarshalers []jen.Code
	for _, t := range g.p.Types {
		if t.Kind == model.Union && !t.IsPart() {
			unmarshalers = append(unmarshalers, jen.Line().Add(g.qualifyCodec("NewUnmarshaler")).Call(jen.Id("read"+t.GoName)))
		}
	}
	if unmarshalers == nil {
		return
	}
	f := g.getFile("unmarshalers.go")
	f.ImportName(jsonV2Path, "json")
	cacheVariable, resultType := jen.Id("unmarshalers"), jen.Op("*").Qual(jsonV2Path, "Unmarshalers")
	addDeclaration(f, buildComment("unmarshalers has no initializer, so that only a program that uses it links it.").
		Var().Add(cacheVariable).Struct(jen.Id("once").Qual("sync", "Once"), jen.Id("value").Add(resultType)))
	initialization := jen.Add(cacheVariable).Dot("value").Op("=").Qual(jsonV2Path, "JoinUnmarshalers").Call(append(unmarshalers, jen.Line())...)
	doc := wrapText(unmarshalersFunc + " lets encoding/json/v2 decode the unions of this package where they are fields or items of your own types. Pass it to [json.WithUnmarshalers].")
	addDeclaration(f, buildComment(doc).Func().Id(unmarshalersFunc).Params().Add(resultType).Block(
		jen.Add(cacheVariable).Dot("once").Dot("Do").Call(jen.Func().Params().Block(initialization)),
		jen.Return(jen.Add(cacheVariable).Dot("value")),
	))
}
