package adapter

import (
	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// resumeOperation is one session/resume.
type resumeOperation struct {
	*v1AgentTranslator
	call     *call
	session  *v1AgentSession
	settings sessionSettings
	// initialOptions are the config values that the request sets.
	initialOptions []acpv2.InitialSessionConfigOption
	isFromStart    bool
	// isReplayedByAgent is true if the history comes from session/load.
	isReplayedByAgent bool
}

// replay is the state of one session during a resume with history.
type replay struct {
	// isRequested is false if the client did not request the history.
	isRequested bool
	// deferredUpdates are sent after the history.
	deferredUpdates []*acpv2.UpdateSessionNotification
	children        []*v1AgentSession
	// knownUserMessages lists the user messages whose ids the client has.
	knownUserMessages []userMessageRecord
	startedMessages   map[messageKey]bool
	// userChunks buffers a user message, whose id depends on its complete content.
	userChunks    []acpv2.ContentChunk
	userMessageID acpv2.MessageID
	userBytes     int
}

func (r *resumeOperation) sendResume(params *acpv1.ResumeSessionRequest) {
	s, wasClosed := r.session, r.session.isClosed
	s.isTransitioning, s.isClosed = true, false
	if r.isFromStart {
		s.replay = &replay{} // the journal replay includes updates from this interval
	}
	r.agent.sendRequest(r.call, acpv1.MethodSessionResume, params, wrapResultHandler(r.bridge, func(result *acpv1.ResumeSessionResponse, failure *acp.Error) {
		if failure != nil {
			r.failResume(wasClosed, failure)
			return
		}
		out, _ := r.converter.ResumeSessionResponseToV2(*result)
		r.handleSetupResult(&out, result.Modes)
	}))
}

func (r *resumeOperation) sendLoad(request acpv2.ResumeSessionRequest, servers []acpv1.MCPServer) {
	s := r.session
	request.MCPServers = nil
	params, _ := r.converter.ResumeSessionRequestToV1LoadSessionRequest(request)
	params.MCPServers = servers
	previousJournal, wasClosed := s.journal, s.isClosed
	s.startReplay(r.isFromStart)
	s.isTransitioning, r.isReplayedByAgent = true, true
	r.agent.sendRequest(r.call, acpv1.MethodSessionLoad, &params, wrapResultHandler(r.bridge, func(result *acpv1.LoadSessionResponse, failure *acp.Error) {
		if failure != nil {
			s.journal = previousJournal
			r.failResume(wasClosed, failure)
			return
		}
		out, _ := r.converter.LoadSessionResponseToV2(*result)
		r.handleSetupResult(&out, result.Modes)
	}))
}

// handleSetupResult completes the operation after the agent has opened the session.
func (r *resumeOperation) handleSetupResult(result *acpv2.ResumeSessionResponse, modes *acpv1.SessionModeState) {
	config := &r.session.config
	result.UnknownMembers = config.storeSetupResult(result.ConfigOptions, modes, result.UnknownMembers)
	r.applyInitialOptions(r.call, r.session, config.filterDerivedEntries(r.initialOptions), func() { r.completeResume(result) })
}

// startReplay begins a new journal.
func (s *v1AgentSession) startReplay(isRequested bool) {
	s.replay = &replay{isRequested: isRequested, knownUserMessages: s.userMessages}
	s.journal = newJournal()
	s.isJournalComplete, s.isClosed, s.currentMessage = true, false, messageKey{}
}

func (r *resumeOperation) failResume(wasClosed bool, failure *acp.Error) {
	s := r.session
	s.discardReplay()
	s.isTransitioning, s.isClosed = false, wasClosed
	r.call.sendError(failure)
	r.startNextPrompt(s)
}

func (s *v1AgentSession) discardReplay() {
	if replay := s.replay; replay != nil {
		s.replay = nil
		for _, child := range replay.children {
			child.discardReplay()
		}
	}
}

// completeResume sends, in order: the history, replay_complete, the deferred updates, the
// state and the result.
func (r *resumeOperation) completeResume(result *acpv2.ResumeSessionResponse) {
	s := r.session
	s.isAttached, s.settings = true, r.settings
	if r.isFromStart && !r.isReplayedByAgent && !s.isJournalComplete { // the journal was evicted during the request
		r.failResume(!s.isActive, r.reportReplayUnavailable())
		return
	}
	s.isActive, s.isTransitioning, s.isClosed = true, false, false
	result.ConfigOptions = s.config.listOptions()
	if r.isFromStart && !r.isReplayedByAgent {
		r.replayJournal(s, map[*v1AgentSession]bool{})
	}
	r.endReplay(s, r.isFromStart)
	r.sendUpdate(s, s.buildStateSnapshot())
	if result.AvailableCommands == nil && !r.isReplayedByAgent {
		result.AvailableCommands = s.AvailableCommands()
	}
	r.call.sendResult(result)
	r.startNextPrompt(s)
}

// buildStateSnapshot omits the stop reason, which would signal the end of a turn.
func (s *v1AgentSession) buildStateSnapshot() acpv2.SessionUpdate {
	currentState := s.State()
	if _, isIdle := currentState.(*acpv2.StateUpdateIdle); isIdle {
		currentState = new(acpv2.StateUpdateIdle)
	}
	return &acpv2.SessionUpdateStateUpdate{State: currentState}
}

func (t *v1AgentTranslator) endReplay(s *v1AgentSession, sendsMarker bool) {
	replay := s.replay
	if replay != nil {
		t.endUserMessage(s)
		s.replay, s.currentMessage = nil, messageKey{}
		for _, child := range replay.children {
			t.endReplay(child, sendsMarker)
		}
	}
	if sendsMarker {
		t.sendUpdate(s, new(acpv2.SessionUpdateReplayComplete))
	}
	if replay != nil {
		for _, notification := range replay.deferredUpdates {
			t.client.sendNotification(acpv2.MethodSessionUpdate, notification)
		}
	}
}

// deferUpdate queues an update that is not history. It retains the newest MaxRequests updates.
func (t *v1AgentTranslator) deferUpdate(s *v1AgentSession, update acpv2.SessionUpdate) {
	r := s.replay
	if len(r.deferredUpdates) == t.opts.MaxRequests {
		r.deferredUpdates = r.deferredUpdates[1:]
		t.converter.Lose(convert.LossStateEvicted, "deferred update")
	}
	r.deferredUpdates = append(r.deferredUpdates, new(t.buildNotification(s, update)))
}

// replayUserChunk buffers a user message, up to MaxSessionState bytes.
func (t *v1AgentTranslator) replayUserChunk(s *v1AgentSession, chunk acpv2.ContentChunk, size int) {
	r := s.replay
	if chunk.MessageID != "" && chunk.MessageID != r.userMessageID {
		t.endUserMessage(s)
		r.userMessageID = chunk.MessageID
	}
	r.userChunks, r.userBytes = append(r.userChunks, chunk), r.userBytes+size
	if r.userBytes > t.opts.MaxSessionState {
		t.endUserMessage(s)
	}
}

// endUserMessage publishes the buffered user chunks. A sequence of them that repeats a known
// prompt is assigned the id that the prompt returned. Without ids, agents replay consecutive
// prompts and their own context as one sequence of chunks.
func (t *v1AgentTranslator) endUserMessage(s *v1AgentSession) {
	r := s.replay
	chunks, agentID := r.userChunks, r.userMessageID
	r.userChunks, r.userMessageID, r.userBytes = nil, "", 0
	publishMessage := func(id acpv2.MessageID, chunks []acpv2.ContentChunk) {
		for i, chunk := range chunks {
			if chunk.MessageID = id; i == 0 {
				s.currentMessage = messageKey{}
			}
			t.publishChunk(s, userMessageKind, chunk)
		}
	}
	for len(chunks) > 0 {
		start, end, clientID := r.consumeKnownMessage(chunks, agentID != "")
		if clientID == "" {
			publishMessage(agentID, chunks)
			return
		}
		s.recordAgentMessageID(agentID, clientID)
		publishMessage("", chunks[:start])
		publishMessage(clientID, chunks[start:end])
		chunks = chunks[end:]
	}
}

// consumeKnownMessage finds the first sequence of chunks that equals one of the next known user
// messages, and removes the known messages up to that one. If isOneMessage, the sequence must
// be all of chunks. id is empty if there is no such sequence.
func (r *replay) consumeKnownMessage(chunks []acpv2.ContentChunk, isOneMessage bool) (start, end int, id acpv2.MessageID) {
	const maxLookahead = 8 // bounds the work per chunk
	for start = range min(len(chunks), maxLookahead) {
		for index, knownMessage := range r.knownUserMessages[:min(len(r.knownUserMessages), maxLookahead)] {
			var digest contentDigest
			for end = start; end < len(chunks) && (isOneMessage || end == start || digest.length < knownMessage.digest.length); end++ {
				digest = digest.appendBlocks(chunks[end].Content)
			}
			if digest == knownMessage.digest && (!isOneMessage || start == 0) {
				r.knownUserMessages = r.knownUserMessages[index+1:]
				return start, end, knownMessage.id
			}
		}
	}
	return 0, 0, ""
}

// reportReplayUnavailable returns the error for a replay without a complete history.
// An empty replay could make the client erase its own copy.
func (t *v1AgentTranslator) reportReplayUnavailable() *acp.Error {
	t.converter.Lose(convert.LossReplayUnavailable, "ResumeSessionRequest.replayFrom")
	return acp.Errorf(acp.CodeInvalidParams, "invalid params: the history of this session is not available")
}
