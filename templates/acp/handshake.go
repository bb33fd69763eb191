package acp

import (
	"context"
	"fmt"
	"reflect"

	"github.com/acpgen/acpgen/templates/acpcodec"
	"github.com/acpgen/acpgen/templates/acpjson"
)

// handshake holds each side's payload of the last successful initialize.
type handshake struct{ own, peer any }

// These names are the same in every version, because they select the version.
const (
	methodInitialize = "initialize"
	versionMember    = "protocolVersion"
)

var errUninitialized = Errorf(CodeInvalidRequest, "%v", ErrNotInitialized)

// PeerIntroduction returns the peer's params or result of initialize, or a zero T
// before initialize succeeds. Generated connections have a method for it.
// It is for generated code only.
func PeerIntroduction[T any](peer Peer) *T {
	if handshakeState := peer.getConn().handshake.Load(); handshakeState != nil {
		if initializePayload, ok := handshakeState.peer.(*T); ok {
			return initializePayload
		}
	}
	return new(T)
}

func (c *Conn) getPeerInitializePayload() (any, error) {
	c.handshakeMu.RLock()
	defer c.handshakeMu.RUnlock()
	if handshakeState := c.handshake.Load(); handshakeState != nil {
		return handshakeState.peer, nil
	}
	return nil, ErrNotInitialized
}

// buildInitializePayload returns this side's params or result of initialize: a copy of
// customPayload, which may be nil, with defaults for its zero fields, the protocol's
// version, and the capabilities that the handlers imply.
func (c *Conn) buildInitializePayload(customPayload any) (any, error) {
	defaults := reflect.ValueOf(c.initializePayload).Elem()
	merged := reflect.New(defaults.Type()).Elem()
	if customPayload != nil {
		merged.Set(reflect.ValueOf(customPayload).Elem())
	}
	for i := range merged.NumField() {
		if field := merged.Field(i); field.IsZero() || merged.Type().Field(i).Tag.Get("json") == versionMember {
			field.Set(defaults.Field(i))
		}
	}
	initializePayload, err := clonePayload(merged.Addr().Interface())
	if err != nil {
		return nil, fmt.Errorf("encode the initialize payload of the %s: %w", c.side, err)
	}
	for _, capability := range c.handlerCapabilities {
		c.protocol.Advertise(initializePayload, capability)
	}
	return initializePayload, nil
}

// wrapInitializeHandler makes an agent's initialize handler optional, and fills in the
// defaults of its result.
func (c *Conn) wrapInitializeHandler(h *handler) {
	customHandler := h.run
	h.run = func(ctx context.Context, inv *Invocation) (result any, err error) {
		if customHandler != nil {
			if result, err = customHandler(ctx, inv); err != nil {
				return nil, err
			}
		}
		return c.buildInitializePayload(result)
	}
}

// sendInitialize sends a client's first request.
func (c *Conn) sendInitialize(ctx context.Context, method string, newResult func() any) error {
	params, err := c.buildInitializePayload(nil)
	if err == nil {
		_, err = c.invokeCall(ctx, method, params, newResult)
	}
	return err
}

// initializeError is a failure that the agent's response to initialize caused.
type initializeError struct{ error }

func (e initializeError) Unwrap() []error { return []error{e.error, ErrInitializeRejected} }

// ProtocolVersionOf returns the version in the params or result of initialize. It
// decodes no other member, because their types depend on the version.
func ProtocolVersionOf(payload acpjson.Raw) (int, error) {
	var version uint16
	value := GetMember(payload, versionMember)
	if acpcodec.Decode(value, nil, func(r *acpcodec.Reader) { acpcodec.ReadInt(&version, r) }) != nil {
		return 0, &acpjson.Error{Path: versionMember, Reason: "expected an integer from 0 to 65535"}
	}
	return int(version), nil
}

// checkRequestedVersion returns the rejection of an initialize request, if any, and
// decodeErr if it applies to the requested version.
func (c *Conn) checkRequestedVersion(params acpjson.Raw, decodeErr error) (*Error, error) {
	requestedVersion, err := ProtocolVersionOf(params)
	switch {
	case err != nil:
		return nil, err
	case requestedVersion < c.protocol.Version && c.protocol.Flags.RejectOlderVersion:
		return newUnsupportedVersionError(requestedVersion, c.protocol.Version), nil
	case requestedVersion > c.protocol.Version:
		return nil, nil // the params follow the schema of an unknown version
	}
	return nil, decodeErr
}

func (c *Conn) checkSelectedVersion(result acpjson.Raw) error {
	selectedVersion, err := ProtocolVersionOf(result)
	switch {
	case err != nil:
		return fmt.Errorf("invalid result: %w", err)
	case selectedVersion != c.protocol.Version:
		return &VersionError{Client: c.protocol.Version, Agent: selectedVersion}
	}
	return nil
}

func newUnsupportedVersionError(requestedVersion int, supportedVersions ...int) *Error {
	data, _ := appendPayload(nil, map[string]any{"requested": requestedVersion, "supported": supportedVersions}) // numbers always encode
	err := Errorf(CodeUnsupportedVersion, "unsupported protocol version %d: the agent supports %v", requestedVersion, supportedVersions)
	err.Data = data
	return err
}
