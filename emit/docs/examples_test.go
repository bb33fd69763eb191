package docs_test

import (
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/emit/docs"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/testutil"
)

func extractListings(page, language string) []string {
	return findAllBetween(page, `<code class="language-`+language+`">`, "</code>")
}

func parseSearchIndex(tb testing.TB, r *reference) (entries [][]string) {
	tb.Helper()
	_, list, _ := strings.Cut(string(r.files["search-index.js"]), " = ")
	if err := json.Unmarshal([]byte(strings.TrimSuffix(list, ",\n];\n")+"]"), &entries); err != nil {
		tb.Fatal(err)
	}
	return entries
}

func TestExamplesValidateAgainstSchema(t *testing.T) {
	forEachReference(t, func(t subtest, r *reference) {
		for name, page := range r.pages {
			schema, directory := r.schemas[name[:2]], path.Base(path.Dir(name))
			if schema == nil || path.Ext(name) != ".md" || isReplacementPage(page) {
				continue
			}
			examples := extractListings(page, "json")
			if r.isOfficial && len(examples) == 0 && (directory == "types" || directory == "methods") {
				t.Errorf("%s has no example", name)
			}
			// pendingMethods is a stack of the methods of the requests without a response.
			var pendingMethods []string
			for _, example := range examples {
				var err error
				if directory != "types" {
					err = checkMessage(schema, []byte(example), &pendingMethods, r.isOfficial)
				} else if _, isDefinition := schema.Definitions[getPageTitle(page)]; isDefinition || r.isOfficial {
					err = schema.ValidateDefinition(getPageTitle(page), []byte(example))
				}
				if err != nil {
					t.Errorf("%s: %v\n%s", name, err, example)
				}
			}
		}
	})
}

func checkMessage(schema *testutil.Oracle, data []byte, pendingMethods *[]string, hasEnvelope bool) error {
	var message struct {
		Method             string
		ID, Params, Result json.RawMessage
	}
	err := json.Unmarshal(data, &message)
	if hasEnvelope {
		err = cmp.Or(err, schema.ValidateMessage(data))
	}
	if lastIndex := len(*pendingMethods) - 1; message.Method == "" {
		method := (*pendingMethods)[lastIndex]
		*pendingMethods = (*pendingMethods)[:lastIndex]
		return cmp.Or(err, schema.ValidateResult(method, message.Result))
	}
	if message.ID != nil {
		*pendingMethods = append(*pendingMethods, message.Method)
	}
	return cmp.Or(err, schema.ValidateParams(message.Method, message.Params))
}

var (
	declaredName  = regexp.MustCompile(`^(var|func) \w+`)
	qualifiedName = regexp.MustCompile(`acpv\d\.[\p{L}\d_]+`)
	memberInGo    = regexp.MustCompile(`(?m)<a id="field\.[^./"]*">.* · Go: <code>(\S+) (.*)</code>`)
)

// buildGoFile returns a Go file with declarations and the imports that they use.
func buildGoFile(pkg, base string, packages []string, declarations []string) []byte {
	source := "package " + pkg + "\nimport \"context\"\nimport \"" + base + "/acpjson\"\n"
	body := strings.Join(declarations, "\n")
	for _, name := range packages {
		if regexp.MustCompile(`[^/\w-]` + name + `\.\p{Lu}`).MatchString(body) {
			source += "import \"" + base + "/" + name + "\"\n"
		}
	}
	return []byte(source + body + "\nvar _ context.Context\nvar _ acpjson.Raw\n")
}

