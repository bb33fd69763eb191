package docs

import (
	"slices"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/model"
)

// A tree includes as many complete levels as fit its row limit. Deeper levels
// are reached through the links to the types' pages.
const (
	maxLevels      = 6
	maxMessageRows = 450
	maxTypeRows    = 80
	maxVariantRows = 40
)

// treeBuilder builds the tree rows of one page.
type treeBuilder struct {
	*version
	page string
	// method is set on a method's page, whose trees show only the gates that apply to it.
	method *model.Method
	// linkedParents holds the anchors of rows whose children other pages link to.
	linkedParents map[string]bool
	gatesByAnchor map[string][]*model.Capability
	ancestors     []*model.Type
}

func (v *version) newTreeBuilder(page string, m *model.Method) *treeBuilder {
	b := &treeBuilder{version: v, page: page, method: m, linkedParents: map[string]bool{}, gatesByAnchor: map[string][]*model.Capability{}}
	for _, g := range v.methodGates[m] {
		anchor := v.locateUse(g.use).anchor
		b.gatesByAnchor[anchor] = append(b.gatesByAnchor[anchor], g.capability)
		b.markLinkedParents(g.use)
	}
	for _, step := range v.Turn {
		if step.Method == m {
			b.markLinkedParents(trimToVariant(step.Use))
		}
	}
	return b
}

func (b *treeBuilder) markLinkedParents(use model.Use) {
	for len(use.Steps) > 0 {
		use.Steps = use.Steps[:len(use.Steps)-1]
		b.linkedParents[b.locateUse(use).anchor] = true
	}
}

type rowCountKey struct {
	t      *model.Type
	levels int
}

// getUnion returns the union that shares the object of the struct t, or else t.
func getUnion(t *model.Type) *model.Type {
	if t.Union != nil {
		return t.Union.Type.ResolveAliases()
	}
	return t
}

func listVariants(t *model.Type) []*model.Variant { return getUnion(t).Variants }

// getTagName returns the member that selects a variant of t, unless it is among t.Fields.
func getTagName(t *model.Type) string {
	if tag := getUnion(t).Tag; t.FindField(tag) == nil {
		return tag
	}
	return ""
}

func (v *version) countRows(t *model.Type, levels int) int {
	if t = t.GetItemType(); levels == 0 {
		return 0
	}
	rowCount, isCached := v.rowCounts[rowCountKey{t, levels}]
	if !isCached {
		rowCount = len(t.Values)
		for _, f := range t.Fields {
			rowCount += 1 + v.countRows(f.Type, levels-1)
		}
		for _, variant := range listVariants(t) {
			rowCount += 1 + v.countRows(variant.Type, levels-1)
		}
		rowCount = min(rowCount, maxMessageRows+1)
		v.rowCounts[rowCountKey{t, levels}] = rowCount
	}
	return rowCount
}

func (v *version) computeTreeDepth(t *model.Type, maxRows int) int {
	levels := 1
	for levels < maxLevels && v.countRows(t, levels+1) <= maxRows {
		levels++
	}
	return levels
}

// buildRows lists the members, variants and values of t.
func (b *treeBuilder) buildRows(t *model.Type, anchor string, levels int) tree {
	t = t.GetItemType()
	return slices.Concat(b.buildMemberRows(t, anchor, levels), b.buildChoiceRows(t, anchor, levels))
}

func (b *treeBuilder) buildMemberRows(t *model.Type, anchor string, levels int) tree {
	var rows tree
	for _, f := range t.Fields {
		r := b.buildMemberRow(f, anchor+getMemberSegment(f.Name))
		b.addChildRows(r, t, f.Type, levels)
		r.isOpen = b.method != nil && b.isTopLevel() && f.Required && len(f.Type.GetItemType().Values) == 0
		rows = append(rows, r)
	}
	if tag := getTagName(t); tag != "" {
		rows = append(rows, b.buildTagRow(t, anchor+getMemberSegment(tag)))
	}
	return rows
}

const tagDescription = "Selects the variant."

func (b *treeBuilder) buildTagRow(t *model.Type, anchor string) *treeRow {
	union := getUnion(t)
	r := &treeRow{anchor: anchor, name: union.Tag, annotations: richText{newMuted("string"), newPlain(" "), newBadge("plain", "tag")}}
	isOptional := t.Union != nil && !t.Union.Required || slices.ContainsFunc(union.Variants, func(variant *model.Variant) bool {
		return variant.Selection != model.ByTag && variant.Selection != model.Unrecognized
	})
	if !isOptional {
		r.annotations = append(r.annotations, newPlain(" "), newBadge("required", "required"))
	}
	description := newText(tagDescription)
	if b.isTopLevel() && b.method == nil {
		taggedVariants := slices.DeleteFunc(slices.Clone(union.Variants), func(variant *model.Variant) bool { return variant.Selection != model.ByTag })
		values := formatList(taggedVariants, func(variant *model.Variant) span { return newLink(b.locateVariant(variant), newCode(variant.Label)) })
		description = slices.Concat(description, newText(" Values: "), values, newText("."))
	}
	r.body = []block{paragraph(description)}
	return r
}

