package loader

import (
	"cmp"
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/model"
)

func (l *loader) applyOverlays() error {
	l.protocol.Roles = map[model.Role]*model.Method{}
	l.protocol.CapabilityRoots = map[model.Side]*model.Field{}
	l.protocol.ConnectionFlags = map[string]bool{}
	l.protocol.Initial = map[string]*model.Value{}
	l.protocol.Replacements = map[string]*model.Replacement{}
	for _, overlay := range l.in.Overlays {
		l.applyRoles(overlay)
		for _, entry := range overlay.Methods {
			l.reportUnmatchedEntry(overlay, entry.Pos, entry.Unstable, l.applyMethod(entry))
		}
	}
	l.applyPatches()
	l.applyGroups()
	for _, overlay := range l.in.Overlays {
		for _, entry := range overlay.Capabilities {
			l.reportUnmatchedEntry(overlay, entry.Pos, entry.Unstable, l.applyCapability(entry))
		}
		for _, entry := range overlay.Requirements {
			l.reportUnmatchedEntry(overlay, entry.Pos, entry.Unstable, l.applyRequirement(entry))
		}
		l.applyConnectionFlags(overlay.Connection)
		for id, value := range overlay.Initial {
			l.reportUnmatchedEntry(overlay, value.Pos, false, l.applyInitialValue(id, value.Value))
		}
		for _, entry := range overlay.Constructors {
			hasSameName := func(t *model.Type) bool { return t.GoName == entry.Name }
			if overlay.Expect == ExpectNone && slices.ContainsFunc(l.protocol.Types, hasSameName) {
				continue // a constructor's name collision must not fail generation
			}
			l.reportUnmatchedEntry(overlay, entry.Pos, entry.Unstable, l.applyConstructor(entry))
		}
		for _, entry := range overlay.Turn {
			l.reportUnmatchedEntry(overlay, entry.Pos, false, l.applyTurn(entry))
		}
		for _, entry := range overlay.Replacements {
			l.reportUnmatchedEntry(overlay, entry.Pos, false, l.applyReplacement(entry))
		}
		l.protocol.IsPreview = l.protocol.IsPreview || overlay.Preview
	}
	// checkNames runs last, since the loop above assigns the names of constructors.
	for _, overlay := range l.in.Overlays {
		if err := l.checkNames(overlay); err != nil {
			return err
		}
	}
	return nil
}

// reportUnmatchedEntry reports an entry that does not match the schema, if overlay.Expect requires a match.
func (l *loader) reportUnmatchedEntry(overlay *Overlay, pos model.Pos, unstable bool, err error) {
	if err != nil && overlay.Expect.requiresMatch(unstable) {
		l.addWarning(pos, "this entry does not match the v%d schema: %v", l.in.Version, err)
	}
}

func (l *loader) findType(id string) (*model.Type, error) {
	if t := l.protocol.FindType(id); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("there is no type %q", id)
}

func (l *loader) findMethods(name string) ([]*model.Method, error) {
	if methods := l.protocol.FindMethods(name); methods != nil {
		return methods, nil
	}
	return nil, fmt.Errorf("there is no method %q", name)
}

func checkIdentifier(name string) error {
	if !token.IsIdentifier(name) || !token.IsExported(name) {
		return fmt.Errorf("%q is not an exported Go identifier", name)
	}
	return nil
}

func (l *loader) checkNames(overlay *Overlay) error {
	for _, id := range slices.Sorted(maps.Keys(overlay.Names)) {
		name := overlay.Names[id]
		if err := checkIdentifier(name.Value); err != nil {
			return name.Pos.Errorf("%v", err)
		}
		if !l.named[id] && overlay.Expect != ExpectNone {
			hint := text.SuggestName(id, slices.Sorted(maps.Keys(l.named)))
			l.reportUnmatchedEntry(overlay, name.Pos, false, fmt.Errorf("there is no element %q%s", id, hint))
		}
	}
	return nil
}

