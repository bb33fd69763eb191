package loader

import (
	"fmt"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/model"
)

// discoverCapabilities adds each boolean and optional object under a capability root
// that no overlay lists. It skips an object that contains a listed capability.
func (l *loader) discoverCapabilities() {
	for _, side := range []model.Side{model.Agent, model.Client} {
		root := l.protocol.CapabilityRoots[side]
		if root == nil {
			continue
		}
		paths := l.findUnlistedCapabilities(side, []*model.Field{root})
		for _, path := range paths {
			l.addDiscoveredCapability(side, path, paths)
		}
	}
}

func (l *loader) findUnlistedCapabilities(side model.Side, parent []*model.Field) (paths [][]*model.Field) {
	for _, f := range parent[len(parent)-1].Type.ResolveAliases().Fields {
		kind := f.Type.ResolveAliases().Kind
		if f.IsMeta() || f.Patch || kind != model.Boolean && kind != model.Struct || slices.Contains(parent, f) {
			continue
		}
		path := append(slices.Clip(parent), f)
		isListed := slices.ContainsFunc(l.protocol.Capabilities, func(c *model.Capability) bool {
			return c.Side == side && hasPathPrefix(c.Path, path[1:])
		})
		if !isListed && (kind == model.Boolean || f.MayBeNil() && f.Default == nil) {
			paths = append(paths, path)
		}
		paths = append(paths, l.findUnlistedCapabilities(side, path)...)
	}
	return paths
}

func hasPathPrefix(path, prefix []*model.Field) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

func (l *loader) addDiscoveredCapability(side model.Side, path []*model.Field, discovered [][]*model.Field) {
	leaf := path[len(path)-1]
	entry := CapabilityEntry{Side: side, Path: (&model.Capability{Path: path}).FormatPath()}
	for _, m := range l.protocol.Methods {
		if m.Side != side || m.Gate != nil || m.Required || m.Condition != "" || !mentionsMethod(leaf, m) {
			continue
		}
		isOtherOwner := func(other []*model.Field) bool {
			return !hasPathPrefix(other, path) && mentionsMethod(other[len(other)-1], m)
		}
		if strings.HasSuffix(model.DeriveGoName(m.Name), model.DeriveGoName(leaf.Name)) || !slices.ContainsFunc(discovered, isOtherOwner) {
			entry.Methods = append(entry.Methods, m.Name)
		}
	}
	if err := l.applyCapability(entry); err != nil {
		l.addElementWarning("ungated-capability", entry.Path, leaf.Pos, "the capability %s gets no constant: %v", entry.Path, err)
		return
	}
	hasChildren := slices.ContainsFunc(discovered, func(other []*model.Field) bool { return len(other) > len(path) && hasPathPrefix(other, path) })
	if entry.Methods == nil && !hasChildren {
		suggestion := fmt.Sprintf("capabilities: [{side: %s, path: %s, methods: [METHOD], params: [METHOD SELECTOR]}]", side, entry.Path)
		l.addElementWarning("ungated-capability", entry.Path, leaf.Pos, "the elements that the capability %s gates are unknown, so nothing checks it; add to an overlay: %s", entry.Path, suggestion)
	}
}

// mentionsMethod reports whether the description of f or of its type names m as code.
func mentionsMethod(f *model.Field, m *model.Method) bool {
	return strings.Contains(f.Doc.Text+f.Type.Doc.Text, "`"+m.Name+"`")
}
