package checker

import (
	"cmp"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acprules"
)

type toolCall struct {
	status string
	// isCreated is true if a v1 tool_call has named it, rather than a permission request.
	isCreated bool
	// turnCount and replayCount are those of its session at its last update.
	turnCount, replayCount int
}

func (c *Checker) trackUpdate(s *session, update *Update) {
	switch update.Kind {
	case "subagent_update":
		child := c.getSession(update.SessionID)
		child.isOpen, child.isChild = true, true
	case "user_message", "user_message_chunk":
		key := entityKey{s.id, update.MessageID}
		c.userMessages.Put(key, struct{}{})
		c.deferred.Delete(deferredKey{acprules.PromptEchoed, key})
	case "tool_call", "tool_call_update", "tool_call_content_chunk":
		c.trackToolCall(s, update)
	case "terminal_update", "terminal_output_chunk":
		key := entityKey{s.id, update.TerminalID}
		c.terminals.Put(key, true)
		c.deferred.Delete(deferredKey{acprules.TerminalKnown, key})
	case "replay_complete":
		if resume := s.resume; resume != nil && resume.params.ReplayFrom != nil && !resume.hasReplayMarker {
			resume.hasReplayMarker, resume.hasState = true, false
		} else if !s.isChild {
			c.reportViolation(acprules.ReplayComplete, "replay_complete ends no replay")
		}
	case "state_update":
		c.checkBackground(s, update)
		c.trackState(s, update)
	}
}

func (c *Checker) trackToolCall(s *session, update *Update) {
	key := entityKey{s.id, update.ToolCallID}
	call, isKnown := c.toolCalls.Get(key)
	if call.replayCount != s.replayCount {
		call = toolCall{replayCount: s.replayCount} // a replay creates its tool calls again
	}
	switch isFinal := call.status == "completed" || call.status == "failed"; {
	case update.Kind == "tool_call" && call.isCreated:
		c.reportViolation(acprules.ToolCallIDUnique, "an earlier tool_call has created %q", key.id)
	case !c.isV2():
		if update.Kind == "tool_call_update" && !isKnown && s.isComplete && !c.toolCalls.HasEvicted() {
			c.reportViolation(acprules.ToolCallKnown, "no tool_call has created %q", key.id)
		}
	case s.resume != nil:
	case isFinal && call.turnCount < s.turnCount && (update.Status == "pending" || update.Status == "in_progress"):
		c.reportViolation(acprules.ToolCallIDUnique, "the tool call %q ended in an earlier turn, and starts again", key.id)
	case update.Status == "pending" && call.status != "" && call.status != update.Status:
		c.reportViolation(acprules.ToolCallStatus, "the tool call %q reverts from %s to pending", key.id, call.status)
	}
	call.status, call.turnCount = cmp.Or(update.Status, call.status), s.turnCount
	call.isCreated = call.isCreated || update.Kind == "tool_call"
	c.toolCalls.Put(key, call)

	if id := update.Meta.TerminalInfo.TerminalID; id != "" && c.hasTerminalExtension {
		c.terminals.Put(entityKey{s.id, id}, true)
	}
	for _, item := range update.Content {
		if item.Type == "terminal" && s.resume == nil {
			c.checkTerminalReference(s, item.TerminalID)
		}
	}
}

func (c *Checker) checkTerminalReference(s *session, id string) {
	switch isValid, isKnown := c.terminals.Get(entityKey{s.id, id}); {
	case isValid || !isKnown && (c.terminals.HasEvicted() || !s.isComplete && c.isV2()):
	case c.isV2():
		c.deferViolation(acprules.TerminalKnown, s, id, 0, "no update has announced the terminal %q")
	case isKnown:
		// Content that was added before the release may be repeated in a later update.
		if c.record.Method != "session/update" {
			c.reportViolation(acprules.TerminalKnown, "the terminal %q was released", id)
		}
	default:
		c.reportViolation(acprules.TerminalKnown, "no terminal/create has returned the terminal %q", id)
	}
}

