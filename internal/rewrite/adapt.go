package rewrite

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/acpgen/acpgen/internal/typecheck"
)

// AdaptPackage is [Migration.FixPackage] for a template. In addition, what the new revision lacks
// behaves as if no peer ever used it: a field reads as zero and ignores writes, a
// variant neither matches nor is sent, a handler is not registered, and a function
// returns zero values or [errors.ErrUnsupported].
func (m *Migration) AdaptPackage(pkg *typecheck.Package) Result {
	r := m.newRewriter(pkg)
	r.stubs = &stubFile{editor: newEditor(typecheck.File{}), declarations: map[string]string{}, unmarked: m.newResolver(pkg.Types)}
	r.markUnusableStructs()
	r.rewriteFiles()
	if source := r.renderStubFile(); source != nil {
		r.result.Files[path.Join(path.Dir(pkg.Files[0].Name), stubFileName)] = source
	}
	slices.SortFunc(r.result.Stubbed, func(a, b Stubbed) int { return cmp.Compare(a.String(), b.String()) })
	r.result.Stubbed = slices.Compact(r.result.Stubbed)
	return r.result
}

// markUnusableStructs finds the structs for which a zero value cannot substitute for
// an unavailable field: the field is required, and the package reads or must write it.
func (r *rewriter) markUnusableStructs() {
	type fieldUse struct {
		member
		isRead bool
	}
	var uses []fieldUse
	for _, file := range r.source.Files {
		for cursor := range inspector.New([]*ast.File{file.Syntax}).Root().Preorder((*ast.SelectorExpr)(nil), (*ast.KeyValueExpr)(nil)) {
			use, ok := fieldUse{}, false
			switch node := cursor.Node().(type) {
			case *ast.KeyValueExpr:
				use.member, ok = r.resolveLiteralField(cursor.Parent().Node(), node)
			case *ast.SelectorExpr:
				if selection := r.info.Selections[node]; selection != nil {
					use.member, ok = r.resolveMember(selection.Recv(), selection.Obj())
					use.isRead = cursor.ParentEdgeKind() != edge.AssignStmt_Lhs
				}
			}
			if ok && isRequiredField(use.owner.Type(), use.old.Name()) {
				uses = append(uses, use)
			}
		}
	}
	for previousCount := -1; previousCount != len(r.unusable); {
		previousCount = len(r.unusable)
		for _, use := range uses {
			if _, isRewritable := r.findShapeChange(use.member); !isRewritable && (use.isRead || use.current != nil) && r.isAvailable(use.owner) {
				r.recordStubbedMember(use.member)
				r.unusable[use.owner] = true
				clear(r.compatible)
			}
		}
	}
}

func (r *rewriter) isStubbedType(typeName *types.TypeName) bool {
	return r.stubs != nil && typeName != nil && r.isMigrated(typeName) && !r.isAvailable(typeName)
}

// recordStubbedObject reports whether object is an unavailable package-level object.
func (r *rewriter) recordStubbedObject(object types.Object) bool {
	if !r.isMigrated(object) || object.Parent() != object.Pkg().Scope() || r.isAvailable(object) {
		return false
	}
	stubbed := Stubbed{Declaration{Directory: r.findDirectory(object.Pkg()), Name: object.Name()}, Reshaped}
	if r.findSuccessor(object) == nil {
		stubbed.Cause = Removed
	} else if r.stubs.unmarked.isAvailable(object) {
		stubbed.Cause = Dependent
	}
	r.result.Stubbed = append(r.result.Stubbed, stubbed)
	return true
}

func (r *rewriter) recordStubbedMember(m member) {
	stubbed := Stubbed{Declaration{r.findDirectory(m.owner.Pkg()), m.owner.Name(), m.old.Name()}, Reshaped}
	if m.current == nil {
		stubbed.Cause = Removed
	} else if r.stubs.unmarked.isSameType(m.old.Type(), m.current.Type()) {
		stubbed.Cause = Dependent
	}
	r.result.Stubbed = append(r.result.Stubbed, stubbed)
}

// stubObject replaces reference if object is unavailable, and reports whether it did.
func (f *fileRewriter) stubObject(reference ast.Node, object types.Object) bool {
	_, isConstant := object.(*types.Const)
	isCapability := isConstant && strings.HasSuffix(object.Type().String(), "Capability")
	switch isUnavailable := f.recordStubbedObject(object); {
	case isCapability && (isUnavailable || f.DisabledCapabilities[f.findDirectory(object.Pkg())+"."+object.Name()]):
		f.replacements[reference] = func() string {
			return f.formatType(f.editor, object.Type()) + "(" + f.qualifyName(f.Base+"/acpcodec", "AbsentCapability") + ")"
		}
	case isUnavailable:
		f.replacements[reference] = func() string { return f.declareObjectStub(object) }
	default:
		return false
	}
	return true
}

