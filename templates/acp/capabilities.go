package acp

import (
	"reflect"

	"github.com/acpgen/acpgen/templates/acpjson"
)

// checkCapabilities checks a payload, and the capability of its method if that is not
// empty, against the initialize payload of the receiver. It returns nil if no
// capability is missing. isWhole is false if only items of lists need the capability.
func (c *Conn) checkCapabilities(initializePayload any, method, capability string, payload any) (err *CapabilityError, isWhole bool) {
	if c.opts.IgnoreCapabilities || c.protocol.Advertises == nil || initializePayload == nil {
		return nil, false
	}
	missing, isWhole := capability, true
	if capability == "" || c.protocol.Advertises(initializePayload, capability) {
		missing, isWhole = c.protocol.FindMissingCapability(initializePayload, payload)
	}
	if missing == "" {
		return nil, false
	}
	return &CapabilityError{Method: method, Capability: missing}, isWhole
}

// dropUnadvertisedItems returns a copy of payload without the list items that need a
// missing capability, and reports cause to OnDrop.
func (c *Conn) dropUnadvertisedItems(initializePayload, payload any, cause *CapabilityError) (any, error) {
	payload, err := clonePayload(payload)
	if err != nil {
		return nil, err
	}
	c.protocol.FilterByCapabilities(initializePayload, payload)
	c.opts.OnDrop(Drop{Method: cause.Method, Err: cause})
	return payload, nil
}

// clonePayload returns a deep copy of the value that payload points to.
func clonePayload(payload any) (any, error) {
	data, err := appendPayload(nil, payload)
	if err != nil {
		return nil, err
	}
	return decodeAsTypeOf(payload, data)
}

// decodeAsTypeOf decodes data into a new value of the type that prototype points to.
func decodeAsTypeOf(prototype any, data acpjson.Raw) (any, error) {
	decoded := reflect.New(reflect.TypeOf(prototype).Elem()).Interface()
	return decoded, decodePayload(data, decoded, nil)
}
