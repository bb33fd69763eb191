// Package loader reads an ACP schema and its overlays into a [model.Protocol].
// It is the only package that depends on JSON Schema, and it recognizes constructs by
// their structure, never by the name of a type.
package loader

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/model"
)

// Input holds the files and options from which one protocol is loaded.
type Input struct {
	Version int
	Schema  input.File
	// Extensions are vendors' schemas, which add to Schema.
	Extensions []input.File
	// OtherSchemas are those of the other versions, whose types an extension may name under x-on.
	OtherSchemas []input.File
	// Overlays apply in order.
	Overlays []*Overlay
	// Baseline, if set, is the revision that Overlays are written for. Their entries
	// follow the elements that Schema has renamed since.
	Baseline *model.Protocol
}

// loadWithoutRenames builds the model with the overlays as they are written.
func loadWithoutRenames(in Input) (*model.Protocol, []*model.Diagnostic, error) {
	root, err := parseDocument(in.Schema)
	if err != nil {
		return nil, nil, err
	}
	l := &loader{
		in:       in,
		root:     root,
		protocol: &model.Protocol{Version: in.Version, File: in.Schema.Name},
		types:    map[*node]*model.Type{},
		unions:   map[*node]*model.Field{},
		skipped:  map[*node]bool{},
		named:    map[string]bool{},

		rawReasons: map[*node]error{},
	}
	for _, step := range []func() error{
		l.findDefinitions, l.addExtensions, l.checkKeywordTypes, l.checkRefs, l.checkVersion,
		l.buildTypes, l.checkAddedBranches, l.checkTypesAreFinite, l.buildMethods, l.applyOverlays,
	} {
		if err := step(); err != nil {
			return nil, nil, err
		}
	}
	l.discoverCapabilities()
	l.resolveState()
	l.reportUnusedKeywords()
	return l.protocol, l.sortWarnings(), nil
}

type loader struct {
	in       Input
	root     *node
	defs     []*node
	protocol *model.Protocol
	warnings []*model.Diagnostic

	types   map[*node]*model.Type  // by the node that declares them
	unions  map[*node]*model.Field // unions with sibling members, by the node with the branches
	skipped map[*node]bool         // schemas that became raw JSON as a whole
	named   map[string]bool        // IDs that have an assigned Go name
	// linkSteps and detailSteps run in that order, once every definition has its shape.
	linkSteps, detailSteps []func()

	extensions, metaKeys []*node
	keys                 []keyDeclaration
	otherDefinitions     map[string]bool
	addedBranches        []addedBranch
	rawReasons           map[*node]error
}

// addWarning adds a warning about a keyword or an overlay entry.
func (l *loader) addWarning(pos model.Pos, format string, args ...any) {
	code, element := "ignored-keyword", strings.TrimPrefix(pos.Pointer, "/$defs/")
	if pos.Pointer == "" {
		code, element = "unmatched-entry", filepath.Base(pos.File)+":"+strconv.Itoa(pos.Line)
	}
	l.addElementWarning(code, element, pos, format, args...)
}

func (l *loader) addElementWarning(code, element string, pos model.Pos, format string, args ...any) {
	l.warnings = append(l.warnings, pos.Errorf(format, args...).SetIdentity(code, element))
}

func (l *loader) sortWarnings() []*model.Diagnostic {
	slices.SortStableFunc(l.warnings, func(a, b *model.Diagnostic) int { return a.Pos.ComparePosition(b.Pos) })
	return slices.CompactFunc(l.warnings, func(a, b *model.Diagnostic) bool { return *a == *b })
}

func listDefinitions(root *node) []*node {
	var definitions []*node
	for _, key := range []string{"$defs", "definitions"} {
		if defs := root.useMember(key); defs != nil && defs.kind == '{' {
			definitions = append(definitions, defs.children...)
		}
	}
	return definitions
}

func (l *loader) findDefinitions() error {
	l.defs = listDefinitions(l.root)
	isMethod := func(def *node) bool { return def.peekMember("x-method") != nil }
	if !slices.ContainsFunc(l.defs, isMethod) && l.root.peekMember("x-methods") == nil {
		return l.root.getPosition().Errorf(`not an ACP schema: no definition under "$defs" has an "x-method"`)
	}
	return nil
}

// isDefinition reports whether n is a direct member of the root's $defs.
func (l *loader) isDefinition(n *node) bool {
	defs := n.parent
	return defs != nil && defs.parent != nil && defs.parent.parent == nil && (defs.key == "$defs" || defs.key == "definitions")
}

// resolveGoName returns the name that the last overlay assigns to id, or else derivedName.
func (l *loader) resolveGoName(id, derivedName string) string {
	l.named[id] = true
	for _, overlay := range slices.Backward(l.in.Overlays) {
		if name, ok := overlay.Names[id]; ok {
			return name.Value
		}
	}
	return derivedName
}
