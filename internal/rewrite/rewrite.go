package rewrite

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/typecheck"
	"github.com/acpgen/acpgen/model"
)

// Result is a rewritten package.
type Result struct {
	// Files holds the files that changed or were added, by name.
	Files emit.Files
	// Edits describes each rewritten use, at its position before the rewrite.
	Edits []*model.Diagnostic
	// Stubbed lists, sorted, the declarations that AdaptPackage replaced with stubs.
	Stubbed []Stubbed
}

// Stubbed is a declaration that the package uses and the new revision cannot provide.
type Stubbed struct {
	Declaration
	Cause Cause
}

// Cause specifies why a declaration is stubbed.
type Cause int

// The causes.
const (
	Removed Cause = iota
	// Reshaped is a declaration whose type changed in a way that cannot be rewritten.
	Reshaped
	// Dependent is a declaration that did not change, but needs a stubbed one.
	Dependent
)

// FixPackage rewrites the uses in pkg of renamed declarations, and of fields that moved
// between value, pointer and Patch. It skips the uses that it cannot rewrite, and lines that
// have a type error in pkg, since those may already be written for the new revision.
func (m *Migration) FixPackage(pkg *typecheck.Package) Result {
	return m.newRewriter(pkg).rewriteFiles()
}

// rewriter rewrites one package.
type rewriter struct {
	*resolver
	source *typecheck.Package
	info   *types.Info
	result Result
	// stubs is nil if unavailable declarations are left as they are.
	stubs *stubFile
}

// fileRewriter rewrites one file.
type fileRewriter struct {
	*rewriter
	*editor
	root       inspector.Cursor
	errorLines map[int]bool
	// unconverted holds the field selectors whose value must stay in its new shape.
	unconverted map[ast.Expr]bool
	// discarded holds the nodes whose text is not rendered.
	discarded map[ast.Node]bool
}

func (m *Migration) newRewriter(pkg *typecheck.Package) *rewriter {
	return &rewriter{resolver: m.newResolver(pkg.Types), source: pkg, info: pkg.Info, result: Result{Files: emit.Files{}}}
}

func (m *Migration) newResolver(pkg *types.Package) *resolver {
	return &resolver{Migration: m, pkg: pkg, unusable: map[*types.TypeName]bool{}, compatible: map[*types.TypeName]bool{}}
}

func (r *rewriter) rewriteFiles() Result {
	for _, file := range r.source.Files {
		f := &fileRewriter{
			rewriter: r, editor: newEditor(file), root: inspector.New([]*ast.File{file.Syntax}).Root(),
			errorLines: map[int]bool{}, unconverted: map[ast.Expr]bool{}, discarded: map[ast.Node]bool{},
		}
		for _, typeError := range r.source.Errors {
			if file.Syntax.FileStart <= typeError.Pos && typeError.Pos <= file.Syntax.FileEnd {
				f.errorLines[r.source.Fset.PositionFor(typeError.Pos, false).Line] = true
			}
		}
		f.trackImports(r.info)
		f.root.Inspect(nil, f.visitNode)
		f.keepVariablesUsed()
		if source := f.renderFile(r.info); !bytes.Equal(source, file.Source) {
			r.result.Files[file.Name] = formatLikeOriginal(source, file.Source)
		}
	}
	return r.result
}

// formatLikeOriginal applies gofmt to source if original was formatted. A syntax error is left
// to the type check that follows the rewrite.
func formatLikeOriginal(source, original []byte) []byte {
	if formatted, err := format.Source(original); err != nil || !bytes.Equal(formatted, original) {
		return source
	}
	if formatted, err := format.Source(source); err == nil {
		return formatted
	}
	return source
}

// visitNode records the edits for one node, and reports whether to visit its children.
func (f *fileRewriter) visitNode(cursor inspector.Cursor) bool {
	if f.stubs != nil && f.omitUnavailableNode(cursor) {
		return false
	}
	if f.errorLines[f.source.Fset.PositionFor(cursor.Node().Pos(), false).Line] {
		return true
	}
	switch node := cursor.Node().(type) {
	case *ast.Ident:
		f.rewriteIdentifier(cursor, node)
	case *ast.SelectorExpr:
		if selection := f.info.Selections[node]; selection != nil {
			f.rewriteSelector(cursor, node, selection)
		}
	case *ast.KeyValueExpr:
		return f.rewriteLiteralField(cursor, node)
	case *ast.AssignStmt:
		f.rewriteAssignment(node)
	case *ast.IncDecStmt:
		f.rewriteUpdate(node, node.X, node.Tok.String()[:1], nil)
	case *ast.CallExpr:
		f.rewriteStructConversion(node)
	}
	return true
}

