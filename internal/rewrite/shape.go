package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// shapeKind is the way in which a field holds its element.
type shapeKind int

const (
	valueShape shapeKind = iota
	pointerShape
	patchShape
)

type shape struct {
	kind    shapeKind
	element types.Type
	// isNillable marks a value whose nil means that the field is absent.
	isNillable bool
}

// shapeChange is a change of a field's type that uses can be rewritten for.
type shapeChange struct {
	old, current shape
	// convertsString is set if the elements are different string types.
	convertsString bool
	description    string
}

func (r *resolver) getShape(owner, field types.Object) shape {
	switch t := types.Unalias(field.Type()).(type) {
	case *types.Pointer:
		return shape{kind: pointerShape, element: t.Elem()}
	case *types.Named:
		if r.isRuntimeObject(t.Obj(), "acpjson", "Patch") {
			return shape{kind: patchShape, element: t.TypeArgs().At(0)}
		}
	}
	return shape{element: field.Type(), isNillable: hasNilValue(field.Type()) && !isRequiredField(owner.Type(), field.Name())}
}

func (r *resolver) isRuntimeObject(object types.Object, directory, name string) bool {
	return object != nil && object.Name() == name && object.Pkg() != nil && object.Pkg().Path() == r.Base+"/"+directory
}

func hasNilValue(t types.Type) bool { return types.AssignableTo(types.Typ[types.UntypedNil], t) }

