// Package viewer renders a trace as one self-contained HTML page.
package viewer

import (
	"cmp"
	"crypto/sha256"
	_ "embed" // for the page's assets
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"html/template"
	"io"

	"github.com/acpgen/acpgen/generated/conformance"
	"github.com/acpgen/acpgen/templates"
)

// The limits on a rendered trace. A browser holds the whole page in memory.
const (
	MaxMessageCount = 500_000
	MaxTotalSize    = 256 << 20
)

var (
	//go:embed page.html.tmpl
	pageSource string
	//go:embed viewer.css
	viewerStyle string
	//go:embed viewer.js
	viewerScript string
)

// pageData is the JSON from which viewer.js builds the page.
type pageData struct {
	Rows []row `json:"rows"`
	// Findings holds, by line, each finding as its level, rule, reason and source.
	Findings map[int][][4]string `json:"findings"`
}

// RenderTrace checks a trace, and writes its page to w. It writes nothing if the trace
// is invalid or exceeds a limit.
func RenderTrace(w io.Writer, trace io.Reader, title string) (*conformance.Report, error) {
	data, totalSize := pageData{Findings: map[int][][4]string{}}, 0
	builder := rowBuilder{turns: map[sessionKey]turnState{}, turnsByLine: map[int]int{}}
	report, err := conformance.CheckTrace(trace, &conformance.TraceOptions{
		OnMessage: func(message conformance.TraceMessage) error {
			if totalSize += len(message.Data); totalSize > MaxTotalSize || len(data.Rows) == MaxMessageCount {
				return fmt.Errorf("line %d: a page holds at most %d messages and %d MiB", message.Line, MaxMessageCount, MaxTotalSize>>20)
			}
			data.Rows = append(data.Rows, builder.buildRow(message))
			return nil
		},
		OnFinding: func(finding conformance.Finding) {
			data.Findings[finding.Line] = append(data.Findings[finding.Line], [4]string{string(finding.Level), finding.Rule, finding.Reason, finding.Source})
		},
	})
	if err != nil {
		return nil, err
	}
	return report, writePage(w, title, report, &data)
}

func writePage(w io.Writer, title string, report *conformance.Report, data *pageData) error {
	siteStyle, styleErr := templates.Site.ReadFile("site/site.css")
	themeScript, scriptErr := templates.Site.ReadFile("site/theme.js")
	// With "<" escaped, no text of the trace can close the enclosing script element.
	encoded, encodeErr := json.Marshal(data, jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	page, parseErr := template.New("page").Parse(pageSource)
	if err := cmp.Or(styleErr, scriptErr, encodeErr, parseErr); err != nil {
		return err
	}
	style := string(siteStyle) + viewerStyle
	return page.Execute(w, struct {
		Title, Policy                   string
		Report                          *conformance.Report
		Style                           template.CSS
		ThemeScript, ViewerScript, Data template.JS
	}{
		Title: title, Report: report,
		Policy: fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s %s",
			hashSource(style), hashSource(string(themeScript)), hashSource(viewerScript)),
		Style: template.CSS(style), ThemeScript: template.JS(themeScript), ViewerScript: template.JS(viewerScript), Data: template.JS(encoded),
	})
}

// hashSource returns the expression by which a content security policy allows an inline element.
func hashSource(content string) string {
	digest := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
}
