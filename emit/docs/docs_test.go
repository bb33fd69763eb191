package docs_test

import (
	"bytes"
	"context"
	"encoding/json"
	"html"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/emit/docs"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/internal/testutil"
)

// reference is a rendered site and its input.
type reference struct {
	project *pipeline.Project
	files   emit.Files
	// pages holds the HTML of each page. Markdown pages are converted as on GitHub.
	pages map[string]string
	// schemas is keyed by version directory. It is empty if the definitions span several files.
	schemas    map[string]*testutil.Oracle
	isOfficial bool
}

var githubMarkdown = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))

func buildReference(c *config.Config, since source.Revisions) (*reference, error) {
	project, err := pipeline.LoadProject(c)
	if err != nil {
		return nil, err
	}
	tree, err := project.RenderDocs("site", docs.HTML, since)
	if err != nil {
		return nil, err
	}
	r := &reference{project: project, files: tree.Files, pages: map[string]string{}, schemas: map[string]*testutil.Oracle{}}
	for name, data := range r.files {
		switch path.Ext(name) {
		case ".html":
			r.pages[name] = string(data)
		case ".md", ".txt":
			var page bytes.Buffer
			if err := githubMarkdown.Convert(data, &page); err != nil {
				return nil, err
			}
			r.pages[name] = page.String()
		}
	}
	return r, nil
}

func buildOfficialReference(unstable bool) (*reference, error) {
	since, err := new(source.Fetcher).FetchRevisions(context.Background(), config.Builtin)
	if err != nil {
		return nil, err
	}
	r, err := buildReference(&config.Config{Unstable: unstable}, since)
	if err == nil {
		r.isOfficial, r.schemas = true, map[string]*testutil.Oracle{"v1": testutil.GetOracle(1, unstable), "v2": testutil.GetOracle(2, unstable)}
	}
	return r, err
}

func buildSchemaReference(file string) (*reference, error) {
	r, err := buildReference(&config.Config{V1: file}, nil)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(file)
	if err == nil {
		r.schemas["v1"], err = testutil.NewOracle(data)
	}
	return r, err
}

// references holds the official schemas, an extension, and a schema for each construct.
var references = func() map[string]func() (*reference, error) {
	golden := filepath.Join(testutil.Root, "golden")
	all := map[string]func() (*reference, error){
		"stable":   func() (*reference, error) { return buildOfficialReference(false) },
		"unstable": func() (*reference, error) { return buildOfficialReference(true) },
		"hostile":  func() (*reference, error) { return buildSchemaReference(filepath.Join("testdata", "hostile.json")) },
		// A renamed type makes the getting-started pages show skeletons instead of the examples.
		"renamed": func() (*reference, error) {
			return buildReference(&config.Config{Names: map[string]input.YAMLString{"PromptRequest": {Value: "PromptParams"}}, Adapter: new(false)}, nil)
		},
		"extension": func() (*reference, error) {
			c, err := config.LoadConfig(filepath.Join(golden, "extension", config.FileName))
			if err != nil {
				return nil, err
			}
			c.V2 = config.Builtin
			return buildReference(c, nil)
		},
	}
	constructs, _ := filepath.Glob(filepath.Join(golden, "go-*", "schema.json"))
	for _, file := range append(constructs, filepath.Join(golden, "both-sides", "schema.json")) {
		if _, err := os.Stat(filepath.Join(filepath.Dir(file), config.FileName)); err != nil { // the case uses the default config
			all[filepath.Base(filepath.Dir(file))] = func() (*reference, error) { return buildSchemaReference(file) }
		}
	}
	for name, load := range all {
		all[name] = sync.OnceValues(load)
	}
	return all
}()

func loadReference(t *testing.T, name string) *reference {
	t.Helper()
	r, err := references[name]()
	if err != nil {
		t.Fatal(err)
	}
	return r
}

type subtest struct{ *testing.T }

func forEachReference(t *testing.T, test func(subtest, *reference)) {
	t.Helper()
	t.Parallel()
	for _, name := range slices.Sorted(maps.Keys(references)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(subtest{t}, loadReference(t, name))
		})
	}
}

// findAllBetween returns each unescaped substring of page between the delimiters before and after.
func findAllBetween(page, before, after string) []string {
	var substrings []string
	for _, rest := range strings.Split(page, before)[1:] {
		text, _, _ := strings.Cut(rest, after)
		substrings = append(substrings, html.UnescapeString(text))
	}
	return substrings
}

