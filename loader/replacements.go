package loader

import (
	"errors"
	"fmt"

	"github.com/acpgen/acpgen/model"
)

// ReplacementEntry names what replaces methods and types of the other protocol version.
type ReplacementEntry struct {
	Pos      model.Pos `yaml:"-"`
	Elements []string  `yaml:"elements" jsonschema_description:"Methods and types that only the other protocol version has."`
	By       []string  `yaml:"by,omitempty" jsonschema_description:"The methods and types of this version that replace them."`
	Note     string    `yaml:"note" jsonschema_description:"How this version provides the feature, in Markdown."`
}

func (l *loader) applyReplacement(entry ReplacementEntry) error {
	if len(entry.Elements) == 0 {
		return errors.New("elements is empty")
	}
	replacement := &model.Replacement{Note: entry.Note}
	for _, name := range entry.By {
		methods := l.protocol.FindMethods(name)
		replacement.Methods = append(replacement.Methods, methods...)
		if t := l.protocol.FindType(name); t != nil {
			replacement.Types = append(replacement.Types, t)
		} else if methods == nil {
			return fmt.Errorf("there is no method or type %q", name)
		}
	}
	for _, element := range entry.Elements {
		l.protocol.Replacements[element] = replacement
	}
	return nil
}
