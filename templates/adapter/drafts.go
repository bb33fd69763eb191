package adapter

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// The adapter forwards the features of the unstable schemas with any bindings, so
// this file references no draft type. A method or member that has one shape in both
// versions is forwarded as an unknown one. [convert.Drafts] lists the other features.

// The params and results of these methods have the members of stable ones.
const (
	methodFork    = "session/fork"
	methodArchive = "session/archive"
	methodStatus  = "session/status"
)

func findDraftUpdate(tag string) *convert.Draft {
	return findItem(convert.Drafts, func(draft convert.Draft) bool { return draft.Update == tag && tag != "" })
}

// getDraftPath returns the path of a draft's capability in the peer's version.
func (p *peer) getDraftPath(draft *convert.Draft) string {
	if p.protocol.Version == acpv1.Version {
		return draft.V1
	}
	return draft.V2
}

// getDraftCapability returns nil if the peer does not support the draft.
func (p *peer) getDraftCapability(draft *convert.Draft) acpjson.Raw {
	path := p.getDraftPath(draft)
	if path == "" {
		return acpjson.Raw(emptyObject)
	}
	if value := getPath(p.initializeJSON, path); value.Kind() == '{' || value.Kind() == 't' {
		return value
	}
	return nil
}

func (p *peer) acceptsDraft(draft *convert.Draft) bool {
	return p.bridge.opts.IgnoreCapabilities || p.getDraftCapability(draft) != nil
}

// needsCapabilityConversion reports whether the peer's side advertises the draft in
// a form that differs between the versions.
func (p *peer) needsCapabilityConversion(draft *convert.Draft) bool {
	return p.side == acp.SideClient && draft.Update != "" || p.side == acp.SideAgent && draft.Transport != ""
}

func (p *peer) removeDraftCapabilities(payload acpjson.Raw) acpjson.Raw {
	for _, draft := range convert.Drafts {
		if path := p.getDraftPath(&draft); p.needsCapabilityConversion(&draft) && getPath(payload, path) != nil {
			payload = setPath(payload, path, nil)
		}
	}
	return payload
}

// addDraftCapabilities adds the peer's draft capabilities to its converted payload.
func (p *peer) addDraftCapabilities(converted acpjson.Raw) acpjson.Raw {
	receiver := p.getOtherPeer()
	for _, draft := range convert.Drafts {
		value, path := p.getDraftCapability(&draft), receiver.getDraftPath(&draft)
		switch {
		case !p.needsCapabilityConversion(&draft) || value == nil || path == "":
			continue
		case draft.Transport != "" && receiver.protocol.Version == acpv1.Version:
			value = acpjson.Raw("true")
		case draft.Transport != "":
			value = acpjson.Raw(emptyObject)
		}
		converted = setPath(converted, path, value)
	}
	return converted
}

// dropUnknownCapabilities reports the unknown content types or MCP transports of a
// capability group. The adapter rejects such values, so it must not advertise them.
func (b *bridge) dropUnknownCapabilities(group string, members acpjson.Object) {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		b.converter.Lose(convert.LossCapabilityDropped, group+"."+truncateName(name))
	}
}

// checkDraftMethod fails c if the agent has not advertised its method.
func (b *bridge) checkDraftMethod(c *call) bool {
	draft := findItem(convert.Drafts, func(draft convert.Draft) bool { return draft.Method == c.method })
	if draft == nil || b.agent.acceptsDraft(draft) {
		return true
	}
	c.sendError(acp.Errorf(acp.CodeMethodNotFound, "%v", &acp.CapabilityError{Method: c.method, Capability: b.agent.getDraftPath(draft)}))
	return false
}

func (t *v1AgentTranslator) handleFork(c *call, request *acpv2.ResumeSessionRequest) {
	if !t.checkDraftMethod(c) {
		return
	}
	if params, ok := t.convertResumeRequest(c, *request); ok {
		t.createSession(c, methodFork, &params)
	}
}

func (t *v2AgentTranslator) handleFork(c *call, request *acpv1.ResumeSessionRequest) {
	if !t.checkDraftMethod(c) {
		return
	}
	if params, setup, ok := t.convertResumeRequest(c, *request); ok {
		t.createSession(c, methodFork, &params, setup)
	}
}

func (t *v1AgentTranslator) handleArchive(c *call) {
	if !t.checkDraftMethod(c) {
		return
	}
	c.params = c.params.Clone()
	t.closeSession(c, &acpv1.CloseSessionRequest{SessionID: acpv1.SessionID(c.session)}, func(acpjson.Raw) { t.forwardRawCall(c, c.sendResponse) })
}

