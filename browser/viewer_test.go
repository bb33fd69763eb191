package browser

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

const viewerMarkup = `</script><img src=x onerror=console.error(1)>`

// buildViewerTrace returns a trace of one turn, with markup in its prompt and one finding.
func buildViewerTrace(chunkCount, toolCallCount int) string {
	var trace strings.Builder
	messageCount := 0
	appendMessage := func(direction, members string) {
		messageCount++
		fmt.Fprintf(&trace, `{"time":"2027-01-01T00:00:%09.6fZ","direction":%q,"message":{"jsonrpc":"2.0",%s}}`+"\n", float64(messageCount)/2000, direction, members)
	}
	appendUpdate := func(format string, args ...any) {
		appendMessage("in", `"method":"session/update","params":{"sessionId":"s","update":{`+fmt.Sprintf(format, args...)+`}}`)
	}
	appendMessage("out", `"id":0,"method":"initialize","params":{"protocolVersion":1}`)
	appendMessage("in", `"id":0,"result":{"protocolVersion":1}`)
	appendMessage("out", `"id":1,"method":"session/new","params":{"cwd":"/w","mcpServers":[]}`)
	appendMessage("in", `"id":1,"result":{"sessionId":"s"}`)
	appendMessage("out", `"id":9007199254740993,"method":"session/prompt","params":{"sessionId":"s","prompt":[{"type":"text","text":"`+viewerMarkup+`"}]}`)
	for index := range chunkCount {
		appendUpdate(`"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"word%d "}`, index)
	}
	appendUpdate(`"sessionUpdate":"tool_call","toolCallId":"c","title":"Edit","locations":[{"path":"relative.go"}]`)
	for index := range toolCallCount {
		appendUpdate(`"sessionUpdate":"tool_call","toolCallId":"call-%d","title":"Read %[1]d."`, index)
	}
	appendMessage("in", `"id":9007199254740993,"result":{"stopReason":"end_turn"}`)
	return trace.String()
}

// renderViewer writes the viewer page of trace to the site's directory, and returns its file URL.
func renderViewer(t *testing.T, trace string) string {
	t.Helper()
	name := t.Name() + ".html"
	command := exec.Command("go", "run", "-C", "..", "./cmd/acpcheck", "trace", "-", "--html", filepath.Join(strings.TrimPrefix(fileRoot, "file://"), name))
	command.Stdin, command.Stderr = strings.NewReader(trace), os.Stderr
	// The trace has a finding, so the exit status is 1.
	if output, _ := command.Output(); !strings.Contains(string(output), "path-absolute") {
		t.Fatalf("acpcheck trace: %s", output)
	}
	return fileRoot + name
}

const (
	viewerRows   = `[...document.querySelectorAll("#canvas > *")].map((row) => (row.querySelector(".trace-label") ?? row).textContent).join("|")`
	viewerDetail = `$("#detail").textContent`
)

func TestViewerShowsTrace(t *testing.T) {
	url := renderViewer(t, buildViewerTrace(3, 0))
	const (
		leadingRows  = "Connection 1|initialize|initialize|Connection 1 · session s|session/new|session/new|Turn 1|session/prompt|"
		trailingRows = "|tool_call|session/prompt"
	)
	for _, view := range []struct {
		width int64
		theme string
	}{{desktopWidth, "light"}, {desktopWidth, "dark"}, {phoneWidth, "light"}} {
		t.Run(fmt.Sprint("accessibility ", view.width, " ", view.theme), func(t *testing.T) {
			b := newTab(t, view.width, view.theme)
			b.openURL(url)
			b.waitForValue(viewerRows, leadingRows+"▸ agent_message_chunk"+trailingRows)
			b.clickElement("#row-9")
			b.checkAccessibility()
			b.waitForValue(`document.documentElement.scrollWidth - document.documentElement.clientWidth`, "0")
			b.clickElement(".theme")
			b.waitForValue(`document.documentElement.dataset.theme === "`+view.theme+`"`, "false")
		})
	}
	t.Run("requests and markup", func(t *testing.T) {
		b := newTab(t, desktopWidth, "light")
		b.openURL(url)
		b.clickElement("#row-7")
		b.waitForValue(viewerDetail+`.includes("Response on line 10, latency 2.5 ms") && `+viewerDetail+`.includes("9007199254740993")`, "true")
		b.waitForValue(`$("#row-7 .trace-text").textContent + document.images.length`, viewerMarkup+"0")
		b.clickElement("#detail button")
		b.waitForValue(`$("[aria-selected=true] .trace-text").textContent + " " + $(".paired").id`, "end_turn row-7")
	})
	t.Run("chunks", func(t *testing.T) {
		b := newTab(t, desktopWidth, "light")
		b.openURL(url)
		b.clickElement("#row-7")
		b.pressKeys(kb.ArrowDown + kb.Enter)
		b.waitForValue(viewerRows, leadingRows+"▾ agent_message_chunk"+strings.Repeat("|agent_message_chunk", 3)+trailingRows)
		b.waitForValue(`$("#detail pre").textContent`, "word0 word1 word2 ")
	})
	t.Run("link to a line", func(t *testing.T) {
		b := newTab(t, desktopWidth, "light")
		b.openURL(url + "#7")
		b.waitForValue(`$("[aria-selected=true] .trace-text").textContent`, "word1 ")
	})
	t.Run("filters", func(t *testing.T) {
		b := newTab(t, desktopWidth, "light")
		b.openURL(url)
		b.clickElement("#only-findings")
		b.waitForValue(viewerRows, "Connection 1 · session s|Turn 1|tool_call")
		b.clickElement("#row-2")
		b.waitForValue(viewerDetail+`.includes('"relative.go" is not an absolute path')`, "true")
		b.clickElement("#only-findings")
		b.pressKeys("/")
		// The driver sends the character even though the page has handled its key.
		b.waitForValue(`document.activeElement.select(), document.activeElement.id`, "query")
		b.pressKeys("WORD1 word2")
		b.waitForValue(viewerRows, "Connection 1 · session s|Turn 1|▸ agent_message_chunk")
		b.pressKeys("x")
		b.waitForValue(`$("#status").textContent`, "1 finding. 0 shown.")
		b.checkAccessibility()
	})
}

func TestViewerRendersOnlyVisibleRows(t *testing.T) {
	b := newTab(t, desktopWidth, "light")
	b.openURL(renderViewer(t, buildViewerTrace(20_000, 80_000)))
	b.clickElement("#row-1")
	b.pressKeys(kb.End)
	b.waitForValue(`$("[aria-selected=true] .trace-text").textContent + " " + (document.querySelectorAll("*").length < 1000)`, "end_turn true")
	b.clickElement("#query")
	b.pressKeys("Read 54321.")
	b.waitForValue(viewerRows, "Connection 1 · session s|Turn 1|tool_call")
}
