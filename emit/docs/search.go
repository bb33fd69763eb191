package docs

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/model"
)

// The index is a script, because a page on file:// cannot fetch data.
const searchIndexFile = "search-index.js"

// searchEntry is, in order: name, kind, version, owner, Go name, URL, summary and keywords.
type searchEntry [8]string

func (o overview) newSearchEntry(versionName string) searchEntry {
	return searchEntry{o.title, "page", versionName, "", "", o.location.getRelativeURL(homePage, HTML), o.description, o.keywords}
}

func (s *site) renderSearchIndex() []byte {
	entries := slices.Concat(collection.MapItems(s.versions, (*version).listSearchEntries)...)
	for _, o := range s.listOverviews() {
		entries = append(entries, o.newSearchEntry(""))
	}
	addEntry := func(name, kind string, target pageLocation, description string) {
		summary := sanitizeText(s.getLatestVersion().getFirstSentence(description).String())
		entries = append(entries, searchEntry{sanitizeText(name), kind, "", "", "", target.getRelativeURL(homePage, HTML), summary})
	}
	for _, rule := range s.listRules() {
		addEntry(rule.ID, "rule", locateRule(rule), rule.Summary)
	}
	if s.pairing != nil {
		for _, loss := range s.pairing.mapping.Losses {
			addEntry(loss.Code, "loss", pageLocation{migrationPage, getLossAnchor(loss)}, loss.Doc)
		}
	}
	index := []byte(scriptMarker + "window.searchIndex = [\n")
	for _, entry := range entries {
		line, _ := json.Marshal(entry) // strings always encode
		index = append(append(index, line...), ",\n"...)
	}
	return append(index, "];\n"...)
}

func (v *version) listSearchEntries() []searchEntry {
	var entries []searchEntry
	addEntry := func(name, kind, owner, goName string, target pageLocation, description string) {
		if target.page != "" {
			entries = append(entries, searchEntry{
				sanitizeText(name), kind, v.name, sanitizeText(owner), goName, target.getRelativeURL(homePage, HTML), sanitizeText(v.getFirstSentence(description).String()),
			})
		}
	}
	for _, o := range v.listOverviews() {
		entries = append(entries, o.newSearchEntry(v.name))
	}
	for _, m := range v.Methods {
		addEntry(v.getMethodTitle(m), "method", "", m.GoName, v.methodLocations[m], m.Doc.Text)
	}
	for _, t := range v.pageTypes {
		addEntry(t.ID, "type", "", t.GoName, v.typeLocations[t], t.Doc.Text)
	}
	for _, c := range v.Capabilities {
		addEntry(c.FormatPath(), "capability", string(c.Side), c.GetGoConstantName(), v.locateCapability(c), c.Path[len(c.Path)-1].Doc.Text)
	}
	for _, key := range v.MetaKeys {
		addEntry(key.Name, "member", "metadata", key.GoName, v.locateMetaKey(key), key.Doc.Text)
	}
	for _, t := range v.Types {
		if tag := getTagName(t); tag != "" && t.Owner == nil && t.Base == nil {
			addEntry(tag, "member", t.ID, "", v.locateChild(t, fieldRoot, getMemberSegment(tag)), tagDescription)
		}
		for _, variant := range t.Variants {
			addEntry(variant.Label, "variant", cmp.Or(t.Owner, t).ID, variant.Type.GoName, v.locateVariant(variant), getVariantDoc(variant).Text)
		}
		for _, value := range t.Values {
			addEntry(value.Text, "value", t.ID, value.GoName, v.locateValue(t, value), value.Doc.Text)
		}
		for _, f := range t.Fields {
			if t.Base != nil || isReservedMember(f) {
				continue
			}
			owner, target := t.ID, v.locateField(t, f)
			if message, ok := v.payloads[t]; ok {
				message.Steps = []model.Step{{Field: f}}
				owner, target = message.Method.Name+" "+getPayloadName(message), v.locateUse(message)
			}
			addEntry(f.Name, "member", owner, f.GoName, target, f.Doc.Text)
		}
	}
	return entries
}
