package pipeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/rewrite"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates"
)

// CoreElements lists the methods, variants and optional members without which no turn
// can complete. With all that they require, they form the core of either version.
var CoreElements = []string{
	"initialize", "InitializeResponse.capabilities", "AgentCapabilities.session",
	"session/new", "session/prompt", "session/cancel", "ContentBlock/text",
	"session/update", "SessionUpdate/user_message", "SessionUpdate/agent_message_chunk", "SessionUpdate/tool_call", "SessionUpdate/tool_call_update",
	"SessionUpdate/state_update", "StateUpdate/running", "StateUpdate/idle",
	"session/request_permission", "RequestPermissionOutcome/selected", "RequestPermissionOutcome/cancelled",
}

// revision relates one of the project's schemas, After, to its baseline, Before.
// Element IDs are those of the baseline.
type revision struct {
	*model.Correspondence
	features *model.FeatureIndex
	// declarations holds the element of each generated declaration, by
	// [rewrite.Declaration.String]. The type name "*" represents any type.
	declarations map[string]string
	// positions holds the position of each element in the project's schema.
	positions map[string]model.Pos
	// drafts holds the unstable elements.
	drafts map[string]bool
	// counterparts holds the v2 element of each v1 element that the adapter converts.
	counterparts map[string]string
}

// revisionSet has a revision for each of the project's protocols, in their order.
type revisionSet []*revision

func (p *Project) matchBaselines() (revisionSet, error) {
	baseline, err := loadBaselineMapping()
	if err != nil || p.revisions != nil {
		return p.revisions, err
	}
	for _, protocol := range p.Protocols {
		baselineProtocol := map[int]*model.Protocol{1: baseline.V1, 2: baseline.V2}[protocol.Version]
		r := &revision{
			Correspondence: model.MatchRevisions(baselineProtocol, protocol), features: model.NewFeatureIndex(baselineProtocol, CoreElements),
			declarations: map[string]string{}, positions: map[string]model.Pos{}, drafts: map[string]bool{}, counterparts: map[string]string{},
		}
		r.indexBindings()
		r.indexState()
		r.indexConverters(baseline)
		p.revisions = append(p.revisions, r)
	}
	return p.revisions, nil
}

func (r *revision) indexBindings() {
	prefix := r.Before.GetPackageName() + "."
	addElement := func(id string, doc model.Doc, names ...string) {
		r.drafts[id] = r.drafts[id] || doc.Unstable
		for _, name := range names {
			r.declarations[prefix+name] = id
		}
	}
	for _, t := range r.Before.Types {
		if addElement(t.ID, t.Doc, t.GoName, "Unmarshal"+t.GoName); r.Types[t] != nil {
			r.positions[t.ID] = r.Types[t].Pos
		}
		for _, f := range t.ListAllFields() {
			if addElement(f.ID, f.Doc, t.GoName+"."+f.GoName); r.Fields[f] != nil {
				r.positions[f.ID] = r.Fields[f].Pos
			}
		}
		for _, v := range t.Values {
			if addElement(t.ID+"/"+v.Text, v.Doc, v.GoName); r.Values[v] != nil {
				r.positions[t.ID+"/"+v.Text] = r.Values[v].Pos
			}
		}
		for _, v := range t.Variants {
			addElement(v.GetID(), v.Doc)
		}
	}
	for _, capability := range r.Before.Capabilities {
		addElement(getCapabilityID(capability), model.Doc{}, capability.GetGoConstantName(), "*."+capability.GoName)
	}
	for _, m := range r.Before.Methods {
		if addElement(m.Name, m.Doc, "Method"+m.GoName, "*."+m.GoName); r.Methods[m] != nil {
			r.positions[m.Name] = r.Methods[m].Pos
		}
	}
	// A side's handlers also hold the members of its initialize message.
	for side, payload := range map[string]*model.Type{"Agent": r.Before.FindInitializeMethod().Result, "Client": r.Before.FindInitializeMethod().Params} {
		for _, f := range payload.Fields {
			addElement(f.ID, f.Doc, side+"."+strings.TrimPrefix(f.GoName, side))
		}
	}
	for _, constructor := range r.Before.Constructors {
		addElement(constructor.Value.Type.ID, model.Doc{}, constructor.GoName)
	}
}

// getSourceID returns the member of its message that effect stores, or else the message.
func getSourceID(effect *model.StateEffect) string {
	name, _, _ := strings.Cut(effect.Value, ".")
	if field := effect.Message.FindField(name); field != nil {
		return field.ID
	}
	return effect.Message.ID
}

// indexState attributes a store to the first element that writes it, or to one of the core.
func (r *revision) indexState() {
	if r.Before.State == nil {
		return
	}
	prefix := r.Before.GetPackageName() + "/state."
	for _, m := range r.Before.Methods {
		id := m.Name
		if effects := slices.Concat(r.Before.State.Effects[m.Params], r.Before.State.Effects[m.Result]); effects != nil && r.features.GetFeature(id) == "" {
			id = getSourceID(effects[0])
		}
		r.declarations[prefix+"Store.Apply"+m.GoName] = id
	}
	for _, store := range r.Before.State.Stores {
		effect := store.Effects[max(0, slices.IndexFunc(store.Effects, func(e *model.StateEffect) bool { return r.features.GetFeature(getSourceID(e)) == "" }))]
		for _, name := range []string{store.GoName, "*." + store.GoName, "*." + store.GoName + "s"} {
			r.declarations[prefix+name] = getSourceID(effect)
		}
		for _, effect := range slices.Backward(store.Effects) {
			for _, slot := range store.Slots {
				name, _, _ := strings.Cut(slot.Path, ".")
				if field := effect.ValueType.FindField(name); field != nil && effect.Field == "" {
					r.declarations[prefix+store.GoName+"."+slot.GoName] = field.ID
				}
			}
		}
	}
}

