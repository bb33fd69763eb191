package docs

// renderLLMsIndex returns an index of the Markdown pages in the format of https://llmstxt.org.
func (s *site) renderLLMsIndex() []byte {
	w := &markdownWriter{page: homePage}
	w.writeLine("# " + siteName)
	w.writeParagraph("> " + homeDescription)
	paragraph(s.formatAttribution(&page{})).writeMarkdown(w)
	writeHeading := func(title string) { w.writeParagraph("## "+title, "") }
	writeEntry := func(target pageLocation, name string, description richText) {
		w.writeLine("- " + w.renderText(joinText(": ", richText{newLink(target, newPlain(name))}, newText(description.String()))))
	}
	writeHeading("Overview")
	for _, o := range s.listOverviews() {
		writeEntry(o.location, o.title, newText(o.description))
	}
	for _, v := range s.versions {
		for _, o := range v.listOverviews() {
			writeEntry(o.location, v.name+": "+o.title, newText(o.description))
		}
	}
	for _, v := range s.versions {
		writeHeading("Methods of " + v.name)
		for _, m := range v.Methods {
			writeEntry(v.methodLocations[m], v.getMethodTitle(m), v.getFirstSentence(m.Doc.Text))
		}
	}
	writeHeading("Optional")
	for _, v := range s.versions {
		for _, t := range v.pageTypes {
			writeEntry(v.typeLocations[t], v.name+": "+t.ID, v.getFirstSentence(t.Doc.Text))
		}
	}
	return []byte(w.String() + "\n" + markerComment)
}
