package rewrite

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/emit"
)

const stubFileName = "absent_elements.go"

// StubDependencies holds the standard library's name that stubs use, by import path.
var StubDependencies = map[string]string{"errors": "ErrUnsupported", "fmt": "Errorf"}

// stubFile holds the stubs that an adapted package declares.
type stubFile struct {
	*editor
	// declarations holds source text by the declared name.
	declarations map[string]string
	// unmarked resolves as if no struct were unusable, to distinguish a cause from its consequences.
	unmarked *resolver
}

// declareStub declares the stub of a declaration once, and returns its name.
func (r *rewriter) declareStub(pkg *types.Package, qualifiedName string, formatDeclaration func(name string) string) string {
	packageName := strings.TrimPrefix(pkg.Name(), "acp")
	name := "absent" + strings.ToUpper(packageName[:1]) + packageName[1:] + strings.ReplaceAll(qualifiedName, ".", "_")
	if _, isDeclared := r.stubs.declarations[name]; !isDeclared {
		r.stubs.declarations[name] = "" // ends the recursion for a recursive type
		r.stubs.declarations[name] = fmt.Sprintf("// A stub for %s.%s.\n%s\n", pkg.Name(), qualifiedName, formatDeclaration(name))
	}
	return name
}

func (r *rewriter) formatStubType(t types.Type) string { return r.formatType(r.stubs.editor, t) }

func (r *rewriter) declareObjectStub(object types.Object) string {
	return r.declareStub(object.Pkg(), object.Name(), func(name string) string {
		switch object := object.(type) {
		case *types.Const:
			if hasBasicInfo(object.Type(), types.IsUntyped) {
				return fmt.Sprintf("const %s = %s", name, object.Val().ExactString())
			}
			return fmt.Sprintf("const %s %s = %s", name, r.formatStubType(object.Type()), object.Val().ExactString())
		case *types.Func:
			return "func " + name + r.formatStubFunction(object)
		case *types.TypeName:
			return r.formatStubTypeDeclaration(name, object)
		}
		return fmt.Sprintf("var %s %s", name, r.formatStubType(object.Type()))
	})
}

// declareMemberStub declares a function that ignores the receiver, and returns the
// address of a zero field, or a method value.
func (r *rewriter) declareMemberStub(m member) string {
	return r.declareStub(m.owner.Pkg(), m.owner.Name()+"."+m.old.Name(), func(name string) string {
		memberType := r.formatStubType(m.old.Type())
		if method, ok := m.old.(*types.Func); ok {
			return fmt.Sprintf("func %s(any) %s {\nreturn func%s\n}", name, memberType, r.formatStubFunction(method))
		}
		return fmt.Sprintf("func %s(any) *%s { return new(%[2]s) }", name, memberType)
	})
}

// replaceIncompatibleMethod replaces a method with a stub if it implemented a migrated
// interface, such as convert.Steps, and no longer has the signature that it requires.
func (f *fileRewriter) replaceIncompatibleMethod(declaration *ast.FuncDecl) {
	method := f.info.Defs[declaration.Name].(*types.Func)
	receiver := method.Signature().Recv()
	if receiver == nil || !method.Exported() {
		return
	}
	for _, imported := range slices.DeleteFunc(slices.Clone(f.pkg.Imports()), func(pkg *types.Package) bool { return f.findDirectory(pkg) == "" }) {
		for _, name := range imported.Scope().Names() {
			owner, _ := imported.Scope().Lookup(name).(*types.TypeName)
			if owner == nil || !types.IsInterface(owner.Type()) || !types.AssignableTo(receiver.Type(), owner.Type()) {
				continue
			}
			if requiredMethod, ok := f.findMemberSuccessor(owner, method.Name()).(*types.Func); ok && !f.isSameType(method.Type(), requiredMethod.Type()) {
				f.deleteNode(declaration)
				f.declareStub(imported, name+"."+method.Name(), func(string) string {
					return fmt.Sprintf("func (%s) %s%s", f.formatStubType(receiver.Type()), requiredMethod.Name(), f.formatStubFunction(requiredMethod))
				})
				return
			}
		}
	}
}