func (f *fileRewriter) recordEdit(node ast.Node, format string, args ...any) {
	position := f.source.Fset.PositionFor(node.Pos(), false)
	f.result.Edits = append(f.result.Edits, model.Pos{File: f.Name, Line: position.Line, Column: position.Column}.Errorf(format, args...))
}

func (f *fileRewriter) renameIdentifier(id *ast.Ident, successor types.Object) {
	if successor != nil && successor.Name() != id.Name {
		f.replaceWithText(id, successor.Name())
		f.recordEdit(id, "renamed %s to %s", id.Name, successor.Name())
	}
}

func (f *fileRewriter) rewriteIdentifier(cursor inspector.Cursor, id *ast.Ident) {
	object := f.info.Uses[id]
	if field, ok := object.(*types.Var); ok && field.Embedded() && !f.isMigrated(field) {
		object = nil // an embedded field has the name of its type
		if typeName := getTypeName(field.Type()); typeName != nil && typeName.Name() == id.Name {
			object = typeName
		}
	}
	if !f.isMigrated(object) || object.Parent() != object.Pkg().Scope() {
		return
	}
	var reference ast.Node = id
	if cursor.ParentEdgeKind() == edge.SelectorExpr_Sel {
		reference = cursor.Parent().Node()
	}
	if f.stubs == nil || !f.stubObject(reference, object) {
		f.renameIdentifier(id, f.findSuccessor(object))
	}
}

func (f *fileRewriter) rewriteSelector(cursor inspector.Cursor, selector *ast.SelectorExpr, selection *types.Selection) {
	m, ok := f.resolveMember(selection.Recv(), selection.Obj())
	if !ok || f.isStubbedType(m.owner) {
		return
	}
	change, isRewritable := f.findShapeChange(m)
	if isRewritable && change != nil && !f.unconverted[selector] {
		if isRewritable = f.rewriteRead(cursor, selector, change); isRewritable {
			f.recordEdit(selector.Sel, "%s", change.description)
		}
	}
	if !isRewritable && f.stubs != nil {
		f.stubMember(cursor, selector, m)
		return
	}
	f.renameIdentifier(selector.Sel, m.current)
}

// resolveLiteralField returns the field that is the key of element, in a struct literal.
func (r *rewriter) resolveLiteralField(literal ast.Node, element *ast.KeyValueExpr) (member, bool) {
	key, _ := element.Key.(*ast.Ident)
	if field, ok := r.info.Uses[key].(*types.Var); ok && field.IsField() {
		return r.resolveMember(r.info.TypeOf(literal.(ast.Expr)), field)
	}
	return member{}, false
}

func (f *fileRewriter) rewriteLiteralField(cursor inspector.Cursor, element *ast.KeyValueExpr) (visitChildren bool) {
	m, ok := f.resolveLiteralField(cursor.Parent().Node(), element)
	if !ok || f.isStubbedType(m.owner) {
		return true
	}
	change, isRewritable := f.findShapeChange(m)
	if !isRewritable && f.stubs != nil {
		f.recordStubbedMember(m)
		f.deleteNode(element)
		return false
	}
	f.renameIdentifier(element.Key.(*ast.Ident), m.current)
	if change != nil {
		f.rewriteWrite(element.Key, element.Value, change)
	}
	return true
}

func (f *fileRewriter) deleteNode(node ast.Node) { f.deleted[node], f.discarded[node] = true, true }

// keepVariablesUsed inserts "_ = x" for each local variable whose only reads were discarded.
func (f *fileRewriter) keepVariablesUsed() {
	isRead := map[types.Object]bool{}
	var discardedReads []inspector.Cursor
	for cursor := range f.root.Preorder((*ast.Ident)(nil)) {
		variable, ok := f.info.Uses[cursor.Node().(*ast.Ident)].(*types.Var)
		if !ok || variable.Kind() != types.LocalVar || cursor.ParentEdgeKind() == edge.AssignStmt_Lhs {
			continue
		}
		var outermostDiscarded inspector.Cursor
		for ancestor := range cursor.Enclosing() {
			if f.discarded[ancestor.Node()] {
				outermostDiscarded = ancestor
			}
		}
		if !outermostDiscarded.Valid() {
			isRead[variable] = true
		} else if variable.Pos() < outermostDiscarded.Node().Pos() && f.info.Implicits[outermostDiscarded.Node()] != variable {
			discardedReads = append(discardedReads, cursor)
		}
	}
	for _, cursor := range discardedReads {
		if variable := f.info.Uses[cursor.Node().(*ast.Ident)]; !isRead[variable] {
			isRead[variable] = true
			f.insertBlankAssignment(cursor, variable)
		}
	}
}

