package loader

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/model"
)

var integerFormat = regexp.MustCompile(`^u?int(8|16|32|64)$`)

func (l *loader) fillScalar(t *model.Type, n *node, jsonType string) error {
	format := n.useMember("format").getString()
	switch jsonType {
	case "boolean":
		t.Kind = model.Boolean
	case "string":
		t.Kind, t.Format = model.String, format
		l.readStringLimits(&t.Limits, n)
	case "number":
		t.Kind = model.Number
		t.Limits = model.Limits{Min: n.useMember("minimum").getNumber(), Max: n.useMember("maximum").getNumber()}
	case "integer":
		t.Kind, t.Format = model.Integer, selectIntegerType(format)
		t.Limits = model.Limits{Min: n.useMember("minimum").getNumber(), Max: n.useMember("maximum").getNumber()}
	default:
		return fmt.Errorf("%q is not a JSON type", jsonType)
	}
	return nil
}

func selectIntegerType(format string) string {
	switch {
	case integerFormat.MatchString(format):
		return format
	case strings.HasPrefix(format, "uint"):
		return "uint64"
	}
	return "int64"
}

func (l *loader) readStringLimits(limits *model.Limits, n *node) {
	limits.Min, limits.Max = n.useMember("minLength").getNumber(), n.useMember("maxLength").getNumber()
	if n.peekMember("contentEncoding").getString() == "base64" {
		limits.Base64 = n.useMember("contentEncoding") != nil
	}
	if pattern := n.useMember("pattern"); pattern != nil {
		if _, err := regexp.Compile(pattern.text); err != nil {
			l.addWarning(pattern.getPosition(), "Validate cannot check this pattern: %v", err)
			return
		}
		limits.Pattern = pattern.text
	}
}

// listConstants returns the values that a const or enum keyword lists, without null.
func listConstants(n *node) []*node {
	if value := n.useMember("const"); value != nil {
		return []*node{value}
	}
	return slices.DeleteFunc(slices.Clone(n.useMember("enum").getChildren()), func(value *node) bool { return value.kind == 'n' })
}

// isEnum recognizes a list of values, or a union of such lists in which one
// branch may admit any other value.
func isEnum(n *node) bool {
	listsValues := func(b *node) bool { return hasAnyKeyword(b, "const", "enum") }
	isNonEnumBranch := func(b *node) bool { return !hasOnlyStructuralKeywords(b, "type", "const", "enum") }
	branches := listBranches(n)
	return listsValues(n) || slices.ContainsFunc(branches, listsValues) && !slices.ContainsFunc(branches, isNonEnumBranch)
}

func (l *loader) fillEnum(t *model.Type, n *node, typePath schemaPath) error {
	branches := listBranches(n)
	if branches == nil {
		branches = []*node{n}
	}
	var kinds []model.Kind
	format := n.useMember("format").getString()
	for _, branch := range branches {
		format = cmp.Or(branch.useMember("format").getString(), format)
	}
	for _, branch := range branches {
		if isNull(branch) {
			continue
		}
		if !hasAnyKeyword(branch, "const", "enum") {
			t.Open, t.OpenDoc = true, readDoc(branch)
			kinds = append(kinds, model.Kind(branch.useMember("type").getString()))
		}
		for _, value := range listConstants(branch) {
			kinds = append(kinds, getConstantKind(value, selectIntegerType(format)))
		}
	}
	if kinds = slices.Compact(kinds); len(kinds) != 1 || kinds[0] != model.String && kinds[0] != model.Integer {
		return errors.New("an enum must list only strings or only integers")
	}
	if t.Kind = kinds[0]; t.Kind == model.Integer {
		t.Format = selectIntegerType(format)
	}
	l.assignName(t, n, typePath)
	seen := map[string]bool{}
	for _, branch := range branches {
		for _, value := range listConstants(branch) {
			if !seen[value.text] {
				seen[value.text] = true
				t.Values = append(t.Values, l.buildEnumValue(t, value, branch, branch != n && hasAnyKeyword(branch, "const")))
			}
		}
	}
	return nil
}

func getConstantKind(value *node, format string) model.Kind {
	switch {
	case value.kind == '"':
		return model.String
	case value.kind == '0' && model.FitsInteger(value.text, format):
		return model.Integer
	}
	return model.Raw
}

func (l *loader) buildEnumValue(t *model.Type, value, branch *node, hasOwnBranch bool) *model.EnumValue {
	v := &model.EnumValue{Text: value.text, Pos: value.getPosition()}
	label := value.text
	if hasOwnBranch {
		v.Doc = readDoc(branch)
	}
	if t.Kind == model.Integer {
		label = strings.Replace(label, "-", "minus ", 1)
		if title := branch.useMember("title").getString(); hasOwnBranch && title != "" {
			label = title
		}
	}
	v.GoName = l.resolveGoName(t.ID+"/"+v.Text, t.GoName+model.DeriveGoSuffix(label))
	return v
}