func (f *fileRewriter) stubMember(cursor inspector.Cursor, selector *ast.SelectorExpr, m member) {
	f.recordStubbedMember(m)
	f.replacements[selector] = func() string {
		call := f.declareMemberStub(m) + "(" + f.renderNode(selector.X) + ")"
		if _, isField := m.old.(*types.Var); isField {
			return parenthesizeOperand(cursor, "*"+call)
		}
		return call
	}
}

// omitUnavailableNode removes the node at cursor if a stub cannot replace it, and
// reports whether it did.
func (f *fileRewriter) omitUnavailableNode(cursor inspector.Cursor) bool {
	switch node := cursor.Node().(type) {
	case *ast.FuncDecl:
		f.replaceIncompatibleMethod(node)
	case *ast.TypeSwitchStmt:
		f.omitUnavailableCases(node)
	case *ast.TypeAssertExpr:
		if node.Type != nil && f.isStubbedType(getTypeName(f.info.TypeOf(node.Type))) {
			f.wrapNode(node.X, func(operand renderer) string { return "any(" + operand() + ")" })
		}
	case *ast.KeyValueExpr:
		if f.isUnavailableEntry(node.Key, node.Value) || f.isUnavailableOptionalValue(cursor, node) {
			f.deleteNode(node)
		}
	case *ast.AssignStmt:
		if entry, ok := node.Lhs[0].(*ast.IndexExpr); ok && len(node.Lhs) == 1 && f.isUnavailableEntry(entry.Index, node.Rhs[0]) {
			f.deleteNode(node)
		}
	}
	if expression, ok := cursor.Node().(ast.Expr); ok && !f.discarded[expression] && f.info.Types[expression].IsValue() {
		if variant := getTypeName(f.info.TypeOf(expression)); f.isStubbedType(variant) {
			if union := findUnion(variant); union != nil && f.isAvailable(union) && types.Identical(f.findExpectedType(cursor), union.Type()) {
				f.recordStubbedObject(variant)
				f.omitVariant(cursor, union)
			}
		}
	}
	return f.discarded[cursor.Node()]
}

func (f *fileRewriter) omitUnavailableCases(statement *ast.TypeSwitchStmt) {
	isSymbolUsed := false
	for _, clause := range statement.Body.List {
		clause := clause.(*ast.CaseClause)
		unavailableCount := 0
		for _, caseType := range clause.List {
			if variant := getTypeName(f.info.TypeOf(caseType)); f.isStubbedType(variant) {
				unavailableCount++
				f.recordStubbedObject(variant)
				// A list keeps its length, which determines the type of the clause's variable.
				f.replaceWithText(caseType, "interface{ absent"+variant.Name()+"() }")
				f.discarded[caseType] = true
			}
		}
		if unavailableCount > 0 && unavailableCount == len(clause.List) {
			f.deleteNode(clause)
			continue
		}
		for node := range ast.Preorder(clause) {
			id, ok := node.(*ast.Ident)
			isSymbolUsed = isSymbolUsed || ok && f.info.Uses[id] != nil && f.info.Uses[id] == f.info.Implicits[clause]
		}
	}
	if assignment, ok := statement.Assign.(*ast.AssignStmt); ok && !isSymbolUsed {
		f.replacements[assignment] = func() string { return f.renderNode(assignment.Rhs[0]) }
	}
}

// isUnavailableEntry reports whether a map entry or field registers a handler that
// cannot run: key names a removed constant, or the handler takes a stubbed type.
func (f *fileRewriter) isUnavailableEntry(key, value ast.Expr) bool {
	isUnavailable := false
	for node := range ast.Preorder(key) {
		if id, ok := node.(*ast.Ident); ok {
			constant, isConstant := f.info.Uses[id].(*types.Const)
			isUnavailable = isConstant && f.recordStubbedObject(constant) || isUnavailable
		}
	}
	handlers := []ast.Expr{value}
	if call, ok := value.(*ast.CallExpr); ok {
		handlers = call.Args
	}
	for _, handler := range handlers {
		if signature, ok := f.info.TypeOf(handler).(*types.Signature); ok {
			for parameter := range signature.Params().Variables() {
				typeName := getTypeName(parameter.Type())
				isUnavailable = typeName != nil && f.recordStubbedObject(typeName) || isUnavailable
			}
		}
	}
	return isUnavailable
}

// isUnavailableOptionalValue reports whether element sets an optional field to a
// removed enum value.
func (f *fileRewriter) isUnavailableOptionalValue(cursor inspector.Cursor, element *ast.KeyValueExpr) bool {
	m, ok := f.resolveLiteralField(cursor.Parent().Node(), element)
	if !ok || isRequiredField(m.owner.Type(), m.old.Name()) {
		return false
	}
	selector, ok := f.unwrapElement(element.Value, f.getShape(m.owner, m.old).kind).(*ast.SelectorExpr)
	if !ok {
		return false
	}
	constant, ok := f.info.Uses[selector.Sel].(*types.Const)
	return ok && f.recordStubbedObject(constant)
}

