package loader

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/acpgen/acpgen/model"
)

// TurnEntry is one message in the sequence diagram of the reference.
type TurnEntry struct {
	Pos    model.Pos `yaml:"-"`
	Params string    `yaml:"params,omitempty" jsonschema_description:"A request or notification, as METHOD or METHOD SELECTOR."`
	Result string    `yaml:"result,omitempty" jsonschema_description:"A response, written as for params."`
	Note   string    `yaml:"note" jsonschema_description:"What the message does, in Markdown."`
}

func (l *loader) applyTurn(entry TurnEntry) error {
	if (entry.Params == "") == (entry.Result == "") {
		return errors.New("exactly one of params and result is required")
	}
	name, selector, _ := strings.Cut(cmp.Or(entry.Params, entry.Result), " ")
	methods, err := l.findMethods(name)
	if err != nil {
		return err
	}
	use := model.Use{Method: methods[0], InResult: entry.Result != "", Selector: selector}
	if use.GetPayloadType() == nil {
		return fmt.Errorf("%q has no result", name)
	}
	if selector != "" {
		if use.Steps, err = selectSteps(use.GetPayloadType(), selector); err != nil {
			return err
		}
	}
	l.protocol.Turn = append(l.protocol.Turn, model.TurnStep{Use: use, Note: entry.Note})
	return nil
}
