package docs_test

import (
	"encoding/json"
	"html"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/schemas"
	"github.com/acpgen/acpgen/templates/acprules"
)

func TestEveryPageHasSamePathInOtherVersion(t *testing.T) {
	for _, name := range []string{"stable", "unstable"} {
		r := loadReference(t, name)
		for file, page := range r.pages {
			if directory := path.Base(path.Dir(file)); directory != "methods" && directory != "types" {
				continue
			}
			if otherFile := map[string]string{"v1": "v2", "v2": "v1"}[file[:2]] + file[2:]; r.pages[otherFile] == "" {
				t.Errorf("%s: %s does not exist", name, otherFile)
			}
			if isReplacementPage(page) && strings.Contains(page, "No replacement is known") {
				t.Errorf("%s: %s names no replacement; add an entry to replacements in the overlay", name, file)
			}
		}
	}
}

func TestBuiltinReplacementsNameElementsOfOtherVersion(t *testing.T) {
	protocols := loadReference(t, "unstable").project.Protocols
	hasElement := func(p *model.Protocol, name string) bool {
		return p.FindType(name) != nil || p.FindMethods(name) != nil
	}
	for i, protocol := range protocols {
		for name := range protocol.Replacements {
			if hasElement(protocol, name) || !hasElement(protocols[1-i], name) {
				t.Errorf("v%d replaces %s, which is not exclusive to the other version", protocol.Version, name)
			}
		}
	}
}

var (
	htmlTag          = regexp.MustCompile(`<[^>]*>`)
	linkDestination  = regexp.MustCompile(`\]\([^)]*\)`)
	nonAlphanumerics = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// collectDescriptions returns every description in a decoded JSON Schema.
func collectDescriptions(node any) []string {
	var descriptions []string
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			descriptions = append(descriptions, collectDescriptions(item)...)
		}
	case map[string]any:
		if description, ok := node["description"].(string); ok {
			descriptions = append(descriptions, description)
		}
		for _, member := range node {
			descriptions = append(descriptions, collectDescriptions(member)...)
		}
	}
	return descriptions
}

func TestRequirementsPageHasEverySentenceOfSchema(t *testing.T) {
	for name, isUnstable := range map[string]bool{"stable": false, "unstable": true} {
		for _, version := range schemas.Versions {
			page := loadReference(t, name).pages["v"+strconv.Itoa(version)+"/requirements.html"]
			pageText := nonAlphanumerics.ReplaceAllString(html.UnescapeString(htmlTag.ReplaceAllString(page, "")), "")
			var schema any
			testutil.RequireNoError(t, json.Unmarshal(schemas.GetSchema(version, isUnstable).Data, &schema))
			sentenceCount := 0
			for _, description := range collectDescriptions(schema) {
				for _, sentence := range model.SplitSentences(description) {
					if model.FindRequirementLevel(sentence) == "" {
						continue
					}
					sentenceCount++
					if !strings.Contains(pageText, nonAlphanumerics.ReplaceAllString(linkDestination.ReplaceAllString(sentence, ""), "")) {
						t.Errorf("%s v%d: the page does not contain %q", name, version, sentence)
					}
				}
			}
			if sentenceCount < 100 {
				t.Errorf("%s v%d: found %d sentences, expected at least 100", name, version, sentenceCount)
			}
		}
	}
}

func TestRequirementsAreListedBySideAndMethod(t *testing.T) {
	r := loadReference(t, "stable")
	for _, c := range []struct{ version, sentence, anchor string }{
		{"v1", "All agents MUST support resource links", "agent/shared"},
		{"v1", "The Client MUST ensure truncation", "client.terminal~2fcreate"},
		{"v1", "The terminal MUST be added before", "agent.session~2fupdate"},                    // no subject: the sender
		{"v1", "It SHOULD NOT connect to MCP servers", "agent.session~2foptions"},                // a pronoun, on the client's request
		{"v1", "They MUST NOT render it as a known input", "client.elicitation~2fcreate"},        // a pronoun, on the agent's request
		{"v2", "Receivers that do not understand this update", "client.session~2fupdate"},        // the receiver
		{"v2", "If cwd is relative, the Agent MUST reject", "agent.session~2fnew"},               // a subordinate clause
		{"v2", "Closing a session that does not exist or is not active", "both.session~2fclose"}, // two subjects
		{"v2", "Agents MUST reject a session/prompt request", "agent.session~2fprompt"},          // names its method
		{"v2", "Implementations MUST NOT assign meaning", "both/shared"},
	} {
		var anchors []string
		for _, row := range findAllBetween(r.pages[c.version+"/requirements.html"], `<tr id="`, "</tr>") {
			if id, cells, _ := strings.Cut(row, `">`); strings.HasPrefix(htmlTag.ReplaceAllString(cells, ""), c.sentence) {
				anchors = append(anchors, strings.TrimSuffix(id, path.Ext(id)))
			}
		}
		if !slices.Contains(anchors, c.anchor) {
			t.Errorf("%s %q is listed under %v, expected %s", c.version, c.sentence, anchors, c.anchor)
		}
	}
}

func TestCoverageCountsMatchRows(t *testing.T) {
	page := loadReference(t, "stable").pages["v2/requirements.html"]
	isTestedByKey := map[string]bool{}
	for _, row := range findAllBetween(page, `<tr id="`, "</tr>") {
		id, cells, _ := strings.Cut(row, `">`)
		side := strings.FieldsFunc(id, func(c rune) bool { return c == '.' || c == '/' })[0]
		isTestedByKey[side+path.Ext(id)] = strings.Contains(cells, "conformance.html#")
	}
	testedCount := 0
	for _, isTested := range isTestedByKey {
		if isTested {
			testedCount++
		}
	}
	totals := findAllBetween(page, `<td data-label="All">`, "</td>")
	if expected := strconv.Itoa(testedCount) + " of " + strconv.Itoa(len(isTestedByKey)); totals[len(totals)-1] != expected || testedCount == 0 {
		t.Errorf("the total is %q, expected %q", totals[len(totals)-1], expected)
	}
}

func TestConformancePageListsEveryRule(t *testing.T) {
	r := loadReference(t, "stable")
	for _, rule := range acprules.List() {
		for _, file := range []string{"conformance.html", "conformance.md"} {
			if !strings.Contains(r.pages[file], ` id="`+rule.ID+`"`) {
				t.Errorf("%s has no anchor %s", file, rule.ID)
			}
		}
	}
}

func TestGoSignaturesAreWrapped(t *testing.T) {
	const maxLength = 100
	for name, page := range loadReference(t, "unstable").pages {
		for _, source := range extractListings(page, "go") {
			for line := range strings.Lines(source) {
				if strings.Contains(line, "context.Context") && len(line) > maxLength {
					t.Errorf("%s has a signature of more than %d bytes: %s", name, maxLength, line)
				}
			}
		}
	}
}
