package emitgo

import (
	"bytes"
	"fmt"
	"go/format"
	"strings"

	"github.com/dave/jennifer/jen"
	"golang.org/x/tools/imports"
)

// formatFile returns source that gofmt and goimports leave unchanged. Its error holds
// the unparsable source, with line numbers.
func formatFile(f *jen.File) ([]byte, error) {
	var rendered bytes.Buffer
	f.NoFormat = true
	if err := f.Render(&rendered); err != nil {
		return nil, err
	}
	// Jennifer indents lines by a space, which keeps gofmt from formatting doc comments
	// in one pass. No emitted string literal spans lines.
	raw := bytes.ReplaceAll(rendered.Bytes(), []byte("\n "), []byte("\n"))
	source, err := format.Source(raw)
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, numberLines(raw))
	}
	return groupImports(source)
}

// groupImports processes only the file's header, since imports.Process formats twice.
func groupImports(source []byte) ([]byte, error) {
	const blockStart, blockEnd = "\nimport (\n", "\n)\n"
	if !bytes.Contains(source, []byte(blockStart)) {
		return source, nil
	}
	header, body, _ := bytes.Cut(source, []byte(blockEnd))
	header, err := imports.Process("", source[:len(header)+len(blockEnd)], &imports.Options{FormatOnly: true, Comments: true, TabIndent: true, TabWidth: 8})
	return append(header, body...), err
}

func numberLines(source []byte) string {
	var text strings.Builder
	for i, line := range bytes.Split(source, []byte("\n")) {
		fmt.Fprintf(&text, "%5d\t%s\n", i+1, line)
	}
	return text.String()
}
