package browser

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// buildRowScript returns a script that finds the table row whose first link has the given text.
func buildRowScript(linkText string) string {
	return fmt.Sprintf(`queryAll("main tr").find((row) => row.querySelector("a")?.textContent === %q)`, linkText)
}

func TestGettingStartedListsRequiredMethods(t *testing.T) {
	for version, expected := range map[string]string{
		"v1": "initialize session/cancel session/new session/prompt session/request_permission session/update",
		"v2": "initialize session/cancel session/close session/list session/new session/prompt session/request_permission session/resume session/update",
	} {
		b := newTab(t, desktopWidth, "light")
		b.openURL(httpRoot + "index.html")
		b.clickElement(`.cards a[href="` + version + `/getting-started.html"]`)
		b.waitForValue(`queryAll(".handlers td:first-child").map((cell) => cell.textContent).sort().join(" ")`, expected)
		b.waitForValue(`queryAll("[data-language=go] code").filter((code) => code.textContent.includes("func main()")).length`, "2")
	}
}

func TestMethodMapMarksSupport(t *testing.T) {
	b := newTab(t, desktopWidth, "light")
	b.openURL(httpRoot + "v1/index.html")
	for method, expected := range map[string]string{
		"initialize": "required", "session/cancel": "required", "session/load": "gated", "authenticate": "gated", "$/cancel_request": "optional",
	} {
		b.waitForValue(buildRowScript(method)+`.querySelector("[data-label=Support] .badge").textContent`, expected)
	}
}

func TestHomeExplainsPackagesAndPreview(t *testing.T) {
	b := newTab(t, desktopWidth, "light")
	b.openURL(httpRoot + "index.html")
	b.waitForValue(`["acpgen generate --out", "acpv2", "The adapter", "A preview"].filter((text) => !$("main").textContent.includes(text))`, "")
	for page, expected := range map[string]string{promptPage: "true", "v2/turn.html": "true", "v1/turn.html": "false"} {
		b.openURL(httpRoot + page)
		b.waitForValue(`$(".preview")?.checkVisibility() ?? false`, expected)
	}
}

func TestVersionSwitchShowsReplacement(t *testing.T) {
	for _, c := range []struct{ from, to, replacement string }{
		{"v1/methods/fs-read-text-file.html", "v2/methods/fs-read-text-file.html", "v2/types/mcp-server.html"},
		{"v1/methods/terminal-create.html", "v2/methods/terminal-create.html", "v2/types/terminal-update.html"},
		{"v1/types/stop-reason.html", "v2/types/stop-reason.html", "v2/types/idle-state-update.html"},
		{"v2/methods/tool-call-cancel.html", "v1/methods/tool-call-cancel.html", "v1/methods/session-cancel.html"},
	} {
		t.Run(c.from, func(t *testing.T) {
			b := newTab(t, desktopWidth, "light")
			b.openURL(httpRoot + c.from)
			b.clickElement(".versions a:not([aria-current])")
			b.waitForValue("location.href", httpRoot+c.to)
			b.waitForValue(`$(".versions a:not([aria-current])").href`, httpRoot+c.from)
			b.clickElement("#replacement ~ table a")
			b.waitForValue("location.href", httpRoot+c.replacement)
		})
	}
}

func TestMigrationStatesLogoutCondition(t *testing.T) {
	b := newTab(t, desktopWidth, "light")
	b.openURL(httpRoot + "migration.html")
	b.waitForValue(`/^Required .* authentication method/.test(`+buildRowScript("AgentAuthCapabilities.logout")+`.cells[1].textContent)`, "true")
}

func TestRequirementLinksToSourceAndRule(t *testing.T) {
	const rowScript = `queryAll("main tr").find((row) => row.textContent.startsWith("A sender MUST NOT reuse an ID"))`
	b := newTab(t, desktopWidth, "light")
	b.openURL(httpRoot + "v2/requirements.html")
	b.waitForValue(rowScript+`.querySelector("[data-label=Source] a").href`, httpRoot+"v2/types/request-id.html")
	b.clickElement(`a[href$="#request-id-unique"]`)
	b.waitForValue(`location.pathname.endsWith("/conformance.html") && isInViewport("request-id-unique")`, "true")
}

