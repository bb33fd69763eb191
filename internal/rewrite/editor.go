package rewrite

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/internal/typecheck"
)

// renderer returns source text. Edits are renderers, so that an edit of a node can
// include the edits of its children, whichever was recorded first.
type renderer func() string

// editor records edits to the nodes of one file, and preserves all other bytes.
type editor struct {
	typecheck.File
	replacements map[ast.Node]renderer
	// wrappers apply after a node's replacement, for edits that its context requires.
	wrappers map[ast.Node][]func(renderer) string
	// deleted holds statements, clauses and list elements.
	deleted map[ast.Node]bool
	// importNames holds the file's name for each import path.
	importNames map[string]string
	// usedImports holds the import paths that rendered text refers to.
	usedImports map[string]bool
}

func newEditor(file typecheck.File) *editor {
	return &editor{
		File: file, replacements: map[ast.Node]renderer{}, wrappers: map[ast.Node][]func(renderer) string{},
		deleted: map[ast.Node]bool{}, importNames: map[string]string{}, usedImports: map[string]bool{},
	}
}

func (e *editor) replaceWithText(node ast.Node, text string) {
	e.replacements[node] = func() string { return text }
}

func (e *editor) wrapNode(node ast.Node, wrapper func(renderer) string) {
	e.wrappers[node] = append(e.wrappers[node], wrapper)
}

func (e *editor) renderNode(node ast.Node) string {
	render := e.replacements[node]
	if render == nil {
		render = func() string { return e.renderChildren(node) }
	}
	for _, wrapper := range e.wrappers[node] {
		renderInner := render
		render = func() string { return wrapper(renderInner) }
	}
	return render()
}

var separatorPattern = regexp.MustCompile(`^[ \t]*,?[ \t]*(\r?\n[ \t]*)?`)

// renderChildren returns the text of node with the edits of its descendants, but not its own.
func (e *editor) renderChildren(node ast.Node) string {
	fileStart := e.Syntax.FileStart
	offset, end := int(node.Pos()-fileStart), int(node.End()-fileStart)
	if node == ast.Node(e.Syntax) {
		offset, end = 0, len(e.Source)
	}
	var text strings.Builder
	ast.Inspect(node, func(child ast.Node) bool {
		if child == node || e.replacements[child] == nil && e.wrappers[child] == nil && !e.deleted[child] {
			return true
		}
		text.Write(e.Source[offset : child.Pos()-fileStart])
		if offset = int(child.End() - fileStart); e.deleted[child] {
			offset += len(separatorPattern.Find(e.Source[offset:end]))
		} else {
			text.WriteString(e.renderNode(child))
		}
		return false
	})
	return text.String() + string(e.Source[offset:end])
}

// qualifyName returns the text that refers to name in a package, which it imports if needed.
func (e *editor) qualifyName(importPath, name string) string {
	e.usedImports[importPath] = true
	switch qualifier := e.importNames[importPath]; qualifier {
	case ".":
		return name
	case "":
		return path.Base(importPath) + "." + name
	default:
		return qualifier + "." + name
	}
}

// trackImports makes rendering record which imports are still used.
func (e *editor) trackImports(info *types.Info) {
	for _, spec := range e.Syntax.Imports {
		if name := info.PkgNameOf(spec); name != nil && name.Name() != "_" {
			e.importNames[name.Imported().Path()] = name.Name()
		}
	}
	for node := range ast.Preorder(e.Syntax) {
		if id, ok := node.(*ast.Ident); ok {
			if name, ok := info.Uses[id].(*types.PkgName); ok {
				e.replacements[id] = func() string {
					e.usedImports[name.Imported().Path()] = true
					return id.Name
				}
			}
		}
	}
}

// renderFile returns the edited file, with the imports that it now needs.
func (e *editor) renderFile(info *types.Info) []byte {
	if text := e.renderChildren(e.Syntax); text == string(e.Source) {
		return e.Source
	}
	var lastSpec *ast.ImportSpec
	var lastDeclaration *ast.GenDecl
	for _, declaration := range e.Syntax.Decls {
		group, _ := declaration.(*ast.GenDecl)
		for _, spec := range e.Syntax.Imports {
			if group == nil || !slices.Contains(group.Specs, ast.Spec(spec)) {
				continue
			}
			switch name := info.PkgNameOf(spec); {
			case name == nil || name.Name() == "_" || name.Name() == "." || spec.Path.Value == `"C"` || e.usedImports[name.Imported().Path()]:
				lastSpec, lastDeclaration = spec, group
			case len(group.Specs) == 1:
				e.deleted[group] = true
			default:
				e.deleted[spec] = true
			}
		}
	}
	newline := "\n"
	if bytes.Contains(e.Source, []byte("\r\n")) {
		newline = "\r\n"
	}
	for _, importPath := range slices.Sorted(maps.Keys(e.usedImports)) {
		switch {
		case e.importNames[importPath] != "":
		case lastSpec == nil:
			e.wrapNode(e.Syntax.Name, func(name renderer) string { return fmt.Sprintf("%s%s%[2]simport %q", name(), newline, importPath) })
		case lastDeclaration.Lparen.IsValid():
			e.wrapNode(lastSpec, func(spec renderer) string { return fmt.Sprintf("%q%s\t%s", importPath, newline, spec()) })
		default:
			e.wrapNode(lastDeclaration, func(group renderer) string { return fmt.Sprintf("import %q%s%s", importPath, newline, group()) })
		}
	}
	return []byte(e.renderChildren(e.Syntax))
}
