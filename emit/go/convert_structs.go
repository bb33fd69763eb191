package emitgo

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

func (d direction) convertStruct(c *model.Conversion) []jen.Code {
	var body []jen.Code
	if c.From.IsUnrecognized() && c.To.IsUnrecognized() {
		body = append(body, jen.Id("out").Dot(tagField).Op("=").Id("in").Dot(tagField))
	}
	for _, m := range c.Members {
		if m.From == nil && m.Fill == nil {
			return []jen.Code{buildConverterCall("Refuse", buildLossConstant(lossUnsupported), jen.Lit(m.To.ID)), buildFailureReturn()}
		}
		body = append(body, d.convertMember(m))
	}
	if c.From.KeepsUnknownMembers() && c.To.KeepsUnknownMembers() {
		members := jen.Id("in").Dot(unknownField)
		args := []jen.Code{jen.Lit(c.From.ID), members}
		sourceNames := listMemberNames(c.From)
		for _, name := range listMemberNames(c.To) {
			if !slices.Contains(sourceNames, name) {
				args = append(args, jen.Lit(name))
			}
		}
		if len(args) > 2 {
			members = buildConverterCall("filterUnknownMembers", args...)
		}
		body = append(body, jen.Id("out").Dot(unknownField).Op("=").Add(members))
	}
	return append(body, jen.Return(jen.Id("out"), jen.True()))
}

