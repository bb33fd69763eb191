package docs

import "github.com/acpgen/acpgen/model"

const metaPage = "metadata"

func (v *version) locateMetaKey(key *model.MetaKey) pageLocation {
	anchor := "key" + getMemberSegment(key.Name)
	if key.Qualifier != "" {
		anchor += getMemberSegment(key.Qualifier)
	}
	return pageLocation{v.locateOverview(metaPage).page, anchor}
}

func (v *version) linkMetaKey(key *model.MetaKey) span {
	return newLink(v.locateMetaKey(key), newCode(key.Name))
}

func (v *version) fillMeta(p *page) {
	p.addBlocks(paragraph(p.summary))
	for _, key := range v.MetaKeys {
		var properties definitionList
		properties.addDefinition("Type", joinText(", ", v.formatType(key.Type), formatConstraints(key.Type)))
		if properties.addDefinition("On", formatList(key.On, v.linkType)); len(key.On) == 0 {
			properties.addDefinition("On", newText("Any object that has metadata."))
		}
		if key.IsMember {
			properties.addDefinition("Location", newText("A member of the object itself, not of its metadata."))
		}
		section := twoColumns{main: append(v.parseDescription(key.Doc.Text), properties)}
		if example := v.samples.BuildType(key.Type); example != nil {
			section.examples = []block{newJSONListing("Metadata", "{"+model.QuoteJSONString(key.Name)+":"+example.JSON+"}")}
		}
		p.addBlocks(heading{2, v.locateMetaKey(key).anchor, richText{newCode(key.Name)}}, section)
	}
}
