package docs

import (
	"slices"

	"github.com/acpgen/acpgen/model"
)

// getMethodTitle appends the kind if a request has the same name as the notification m.
func (v *version) getMethodTitle(m *model.Method) string {
	if v.byName[m.Name] != v.methodLocations[m] {
		return m.Name + " (" + m.GetKind() + ")"
	}
	return m.Name
}

func (v *version) buildBreadcrumbs(trailingLinks ...span) []span {
	return append([]span{newLink(v.locateOverview(homePage), newPlain(v.name))}, trailingLinks...)
}

func (v *version) linkGroup(overview string, g *model.Group) span {
	return newLink(pageLocation{v.locateOverview(overview).page, g.Name}, newPlain(g.Title))
}

func (v *version) buildMethodPage(m *model.Method) *page {
	p := &page{
		path: v.methodLocations[m].page, title: m.Name, isCode: true, version: v, summary: v.getFirstSentence(m.Doc.Text),
		breadcrumbs: v.buildBreadcrumbs(v.linkGroup(homePage, m.Group)),
		badges:      joinText(" ", richText{newDirectionBadge(m.Side)}, richText{newBadge("plain", m.GetKind())}, richText{v.getSupportLevel(m).newBadge()}, formatStability(m.Doc)),
	}
	p.addBlocks(twoColumns{v.parseDescription(getMethodDescription(m)), []block{v.buildMethodProperties(m)}})
	rowBuilder := v.newTreeBuilder(p.path, m)
	for _, message := range v.selectExampleMessages(m) {
		root := getPayloadName(message)
		p.addSection(root, model.DeriveGoName(root), v.buildMessageSection(rowBuilder, message))
	}
	p.addSection("go", "In Go", v.buildGoSection(m)...)
	if v.other != nil {
		v.site.pairing.addMethodCounterparts(p, m)
	}
	return p
}

// getMethodDescription appends the description of the envelope of m if it states a requirement.
func getMethodDescription(m *model.Method) string {
	if model.FindRequirementLevel(m.EnvelopeDoc.Text) == "" {
		return m.Doc.Text
	}
	return m.Doc.Text + "\n\n" + m.EnvelopeDoc.Text
}

func getPayloadName(message model.Use) string {
	if message.InResult {
		return resultRoot
	}
	return paramsRoot
}

// selectExampleMessages returns the messages of m, preferring those of the example turn.
func (v *version) selectExampleMessages(m *model.Method) []model.Use {
	examples := m.ListMessages()
	for i, message := range examples {
		if index := slices.IndexFunc(v.Turn, func(s model.TurnStep) bool { return s.Method == m && s.InResult == message.InResult }); index >= 0 {
			examples[i] = v.Turn[index].Use
		}
	}
	return examples
}

func (v *version) buildMethodProperties(m *model.Method) definitionList {
	var properties definitionList
	properties.addDefinition("Available", v.describeAvailability(m))
	properties.addDefinition("Params", v.formatType(m.Params))
	if m.IsNotification() {
		properties.addDefinition("Result", newText("None: a notification gets no response."))
	} else {
		properties.addDefinition("Result", v.formatType(m.Result))
	}
	properties.addDefinition("Gated parts", formatList(listCapabilities(v.methodGates[m]), v.linkCapability))
	if v.other != nil {
		counterparts := formatList(v.site.pairing.findMethodCounterparts(m), v.other.linkMethod)
		if counterparts == nil {
			counterparts = v.formatAbsence(v.methodLocations[m], "method")
		}
		properties.addDefinition("In "+v.other.name, counterparts)
	}
	return properties
}

func (v *version) buildMessageSection(rowBuilder *treeBuilder, message model.Use) block {
	t := message.GetPayloadType()
	section := twoColumns{main: v.parseDescription(t.Doc.Text)}
	if t.Doc.Text == message.Method.Doc.Text {
		section.main = nil
	}
	section.main = slices.Concat(section.main, newParagraphBlocks(describeConditions(t)), newParagraphBlocks(describeStateRules(t.State)))
	if members := rowBuilder.buildRows(t, getPayloadName(message), v.computeTreeDepth(t, maxMessageRows)); len(members) > 0 {
		section.main = append(section.main, members)
	} else {
		section.main = append(section.main, paragraph(v.formatTypeStructure(t)))
	}
	if example := v.samples.BuildMessage(message); example != nil {
		section.examples = []block{newMessageListing(message, 1, example)}
	}
	return section
}

func (v *version) buildGoSection(m *model.Method) []block {
	switch {
	case m == v.Roles[model.RoleCancelRequest]:
		return newParagraphBlocks(newText("It has no handler and no call. Cancelling the context of a call sends it, and receiving it cancels the context of the handler."))
	case m.Side == model.Proxy:
		return append(newParagraphBlocks(richText{
			newPlain("It has no handler and no call. Package "), newCode("proxy"), newPlain(", which "), newCode("acpgen generate --with proxy"),
			newPlain(" writes, speaks the methods of a chain itself. Its hooks see the messages that these carry."),
		}), buildProxyListings()...)
	}
	return slices.Concat(newParagraphBlocks(v.formatHandlerNote(m)), v.buildMethodListings(m))
}

func (v *version) formatHandlerNote(m *model.Method) richText {
	switch {
	case m == v.FindInitializeMethod():
		return richText{newPlain("Both are optional: "), newCode("Client.Connect"), newPlain(" sends it, and an "), newCode("Agent"), newPlain(" answers from its own fields.")}
	case v.hasDefaultHandler(m):
		return newText("The handler is optional: the connection cancels the context of the session's prompts.")
	case m.Required:
		return newText("The handler is required.")
	case m.Gate == nil:
		return nil
	}
	note := richText{newPlain("Setting the handler advertises "), v.linkCapability(m.Gate)}
	if otherMethods := slices.DeleteFunc(slices.Clone(m.Gate.Methods), func(other *model.Method) bool { return other == m }); len(otherMethods) > 0 {
		note = slices.Concat(note, newText(", which also needs handlers for "), formatList(otherMethods, v.linkMethod))
	}
	return append(note, newPlain("."))
}
