package acp

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/acpgen/acpgen/templates/acpcodec"
	"github.com/acpgen/acpgen/templates/acpjson"
)

// Code identifies the kind of an [Error].
type Code int32

// The codes that JSON-RPC and ACP define.
const (
	CodeParseError         Code = -32700
	CodeInvalidRequest     Code = -32600
	CodeMethodNotFound     Code = -32601
	CodeInvalidParams      Code = -32602
	CodeInternalError      Code = -32603
	CodeRequestCancelled   Code = -32800
	CodeAuthRequired       Code = -32000
	CodeResourceNotFound   Code = -32002
	CodeUnsupportedVersion Code = -32022
)

// One error for each [Code]. A handler returns one, wrapped or not, to answer
// with its code, and [errors.Is] matches it to any [Error] with that code.
var (
	ErrParse              = &Error{Code: CodeParseError, Message: "parse error"}
	ErrInvalidRequest     = &Error{Code: CodeInvalidRequest, Message: "invalid request"}
	ErrMethodNotFound     = &Error{Code: CodeMethodNotFound, Message: "method not found"}
	ErrInvalidParams      = &Error{Code: CodeInvalidParams, Message: "invalid params"}
	ErrInternal           = &Error{Code: CodeInternalError, Message: "internal error"}
	ErrRequestCancelled   = &Error{Code: CodeRequestCancelled, Message: "request cancelled"}
	ErrAuthRequired       = &Error{Code: CodeAuthRequired, Message: "authentication required"}
	ErrResourceNotFound   = &Error{Code: CodeResourceNotFound, Message: "resource not found"}
	ErrUnsupportedVersion = &Error{Code: CodeUnsupportedVersion, Message: "unsupported protocol version"}
)

// ErrClosed is wrapped, together with the cause, by the error of every call that fails
// because the connection has ended.
var ErrClosed = errors.New("connection closed")

// ErrNotInitialized is the error of a message sent before initialize succeeded.
var ErrNotInitialized = errors.New("connection is not initialized")

// ErrInitializeRejected matches the error of Connect if the agent answered initialize
// with an error, another version or an invalid result. A v1 agent can answer a v2
// request in any of these ways, so a v2 client should then retry in v1, on a new
// transport.
var ErrInitializeRejected = errors.New("the agent rejected initialize")

// Error is the error of a JSON-RPC response. encoding/json reads and writes its wire
// form. Data is optional.
type Error struct {
	Code    Code        `json:"code"`
	Message string      `json:"message"`
	Data    acpjson.Raw `json:"data,omitzero"`
}

// Errorf returns an error with a code and a formatted message.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// SessionNotFound returns the error for a session that is unknown, or not active
// on this connection.
func SessionNotFound[ID ~string](id ID) *Error {
	return &Error{Code: CodeResourceNotFound, Message: "session not found", Data: encodeSessionParams(string(id))}
}

// AsError converts err to an [*Error] with the text of err. The code and data are
// those of the [*Error] that err wraps; without one, the code is [CodeInternalError].
//
// A handler returns AsError(err) to forward the code with which a peer failed one of
// the handler's own calls. See [AsHandlerError].
func AsError(err error) *Error {
	rpcErr, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		return &Error{Code: CodeInternalError, Message: err.Error()}
	case rpcErr == nil:
		return ErrInternal
	case err.Error() == rpcErr.Error():
		return rpcErr
	}
	return &Error{Code: rpcErr.Code, Message: err.Error(), Data: rpcErr.Data}
}

// AsHandlerError returns the [*Error] that answers a request whose handler returned
// err. It is [AsError], except that the error of a [Call] maps to [CodeInternalError]:
// the peer's code describes that call, and not the request being answered.
func AsHandlerError(err error) *Error {
	if rpcErr, _ := errors.AsType[*Error](err); rpcErr != nil && findHandlerError(err) == nil {
		return &Error{Code: CodeInternalError, Message: err.Error()}
	}
	return AsError(err)
}

// findHandlerError returns the first [*Error] that err wraps, or nil if there is none
// or it is the result of a [Call].
func findHandlerError(err error) *Error {
	firstErr, _ := errors.AsType[*Error](err)
	if callErr, ok := errors.AsType[*callError](err); ok {
		if peerErr, _ := errors.AsType[*Error](callErr); peerErr == firstErr {
			return nil
		}
	}
	return firstErr
}