// listMemberNames lists the member names that t's object defines, except tags.
func listMemberNames(t *model.Type) []string {
	names := slices.Clone(t.Forbidden)
	for _, f := range t.Fields {
		names = append(names, f.Name)
	}
	if t.Union != nil {
		for _, v := range t.Union.Type.Variants {
			names = append(names, listMemberNames(v.Type)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (d direction) convertMember(m model.MemberMap) jen.Code {
	var target *jen.Statement
	if m.To != nil {
		target = jen.Id("out").Dot(m.To.GoName)
	}
	if m.From == nil {
		return jen.Add(target).Op("=").Add(d.to.renderFieldLiteral(m.To, m.Fill))
	}
	source, id := jen.Id("in").Dot(m.From.GoName), jen.Lit(m.From.ID)
	switch {
	case m.To == nil:
		return buildMemberDrop(m, source)
	case model.IsFlagAndMarker(m.From, m.To):
		return buildPresenceCheck(m.From, source, jen.Add(target).Op("=").New(d.to.renderType(m.To.Type)))
	case model.IsFlagAndMarker(m.To, m.From):
		return d.convertMarkerToFlag(m, source, target)
	case m.From.Patch:
		onNull := buildConverterCall("Lose", buildLossConstant(lossClear), id)
		if m.To.Patch {
			onNull = jen.Add(target).Op("=").Add(d.qualifyJSONPackage("Null").Types(d.to.renderType(m.To.Type)).Call())
		}
		getStatement := jen.List(jen.Id("value"), jen.Id("ok")).Op(":=").Add(source).Dot("Get").Call()
		code := jen.If(getStatement, jen.Id("ok")).Block(d.buildAssignment(m, jen.Id("value"))).Else()
		if absentCase := d.buildAbsentCase(m); absentCase != nil {
			return code.Block(absentCase)
		}
		return code.If(jen.Add(source).Dot("IsNull").Call()).Block(onNull)
	case !m.From.MayBeNil():
		return d.buildAssignment(m, source)
	case d.canCopyMember(m):
		return target.Op("=").Add(source)
	}
	presenceTest, value := jen.Add(source).Op("!=").Nil(), source
	if m.From.IsPointer() {
		value = jen.Op("*").Add(source)
	}
	if m.From.Type.ResolveAliases().Kind == model.Raw {
		presenceTest = jen.Len(source).Op(">").Lit(0)
		if m.To.Patch {
			// Null means "unchanged" in the source and "clear" in the target.
			presenceTest.Op("&&").Add(source).Dot("Kind").Call().Op("!=").LitRune('n')
		}
	}
	code := jen.If(presenceTest).Block(d.buildAssignment(m, value))
	if absentCase := d.buildAbsentCase(m); absentCase != nil {
		code.Else().Block(absentCase)
	}
	return code
}

// buildPresenceCheck returns code that runs body unless the member is absent, null or a false flag.
func buildPresenceCheck(f *model.Field, source, body jen.Code) jen.Code {
	switch {
	case f.Patch:
		return jen.If(jen.List(jen.Id("_"), jen.Id("ok")).Op(":=").Add(source).Dot("Get").Call(), jen.Id("ok")).Block(body)
	case !f.MayBeNil():
		return body
	case f.Type.ResolveAliases().Kind == model.Boolean && (f.Default == nil || f.Default.JSON == "false"):
		return jen.If(jen.Add(source).Op("!=").Nil().Op("&&").Op("*").Add(source)).Block(body)
	}
	return jen.If(jen.Add(source).Op("!=").Nil()).Block(body)
}

func buildMemberDrop(m model.MemberMap, source jen.Code) jen.Code {
	loss := buildLossReport(m.Rule, jen.Lit(m.From.ID))
	if m.From.IsMeta() && m.Rule == nil {
		loss = buildConverterCall("Lose", buildLossConstant(lossMeta), jen.Lit(m.From.ID))
	}
	if m.Parts != nil {
		loss = buildPartDrops(m.Parts, source)
	}
	return buildPresenceCheck(m.From, source, loss)
}

func buildPartDrops(parts []model.MemberMap, source jen.Code) *jen.Statement {
	var losses []jen.Code
	for _, part := range parts {
		losses = append(losses, buildMemberDrop(part, jen.Add(source).Dot(part.From.GoName)))
	}
	return joinStatements(losses...)
}

// convertMarkerToFlag reports the marker's members as lost.
func (d direction) convertMarkerToFlag(m model.MemberMap, source, target jen.Code) jen.Code {
	var parts []model.MemberMap
	for _, f := range m.From.Type.ResolveAliases().Fields {
		parts = append(parts, model.MemberMap{From: f})
	}
	flag := jen.True()
	if m.To.Type.GoName != "" {
		flag = d.to.renderType(m.To.Type).Call(flag)
	}
	return jen.If(jen.Add(source).Op("!=").Nil()).Block(jen.Add(target).Op("=").New(flag), buildPartDrops(parts, source))
}

// canCopyMember reports whether a member that may be nil has one type in both versions.
func (d direction) canCopyMember(m model.MemberMap) bool {
	if m.Rule != nil || m.To.Patch || !m.To.MayBeNil() || m.From.IsPointer() != m.To.IsPointer() || d.buildAbsentCase(m) != nil {
		return false
	}
	in := jen.Id("in")
	conversion := d.convertValue(m.From.ID, m.From.Type, m.To.Type, in)
	return conversion.init == nil && conversion.value == jen.Code(in)
}

func (d direction) buildAssignment(m model.MemberMap, in jen.Code) jen.Code {
	var conversion valueConversion
	if m.Rule != nil {
		conversion = d.addConstraints(newFallibleConversion(d.buildStepCall(m.Rule, m.From.Type, m.To.Type, in)), m.From.ID, m.To.Type.ResolveAliases())
	} else {
		conversion = d.convertValue(m.From.ID, m.From.Type, m.To.Type, in)
	}
	var elseBranch jen.Code
	if m.To.Required {
		elseBranch = jen.Return(jen.Id("out"), buildConverterCall("recordFailure", jen.Lit(m.From.ID)))
	}
	code := conversion.buildStatement(func(value jen.Code) jen.Code {
		switch {
		case m.To.Patch:
			value = d.qualifyJSONPackage("Set").Types(d.to.renderType(m.To.Type)).Call(value)
		case m.To.IsPointer():
			value = jen.New(value)
		}
		return jen.Id("out").Dot(m.To.GoName).Op("=").Add(value)
	}, elseBranch)
	if conversion.call != nil && len(conversion.conditions) == 1 && m.To.Required && !m.To.Patch && !m.To.IsPointer() && !m.From.Patch {
		code = jen.If(jen.List(jen.Id("out").Dot(m.To.GoName), jen.Id("ok")).Op("=").Add(conversion.call), jen.Op("!").Id("ok")).Block(elseBranch)
	}
	if m.Rule != nil {
		return jen.If(jen.Op("!").Add(buildConverterCall("hasSteps", jen.Lit(m.From.ID)))).Block(buildFailureReturn()).Line().Add(code)
	}
	return code
}

// buildAbsentCase returns the code for an absent source of a required member, or nil.
func (d direction) buildAbsentCase(m model.MemberMap) jen.Code {
	to := m.To.Type.ResolveAliases()
	target := jen.Id("out").Dot(m.To.GoName)
	mayBeEmpty := (to.Kind == model.List || to.Kind == model.Map) && (to.Limits.Min == nil || *to.Limits.Min == 0)
	switch {
	case m.Fill != nil:
		return target.Op("=").Add(d.to.renderFieldLiteral(m.To, m.Fill))
	case !m.To.Required || m.To.Nullable || mayBeEmpty:
		return nil
	case m.From.Default != nil && m.From.Default.Type.Kind == model.String && to.Kind == model.String:
		return target.Op("=").Lit(m.From.Default.Text)
	}
	return joinStatements(buildConverterCall("Refuse", buildLossConstant(lossUnsupported), jen.Lit(m.From.ID+" being absent")), buildFailureReturn())
}
