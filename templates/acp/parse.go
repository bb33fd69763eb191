package acp

import (
	"bytes"
	"strings"

	"github.com/acpgen/acpgen/templates/acpcodec"
	"github.com/acpgen/acpgen/templates/acpjson"
)

// MalformedError describes a line that is not a JSON-RPC message.
type MalformedError struct {
	// Reason describes the error, without quoting the line.
	Reason string
	// Reply is the error response to send. It is nil if the line is itself a response,
	// which is never answered.
	Reply *Message
	// ID is the id of a malformed response, so that its call can fail.
	ID acpjson.Raw
}

func (e *MalformedError) Error() string { return "malformed message: " + e.Reason }

func newMalformedRequestError(kind *Error, reason string) *MalformedError {
	return &MalformedError{Reason: reason, Reply: &Message{Error: Errorf(kind.Code, "%s: %s", kind.Message, reason)}}
}

// ParseMessage reads one message, whose raw members share memory with line. The
// error is a [*MalformedError]. A request with a null id, which only v1
// tolerates, is accepted.
func ParseMessage(line []byte) (Message, error) {
	var e envelope
	if malformed := e.parseLine(line); malformed != nil {
		return Message{}, malformed
	}
	e.Method = string(e.method)
	return e.Message, nil
}

// envelope is a message being parsed. Its Method stays unset, which saves one allocation
// for each message.
type envelope struct {
	Message
	method []byte

	version, rawMethod, rawError acpjson.Raw

	// getPayloadTarget, if set, may return a value into which the params or result are
	// decoded during parsing, which avoids a second pass.
	getPayloadTarget func(isResult bool) acpjson.Decoder
	decoded          acpjson.Decoder // that value, if decoding succeeded and dropped nothing
	hasDrops         bool
}

func (e *envelope) parseLine(line []byte) *MalformedError {
	*e = envelope{getPayloadTarget: e.getPayloadTarget}
	var kind acpcodec.Kind
	err := acpcodec.Decode(line, func(*acpjson.Error) { e.hasDrops = true }, func(r *acpcodec.Reader) {
		if kind = r.PeekKind(); kind != acpcodec.KindObject {
			r.ReadValue()
		} else if r.BeginObject() {
			for r.NextMember() {
				e.readMember(r, line)
			}
			r.EndObject()
		}
	})
	switch {
	case err != nil:
		return newMalformedRequestError(ErrParse, "the line is not JSON")
	case kind == acpcodec.KindArray:
		return newMalformedRequestError(ErrInvalidRequest, "ACP does not support batches")
	case kind != acpcodec.KindObject:
		return newMalformedRequestError(ErrInvalidRequest, "expected an object")
	case e.rawMethod == nil && (e.ID != nil || e.Result != nil || e.rawError != nil):
		if reason := e.checkResponse(); reason != "" {
			return &MalformedError{Reason: reason, ID: e.ID}
		}
	case !e.isVersion2():
		return newMalformedRequestError(ErrInvalidRequest, invalidVersionReason)
	case len(e.method) == 0:
		return newMalformedRequestError(ErrInvalidRequest, "expected a method name")
	case e.ID != nil && !isValidID(e.ID):
		return newMalformedRequestError(ErrInvalidRequest, invalidIDReason)
	default:
		e.Result = nil
	}
	return nil
}

const (
	invalidVersionReason = `expected "jsonrpc":"2.0"`
	invalidIDReason      = "expected a string or an integer as the id"
)

func (e *envelope) readMember(r *acpcodec.Reader, line []byte) {
	switch string(r.GetMemberName()) {
	case "jsonrpc":
		e.version = r.ReadValue()
	case "id":
		if e.ID = r.ReadValue(); e.Result != nil {
			e.decoded = nil
		}
	case "method":
		e.rawMethod, e.decoded = r.ReadValue(), nil
		e.method = acpcodec.Unquote(e.rawMethod)
	case "params":
		e.Params = e.readPayload(r, line, false)
	case "result":
		e.Result = e.readPayload(r, line, true)
	case "error":
		e.rawError = r.ReadValue()
	default:
		r.ReadValue()
	}
}

func (e *envelope) readPayload(r *acpcodec.Reader, line []byte, isResult bool) acpjson.Raw {
	e.decoded = nil
	if e.getPayloadTarget == nil || r.PeekKind() != acpcodec.KindObject {
		return r.ReadValue()
	}
	value := e.getPayloadTarget(isResult)
	if value == nil {
		return r.ReadValue()
	}
	start := r.GetOffset()
	value.DecodeJSON(r)
	// Errors are rare, so a second pass reports them.
	if r.RecoverRawValue(start) == nil && !e.hasDrops {
		e.decoded = value
	}
	return bytes.TrimLeft(line[start:r.GetOffset()], " \t\r\n:")
}

func (e *envelope) isVersion2() bool { return string(acpcodec.Unquote(e.version)) == "2.0" }

// checkResponse treats a null result or error as absent, because some peers always write
// both members.
func (e *envelope) checkResponse() (reason string) {
	e.Params = nil
	switch {
	case !e.isVersion2():
		return invalidVersionReason
	case !isValidID(e.ID):
		return invalidIDReason
	case IsAbsent(e.rawError) && e.Result != nil:
		return ""
	case IsAbsent(e.rawError) || !IsAbsent(e.Result):
		return "expected either a result or an error"
	}
	e.Result, e.Error = nil, new(Error)
	if err := acpjson.Unmarshal(e.rawError, e.Error, nil); err != nil {
		return "error: " + err.Error()
	}
	return ""
}

func isValidID(id acpjson.Raw) bool {
	switch id.Kind() {
	case '"', 'n':
		return true
	case '0':
		return isPlainInteger(id) || !strings.ContainsAny(IDKey(id), ".I")
	}
	return false
}