func (l *loader) applyRoles(overlay *Overlay) {
	for role, name := range overlay.Roles {
		methods, err := l.findMethods(name.Value)
		if !slices.Contains(model.AllRoles, model.Role(role)) {
			err = fmt.Errorf("there is no role %q", role)
		}
		if l.reportUnmatchedEntry(overlay, name.Pos, false, err); err == nil {
			l.protocol.Roles[model.Role(role)] = methods[0]
		}
	}
}

func (l *loader) applyMethod(entry MethodEntry) error {
	methods, err := l.findMethods(entry.Name)
	for _, m := range methods {
		m.Required, m.Condition = m.Required || entry.Required, cmp.Or(entry.Condition, m.Condition)
		if entry.Cancelled != "" && err == nil {
			m.Cancelled, err = matchResult(m, entry.Cancelled)
		}
	}
	return err
}

func matchResult(m *model.Method, text string) (*model.Value, error) {
	if m.IsNotification() {
		return nil, fmt.Errorf("%q has no result", m.Name)
	}
	return new(valueMatcher).matchText("cancelled", text, m.Result)
}

func (l *loader) applyPatches() {
	patches := map[string]bool{}
	markPatches := func(t *model.Type, except []string) {
		for _, f := range t.ResolveAliases().Fields {
			admitsNull := f.Nullable || f.Type.ResolveAliases().Kind == model.Raw
			patches[f.ID] = admitsNull && !slices.Contains(except, f.Name)
		}
	}
	for _, t := range l.protocol.Types {
		if t.Variant != nil && slices.ContainsFunc(t.Variant.State, isWholeUpsert) || slices.ContainsFunc(t.State, isWholeUpsert) {
			markPatches(t, nil)
		}
	}
	for _, overlay := range l.in.Overlays {
		for _, entry := range overlay.Patches {
			t, err := l.findType(entry.Type)
			if err == nil {
				markPatches(t, entry.Except)
				if i := slices.IndexFunc(entry.Except, func(name string) bool { return t.FindField(name) == nil }); i >= 0 {
					err = fmt.Errorf("%s has no member %q", t.ID, entry.Except[i])
				}
			}
			l.reportUnmatchedEntry(overlay, entry.Pos, entry.Unstable, err)
		}
	}
	for _, t := range l.protocol.Types {
		for _, f := range t.Fields {
			f.Patch = patches[f.ID] && !f.Required
		}
	}
}

func isWholeUpsert(rule model.StateRule) bool { return rule.Action == model.Upsert && rule.Value == "" }

func (l *loader) applyInitialValue(id, text string) error {
	owner, member, isMember := strings.Cut(id, ".")
	t, err := l.findType(owner)
	if err != nil {
		return err
	}
	if f := t.FindField(member); f != nil {
		t = f.Type
	} else if isMember {
		return fmt.Errorf("%s has no member %q", owner, member)
	}
	value, err := new(valueMatcher).matchText("value", text, t)
	if err == nil {
		l.protocol.Initial[id] = value
	}
	return err
}

func (l *loader) applyConstructor(entry ConstructorEntry) error {
	if err := checkIdentifier(entry.Name); err != nil {
		return err
	}
	t, err := l.findType(entry.Type)
	if err != nil {
		return err
	}
	matcher := valueMatcher{template: true}
	value, err := matcher.matchText("value", entry.Value, t)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, param := range matcher.params {
		if seen[param.Param] {
			return fmt.Errorf("$%s appears twice", param.Param)
		}
		seen[param.Param] = true
	}
	goName := l.resolveGoName(entry.Name+"()", entry.Name)
	isReplaced := func(c *model.Constructor) bool { return c.GoName == goName }
	l.protocol.Constructors = append(slices.DeleteFunc(l.protocol.Constructors, isReplaced), &model.Constructor{
		GoName: goName, Doc: strings.TrimSpace(entry.Doc), Pos: entry.Pos,
		Type: t, Params: matcher.params, Value: value, ByValue: entry.ByValue,
	})
	return nil
}
