package loader

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/model"
)

// The root keywords that an extension has beyond those of an ACP schema.
const (
	versionsKeyword = "x-versions"
	extendsKeyword  = "x-extends"
	metaKeyword     = "x-meta"
	membersKeyword  = "x-members"
)

// addedBranch is a branch that an extension adds to a union or enum.
type addedBranch struct{ branch, target *node }

// addExtensions makes each extension's definitions and branches part of the
// schema, so that the later steps process them like upstream definitions.
func (l *loader) addExtensions() error {
	for _, file := range l.in.Extensions {
		root, err := parseDocument(file)
		if err != nil {
			return err
		}
		if err := checkExtensionRoot(root); err != nil {
			return err
		}
		isLoadedVersion := func(n *node) bool { return n.text == strconv.Itoa(l.in.Version) }
		if versions := root.useMember(versionsKeyword); versions != nil && !slices.ContainsFunc(versions.children, isLoadedVersion) {
			continue
		}
		for _, def := range listDefinitions(root) {
			if existingDefinition := l.findDefinition(def.key); existingDefinition != nil {
				return def.getPosition().Errorf("%s is already defined at %v; rename it, or add to it under %q", def.key, existingDefinition.getPosition(), extendsKeyword)
			}
			l.defs = append(l.defs, def)
		}
		l.extensions = append(l.extensions, root)
	}
	for _, root := range l.extensions {
		if err := l.collectKeys(root); err != nil {
			return err
		}
		for _, addition := range root.useMember(extendsKeyword).getChildren() {
			if err := l.addBranches(addition); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkExtensionRoot(root *node) error {
	if !hasAnyKeyword(root, "$defs", "definitions", extendsKeyword, metaKeyword, membersKeyword) {
		return root.getPosition().Errorf(`not an extension schema: it has none of "$defs", %q and %q`, extendsKeyword, metaKeyword)
	}
	for _, key := range []string{"$defs", extendsKeyword, metaKeyword, membersKeyword} {
		if n := root.peekMember(key); n != nil && n.kind != '{' {
			return n.getPosition().Errorf("%q must be an object", key)
		}
	}
	versions := root.peekMember(versionsKeyword)
	isNotNumber := func(n *node) bool { return n.kind != '0' }
	if versions != nil && (versions.kind != '[' || len(versions.children) == 0 || slices.ContainsFunc(versions.children, isNotNumber)) {
		return versions.getPosition().Errorf("%q must list protocol versions, such as [1, 2]", versionsKeyword)
	}
	return nil
}

// findDefinition returns a definition of the schema or of an extension, or nil.
func (l *loader) findDefinition(name string) *node {
	for _, root := range append([]*node{l.root}, l.extensions...) {
		if def := cmp.Or(root.peekMember("$defs").peekMember(name), root.peekMember("definitions").peekMember(name)); def != nil {
			return def
		}
	}
	return nil
}

// buildMissingNameHint suggests a correction for an undefined name.
func (l *loader) buildMissingNameHint(name string, source *node) string {
	hint := text.SuggestName(name, listKeys(l.defs))
	if source.doc != l.root.doc {
		hint = " in v" + strconv.Itoa(l.in.Version) + " (" + strconv.Quote(versionsKeyword) + " limits an extension to some versions)" + hint
	}
	return hint
}

func (l *loader) addBranches(addition *node) error {
	def := l.findDefinition(addition.key)
	if def == nil {
		return addition.getPosition().Errorf("%s does not exist%s", addition.key, l.buildMissingNameHint(addition.key, addition))
	}
	branches := cmp.Or(addition.peekMember("anyOf"), addition.peekMember("oneOf"))
	if branches == nil || branches.kind != '[' || !hasOnlyKeys(addition, branches.key, "description", "$comment") {
		return addition.getPosition().Errorf(`only "anyOf" can add to %s; custom members go in _meta, under %q`, addition.key, metaKeyword)
	}
	existingBranches := cmp.Or(def.peekMember("anyOf"), def.peekMember("oneOf"), def.peekMember("enum"))
	if existingBranches == nil {
		return addition.getPosition().Errorf("%s is not a union or an enum", addition.key)
	}
	for _, branch := range branches.children {
		if isEnum(def) && !isEnum(branch) {
			return branch.getPosition().Errorf(`%s is an enum, so a branch needs a "const"`, def.key)
		}
		addedNodes := []*node{branch}
		if existingBranches.key == "enum" {
			addedNodes = listConstants(branch)
		}
		existingBranches.children = append(existingBranches.children, addedNodes...)
		l.addedBranches = append(l.addedBranches, addedBranch{branch, def})
	}
	return nil
}

// checkAddedBranches rejects a branch that makes its union ambiguous, since upstream's variants
// would become raw JSON or be decoded as the added variant.
func (l *loader) checkAddedBranches() error {
	for _, addition := range l.addedBranches {
		t := l.types[addition.target]
		if t.Union != nil {
			t = t.Union.Type
		}
		if reason := l.rawReasons[addition.target]; reason != nil {
			return addition.branch.getPosition().Errorf("the branches added to %s are ambiguous: %v", addition.target.key, reason)
		}
		if len(t.Values) > 0 {
			for _, value := range listConstants(addition.branch) {
				if t.Kind == model.String {
					l.checkCustomName(value, "value", value.text)
				}
			}
			continue
		}
		if t.Tag == "" {
			return addition.branch.getPosition().Errorf("%s has no tag, so peers could not distinguish a custom variant from the standard ones", addition.target.key)
		}
		b, _ := l.planBranch(addition.branch) // planUnion already planned this branch without an error
		tag, ok := l.getTagValue(b, t.Tag)
		if !ok {
			return addition.branch.getPosition().Errorf(`a variant of %s needs the member %q with a "const"`, addition.target.key, t.Tag)
		}
		l.checkCustomName(addition.branch, "tag", tag)
	}
	return nil
}

func (l *loader) checkCustomName(source *node, subject, name string) {
	// A built-in extension describes names that agents already use.
	if source.doc != l.root.doc && !strings.HasPrefix(name, "_") && !strings.HasPrefix(source.doc.name, "builtin:") {
		l.addElementWarning("reserved-name", name, source.getPosition(), `the custom %s %q should begin with "_": ACP reserves all others`, subject, name)
	}
}