func getPageTitle(page string) string {
	return strings.ReplaceAll(strings.Join(findAllBetween(page, "<h1><code>", "</code>"), ""), "<wbr>", "")
}

func isReplacementPage(page string) bool { return strings.Contains(page, ` id="replacement"`) }

var versionSwitch = regexp.MustCompile(`href="([^"]*)" data-anchor-maps="([^"]*)"`)

func TestLinksResolve(t *testing.T) {
	forEachReference(t, func(t subtest, r *reference) {
		anchors := map[string]bool{}
		for name, page := range r.pages {
			for _, id := range findAllBetween(page, ` id="`, `"`) {
				if anchors[name+"#"+id] {
					t.Errorf("%s has a duplicate anchor %s", name, id)
				}
				anchors[name+"#"+id] = true
			}
		}
		checkLink := func(from, url string) {
			file, anchor, _ := strings.Cut(url, "#")
			target := from
			if file != "" {
				target = path.Join(path.Dir(from), file)
			}
			if r.files[target] == nil || strings.HasPrefix(url, "/") || anchor != "" && !anchors[target+"#"+anchor] {
				t.Errorf("%s links to %s, which does not exist", from, url)
			}
		}
		for name, page := range r.pages {
			for _, url := range findAllBetween(page, ` href="`, `"`) {
				if !strings.HasPrefix(url, "https://") && !strings.HasPrefix(url, "http://") {
					checkLink(name, url)
				}
			}
			for _, url := range slices.Concat(findAllBetween(page, ` src="`, `"`), findAllBetween(page, `stylesheet" href="`, `"`)) {
				checkLink(name, url) // resources must be local
			}
		}
		for _, entry := range parseSearchIndex(t, r) {
			checkLink("index.html", entry[5])
		}
		for name, page := range r.pages {
			if match := versionSwitch.FindStringSubmatch(page); match != nil {
				var anchorMaps []map[string]string
				testutil.RequireNoError(t, json.Unmarshal([]byte(html.UnescapeString(match[2])), &anchorMaps))
				for anchor, target := range anchorMaps[0] {
					checkLink(name, "#"+anchor)
					checkLink(name, match[1]+"#"+target)
				}
			}
		}
	})
}

func TestEveryElementHasPageAndIndexEntry(t *testing.T) {
	for _, name := range []string{"stable", "unstable"} {
		r := loadReference(t, name)
		pagesByTitle := map[string][]string{}
		for file, page := range r.pages {
			key := path.Dir(file) + " " + path.Ext(file) + " " + getPageTitle(page)
			if !isReplacementPage(page) {
				pagesByTitle[key] = append(pagesByTitle[key], page)
			}
		}
		for directory, schema := range r.schemas {
			for definition, content := range schema.Definitions {
				keywords, _ := content.(map[string]any)
				for _, ext := range []string{" .html ", " .md "} {
					pages := pagesByTitle[directory+"/types"+ext+definition]
					if isHidden := keywords["x-docs-ignore"] == true; isHidden != (pages == nil) {
						t.Errorf("%s %s: %s has %d%spages", name, directory, definition, len(pages), ext)
					}
					if method, ok := keywords["x-method"].(string); ok && pagesByTitle[directory+"/methods"+ext+method] == nil {
						t.Errorf("%s %s: %s has no%spage", name, directory, method, ext)
					}
				}
			}
		}
		isIndexed := map[string]bool{}
		for _, entry := range parseSearchIndex(t, r) {
			isIndexed[entry[2]+" "+entry[4]] = true
		}
		for _, p := range r.project.Protocols {
			for _, typ := range p.Types {
				root := p.FindType(strings.FieldsFunc(typ.ID, func(c rune) bool { return c == '/' || c == '.' })[0])
				if !root.Hidden && typ.Owner == nil && !isIndexed[strings.TrimPrefix(p.GetPackageName(), "acp")+" "+typ.GoName] {
					t.Errorf("%s v%d: the search index has no entry for %s", name, p.Version, typ.ID)
				}
			}
		}
	}
}

var portableName = regexp.MustCompile(`^(?:v\d/(?:methods/|types/)?)?(?:README|[a-z0-9][a-z0-9.-]{0,100})\.[a-z]+$`)

