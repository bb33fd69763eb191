package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/acpgen/acpgen/internal/testutil"
)

type page struct {
	name, source string
	blocks       []block
	// spans holds the inline code, and links the destinations of links and images.
	spans, links []string
}

type block struct {
	// position is the page and the line.
	position string
	// language and file are the words of the info string.
	language, file string
	text           string
}

// readMatchingFiles returns the content of the repository's files that match any pattern.
func readMatchingFiles(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(testutil.Root, pattern))
		if paths == nil {
			t.Fatalf("no file matches the pattern %s", pattern)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			name, _ := filepath.Rel(testutil.Root, path)
			files[filepath.ToSlash(name)] = string(data)
		}
	}
	return files
}

func loadPages(t *testing.T) (pages []page) {
	t.Helper()
	for name, source := range readMatchingFiles(t, "*.md", "docs/*.md", "interop/README.md", "golden/README.md") {
		pages = append(pages, parsePage(name, source))
	}
	return pages
}

func parsePage(name, source string) page {
	p, data := page{name: name, source: source}, []byte(source)
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(data))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			p.addNode(node, data)
		}
		return ast.WalkContinue, nil
	})
	return p
}

func (p *page) addNode(node ast.Node, data []byte) {
	switch node := node.(type) {
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		line := strings.Count(p.source[:node.Lines().At(0).Start], "\n") + 1
		b := block{position: fmt.Sprintf("%s:%d", p.name, line), text: string(node.Lines().Value(data))}
		if fenced, ok := node.(*ast.FencedCodeBlock); ok && fenced.Info != nil {
			b.language, b.file, _ = strings.Cut(string(fenced.Info.Value(data)), " ")
		}
		p.blocks = append(p.blocks, b)
	case *ast.CodeSpan:
		var code []byte
		for part := node.FirstChild(); part != nil; part = part.NextSibling() {
			code = append(code, part.(*ast.Text).Value(data)...)
		}
		p.spans = append(p.spans, string(code))
	case *ast.Link:
		p.links = append(p.links, string(node.Destination))
	case *ast.Image:
		p.links = append(p.links, string(node.Destination))
	}
}

// listCommands returns the commands of a shell block, without comments.
func (b block) listCommands() (commands []string) {
	for line := range strings.Lines(strings.ReplaceAll(b.text, "\\\n", "")) {
		if command, _, _ := strings.Cut(" "+line, " #"); strings.TrimSpace(command) != "" {
			commands = append(commands, strings.TrimSpace(command))
		}
	}
	return commands
}
