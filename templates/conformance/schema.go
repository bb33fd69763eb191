package conformance

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acpjson"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// registeredSchemas is filled by one generated file for each version.
var registeredSchemas []schemaData

type schemaData struct {
	newProtocol                           func() *acp.Protocol
	agentCapabilities, clientCapabilities []string
	samples                               []sample
}

// sample is valid params for a method, derived from the schema.
type sample struct {
	method string
	// selector names the member or variant that params contain, as in "prompt/image".
	selector string
	// capability is the agent capability that the selected element needs, if any.
	capability string
	params     string
}

// parseParams returns a copy of the params. It has an MCP server only if the sample is for one.
func (s sample) parseParams() object {
	params := parseObject([]byte(s.params))
	if params["mcpServers"] != nil && !strings.HasPrefix(s.selector, "mcpServers") {
		params["mcpServers"] = []any{}
	}
	return params
}

// schema is one protocol version.
type schema struct {
	schemaData
	*acp.Protocol
}

var errNoBindings = errors.New("the generated bindings have no initialize method")

// loadSchemas returns the generated versions, in ascending order.
func loadSchemas() (schemas []*schema) {
	for _, data := range registeredSchemas {
		schemas = append(schemas, &schema{data, data.newProtocol()})
	}
	slices.SortFunc(schemas, func(a, b *schema) int { return cmp.Compare(a.Version, b.Version) })
	return schemas
}

func listProtocols(schemas []*schema) (protocols []*acp.Protocol) {
	for _, s := range schemas {
		protocols = append(protocols, s.Protocol)
	}
	return protocols
}

func (s *schema) isV2() bool { return s.Version >= 2 }

// findAgentRequest returns a request that agents handle, or nil.
func (s *schema) findAgentRequest(name string) *acp.Method {
	return checker.FindMethod(s.Protocol, name, acp.SideAgent, false)
}

// getMinimalParams returns the required members of a method's params, or nil.
func (s *schema) getMinimalParams(method string) object {
	for _, sample := range s.samples {
		if sample.method == method && sample.selector == "" {
			return sample.parseParams()
		}
	}
	return nil
}

// hasCapability reports whether the decoded params or result of initialize advertise
// capability. The empty capability is always present.
func (s *schema) hasCapability(handshake any, capability string) bool {
	return capability == "" || s.Advertises != nil && s.Advertises(handshake, capability)
}

// findMissingCapability returns a capability that params need and handshake lacks.
func (s *schema) findMissingCapability(handshake any, method *acp.Method, params object) string {
	if !s.hasCapability(handshake, method.Capability) {
		return method.Capability
	}
	decodedParams := method.NewParams()
	_ = decodePayload(encodeJSON(params), decodedParams) // a member that does not decode needs no capability
	missingCapability, _ := s.FilterByCapabilities(handshake, decodedParams)
	return missingCapability
}

// buildHandshake returns the params or result of initialize, for which target is the
// zero value of the generated type.
func (s *schema) buildHandshake(target any, infoMember, name string, capabilities []string) object {
	if s.isV2() {
		infoMember = "info"
	}
	members := object{"protocolVersion": s.Version, infoMember: object{"name": name, "version": "1"}}
	if decodePayload(encodeJSON(members), target) != nil {
		return members
	}
	for _, capability := range capabilities {
		s.Advertise(target, capability)
	}
	return parseObject(encodeJSON(target))
}

func decodePayload(data acpjson.Raw, target any) error {
	if decoder, ok := target.(acpjson.Decoder); ok {
		return acpjson.Unmarshal(data, decoder, nil)
	}
	return nil
}

// object is a JSON object. Messages are built without the generated types, since many
// are intentionally invalid and the package must compile with any schema.
type object = map[string]any

func parseObject(data []byte) (members object) {
	_ = json.Unmarshal(data, &members) // another JSON type leaves it nil
	return members
}

func encodeJSON(value any) acpjson.Raw {
	data, _ := json.Marshal(value) // the package passes only JSON values
	return data
}

// replaceStrings replaces, in place, each string below value by the result of replace.
// member is the name of the innermost member, and parent the object that has it.
func replaceStrings(value object, replace func(parent object, member, text string) string) {
	var visitValue func(parent object, member string, value any) any
	visitValue = func(parent object, member string, value any) any {
		switch value := value.(type) {
		case string:
			return replace(parent, member, value)
		case []any:
			for index, item := range value {
				value[index] = visitValue(parent, member, item)
			}
		case object:
			for name, child := range value {
				value[name] = visitValue(value, name, child)
			}
		}
		return value
	}
	visitValue(nil, "", value)
}

// Complete files, since a model's API rejects a truncated one: a PNG of 8 by 8 gray
// pixels, and a WAV of 8 silent samples.
const (
	samplePNG = "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAAAAADhZOFXAAAADklEQVR4nGNogAIGyhgAgIQgAQ2AJGEAAAAASUVORK5CYII="
	sampleWAV = "UklGRiwAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQgAAACAgICAgICAgA=="
)

// getSampleMedia returns valid data for the content block parent, or else fallback.
func getSampleMedia(parent object, fallback string) string {
	switch parent["type"] {
	case "image":
		return samplePNG
	case "audio":
		return sampleWAV
	}
	return fallback
}

func newTextBlock(text string) object { return object{"type": "text", "text": text} }

// The methods for which the package has logic of its own.
const (
	methodInitialize        = "initialize"
	methodAuthStatus        = "auth/status"
	methodNewSession        = "session/new"
	methodLoad              = "session/load"
	methodResume            = "session/resume"
	methodList              = "session/list"
	methodClose             = "session/close"
	methodDelete            = "session/delete"
	methodSetTitle          = "session/set_title"
	methodOptions           = "session/options"
	methodSetMode           = "session/set_mode"
	methodSetConfig         = "session/set_config_option"
	methodPrompt            = "session/prompt"
	methodCancel            = "session/cancel"
	methodUpdate            = "session/update"
	methodRequestPermission = "session/request_permission"
	methodCancelToolCall    = "tool_call/cancel"
	methodCancelTerminal    = "terminal/cancel"
	methodCancelRequest     = "$/cancel_request"
	// methodUnknown is an extension that no peer implements.
	methodUnknown = "_acpcheck/unknown"
)
