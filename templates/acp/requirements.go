package acp

import (
	"fmt"
	"strings"

	"github.com/acpgen/acpgen/templates/acpcodec"
)

// Requirement is a condition on the params of a request that the schema states only in
// prose. A connection answers a request that violates it with [CodeInvalidParams], and
// does not call the handler. The Validate method of the params reports it too.
type Requirement struct {
	// ID is the stable name that [Options.IgnoreRequirements] and the Requirement field
	// of a validation error use.
	ID          string
	Description string
	// Example is a JSON object whose members, set on valid params, violate the condition.
	Example string
	// Policy is true if the protocol permits, but does not require, the rejection.
	Policy bool
}

// checkRequirements returns the first violation in the params of a request.
func (c *Conn) checkRequirements(m *Method, ownInitializePayload, params any) error {
	if len(m.Requirements) == 0 {
		return nil
	}
	receiver := acpcodec.Receiver{Offers: c.listOffers(ownInitializePayload, m.Name), IgnoredRequirements: c.opts.IgnoreRequirements}
	return acpcodec.CheckAsReceiver(receiver, func(checker *acpcodec.Checker) { c.protocol.CheckRequirements(params, checker) })
}

func (c *Conn) listOffers(initializePayload any, method string) []string {
	if c.protocol.ListOffers == nil {
		return nil
	}
	return c.protocol.ListOffers(initializePayload, method)
}

// checkInitializePayload returns an error for each unknown capability that this side
// advertises, and for each method for which it offers ids without having a handler.
func (c *Conn) checkInitializePayload() (errs []error) {
	if c.protocol.ListUnknownCapabilities != nil {
		for _, name := range c.protocol.ListUnknownCapabilities(c.initializePayload) {
			errs = append(errs, fmt.Errorf("the %s advertises the unknown capability %q", c.side, name))
		}
	}
	for _, m := range c.protocol.Methods {
		if offers := c.listOffers(c.initializePayload, m.Name); len(offers) > 0 && c.handlers[route{name: m.Name}].run == nil {
			errs = append(errs, fmt.Errorf("the %s has no handler for %s, for which it offers %s", c.side, m.Name, strings.Join(offers, ", ")))
		}
	}
	return errs
}
