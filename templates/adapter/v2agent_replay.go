package adapter

import (
	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
)

func (t *v2AgentTranslator) handleLoad(c *call, request *acpv1.LoadSessionRequest) {
	setup := t.newSessionSetup(request.Cwd)
	servers := t.convertMCPServers(request.MCPServers, setup)
	request.MCPServers = nil
	params, ok := t.converter.LoadSessionRequestToV2(*request)
	if !c.checkConversion(ok) {
		return
	}
	s := t.sessions.getOrInsertSession(params.SessionID)
	if s.isBufferingReplay {
		c.sendError(acp.Errorf(acp.CodeInvalidRequest, "session %.100q is being loaded", s.id))
		return
	}
	params.MCPServers, params.ReplayFrom, setup.initialOptions = servers, new(acpv2.ReplayFromStart), params.ConfigOptions
	previousView := t.startReplayBuffering(s)
	t.agent.sendRequest(c, acpv2.MethodSessionResume, &params, wrapResultHandler(t.bridge, func(result *acpv2.ResumeSessionResponse, failure *acp.Error) {
		defer t.startNextPrompt(s)
		if failure != nil {
			t.discardReplay(s, previousView)
			c.sendError(failure)
			t.removeUnusedSession(s)
			return
		}
		t.flushReplay(s)
		t.openSession(c, s.id, setup, result.ConfigOptions, result.AvailableCommands, func(options []acpv2.SessionConfigOption, modes *acpv1.SessionModeState) acpjson.Encoder {
			result.ConfigOptions = options
			out, _ := t.converter.ResumeSessionResponseToV1LoadSessionResponse(*result)
			out.Modes = modes
			return &out
		})
	}))
}

// bufferReplayUpdate stores history for flushReplay. An update that creates no entry
// is sent immediately.
func (t *v2AgentTranslator) bufferReplayUpdate(s *v2AgentSession, update acpv2.SessionUpdate) {
	s.recordEcho(update)
	s.applyUpdate(t.bridge, update)
	if _, isRemoval := update.(*acpv2.SessionUpdatePlanRemoved); !isRemoval && s.EntryOf(update) == nil && s.findStoredUpdate(update) == nil {
		t.convertAndSendUpdate(s, update)
	}
}

// startReplayBuffering starts an empty view, and returns the previous one.
func (t *v2AgentTranslator) startReplayBuffering(s *v2AgentSession) clientView {
	t.flushToolCalls(s)
	previousView := s.clientView
	s.clientView, s.isBufferingReplay, s.echoMessageID = newClientView(), true, ""
	s.applyUpdate(t.bridge, &acpv2.SessionUpdateStateUpdate{State: previousView.State()})
	s.applyUpdate(t.bridge, &acpv2.SessionUpdateConfigOptionUpdate{ConfigOptions: previousView.ConfigOptions()})
	return previousView
}

func (t *v2AgentTranslator) discardReplay(s *v2AgentSession, previousView clientView) {
	if !s.isBufferingReplay {
		return
	}
	for _, otherSession := range t.sessions.listSessions() {
		if otherSession.isBufferingReplay && otherSession != s && otherSession.getRoot() == s.getRoot() {
			otherSession.clientView, otherSession.isBufferingReplay = newClientView(), false
		}
	}
	currentState := s.State()
	s.clientView, s.isBufferingReplay = previousView, false
	s.applyUpdate(t.bridge, &acpv2.SessionUpdateStateUpdate{State: currentState})
}

// flushReplay sends each buffered entry in its final form, since v1 cannot replace
// content.
func (t *v2AgentTranslator) flushReplay(s *v2AgentSession) {
	if !s.isBufferingReplay {
		return
	}
	s.isBufferingReplay = false
	entries := s.Timeline()
	for _, entry := range entries {
		// A terminal is sent as part of its tool calls, which can precede it.
		if _, isTerminal := entry.(*state.Terminal); !isTerminal {
			s.Remove(entry)
		}
	}
	for _, entry := range entries {
		if _, isTerminal := entry.(*state.Terminal); !isTerminal && entry.Update() != nil {
			t.translateUpdate(s, entry.Update())
		}
		if subagent, ok := entry.(*state.Subagent); ok {
			t.flushReplay(t.sessions.getOrCreateSession(subagent.SessionID))
		}
	}
	for _, update := range s.drafts.updates {
		t.convertAndSendUpdate(s, update)
	}
}
