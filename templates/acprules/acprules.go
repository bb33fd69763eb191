// Package acprules is the catalog of conformance rules: for each its stable ID, its
// level in each protocol version, and the text of the specification that it tests.
//
// It holds data only. Package acptest applies the rules in tests, and package
// conformance applies them to an agent or a trace.
package acprules

import (
	"slices"
	"strconv"
	"strings"
)

// Level is the severity of a violation.
type Level string

// The levels. The empty Level means that a rule does not apply.
const (
	// Failure is the level of a MUST, and of an invalid message.
	Failure Level = "failure"
	// Warning is the level of a SHOULD.
	Warning Level = "warning"
)

// Class is a group of rules.
type Class string

// The classes.
const (
	// Schema rules concern framing, JSON-RPC and the JSON Schema of a message.
	Schema Class = "schema"
	// Value rules concern the constraints that the schema states only in prose.
	Value Class = "value"
	// Capability rules concern what the receiver of a message advertised.
	Capability Class = "capability"
	// Lifecycle rules concern IDs and the order of messages.
	Lifecycle Class = "lifecycle"
	// Response rules concern the result or error that a request must get.
	Response Class = "response"
	// Recommendation rules concern optional information that a message should have.
	Recommendation Class = "recommendation"
)

// Rule is one requirement of the protocol.
type Rule struct {
	// ID does not change between releases.
	ID string
	// Summary states the requirement, in Markdown.
	Summary string
	Class   Class
	// V1 and V2 are the levels in those protocol versions.
	V1, V2 Level
	// ErrorCode is the JSON-RPC error code that the rule requires, or 0.
	ErrorCode int
	Sources   []Source
}

// GetLevel returns the rule's level in a protocol version. Versions after 2 use
// that of version 2, and version 0, for "not negotiated", that of version 1.
func (r *Rule) GetLevel(version int) Level {
	if version >= 2 {
		return r.V2
	}
	return r.V1
}

// Cite returns the rule's source in a protocol version as text: its first page, or otherwise
// its leading elements.
func (r *Rule) Cite(version int) string {
	// A rejection applies to several elements. For other rules, the first source is the primary one.
	maxElementCount := 1
	if r.ErrorCode != 0 {
		maxElementCount = 4
	}
	version = min(max(version, 1), 2)
	var elements []string
	for _, source := range r.Sources {
		switch {
		case source.Version != 0 && source.Version != version || slices.Contains(elements, source.Element):
		case source.Element != "":
			elements = append(elements, source.Element)
		case elements == nil:
			return source.GetURL(version)
		}
	}
	if elements == nil {
		return ""
	}
	return "v" + strconv.Itoa(version) + " schema: " + strings.Join(elements[:min(len(elements), maxElementCount)], ", ")
}

// Source is a description in the schema, or a page of a specification.
type Source struct {
	// Version is the protocol version that has the source, or 0 for all in which
	// the rule applies.
	Version int
	// Element is a method ("session/new"), a definition ("RequestId"), a member
	// ("Diff.path"), or a variant or enum value ("StopReason/cancelled").
	Element string
	// Excerpt is a part of the tested sentence in Element's description, with each
	// run of white space as one space.
	Excerpt string
	// Page is set if Element is not. It is a URL, or a path below the version's
	// protocol documentation.
	Page string
}

// GetURL returns the address of Page for a protocol version.
func (s Source) GetURL(version int) string {
	if s.Page == "" || strings.HasPrefix(s.Page, "https://") {
		return s.Page
	}
	return "https://agentclientprotocol.com/protocol/v" + strconv.Itoa(version) + "/" + s.Page
}

var catalog []*Rule

// List returns every rule, sorted by ID.
func List() []*Rule {
	return slices.SortedFunc(slices.Values(catalog), func(a, b *Rule) int { return strings.Compare(a.ID, b.ID) })
}

// Find returns the rule with an ID, or nil.
func Find(id string) *Rule {
	if index := slices.IndexFunc(catalog, func(r *Rule) bool { return r.ID == id }); index >= 0 {
		return catalog[index]
	}
	return nil
}

// levels holds a rule's level in v1 and in v2.
type levels [2]Level

var (
	must       = levels{Failure, Failure}
	mustInV1   = levels{Failure, ""}
	mustInV2   = levels{"", Failure}
	mustFromV2 = levels{Warning, Failure}
	should     = levels{Warning, Warning}
	shouldInV2 = levels{"", Warning}
)

func defineRule(id string, class Class, level levels, summary string, sources ...Source) *Rule {
	rule := &Rule{ID: id, Summary: summary, Class: class, V1: level[0], V2: level[1], Sources: sources}
	catalog = append(catalog, rule)
	return rule
}

func defineRejection(id string, errorCode int, level levels, summary string, sources ...Source) *Rule {
	rule := defineRule(id, Response, level, summary, sources...)
	rule.ErrorCode = errorCode
	return rule
}

func citeSchema(element, excerpt string) Source { return Source{Element: element, Excerpt: excerpt} }
func citeV1(element, excerpt string) Source {
	return Source{Version: 1, Element: element, Excerpt: excerpt}
}
func citeV2(element, excerpt string) Source {
	return Source{Version: 2, Element: element, Excerpt: excerpt}
}
func citePage(page string) Source { return Source{Page: page} }

func citeJSONRPC(section string) Source {
	return citePage("https://www.jsonrpc.org/specification#" + section)
}
