package browser

import (
	"fmt"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	promptPage     = "v2/methods/session-prompt.html"
	selectedResult = `$("[aria-selected=true] .name").textContent + " " + $("[aria-selected=true] .kind").textContent`
)

func TestPagesAreAccessibleAndFitViewport(t *testing.T) {
	for _, view := range []struct {
		width int64
		theme string
	}{{desktopWidth, "light"}, {phoneWidth, "dark"}} {
		for _, page := range []string{
			"index.html", "migration.html", "v1/index.html", "v1/capabilities.html", "v2/turn.html", "v2/types.html", "v2/changes.html",
			"conformance.html", "v2/getting-started.html", "v1/requirements.html", "v2/methods/fs-read-text-file.html", "v1/types/absolute-path.html",
			promptPage, "v2/types/tool-call-update.html", "v2/types/content-block.html", "v1/types/tool-kind.html", "v2/types/session-id.html",
		} {
			t.Run(fmt.Sprint(view.width, " ", view.theme, " ", page), func(t *testing.T) {
				b := newTab(t, view.width, view.theme)
				b.openURL(httpRoot + page)
				b.checkAccessibility()
				b.waitForValue(`document.querySelectorAll("details").forEach((details) => details.open = true),
					document.documentElement.scrollWidth - document.documentElement.clientWidth`, "0")
			})
		}
	}
}

func TestSearchRanksAndOpensResults(t *testing.T) {
	for name, root := range map[string]string{"served": httpRoot, "on disk": fileRoot} {
		t.Run(name, func(t *testing.T) {
			b := newTab(t, desktopWidth, "dark")
			b.openURL(root + "v2/types/session-id.html")
			for query, expected := range map[string]string{
				"prompt":              "session/prompt v2 method",
				"set title":           "session/set_title v2 method",
				"fs/read":             "fs/read_text_file v1 method",
				"toolcallupdate":      "ToolCallUpdate v2 type",
				"acpv2.MCPServerHTTP": "McpServerHttp v2 type",
				"agent_message_chunk": "agent_message_chunk v2 variant",
				"-32002":              "-32002 v2 value",
				"diff.patch":          "patch v2 member",
			} {
				b.enterSearchQuery(query)
				b.waitForValue(selectedResult, expected)
				b.pressKeys(kb.Escape)
				b.waitForValue(`$("#search").open`, "false")
			}
			b.pressKeys("k", chromedp.KeyModifiers(kb.ModifierCtrl))
			b.pressKeys("<zzzz>")
			b.waitForValue(`$("[role=status]").textContent`, "Nothing matches.")
			b.pressKeys(kb.Escape)
			b.enterSearchQuery("prompt idempotency")
			b.waitForValue(selectedResult, "idempotencyKey v2 member")
			b.checkAccessibility()
			b.pressKeys(kb.ArrowDown)
			b.waitForValue(`$("[role=combobox]").getAttribute("aria-activedescendant")`, "result-1")
			b.pressKeys(kb.ArrowUp + kb.Enter)
			b.waitForValue("location.href", root+promptPage+"#params.idempotencyKey")
			b.waitForValue(`isInViewport("params.idempotencyKey")`, "true")
		})
	}
}

func TestVersionSwitchPreservesAnchor(t *testing.T) {
	for _, c := range []struct{ from, to, visibleAnchor string }{
		{"v1/methods/authenticate.html", "v2/methods/auth-login.html", "params"},
		{"v1/methods/session-prompt.html#params.prompt/image.data", promptPage + "#params.prompt/image.data", "params.prompt/image.data"},
		{"v1/types/session-config-option.html#field.id", "v2/types/session-config-option.html#field.configId", "field.configId"},
		{"v2/methods/initialize.html#params.info.version", "v1/methods/initialize.html#params.clientInfo.version", "params.clientInfo.version"},
		{promptPage + "#params.idempotencyKey", "v1/methods/session-prompt.html#params.idempotencyKey", "params"},
		{"v1/turn.html#step-11", "v2/turn.html#step-14", "step-14"},
		{"v1/turn.html#step-8", "v2/turn.html#step-11", "step-11"},
		{"v2/turn.html#step-10", "v1/turn.html#step-7", "step-7"},
		{"v2/turn.html#step-8", "v1/turn.html#step-5", "step-5"},
		{"v1/capabilities.html#agent.loadSession", "v2/capabilities.html#agent.session", "agent.session"},
		{"v1/capabilities.html#agent.promptCapabilities.image", "v2/capabilities.html#agent.session.prompt.image", "agent.session.prompt.image"},
		{"v1/capabilities.html#client.terminal", "v2/capabilities.html#v1.client.terminal", "v1.client.terminal"},
		{"v2/capabilities.html#v1.client.terminal", "v1/capabilities.html#client.terminal", "client.terminal"},
		{"v1/requirements.html#agent.session~2fload", "v2/requirements.html#agent.session~2fresume", "agent.session~2fresume"},
	} {
		t.Run(c.from, func(t *testing.T) {
			b := newTab(t, desktopWidth, "light")
			b.openURL(httpRoot + c.from)
			b.clickElement(".versions a:not([aria-current])")
			b.waitForValue("location.href", httpRoot+c.to)
			b.waitForValue(fmt.Sprintf("isInViewport(%q)", c.visibleAnchor), "true")
		})
	}
	t.Run("after scrolling", func(t *testing.T) {
		b := newTab(t, desktopWidth, "light")
		b.openURL(fileRoot + promptPage + "#params")
		b.waitForValue(`$("#result").scrollIntoView(), isInViewport("result")`, "true")
		b.clickElement(".versions a:not([aria-current])")
		b.waitForValue("location.href", fileRoot+"v1/methods/session-prompt.html#result")
	})
}

