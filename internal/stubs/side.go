package stubs

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"
)

// side is a struct of handlers in the bindings, such as acpv2.Agent.
type side struct {
	name    *types.TypeName
	methods []Method
}

// Method is a handler field.
type Method struct {
	// Name is the JSON-RPC method name.
	Name  string
	Field string

	doc       string
	signature *types.Signature
}

// findSides reads the bindings in pkg, so that it is independent of the schema revision.
func findSides(pkg *packages.Package) []*side {
	var sides []*side
	for _, file := range pkg.Syntax {
		if !isGeneratedFile(file) {
			continue
		}
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.TypeSpec)
			if !ok {
				continue
			}
			if fields, ok := spec.Type.(*ast.StructType); ok {
				if methods := listHandlerMethods(pkg, fields); methods != nil {
					sides = append(sides, &side{pkg.TypesInfo.Defs[spec.Name].(*types.TypeName), methods})
				}
			}
		}
	}
	return sides
}

func listHandlerMethods(pkg *packages.Package, fields *ast.StructType) []Method {
	var methods []Method
	for _, field := range fields.Fields.List {
		signature, isFunc := pkg.TypesInfo.TypeOf(field.Type).(*types.Signature)
		if !isFunc || len(field.Names) != 1 {
			continue
		}
		name := field.Names[0].Name
		// The runtime has a default handler for initialize.
		if nameConstant, ok := pkg.Types.Scope().Lookup("Method" + name).(*types.Const); ok && constant.StringVal(nameConstant.Val()) != "initialize" {
			methods = append(methods, Method{Name: constant.StringVal(nameConstant.Val()), Field: name, doc: field.Doc.Text(), signature: signature})
		}
	}
	return methods
}

// Value is one agent or client: an expression in the user's code that creates a struct of handlers.
type Value struct {
	// Name is that of its variable, or else of the function that creates it.
	Name string
	Pos  token.Position

	pos  token.Pos
	side *side
	pkg  *packages.Package
	// assignedFields indicates, by field, whether the code assigns a handler or nil.
	assignedFields map[string]bool
	// baseValues holds the values created by the generated function that returns this value.
	baseValues []*Value
}

// GetTypeName returns a name such as acpv2.Agent.
func (v *Value) GetTypeName() string { return v.side.name.Pkg().Name() + "." + v.side.name.Name() }

// ListMethods returns every method that v can handle.
func (v *Value) ListMethods() []Method { return v.side.methods }

// ListMissingMethods returns the methods that v has no handler for.
func (v *Value) ListMissingMethods() []Method {
	return slices.DeleteFunc(slices.Clone(v.side.methods), func(m Method) bool { return v.hasHandler(m.Field) })
}

func (v *Value) hasHandler(field string) bool {
	if isSet, ok := v.assignedFields[field]; ok {
		return isSet
	}
	return slices.ContainsFunc(v.baseValues, func(baseValue *Value) bool { return baseValue.hasHandler(field) })
}
