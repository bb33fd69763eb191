package adapter

import (
	"maps"
	"slices"

	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// Steps returns the adapter's steps, for use in a [convert.Converter]. They have no
// session state, so they convert a terminal as one without output, and do not
// resolve relative paths.
func Steps() convert.Steps { return new(steps) }

type steps struct {
	// cwd is the working directory of the current message's session, if known.
	cwd string
}

func (*steps) EnvList(_ *convert.Converter, in map[string]string) ([]acpv2.EnvVariable, bool) {
	out := []acpv2.EnvVariable{}
	for _, name := range slices.Sorted(maps.Keys(in)) {
		out = append(out, acpv2.EnvVariable{Name: name, Value: in[name]})
	}
	return out, true
}

func (*steps) EnvMap(converter *convert.Converter, in []acpv2.EnvVariable) (map[string]string, bool) {
	out := map[string]string{}
	for _, variable := range in {
		if out[variable.Name] = variable.Value; variable.Meta != nil {
			converter.Lose(convert.LossMetaDropped, "EnvVariable._meta")
		}
	}
	return out, true
}

func (*steps) Placeholder(converter *convert.Converter, in acpv2.ContentBlock) (acpv1.ContentBlock, bool) {
	tag := truncateName(in.WireTag())
	converter.Refuse(convert.LossPlaceholder, "ContentBlock/"+tag)
	return acpv1.TextBlock("[content of type " + formatInlineCode(tag) + ", which this client does not support]"), true
}
