package manual

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/testutil"
)

var (
	inlineCommandPattern = regexp.MustCompile(`^(acpbridge|(?:acpgen|acpcheck)(?: [a-z][a-z-]*)?)(?: |$)`)
	longFlagPattern      = regexp.MustCompile(`--[a-z][a-z0-9-]*`)
	headingPattern       = regexp.MustCompile(`(?m)^#+ (.*)`)
	nonAnchorPattern     = regexp.MustCompile(`[^\w -]`)
)

// Commands within sentences and tables have placeholders, so they cannot be run.
func TestInlineCommandsExist(t *testing.T) {
	t.Parallel()
	s, helpTexts := newSandbox(t), map[string]string{}
	for _, p := range loadPages(t) {
		for _, span := range p.spans {
			match := inlineCommandPattern.FindStringSubmatch(span)
			if match == nil {
				continue
			}
			command := match[1]
			if helpTexts[command] == "" {
				helpTexts[command] = s.runCommand(command+" --help", "")
			}
			commandLine, _, _ := strings.Cut(span, " -- ")
			for _, flag := range longFlagPattern.FindAllString(commandLine, -1) {
				if !slices.Contains(longFlagPattern.FindAllString(helpTexts[command], -1), flag) {
					t.Errorf("%s: %s has no flag %s", p.name, command, flag)
				}
			}
		}
	}
}

func TestLinksResolve(t *testing.T) {
	for _, p := range loadPages(t) {
		for _, link := range p.links {
			if strings.HasPrefix(link, "https://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := p.name
			if file != "" {
				target = path.Join(path.Dir(p.name), file)
			}
			if _, err := os.Stat(filepath.Join(testutil.Root, target)); err != nil {
				t.Errorf("%s: %v", p.name, err)
			} else if anchor != "" && !slices.Contains(listAnchors(readMatchingFiles(t, target)[target]), anchor) {
				t.Errorf("%s: %s has no heading #%s", p.name, target, anchor)
			}
		}
	}
}

func listAnchors(source string) (anchors []string) {
	for _, match := range headingPattern.FindAllStringSubmatch(source, -1) {
		anchors = append(anchors, strings.ReplaceAll(nonAnchorPattern.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}

func TestReadmeListsEveryPage(t *testing.T) {
	readme := parsePage("README.md", readMatchingFiles(t, "README.md")["README.md"])
	for name := range readMatchingFiles(t, "docs/*.md") {
		if !slices.Contains(readme.links, name) {
			t.Errorf("the README has no link to %s", name)
		}
	}
}
