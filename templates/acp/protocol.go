package acp

import "github.com/acpgen/acpgen/templates/acpcodec"

// Side identifies the receiver of a method.
type Side string

// The sides.
const (
	SideAgent  Side = "agent"
	SideClient Side = "client"
	SideProxy  Side = "proxy"
	// SideBoth marks a method of the protocol itself.
	SideBoth Side = "protocol"
)

// Role identifies a method that the connection treats specially.
type Role string

// The roles.
const (
	RoleInitialize    Role = "initialize"
	RoleNewSession    Role = "newSession"
	RoleUpdate        Role = "update"
	RolePrompt        Role = "prompt"
	RolePermission    Role = "permission"
	RoleCancel        Role = "cancel"
	RoleClose         Role = "close"
	RoleCancelRequest Role = "cancelRequest"
)

// Method describes a request or a notification.
type Method struct {
	Name         string
	Side         Side
	Notification bool
	// Required is true if every implementation of Side handles the method.
	Required bool
	Unstable bool
	// Capability is the path of the capability that advertises the method, if any.
	Capability string
	Role       Role
	// Cancelled is the JSON result that answers a cancelled request, if the
	// method has one of its own.
	Cancelled string
	// Requirements are the conditions on the params of a request.
	Requirements []Requirement
	// NewParams and NewResult return a pointer to a zero value of each type. A
	// notification has no NewResult.
	NewParams, NewResult func() any
}

// Protocol describes one version of ACP to the runtime.
type Protocol struct {
	Version int
	Methods []Method
	Flags   ProtocolFlags

	// ProtocolHooks is for generated code only.
	acpcodec.ProtocolHooks
}

// ProtocolFlags are the rules of a connection that differ between versions. The
// overlay sets them.
type ProtocolFlags struct {
	// RejectNullID makes a request whose id is null invalid.
	RejectNullID bool
	// RejectLateInitialize makes initialize invalid after any other request.
	RejectLateInitialize bool
	// RejectOlderVersion makes an agent reject a lower protocol version, instead of
	// answering with its own.
	RejectOlderVersion bool
	// CancelPromptBySession makes a client that abandons a prompt also cancel its session.
	CancelPromptBySession bool
	// ClientCancelsPermissions makes a client that cancels a session answer the
	// session's pending permission requests as cancelled.
	ClientCancelsPermissions bool
}

// route is the key of a method. One name can be both a request and a notification.
type route struct {
	name         string
	notification bool
}

// getMethodsForSide returns the methods that side receives.
func (p *Protocol) getMethodsForSide(side Side) map[route]*Method {
	methods := map[route]*Method{}
	for i := range p.Methods {
		if m := &p.Methods[i]; m.Side == side || m.Side == SideBoth {
			methods[route{m.Name, m.Notification}] = m
		}
	}
	return methods
}

func (p *Protocol) findMethodByRole(role Role) *Method {
	for i := range p.Methods {
		if m := &p.Methods[i]; m.Role == role {
			return m
		}
	}
	return nil
}

// extensionMethod describes every method that the protocol does not define.
var extensionMethod = &Method{}

// Ensure allocates an optional member if it is nil, and returns it.
func Ensure[T any](member **T) *T {
	if *member == nil {
		*member = new(T)
	}
	return *member
}
