// Package browser tests the reference site in headless Chromium. It is a module of
// its own, and runs only where AXE_CORE names axe-core's axe.min.js: see .ci/run.
package browser

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

const (
	desktopWidth = 1440
	phoneWidth   = 375
	waitTimeout  = time.Minute
)

var (
	browserContext context.Context
	axeSource      []byte
	acpgenPath     string
	siteHandler    http.Handler
	// The URLs of the site on an HTTP server and on the file system.
	httpRoot, fileRoot string
)

func TestMain(m *testing.M) {
	if os.Getenv("AXE_CORE") == "" {
		fmt.Println("skipped: AXE_CORE is not set; .ci/run browser sets it")
		return
	}
	if err := runWithSite(m); err != nil {
		log.Fatal(err)
	}
}

func runWithSite(m *testing.M) (err error) {
	if axeSource, err = os.ReadFile(os.Getenv("AXE_CORE")); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "acpgen-site")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	acpgenPath = filepath.Join(dir, "acpgen.exe")
	for _, args := range [][]string{
		{"go", "build", "-o", acpgenPath, "./cmd/acpgen"},
		{acpgenPath, "docs", "--unstable", "--since", "builtin", "--out", dir},
	} {
		command := exec.Command(args[0], args[1:]...)
		command.Dir = ".."
		if out, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", command, err, out)
		}
	}
	siteHandler = http.FileServer(http.Dir(dir))
	const prefix = "/some/path/"
	server := httptest.NewServer(http.StripPrefix(prefix, siteHandler))
	defer server.Close()
	httpRoot, fileRoot = server.URL+prefix, "file:///"+strings.TrimPrefix(filepath.ToSlash(dir), "/")+"/"

	// The default options disable background networking, and disable the sandbox only for root.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.StartTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	defer stopAllocator()
	var stopBrowser context.CancelFunc
	browserContext, stopBrowser = chromedp.NewContext(allocator)
	defer stopBrowser()
	if err := chromedp.Do(browserContext); err != nil {
		return err
	}
	m.Run()
	return nil
}

// tab fails its test on any console error, and on any request outside the site
// and the otherRoots of newTab.
type tab struct {
	*testing.T
	ctx context.Context
	// changed is signalled after each browser event, including the calls of changeObserver.
	changed chan struct{}
}

// changeObserver calls the binding reportChange when the state of a page may have changed.
const changeObserver = `{
	const report = () => reportChange("");
	new MutationObserver(report).observe(document, {subtree: true, childList: true, attributes: true, characterData: true});
	for (const type of ["close", "focusin", "hashchange", "input", "pageshow", "scroll", "toggle", "transitionend"]) addEventListener(type, report, true);
}`

func newTab(t *testing.T, width int64, theme string, otherRoots ...string) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browserContext)
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	b := tab{t, ctx, make(chan struct{}, 1)}
	t.Cleanup(func() {
		b.runActions(chromedp.Evaluate[chromedp.Void]("localStorage.clear()"))
		closeTab()
		cancel()
	})
	err := chromedp.Listen(ctx, func(event any) {
		select {
		case b.changed <- struct{}{}:
		default:
		}
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			t.Errorf("exception: %v", e.ExceptionDetails)
		case *runtime.EventConsoleAPICalled:
			t.Errorf("console.%s was called", e.Type)
		case *cdplog.EventEntryAdded:
			if e.Entry.Level == cdplog.EntryLevelError {
				t.Errorf("console error: %s %s", e.Entry.Text, e.Entry.URL)
			}
		case *network.EventRequestWillBeSent:
			url := e.Request.URL
			if !slices.ContainsFunc(append([]string{httpRoot, fileRoot}, otherRoots...), func(root string) bool { return strings.HasPrefix(url, root) }) {
				t.Errorf("the page requested the external URL %s", url)
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	callCommand(b, runtime.AddBinding, runtime.AddBindingParams{Name: "reportChange"})
	callCommand(b, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: changeObserver})
	b.runActions(chromedp.EmulateViewport(width, 800))
	callCommand(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	callCommand(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}})
	return b
}

func callCommand[P, R any](b tab, command cdp.Command[P, R], params P) {
	b.Helper()
	if _, err := chromedp.Call(b.ctx, command, params); err != nil {
		b.Fatal(err)
	}
}

func (b tab) runActions(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

func (b tab) openURL(url string) {
	b.Helper()
	b.runActions(chromedp.Navigate(url))
}

func (b tab) pressKeys(keys string, options ...chromedp.KeyOption) {
	b.Helper()
	b.runActions(chromedp.KeyEvent(keys, options...))
}

// clickElement scrolls the element into view and sends a mouse click to its center.
func (b tab) clickElement(selector string) {
	b.Helper()
	center, err := chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64](fmt.Sprintf(`{
		const element = document.querySelector(%q);
		if (!element.closest(".bar")) element.scrollIntoView({block: "center"});
		const box = element.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2];
	}`, selector)))
	if err != nil {
		b.Fatal(err)
	}
	b.runActions(chromedp.MouseClickXY(center[0], center[1]))
}

const scriptPrelude = `const $ = (selector) => document.querySelector(selector);
	const queryAll = (selector) => [...document.querySelectorAll(selector)];
	const isInViewport = (id) => {
		const element = document.getElementById(id), top = element.getBoundingClientRect().top;
		return element.checkVisibility() && top >= $(".bar").offsetHeight && top < innerHeight;
	};`

func (b tab) evaluateScript(script string) (string, error) {
	return chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => {"+scriptPrelude+"return String(await ("+script+"))})()", chromedp.EvalAwaitPromise))
}

// waitForValue waits until the page has loaded and script evaluates to expected.
func (b tab) waitForValue(script, expected string) {
	b.Helper()
	for timeout := time.After(waitTimeout); ; {
		actual, err := b.evaluateScript(`document.readyState === "complete" ? (` + script + `) : "(loading)"`)
		if err == nil && actual == expected {
			return
		}
		select {
		case <-b.changed:
		case <-timeout:
			b.Fatalf("%s is %q, expected %q (%v)", script, actual, expected, err)
		}
	}
}

// checkAccessibility fails on each serious or critical finding of axe-core.
func (b tab) checkAccessibility() {
	b.Helper()
	b.runActions(chromedp.Evaluate[chromedp.Void](string(axeSource)))
	findings, err := b.evaluateScript(`axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) => violations
		.filter(({impact}) => impact === "serious" || impact === "critical")
		.map(({id, nodes}) => id + ": " + nodes[0].html.slice(0, 200) + " " + nodes[0].failureSummary).join("\n"))`)
	if err != nil || findings != "" {
		b.Errorf("axe-core: %s %v", findings, err)
	}
}
