package adapter

import (
	"errors"
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// queuedPrompt is a prompt that has not been forwarded yet.
type queuedPrompt struct {
	// calls holds the request, and those that repeat its key.
	calls   []*call
	key     *acpv2.IdempotencyKey
	content []acpv2.ContentBlock
	params  acpv1.PromptRequest
}

// v1AgentTurn lasts as long as the v1 prompt is pending.
type v1AgentTurn struct {
	messageID   acpv2.MessageID
	isCancelled bool
	// expectedEcho is the canonical text of the prompt that the agent can still repeat.
	expectedEcho string
	// userRequestCount counts the pending permission requests and elicitations.
	userRequestCount int
	toolCalls        []*toolCallRecord
}

// idempotencyKeys maps the most recent keys to the ids of their prompts.
type idempotencyKeys struct {
	messages map[acpv2.IdempotencyKey]acpv2.MessageID
	order    []acpv2.IdempotencyKey
}

func (k *idempotencyKeys) addKey(b *bridge, key acpv2.IdempotencyKey, id acpv2.MessageID) {
	const maxKeyCount = 10_000
	setMapEntry(&k.messages, key, id)
	if k.order = append(k.order, key); len(k.order) > maxKeyCount {
		delete(k.messages, k.order[0])
		k.order = k.order[1:]
		b.converter.Lose(convert.LossStateEvicted, "PromptRequest.idempotencyKey")
	}
}

func (t *v1AgentTranslator) handlePrompt(c *call, request *acpv2.PromptRequest) {
	s := t.requireActiveSession(c, request.SessionID)
	if s == nil {
		return
	}
	params, ok := t.converter.PromptRequestToV1(*request)
	if !c.checkConversion(ok) {
		return
	}
	// The echo repeats the content, so it must be valid in v2 as well.
	if err := request.Validate(); err != nil {
		firstViolation, _ := errors.AsType[*acpjson.Error](err)
		c.sendError(newInvalidParamsError(firstViolation))
		return
	}
	if rejection := t.agent.checkCapabilities(acpv1.MethodSessionPrompt, &params); rejection != nil {
		c.sendError(rejection)
		return
	}
	prompt := &queuedPrompt{key: request.IdempotencyKey, content: request.Prompt, params: params}
	if key := prompt.key; key != nil {
		if id, ok := s.idempotencyKeys.messages[*key]; ok {
			c.sendResult(&acpv2.PromptResponse{MessageID: id})
			return
		}
		if i := slices.IndexFunc(s.queue, func(queued *queuedPrompt) bool { return queued.key != nil && *queued.key == *key }); i >= 0 {
			prompt = s.queue[i]
		}
	}
	if prompt.calls = append(prompt.calls, c); len(prompt.calls) == 1 {
		s.queue = append(s.queue, prompt)
	}
	c.cancel = func() {
		c.sendError(acp.ErrRequestCancelled)
		prompt.calls = slices.DeleteFunc(prompt.calls, func(otherCall *call) bool { return otherCall == c })
		s.queue = slices.DeleteFunc(s.queue, func(queued *queuedPrompt) bool { return len(queued.calls) == 0 })
	}
	t.startNextPrompt(s)
}

func (s *v1AgentSession) failQueuedPrompts(failure *acp.Error) {
	for _, prompt := range s.queue {
		for _, c := range prompt.calls {
			c.sendError(failure)
		}
	}
	s.queue = nil
}

// startNextPrompt starts a turn if the session is ready. v1 does not signal insertion, so
// a prompt counts as inserted when it is forwarded.
func (t *v1AgentTranslator) startNextPrompt(s *v1AgentSession) {
	if len(s.queue) == 0 || s.hasPendingPrompt || s.isTransitioning {
		return
	}
	prompt := s.queue[0]
	s.queue = slices.Delete(s.queue, 0, 1)
	turn := &v1AgentTurn{messageID: acpv2.MessageID(t.ids.generateID()), expectedEcho: canonicalizeContent(prompt.content...)}
	s.turn, s.hasPendingPrompt, s.currentMessage = turn, true, messageKey{}
	if prompt.key != nil {
		s.idempotencyKeys.addKey(t.bridge, *prompt.key, turn.messageID)
	}
	for _, c := range prompt.calls {
		c.sendResult(&acpv2.PromptResponse{MessageID: turn.messageID})
	}
	t.publishUpdate(s, messageKey{userMessageKind, turn.messageID}.newMessageUpdate(prompt.content))
	t.publishUpdate(s, acpv2.Running())
	t.sessions.enforceLimits(s, prompt.calls[0].size)
	t.agent.sendRequest(prompt.calls[0], acpv1.MethodSessionPrompt, &prompt.params, wrapResultHandler(t.bridge, func(result *acpv1.PromptResponse, failure *acp.Error) {
		if s.hasPendingPrompt = false; s.turn == turn {
			t.endTurn(s, t.convertPromptResponse(turn, result, failure))
		}
		t.startNextPrompt(s)
	}))
}

// convertPromptResponse returns the idle state that ends a turn. A cancelled turn
// ends as cancelled regardless of the agent's stop reason, as v2 requires.
func (t *v1AgentTranslator) convertPromptResponse(turn *v1AgentTurn, result *acpv1.PromptResponse, failure *acp.Error) *acpv2.StateUpdateIdle {
	var idle acpv2.StateUpdateIdle
	if failure != nil {
		cause, _ := convert.Decode[acpv2.Error](&t.converter.Report, encodeJSON(failure)) // both are JSON-RPC errors
		idle.StopReason = &acpv2.IdleStateUpdateError{Error: &cause}
	} else {
		// The idle state has the members of the result, and requires none.
		idle, _ = convert.Decode[acpv2.StateUpdateIdle](&t.converter.Report, encodeJSON(result))
		idle.Background = nil
	}
	if turn.isCancelled {
		idle.StopReason = new(acpv2.IdleStateUpdateCancelled)
	}
	return &idle
}

func (t *v1AgentTranslator) endTurn(s *v1AgentSession, idle *acpv2.StateUpdateIdle) {
	if _, isCancelled := idle.StopReason.(*acpv2.IdleStateUpdateCancelled); isCancelled {
		t.cancelToolCalls(s)
	}
	s.turn, s.currentMessage = nil, messageKey{}
	t.publishUpdate(s, &acpv2.SessionUpdateStateUpdate{State: idle})
}

func (t *v1AgentTranslator) handleCancel(_ *call, notification *acpv2.CancelSessionNotification) {
	params, _ := t.converter.CancelSessionNotificationToV1(*notification)
	t.agent.sendNotification(acpv1.MethodSessionCancel, &params)
	s := t.sessions.byID[notification.SessionID]
	if s == nil {
		return
	}
	s.failQueuedPrompts(acp.ErrRequestCancelled)
	if s.turn != nil {
		s.turn.isCancelled = true
	}
	t.cancelUserRequests(s)
}
