package browser

import (
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"
)

// enterSearchQuery opens the search with "/" and types query. The slash is one event with text,
// as from a keyboard: pressKeys sends a separate character event, which a page cannot cancel.
func (b tab) enterSearchQuery(query string) {
	b.Helper()
	callCommand(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "/", Text: "/"})
	b.pressKeys(query)
	b.waitForValue(`$("#search input").value`, query)
}

func TestSearchSelectsExpectedEntry(t *testing.T) {
	b := newTab(t, desktopWidth, "light")
	b.openURL(fileRoot + promptPage)
	for query, expected := range map[string]string{
		"promt":             "session/prompt v2 method",
		"sesion":            "session/new v2 method",
		"sesion/new":        "session/new v2 method",
		"permision":         "session/request_permission v2 method",
		"ContnetBlock":      "ContentBlock v2 type",
		"stopReason":        "stopReason v2 member",
		"sessionUpdate":     "sessionUpdate v2 member",
		"Terminal":          "Terminal v2 type",
		"migration":         "From v1 to v2 page",
		"sequence diagram":  "A prompt turn v2 page",
		"getting started":   "Getting started v2 page",
		"v1 requirements":   "Requirements v1 page",
		"v1 session/prompt": "session/prompt v1 method",
		"acpv1.TextContent": "TextContent v1 type",
		"request-id-unique": "request-id-unique rule",
	} {
		b.enterSearchQuery(query)
		b.waitForValue(selectedResult, expected)
		b.pressKeys(kb.Escape)
		b.waitForValue(`$("#search").open`, "false")
	}
	b.enterSearchQuery("stopReason")
	b.pressKeys(kb.Enter)
	b.waitForValue(`location.href + " " + isInViewport("field.stopReason")`, fileRoot+"v2/types/idle-state-update.html#field.stopReason true")
}

func TestSearchCountMatchesResults(t *testing.T) {
	const statusText = `$("[role=status]").textContent`
	b := newTab(t, desktopWidth, "light")
	b.openURL(httpRoot + promptPage)
	b.enterSearchQuery("SessionID")
	b.waitForValue(`$("#results").children.length > 40 && parseInt(`+statusText+`) === $("#results").children.length`, "true")
	b.pressKeys(" v1")
	b.waitForValue(`[...new Set(queryAll("#results .kind").map((kind) => kind.textContent.match(/^v\d/)?.[0]).filter(Boolean))]`, "v1")
	b.pressKeys(kb.Escape)
	b.enterSearchQuery("e")
	b.waitForValue(statusText+`.startsWith("The first " + $("#results").children.length + " of ")`, "true")
}

func TestEnterBeforeIndexLoadsOpensResult(t *testing.T) {
	indexReleased := make(chan struct{})
	releaseIndex := sync.OnceFunc(func() { close(indexReleased) })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path.Base(r.URL.Path) == "search-index.js" {
			<-indexReleased
		}
		siteHandler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	defer releaseIndex()
	b := newTab(t, desktopWidth, "light", server.URL)
	b.openURL(server.URL + "/v2/turn.html")
	b.enterSearchQuery("prompt")
	b.pressKeys(kb.Enter)
	b.waitForValue(`$("[role=status]").textContent`, "Loading the search index…")
	releaseIndex()
	b.waitForValue("location.href", server.URL+"/"+promptPage)
}
