module github.com/acpgen/acpgen/browser

go 1.27.0

require (
	github.com/chromedp/cdproto v0.162.8
	github.com/chromedp/chromedp v0.25.0
)

require github.com/go-json-experiment/json v1.27.2 // indirect