func hasBasicInfo(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

// findShapeChange returns nil and true if m keeps its type, and nil and false if its
// uses cannot be rewritten.
func (r *resolver) findShapeChange(m member) (change *shapeChange, isRewritable bool) {
	if m.current == nil {
		return nil, false
	}
	_, wasField := m.old.(*types.Var)
	_, isField := m.current.(*types.Var)
	if isSame := r.isSameType(m.old.Type(), m.current.Type()); isSame || !wasField || !isField {
		return nil, isSame && wasField == isField
	}
	change = &shapeChange{old: r.getShape(m.owner, m.old), current: r.getShape(r.findSuccessor(m.owner), m.current)}
	if change.convertsString = !r.isSameType(change.old.element, change.current.element); change.convertsString {
		areStrings := hasBasicInfo(change.old.element, types.IsString) && hasBasicInfo(change.current.element, types.IsString)
		if !areStrings || change.old.kind != valueShape && (change.old.kind != pointerShape || change.current.kind != pointerShape) {
			return nil, false
		}
	}
	change.description = fmt.Sprintf("%s.%s changed from %s to %s", m.owner.Name(), m.old.Name(),
		types.TypeString(m.old.Type(), (*types.Package).Name), types.TypeString(m.current.Type(), (*types.Package).Name))
	return change, true
}

// findSelectorChange returns the change of the field that expression selects, or nil.
func (f *fileRewriter) findSelectorChange(expression ast.Expr) *shapeChange {
	selector, _ := expression.(*ast.SelectorExpr)
	if selection := f.info.Selections[selector]; selection != nil {
		if m, ok := f.resolveMember(selection.Recv(), selection.Obj()); ok && !f.isStubbedType(m.owner) {
			change, _ := f.findShapeChange(m)
			return change
		}
	}
	return nil
}

func (f *fileRewriter) formatRuntimeCall(name, argument string) string {
	return f.qualifyName(f.Base+"/acpjson", name) + "(" + argument + ")"
}

func (f *fileRewriter) formatZeroValue(s shape) string {
	switch t := s.element; {
	case s.kind == patchShape:
		return f.qualifyName(f.Base+"/acpjson", "Patch") + "[" + f.formatType(f.editor, t) + "]{}"
	case s.kind == pointerShape || hasNilValue(t):
		return "nil"
	case hasBasicInfo(t, types.IsString):
		return `""`
	case hasBasicInfo(t, types.IsBoolean):
		return "false"
	case hasBasicInfo(t, types.IsNumeric):
		return "0"
	}
	return f.formatType(f.editor, s.element) + "{}"
}

// convertShape converts text, which has the shape from, to the shape to. For a patch,
// text must be a primary expression.
func (f *fileRewriter) convertShape(text string, from, to shape) string {
	switch {
	case from.kind == to.kind:
		return text
	case from.kind == patchShape && to.kind == pointerShape:
		return text + ".ToPointer()"
	case from.kind == patchShape:
		return text + ".Or(" + f.formatZeroValue(shape{element: from.element}) + ")"
	case from.kind == pointerShape && to.kind == patchShape:
		return f.formatRuntimeCall("FromPointer", text)
	case from.kind == pointerShape:
		return f.formatRuntimeCall("Deref", text)
	case to.kind == pointerShape:
		return "new(" + text + ")"
	case from.isNillable:
		return f.formatRuntimeCall("FromNillable", text)
	}
	return f.formatRuntimeCall("Set", text)
}

// convertElement converts text, a value or a pointer, to the element type of to.
func (f *fileRewriter) convertElement(text string, kind shapeKind, to shape) string {
	if kind == pointerShape {
		return "(*" + f.formatType(f.editor, to.element) + ")(" + text + ")"
	}
	return f.formatType(f.editor, to.element) + "(" + text + ")"
}

// convertToNewType converts text from the shape from, which has the old element type, to the
// field's new type. hasElementType is false if text is only assignable to that type.
func (f *fileRewriter) convertToNewType(text string, from shape, change *shapeChange, hasElementType bool) string {
	if change.convertsString || !hasElementType && change.current.kind != valueShape {
		text = f.convertElement(text, from.kind, change.current)
	}
	return f.convertShape(text, from, change.current)
}

// convertToOldType converts text from the field's new type to its old one.
func (f *fileRewriter) convertToOldType(text string, change *shapeChange) string {
	if text = f.convertShape(text, change.current, change.old); change.convertsString {
		return f.convertElement(text, change.old.kind, change.old)
	}
	return text
}

// rewriteWrite converts value, which is stored in the field that target names.
func (f *fileRewriter) rewriteWrite(target, value ast.Expr, change *shapeChange) {
	if valueChange := f.findSelectorChange(value); valueChange != nil && valueChange.current.kind == change.current.kind && types.Identical(valueChange.current.element, change.current.element) {
		f.unconverted[value] = true
		return
	}
	f.recordEdit(target, "%s", change.description)
	literal, isLiteral := value.(*ast.CompositeLit)
	if f.info.Types[value].IsNil() || change.old.kind == patchShape && isLiteral && literal.Elts == nil {
		f.wrapNode(value, func(renderer) string { return f.formatZeroValue(change.current) })
		return
	}
	from, operand := change.old, f.unwrapElement(value, change.old.kind)
	if operand != value || isLiteral {
		from = shape{element: from.element}
	}
	f.wrapNode(value, func(render renderer) string {
		if operand != value {
			render = func() string { return f.renderNode(operand) }
		}
		text := render()
		if _, isDereference := operand.(*ast.StarExpr); isDereference && from.kind == patchShape {
			text = "(" + text + ")"
		}
		return f.convertToNewType(text, from, change, from.kind != valueShape || f.hasExactType(operand, from.element))
	})
}

// unwrapElement returns x for new(x), &x and acpjson.Set(x), and otherwise value itself.
func (f *fileRewriter) unwrapElement(value ast.Expr, kind shapeKind) ast.Expr {
	if kind == pointerShape && isAddressOperator(value) {
		return value.(*ast.UnaryExpr).X
	}
	if call, ok := value.(*ast.CallExpr); ok && len(call.Args) == 1 && f.info.Types[call.Args[0]].IsValue() {
		callee := typeutil.Callee(f.info, call)
		if kind == pointerShape && callee == types.Universe.Lookup("new") || kind == patchShape && f.isRuntimeObject(callee, "acpjson", "Set") {
			return call.Args[0]
		}
	}
	return value
}

// hasExactType reports whether type inference gives expression the type expected.
func (f *fileRewriter) hasExactType(expression ast.Expr, expected types.Type) bool {
	if f.info.Types[expression].Value == nil {
		return types.Identical(f.info.TypeOf(expression), expected)
	}
	// The recorded type of an untyped constant is the one that its context gave it.
	switch expression := expression.(type) {
	case *ast.CallExpr:
		return true
	case *ast.SelectorExpr:
		return types.Identical(types.Default(f.info.Uses[expression.Sel].Type()), expected)
	case *ast.Ident:
		return types.Identical(types.Default(f.info.Uses[expression].Type()), expected)
	}
	return types.Identical(expected, types.Typ[types.String])
}

func (f *fileRewriter) rewriteAssignment(statement *ast.AssignStmt) {
	if statement.Tok != token.ASSIGN && statement.Tok != token.DEFINE {
		f.rewriteUpdate(statement, statement.Lhs[0], strings.TrimSuffix(statement.Tok.String(), "="), statement.Rhs[0])
		return
	}
	changes := map[int]*shapeChange{}
	for i, target := range statement.Lhs {
		if dereference, ok := target.(*ast.StarExpr); ok && len(statement.Rhs) == len(statement.Lhs) {
			f.rewriteIndirectWrite(dereference, statement.Rhs[i])
		}
		if change := f.findSelectorChange(target); change != nil {
			changes[i], f.unconverted[target] = change, true
			if len(statement.Rhs) == len(statement.Lhs) {
				f.rewriteWrite(target, statement.Rhs[i], change)
			} else {
				f.recordEdit(target, "%s", change.description)
			}
		}
	}
	tuple, ok := f.info.TypeOf(statement.Rhs[0]).(*types.Tuple)
	if !ok || len(changes) == 0 {
		return
	}
	// The values of a tuple can be converted only after they are assigned to variables.
	f.wrapNode(statement.Rhs[0], func(render renderer) string {
		var names, resultTypes, results []string
		for i := range tuple.Len() {
			name, resultType := fmt.Sprint("v", i), types.Default(tuple.At(i).Type())
			result, typeText := name, ""
			if change := changes[i]; change != nil {
				result = f.convertToNewType(name, change.old, change, change.old.kind != valueShape || types.Identical(resultType, change.old.element))
				typeText = f.formatShape(change.current)
			} else {
				typeText = f.formatType(f.editor, resultType)
			}
			names, resultTypes, results = append(names, name), append(resultTypes, typeText), append(results, result)
		}
		return fmt.Sprintf("func() (%s) { %s := %s; return %s }()", strings.Join(resultTypes, ", "), strings.Join(names, ", "), render(), strings.Join(results, ", "))
	})
}

// rewriteIndirectWrite rewrites "*x.F = value" for a pointer that became a patch.
func (f *fileRewriter) rewriteIndirectWrite(target *ast.StarExpr, value ast.Expr) {
	if change := f.findSelectorChange(target.X); change != nil && change.current.kind == patchShape {
		f.unconverted[target.X] = true
		f.replacements[target] = func() string { return f.renderNode(target.X) }
		directChange := *change
		directChange.old = shape{element: change.old.element}
		f.rewriteWrite(target, value, &directChange)
	}
}

func (f *fileRewriter) formatShape(s shape) string {
	switch element := f.formatType(f.editor, s.element); s.kind {
	case pointerShape:
		return "*" + element
	case patchShape:
		return f.qualifyName(f.Base+"/acpjson", "Patch") + "[" + element + "]"
	default:
		return element
	}
}

// rewriteUpdate rewrites "target op= operand", or with a nil operand "target++" and "target--".
func (f *fileRewriter) rewriteUpdate(statement ast.Stmt, target ast.Expr, operator string, operand ast.Expr) {
	change := f.findSelectorChange(target)
	if change == nil {
		return
	}
	f.unconverted[target] = true
	f.recordEdit(target, "%s", change.description)
	f.replacements[statement] = func() string {
		field, operandText := f.renderNode(target), "1"
		if operand != nil {
			operandText = f.renderNode(operand)
		}
		if _, isBinary := operand.(*ast.BinaryExpr); isBinary {
			operandText = "(" + operandText + ")"
		}
		return field + " = " + f.convertToNewType(f.convertToOldType(field, change)+" "+operator+" "+operandText, change.old, change, true)
	}
}

// rewriteRead rewrites a use of a field other than as the target of an assignment. It
// returns false if the use needs storage of the old type.
func (f *fileRewriter) rewriteRead(cursor inspector.Cursor, selector *ast.SelectorExpr, change *shapeChange) bool {
	parent, parentEdge := cursor.Parent().Node(), cursor.ParentEdgeKind()
	renderField := func() string { return f.renderChildren(selector) }
	from, to := change.old.kind, change.current.kind
	switch {
	case change.convertsString:
	case from == pointerShape && to == valueShape:
		return f.rewritePointerUse(cursor, selector, change)
	case from == valueShape && to == pointerShape && f.isMutated(cursor):
		render := func() string { return f.qualifyName(f.Base+"/acp", "Ensure") + "(&" + renderField() + ")" }
		if isAddressOperator(parent) {
			f.replacements[parent] = render
		} else {
			f.replacements[selector] = render
		}
		return true
	case from == pointerShape && parentEdge == edge.StarExpr_X && !f.isMutated(cursor.Parent()):
		f.replacements[parent] = func() string { return f.convertShape(renderField(), change.current, shape{}) }
		return true
	case from == pointerShape && (parentEdge == edge.StarExpr_X || parentEdge == edge.SelectorExpr_X && f.isMutated(cursor.Parent())):
		return false // the write would change only a copy
	case from == patchShape && to == valueShape && parentEdge == edge.SelectorExpr_X:
		if call, ok := cursor.Parent().Parent().Node().(*ast.CallExpr); ok && parent.(*ast.SelectorExpr).Sel.Name == "Or" && call.Fun == parent {
			if fallback := f.info.Types[call.Args[0]]; fallback.IsNil() || fallback.Value != nil {
				f.replacements[call] = renderField
				return true
			}
		}
	}
	if f.isMutated(cursor) {
		return false
	}
	f.replacements[selector] = func() string { return f.convertToOldType(renderField(), change) }
	return true
}

// rewritePointerUse is rewriteRead for a pointer that became a value.
func (f *fileRewriter) rewritePointerUse(cursor inspector.Cursor, selector *ast.SelectorExpr, change *shapeChange) bool {
	renderField := func() string { return f.renderChildren(selector) }
	switch parent := cursor.Parent().Node().(type) {
	case *ast.SelectorExpr:
		return true
	case *ast.StarExpr:
		f.replacements[parent] = renderField
		return true
	case *ast.BinaryExpr:
		if f.info.Types[parent.X].IsNil() || f.info.Types[parent.Y].IsNil() {
			f.replaceWithText(parent, fmt.Sprint(parent.Op == token.NEQ))
			f.discarded[parent] = true
			return true
		}
	case *ast.UnaryExpr:
		call, ok := cursor.Parent().Parent().Node().(*ast.CallExpr)
		if ok = ok && f.isRuntimeObject(typeutil.Callee(f.info, call), "acp", "Ensure"); ok {
			f.replacements[call] = func() string { return parenthesizeOperand(cursor.Parent().Parent(), "&"+renderField()) }
		}
		return ok
	}
	f.replacements[selector] = func() string {
		// Code commonly modifies a struct through the pointer, and only reads a scalar.
		if isStruct(change.old.element) && f.info.Types[selector].Addressable() {
			return "&" + renderField()
		}
		return "new(" + renderField() + ")"
	}
	return true
}

// parenthesizeOperand parenthesizes text, a unary expression at cursor, if a postfix operator follows.
func parenthesizeOperand(cursor inspector.Cursor, text string) string {
	switch cursor.ParentEdgeKind() {
	case edge.SelectorExpr_X, edge.IndexExpr_X, edge.SliceExpr_X, edge.CallExpr_Fun, edge.TypeAssertExpr_X:
		return "(" + text + ")"
	default:
		return text
	}
}

// isMutated reports whether the variable at cursor, or a part of it, is assigned to or
// has its address taken.
func (f *fileRewriter) isMutated(cursor inspector.Cursor) bool {
	switch cursor.ParentEdgeKind() {
	case edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value:
		return true
	case edge.UnaryExpr_X:
		return isAddressOperator(cursor.Parent().Node())
	case edge.ParenExpr_X:
		return f.isMutated(cursor.Parent())
	case edge.SelectorExpr_X:
		selection := f.info.Selections[cursor.Parent().Node().(*ast.SelectorExpr)]
		if selection == nil || hasNilValue(selection.Recv()) {
			return false
		}
		if method, ok := selection.Obj().(*types.Func); ok {
			return hasNilValue(method.Signature().Recv().Type())
		}
		return f.isMutated(cursor.Parent())
	default:
		return false
	}
}
