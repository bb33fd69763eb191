package loader

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/model"
)

// stateActions is the order of resolution: upserts define an entity's members, and
// appends decide how it stores text.
var stateActions = []model.StateAction{model.Upsert, model.Replace, model.Append, model.Remove, model.Rewind}

// reservedStateNames are declared by the state package itself.
var reservedStateNames = []string{"Store", "Session", "Sessions", "Entry", "EntryOf", "Timeline", "Apply", "Forget", "Remove"}

func (l *loader) readStateRules(n *node) []model.StateRule {
	var rules []model.StateRule
	for _, scope := range n.useMember("x-state").getChildren() {
		for _, ruleNode := range scope.getChildren() {
			rule := model.StateRule{
				Pos: ruleNode.getPosition(), Scope: scope.key, Action: model.StateAction(ruleNode.peekMember("action").getString()), Target: ruleNode.peekMember("target").getString(),
				ID: ruleNode.peekMember("id").getString(), Field: ruleNode.peekMember("field").getString(), Value: ruleNode.peekMember("value").getString(),
			}
			if !slices.Contains(stateActions, rule.Action) || rule.Target == "" || !hasOnlyKeys(ruleNode, "action", "target", "id", "field", "value") {
				l.addWarning(ruleNode.getPosition(), "this x-state rule is not supported and has no effect on the output")
				continue
			}
			rules = append(rules, rule)
		}
	}
	return rules
}

// stateResolver binds state rules to stores.
type stateResolver struct {
	protocol *model.Protocol
	anchors  []AnchorEntry
	stores   []*model.StateStore
	effects  []*model.StateEffect
}

// resolveState sets the protocol's State, unless no session update has a rule.
func (l *loader) resolveState() {
	r := &stateResolver{protocol: l.protocol}
	for _, overlay := range l.in.Overlays {
		r.anchors = append(r.anchors, overlay.Anchors...)
	}
	for _, t := range l.protocol.Types {
		rules := t.State
		if t.Variant != nil {
			rules = slices.Concat(rules, t.Variant.State)
		}
		for _, rule := range rules {
			r.effects = append(r.effects, &model.StateEffect{StateRule: rule, Message: t})
		}
	}
	compareActions := func(a, b *model.StateEffect) int {
		return slices.Index(stateActions, a.Action) - slices.Index(stateActions, b.Action)
	}
	for _, e := range slices.SortedStableFunc(slices.Values(r.effects), compareActions) {
		if err := r.bindEffect(e); err != nil {
			l.addWarning(e.Pos, "session state omits this x-state rule: %v", err)
			e.Store = nil
		}
	}
	state := &model.State{Effects: map[*model.Type][]*model.StateEffect{}}
	for _, e := range r.effects {
		if e.Store != nil {
			state.Effects[e.Message] = append(state.Effects[e.Message], e)
			e.Store.Effects = append(e.Store.Effects, e)
		}
	}
	state.Stores = slices.DeleteFunc(r.stores, func(s *model.StateStore) bool { return s.Effects == nil })
	slices.SortFunc(state.Stores, func(a, b *model.StateStore) int { return cmp.Compare(a.GoName, b.GoName) })
	if state.SessionID, state.Update = findUpdateMembers(l.protocol, state); state.Update != nil {
		l.protocol.State = state
	}
}

// findUpdateMembers finds the notification that carries a session's id and a union
// whose variants have rules.
func findUpdateMembers(p *model.Protocol, state *model.State) (sessionID, update *model.Field) {
	readsUpdate := func(e *model.StateEffect) bool {
		return e.Scope == model.SessionScope && (e.Action != model.Remove || e.ID != "")
	}
	hasRules := func(v *model.Variant) bool { return slices.ContainsFunc(state.Effects[v.Type], readsUpdate) }
	for _, m := range p.Methods {
		fields := m.Params.ResolveAliases().Fields
		updateIndex := slices.IndexFunc(fields, func(f *model.Field) bool { return slices.ContainsFunc(f.Type.ResolveAliases().Variants, hasRules) })
		idIndex := slices.IndexFunc(fields, func(f *model.Field) bool { return !f.MayBeNil() && f.Type.ResolveAliases().Kind == model.String })
		if paths := m.Scope[model.SessionScope]; len(paths) > 0 {
			idIndex = slices.IndexFunc(fields, func(f *model.Field) bool { return f.Name == paths[0] && !f.MayBeNil() })
		}
		if updateIndex >= 0 && idIndex >= 0 && fields[idIndex].Type.ResolveAliases().Kind == model.String {
			return fields[idIndex], fields[updateIndex]
		}
	}
	return nil, nil
}

