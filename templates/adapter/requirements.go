package adapter

import (
	"errors"
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpcodec"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// The converters reject the MCP transports that the agent lacks. Unlike this
// requirement, they accept a draft transport that the bindings do not define.
const mcpTransportRequirement = "recognized-mcp-transport"

// recordViolation checks the params of a v2 client's request against the requirements
// of v2, which a v1 agent does not enforce. checkConversion reports the first violation.
func (c *call) recordViolation(params any) {
	if !c.hasRequirements() {
		return
	}
	err := acpcodec.Validate(func(checker *acpcodec.Checker) { c.from.protocol.CheckRequirements(params, checker) })
	joinedError, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return
	}
	for _, err := range joinedError.Unwrap() {
		violation, ok := errors.AsType[*acpjson.Error](err)
		if ok && violation.Requirement != mcpTransportRequirement && !slices.Contains(c.from.bridge.opts.IgnoreRequirements, violation.Requirement) {
			c.violation = violation
			return
		}
	}
}

// decodeAndRecordViolation is recordViolation for params that have not been decoded.
func (c *call) decodeAndRecordViolation() {
	if !c.hasRequirements() {
		return
	}
	if params, ok := c.from.findMethod(c.method).NewParams().(payload); ok && acpjson.Unmarshal(c.params, params, nil) == nil {
		c.recordViolation(params)
	}
}

func (c *call) hasRequirements() bool {
	protocol := c.from.protocol
	return c.isRequest() && c.from.side == acp.SideClient && protocol != nil && protocol.Version == acpv2.Version && protocol.CheckRequirements != nil
}