func (r *revision) indexConverters(baseline *model.Mapping) {
	for _, conversion := range baseline.Conversions {
		if conversion.ToVersion == r.Before.Version {
			continue
		}
		name := templates.Convert + ".Converter." + conversion.From.GoName + "To" + map[int]string{1: "V1", 2: "V2"}[conversion.ToVersion]
		r.declarations[name], r.declarations[name+conversion.To.GoName] = conversion.From.ID, conversion.From.ID
		if conversion.ToVersion == 1 {
			continue
		}
		r.counterparts[conversion.From.ID] = conversion.To.ID
		for _, member := range conversion.Members {
			if member.From != nil && member.To != nil {
				r.counterparts[member.From.ID] = member.To.ID
			}
		}
	}
	for _, pair := range baseline.Methods {
		if r.Before.Version == 1 && pair.V1 != nil && pair.V2 != nil {
			r.counterparts[pair.V1.Name] = pair.V2.Name
		}
	}
}

// getCommonID returns the v2 ID of an element that both versions have.
func (r *revision) getCommonID(id string) string { return cmp.Or(r.counterparts[id], id) }

// findRootCause returns the outermost removed element that contains id, or else id.
func (r *revision) findRootCause(id string) string {
	root := id
	for ancestor := id; ancestor != ""; ancestor = r.features.GetParent(ancestor) {
		if r.IDs[ancestor] == "" {
			root = ancestor
		}
	}
	return root
}

// findFeature returns the feature that a change of the element id disables. It is "" for the core.
func (r *revision) findFeature(id string) string {
	return r.getCommonID(r.features.GetFeature(r.findRootCause(id)))
}

// findPosition returns the position of id, or of its nearest ancestor, in the project's schema.
func (r *revision) findPosition(id string) model.Pos {
	for ; id != ""; id = r.features.GetParent(id) {
		if position, ok := r.positions[id]; ok {
			return position
		}
	}
	return model.Pos{File: r.After.File}
}

// findElementAt returns the element that is at position in the project's schema, or "".
func (r *revision) findElementAt(position model.Pos) string {
	return collection.FindItem(slices.Sorted(maps.Keys(r.positions)), func(id string) bool { return r.positions[id] == position })
}

// describeRemoval returns nil if the project's schema has the element id.
func (r *revision) describeRemoval(id string) *model.Diagnostic {
	if root := r.findRootCause(id); r.IDs[root] == "" {
		return r.findPosition(root).Errorf("the v%d schema has no %s", r.After.Version, root)
	}
	return nil
}

func (set revisionSet) areCloseRevisions() bool {
	return !slices.ContainsFunc(set, func(r *revision) bool { return !r.IsCloseRevision() })
}

func (set revisionSet) findRevision(directory string) *revision {
	return collection.FindItem(set, func(r *revision) bool { return r.After.GetPackageName() == directory })
}

func (set revisionSet) listGoRenames() []model.GoRename {
	return model.ListGoRenames(collection.MapItems(set, func(r *revision) *model.Correspondence { return r.Correspondence })...)
}

// describeStubLoss returns the feature that a stub in the package at directory disables.
func (set revisionSet) describeStubLoss(stubbed rewrite.Stubbed, directory string) (loss featureLoss, isCore bool) {
	reason := map[rewrite.Cause]string{rewrite.Removed: "is not generated", rewrite.Reshaped: "has an incompatible type", rewrite.Dependent: "depends on a changed element"}[stubbed.Cause]
	onAnyType, onlyType := stubbed.Declaration, stubbed.Declaration
	onAnyType.Name, onlyType.Member = "*", ""
	for _, declaration := range []rewrite.Declaration{stubbed.Declaration, onAnyType, onlyType} {
		for _, r := range set {
			id := r.declarations[declaration.String()]
			if id == "" || declaration == onAnyType && stubbed.Member == "" {
				continue
			}
			loss = featureLoss{feature: r.findFeature(id), directory: directory, cause: r.describeRemoval(id)}
			if loss.isRemoval = loss.cause != nil; !loss.isRemoval {
				loss.cause = r.findPosition(id).Errorf("%s %s", stubbed.Declaration, reason)
			}
			// A type or constructor of the core is needed even if only an optional part of it was removed.
			return loss, loss.feature == "" || r.features.GetFeature(id) == ""
		}
	}
	loss.cause = model.Pos{File: set[len(set)-1].After.File}.Errorf("%s %s", stubbed.Declaration, reason)
	// A toolkit's declaration changes only with an element that is reported for that toolkit.
	isToolkit := slices.ContainsFunc(templates.Packages, func(p templates.Package) bool {
		return p.Directory == stubbed.Directory && p.Kind == templates.Dependent
	})
	return loss, !isToolkit
}
