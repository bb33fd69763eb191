package stubs

import (
	"bytes"
	"fmt"
	"go/format"
	"go/types"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/acpgen/acpgen/internal/output"
)

// Stub is a file with one function, which is unused until the user sets it as a handler.
type Stub struct {
	Method   Method
	Function string
	// Change has a path relative to the scanned directory. It has no status if
	// an earlier run has written the file.
	output.Change
}

// BuildStub returns the stub for a method of v.
func (v *Value) BuildStub(m Method) (Stub, error) {
	stub := Stub{Method: m, Function: "handle" + m.Field}
	baseName, scope := buildFileName(m.Name), v.pkg.Types.Scope()
	for suffixNumber := 2; ; suffixNumber++ {
		stub.Path = filepath.Join(filepath.Dir(v.Pos.Filename), baseName+".go")
		existingObject := scope.Lookup(stub.Function)
		if _, err := os.Lstat(stub.Path); err != nil && existingObject == nil {
			break
		}
		if existingObject != nil && types.Identical(existingObject.Type(), m.signature) {
			stub.Path = filepath.Join(filepath.Dir(stub.Path), filepath.Base(v.pkg.Fset.Position(existingObject.Pos()).Filename))
			return stub, nil
		}
		stub.Function, baseName = "handle"+m.Field+strconv.Itoa(suffixNumber), buildFileName(m.Name)+strconv.Itoa(suffixNumber)
	}
	var err error
	stub.Status = output.Missing
	stub.Data, err = v.renderSource(m, stub.Function)
	return stub, err
}

// buildFileName appends a fixed suffix, since one such as "test" or "js" would exclude the
// file from the build.
func buildFileName(method string) string {
	isSeparator := func(c rune) bool { return c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	return strings.ToLower(strings.Join(strings.FieldsFunc(method, isSeparator), "_")) + "_handler"
}

func (v *Value) renderSource(m Method, function string) ([]byte, error) {
	imports := map[string]string{}
	addImport := func(importPath, name string) string {
		for v.pkg.Types.Scope().Lookup(name) != nil {
			name += "pkg"
		}
		imports[importPath] = name
		return name
	}
	qualifyPackage := func(pkg *types.Package) string { return addImport(pkg.Path(), pkg.Name()) }
	bindings := v.side.name.Pkg()
	result := "nil // ignored, as it is without a handler"
	if m.signature.Results().Len() > 1 {
		result = "nil, " + addImport(path.Join(path.Dir(bindings.Path()), "acp"), "acp") + ".ErrMethodNotFound"
	}
	// Links in the field's comment are relative to the bindings.
	doc := docLink.ReplaceAllString(strings.TrimPrefix(m.doc, m.Field), "["+qualifyPackage(bindings)+".$1]")
	doc = fmt.Sprintf("%s%s\nIt is a stub, and nothing uses or advertises it yet. Once it works, set it as\n%s of the %s in %s.", function, doc, m.Field, v.GetTypeName(), filepath.Base(v.Pos.Filename))

	var body bytes.Buffer
	for line := range strings.SplitSeq(doc, "\n") {
		fmt.Fprintln(&body, "//", line)
	}
	fmt.Fprintf(&body, "func %s%s {\n// TODO: implement %q.\nreturn %s\n}\n\n", function, strings.TrimPrefix(types.TypeString(m.signature, qualifyPackage), "func"), m.Name, result)
	fmt.Fprintf(&body, "// This only has the compiler check the signature.\nvar _ = %s{%s: %s}\n", types.TypeString(v.side.name.Type(), qualifyPackage), m.Field, function)

	var standardImports, moduleImports strings.Builder
	for _, importPath := range slices.Sorted(maps.Keys(imports)) {
		group := &moduleImports
		if !strings.Contains(importPath, "/") {
			group = &standardImports
		}
		if name := imports[importPath]; name != path.Base(importPath) {
			group.WriteString(name + " ")
		}
		group.WriteString(strconv.Quote(importPath) + "\n")
	}
	return format.Source(fmt.Appendf(nil, "package %s\n\nimport (\n%s\n%s)\n\n%s", v.pkg.Name, &standardImports, &moduleImports, &body))
}

var docLink = regexp.MustCompile(`\[([A-Z][\w.]*)\]`)
