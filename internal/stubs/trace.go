package stubs

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/acpgen/acpgen/internal/collection"
)

// tracer follows structs of handlers through variables, fields, arguments and
// results, flow-insensitively, to determine which of them each assignment reaches.
type tracer struct {
	sides map[*types.TypeName]*side
	// generated holds the packages that acpgen wrote.
	generated map[*types.Package]bool

	// flows is keyed by the position of the declaration of a variable or function.
	flows map[token.Pos][]expr
	// values are keyed by the position that creates them.
	values map[token.Pos]*Value
	// deferredSteps holds the steps that run after all flows are collected.
	deferredSteps []func()
}

type expr struct {
	ast.Expr
	pkg *packages.Package
}

func newTracer(loadedPackages []*packages.Package) *tracer {
	t := &tracer{sides: map[*types.TypeName]*side{}, generated: map[*types.Package]bool{}, flows: map[token.Pos][]expr{}, values: map[token.Pos]*Value{}}
	for pkg := range packages.Postorder(loadedPackages) {
		t.generated[pkg.Types] = len(pkg.Syntax) > 0 && isGeneratedFile(pkg.Syntax[0])
		for _, handlerSide := range findSides(pkg) {
			t.sides[handlerSide.name] = handlerSide
		}
	}
	return t
}

// traceValues returns the values that the user's own packages create.
func (t *tracer) traceValues(loadedPackages []*packages.Package) []*Value {
	for pkg := range packages.Postorder(loadedPackages) {
		if t.generated[pkg.Types] || slices.Contains(loadedPackages, pkg) {
			for _, file := range pkg.Syntax {
				ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool { return t.visitNode(pkg, node, stack) })
			}
		}
	}
	for _, step := range t.deferredSteps {
		step()
	}
	return collection.FilterItems(slices.Collect(maps.Values(t.values)), func(v *Value) bool { return !t.generated[v.pkg.Types] })
}

// findSide dereferences a pointer, and inspects the results of a call.
func (t *tracer) findSide(typ types.Type) *side {
	switch typ := types.Unalias(typ).(type) {
	case *types.Named:
		return t.sides[typ.Obj()]
	case *types.Pointer:
		return t.findSide(typ.Elem())
	case *types.Tuple:
		for result := range typ.Variables() {
			if handlerSide := t.findSide(result.Type()); handlerSide != nil {
				return handlerSide
			}
		}
	}
	return nil
}

func (t *tracer) visitNode(pkg *packages.Package, node ast.Node, stack []ast.Node) bool {
	info := pkg.TypesInfo
	switch node := node.(type) {
	case *ast.ValueSpec:
		if len(node.Names) == 1 && node.Names[0].Name == "_" {
			return false // a compile-time assertion, such as the one in a stub
		}
		for i, name := range node.Names {
			if len(node.Values) > 0 {
				t.addFlow(info.Defs[name], expr{node.Values[min(i, len(node.Values)-1)], pkg})
			}
		}
	case *ast.Ident:
		t.visitDeclaration(pkg, info.Defs[node])
	case *ast.AssignStmt:
		for i, left := range node.Lhs {
			t.visitAssignment(expr{left, pkg}, expr{node.Rhs[min(i, len(node.Rhs)-1)], pkg})
		}
	case *ast.ReturnStmt:
		t.visitReturn(pkg, node, stack)
	case *ast.CompositeLit:
		t.visitLiteral(pkg, node, stack)
	case *ast.CallExpr:
		t.visitCall(pkg, node, stack)
	}
	return true
}

func (t *tracer) addFlow(target types.Object, source expr) {
	if target == nil {
		return
	}
	if _, isFunc := source.Expr.(*ast.FuncLit); isFunc || t.findSide(target.Type()) != nil {
		t.flows[target.Pos()] = append(t.flows[target.Pos()], source)
	}
}