func TestTreesExpandAndCollapse(t *testing.T) {
	const isVisibleScript = `document.getElementById("params.prompt/text.text").checkVisibility()`
	b := newTab(t, desktopWidth, "light")
	b.openURL(httpRoot + promptPage)
	b.waitForValue(isVisibleScript, "false")
	b.clickElement(`[id="params.prompt/text"] summary`)
	b.waitForValue(isVisibleScript, "true")
	b.pressKeys(kb.Enter)
	b.waitForValue(isVisibleScript, "false")
	b.clickElement(".expand")
	b.waitForValue(`$(".expand").textContent + " " + $(".tree").querySelectorAll("details:not([open])").length`, "Collapse all 0")
	b.clickElement(".expand")
	b.waitForValue(`$(".tree").querySelectorAll("details[open]").length`, "0")
	b.waitForValue(`location.hash = "params.prompt/audio.annotations.priority", isInViewport("params.prompt/audio.annotations.priority")`, "true")
}

func TestKeyboardReachesControls(t *testing.T) {
	const focusedText = "document.activeElement.textContent"
	b := newTab(t, desktopWidth, "light")
	b.openURL(httpRoot + promptPage)
	b.pressKeys(kb.Tab)
	b.waitForValue(focusedText, "Skip to the content")
	b.pressKeys(kb.Enter + kb.Tab)
	b.waitForValue(`$("main").contains(document.activeElement) && getComputedStyle(document.activeElement).outlineStyle`, "solid")
	b.waitForValue(`$(".search-button").focus(), `+focusedText, "Search/")
	b.pressKeys(kb.Enter)
	b.waitForValue("document.activeElement.role", "combobox")
	b.pressKeys(kb.Escape)
	b.waitForValue(focusedText, "Search/")
	b.pressKeys(kb.Tab + kb.Enter)
	b.waitForValue("location.href", httpRoot+"v1/methods/session-prompt.html")
}

func TestThemeAndLanguagePersist(t *testing.T) {
	const background = "getComputedStyle(document.body).backgroundColor"
	const language = `$(".tabs > figure:not([hidden])").dataset.language`
	b := newTab(t, desktopWidth, "dark")
	b.openURL(httpRoot + "v2/types/cost.html")
	b.waitForValue(background+` + " " + `+language, "rgb(17, 19, 24) json")
	b.clickElement(".theme")
	b.clickElement(".tab[data-language=go]")
	b.openURL(httpRoot + "v1/types/plan.html")
	b.waitForValue(background+` + " " + `+language, "rgb(255, 255, 255) go")
}

func TestCopyButtonWritesClipboard(t *testing.T) {
	b := newTab(t, desktopWidth, "light")
	b.openURL(httpRoot + promptPage)
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		callCommand(b, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
			Permission: &cdpbrowser.PermissionDescriptor{Name: name}, Setting: cdpbrowser.PermissionSettingGranted,
		})
	}
	b.clickElement(".copy")
	b.waitForValue("JSON.parse(await navigator.clipboard.readText()).method", "session/prompt")
}

func TestPhoneLayoutWorksWithoutJavaScript(t *testing.T) {
	b := newTab(t, phoneWidth, "light")
	callCommand(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.openURL(fileRoot + "v2/types/content-block.html")
	b.waitForValue(`[".search-button", "#sidebar", ".tabs [data-language=json]", ".tabs [data-language=go]"].map((s) => $(s).checkVisibility())`, "false,false,true,true")
	b.clickElement(".menu")
	b.clickElement(`#sidebar a[href$="session-prompt.html"]`)
	b.waitForValue("location.href", fileRoot+promptPage)
	b.clickElement(`[id="params.prompt/text"] summary`)
	b.waitForValue(`document.getElementById("params.prompt/text.text").checkVisibility()`, "true")
}
