package proxy

import (
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpcodec"
	"github.com/acpgen/acpgen/generated/acpjson"
)

const (
	methodInitialize      = "initialize"
	methodProxyInitialize = "proxy/initialize"
	methodSuccessor       = "proxy/successor"
	methodCancel          = "$/cancel_request"
	methodElicit          = "elicitation/create"

	// methodEndOfInput is a notification that a conductor sends through its proxies
	// after the client's last message. The agent does not receive it.
	methodEndOfInput = "_acpgen/end_of_input"

	// requestID is the member in which methodCancel and methodElicit refer to a request.
	requestID = "requestId"
)

// errChainMethod prevents a client or an agent from impersonating a chain component.
var errChainMethod = acp.Errorf(acp.CodeMethodNotFound, "only a conductor and its proxies use the proxy methods")

func isChainMethod(method string) bool { return strings.HasPrefix(method, "proxy/") }

// wrapCall replaces m with a proxy/successor call that contains it.
func wrapCall(m *acp.Message) {
	const envelopeSize = 64
	params := append(make([]byte, 0, len(m.Params)+envelopeSize), `{"method":`...)
	params, _ = jsontext.AppendQuote(params, m.Method) // it was decoded, so it is valid
	if len(m.Params) > 0 {
		params = append(append(params, `,"params":`...), m.Params...)
	}
	params = append(params, '}')
	m.Method, m.Params = methodSuccessor, params
}

// unwrapCall replaces a proxy/successor call with the call that it contains.
func unwrapCall(m *acp.Message) error {
	method, params := string(acpcodec.Unquote(acp.GetMember(m.Params, "method"))), acp.GetMember(m.Params, "params")
	switch {
	case method == "":
		return acp.Errorf(acp.CodeInvalidParams, "%s requires a method member", methodSuccessor)
	case isChainMethod(method):
		return errChainMethod
	case method == methodCancel:
		return acp.Errorf(acp.CodeInvalidParams, "%s must not be wrapped", methodCancel)
	case acp.IsAbsent(params):
		params = nil
	}
	m.Method, m.Params = method, params
	return nil
}

// buildErrorResponse returns a response with the raw error object, unknown members
// included.
func buildErrorResponse(id, failure acpjson.Raw) []byte {
	return slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"error":`), failure, []byte("}"))
}
