package conformance

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acpcodec"
	"github.com/acpgen/acpgen/templates/acpjson"
	"github.com/acpgen/acpgen/templates/acprules"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

type mockSession struct {
	id, cwd, speed string
	isOpen         bool
	// history holds the updates that a replay sends.
	history []object
	// messageIDs holds the message ID of each idempotency key.
	messageIDs map[string]string
	// turn is nil while the session is idle.
	turn *mockTurn
	// temporaryFile is the file that the client was requested to write, if any.
	temporaryFile string
}

// The mock agent's config option and modes.
const mockConfigID = "speed"

var (
	mockSpeeds = []string{"normal", "fast"}
	mockModes  = []string{"code", "ask"}
)

// handleRequest returns neither value if the response is sent elsewhere. rejection is the
// rule by which the checker requires an error, or nil.
func (m *mockAgent) handleRequest(request *acp.Message, rejection *acprules.Rule) (object, *acp.Error) {
	payload, params := checker.ParsePayload(request.Params), parseObject(request.Params)
	session := m.sessions[payload.SessionID]
	switch {
	case rejection == acprules.RejectUnknownSession:
		return nil, acp.SessionNotFound(payload.SessionID)
	case rejection != nil:
		return nil, acp.Errorf(acp.Code(rejection.ErrorCode), "%s", cmp.Or(m.invalidReason, rejection.Summary))
	case request.Method == methodInitialize:
		return m.handleInitialize(request)
	case m.schema == nil || !isSessionLocal(request.Method) || m.schema.findAgentRequest(request.Method) == nil:
		return nil, acp.ErrMethodNotFound
	case m.invalidReason != "":
		return nil, acp.Errorf(acp.CodeInvalidParams, "%s", m.invalidReason)
	case !isValidPayload(request.Params, m.schema.findAgentRequest(request.Method).NewParams()) || hasUnsupportedValue(params):
		return nil, acp.Errorf(acp.CodeInvalidParams, "the params have an unsupported type, mode, cursor or entry")
	}
	switch request.Method {
	case methodAuthStatus:
		return object{"state": "authenticated"}, nil
	case methodList:
		return m.listSessions(payload.Cwd), nil
	case methodNewSession:
		session = &mockSession{id: m.generateID("mock"), speed: mockSpeeds[0], isOpen: true, messageIDs: map[string]string{}}
		session.cwd, _ = params["cwd"].(string)
		m.sessions[session.id] = session
		result := m.describeSession(session)
		result["sessionId"] = session.id
		return result, nil
	case methodOptions:
		if payload.SessionID == "" {
			session = &mockSession{speed: mockSpeeds[0]}
		}
	case methodClose, methodDelete:
		if session == nil && (m.schema.isV2() || request.Method == methodDelete) {
			return object{}, nil
		}
	}
	if session == nil {
		return nil, acp.SessionNotFound(payload.SessionID)
	}
	return m.handleSessionRequest(session, request, params)
}

func (m *mockAgent) handleSessionRequest(session *mockSession, request *acp.Message, params object) (object, *acp.Error) {
	getString := func(member string) string { return string(acpcodec.Unquote(acp.GetMember(request.Params, member))) }
	switch request.Method {
	case methodPrompt:
		return nil, m.handlePrompt(session, request, params)
	case methodLoad, methodResume:
		m.reopenSession(session, request.Method == methodLoad || params["replayFrom"] != nil)
		return m.describeSession(session), nil
	case methodClose, methodDelete:
		m.cancelTurn(session)
		if session.isOpen = false; request.Method == methodDelete {
			delete(m.sessions, session.id)
		}
		return object{}, nil
	case methodSetTitle:
		if title := strings.TrimSpace(getString("title")); title != "" {
			return object{"title": title}, nil
		}
	case methodSetMode:
		if slices.Contains(mockModes, getString("modeId")) {
			return object{}, nil
		}
	case methodSetConfig:
		if getString("configId") != mockConfigID || !slices.Contains(mockSpeeds, getString("value")) {
			break
		}
		session.speed = getString("value")
		fallthrough
	case methodOptions:
		return object{"configOptions": m.listConfigOptions(session)}, nil
	}
	return nil, acp.Errorf(acp.CodeInvalidParams, "the title, mode, option, value, tool call or terminal is not valid")
}

