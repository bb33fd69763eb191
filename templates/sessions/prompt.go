package sessions

import (
	"context"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// pendingPrompt is a prompt that is not yet in the conversation.
type pendingPrompt struct {
	peer    *acpv2.ClientConn
	content []acpv2.ContentBlock
	record  record
	encoded []byte // record as JSON
}

func (s *Store) handlePrompt(ctx context.Context, peer *acpv2.ClientConn, req *acpv2.PromptRequest) (*acpv2.PromptResponse, error) {
	if err := s.checkLogin(ctx, peer); err != nil {
		return nil, err
	}
	session := s.Session(req.SessionID)
	switch {
	case session == nil:
		return nil, acp.SessionNotFound(req.SessionID)
	case len(req.Prompt) == 0:
		return nil, acp.Errorf(acp.CodeInvalidParams, "the prompt is empty")
	}
	prompt, err := session.encodePrompt(peer, req)
	if err != nil {
		return nil, err
	}
	id, turn, err := session.insertPrompt(ctx, prompt)
	if err != nil {
		return nil, err
	}
	if turn != nil {
		session.flushQueue()
		turn.startTurn()
	}
	return &acpv2.PromptResponse{MessageID: id}, nil
}

func (s *Session) encodePrompt(peer *acpv2.ClientConn, req *acpv2.PromptRequest) (*pendingPrompt, error) {
	prompt := &pendingPrompt{peer: peer, content: req.Prompt, record: record{MessageID: NewMessageID(), IdempotencyKey: acpjson.Deref(req.IdempotencyKey)}}
	echo, err := s.encodeSendableUpdate(&acpv2.SessionUpdateUserMessage{MessageID: prompt.record.MessageID, Content: acpjson.Set(req.Prompt)})
	if err != nil {
		return nil, err
	}
	prompt.record.Prompt = echo.json
	prompt.encoded, err = encodeRecord(prompt.record)
	return prompt, err
}

// insertPrompt waits until the earlier prompts are inserted and the session is idle.
// It returns no turn for a prompt that repeats an idempotency key.
func (s *Session) insertPrompt(ctx context.Context, prompt *pendingPrompt) (acpv2.MessageID, *Turn, error) {
	for isNext := false; ; isNext = true {
		s.mu.Lock()
		id, err := s.checkPromptLocked(ctx, prompt)
		runningTurn := s.turn
		if id == "" && err == nil && isNext && runningTurn == nil {
			turn, err := s.createTurnLocked(prompt)
			s.mu.Unlock()
			return prompt.record.MessageID, turn, err
		}
		s.mu.Unlock()
		switch {
		case id != "" || err != nil:
			return id, nil, err
		case isNext:
			_ = waitForClose(ctx, runningTurn.done) // the next iteration checks ctx
		default:
			_ = acp.AwaitEarlierPrompts(ctx)
		}
	}
}

// checkPromptLocked returns the outcome of a prompt that must not be inserted.
// Checking ctx under s.mu means that a cancel either fails the prompt or finds its turn.
func (s *Session) checkPromptLocked(ctx context.Context, prompt *pendingPrompt) (acpv2.MessageID, error) {
	switch id := s.idempotencyKeys[prompt.record.IdempotencyKey]; {
	case id != "" && s.isAttachedLocked(prompt.peer):
		return id, nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case !s.isAttachedLocked(prompt.peer) || s.isClosing:
		return "", acp.SessionNotFound(s.ID)
	}
	return "", nil
}

// createTurnLocked stores the prompt, and queues its echo and the running state.
func (s *Session) createTurnLocked(prompt *pendingPrompt) (*Turn, error) {
	recordIndex := s.writer.recordCount
	if err := s.appendRecordLocked(prompt.encoded, s.getActiveInfoLocked(), false); err != nil {
		return nil, err
	}
	if key := prompt.record.IdempotencyKey; key != "" {
		setEntry(&s.idempotencyKeys, key, prompt.record.MessageID)
	}
	echo := &acpv2.SessionUpdateUserMessage{MessageID: prompt.record.MessageID, Content: acpjson.Set(prompt.content)}
	s.queue = append(s.queue, queuedUpdate{json: prompt.record.Prompt, value: echo, recordIndex: recordIndex})
	s.enqueueStateLocked(&acpv2.StateUpdateRunning{})
	s.turn = newTurnLocked(s, prompt)
	return s.turn, nil
}
