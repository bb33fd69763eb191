package adapter

import (
	"fmt"
	"strings"

	"github.com/acpgen/acpgen/generated/convert"
)

// Loss is an element that the adapter could not translate to the other version.
type Loss struct {
	// Code is stable. Package convert lists the codes.
	Code convert.Code
	// Element is a schema element, a path in the message, a capability, or the
	// name of an MCP server.
	Element string
	// Method is the method of the translated message, in its sender's version.
	Method string
	// Session is empty if the message has no session id.
	Session string
}

const (
	maxLossRecordsPerMessage = 5
	maxLoggedLossKinds       = 1024 // a peer can produce any number of elements
)

// reportLosses reports the losses of the current message and resets the context of
// its conversions.
func (b *bridge) reportLosses() {
	if b.opts.OnLoss == nil {
		b.logLosses()
	} else {
		for _, loss := range b.converter.Losses {
			b.opts.OnLoss(Loss{Code: loss.Code, Element: loss.Element, Method: b.method, Session: b.session})
		}
	}
	b.converter.Report, b.method, b.session, b.steps.cwd = convert.Report{}, "", "", ""
}

// logLosses logs each kind of loss once per connection. If the current message has
// repeated or too many new kinds, it logs their count.
func (b *bridge) logLosses() {
	recordCount := 0
	for _, loss := range b.converter.Losses {
		kind := convert.Loss{Code: loss.Code, Element: strings.Map(removeDigit, loss.Element)} // list indexes differ
		if b.loggedLosses[kind] {
			continue
		}
		if len(b.loggedLosses) == maxLoggedLossKinds {
			clear(b.loggedLosses)
		}
		setMapEntry(&b.loggedLosses, kind, true)
		b.opts.Logger.Warn("translation loss", "code", loss.Code, "element", fmt.Sprintf("%.200s", loss.Element), "method", b.method)
		if recordCount++; recordCount == maxLossRecordsPerMessage {
			break
		}
	}
	if recordCount > 0 && len(b.converter.Losses) > recordCount {
		b.opts.Logger.Warn("further translation losses were not logged", "count", len(b.converter.Losses)-recordCount, "method", b.method)
	}
}

func removeDigit(c rune) rune {
	if c >= '0' && c <= '9' {
		return -1
	}
	return c
}