func (t *tracer) newValue(pkg *packages.Package, pos token.Pos, handlerSide *side, name string) *Value {
	t.values[pos] = &Value{Name: name, pos: pos, side: handlerSide, pkg: pkg, assignedFields: map[string]bool{}}
	return t.values[pos]
}

// visitDeclaration records a zero value: a variable or field that is never assigned.
func (t *tracer) visitDeclaration(pkg *packages.Package, object types.Object) {
	variable, ok := object.(*types.Var)
	if !ok || variable.Kind() == types.ParamVar || variable.Kind() == types.RecvVar {
		return
	}
	if named, ok := types.Unalias(variable.Type()).(*types.Named); ok && t.sides[named.Obj()] != nil {
		t.deferredSteps = slices.Insert(t.deferredSteps, 0, func() {
			if t.flows[variable.Pos()] == nil {
				t.newValue(pkg, variable.Pos(), t.sides[named.Obj()], variable.Name())
			}
		})
	}
}

func (t *tracer) visitAssignment(left, right expr) {
	info := left.pkg.TypesInfo
	t.addFlow(getObject(left), right)
	selector, ok := ast.Unparen(left.Expr).(*ast.SelectorExpr)
	if !ok || info.Selections[selector] == nil {
		return
	}
	selection := info.Selections[selector]
	if _, isHandler := selection.Type().(*types.Signature); !isHandler {
		return
	}
	t.deferredSteps = append(t.deferredSteps, func() {
		var reachingValues []*Value
		if embedded := findEmbeddedField(selection); embedded != nil {
			reachingValues = t.findReachingValues(embedded.Pos(), map[token.Pos]bool{})
		} else {
			reachingValues = t.resolveValues(expr{selector.X, left.pkg}, map[token.Pos]bool{})
		}
		for _, v := range reachingValues {
			v.assignedFields[selector.Sel.Name] = v.assignedFields[selector.Sel.Name] || !info.Types[right.Expr].IsNil()
		}
	})
}

// findEmbeddedField returns the field that a promoted one belongs to, or nil.
func findEmbeddedField(selection *types.Selection) (field *types.Var) {
	path, typ := selection.Index(), selection.Recv()
	for _, i := range path[:len(path)-1] {
		field = getStructType(typ).Field(i)
		typ = field.Type()
	}
	return field
}

func getStructType(typ types.Type) *types.Struct {
	if typ == nil {
		return nil
	}
	if pointer, ok := typ.Underlying().(*types.Pointer); ok {
		typ = pointer.Elem()
	}
	fields, _ := typ.Underlying().(*types.Struct)
	return fields
}

func (t *tracer) visitReturn(pkg *packages.Package, statement *ast.ReturnStmt, stack []ast.Node) {
	var target token.Pos
	var signature *ast.FuncType
	for _, node := range stack {
		switch node := node.(type) {
		case *ast.FuncDecl:
			target, signature = node.Name.Pos(), node.Type
		case *ast.FuncLit:
			target, signature = node.Pos(), node.Type
		}
	}
	results := statement.Results
	if results == nil && signature.Results != nil {
		for _, field := range signature.Results.List {
			for _, name := range field.Names {
				results = append(results, name)
			}
		}
	}
	for _, result := range results {
		if t.findSide(pkg.TypesInfo.TypeOf(result)) != nil {
			t.flows[target] = append(t.flows[target], expr{result, pkg})
		}
	}
}

func (t *tracer) visitLiteral(pkg *packages.Package, literal *ast.CompositeLit, stack []ast.Node) {
	info := pkg.TypesInfo
	fields := getStructType(info.TypeOf(literal))
	var v *Value
	if handlerSide := t.findSide(info.TypeOf(literal)); handlerSide != nil {
		v = t.newValue(pkg, literal.Pos(), handlerSide, findEnclosingName(literal, stack))
	}
	for i, element := range literal.Elts {
		pair, isPair := element.(*ast.KeyValueExpr)
		switch {
		case fields == nil:
		case !isPair && i < fields.NumFields():
			t.addFlow(fields.Field(i), expr{element, pkg})
		case isPair && v != nil:
			v.assignedFields[types.ExprString(pair.Key)] = !info.Types[pair.Value].IsNil()
		case isPair:
			t.addFlow(getObject(expr{pair.Key, pkg}), expr{pair.Value, pkg})
		}
	}
}

