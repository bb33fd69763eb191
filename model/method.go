package model

// Side is the peer that handles a method.
type Side string

// The sides.
const (
	Agent  Side = "agent"
	Client Side = "client"
	Proxy  Side = "proxy"
	// Both marks a method of the protocol itself.
	Both Side = "protocol"
)

// Role is the function of a method in the connection runtime.
type Role string

// The roles.
const (
	RoleInitialize    Role = "initialize"
	RoleNewSession    Role = "newSession"
	RolePrompt        Role = "prompt"
	RoleUpdate        Role = "update"
	RolePermission    Role = "permission"
	RoleCancel        Role = "cancel"
	RoleClose         Role = "close"
	RoleCancelRequest Role = "cancelRequest"
)

// AllRoles lists the roles that an overlay can assign.
var AllRoles = []Role{RoleInitialize, RoleNewSession, RolePrompt, RoleUpdate, RolePermission, RoleCancel, RoleClose, RoleCancelRequest}

// Method is a request or a notification that one side handles.
type Method struct {
	Name   string
	GoName string
	Doc    Doc
	Pos    Pos
	Side   Side
	Params *Type
	// EnvelopeDoc describes all the methods that a JSON-RPC envelope lists with this one.
	EnvelopeDoc Doc
	// Result is nil for a notification.
	Result *Type
	Group  *Group
	// Required indicates that every implementation of Side must handle the method.
	Required bool
	// Gate is the capability that gates the method, or nil.
	Gate *Capability
	// Condition describes in prose what else, if anything, gates the method.
	Condition string
	// Cancelled is the result that answers a cancelled request, or nil.
	Cancelled *Value
	// Requirements are the conditions on Params that the receiver enforces.
	Requirements []*Requirement
	// Scope maps what a message concerns, such as "session", to the dotted
	// paths in Params that may hold its id.
	Scope map[string][]string
}

// IsNotification reports whether the method has no response.
func (m *Method) IsNotification() bool { return m.Result == nil }

// GetKind returns "request" or "notification".
func (m *Method) GetKind() string {
	if m.IsNotification() {
		return "notification"
	}
	return "request"
}

// GetKey identifies the method among all of its protocol.
func (m *Method) GetKey() string { return m.Name + " " + string(m.Side) + " " + m.GetKind() }

// ListMessages returns the request or notification of m, then its response.
func (m *Method) ListMessages() []Use {
	if m.IsNotification() {
		return []Use{{Method: m}}
	}
	return []Use{{Method: m}, {Method: m, InResult: true}}
}