func (b *treeBuilder) buildChoiceRows(t *model.Type, anchor string, levels int) tree {
	var rows tree
	for _, variant := range listVariants(t) {
		r := b.buildVariantRow(variant, anchor+getChoiceSegment(variant.Label))
		b.addChildRows(r, t, variant.Type, levels)
		rows = append(rows, r)
	}
	for _, value := range t.Values {
		r := &treeRow{anchor: anchor + getChoiceSegment(value.Text), name: value.Text, body: b.buildDescription(value.Doc)}
		r.annotations = joinText(" ", formatStability(value.Doc), b.formatGateBadges(r.anchor, value.GoName))
		if b.isTopLevel() {
			r.goCode = b.GetPackageName() + "." + value.GoName
		}
		rows = append(rows, r)
	}
	return rows
}

func (b *treeBuilder) isTopLevel() bool { return len(b.ancestors) == 0 }

// addChildRows sets the children of r to the rows of t.
func (b *treeBuilder) addChildRows(r *treeRow, parent, t *model.Type, levels int) {
	r.hasLinkedChildren = b.linkedParents[r.anchor] || b.typeLocations[t] == pageLocation{b.page, r.anchor}
	t = t.GetItemType()
	if !r.hasLinkedChildren && (levels <= 1 || t == parent || slices.Contains(b.ancestors, t)) {
		return
	}
	b.ancestors = append(b.ancestors, parent)
	r.children = b.buildRows(t, r.anchor, max(levels-1, 1))
	b.ancestors = b.ancestors[:len(b.ancestors)-1]
	r.childSummary = summarizeChildren(t)
}

// summarizeChildren counts the elements of t, as in "3 members, 2 variants".
func summarizeChildren(t *model.Type) string {
	var parts []string
	for i, childCount := range []int{len(t.Fields), len(listVariants(t)), len(t.Values)} {
		if childCount > 0 {
			parts = append(parts, text.FormatCount(childCount, []string{"member", "variant", "value"}[i]))
		}
	}
	return strings.Join(parts, ", ")
}

// buildDescription returns all of doc for a top-level row, and its first paragraph otherwise.
func (b *treeBuilder) buildDescription(doc model.Doc) []block {
	if b.isTopLevel() {
		return b.parseDescription(doc.Text)
	}
	return newParagraphBlocks(b.getFirstParagraph(doc.Text))
}

func newParagraphBlocks(t richText) []block {
	if len(t) == 0 {
		return nil
	}
	return []block{paragraph(t)}
}

// isReservedMember reports whether f is an optional member with a leading "_", such as _meta.
func isReservedMember(f *model.Field) bool { return strings.HasPrefix(f.Name, "_") && !f.Required }

func (b *treeBuilder) buildMemberRow(f *model.Field, anchor string) *treeRow {
	r := &treeRow{anchor: anchor, name: f.Name}
	annotations := []richText{b.formatType(f.Type)}
	if f.Required {
		annotations = append(annotations, richText{newBadge("required", "required")})
	}
	if f.Patch {
		annotations = append(annotations, richText{newLink(pageLocation{homePage, patchAnchor}, newBadge("patch", "patch"))})
	} else if f.Nullable {
		annotations = append(annotations, richText{newBadge("plain", "nullable")})
	}
	r.annotations = joinText(" ", append(annotations, formatStability(f.Doc), b.formatGateBadges(anchor, f.ID))...)
	if r.isMuted = isReservedMember(f) && (!f.Patch || !b.isTopLevel()); r.isMuted {
		if b.isTopLevel() {
			r.body = newParagraphBlocks(b.getFirstSentence(f.Doc.Text))
		}
		return r
	}
	notes := []richText{formatConstraints(f.Type)}
	if f.Default != nil {
		notes = append(notes, richText{newPlain("default "), newCode(f.Default.JSON)})
	}
	if c := b.capabilityByField[f.ID]; c != nil {
		notes = append(notes, richText{newPlain("capability "), b.linkCapability(c)})
	}
	if b.isTopLevel() {
		notes = append(notes, describeLeniency(f)...)
		r.goCode = f.GoName + " " + b.qualifyGoCode(f.BuildGoType())
	}
	r.body = slices.Concat(newDetailBlocks(joinText(" · ", notes...)), b.buildDescription(f.Doc))
	return r
}

func (b *treeBuilder) buildVariantRow(variant *model.Variant, anchor string) *treeRow {
	doc := getVariantDoc(variant)
	r := &treeRow{anchor: anchor, name: variant.Label, body: b.buildDescription(doc), goCode: b.qualifyGoCode(variant.Type.BuildGoVariantType())}
	var kind richText
	if variant.Union.Owner != nil { // the variant is listed among the owner's members
		kind = richText{newBadge("plain", "variant")}
	}
	selector := describeSelection(variant)
	if location := b.locateVariant(variant); location.page != "" && location != (pageLocation{b.page, anchor}) {
		selector = richText{{style: linkStyle, target: location, children: selector}}
	}
	r.annotations = joinText(" ", kind, selector, formatStability(doc), b.formatGateBadges(anchor, variant.GetID()))
	return r
}

// formatGateBadges returns a badge for each capability that a row requires. On a type's
// page the requirement depends on the message, so the label is "gated by".
func (b *treeBuilder) formatGateBadges(anchor, id string) richText {
	capabilities, verb := b.gatesByAnchor[anchor], "needs "
	if b.method == nil {
		capabilities, verb = listCapabilities(b.gates[id]), "gated by "
	}
	return joinSpans(" ", collection.MapItems(capabilities, func(c *model.Capability) span {
		return newLink(b.locateCapability(c), newBadge("gate", verb+c.FormatPath()))
	}))
}
