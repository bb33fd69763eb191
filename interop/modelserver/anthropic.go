package modelserver

// ThinkingSignature is the signature of every Anthropic thinking block. An agent must
// send it back with the block.
const ThinkingSignature = "c2lnbmF0dXJl"

func writeAnthropicReply(r *response, reply Reply) {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	message := object{"id": "msg_" + r.id, "type": "message", "role": "assistant", "model": r.model, "content": []object{}, "usage": usage}
	if !r.isStream {
		message["content"], message["stop_reason"] = []object{{"type": "text", "text": reply.Text}}, "end_turn"
		r.writeJSON(message)
		return
	}
	r.writeEvent(object{"type": "message_start", "message": message})
	index := -1
	startBlock := func(block object) {
		index++
		r.writeEvent(object{"type": "content_block_start", "index": index, "content_block": block})
	}
	writeDelta := func(delta object) {
		r.writeEvent(object{"type": "content_block_delta", "index": index, "delta": delta})
	}
	stopBlock := func() { r.writeEvent(object{"type": "content_block_stop", "index": index}) }
	if reply.Thinking != "" {
		startBlock(object{"type": "thinking", "thinking": "", "signature": ""})
		for _, word := range splitWords(reply.Thinking) {
			writeDelta(object{"type": "thinking_delta", "thinking": word})
		}
		writeDelta(object{"type": "signature_delta", "signature": ThinkingSignature})
		stopBlock()
	}
	if reply.Text != "" {
		startBlock(object{"type": "text", "text": ""})
		for _, word := range splitWords(reply.Text) {
			writeDelta(object{"type": "text_delta", "text": word})
		}
		r.waitIfBlocking(reply)
		stopBlock()
	}
	stopReason := "end_turn"
	for i, call := range reply.ToolCalls {
		startBlock(object{"type": "tool_use", "id": r.formatCallID(i), "name": call.Name, "input": object{}})
		writeDelta(object{"type": "input_json_delta", "partial_json": encodeJSON(call.Arguments)})
		stopBlock()
		stopReason = "tool_use"
	}
	r.writeEvent(object{"type": "message_delta", "delta": object{"stop_reason": stopReason}, "usage": usage})
	r.writeEvent(object{"type": "message_stop"})
}
