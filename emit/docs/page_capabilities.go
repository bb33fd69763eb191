package docs

import (
	"slices"

	"github.com/acpgen/acpgen/model"
)

const goNameClass = "go-name"

func (v *version) locateCapability(c *model.Capability) pageLocation {
	location := v.locateOverview(capabilitiesPage)
	location.anchor = string(c.Side)
	for _, f := range c.Path {
		location.anchor += getMemberSegment(f.Name)
	}
	return location
}

func (v *version) linkCapability(c *model.Capability) span {
	return newLink(v.locateCapability(c), newCode(c.FormatPath()))
}

func (v *version) fillCapabilities(p *page) {
	p.addBlocks(paragraph{
		newPlain("A side must not send what its peer did not advertise. A capability is either a flag that must be "), newCode("true"),
		newPlain(", or an object that must be present, even as "), newCode("{}"), newPlain("."),
	})
	for _, side := range []model.Side{model.Agent, model.Client} {
		root := v.CapabilityRoots[side]
		if root == nil {
			continue
		}
		matrix := newTable("matrix", "Capability", "Value", "Lets the peer send")
		if v.other != nil {
			matrix.columns = append(matrix.columns, "In "+v.other.name)
		}
		for _, c := range v.Capabilities {
			if c.Side == side {
				matrix.addRow(v.locateCapability(c).anchor, v.formatCapabilityCells(c)...)
			}
		}
		message := model.Use{Method: v.Roles[model.RoleInitialize], InResult: side == model.Agent, Steps: []model.Step{{Field: root}}}
		introduction := paragraph{
			newPlain("Paths start at "), newLink(v.locateUse(message), newCode(root.Name)), newPlain(" in the " + getPayloadName(message) + " of "),
			v.linkMethod(message.Method), newPlain(". In Go, pass the constant to "), newCode("peer.Capabilities().Has"), newPlain("."),
		}
		p.addSection(string(side), "The "+string(side)+" advertises", introduction, matrix)
	}
	conditions := newTable("", "Method", "Condition")
	for _, m := range v.Methods {
		if m.Condition != "" {
			conditions.addRow("", richText{v.linkMethod(m)}, v.getFirstParagraph(m.Condition))
		}
	}
	p.addSection("conditions", "Gated by something else", conditions.buildBlocks()...)
	if v.other != nil {
		v.site.pairing.addCapabilityCounterparts(p)
	}
}

func (v *version) formatCapabilityCells(c *model.Capability) []richText {
	leafField := c.Path[len(c.Path)-1]
	owner := v.CapabilityRoots[c.Side]
	if len(c.Path) > 1 {
		owner = c.Path[len(c.Path)-2]
	}
	name := richText{
		newLink(v.locateField(owner.Type.ResolveAliases(), leafField), newCode(c.FormatPath())), newPlain(" "),
		{style: markStyle, class: goNameClass, text: v.GetPackageName() + "." + c.GetGoConstantName()},
	}
	value := "{}"
	if c.IsBoolean() {
		value = "true"
	}
	gatedElements := joinText("; ", formatList(c.Methods, v.linkMethod), v.formatGatedElements(c))
	if gatedElements == nil {
		gatedElements = v.getFirstSentence(leafField.Doc.Text)
	}
	cells := []richText{joinText(" ", name, formatStability(leafField.Doc)), {newCode(value)}, gatedElements}
	if v.other != nil {
		cells = append(cells, v.site.pairing.formatCapabilityCounterparts(v, v, c))
	}
	return cells
}

// formatGatedElements lists each element that requires c, with the methods that contain it.
func (v *version) formatGatedElements(c *model.Capability) richText {
	var names []string
	uses := map[string][]model.Use{}
	for _, use := range c.Uses {
		name := formatSelector(use)
		if uses[name] == nil {
			names = append(names, name)
		}
		uses[name] = append(uses[name], use)
	}
	var parts []richText
	for _, name := range names {
		methods := formatList(uses[name], func(use model.Use) span { return newLink(v.locateUse(use), newCode(use.Method.Name)) })
		parts = append(parts, slices.Concat(richText{newCode(name), newPlain(" in ")}, methods))
	}
	return joinText("; ", parts...)
}
