package docs

import (
	"cmp"
	"slices"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/model"
)

// pairing matches the elements of two versions: by the adapter's rules if there
// is an adapter, and otherwise by name.
type pairing struct {
	v1, v2 *version
	// mapping is empty if there is no adapter.
	mapping       *model.Mapping
	hasAdapter    bool
	methods       []*model.MethodPair
	pairsByMethod map[*model.Method][]*model.MethodPair
	renamedIDs    map[elementKey]string
	rules         map[elementKey]*model.Rule
}

type elementKey struct {
	version int
	id      string
}

func newPairing(v1, v2 *version, mapping *model.Mapping) *pairing {
	g := &pairing{
		v1: v1, v2: v2, mapping: cmp.Or(mapping, new(model.Mapping)), hasAdapter: mapping != nil,
		pairsByMethod: map[*model.Method][]*model.MethodPair{},
		renamedIDs:    map[elementKey]string{}, rules: map[elementKey]*model.Rule{},
	}
	g.pairMethods()
	for _, r := range g.mapping.Renames {
		g.renamedIDs[elementKey{v1.Version, r.V1}], g.renamedIDs[elementKey{v2.Version, r.V2}] = r.V2, r.V1
	}
	for _, rule := range g.mapping.Rules {
		g.rules[elementKey{rule.Version, rule.Element}] = rule
	}
	return g
}

func (g *pairing) pairMethods() {
	addPair := func(pair *model.MethodPair) {
		g.methods = append(g.methods, pair)
		for _, m := range []*model.Method{pair.V1, pair.V2} {
			if m != nil {
				g.pairsByMethod[m] = append(g.pairsByMethod[m], pair)
			}
		}
	}
	for _, pair := range g.mapping.Methods {
		addPair(pair)
	}
	unpairedByKey := map[string]*model.Method{}
	for _, m := range g.v2.Methods {
		if g.pairsByMethod[m] == nil {
			unpairedByKey[m.GetKey()] = m
		}
	}
	for _, m := range g.v1.Methods {
		if g.pairsByMethod[m] == nil {
			addPair(&model.MethodPair{V1: m, V2: unpairedByKey[m.GetKey()]})
		}
	}
	for _, m := range g.v2.Methods {
		if g.pairsByMethod[m] == nil {
			addPair(&model.MethodPair{V2: m})
		}
	}
	// v1's groups define the order, because they include nearly all of v2's.
	groups := slices.Concat(g.v1.Groups, g.v2.Groups)
	getGroupIndex := func(m *model.Method) int {
		return slices.IndexFunc(groups, func(group *model.Group) bool { return group.Name == m.Group.Name })
	}
	slices.SortStableFunc(g.methods, func(a, b *model.MethodPair) int {
		methodA, methodB := cmp.Or(a.V2, a.V1), cmp.Or(b.V2, b.V1)
		return cmp.Or(getGroupIndex(methodA)-getGroupIndex(methodB), cmp.Compare(methodA.Name, methodB.Name))
	})
}

func getPairedMethod(pair *model.MethodPair, m *model.Method) *model.Method {
	if pair.V1 == m {
		return pair.V2
	}
	return pair.V1
}

// findMethodCounterparts returns the equivalents of m, with the method of the same name first.
func (g *pairing) findMethodCounterparts(m *model.Method) []*model.Method {
	var counterparts []*model.Method
	for _, pair := range g.pairsByMethod[m] {
		if other := getPairedMethod(pair, m); other != nil && other.Name == m.Name {
			counterparts = slices.Insert(counterparts, 0, other)
		} else if other != nil {
			counterparts = append(counterparts, other)
		}
	}
	return counterparts
}

// findTypeCounterpart returns the equivalent of t in the other version, or nil.
func (g *pairing) findTypeCounterpart(v *version, t *model.Type) *model.Type {
	candidates := []*model.Type{v.other.FindType(t.ID), g.mapping.FindCounterpart(t)}
	return collection.FindItem(candidates, func(candidate *model.Type) bool { return v.other.typeLocations[candidate].page != "" })
}