func TestFilesHavePortableNamesAndGeneratedMarker(t *testing.T) {
	forEachReference(t, func(t subtest, r *reference) {
		for name, data := range r.files {
			stem, _, _ := strings.Cut(path.Base(name), ".")
			if !portableName.MatchString(name) || slices.Contains([]string{"con", "nul", "aux", "com1", "readme"}, stem) {
				t.Errorf("%q is not a portable file name", name)
			}
			lines := strings.Split(strings.TrimSpace(string(data)), "\n")
			if !strings.Contains(lines[0]+lines[1]+lines[len(lines)-1], emit.Marker) {
				t.Errorf("%s has no generated-code marker", name)
			}
		}
	})
}

func TestOutputIsDeterministic(t *testing.T) {
	rebuilt, err := buildOfficialReference(true)
	if err != nil {
		t.Fatal(err)
	}
	if !maps.EqualFunc(loadReference(t, "unstable").files, rebuilt.files, bytes.Equal) {
		t.Error("the output of two runs differs")
	}
}

func TestPagesContainExpectedText(t *testing.T) {
	for _, c := range []struct{ reference, page, expected string }{
		{"stable", "v1/methods/session-load.md", "If the agent advertises [`loadSession`](../capabilities.md#agent.loadSession)"},
		{"stable", "v2/methods/elicitation-complete.md", "If the client advertises [`elicitation.url`]"},
		{"stable", "v2/methods/elicitation-create.md", "#client.elicitation.form) or [`elicitation.url`]"},
		{"stable", "v1/capabilities.md", "| The agent listed at least one of `authMethods`. |"},
		{"stable", "v1/methods/authenticate.html", `href="../../v2/methods/auth-login.html"`},
		{"stable", "v1/methods/fs-read-text-file.md", "v2 has no such method. See [what replaces it](../../v2/methods/fs-read-text-file.md). **Adapter:**"},
		{"stable", "v2/methods/terminal-create.md", "[`TerminalUpdate`](../types/terminal-update.md)"},
		{"stable", "v2/types/create-terminal-request.md", "[`TerminalUpdate`](terminal-update.md)"},
		{"stable", "v2/methods/authenticate.md", "[`auth/login`](auth-login.md)"},
		{"stable", "v1/types/absolute-path.md", "| [`NewSessionRequest.cwd`](new-session-request.md#field.cwd) string, required |"},
		{"stable", "v1/README.md", "*client → agent* notification | *required* | Cancels ongoing"},
		{"stable", "v2/types/cost.md", "> *preview* ACP v2 is not final"},
		{"stable", "v2/getting-started.md", "To accept prompts, it advertises [`session`]"},
		{"stable", "v2/getting-started.md", `"example.com/demo/internal/acp/sessions"`},
		{"stable", "v2/types/idle-state-update.md", `<a id="field.stopReason"></a>**` + "`stopReason`** string *tag*\n"},
		{"stable", "v2/types/content-block.md", "**`type`** string *tag* *required*"},
		{"stable", "v2/turn.md", "[Reference](methods/session-update.md#params.update/tool_call_update)"},
		{"stable", "v1/requirements.md", "the Agent SHOULD: Stop all language model requests as soon as possible; Abort"},
		{"renamed", "v2/getting-started.md", "req *acpv2.PromptParams,"},
		{"stable", "v2/methods/session-prompt.md", "(../types/content-block.md#variant/image) [*needs session.prompt.image*]"},
		{"stable", "v2/types/tool-call-update.md", "**`title`** string [*patch*]"},
		{"stable", "v1/types/tool-call-update.md", "**`title`** string *nullable*"},
		{"stable", "v2/types/idempotency-key.md", "1 to 255 characters"},
		{"stable", "v1/capabilities.md", "[`session.mcp.http`](../v2/capabilities.md#agent.session.mcp.http)"},
		{"stable", "v2/changes.md", "0 changes"},
		{"unstable", "v2/changes.md", "[`session/fork`](methods/session-fork.md)"},
		{"unstable", "v2/methods/mcp-message-notification.md", "*client → agent* *notification* *gated* *unstable*"},
		{"unstable", "v2/methods/proxy-initialize.md", "return p.Serve(ctx, acp.Stdio(), nil)"},
		{"extension", "v2/methods/ext-acme-search.md", "Searches the agent's index."},
		{"extension", "v2/types/session-update.md", `<a id="variant/_acme~2fprogress"></a>`},
		{"extension", "v2/types/prompt-request.md", "[`acme.dev/cost`](../metadata.md#key.acme~2edev~2fcost)"},
	} {
		if !bytes.Contains(loadReference(t, c.reference).files[c.page], []byte(c.expected)) {
			t.Errorf("%s: %s does not contain %s", c.reference, c.page, c.expected)
		}
	}
}
