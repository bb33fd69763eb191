package browser

import (
	"fmt"
	"testing"
)

func TestGoHandlerListingDoesNotOverflow(t *testing.T) {
	b := newTab(t, 1280, "light")
	for _, page := range []string{"v1/methods/session-request-permission.html", "v2/methods/session-request-permission.html", "v2/methods/session-set-config-option.html"} {
		b.openURL(httpRoot + page)
		b.waitForValue(`queryAll("#go ~ [data-language=go] pre").map((pre) => pre.scrollWidth - pre.clientWidth)`, "0,0")
	}
}

func TestPhoneMenuShowsCurrentPage(t *testing.T) {
	b := newTab(t, phoneWidth, "light")
	b.openURL(httpRoot + "v1/methods/terminal-wait-for-exit.html")
	b.clickElement(".menu")
	b.waitForValue(`((box) => box.height > 0 && box.top >= $(".bar").offsetHeight && box.bottom <= innerHeight)(
		$("#sidebar [aria-current=page]").getBoundingClientRect())`, "true")
}

func TestPhoneSearchDoesNotTruncateOwnerNames(t *testing.T) {
	b := newTab(t, phoneWidth, "dark")
	b.openURL(httpRoot + promptPage)
	b.enterSearchQuery("additionalDirectories")
	b.waitForValue(`queryAll("#results .owner").some((owner) => owner.textContent === "session/resume params")`, "true")
	b.waitForValue(`queryAll("#results :is(.name, .owner)").filter((span) => span.scrollWidth > span.clientWidth).length`, "0")
}

func TestCapabilityPathsBreakAtDots(t *testing.T) {
	// The text nodes of a path are its segments. One with two client rectangles is split across lines.
	const splitSegments = `queryAll("main td :is(code, .go-name), .badge.gate").flatMap((element) => [...element.childNodes]).filter((node) => {
		const range = new Range();
		range.selectNodeContents(node);
		return /^[\w./]+$/.test(node.data ?? "") && range.getClientRects().length > 1;
	}).map((node) => node.data)`
	for _, width := range []int64{phoneWidth, 1024, 1280} {
		t.Run(fmt.Sprint(width), func(t *testing.T) {
			b := newTab(t, width, "light")
			for _, page := range []string{"v1/capabilities.html", "v2/capabilities.html", "v1/index.html"} {
				b.openURL(httpRoot + page)
				b.waitForValue(splitSegments, "")
				b.waitForValue("document.documentElement.scrollWidth - document.documentElement.clientWidth", "0")
			}
		})
	}
}
