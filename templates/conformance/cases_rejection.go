package conformance

import (
	"reflect"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/templates/acprules"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// rejection is a request that the specification requires an agent to reject.
type rejection struct {
	method, name string
	rule         *acprules.Rule
	// members is a JSON object, which is merged into the method's minimal params.
	members string
	// requiredParams, if set, limits the request to the agents that advertise all that
	// these members need.
	requiredParams string
}

const (
	// Placeholders in the members of a rejection.
	relativeDirectory = "$relative"
	unknownSession    = "$unknown"

	unknownTag       = `"type":"_acpcheck"`
	stdioServer      = `{"type":"stdio","name":"acpcheck","command":"/missing/acpcheck-mcp-server","args":[],"env":[]}`
	httpServer       = `{"type":"http","name":"acpcheck","url":"` + unreachableURL + `","headers":[]}`
	configEntry      = `{"configId":"acpcheck-unknown","type":"id","value":"a"}`
	textContent      = `[{"type":"text","text":"Be brief."}]`
	withSystemPrompt = `{"systemPrompt":{"mode":"append","content":` + textContent + `}}`
	withConfig       = `{"configOptions":[` + configEntry + `]}`
	withKey          = `{"idempotencyKey":"k"}`
	withRelativeCwd  = `{"cwd":"` + relativeDirectory + `"}`
	withUnknownID    = `{"sessionId":"` + unknownSession + `"}`
)

func (s *suite) listRejections() []rejection {
	rejections := []rejection{
		{methodNewSession, "relative-cwd", acprules.RejectRelativePath, withRelativeCwd, ""},
		{methodResume, "relative-cwd", acprules.RejectRelativePath, withRelativeCwd, ""},
		{methodList, "relative-cwd", acprules.RejectRelativePath, withRelativeCwd, ""},
		{methodPrompt, "unknown-block", acprules.RejectUnsupportedVariant, `{"prompt":[{` + unknownTag + `}]}`, ""},
		{methodPrompt, "empty-key", acprules.RejectIdempotencyKey, `{"idempotencyKey":""}`, withKey},
		{methodPrompt, "long-key", acprules.RejectIdempotencyKey, `{"idempotencyKey":"` + strings.Repeat("k", 256) + `"}`, withKey},
		{methodPrompt, "numeric-key", acprules.RejectIdempotencyKey, `{"idempotencyKey":5}`, withKey},
		{methodSetTitle, "empty-title", acprules.RejectEmptyTitle, `{"title":""}`, ""},
		{methodCancelToolCall, "unknown-id", acprules.RejectUnknownTarget, `{}`, ""},
		{methodCancelTerminal, "unknown-id", acprules.RejectUnknownTarget, `{}`, ""},
		{methodOptions, "unknown-session", acprules.RejectOptionsSession, withUnknownID, ""},
	}
	for _, method := range []string{methodPrompt, methodLoad, methodResume, methodSetTitle, methodSetMode, methodSetConfig} {
		rejections = append(rejections, rejection{method, "unknown-session", acprules.RejectUnknownSession, withUnknownID, ""})
	}
	// Load and resume share these members with session/new.
	for _, method := range []string{methodNewSession, methodLoad, methodResume} {
		rejections = append(rejections,
			rejection{method, "unknown-prompt-mode", acprules.RejectSystemPrompt, `{"systemPrompt":{"mode":"_acpcheck","content":` + textContent + `}}`, withSystemPrompt},
			rejection{method, "unknown-prompt-block", acprules.RejectSystemPrompt, `{"systemPrompt":{"mode":"append","content":[{` + unknownTag + `}]}}`, withSystemPrompt},
			rejection{method, "duplicate-config", acprules.RejectInitialConfig, `{"configOptions":[` + configEntry + `,` + configEntry + `]}`, withConfig},
			rejection{method, "malformed-config", acprules.RejectInitialConfig, `{"configOptions":[{"value":5}]}`, withConfig})
	}
	if !s.isV2() {
		return append(rejections, rejection{methodClose, "unknown-session", acprules.RejectUnknownSession, withUnknownID, ""})
	}
	for _, method := range []string{methodNewSession, methodResume} {
		withStdio, withHTTP := `{"mcpServers":[`+stdioServer+`]}`, `{"mcpServers":[`+httpServer+`]}`
		rejections = append(rejections,
			rejection{method, "relative-command", acprules.RejectRelativePath, strings.Replace(withStdio, "/missing/", "missing/", 1), withStdio},
			rejection{method, "duplicate-stdio-server", acprules.RejectDuplicateServer, `{"mcpServers":[` + stdioServer + `,` + stdioServer + `]}`, withStdio},
			rejection{method, "duplicate-http-server", acprules.RejectDuplicateServer, `{"mcpServers":[` + httpServer + `,` + httpServer + `]}`, withHTTP},
			rejection{method, "unknown-transport", acprules.RejectUnsupportedVariant, `{"mcpServers":[{` + unknownTag + `,"name":"acpcheck"}]}`, ""},
			rejection{method, "unknown-config-type", acprules.RejectUnsupportedVariant, `{"configOptions":[{"configId":"acpcheck-unknown",` + unknownTag + `,"value":1}]}`, withConfig})
	}
	return append(rejections,
		rejection{methodResume, "unknown-cursor", acprules.RejectUnsupportedVariant, `{"replayFrom":{` + unknownTag + `}}`, ""},
		rejection{methodResume, "malformed-cursor", acprules.RejectUnsupportedVariant, `{"replayFrom":"start"}`, ""})
}

// coveredRequirements lists the requirements of the built-in overlays for which other
// cases have a more specific rule.
var coveredRequirements = []string{
	"absolute-cwd", "absolute-mcp-command", "unique-mcp-server-name", "unique-config-id", "idempotency-key-length", "non-empty-title",
	"recognized-mcp-transport", "recognized-initial-config-type", "recognized-config-type", "recognized-replay-cursor", "recognized-prompt-block",
}

// listOverlayRejections derives a request from each other requirement that an overlay declares.
func (s *suite) listOverlayRejections() (rejections []rejection) {
	for _, method := range s.listAgentRequests() {
		for _, requirement := range method.Requirements {
			// An agent that lacks the check would execute the request.
			if !requirement.Policy && !slices.Contains(coveredRequirements, requirement.ID) && (isSessionLocal(method.Name) || s.AllowStateChanges) {
				rejections = append(rejections, rejection{method.Name, requirement.ID, acprules.RejectInvalidParams, requirement.Example, requirement.Example})
			}
		}
	}
	return rejections
}

func (s *suite) addRejectionCases() {
	for _, r := range append(s.listRejections(), s.listOverlayRejections()...) {
		if s.supportsMethod(r.method) && s.supportsMembers(r.method, r.requiredParams) {
			s.addCase(testCase{name: r.method + "/" + r.name, rule: r.rule, promptCount: countPrompts(r.method), run: func(p *probe) {
				members := parseObject([]byte(r.members))
				replacer := strings.NewReplacer(relativeDirectory, p.getRelativeDirectory(), unknownSession, generateUnknownID())
				replaceStrings(members, func(_ object, _, text string) string { return replacer.Replace(text) })
				p.expectRejection(r.method, p.buildParams(r.method, members))
			}})
		}
	}
}

// hasMember reports whether the generated struct that payload points to declares a member.
func hasMember(payload any, name string) bool {
	structType := reflect.TypeOf(payload).Elem()
	return structType.Kind() == reflect.Struct && slices.Contains(checker.GetFieldSegments(structType), "."+name)
}

// supportsMembers reports whether the schema has the members, and the agent advertises them.
func (s *suite) supportsMembers(method, members string) bool {
	params := s.getMinimalParams(method)
	for name, value := range parseObject([]byte(members)) {
		if params == nil || !hasMember(s.findAgentRequest(method).NewParams(), name) {
			return false
		}
		params[name] = value
	}
	return s.findMissingCapability(s.handshake, s.findAgentRequest(method), params) == ""
}