// insertBlankAssignment reads variable before the outermost statement that encloses cursor
// that is in its scope.
func (f *fileRewriter) insertBlankAssignment(cursor inspector.Cursor, variable types.Object) {
	var statement ast.Node
	for ancestor := range cursor.Enclosing() {
		_, isClause := ancestor.Node().(*ast.CaseClause)
		kind := ancestor.ParentEdgeKind()
		isInList := kind == edge.BlockStmt_List || kind == edge.CaseClause_Body || kind == edge.CommClause_Body
		if isInList && !isClause && ancestor.Node().Pos() > variable.Pos() {
			statement = ancestor.Node()
		}
	}
	if f.deleted[statement] {
		delete(f.deleted, statement)
		f.replaceWithText(statement, "_ = "+variable.Name())
	} else if statement != nil {
		f.wrapNode(statement, func(text renderer) string { return fmt.Sprintf("_ = %s\n%s", variable.Name(), text()) })
	}
}

var qualifiedNamePattern = regexp.MustCompile("\x00([^\x00]*)\x00\\.([\\pL\\pN_]+)")

// formatType returns the text for t, a type of the old revision, in the file of e.
func (r *rewriter) formatType(e *editor, t types.Type) string {
	packages := map[string]*types.Package{}
	text := types.TypeString(t, func(pkg *types.Package) string {
		if pkg == r.pkg {
			return ""
		}
		packages[pkg.Path()] = pkg
		return "\x00" + pkg.Path() + "\x00"
	})
	return qualifiedNamePattern.ReplaceAllStringFunc(text, func(qualified string) string {
		match := qualifiedNamePattern.FindStringSubmatch(qualified)
		importPath, name := match[1], match[2]
		if object := packages[importPath].Scope().Lookup(name); r.isMigrated(object) {
			if r.stubs != nil && !r.isAvailable(object) {
				return r.declareObjectStub(object)
			}
			name = cmp.Or(r.findSuccessor(object), object).Name()
		}
		return e.qualifyName(importPath, name)
	})
}

// rewriteStructConversion copies field by field between two structs that no longer
// have the same underlying type.
func (f *fileRewriter) rewriteStructConversion(call *ast.CallExpr) {
	if !f.info.Types[call.Fun].IsType() || len(call.Args) != 1 {
		return
	}
	sourceType, targetType := f.info.TypeOf(call.Args[0]), f.info.TypeOf(call.Fun)
	source, target := getTypeName(sourceType), getTypeName(targetType)
	if source == nil || target == nil || !f.isMigrated(source) || !f.isMigrated(target) || !isStruct(source.Type()) || !isStruct(target.Type()) {
		return
	}
	if f.isStubbedType(source) != f.isStubbedType(target) {
		f.replacements[call.Fun] = func() string {
			result := "new(" + f.formatType(f.editor, target.Type()) + ")"
			if isStruct(targetType) {
				result = "*" + result
			}
			return fmt.Sprintf("func(%s) %s { return %s }", f.formatType(f.editor, sourceType), f.formatType(f.editor, targetType), result)
		}
		f.discarded[call.Fun] = true
		return
	}
	if !f.isAvailable(source) || !f.isAvailable(target) || !isStruct(targetType) {
		return
	}
	newSource, newTarget := f.findSuccessor(source).Type(), f.findSuccessor(target).Type()
	if types.ConvertibleTo(newSource, newTarget) {
		return
	}
	f.recordEdit(call, "%s no longer converts to %s, so their common fields are copied", source.Name(), target.Name())
	f.replacements[call] = func() string {
		targetText, fields := f.formatType(f.editor, targetType), ""
		sourceFields := slices.Collect(newSource.Underlying().(*types.Struct).Fields())
		for field := range newTarget.Underlying().(*types.Struct).Fields() {
			if slices.ContainsFunc(sourceFields, func(other *types.Var) bool {
				return other.Name() == field.Name() && types.Identical(other.Type(), field.Type())
			}) {
				fields += fmt.Sprintf("%s: in.%[1]s, ", field.Name())
			}
		}
		return fmt.Sprintf("func(in %s) %s { return %[2]s{%s} }(%s)", f.formatType(f.editor, sourceType), targetText, fields, f.renderNode(call.Args[0]))
	}
}

func isStruct(t types.Type) bool {
	_, ok := t.Underlying().(*types.Struct)
	return ok
}

func isAddressOperator(node ast.Node) bool {
	unary, ok := node.(*ast.UnaryExpr)
	return ok && unary.Op == token.AND
}