// omitVariant removes the value at cursor, which would be an unavailable variant of union.
func (f *fileRewriter) omitVariant(cursor inspector.Cursor, union *types.TypeName) {
	parent := cursor.Parent()
	switch node := parent.Node().(type) {
	case *ast.CompositeLit:
		if !isStruct(f.info.TypeOf(node)) {
			f.deleteNode(cursor.Node())
			return
		}
	case *ast.KeyValueExpr:
		// A variant that requires the value is omitted too.
		if m, ok := f.resolveLiteralField(parent.Parent().Node(), node); ok && isUnionRequired(union) {
			outerCursor, outerUnion := parent.Parent().Parent(), findUnion(m.owner)
			if outerUnion != nil && isAddressOperator(outerCursor.Node()) && types.Identical(f.findExpectedType(outerCursor), outerUnion.Type()) {
				f.discarded[cursor.Node()] = true
				f.omitVariant(outerCursor, outerUnion)
				return
			}
		}
	case *ast.CallExpr:
		if f.omitCallArgument(parent, cursor.Node(), union) {
			f.discarded[cursor.Node()] = true
			return
		}
	}
	f.replacements[cursor.Node()] = func() string { return f.formatType(f.editor, union.Type()) + "(nil)" }
	f.discarded[cursor.Node()] = true
}

// omitCallArgument drops argument from a call of append, or skips a call that has no
// result but an error, if nil is not a valid value of union. It reports whether it did.
func (f *fileRewriter) omitCallArgument(cursor inspector.Cursor, argument ast.Node, union *types.TypeName) bool {
	call := cursor.Node().(*ast.CallExpr)
	switch {
	case typeutil.Callee(f.info, call) == types.Universe.Lookup("append"):
		f.deleteNode(argument)
	case !isUnionRequired(union):
		return false
	case cursor.ParentEdgeKind() == edge.ExprStmt_X:
		f.deleteNode(cursor.Parent().Node())
	case isErrorType(f.info.TypeOf(call)) && cursor.ParentEdgeKind() != edge.DeferStmt_Call && cursor.ParentEdgeKind() != edge.GoStmt_Call:
		f.replaceWithText(call, "error(nil)")
		f.discarded[call] = true
	default:
		return false
	}
	return true
}

func isErrorType(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// isUnionRequired reports whether union is the type of a required field, or the only
// content of a struct.
func isUnionRequired(union *types.TypeName) bool {
	scope := union.Pkg().Scope()
	return slices.ContainsFunc(scope.Names(), func(name string) bool {
		t := scope.Lookup(name).Type()
		definition, ok := t.Underlying().(*types.Struct)
		return ok && slices.ContainsFunc(slices.Collect(definition.Fields()), func(field *types.Var) bool {
			return types.Identical(field.Type(), union.Type()) && (definition.NumFields() == 1 || isRequiredField(t, field.Name()))
		})
	})
}

// findExpectedType returns the type that the expression at cursor is assigned or
// converted to, or nil.
func (f *fileRewriter) findExpectedType(cursor inspector.Cursor) types.Type {
	kind, index := cursor.ParentEdge()
	switch parent := cursor.Parent().Node().(type) {
	case *ast.AssignStmt:
		if kind == edge.AssignStmt_Rhs && parent.Tok == token.ASSIGN {
			return f.info.TypeOf(parent.Lhs[index])
		}
	case *ast.ValueSpec:
		return f.info.TypeOf(parent.Type)
	case *ast.BinaryExpr:
		if kind == edge.BinaryExpr_X {
			return f.info.TypeOf(parent.Y)
		}
		return f.info.TypeOf(parent.X)
	case *ast.CallExpr:
		signature, ok := f.info.TypeOf(parent.Fun).(*types.Signature)
		switch {
		case kind != edge.CallExpr_Args:
		case !ok:
			return f.info.TypeOf(parent.Fun)
		case signature.Variadic() && index >= signature.Params().Len()-1:
			return getElementType(signature.Params().At(signature.Params().Len() - 1).Type())
		default:
			return signature.Params().At(index).Type()
		}
	case *ast.ReturnStmt:
		for function := range cursor.Enclosing((*ast.FuncLit)(nil), (*ast.FuncDecl)(nil)) {
			if declaration, ok := function.Node().(*ast.FuncDecl); ok {
				return f.info.TypeOf(declaration.Name).(*types.Signature).Results().At(index).Type()
			}
			return f.info.TypeOf(function.Node().(ast.Expr)).(*types.Signature).Results().At(index).Type()
		}
	case *ast.CompositeLit:
		if definition, ok := f.info.TypeOf(parent).Underlying().(*types.Struct); ok && kind == edge.CompositeLit_Elts {
			return definition.Field(index).Type()
		}
		return getElementType(f.info.TypeOf(parent))
	case *ast.KeyValueExpr:
		return cmp.Or(getElementType(f.info.TypeOf(cursor.Parent().Parent().Node().(ast.Expr))), f.info.TypeOf(parent.Key))
	}
	return nil
}

// getElementType returns the element type of a slice, array or map, and otherwise nil.
func getElementType(t types.Type) types.Type {
	if _, isPointer := t.Underlying().(*types.Pointer); isPointer {
		return nil
	}
	if container, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return nil
}