// handleArchive ends the session's turn, since archiving closes a session.
func (t *v2AgentTranslator) handleArchive(c *call) {
	if !t.checkDraftMethod(c) {
		return
	}
	t.forwardRawCall(c, func(result acpjson.Raw, failure *acp.Error) {
		if failure == nil {
			t.releaseSession(acpv2.SessionID(c.session))
		}
		c.sendResponse(result, failure)
	})
}

func (t *v2AgentTranslator) handleStatus(c *call) {
	if !t.checkDraftMethod(c) {
		return
	}
	t.forwardRawCall(c, func(result acpjson.Raw, failure *acp.Error) {
		if acp.GetMember(result, "state") != nil {
			t.converter.Lose(convert.LossUnsupported, "SessionStatusResponse.state")
			result = setPath(result, "state", nil)
		}
		c.sendResponse(result, failure)
	})
}

// convertDraftUpdate returns false unless update is a draft that the bindings lack.
func (t *v2AgentTranslator) convertDraftUpdate(update acpv2.SessionUpdate) (acpv1.SessionUpdate, bool) {
	unknownUpdate, ok := update.(*acpv2.SessionUpdateUnrecognized)
	if !ok || findDraftUpdate(unknownUpdate.Tag) == nil {
		return nil, false
	}
	return &acpv1.SessionUpdateUnrecognized{Tag: unknownUpdate.Tag, UnknownMembers: unknownUpdate.UnknownMembers}, true
}

// filterDraftUpdate reports whether the client accepts an update with that tag.
func (b *bridge) filterDraftUpdate(tag string) bool {
	draft := findDraftUpdate(tag)
	if draft == nil || b.client.acceptsDraft(draft) {
		return true
	}
	b.converter.Lose(convert.LossNotAdvertised, b.client.getDraftPath(draft))
	return false
}

// translateAnchor replaces the id of the user message or tool call in the anchor
// of a cursor with the client's id.
func (s *v1AgentSession) translateAnchor(update acpv2.SessionUpdate) acpv2.SessionUpdate {
	data := encodeJSON(update)
	var anchor struct {
		Type       string           `json:"type"`
		MessageID  acpv2.MessageID  `json:"messageId"`
		ToolCallID acpv1.ToolCallID `json:"toolCallId"`
	}
	if json.Unmarshal(acp.GetMember(data, "anchor"), &anchor) != nil {
		return update
	}
	if id, ok := s.clientMessageIDs[anchor.MessageID]; ok && anchor.Type == new(acpv2.SessionUpdateUserMessage).WireTag() {
		data = setPath(data, "anchor.messageId", encodeString(string(id)))
	} else if record := s.toolCalls[anchor.ToolCallID]; record != nil {
		data = setPath(data, "anchor.toolCallId", encodeString(string(record.clientID)))
	}
	if translated, err := acpv2.UnmarshalSessionUpdate(data); err == nil {
		return translated
	}
	return update
}

// draftEntries stores the session history that the bindings have no state for.
type draftEntries struct {
	byKey   map[[2]string]*acpv2.SessionUpdateUnrecognized // by tag and id
	updates []acpv2.SessionUpdate                          // in order of creation
}

// findEntry returns the merged entity of update, or nil. key is the zero value
// unless update is such a draft.
func (d *draftEntries) findEntry(update *acpv2.SessionUpdateUnrecognized) (entry *acpv2.SessionUpdateUnrecognized, key [2]string) {
	if draft := findDraftUpdate(update.Tag); draft != nil && draft.ID != "" {
		key = [2]string{update.Tag, string(update.UnknownMembers[draft.ID])}
	}
	return d.byKey[key], key
}

func (d *draftEntries) applyUpdate(update *acpv2.SessionUpdateUnrecognized) {
	entry, key := d.findEntry(update)
	if key[0] == "" {
		return
	}
	if entry == nil {
		entry = &acpv2.SessionUpdateUnrecognized{Tag: update.Tag, UnknownMembers: acpjson.Object{}}
		setMapEntry(&d.byKey, key, entry)
		d.updates = append(d.updates, entry)
	}
	storedMeta, metaPatch := entry.UnknownMembers[metaMember], update.UnknownMembers[metaMember]
	if maps.Copy(entry.UnknownMembers, update.UnknownMembers); metaPatch.Kind() != '{' {
		return
	}
	meta, storedErr := decodeObject(storedMeta)
	if patch, err := decodeObject(metaPatch); err == nil {
		if storedErr != nil { // the stored value is not an object
			meta = acpjson.Object{}
		}
		maps.Copy(meta, patch)
		entry.UnknownMembers[metaMember] = encodeObject(removeNulls(meta))
	}
}
