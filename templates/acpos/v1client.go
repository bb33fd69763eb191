package acpos

// v2 has no methods for a client's files and terminals. For an agent in its own process,
// package adapter describes a v1 client to package sessions, and forwards those methods.
const (
	// V1ClientMetaKey has a [V1Client] in the _meta of the client's capabilities.
	V1ClientMetaKey = "acpgen/v1Client"
	// V1MethodPrefix turns the name of a v1 method into that of a v2 extension.
	V1MethodPrefix = "_acpgen/v1/"
	// DisplayedTerminalMember, in the params of a terminal method, is the id of the v2
	// terminal that the client's terminal represents. The adapter removes it.
	DisplayedTerminalMember = "displayedId"
)

// V1Client lists what a v1 client offers.
type V1Client struct {
	CanReadTextFile  bool `json:"readTextFile"`
	CanWriteTextFile bool `json:"writeTextFile"`
	HasTerminal      bool `json:"terminal"`
}