func TestLinkExpandsTargetRow(t *testing.T) {
	b := newTab(t, desktopWidth, "light")
	b.openURL(fileRoot + promptPage + "#params.prompt/image")
	b.waitForValue(`isInViewport("params.prompt/image.data")`, "true")
	b.clickElement(`a[href="#params.prompt/audio"]`)
	b.waitForValue(`document.getElementById("params.prompt/audio.data").checkVisibility()`, "true")
}

func TestBackRestoresExpandedRowsAndScrollOffset(t *testing.T) {
	const viewState = `scrollY + " " + queryAll("details[open]").map((details) => details.parentElement.id)`
	for name, root := range map[string]string{"http": httpRoot, "file": fileRoot} {
		t.Run(name, func(t *testing.T) {
			b := newTab(t, desktopWidth, "light")
			b.openURL(root + promptPage + "#params.prompt")
			for _, row := range []string{"text", "text.annotations", "image", "audio", "resource_link"} {
				b.clickElement(`[id="params.prompt/` + row + `"] > details > summary`)
			}
			const linkSelector = `[id="params.prompt/resource_link.annotations"] a[href$="annotations.html"]`
			// An unload handler makes the page ineligible for the back/forward cache.
			expected, err := b.evaluateScript(`(addEventListener("unload", () => {}), $('` + linkSelector + `').scrollIntoView({block: "center"}), ` + viewState + `)`)
			if err != nil {
				t.Fatal(err)
			}
			b.clickElement(linkSelector)
			b.waitForValue("document.title", "Annotations · ACP v2")
			b.waitForValue(`setTimeout(() => history.back()), "scheduled"`, "scheduled")
			b.waitForValue(viewState, expected)
			b.waitForValue(`queryAll("details[open]").length >= 6 && scrollY > innerHeight`, "true")
		})
	}
}

func TestTurnStepLinksToItsVariant(t *testing.T) {
	b := newTab(t, desktopWidth, "light")
	b.openURL(httpRoot + "v2/turn.html")
	b.clickElement(`#step-10 + .columns .main-column p:last-of-type a`)
	b.waitForValue(`location.hash + " " + isInViewport("params.update/tool_call_update")`, "#params.update/tool_call_update true")
}

func TestPreviewServerRedirectsAndNamesSchemas(t *testing.T) {
	directory := t.TempDir()
	const schema = `{"$defs": {"PingNotification": {"x-method": "ping", "x-side": "agent", "type": "object", "description": "%s"}}}`
	for name, description := range map[string]string{"old": "Pings. The agent MAY log it.", "new": "Sends a ping. The agent MUST log it."} {
		if err := os.Mkdir(filepath.Join(directory, name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(directory, name, "schema.json"), fmt.Appendf(nil, schema, description), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	server := exec.CommandContext(t.Context(), acpgenPath, "docs", "--serve", "--v2", "new/schema.json", "--since", "old/schema.json")
	server.Dir, server.Stderr = directory, t.Output()
	stdout, err := server.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // cancellation of t.Context kills the process
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	root := regexp.MustCompile(`http://\S+`).FindString(line)
	if root == "" {
		t.Fatalf("stdout has no URL: %q", line)
	}
	b := newTab(t, desktopWidth, "light", root)
	b.openURL(root + "v2")
	b.waitForValue("location.href", root+"v2/")
	b.clickElement(`#sidebar a[href="changes.html"]`)
	b.waitForValue(`$("main > p").textContent`, "From old/schema.json to new/schema.json: 4 changes.")
	b.waitForValue(`queryAll("main h2").map((heading) => heading.textContent)`, "Changes a requirement,Changes only the documentation")
	b.waitForValue(`$(".changes td:last-child").innerText.split("\n").slice(1)`, "was The agent MAY log it.,now The agent MUST log it.")
}
