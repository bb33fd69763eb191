package acp

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/acpgen/acpgen/templates/acpcodec"
	"github.com/acpgen/acpgen/templates/acpjson"
)

// Message is a JSON-RPC envelope whose payload is raw JSON.
type Message struct {
	ID     acpjson.Raw // empty in a notification
	Method string      // empty in a response
	Params acpjson.Raw
	Result acpjson.Raw
	Error  *Error
}

// IsRequest reports whether m expects a response.
func (m *Message) IsRequest() bool { return m.Method != "" && len(m.ID) > 0 }

// IsNotification reports whether m is a call that gets no response.
func (m *Message) IsNotification() bool { return m.Method != "" && len(m.ID) == 0 }

// IsResponse reports whether m answers a request.
func (m *Message) IsResponse() bool { return m.Method == "" }

// Clone returns a copy of m that shares no memory with the line it came from.
func (m *Message) Clone() *Message {
	return &Message{ID: m.ID.Clone(), Method: m.Method, Params: m.Params.Clone(), Result: m.Result.Clone(), Error: m.Error}
}

// Append appends m to dst as one line, with its newline. Raw members must be
// valid JSON. A response has a null id if it has none, and {} if it has neither
// result nor error.
func (m *Message) Append(dst []byte) []byte {
	start := len(dst)
	dst = appendEnvelopePrefix(dst, m.ID, m.Method)
	switch {
	case !m.IsResponse():
		if len(m.Params) > 0 {
			dst = append(append(dst, paramsKey...), m.Params...)
		}
	case m.Error != nil:
		dst = appendError(append(dst, `,"error":`...), m.Error)
	case len(m.Result) > 0:
		dst = append(append(dst, resultKey...), m.Result...)
	default:
		dst = append(dst, resultKey+"{}"...)
	}
	replaceLineBreaks(dst[start:])
	return append(dst, lineEnd...)
}

const (
	paramsKey = `,"params":`
	resultKey = `,"result":`
	lineEnd   = "}\n"
)

func appendEnvelopePrefix(dst []byte, id acpjson.Raw, method string) []byte {
	dst = append(dst, `{"jsonrpc":"2.0"`...)
	if len(id) > 0 {
		dst = append(append(dst, `,"id":`...), id...)
	} else if method == "" {
		dst = append(dst, `,"id":null`...)
	}
	if method != "" {
		dst = acpcodec.AppendString(append(dst, `,"method":`...), method)
	}
	return dst
}

// appendError omits Data if it is not valid JSON, so that the request is still answered.
func appendError(dst []byte, e *Error) []byte {
	dst, err := acpjson.Append(dst, e)
	if err != nil {
		return appendError(dst, &Error{Code: e.Code, Message: e.Message})
	}
	return dst
}

// replaceLineBreaks replaces line breaks with spaces. In JSON they can only be
// whitespace.
func replaceLineBreaks(text []byte) {
	for _, lineBreak := range []byte{'\n', '\r'} {
		for rest := text; ; {
			i := bytes.IndexByte(rest, lineBreak)
			if i < 0 {
				break
			}
			rest[i], rest = ' ', rest[i+1:]
		}
	}
}

// IDKey returns a map key for a request id. Equivalent JSON encodings of an id have the
// same key; 1 and "1" do not.
func IDKey(id acpjson.Raw) string {
	switch {
	case id.Kind() == '"':
		return `"` + string(acpcodec.Unquote(id))
	case id.Kind() == '0' && !isPlainInteger(id):
		number, _ := strconv.ParseFloat(string(id), 64) // an overflow yields infinity
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return string(id)
}

// isPlainInteger reports whether a JSON number has neither fraction nor exponent.
func isPlainInteger(number acpjson.Raw) bool {
	return !slices.ContainsFunc(number, func(c byte) bool { return c == '.' || c > '9' })
}

func encodeSessionParams(id string) acpjson.Raw {
	return append(acpcodec.AppendString([]byte(`{"sessionId":`), id), '}')
}
