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

// applyCapability applies the parts of the entry that match the schema.
func (l *loader) applyCapability(entry CapabilityEntry) error {
	c, err := l.findOrAddCapability(entry)
	if err != nil {
		return err
	}
	for _, name := range entry.Methods {
		methods, findErr := l.findMethods(name)
		err = cmp.Or(err, findErr)
		for _, m := range methods {
			if m.Side == c.Side {
				m.Gate, m.Required = c, false
				c.Methods = append(c.Methods, m)
			}
		}
	}
	for _, useText := range entry.Params {
		err = cmp.Or(err, l.addUses(c, useText, false))
	}
	for _, useText := range entry.Results {
		err = cmp.Or(err, l.addUses(c, useText, true))
	}
	return err
}

// findOrAddCapability returns the capability at entry.Path, and adds it if it is absent.
func (l *loader) findOrAddCapability(entry CapabilityEntry) (*model.Capability, error) {
	path, err := l.resolveCapabilityPath(entry)
	if err != nil {
		return nil, err
	}
	p := l.protocol
	if root := p.CapabilityRoots[entry.Side]; root != nil && root != path[0] {
		return nil, fmt.Errorf("the %s's capabilities are under %q", entry.Side, root.Name)
	}
	c := &model.Capability{Side: entry.Side, Path: path[1:]}
	c.GoName = cmp.Or(entry.Name, model.DeriveGoName(strings.ReplaceAll(c.FormatPath(), "Capabilities", "")))
	if err := checkIdentifier(c.GoName); err != nil {
		return nil, err
	}
	for _, existing := range p.Capabilities {
		if existing.Side == c.Side && slices.Equal(existing.Path, c.Path) {
			return existing, nil
		}
	}
	p.CapabilityRoots[entry.Side] = path[0]
	p.Capabilities = append(p.Capabilities, c)
	return c, nil
}

func (l *loader) resolveCapabilityPath(entry CapabilityEntry) ([]*model.Field, error) {
	if l.protocol.FindInitializeMethod() == nil {
		return nil, errors.New("no request has the role initialize")
	}
	t := l.protocol.FindInitializePayload(entry.Side)
	if t == nil {
		return nil, fmt.Errorf("side is %q, not agent or client", entry.Side)
	}
	var path []*model.Field
	for name := range strings.SplitSeq(entry.Path, ".") {
		f := t.FindField(name)
		if f == nil {
			return nil, fmt.Errorf("%s has no member %q", cmp.Or(t.ID, string(t.Kind)), name)
		}
		if f.Patch {
			return nil, fmt.Errorf("%s is a patch, which cannot contain a capability", f.ID)
		}
		path, t = append(path, f), f.Type.ResolveAliases()
	}
	if len(path) < 2 || t.Kind != model.Boolean && t.Kind != model.Struct {
		return nil, fmt.Errorf("%q is not a boolean or an object within the capabilities", entry.Path)
	}
	return path, nil
}

func (l *loader) addUses(c *model.Capability, useText string, inResult bool) error {
	name, selector, _ := strings.Cut(useText, " ")
	methods, err := l.findMethods(name)
	for _, m := range methods {
		t := model.Use{Method: m, InResult: inResult}.GetPayloadType()
		if t == nil {
			return fmt.Errorf("%q has no result", name)
		}
		steps, err := selectSteps(t, selector)
		if err != nil {
			return err
		}
		c.Uses = append(c.Uses, model.Use{Method: m, InResult: inResult, Selector: selector, Steps: steps})
	}
	return err
}

var selectorStep = regexp.MustCompile(`/?[^./]+`)

func selectSteps(t *model.Type, selector string) ([]model.Step, error) {
	var steps []model.Step
	for _, text := range selectorStep.FindAllString(selector, -1) {
		t = t.GetItemType()
		label, isChoice := strings.CutPrefix(text, "/")
		if isChoice && t.Union != nil {
			steps, t = append(steps, model.Step{Field: t.Union}), t.Union.Type
		}
		switch {
		case !isChoice && t.FindField(text) != nil:
			steps, t = append(steps, model.Step{Field: t.FindField(text)}), t.FindField(text).Type
		case isChoice && t.FindVariant(label) != nil:
			steps, t = append(steps, model.Step{Variant: t.FindVariant(label)}), t.FindVariant(label).Type
		case isChoice && t.FindEnumValue(label) != nil:
			steps, t = append(steps, model.Step{Value: t.FindEnumValue(label)}), &model.Type{Kind: t.Kind}
		default:
			return nil, fmt.Errorf("%s has no %q", cmp.Or(t.ID, string(t.Kind)), label)
		}
	}
	if steps == nil {
		return nil, errors.New("a selector must follow the method's name")
	}
	return steps, nil
}
