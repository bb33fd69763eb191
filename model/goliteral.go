package model

import (
	"go/token"
	"go/types"
	"slices"
	"strconv"
)

// BuildGoLiteral returns a Go expression for v, of type v.Type.
func (v *Value) BuildGoLiteral() GoCode {
	t := v.Type
	if v.Param != "" {
		return newGoText(v.GetGoParamName())
	}
	text := v.JSON
	switch t.Kind {
	case Struct, List, Map:
		return slices.Concat(t.BuildGoType(), v.buildGoBody())
	case Raw:
		return t.BuildGoType().addArgument(newGoText(QuoteGoString(v.JSON)))
	case String:
		text = v.Text
	}
	if enumValue := t.FindEnumValue(text); enumValue != nil {
		return newGoBinding(enumValue.GoName)
	}
	if t.Kind == String {
		text = strconv.Quote(text)
	}
	return newGoText(text)
}

func (v *Value) buildGoBody() GoCode {
	var entries []GoCode
	if v.Type.IsUnrecognized() {
		entries = append(entries, newGoText(GoTagField+": "+strconv.Quote(v.Text)))
	}
	for _, m := range v.Members {
		entries = append(entries, m.Value.BuildGoFieldLiteral(m.Field).addPrefix(m.Field.GoName+": "))
	}
	for i, item := range v.Items {
		entry := item.BuildGoLiteralAs(v.Type.Elem)
		if v.Type.Elem.ResolveAliases().Kind == Struct && item.Param == "" {
			entry = item.buildGoBody()
		}
		if v.Type.Kind == Map {
			entry = entry.addPrefix(strconv.Quote(v.Keys[i]) + ": ")
		}
		entries = append(entries, entry)
	}
	if entries == nil {
		return newGoText("{}")
	}
	code, lineBreak := newGoText("{"), GoCode{{"\n", GoBreak}}
	if len(entries) == 1 && len(entries[0]) <= 2 { // a scalar, with an optional field name
		return slices.Concat(code, entries[0], newGoText("}"))
	}
	for _, entry := range entries {
		code = slices.Concat(code, lineBreak, entry, newGoText(","))
	}
	return slices.Concat(code, lineBreak, newGoText("}"))
}

// BuildGoLiteralAs returns v as a value of type t, which may be the enclosing union.
func (v *Value) BuildGoLiteralAs(t *Type) GoCode {
	switch t = t.ResolveAliases(); {
	case v.Param != "":
	case t.Kind == OrNull && t.Elem.HasNil():
		return v.BuildGoLiteralAs(t.Elem)
	case t.Kind == OrNull, t.Kind == Union && v.Type.Kind == Struct:
		return v.buildGoPointer()
	case t.Kind == Union:
		return v.buildGoConversion()
	}
	return v.BuildGoLiteral()
}

// BuildGoFieldLiteral returns v as the value of a member's Go field.
func (v *Value) BuildGoFieldLiteral(f *Field) GoCode {
	switch {
	case f.Patch:
		return newGoRuntime("Set").addTypeArgument(f.Type.BuildGoType()).addArgument(v.BuildGoLiteralAs(f.Type))
	case f.IsPointer():
		return v.buildGoPointer()
	}
	return v.BuildGoLiteralAs(f.Type)
}

func (v *Value) buildGoPointer() GoCode {
	if v.Type.Kind == Struct || v.Param != "" {
		return v.BuildGoLiteral().addPrefix("&")
	}
	return newGoText("new").addArgument(v.buildGoConversion())
}

// buildGoConversion converts a constant that would otherwise take another type.
func (v *Value) buildGoConversion() GoCode {
	t := v.Type
	isPlain := t.GoName == "" && (t.Kind == String || t.Kind == Boolean)
	if isPlain || t.HasNil() || t.Kind == String && t.FindEnumValue(v.Text) != nil {
		return v.BuildGoLiteral()
	}
	return t.BuildGoType().addArgument(v.BuildGoLiteral())
}

// GetGoParamName returns the name of the Go parameter that supplies v.
func (v *Value) GetGoParamName() string {
	if token.IsKeyword(v.Param) || types.Universe.Lookup(v.Param) != nil || v.Param == "acpjson" {
		return v.Param + "Value"
	}
	return v.Param
}

// QuoteGoString returns a string literal, in backquotes if the text needs no escapes.
func QuoteGoString(text string) string {
	if strconv.CanBackquote(text) && strconv.QuoteToASCII(text) == strconv.Quote(text) {
		return "`" + text + "`"
	}
	return strconv.QuoteToASCII(text)
}
