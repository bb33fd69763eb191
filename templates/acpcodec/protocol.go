package acpcodec

import "slices"

// ProtocolHooks are the generated functions through which the runtime inspects the
// payloads of one protocol version. A hook is nil if the version has no use for it.
type ProtocolHooks struct {
	// Advertises reports whether the params or result of initialize contain a
	// capability, and Advertise adds one.
	Advertises func(initializePayload any, capability string) bool
	Advertise  func(initializePayload any, capability string)
	// ListUnknownCapabilities returns the names passed to [AddUnknownCapability].
	ListUnknownCapabilities func(initializePayload any) []string
	// CheckCapabilities passes to gate each part of params or a result that needs a
	// capability, and returns gate. A pointer would be allocated for each message.
	CheckCapabilities func(gate Gate, payload any) Gate
	// CheckRequirements checks the requirements on the params of a request.
	CheckRequirements func(params any, c *Checker)
	// CheckResult checks the result of a request against the schema.
	CheckResult func(result any, c *Checker)
	// ListOffers returns the ids that the params or result of initialize offer for a
	// method, such as the authentication methods for a login.
	ListOffers func(initializePayload any, method string) []string
	// NewChunkCopier returns nils unless params is a session update that streams text.
	// copyChunk returns a deep copy of params with another string at textPath.
	NewChunkCopier func(params any) (copyChunk func(text string) any, textPath []string)
}

// FindMissingCapability checks params or a result against the initialize payload of
// their receiver. It returns the first capability that is missing, if any, and whether
// the whole message needs it, as opposed to items of its lists.
func (h *ProtocolHooks) FindMissingCapability(initializePayload, payload any) (missing string, isWhole bool) {
	return h.applyGate(Gate{initializePayload: initializePayload}, payload)
}

// FilterByCapabilities is [ProtocolHooks.FindMissingCapability], and also deletes from
// payload the list items that need a missing capability.
func (h *ProtocolHooks) FilterByCapabilities(initializePayload, payload any) (missing string, isWhole bool) {
	return h.applyGate(Gate{initializePayload: initializePayload, deletesItems: true}, payload)
}

func (h *ProtocolHooks) applyGate(gate Gate, payload any) (missing string, isWhole bool) {
	if h.CheckCapabilities == nil {
		return "", false
	}
	gate.hooks = h
	gate = h.CheckCapabilities(gate, payload)
	return gate.missing, gate.isWhole
}

// Gate checks one message against the capabilities that its receiver advertised.
type Gate struct {
	hooks             *ProtocolHooks
	initializePayload any
	deletesItems      bool

	missing string
	isWhole bool
}

// RequireCapability records that the whole message needs a capability.
//
//go:noinline
func (g *Gate) RequireCapability(capability string) {
	if !g.isWhole && !g.hooks.Advertises(g.initializePayload, capability) {
		g.missing, g.isWhole = capability, true
	}
}

// GateItems records that the items of list that satisfy needsCapability need a capability.
func GateItems[L ~[]T, T any](g *Gate, list *L, capability string, needsCapability func(T) bool) {
	if !slices.ContainsFunc(*list, needsCapability) || g.hooks.Advertises(g.initializePayload, capability) {
		return
	}
	if g.missing == "" {
		g.missing = capability
	}
	if g.deletesItems {
		*list = slices.DeleteFunc(*list, needsCapability)
	}
}

// unknownCapability is not valid JSON, so capabilities that contain it never encode.
const unknownCapability = "unknown capability"

// AbsentCapability replaces the name of a capability that a package cannot support with
// the project's schemas. No peer has it, and adding it has no effect.
const AbsentCapability = "(absent)"

// AddUnknownCapability records, among the unknown members of a capabilities struct, a
// name that Add does not recognize. Add returns no error, so opening a connection reports it.
func AddUnknownCapability[M ~map[string]Raw](unknownMembers *M, name string) {
	if name == AbsentCapability {
		return
	}
	if *unknownMembers == nil {
		*unknownMembers = M{}
	}
	(*unknownMembers)[name] = Raw(unknownCapability)
}

// ListUnknownCapabilities returns the names that [AddUnknownCapability] has recorded.
func ListUnknownCapabilities(unknownMembers Object) []string {
	return slices.DeleteFunc(appendSortedNames(nil, unknownMembers), func(name string) bool { return string(unknownMembers[name]) != unknownCapability })
}

// NewPayload returns a pointer to a zero T.
func NewPayload[T any]() any { return new(T) }

// UnsharePointer makes a pointer that is not nil point to a copy of its value.
func UnsharePointer[T any](pointer **T) {
	if *pointer != nil {
		*pointer = new(**pointer)
	}
}
