package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/format"
	"go/types"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"

	"github.com/acpgen/acpgen/internal/rewrite"
	"github.com/acpgen/acpgen/internal/typecheck"
	"github.com/acpgen/acpgen/templates"
)

const (
	generatedPath   = "github.com/acpgen/acpgen/generated/"
	externalAPIPath = "internal/typecheck/needs.txt"
)

// externalAPI is the part of the standard library and of other modules that is
// needed to type-check the dependent packages.
type externalAPI struct {
	// usedObjects holds the external objects that dependent packages refer to.
	usedObjects map[types.Object]bool
	// interfaceMethods holds the method names that may be needed to implement an interface.
	interfaceMethods map[string]bool
	// reachableObjects holds the package-level objects to declare, and the generated ones that refer to them.
	reachableObjects map[types.Object]bool
}

// extractExternalAPI returns the content of externalAPIPath. generated/ must be current.
func extractExternalAPI() ([]byte, error) {
	var patterns []string
	for _, pkg := range templates.Packages {
		if pkg.Kind == templates.Dependent {
			patterns = append(patterns, "./templates/"+cmp.Or(pkg.Template, pkg.Directory))
		}
	}
	mode := packages.NeedName | packages.NeedTypes | packages.NeedTypesInfo | packages.NeedSyntax | packages.NeedImports
	loadedPackages, err := packages.Load(&packages.Config{Mode: mode, Env: append(os.Environ(), "GOOS="+typecheck.GOOS, "GOARCH="+typecheck.GOARCH)}, patterns...)
	if err != nil {
		return nil, err
	}
	// A hidden template needs unstable bindings and another module, so only some of its uses resolve.
	isHidden := func(pkg *packages.Package) bool { return strings.HasPrefix(path.Base(pkg.PkgPath), "_") }
	if packages.PrintErrors(slices.DeleteFunc(slices.Clone(loadedPackages), isHidden)) > 0 {
		return nil, errors.New("the templates do not compile")
	}
	api := &externalAPI{usedObjects: map[types.Object]bool{}, interfaceMethods: map[string]bool{"Error": true}, reachableObjects: map[types.Object]bool{}}
	for _, pkg := range loadedPackages {
		for _, imported := range pkg.Types.Imports() {
			if name, ok := rewrite.StubDependencies[imported.Path()]; ok {
				api.usedObjects[imported.Scope().Lookup(name)] = true
			}
		}
		for _, object := range pkg.TypesInfo.Uses {
			switch object := object.(type) {
			case *types.Func:
				api.usedObjects[object.Origin()] = true
			case *types.Var:
				api.usedObjects[object.Origin()] = true
			default:
				api.usedObjects[object] = true
			}
		}
	}
	// A newly reached interface can require methods of types that were already visited.
	for previousCount := 0; previousCount != len(api.interfaceMethods); {
		previousCount = len(api.interfaceMethods)
		clear(api.reachableObjects)
		for object := range api.usedObjects {
			if object.Pkg() != nil {
				api.visitObject(object)
			}
		}
	}
	return api.formatArchive()
}

func isExternal(pkg *types.Package) bool {
	return !strings.HasPrefix(pkg.Path(), generatedPath) && !strings.HasPrefix(pkg.Path(), templates.ImportPath+"/")
}

func (api *externalAPI) visitObject(object types.Object) {
	if object.Pkg() == nil || api.reachableObjects[object] {
		return
	}
	api.reachableObjects[object] = true
	if _, isTypeName := object.(*types.TypeName); !isTypeName {
		api.visitType(object.Type())
		return
	}
	switch t := object.Type().(type) {
	case *types.Alias:
		api.visitType(t.Rhs())
	case *types.Named:
		for parameter := range t.TypeParams().TypeParams() {
			api.visitType(parameter.Constraint())
		}
		api.visitType(api.trimUnderlying(t))
		for _, method := range api.listMethods(t) {
			api.visitType(method.Type())
		}
	}
}

