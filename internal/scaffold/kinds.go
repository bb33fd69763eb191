package scaffold

import (
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
)

// Kind is a type of project. Its files are the .tmpl files under
// templates/scaffolds/NAME, and those under templates/scaffolds/shared that it
// has no file of the same name for. Each is given a [Project].
type Kind struct {
	Name    string
	Summary string
	// Protocols lists the valid values of --protocol, the default first.
	Protocols []Protocol
	// Models lists the valid values of --model. Each but [OfflineModel] adds the subdirectory
	// of its name, and the subdirectory hosted.
	Models []string
}

// Kinds lists the project types of acpgen new.
var Kinds = []Kind{
	{Name: "agent", Summary: "an agent with a tool loop, file and shell tools, and MCP", Protocols: []Protocol{Both, V1, V2}, Models: []string{OfflineModel, "openai", "anthropic"}},
	{Name: "client", Summary: "a terminal client for any agent", Protocols: []Protocol{Both, V1, V2}},
	{Name: "proxy", Summary: "a proxy with an example policy, as a wrapper or in a chain", Protocols: []Protocol{Both}},
}

// FormatProtocols returns the kind's protocols as text.
func (k Kind) FormatProtocols() string {
	return strings.Join(collection.MapItems(k.Protocols, func(p Protocol) string { return string(p) }), ", ")
}

// Protocol specifies which versions of ACP a project implements.
type Protocol string

// The values of --protocol.
const (
	Both Protocol = "both"
	V1   Protocol = "v1"
	V2   Protocol = "v2"
)
