package docs

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/acpgen/acpgen/model"
)

// pageLocation is a page, or an anchor on it.
type pageLocation struct{ page, anchor string }

const (
	homePage        = "index"
	migrationPage   = "migration"
	methodDirectory = "methods"
	typeDirectory   = "types"
)

// An anchor is a path from one of these roots, in the syntax of overlays: a dot
// selects a member, and a slash selects a variant or a value.
const (
	paramsRoot  = "params"
	resultRoot  = "result"
	fieldRoot   = "field"
	variantRoot = "variant"
	valueRoot   = "value"
)

func getMemberSegment(name string) string  { return "." + escapeAnchor(name) }
func getChoiceSegment(label string) string { return "/" + escapeAnchor(label) }

// escapeAnchor encodes name injectively, in characters that are safe in a URL fragment.
func escapeAnchor(name string) string {
	var out strings.Builder
	for _, c := range []byte(name) {
		if c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' {
			out.WriteByte(c)
		} else {
			fmt.Fprintf(&out, "~%02x", c)
		}
	}
	return out.String()
}

// getFileName returns the name of a page's file.
func (f Format) getFileName(page string) string {
	if f == HTML {
		return page + ".html"
	}
	if directory, name := path.Split(page); name == homePage {
		return directory + "README.md" // GitHub renders it in the directory listing
	}
	return page + ".md"
}

// GetHomeFile returns the file name of the home page.
func (f Format) GetHomeFile() string { return f.getFileName(homePage) }

// getRelativeURL returns the URL of p relative to page.
func (p pageLocation) getRelativeURL(page string, format Format) string {
	fragment := ""
	if p.anchor != "" {
		fragment = "#" + p.anchor
		if p.page == page {
			return fragment
		}
	}
	target := format.getFileName(p.page)
	for {
		directory, rest, isNested := strings.Cut(page, "/")
		if !isNested || !strings.HasPrefix(target, directory+"/") {
			return getRootPrefix(page) + target + fragment
		}
		page, target = rest, target[len(directory)+1:]
	}
}

func getRootPrefix(page string) string { return strings.Repeat("../", strings.Count(page, "/")) }

var (
	invalidSlugCharacter = regexp.MustCompile(`[^a-z0-9-]`)
	// Windows reserves the device names with any extension. The site uses index and readme.
	reservedSlug = regexp.MustCompile(`^(|con|prn|aux|nul|com\d|lpt\d|index|readme)$`)
)

const maxSlugLength = 80

// assignSlugs returns a portable file name for each element. A name depends only
// on the element's own name. On a collision, each colliding name gets a digest
// of its key as a suffix, so that the result does not depend on order.
func assignSlugs[T comparable](elements []T, getNameAndKey func(T) (name, key string)) map[T]string {
	slugs, slugCounts := map[T]string{}, map[string]int{}
	for _, element := range elements {
		name, _ := getNameAndKey(element)
		slug := invalidSlugCharacter.ReplaceAllString(strings.ToLower(strings.Join(model.SplitWords(name), "-")), "")
		if strings.HasPrefix(name, "_") {
			slug = "ext-" + slug
		}
		slugs[element] = slug[:min(len(slug), maxSlugLength)]
		slugCounts[slugs[element]]++
	}
	for element, slug := range slugs {
		if slugCounts[slug] > 1 || reservedSlug.MatchString(slug) {
			_, key := getNameAndKey(element)
			digest := sha256.Sum256([]byte(key))
			slugs[element] = fmt.Sprintf("%s.%x", strings.TrimLeft(slug+"-x", "-"), digest[:6])
		}
	}
	return slugs
}

func getLastSegment(anchor string) string { return anchor[max(strings.LastIndexAny(anchor, "./"), 0):] }
