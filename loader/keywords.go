package loader

import (
	"regexp"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/model"
)

// keywordKinds lists the JSON types that a keyword's value may have, by their
// first characters.
var keywordKinds = map[string]string{
	"$ref": `"`, "title": `"`, "description": `"`, "format": `"`, "pattern": `"`, "x-method": `"`, "x-side": `"`,
	"type": `"[`, "required": "[", "enum": "[", "allOf": "[", "anyOf": "[", "oneOf": "[",
	"properties": "{", "x-state": "{", "x-scope": "{", "additionalProperties": "{tf",
	"minimum": "0", "maximum": "0", "minLength": "0", "maxLength": "0", "minItems": "0", "maxItems": "0",
	"deprecated": "tf", "x-docs-ignore": "tf", dropInvalid: "tf", nullIsEmpty: "tf", skipInvalidItems: "tf",
}

const (
	dropInvalid      = "x-deserialize-default-on-error"
	nullIsEmpty      = "x-deserialize-default-on-null"
	skipInvalidItems = "x-deserialize-skip-invalid-items"
)

// annotationKeywords are keywords that can be ignored in any position. Tags come
// from each branch's const, so discriminator is redundant.
var annotationKeywords = []string{"title", "description", "$comment", "$schema", "$id", "examples", "discriminator"}

// structuralKeywords define the structure of a value.
var structuralKeywords = []string{
	"$ref", "allOf", "anyOf", "oneOf", "type", "const", "enum", "properties", "required", "items", "additionalProperties",
}

// unsupportedKeywords define structures that Go types cannot express.
var unsupportedKeywords = []string{"prefixItems", "patternProperties", "dependentSchemas", "$dynamicRef", innerRef}

// innerRef replaces the key of a $ref whose target exists but is not a definition.
const innerRef = "$ref to a non-definition"

func (l *loader) checkKeywordTypes() error {
	return l.walkSchemas(func(n *node) error {
		if !strings.ContainsRune("{tf", rune(n.kind)) {
			return n.getPosition().Errorf("a schema must be an object or a boolean")
		}
		for _, keyword := range n.children {
			isNotString := func(item *node) bool { return item.kind != '"' }
			if (keyword.key == "required" || keyword.key == "type") && keyword.kind == '[' && slices.ContainsFunc(keyword.children, isNotString) {
				return keyword.getPosition().Errorf("%q must list strings", keyword.key)
			}
			kinds, ok := keywordKinds[keyword.key]
			if ok && !strings.ContainsRune(kinds, rune(keyword.kind)) {
				expected := map[byte]string{'"': "a string", '[': "an array", '{': "an object", '0': "a number", 't': "true or false"}
				return keyword.getPosition().Errorf("%q must be %s", keyword.key, expected[kinds[0]])
			}
		}
		return nil
	})
}

func (l *loader) reportUnusedKeywords() {
	reportKeywords := func(n *node) error {
		for _, keyword := range n.children {
			if !keyword.used && !slices.Contains(annotationKeywords, keyword.key) {
				l.addWarning(keyword.getPosition(), "keyword %q is not supported here and has no effect on the output", keyword.key)
			}
		}
		return nil
	}
	// These keywords describe whole JSON-RPC messages, which the runtime handles.
	for _, key := range []string{"anyOf", "oneOf", "allOf"} {
		l.root.useMember(key)
	}
	for _, root := range append([]*node{l.root}, l.extensions...) {
		_ = reportKeywords(root)
	}
	_ = l.walkSchemas(reportKeywords)
}

// hasAnyKeyword reports whether n has any of the keywords.
func hasAnyKeyword(n *node, keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(key string) bool { return n.peekMember(key) != nil })
}

// hasOnlyStructuralKeywords reports whether n has no structural keyword outside keywords.
func hasOnlyStructuralKeywords(n *node, keywords ...string) bool {
	return !slices.ContainsFunc(n.children, func(keyword *node) bool {
		return slices.Contains(structuralKeywords, keyword.key) && !slices.Contains(keywords, keyword.key)
	})
}

func isUnconstrained(n *node) bool {
	return n.kind != 'f' && hasOnlyStructuralKeywords(n) && !hasAnyKeyword(n, unsupportedKeywords...)
}

// Upstream marks a draft element with a heading and usually one fixed sentence.
var unstableMark = regexp.MustCompile(`^\*\*UNSTABLE\*\*\s*(This \w+ is not part of the spec yet[^\n]*\s*)?`)

func readDoc(n *node) model.Doc {
	text := strings.TrimSpace(strings.ReplaceAll(n.useMember("description").getString(), "\r\n", "\n"))
	return model.Doc{
		Text:       unstableMark.ReplaceAllString(text, ""),
		Unstable:   unstableMark.MatchString(text),
		Deprecated: n.useMember("deprecated").isTrue(),
	}
}
