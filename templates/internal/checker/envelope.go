package checker

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acpjson"
	"github.com/acpgen/acpgen/templates/acprules"
)

// parseMessage checks the framing and the JSON-RPC envelope of the current line.
func (c *Checker) parseMessage() (message acp.Message, isValid bool) {
	message, err := acp.ParseMessage(c.line)
	malformed, isMalformed := errors.AsType[*acp.MalformedError](err)
	switch {
	case isMalformed && malformed.Reply == nil:
		c.takePendingRequest(malformed.ID)
		c.reportViolation(acprules.Envelope, "%s", malformed.Reason)
	case isMalformed:
		rule := acprules.Envelope
		if malformed.Reply.Error.Code == acp.CodeParseError {
			rule = acprules.Framing
		}
		c.malformedCounts[c.record.From]++
		c.reportViolation(rule, "%s", malformed.Reason)
	case !utf8.Valid(c.line):
		c.reportViolation(acprules.Framing, "the line is not UTF-8")
	case message.IsResponse() && (message.Error != nil || bytes.Contains(c.line, []byte(`"error"`))):
		c.checkErrorMembers()
	}
	return message, !isMalformed
}

// checkErrorMembers reports what ParseMessage tolerates in a response.
func (c *Checker) checkErrorMembers() {
	var response struct{ Result, Error json.RawMessage }
	var errorObject struct{ Message *string }
	_ = json.Unmarshal(c.line, &response)            // the line is a JSON object
	_ = json.Unmarshal(response.Error, &errorObject) // a failure leaves Message nil
	if response.Result != nil && response.Error != nil {
		c.reportViolation(acprules.Envelope, "the response has both a result and an error member")
	} else if response.Error != nil && errorObject.Message == nil {
		c.reportViolation(acprules.Envelope, "the error has no message")
	}
}

// checkOutcome checks whether a request had to succeed or to fail.
func (c *Checker) checkOutcome(r *request, response *acp.Message) {
	switch code := acpjson.Deref(response.Error).Code; {
	case code == acp.CodeAuthRequired:
		if r.Method == "auth/status" && r.Rejection == nil {
			c.reportViolation(acprules.AuthStatusAvailable, "auth/status failed with %d", code)
		}
	case r.Rejection != nil:
		// A method that a receiver need not implement is rejected before its params are read.
		isOptional := r.method == nil || !isImplementationRequired(r.method)
		if reason := CheckRejection(r.Rejection, response, r.SessionID); reason != "" && (code != acp.CodeMethodNotFound || !isOptional) {
			c.reportViolation(r.Rejection, "%s", reason)
		}
	case code == acp.CodeMethodNotFound && r.method != nil && isImplementationRequired(r.method):
		c.reportViolation(acprules.RequestAccepted, "%s is required or was advertised, and failed with %d", r.Method, code)
	}
}

// isImplementationRequired reports whether a method must be implemented, provided that its capability is advertised.
func isImplementationRequired(method *acp.Method) bool {
	return method.Required || method.Capability != ""
}

// CheckRejection returns why response is not the error that rule requires, or the
// empty string if it is. sessionID is the sessionId of the request.
func CheckRejection(rule *acprules.Rule, response *acp.Message, sessionID string) string {
	expected := "an error"
	if rule.ErrorCode != 0 {
		expected = fmt.Sprint("error ", rule.ErrorCode)
	}
	switch {
	case response.Error == nil:
		return "expected " + expected + ", got a result"
	case rule.ErrorCode != 0 && int(response.Error.Code) != rule.ErrorCode:
		return fmt.Sprintf("expected %s, got error %d", expected, response.Error.Code)
	case rule == acprules.RejectUnknownSession && ParsePayload(response.Error.Data).SessionID != sessionID:
		return "data.sessionId is not the sessionId of the request"
	}
	return ""
}