// callError is the error of an outgoing request.
type callError struct {
	method string
	cause  error
}

func (e *callError) Error() string { return e.method + ": " + e.cause.Error() }
func (e *callError) Unwrap() error { return e.cause }

// Error returns the message, followed by the cause if Data is a string or has a member
// named details, message or error. Control characters other than newline and tab are
// escaped, so that the text is safe to print to a terminal.
func (e *Error) Error() string {
	text := cmp.Or(e.Message, "error "+strconv.Itoa(int(e.Code)))
	if cause := escapeControls(getErrorCause(e.Data)); !strings.Contains(escapeControls(text), cause) {
		text += ": " + cause
	}
	return escapeControls(text)
}

// getErrorCause returns the description of the cause in the data of an error, if any.
func getErrorCause(data acpjson.Raw) string {
	if data.Kind() == '"' {
		return strings.TrimSpace(string(acpcodec.Unquote(data)))
	}
	for _, name := range []string{"details", "message", "error"} {
		switch value := GetMember(data, name); value.Kind() {
		case '"':
			if cause := getErrorCause(value); cause != "" {
				return cause
			}
		case '{', '[':
			return string(RedactSecrets(value))
		}
	}
	return ""
}

func escapeControls(text string) string {
	var escaped strings.Builder
	for _, char := range strings.ReplaceAll(text, "\r\n", "\n") {
		if char != '\n' && char != '\t' && unicode.In(char, unicode.Cc, unicode.Bidi_Control) {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(char), "'"))
		} else {
			escaped.WriteRune(char)
		}
	}
	return escaped.String()
}

// Is reports whether target is an [*Error] with the same code.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && e != nil && other != nil && other.Code == e.Code
}

// EncodeJSON implements [acpjson.Encoder].
func (e *Error) EncodeJSON(w *acpcodec.Writer) {
	object := w.BeginObject()
	w.WriteLiteral(`"code":`)
	acpcodec.WriteInt(&e.Code, w)
	w.WriteLiteral(`"message":`)
	acpcodec.WriteString(&e.Message, w)
	if len(e.Data) > 0 {
		w.WriteLiteral(`"data":`)
		acpcodec.WriteRaw(&e.Data, w)
	}
	w.EndObject(object)
}

// DecodeJSON implements [acpjson.Decoder].
func (e *Error) DecodeJSON(r *acpcodec.Reader) {
	if !r.BeginObject() {
		return
	}
	var seenMask uint64
	for r.NextMember() {
		switch string(r.GetMemberName()) {
		case "code":
			seenMask = 1
			acpcodec.ReadInt(&e.Code, r)
		case "message":
			acpcodec.ReadString(&e.Message, r)
		case "data":
			e.Data = r.ReadValue().Clone()
		default:
			r.ReadValue()
		}
	}
	r.RequireMembers(seenMask, "code")
	r.EndObject()
}

// LimitError reports that a limit in [Options] was exceeded.
type LimitError struct {
	Name  string // the name of the field, such as "MaxMessageSize"
	Limit int
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("the %s limit of %d was exceeded", e.Name, e.Limit)
}

// NewMessageSizeError returns the error for a message of more than limit bytes.
func NewMessageSizeError(limit int) *LimitError {
	return &LimitError{Name: "MaxMessageSize", Limit: limit}
}

// CapabilityError reports that a message needs a capability that its receiver did not
// advertise.
type CapabilityError struct {
	Method     string
	Capability string // its path, such as "promptCapabilities.image"
}

func (e *CapabilityError) Error() string {
	return fmt.Sprintf("%s needs the capability %s, which was not advertised", e.Method, e.Capability)
}

// VersionError reports that the agent selected a protocol version that the client does
// not support. It matches [ErrUnsupportedVersion].
type VersionError struct{ Client, Agent int }

func (e *VersionError) Error() string {
	return fmt.Sprintf("the agent selected protocol version %d, but this client supports only version %d", e.Agent, e.Client)
}

// Unwrap returns [ErrUnsupportedVersion].
func (e *VersionError) Unwrap() error { return ErrUnsupportedVersion }
