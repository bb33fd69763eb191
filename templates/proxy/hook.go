package proxy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
)

// AnyVersion selects every protocol version for a hook.
const AnyVersion = 0

// Hook is called for the requests and notifications of one method. Messages from one
// peer are handled sequentially, so a slow hook delays later ones. In a chain it delays
// both directions.
type Hook struct {
	version    int
	method     string
	intercepts bool
	run        func(context.Context, *Call) error
}

// Intercept returns a hook that can reject, answer or modify calls of a method in one
// protocol version. P is the generated type of its params, or [acpjson.Raw].
//
// If handle returns an error, a request is answered with it and a notification is
// dropped. Otherwise the message is forwarded unchanged, unless handle has called
// [Call.Replace] or [Call.Answer].
//
// The hook fails closed. It rejects params that do not decode completely, that contain
// a member name twice (ignoring case), or that use a version for which the method has
// no Intercept hook.
func Intercept[P any](version int, method string, handle func(ctx context.Context, call *Call, params *P) error) Hook {
	return Hook{version, method, true, func(ctx context.Context, call *Call) error {
		var dropErr error
		params, err := decodeParams[P](call.params, func(err *acpjson.Error) { dropErr = err })
		if err = cmp.Or(err, dropErr, checkNames(call.params)); err != nil {
			return acp.Errorf(acp.CodeInvalidParams, "a proxy cannot check these params: %v", err)
		}
		return handle(ctx, call, params)
	}}
}

// Observe returns a read-only hook for a method in one protocol version. Params that do
// not decode are forwarded without calling observe. See [Intercept].
func Observe[P any](version int, method string, observe func(ctx context.Context, params *P)) Hook {
	return Hook{version, method, false, func(ctx context.Context, call *Call) error {
		if params, err := decodeParams[P](call.params, nil); err == nil {
			observe(ctx, params)
		}
		return nil
	}}
}

func decodeParams[P any](data acpjson.Raw, onDrop func(*acpjson.Error)) (*P, error) {
	if acp.IsAbsent(data) {
		data = acpjson.Raw("{}")
	}
	params := new(P)
	switch target := any(params).(type) {
	case acpjson.Decoder:
		return params, acpjson.Unmarshal(data, target, onDrop)
	case *acpjson.Raw:
		*target = data.Clone()
		return params, nil
	}
	return nil, fmt.Errorf("%T is neither a generated type nor raw JSON", *params)
}

// checkNames rejects member names that are equal ignoring case. Parsers disagree on
// those, so the receiver could use a value that the hook did not check.
func checkNames(data acpjson.Raw) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	var openObjects []map[string]bool
	for {
		kind, length := decoder.StackIndex(decoder.StackDepth())
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case token.Kind() == '{':
			openObjects = append(openObjects, map[string]bool{})
		case token.Kind() == '}':
			openObjects = openObjects[:len(openObjects)-1]
		case kind == '{' && length%2 == 0:
			name, seenNames := strings.ToLower(strings.ToUpper(token.String())), openObjects[len(openObjects)-1]
			if seenNames[name] {
				return fmt.Errorf("the name %.80q is repeated", name)
			}
			seenNames[name] = true
		}
	}
}

// Call is the request or notification that a hook is handling. It is valid until the
// hook returns.
type Call struct {
	Method string
	// FromAgent is true for a message from the agent to the client.
	FromAgent bool
	// Version is the protocol version of the connection.
	Version int

	params, hookResult acpjson.Raw
	onResponse         []func(*Response)
}

// Replace sets the params to forward. A generated type preserves unknown members and
// variants, so a hook may modify its params and pass them here.
func (c *Call) Replace(params acpjson.Encoder) (err error) {
	data, err := acpjson.Marshal(params)
	if err == nil {
		c.params = data
	}
	return err
}

// ReplaceRaw is [Call.Replace] for params that are JSON text.
func (c *Call) ReplaceRaw(params acpjson.Raw) error {
	if !params.IsValid(jsontext.AllowInvalidUTF8(true)) {
		return errors.New("the replacement params are not valid JSON")
	}
	c.params = params
	return nil
}

// Answer responds to a request with result instead of forwarding it. It drops a
// notification.
func (c *Call) Answer(result acpjson.Encoder) (err error) {
	c.hookResult, err = acpjson.Marshal(result)
	return err
}

// OnResponse registers a callback that can inspect and modify the response to a request
// before its sender receives it.
func (c *Call) OnResponse(callback func(*Response)) { c.onResponse = append(c.onResponse, callback) }

// Response has a result or an error. Its bytes are valid until the callback returns.
type Response struct {
	Result acpjson.Raw
	Error  *acp.Error
}

func (c *Call) runHooks(ctx context.Context, hooks []Hook) error {
	matchesVersion := func(h Hook) bool { return h.version == AnyVersion || h.version == c.Version }
	if slices.ContainsFunc(hooks, func(h Hook) bool { return h.intercepts }) &&
		!slices.ContainsFunc(hooks, func(h Hook) bool { return h.intercepts && matchesVersion(h) }) {
		return acp.Errorf(acp.CodeInvalidRequest, "a proxy cannot check %s in protocol version %d", c.Method, c.Version)
	}
	for _, hook := range hooks {
		if !matchesVersion(hook) {
			continue
		}
		if err := hook.run(ctx, c); err != nil || c.hookResult != nil {
			return err
		}
	}
	return nil
}