func (c *Checker) checkBackground(s *session, update *Update) {
	if !s.isComplete || c.terminals.HasEvicted() || c.toolCalls.HasEvicted() {
		return
	}
	for _, item := range update.Background {
		if _, isKnown := c.terminals.Get(entityKey{s.id, item.TerminalID}); item.Type == "terminal" && !isKnown {
			c.reportViolation(acprules.TerminalKnown, "background lists the unannounced terminal %q", item.TerminalID)
		}
		if _, isKnown := c.toolCalls.Get(entityKey{s.id, item.ToolCallID}); item.Type == "tool_call" && !isKnown {
			c.reportViolation(acprules.ToolCallKnown, "background lists the unannounced tool call %q", item.ToolCallID)
		}
	}
}

const stopReasonCancelled = "cancelled"

// IsStandardState reports whether a state specifies whether there is foreground work. The state
// "unknown" and custom states neither start nor end any.
func IsStandardState(state string) bool {
	return state == "running" || state == "requires_action" || state == "idle"
}

func (c *Checker) trackState(s *session, update *Update) {
	if s.resume != nil {
		s.resume.hasState = true
	}
	if !IsStandardState(update.State) {
		return
	}
	wasWorking := s.isWorking
	if s.isWorking = update.State != "idle"; s.isWorking {
		if !wasWorking {
			s.turnCount++
		}
		return
	}
	hasNoBackground := len(update.Background) == 0
	switch reason := update.StopReason; {
	case reason == stopReasonCancelled:
		if hasNoBackground && s.permissionCount > 0 {
			c.reportViolation(acprules.PermissionWithdrawn, "cancelled work ends before its permission request is withdrawn")
		}
	case s.isCancelled && (reason == "error" || s.hasReadCancel && hasNoBackground):
		c.reportViolation(acprules.CancelStopReason, "cancelled work must end with the stop reason cancelled, not %q", reason)
	case reason != "" && s.isComplete && s.turnCount == 0:
		c.reportViolation(acprules.WorkStateReported, "work ends that was never reported as running")
	case reason == "" && wasWorking && s.resume == nil:
		c.reportViolation(acprules.StopReasonPresent, "work ends without a stopReason")
	case reason == "error" && update.Error == nil:
		c.reportViolation(acprules.StopReasonPresent, "the stop reason is error, and the error member is missing")
	}
	s.isCancelled, s.hasReadCancel = false, false
}

func (c *Checker) endV1Turn(s *session, r *request, result *Payload, failure *acp.Error) {
	isAbortError := failure != nil && r.Rejection == nil && !r.isWithdrawn && s.promptCount == 0 &&
		failure.Code != acp.CodeAuthRequired && failure.Code != acp.CodeInvalidParams
	if s.isCancelled && (isAbortError || s.hasReadCancel && result.StopReason != stopReasonCancelled) {
		c.reportViolation(acprules.CancelStopReason, "a cancelled turn must end with the stop reason cancelled")
	}
	s.isCancelled, s.hasReadCancel = false, false
}

func (c *Checker) acceptV2Prompt(s *session, r *request, messageID string) {
	messageKey, idempotencyKey := entityKey{s.id, messageID}, entityKey{s.id, r.params.IdempotencyKey}
	if originalID, isRetry := c.messagesByKey.Get(idempotencyKey); isRetry {
		if originalID != messageID {
			c.reportViolation(acprules.PromptIdempotent, "the idempotencyKey %q first got the messageId %q, and now %q", idempotencyKey.id, originalID, messageID)
		}
		return
	}
	if _, isUsed := c.promptMessages.Get(messageKey); isUsed && messageID != "" {
		c.reportViolation(acprules.MessageIDUnique, "an earlier prompt has the messageId %q", messageID)
	}
	if c.promptMessages.Put(messageKey, struct{}{}); idempotencyKey.id != "" {
		c.messagesByKey.Put(idempotencyKey, messageID)
	}
	// In a resumed session, a repeated key may refer to a message that precedes the connection.
	if _, isEchoed := c.userMessages.Get(messageKey); !isEchoed && messageID != "" && (s.isComplete || idempotencyKey.id == "") {
		c.deferViolation(acprules.PromptEchoed, s, messageID, r.turnCount+1, "no user message echoes the prompt %q")
	}
}