// formatStubTypeDeclaration copies the exported fields and methods of typeName.
func (r *rewriter) formatStubTypeDeclaration(name string, typeName *types.TypeName) string {
	named, ok := typeName.Type().(*types.Named)
	if !ok {
		return fmt.Sprintf("type %s = %s", name, r.formatStubType(types.Unalias(typeName.Type())))
	}
	var text strings.Builder
	switch definition := named.Underlying().(type) {
	case *types.Struct:
		fmt.Fprintf(&text, "type %s struct {\n", name)
		for field := range definition.Fields() {
			if field.Exported() {
				fmt.Fprintln(&text, field.Name(), r.formatStubType(field.Type()))
			}
		}
		text.WriteString("}\n")
	case *types.Interface:
		fmt.Fprintf(&text, "type %s interface {\n", name)
		for method := range definition.Methods() {
			if method.Exported() {
				fmt.Fprintln(&text, method.Name()+strings.TrimPrefix(r.formatStubType(method.Type()), "func"))
			}
		}
		text.WriteString("}\n")
	default:
		fmt.Fprintf(&text, "type %s %s\n", name, r.formatStubType(definition))
	}
	for method := range named.Methods() {
		// The embedded external API lacks the parameter types of some methods that no template calls.
		if receiver := name; method.Exported() && !strings.Contains(method.Type().String(), types.Typ[types.Invalid].Name()) {
			if _, isPointer := method.Signature().Recv().Type().(*types.Pointer); isPointer {
				receiver = "*" + name
			}
			fmt.Fprintf(&text, "\nfunc (%s) %s%s\n", receiver, method.Name(), r.formatStubFunction(method))
		}
	}
	return text.String()
}

// formatStubFunction returns the signature and body of a function that returns an error if
// it has an error result, and otherwise returns empty values.
func (r *rewriter) formatStubFunction(function *types.Func) string {
	signature, reason := function.Signature(), `"the schema lacks this element"`
	var parameters, results, body []string
	for i := range signature.Params().Len() {
		t := signature.Params().At(i).Type()
		parameter := "_ " + r.formatStubType(t)
		if signature.Variadic() && i == signature.Params().Len()-1 {
			parameter = strings.Replace(parameter, "[]", "...", 1)
		}
		if typeName := getTypeName(t); typeName != nil && (r.isRuntimeObject(typeName, "acpcodec", "Reader") || r.isRuntimeObject(typeName, "acpcodec", "Writer")) {
			parameter, body = "codec"+parameter[1:], append(body, "codec.ReportError("+reason+")")
		}
		parameters = append(parameters, parameter)
	}
	resultTypes := slices.Collect(signature.Results().Variables())
	canFail := slices.ContainsFunc(resultTypes, func(result *types.Var) bool { return isErrorType(result.Type()) })
	for i, result := range resultTypes {
		name := fmt.Sprint("result", i)
		results = append(results, name+" "+r.formatStubType(result.Type()))
		if pointer, ok := result.Type().(*types.Pointer); ok && !canFail {
			body = append(body, fmt.Sprintf("%s = new(%s)", name, r.formatStubType(pointer.Elem())))
		} else if isErrorType(result.Type()) {
			body = append(body, fmt.Sprintf(`%s = %s("%%s: %%w", %s, %s)`, name, r.stubs.qualifyName("fmt", "Errorf"), reason, r.stubs.qualifyName("errors", "ErrUnsupported")))
		}
	}
	if results != nil {
		body = append(body, "return")
	}
	return fmt.Sprintf("(%s) (%s) {\n%s\n}", strings.Join(parameters, ", "), strings.Join(results, ", "), strings.Join(body, "\n"))
}

// renderStubFile returns nil if no stub is declared.
func (r *rewriter) renderStubFile() []byte {
	if len(r.stubs.declarations) == 0 {
		return nil
	}
	source := fmt.Appendf(nil, "// %s\n\npackage %s\n\n", emit.Marker, r.pkg.Name())
	var standardImports, generatedImports string
	for _, importPath := range slices.Sorted(maps.Keys(r.stubs.usedImports)) {
		if line := strconv.Quote(importPath) + "\n"; strings.HasPrefix(importPath, r.Base+"/") {
			generatedImports += line
		} else {
			standardImports += line
		}
	}
	if len(r.stubs.usedImports) > 0 {
		source = fmt.Appendf(source, "import (\n%s\n%s)\n", standardImports, generatedImports)
	}
	for _, name := range slices.Sorted(maps.Keys(r.stubs.declarations)) {
		source = append(append(source, '\n'), r.stubs.declarations[name]...)
	}
	if formatted, err := format.Source(source); err == nil {
		return formatted
	}
	return source // the type check that follows reports the syntax error
}
