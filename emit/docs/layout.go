package docs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/templates"
)

const (
	assetDirectory = "site"
	layoutFile     = "page.html.tmpl"
	// The sidebar lists no methods if a version has more than this many.
	maxSidebarMethods = 100
	// The section links are sticky up to this count, which fits on one line.
	maxStickySections = 4
)

var loadLayoutTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(templates.Site, path.Join(assetDirectory, layoutFile)))
})

// readAssets returns the static files, each prefixed with the generated-code marker.
func readAssets() emit.Files {
	files := emit.Files{}
	names, _ := fs.Glob(templates.Site, assetDirectory+"/*")
	for _, name := range names {
		data, _ := templates.Site.ReadFile(name) // embedded, so it cannot fail
		switch path.Ext(name) {
		case ".css", ".js":
			files[path.Base(name)] = append([]byte(scriptMarker), data...)
		case ".svg":
			files[path.Base(name)] = append([]byte(markerComment), data...)
		}
	}
	license, _ := templates.Site.ReadFile(assetDirectory + "/ufuzzy/LICENSE")
	library, _ := templates.Site.ReadFile(assetDirectory + "/ufuzzy/uFuzzy.iife.min.js")
	files["ufuzzy.js"] = fmt.Appendf(nil, "%s/*!\n%s\n*/\n%s", scriptMarker, bytes.TrimSpace(license), library)
	return files
}

const scriptMarker = "/* " + emit.Marker + " */\n"

// layoutData is the input of page.html.tmpl.
type layoutData struct {
	SiteName, Title, Description, Version string
	// Root is the relative URL prefix from the page to the site's root.
	Root                            string
	Versions, Sidebar, Main, Footer template.HTML
}

func (s *site) renderHTMLPage(p *page) []byte {
	renderFragment := func(writeFragment func(*htmlWriter)) template.HTML {
		w := &htmlWriter{page: p.path}
		writeFragment(w)
		return template.HTML(w.String()) // htmlWriter escapes all text
	}
	data := layoutData{
		SiteName: siteName, Title: siteName, Description: sanitizeText(p.summary.String()), Root: getRootPrefix(p.path),
		Version:  cmp.Or(p.version, s.getLatestVersion()).name,
		Versions: renderFragment(func(w *htmlWriter) { s.writeVersionSwitch(w, p) }),
		Sidebar:  renderFragment(func(w *htmlWriter) { s.writeSidebar(w, p) }),
		Main:     renderFragment(p.writeArticle),
		Footer: renderFragment(func(w *htmlWriter) {
			w.writeElement("p", s.formatAttribution(p))
			w.writeElement("p", joinText(" · ", richText{newExternalLink(path.Base(Markdown.getFileName(p.path)), "This page as Markdown")}, richText{newExternalLink(getRootPrefix(p.path)+"llms.txt", "llms.txt")}))
		}),
	}
	if p.version != nil {
		data.Title = sanitizeText(p.title) + " · ACP " + p.version.name
	} else if p.path != homePage {
		data.Title = p.title + " · " + siteName
	}
	out := bytes.NewBufferString("<!doctype html>\n" + markerComment)
	if err := loadLayoutTemplate().Execute(out, data); err != nil {
		panic(err) // the template is fixed at compile time, and its data are strings
	}
	return out.Bytes()
}

func (p *page) writeArticle(w *htmlWriter) {
	w.writeRaw(`<header class="title">`)
	if notice := p.formatPreviewNotice(); notice != nil {
		w.writeElement("p", notice, "class", "preview")
	}
	if len(p.breadcrumbs) > 0 {
		w.writeElement("p", joinSpans(" › ", p.breadcrumbs), "class", "breadcrumbs")
	}
	w.writeElement("h1", richText{p.formatTitle()})
	if len(p.badges) > 0 {
		w.writeElement("p", p.badges)
	}
	w.writeRaw("</header>\n")
	var sections []heading
	for _, b := range p.body {
		if h, ok := b.(heading); ok && h.level == 2 {
			sections = append(sections, h)
		}
	}
	if len(sections) > 2 {
		class := "sections"
		if len(sections) <= maxStickySections {
			class += " sticky"
		}
		w.writeStartTag("nav", "class", class, "aria-label", "On this page")
		for _, h := range sections {
			w.writeElement("a", h.text, "href", "#"+h.anchor)
		}
		w.writeElement("span", richText{p.formatTitle()}, "aria-hidden", "true")
		w.writeRaw("</nav>\n")
	}
	w.writeBlocks(p.body)
}

func getAriaCurrent(isCurrent bool, value string) string {
	if isCurrent {
		return value
	}
	return ""
}

func (s *site) writeVersionSwitch(w *htmlWriter, p *page) {
	for _, v := range s.versions {
		target, anchorMap := v.locateOverview(homePage), ""
		switch {
		case v == p.version:
			target = pageLocation{page: p.path}
		case p.counterpart.page != "":
			target = p.counterpart.pageLocation
			// Maps of strings always encode.
			data, _ := json.Marshal([]map[string]string{p.counterpart.anchors, p.counterpart.renames})
			anchorMap = string(data)
		}
		w.writeElement("a", newText(v.name), "href", w.getHref(target), "aria-current", getAriaCurrent(v == p.version, "true"), "data-anchor-maps", anchorMap)
	}
}

func (s *site) writeSidebar(w *htmlWriter, p *page) {
	v := cmp.Or(p.version, s.getLatestVersion())
	writeItem := func(target pageLocation, label, class string) {
		w.writeRaw("<li>")
		isAncestor := strings.HasPrefix(p.path, target.page+"/")
		w.writeElement("a", newText(label), "href", w.getHref(target), "class", class, "aria-current", cmp.Or(getAriaCurrent(target.page == p.path, "page"), getAriaCurrent(isAncestor, "true")))
		w.writeRaw("</li>\n")
	}
	writeOverviews := func(overviews []overview) {
		w.writeRaw("<ul>")
		for _, o := range overviews {
			writeItem(o.location, o.title, "")
		}
		w.writeRaw("</ul>")
	}
	writeOverviews(s.listOverviews())
	w.writeElement("p", newText("ACP "+v.name))
	writeOverviews(v.listOverviews())
	if len(v.Methods) > maxSidebarMethods {
		return
	}
	for _, g := range v.Groups {
		if len(v.groupMethods[g]) == 0 {
			continue
		}
		w.writeElement("p", newText(g.Title))
		w.writeRaw("<ul>")
		for _, m := range v.groupMethods[g] {
			writeItem(v.methodLocations[m], v.getMethodTitle(m), "method "+newDirectionBadge(m.Side).getBadgeClass())
		}
		w.writeRaw("</ul>")
	}
}
