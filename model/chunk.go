package model

import "slices"

// PathStep is a member of a struct.
type PathStep struct {
	Struct *Type
	Field  *Field
}

// ListChunkPaths returns the path from the params of a session update to the text of each
// kind of streamed chunk. A chunk is an update whose constructor ends with a string
// parameter that lies in nested variants.
func (p *Protocol) ListChunkPaths() (paths [][]PathStep) {
	update := p.Roles[RoleUpdate]
	if update == nil {
		return nil
	}
	params := update.Params.ResolveAliases()
	for _, c := range p.Constructors {
		index := slices.IndexFunc(params.Fields, func(f *Field) bool { return f.Type.ResolveAliases() == c.Type })
		if index < 0 || len(c.Params) == 0 {
			continue
		}
		if path := findTextPath(params, MemberValue{params.Fields[index], c.Value}, c.Params[len(c.Params)-1]); path != nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// findTextPath returns the path from owner through member to the parameter text, or nil.
func findTextPath(owner *Type, member MemberValue, text *Value) []PathStep {
	field, value := member.Field, member.Value
	preventsCopy := func(f *Field) bool { return f != field && !f.IsScalar() && !f.MayBeNil() }
	if !field.Required || field.Nullable || owner.Union != nil || slices.ContainsFunc(owner.Fields, preventsCopy) {
		return nil
	}
	path, fieldType := []PathStep{{owner, field}}, field.Type.ResolveAliases()
	if value == text && fieldType.Kind == String && fieldType.Values == nil {
		return path
	}
	if fieldType.Kind == Union && value.Param == "" && value.Type.Variant.Selection == ByTag {
		for _, inner := range value.Members {
			if nestedPath := findTextPath(value.Type, inner, text); nestedPath != nil {
				return append(path, nestedPath...)
			}
		}
	}
	return nil
}

// IsScalar reports whether the member is a string, a number or a boolean.
func (f *Field) IsScalar() bool {
	return slices.Contains([]Kind{String, Integer, Number, Boolean}, f.Type.ResolveAliases().Kind)
}