func (r *stateResolver) bindEffect(e *model.StateEffect) (err error) {
	if e.Scope != model.SessionScope && e.Scope != model.AgentScope {
		return fmt.Errorf("its scope is %q, not session or agent", e.Scope)
	}
	if e.ValueType, err = e.Message.ResolvePath(e.Value); err != nil {
		return err
	}
	if e.Value == "" && e.ValueType.Union != nil && len(e.ValueType.Fields) == 0 {
		e.ValueType = e.ValueType.Union.Type
	}
	if e.Store, err = r.findOrAddStore(e); err != nil {
		return err
	}
	switch value := e.ValueType; {
	case e.Action == model.Rewind:
		return r.bindAnchor(e.Store)
	case e.Action == model.Remove && e.Field == "":
		return nil
	case e.Action == model.Remove:
		return errors.New("it removes a field")
	case e.Action == model.Append:
		return addAppendedSlot(e)
	case e.Field != "":
		return addSlot(e.Store, &model.StateSlot{Path: e.Field, GoName: model.DeriveGoName(e.Field), Type: value})
	case e.Action == model.Replace && (value.Kind != model.Struct || e.Value != ""):
		return addSlot(e.Store, &model.StateSlot{Path: model.WholeValue, GoName: model.DeriveGoName(cmp.Or(e.Value, "value")), Type: value, Initial: r.protocol.Initial[value.ID]})
	case value.Kind != model.Struct || value.Union != nil:
		return errors.New("its value is not a plain object")
	}
	for _, f := range e.ValueType.Fields {
		if err := r.addMemberSlots(e, f); err != nil {
			return err
		}
	}
	return nil
}

func (r *stateResolver) findOrAddStore(e *model.StateEffect) (store *model.StateStore, err error) {
	store = &model.StateStore{Scope: e.Scope, Target: e.Target, GoName: model.DeriveGoName(e.Target)}
	if e.ID != "" {
		if store.KeyType, err = e.Message.ResolvePath(e.ID); err != nil {
			return nil, err
		}
		if store.KeyType.Kind != model.String || e.Scope != model.SessionScope {
			return nil, errors.New("its id is not a string within a session")
		}
		store.KeyName = model.DeriveGoName(e.ID[strings.LastIndex(e.ID, ".")+1:])
	}
	for _, s := range r.stores {
		switch {
		case s.Target == store.Target && s.Scope == store.Scope && (s.KeyType == nil) == (store.KeyType == nil):
			return s, nil
		case s.GoName == store.GoName || s.GoName+"s" == store.GoName || s.GoName == store.GoName+"s":
			return nil, fmt.Errorf("its target collides with %q", s.Target)
		}
	}
	if slices.Contains(reservedStateNames, store.GoName) || strings.HasPrefix(store.GoName, "Apply") {
		return nil, fmt.Errorf("the Go name %s is reserved", store.GoName)
	}
	r.stores = append(r.stores, store)
	return store, nil
}

// addMemberSlots adds a slot for f. If an append rule targets a member of f, it adds one
// slot per member instead, so that appending a chunk does not copy the object.
func (r *stateResolver) addMemberSlots(e *model.StateEffect, f *model.Field) error {
	if e.IsKey(f) {
		return nil
	}
	appendsInto := func(other *model.StateEffect) bool {
		return other.Target == e.Target && other.Action == model.Append && strings.HasPrefix(other.Field, f.Name+".")
	}
	if !slices.ContainsFunc(r.effects, appendsInto) {
		return addSlot(e.Store, &model.StateSlot{Path: f.Name, GoName: f.GoName, Doc: f.Doc, Type: f.Type.ResolveAliases(), Initial: r.protocol.Initial[f.ID]})
	}
	for _, inner := range f.Type.ResolveAliases().Fields {
		slot := &model.StateSlot{Path: f.Name + "." + inner.Name, GoName: f.GoName + inner.GoName, Doc: inner.Doc, Type: inner.Type.ResolveAliases()}
		if err := addSlot(e.Store, slot); err != nil {
			return err
		}
	}
	return nil
}

func addAppendedSlot(e *model.StateEffect) error {
	slot := &model.StateSlot{Path: cmp.Or(e.Field, model.WholeValue), GoName: model.DeriveGoName(cmp.Or(e.Field, "value")), Type: e.ValueType}
	existing := e.Store.FindSlot(slot.Path)
	isText := e.ValueType.Kind == model.String && (existing == nil || existing.Type.Kind == model.String)
	if !isText {
		slot.Type = &model.Type{Kind: model.List, Elem: e.ValueType}
	}
	err := addSlot(e.Store, slot)
	if err == nil && isText {
		e.Store.FindSlot(slot.Path).IsBytes = true
	}
	return err
}

func addSlot(s *model.StateStore, slot *model.StateSlot) error {
	if existing := s.FindSlot(slot.Path); existing != nil {
		if !model.IsSameType(existing.Type, slot.Type) {
			return fmt.Errorf("another rule stores a different type in %s", slot.GoName)
		}
		return nil
	}
	hasCollision := func(other *model.StateSlot) bool {
		return other.GoName == slot.GoName || other.Path == model.WholeValue || slot.Path == model.WholeValue
	}
	if slices.ContainsFunc(s.Slots, hasCollision) || slices.Contains([]string{s.KeyName, "Update", model.GoUnknownField}, slot.GoName) {
		return fmt.Errorf("%s collides with another member of %s", slot.GoName, s.GoName)
	}
	s.Slots = append(s.Slots, slot)
	return nil
}