func TestGoListingsCompile(t *testing.T) {
	const base = docs.ImportPath
	forEachReference(t, func(t subtest, r *reference) {
		var declarations []string
		packages, programs := []string{"acp", "proxy"}, emit.Files{}
		undeclaredNames := map[string]bool{}
		for name, page := range r.pages {
			if path.Ext(name) != ".md" {
				continue
			}
			for i, snippet := range extractListings(page, "go") {
				if strings.Contains(snippet, "\npackage main\n") {
					programs[fmt.Sprintf("%s/program%d/main.go", path.Dir(name), i)] = []byte(snippet)
					if strings.Contains(snippet, base+"/sessions") {
						packages = append(packages, "sessions")
					}
					continue
				}
				declarations = append(declarations, "//line "+name+":1\n"+declaredName.ReplaceAllString(snippet, "$1 _"))
			}
			for _, member := range memberInGo.FindAllStringSubmatch(page, -1) {
				owner := findAllBetween(page, "<strong>Go:</strong> <code>", "</code>")[0]
				declarations = append(declarations, fmt.Sprintf("var _ *%s = &new(%s).%s", member[2], owner, member[1]))
			}
			for _, identifier := range qualifiedName.FindAllString(page, -1) {
				undeclaredNames[identifier] = true
			}
		}
		for _, p := range r.project.Protocols {
			packages = append(packages, p.GetPackageName())
		}
		// The pages do not reference the converters, which are slow to type-check.
		project := *r.project
		project.Mapping, project.Config = nil, &config.Config{Extras: []string{"proxy"}}
		tree, err := project.GenerateTree(gomod.Target{ImportPath: base})
		if err != nil {
			t.Fatal(err)
		}
		maps.DeleteFunc(tree.Files, func(name string, _ []byte) bool { return !slices.Contains(packages, path.Dir(name)) })
		for name, source := range tree.Files {
			for _, declarationMatch := range exportedName.FindAllSubmatch(source, -1) {
				delete(undeclaredNames, path.Dir(name)+"."+string(declarationMatch[1]))
			}
		}
		if len(undeclaredNames) > 0 {
			t.Errorf("pages mention %v, which are not declared", slices.Sorted(maps.Keys(undeclaredNames)))
		}
		if r.isOfficial && len(declarations) < 1000 {
			t.Errorf("found %d Go declarations, expected at least 1000", len(declarations))
		}
		if r.isOfficial && len(programs) != 4 {
			t.Errorf("found %d programs, expected 4", len(programs))
		}
		maps.Copy(tree.Files, programs)
		tree.Files["snippets/snippets.go"] = buildGoFile("snippets", base, packages, declarations)
		if err := testutil.TypeCheckFiles(tree.Files, base); err != nil {
			t.Error(err)
		}
	})
}

var exportedName = regexp.MustCompile(`(?m)^(?:type |func |\t)([\p{L}\d_]+)`)

func TestGoExamplesEncodeAsTheirJSON(t *testing.T) {
	t.Parallel()
	r := loadReference(t, "stable")
	var values, expected []string
	for _, name := range slices.Sorted(maps.Keys(r.pages)) {
		if path.Ext(name) != ".md" || path.Base(path.Dir(name)) != "types" {
			continue
		}
		expected = append(expected, extractListings(r.pages[name], "json")...)
		for _, snippet := range extractListings(r.pages[name], "go") {
			if strings.HasPrefix(snippet, "var example") {
				values = append(values, "{\n"+snippet+"\nexamples = append(examples, example)\n}")
			}
		}
	}
	main := `import ("encoding/json"; "os")
		func main() { var examples []any
		` + strings.Join(values, "\n") + `
		json.NewEncoder(os.Stdout).Encode(examples) }`
	file := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(file, buildGoFile("main", "github.com/acpgen/acpgen/generated", []string{"acpv1", "acpv2"}, []string{main}), 0o666); err != nil {
		t.Fatal(err)
	}
	var actual []json.RawMessage
	if err := json.Unmarshal([]byte(testutil.RunGo(t, testutil.Root, "run", file)), &actual); err != nil || len(actual) != len(expected) {
		t.Fatalf("decoded %d values, expected %d: %v", len(actual), len(expected), err)
	}
	for i := range expected {
		if canonicalizeJSON(t, actual[i]) != canonicalizeJSON(t, []byte(expected[i])) {
			t.Errorf("%s\nencodes as %s, not as %s", values[i], actual[i], expected[i])
		}
	}
}

func canonicalizeJSON(t *testing.T, data []byte) string {
	t.Helper()
	value := jsontext.Value(slices.Clone(data))
	if err := value.Canonicalize(); err != nil {
		t.Fatal(err)
	}
	return string(value)
}
