package docs

import (
	"go/scanner"
	"go/token"
	"go/types"
	"strings"
)

// highlightSource assigns CSS classes to the tokens of source. JSON tokens are
// valid Go tokens, so go/scanner handles both languages.
func highlightSource(source string, lang language) richText {
	if lang != goLanguage && lang != jsonLanguage {
		return newText(source)
	}
	var tokenScanner scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(source))
	tokenScanner.Init(file, []byte(source), nil, scanner.ScanComments)
	var spans richText
	offset := 0
	for pos, kind, literal := tokenScanner.Scan(); kind != token.EOF; pos, kind, literal = tokenScanner.Scan() {
		start := file.Offset(pos)
		end := min(start+len(literal), len(source))
		if class := getTokenClass(kind, literal, source[end:]); class != "" && start >= offset {
			spans = append(spans, newPlain(source[offset:start]), span{style: markStyle, class: class, text: source[start:end]})
			offset = end
		}
	}
	return append(spans, newPlain(source[offset:]))
}

func getTokenClass(kind token.Token, literal, rest string) string {
	isName := kind == token.IDENT
	switch {
	case kind == token.COMMENT:
		return "comment"
	case (isName || kind == token.STRING) && strings.HasPrefix(rest, ": "):
		return "key"
	case kind == token.STRING:
		return "string"
	case kind == token.INT, kind == token.FLOAT, isName && (literal == "null" || types.Universe.Lookup(literal) != nil):
		return "constant"
	case kind.IsKeyword():
		return "keyword"
	}
	return ""
}