// isValidPayload also applies the requirements that the schema states only in prose.
func isValidPayload(data acpjson.Raw, target any) bool {
	validator, hasValidator := target.(interface{ Validate() error })
	return len(data) == 0 || decodePayload(data, target) == nil && (!hasValidator || validator.Validate() == nil)
}

// hasUnsupportedValue reports whether params has a schema-valid value that the mock agent must reject.
func hasUnsupportedValue(params object) (isUnsupported bool) {
	standardMembers := maps.Clone(params)
	delete(standardMembers, "_meta")
	replaceStrings(standardMembers, func(_ object, member, text string) string {
		isUnsupported = isUnsupported || (member == "type" || member == "mode") && strings.HasPrefix(text, "_")
		return text
	})
	return isUnsupported || params["cursor"] != nil
}

func (m *mockAgent) handleInitialize(request *acp.Message) (object, *acp.Error) {
	requestedVersion, err := acp.ProtocolVersionOf(request.Params)
	if err != nil {
		return nil, acp.Errorf(acp.CodeInvalidParams, "%v", err)
	}
	var selectedSchema *schema
	var versions []int
	for _, s := range m.schemas {
		if versions = append(versions, s.Version); s.Version <= max(requestedVersion, 1) {
			selectedSchema = s
		}
	}
	if selectedSchema == nil {
		return nil, &acp.Error{Code: acp.CodeUnsupportedVersion, Message: acp.ErrUnsupportedVersion.Message, Data: encodeJSON(object{"requested": requestedVersion, "supported": versions})}
	}
	method := selectedSchema.findAgentRequest(methodInitialize)
	m.schema, m.clientHandshake = selectedSchema, method.NewParams()
	_ = decodePayload(request.Params, m.clientHandshake) // params of a newer version may not decode
	capabilities := slices.DeleteFunc(slices.Clone(selectedSchema.agentCapabilities), func(capability string) bool {
		return slices.ContainsFunc(selectedSchema.Methods, func(m acp.Method) bool {
			return m.Capability == capability && !m.Notification && !isSessionLocal(m.Name)
		})
	})
	return selectedSchema.buildHandshake(method.NewResult(), "agentInfo", "acpcheck-mock-agent", capabilities), nil
}

func (m *mockAgent) listSessions(cwd *string) object {
	sessions := []any{}
	for _, id := range slices.Sorted(maps.Keys(m.sessions)) {
		if session := m.sessions[id]; cwd == nil || *cwd == session.cwd {
			sessions = append(sessions, object{"sessionId": id, "cwd": session.cwd})
		}
	}
	return object{"sessions": sessions}
}

func (m *mockAgent) listConfigOptions(session *mockSession) []any {
	option, idMember := object{"name": "Speed", "type": "select", "currentValue": session.speed, "options": listChoices("value", mockSpeeds)}, "id"
	if m.schema.isV2() {
		idMember = "configId"
	}
	option[idMember] = mockConfigID
	return []any{option}
}

func listChoices(idMember string, ids []string) (choices []any) {
	for _, id := range ids {
		choices = append(choices, object{idMember: id, "name": id})
	}
	return choices
}

func (m *mockAgent) describeSession(session *mockSession) object {
	result := object{"configOptions": m.listConfigOptions(session)}
	if m.schema.findAgentRequest(methodSetMode) != nil {
		result["modes"] = object{"currentModeId": mockModes[0], "availableModes": listChoices("id", mockModes)}
	}
	return result
}

func (m *mockAgent) reopenSession(session *mockSession, replaysHistory bool) {
	if session.isOpen = true; replaysHistory {
		for _, update := range session.history {
			m.sendUpdate(session, update)
		}
	}
	if !m.schema.isV2() {
		return
	}
	if replaysHistory {
		m.sendUpdate(session, object{"sessionUpdate": "replay_complete"})
	}
	if session.turn == nil {
		m.sendState(session, object{"state": "idle"})
	} else {
		m.sendState(session, object{"state": "running"})
	}
}
