package emitgo

import (
	"bytes"
	"cmp"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/templates"
)

// CopyPackage returns the files of a hand-written package, without its tests and with
// imports under base. A template that serves both versions imports the bindings that
// contain pkg.Directory.
func CopyPackage(pkg templates.Package, base string) (emit.Files, error) {
	names, err := fs.Glob(templates.FS, cmp.Or(pkg.Template, pkg.Directory)+"/*.go")
	if err != nil {
		return nil, err
	}
	files := emit.Files{}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		source, err := templates.FS.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if source, err = rewriteImports(source, base); err != nil {
			return nil, fmt.Errorf("template %s: %w", name, err)
		}
		if pkg.Template != "" {
			source = bytes.ReplaceAll(source, []byte(`/acpv2"`), []byte("/"+path.Dir(pkg.Directory)+`"`))
		}
		files[path.Join(pkg.Directory, path.Base(name))] = append([]byte("// "+emit.Marker+"\n\n"), source...)
	}
	return files, nil
}

// rewriteImports points imports of the templates, and of the committed output
// that some of them compile against, at the user's output. Such imports are in
// a block of their own, so they stay sorted.
func rewriteImports(source []byte, base string) ([]byte, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	generatedImportPath := path.Join(path.Dir(templates.ImportPath), "generated")
	for _, spec := range slices.Backward(file.Imports) {
		importPath, _ := strconv.Unquote(spec.Path.Value) // the parser has validated the literal
		for _, prefix := range []string{templates.ImportPath, generatedImportPath} {
			if dir, ok := strings.CutPrefix(importPath, prefix+"/"); ok {
				start, end := spec.Path.Pos()-file.FileStart, spec.Path.End()-file.FileStart
				source = bytes.Join([][]byte{source[:start], source[end:]}, []byte(strconv.Quote(path.Join(base, dir))))
			}
		}
	}
	return source, nil
}
