package loader

import (
	"cmp"
	"slices"

	"github.com/acpgen/acpgen/model"
)

// keyDeclaration is one type of a key under x-meta or x-members.
type keyDeclaration struct {
	name     string
	schema   *node
	isMember bool
	// ownerTypes names the types under x-on that this version defines.
	ownerTypes []string
}

// collectKeys records an extension's keys, without those whose types under x-on are
// all in other protocol versions.
func (l *loader) collectKeys(root *node) error {
	for _, keyword := range []string{metaKeyword, membersKeyword} {
		for _, entry := range root.useMember(keyword).getChildren() {
			schemas := []*node{entry}
			if entry.kind == '[' {
				schemas = entry.children
			}
			for _, schema := range schemas {
				declaration := keyDeclaration{name: entry.key, schema: schema, isMember: keyword == membersKeyword}
				typeNames := schema.useMember("x-on").getStrings()
				for _, name := range typeNames {
					if l.findDefinition(name) != nil {
						declaration.ownerTypes = append(declaration.ownerTypes, name)
					} else if !l.isDefinedInOtherVersion(name) {
						return schema.peekMember("x-on").getPosition().Errorf("%s does not exist%s", name, l.buildMissingNameHint(name, schema))
					}
				}
				if typeNames == nil || declaration.ownerTypes != nil {
					l.keys, l.metaKeys = append(l.keys, declaration), append(l.metaKeys, schema)
				}
			}
		}
	}
	return nil
}

func (l *loader) isDefinedInOtherVersion(name string) bool {
	if l.otherDefinitions == nil {
		l.otherDefinitions = map[string]bool{}
		for _, file := range slices.Concat(l.in.OtherSchemas, l.in.Extensions) {
			root, _ := parseDocument(file) // LoadProtocol reports the error for the file's own version
			for _, def := range listDefinitions(root) {
				l.otherDefinitions[def.key] = true
			}
		}
	}
	return l.otherDefinitions[name]
}

func (l *loader) buildMetaKeys() error {
	for i, declaration := range l.keys {
		n := declaration.schema
		key := &model.MetaKey{Name: declaration.name, IsMember: declaration.isMember, Doc: readDoc(n), Pos: n.getPosition()}
		for j, other := range l.keys {
			if j == i || other.name != declaration.name || other.isMember != declaration.isMember {
				continue
			}
			isShared := func(name string) bool { return slices.Contains(other.ownerTypes, name) }
			if declaration.ownerTypes == nil || other.ownerTypes == nil || slices.ContainsFunc(declaration.ownerTypes, isShared) {
				return other.schema.getPosition().Errorf(`the key %q is already declared at %v; declarations of one key need disjoint "x-on" lists`, key.Name, key.Pos)
			}
			key.Qualifier = n.peekMember("x-on").getStrings()[0]
		}
		if n.parent.kind == '[' && declaration.ownerTypes != nil {
			key.Qualifier = n.peekMember("x-on").getStrings()[0] // the name is the same in a version that lacks the other types
		}
		prefix, title := "Meta", n.useMember("title").getString()
		if key.IsMember {
			prefix = "Member"
		}
		if title == "" && key.Qualifier != "" {
			title = key.Name + " on " + key.Qualifier
		}
		key.GoName = l.resolveGoName(key.GetID(), prefix+model.DeriveGoSuffix(cmp.Or(title, key.Name)))
		key.Type = l.resolveType(n, schemaPath{key.GetID(), key.GoName + "Value"})
		for _, name := range declaration.ownerTypes {
			key.On = append(key.On, l.types[l.findDefinition(name)])
		}
		l.protocol.MetaKeys = append(l.protocol.MetaKeys, key)
	}
	slices.SortStableFunc(l.protocol.MetaKeys, func(a, b *model.MetaKey) int { return cmp.Compare(a.Name, b.Name) })
	return nil
}
