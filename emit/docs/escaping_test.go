package docs_test

import (
	"html"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/emit/docs"
	"github.com/acpgen/acpgen/internal/testutil"
)

var (
	tagPattern     = regexp.MustCompile(`<(\w+)((?: [\w-]+(?:="[^"<>]*")?)*)( /)?>`)
	contentTags    = strings.Fields("a blockquote br code dd details div dl dt em figcaption figure h1 h2 h3 header hr li nav ol p pre span strong summary table tbody td th thead tr ul wbr")
	eventAttribute = regexp.MustCompile(` on\w+=`)
	absoluteLink   = regexp.MustCompile(`href="[^"/#]*:`)
	quotedString   = regexp.MustCompile(`"[^"]*"`)
)

func TestSchemaTextIsEscaped(t *testing.T) {
	checkNoActiveContent(t, loadReference(t, "hostile"))
	checkNoActiveContent(t, loadReference(t, "go-hostile-text"))
}

// Run it with -fuzzminimizetime 20x: the default minimizes each new input for a minute.
func FuzzDescription(f *testing.F) {
	for _, seed := range []string{
		"`a` *b* **`c`** [d](e) <f>", "- ```\n  <b>\n  ```\n-\n  1. `|<i>`", "[`a`](javascript:b) ![c](https://example.com)", "\\``<b>`", "    <b>\r\n>\t<i>",
		"The Agent SHOULD:\n- <b>.\n  c\n- It MAY, and clients MUST `MUST`.",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		page, markdown := docs.RenderInEveryBlock(text)
		checkMarkup(t, page, page)
		var rendered strings.Builder
		testutil.RequireNoError(t, githubMarkdown.Convert([]byte(markdown), &rendered))
		checkMarkup(t, markdown, rendered.String())
	})
}

// checkNoActiveContent fails if a page has markup that executes a script or loads a resource.
func checkNoActiveContent(t *testing.T, r *reference) {
	t.Helper()
	for name, page := range r.pages {
		if path.Ext(name) == ".html" {
			if scriptCount := strings.Count(page, "<script"); scriptCount != 3 {
				t.Errorf("%s has %d scripts, expected 3", name, scriptCount)
			}
			_, page, _ = strings.Cut(page, `<main id="page-content">`)
			page, _, _ = strings.Cut(page, "</main>")
		}
		checkMarkup(t, name, page)
	}
}

func checkMarkup(t *testing.T, name, page string) {
	t.Helper()
	tags := tagPattern.FindAllStringSubmatch(page, -1)
	if startTagCount := strings.Count(page, "<") - strings.Count(page, "</") - strings.Count(page, "<!-- Code generated"); startTagCount != len(tags) {
		t.Errorf("%s has a malformed tag", name)
	}
	for _, tag := range tags {
		if !slices.Contains(contentTags, tag[1]) || eventAttribute.MatchString(quotedString.ReplaceAllString(tag[2], "")) || absoluteLink.MatchString(tag[2]) && !strings.Contains(tag[2], `href="http`) {
			t.Errorf("%s has the disallowed tag %s", name, tag[0])
		}
	}
	if strings.ContainsAny(page, "\x00\x1b\u202e") {
		t.Errorf("%s has a control character", name)
	}
}

func TestDescriptionsRenderLiterally(t *testing.T) {
	r := loadReference(t, "hostile")
	for _, name := range []string{"v1/types/evil-notification.html", "v1/types/evil-notification.md"} {
		page := r.pages[name]
		visibleText := html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page, ""))
		for _, expected := range []string{
			"<script>alert(1)</script> <img src=x onerror=alert(1)> <b> &lt;i&gt;", `<div onclick="alert(1)"> block </div>`,
			"a (javascript:alert(1))", "d (javascript:alert(1))", "!bang", "a ` b", "# no heading", "1. no list", "- - -", "```\n<script>",
		} {
			if !strings.Contains(visibleText, expected) {
				t.Errorf("the visible text of %s does not contain %s", name, expected)
			}
		}
		for _, expected := range []string{`href="https://agentclientprotocol.com/protocol/overview#agent"`, `href="https://example.com/pixel.png"`, "<code>Index</code></a>"} {
			if !strings.Contains(page, expected) {
				t.Errorf("%s does not contain %s", name, expected)
			}
		}
	}
}

func TestCollidingNamesGetDistinctPages(t *testing.T) {
	r := loadReference(t, "hostile")
	titles := map[string]bool{}
	for _, page := range r.pages {
		titles[getPageTitle(page)] = true
	}
	for name := range r.schemas["v1"].Definitions {
		if !titles[name] {
			t.Errorf("%q has no page", name)
		}
	}
}
