package docs

import (
	"slices"
	"strings"

	"github.com/acpgen/acpgen/model"
)

func (v *version) buildTypePage(t *model.Type) *page {
	p := &page{
		path: v.typeLocations[t].page, title: t.ID, isCode: true, version: v, summary: v.getFirstSentence(t.Doc.Text),
		breadcrumbs: v.buildBreadcrumbs(newLink(v.locateOverview(typesPage), newPlain("Types")), v.linkGroup(typesPage, t.Group)),
		badges:      joinText(" ", richText{newBadge("plain", getKindName(t))}, formatStability(t.Doc)),
	}
	p.addBlocks(twoColumns{v.parseDescription(t.Doc.Text), []block{v.buildTypeProperties(t)}})
	rowBuilder := v.newTreeBuilder(p.path, nil)
	examples := v.buildValueListings(t, v.samples.BuildType(t))
	switch {
	case len(t.Fields) > 0:
		p.addSection("members", "Members", twoColumns{[]block{rowBuilder.buildMemberRows(t, fieldRoot, v.computeTreeDepth(t, maxTypeRows))}, examples})
	case getTagName(t) != "":
		p.addSection("members", "Members", twoColumns{main: []block{rowBuilder.buildMemberRows(t, fieldRoot, 1)}})
	case len(t.Values) > 0:
		p.addSection("values", "Values", twoColumns{[]block{rowBuilder.buildChoiceRows(t, valueRoot, 1)}, examples})
	case len(listVariants(t)) == 0:
		p.addSection("example", "Example", examples...)
	}
	if variants := listVariants(t); len(variants) > 0 {
		p.addSection("variants", "Variants", twoColumns{[]block{v.buildVariantTable(rowBuilder, variants)}, []block{v.buildTypeSwitch(t)}})
		for _, variant := range variants {
			if v.locateVariant(variant).page == p.path {
				p.addBlocks(v.buildVariantSection(rowBuilder, t, variant)...)
			}
		}
	}
	p.addSection("uses", "Where it is used", v.buildUsageSection(t)...)
	if v.other != nil {
		v.site.pairing.addTypeCounterpart(p, t)
	}
	return p
}

func (v *version) buildTypeProperties(t *model.Type) definitionList {
	var properties definitionList
	if t.Elem != nil {
		properties.addDefinition("Is", v.formatTypeStructure(t))
	}
	properties.addDefinition("Go", richText{newCode(v.qualifyGoCode(t.BuildGoType()))})
	properties.addDefinition("Constraints", formatConstraints(t))
	if t.Nullable {
		properties.addDefinition("Null", newText("Allowed wherever the type is used."))
	}
	if variant := t.Variant; variant != nil {
		properties.addDefinition("Variant", joinText(" ", richText{newLink(v.locateVariant(variant), newCode(variant.GetID())), newPlain(",")}, describeSelection(variant)))
	}
	if union := getUnion(t); union.Tag != "" {
		properties.addDefinition("Tag", richText{newCode(union.Tag)})
		properties.addDefinition("Other tags", describeExtensibility(union))
	}
	if len(t.Values) > 0 {
		properties.addDefinition("Other values", joinText(" ", describeExtensibility(t), v.getFirstParagraph(strings.Join(strings.Fields(t.OpenDoc.Text), " "))))
	}
	properties.addDefinition("Rules", describeConditions(t))
	properties.addDefinition("State", describeStateRules(t.State))
	if message, ok := v.payloads[t]; ok {
		properties.addDefinition(model.DeriveGoName(getPayloadName(message))+" of", richText{v.linkMethod(message.Method)})
	}
	properties.addDefinition("Metadata keys", formatList(v.metaKeysByType[t], v.linkMetaKey))
	properties.addDefinition("Constructors", formatList(v.constructors[t], func(c *model.Constructor) span { return newCode(v.GetPackageName() + "." + c.GoName) }))
	return properties
}

func describeExtensibility(t *model.Type) richText {
	if t.Open {
		return newText("Allowed: a peer may send one that is not listed.")
	}
	return newText("The schema allows only those listed. The Go decoders keep others.")
}

func (v *version) buildVariantTable(rowBuilder *treeBuilder, variants []*model.Variant) *table {
	variantTable := newTable("", "Variant", "Summary")
	for _, variant := range variants {
		doc := getVariantDoc(variant)
		variantTable.addRow("", richText{newLink(v.locateVariant(variant), newCode(variant.Label))}, joinText(" ", v.getFirstSentence(doc.Text), formatStability(doc), rowBuilder.formatGateBadges("", variant.GetID())))
	}
	return variantTable
}

func (v *version) buildVariantSection(rowBuilder *treeBuilder, owner *model.Type, variant *model.Variant) []block {
	t, doc, anchor := variant.Type, getVariantDoc(variant), v.locateVariant(variant).anchor
	var properties definitionList
	properties.addDefinition("Chosen by", describeSelection(variant))
	switch {
	case t.Definition:
		properties.addDefinition("Type", v.formatType(t))
	case t.Base != nil:
		properties.addDefinition("Members of", v.formatType(t.Base))
	case t.Kind != model.Struct:
		properties.addDefinition("Type", joinText(", ", v.formatTypeStructure(t), formatConstraints(t)))
	}
	properties.addDefinition("Go", richText{newCode(v.qualifyGoCode(t.BuildGoVariantType()))})
	for _, g := range v.gates[variant.GetID()] {
		properties.addDefinition("Needs", richText{v.linkCapability(g.capability), newPlain(" in "), newLink(v.locateUse(g.use), newCode(g.use.Method.Name))})
	}
	properties.addDefinition("Rules", describeConditions(t))
	properties.addDefinition("State", describeStateRules(slices.Concat(variant.State, t.State)))
	mainBlocks := slices.Concat(newParagraphBlocks(formatStability(doc)), v.parseDescription(doc.Text), []block{properties})
	if members := rowBuilder.buildRows(t, anchor, v.computeTreeDepth(t, maxVariantRows)); len(members) > 0 {
		mainBlocks = append(mainBlocks, members)
	}
	return []block{
		heading{level: 3, anchor: anchor, text: richText{newCode(variant.Label)}},
		twoColumns{mainBlocks, v.buildValueListings(owner, v.samples.BuildVariant(owner, variant))},
	}
}

func (v *version) buildUsageSection(t *model.Type) []block {
	var usages definitionList
	messages := slices.CompactFunc(slices.Clone(v.messagesByType[t]), func(a, b model.Use) bool { return a.Method == b.Method })
	usages.addDefinition("Methods", formatList(messages, func(message model.Use) span { return v.linkMethod(message.Method) }))
	usages.addDefinition("Types", formatList(v.referrers[t], referrer.newLink))
	usages.addDefinition("Shares members with", formatList(v.includingTypes[t], v.linkType))
	if usages == nil {
		return []block{paragraph(newText("No method or type refers to it."))}
	}
	return []block{usages}
}