func (api *externalAPI) visitType(t types.Type) {
	switch t := t.(type) {
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		api.visitObject(t.Obj())
		for argument := range t.TypeArgs().Types() {
			api.visitType(argument)
		}
	case *types.Map:
		api.visitType(t.Key())
		api.visitType(t.Elem())
	case interface{ Elem() types.Type }:
		api.visitType(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			api.visitType(field.Type())
		}
	case *types.Signature:
		for parameter := range t.TypeParams().TypeParams() {
			api.visitType(parameter.Constraint())
		}
		for _, variable := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			api.visitType(variable.Type())
		}
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			api.visitType(embedded)
		}
		for method := range t.ExplicitMethods() {
			api.interfaceMethods[method.Name()] = true
			api.visitType(method.Type())
		}
	case *types.Union:
		for term := range t.Terms() {
			api.visitType(term.Type())
		}
	}
}

// trimUnderlying omits the fields of a struct that are neither used nor embedded.
func (api *externalAPI) trimUnderlying(named *types.Named) types.Type {
	definition, ok := named.Underlying().(*types.Struct)
	if !ok {
		return named.Underlying()
	}
	isOmitted := func(field *types.Var) bool { return !api.usedObjects[field] && !field.Embedded() }
	return types.NewStruct(slices.DeleteFunc(slices.Collect(definition.Fields()), isOmitted), nil)
}

// listMethods returns the methods that are used or may implement an interface, by name.
func (api *externalAPI) listMethods(named *types.Named) []*types.Func {
	isOmitted := func(method *types.Func) bool { return !api.usedObjects[method] && !api.interfaceMethods[method.Name()] }
	methods := slices.DeleteFunc(slices.Collect(named.Methods()), isOmitted)
	slices.SortFunc(methods, func(a, b *types.Func) int { return strings.Compare(a.Name(), b.Name()) })
	return methods
}

func (api *externalAPI) formatArchive() ([]byte, error) {
	objectsByPath := map[string][]types.Object{}
	for object := range api.reachableObjects {
		if pkg := object.Pkg(); isExternal(pkg) && object.Parent() == pkg.Scope() {
			objectsByPath[pkg.Path()] = append(objectsByPath[pkg.Path()], object)
		}
	}
	archive := &txtar.Archive{Comment: []byte("The external declarations that the templates use. Written by go generate; do not edit.\n")}
	for _, importPath := range slices.Sorted(maps.Keys(objectsByPath)) {
		source, err := api.formatPackage(objectsByPath[importPath])
		if err != nil {
			return nil, fmt.Errorf("declarations of %s: %w", importPath, err)
		}
		archive.Files = append(archive.Files, txtar.File{Name: importPath, Data: source})
	}
	return txtar.Format(archive), nil
}

// formatPackage declares objects, which are of one package, without function bodies.
func (api *externalAPI) formatPackage(objects []types.Object) ([]byte, error) {
	pkg, imports := objects[0].Pkg(), map[string]bool{}
	qualifyPackage := func(referencedPackage *types.Package) string {
		if referencedPackage == pkg {
			return ""
		}
		alias := strings.NewReplacer("/", "_", ".", "_", "-", "_").Replace(referencedPackage.Path())
		imports[fmt.Sprintf("import %s %q\n", alias, referencedPackage.Path())] = true
		return alias
	}
	var body bytes.Buffer
	slices.SortFunc(objects, func(a, b types.Object) int { return strings.Compare(a.Name(), b.Name()) })
	for _, object := range objects {
		named, isNamed := object.Type().(*types.Named)
		switch constant, isConstant := object.(*types.Const); {
		case isConstant:
			typeName := types.TypeString(constant.Type(), qualifyPackage)
			if strings.HasPrefix(typeName, "untyped ") {
				typeName = ""
			}
			fmt.Fprintf(&body, "const %s %s = %s\n", constant.Name(), typeName, constant.Val().ExactString())
		case isNamed && named.Obj() == object:
			fmt.Fprintf(&body, "type %s %s\n", types.TypeString(named, qualifyPackage), types.TypeString(api.trimUnderlying(named), qualifyPackage))
			for _, method := range api.listMethods(named) {
				fmt.Fprintf(&body, "func (%s) %s", types.TypeString(method.Signature().Recv().Type(), qualifyPackage), method.Name())
				types.WriteSignature(&body, method.Signature(), qualifyPackage)
				body.WriteByte('\n')
			}
		default:
			fmt.Fprintln(&body, types.ObjectString(object, qualifyPackage))
		}
	}
	return format.Source(fmt.Appendf(nil, "package %s\n%s%s", pkg.Name(), strings.Join(slices.Sorted(maps.Keys(imports)), ""), &body))
}