func (t *tracer) visitCall(pkg *packages.Package, call *ast.CallExpr, stack []ast.Node) {
	callee, handlerSide := typeutil.Callee(pkg.TypesInfo, call), t.findSide(pkg.TypesInfo.TypeOf(call))
	switch callee := callee.(type) {
	case *types.Builtin:
		if handlerSide != nil && callee.Name() == "new" && pkg.TypesInfo.Types[call.Args[0]].IsType() {
			t.newValue(pkg, call.Lparen, handlerSide, findEnclosingName(call, stack))
		}
	case *types.Func:
		if !t.generated[callee.Pkg()] {
			for i := range min(len(call.Args), callee.Signature().Params().Len()) {
				t.addFlow(callee.Signature().Params().At(i), expr{call.Args[i], pkg})
			}
		} else if handlerSide != nil {
			// Each call creates a new value, to which its caller may add different handlers.
			v := t.newValue(pkg, call.Lparen, handlerSide, findEnclosingName(call, stack))
			t.deferredSteps = append(t.deferredSteps, func() { v.baseValues = t.findReachingValues(callee.Pos(), map[token.Pos]bool{}) })
		}
	}
}

func getObject(e expr) types.Object {
	switch node := ast.Unparen(e.Expr).(type) {
	case *ast.Ident:
		return e.pkg.TypesInfo.ObjectOf(node)
	case *ast.SelectorExpr:
		return e.pkg.TypesInfo.ObjectOf(node.Sel)
	}
	return nil
}

// resolveValues returns the values that an expression may evaluate to.
func (t *tracer) resolveValues(e expr, visitedPositions map[token.Pos]bool) []*Value {
	switch node := ast.Unparen(e.Expr).(type) {
	case *ast.UnaryExpr:
		return t.resolveValues(expr{node.X, e.pkg}, visitedPositions)
	case *ast.StarExpr:
		return t.resolveValues(expr{node.X, e.pkg}, visitedPositions)
	case *ast.CompositeLit, *ast.FuncLit:
		return t.findReachingValues(node.Pos(), visitedPositions)
	case *ast.CallExpr:
		if v := t.values[node.Lparen]; v != nil {
			return []*Value{v}
		}
		return t.resolveValues(expr{node.Fun, e.pkg}, visitedPositions)
	}
	if object := getObject(e); object != nil {
		return t.findReachingValues(object.Pos(), visitedPositions)
	}
	return nil
}

// findReachingValues returns the values that flow to the variable or function declared at target.
func (t *tracer) findReachingValues(target token.Pos, visitedPositions map[token.Pos]bool) (values []*Value) {
	if v := t.values[target]; v != nil {
		return []*Value{v}
	}
	if !visitedPositions[target] {
		visitedPositions[target] = true
		for _, source := range t.flows[target] {
			values = append(values, t.resolveValues(source, visitedPositions)...)
		}
	}
	return values
}

// findEnclosingName returns the name of the innermost variable or function that encloses node.
func findEnclosingName(node ast.Node, stack []ast.Node) (name string) {
	containsNode := func(e ast.Expr) bool { return e.Pos() <= node.Pos() && node.End() <= e.End() }
	for _, ancestor := range stack {
		switch ancestor := ancestor.(type) {
		case *ast.FuncDecl:
			name = ancestor.Name.Name
		case *ast.ValueSpec:
			name = ancestor.Names[min(max(slices.IndexFunc(ancestor.Values, containsNode), 0), len(ancestor.Names)-1)].Name
		case *ast.AssignStmt:
			name = types.ExprString(ancestor.Lhs[min(max(slices.IndexFunc(ancestor.Rhs, containsNode), 0), len(ancestor.Lhs)-1)])
		}
	}
	return name
}
