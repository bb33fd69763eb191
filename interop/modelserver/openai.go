package modelserver

import "io"

// writeResponsesReply implements the Responses API, with streaming only.
func writeResponsesReply(r *response, reply Reply) {
	output := []object{}
	startItem := func(item object) {
		r.writeEvent(object{"type": "response.output_item.added", "output_index": len(output), "item": item})
	}
	writeDeltas := func(eventType, itemID, text string) {
		for _, word := range splitWords(text) {
			r.writeEvent(object{"type": eventType, "item_id": itemID, "output_index": len(output), "summary_index": 0, "content_index": 0, "delta": word})
		}
	}
	finishItem := func(item object) {
		r.writeEvent(object{"type": "response.output_item.done", "output_index": len(output), "item": item})
		output = append(output, item)
	}
	r.writeEvent(object{"type": "response.created", "response": object{"id": "resp_" + r.id, "model": r.model}})
	if reply.Thinking != "" {
		item := object{"type": "reasoning", "id": "rs_" + r.id, "summary": []object{}}
		startItem(item)
		writeDeltas("response.reasoning_summary_text.delta", "rs_"+r.id, reply.Thinking)
		item["summary"] = []object{{"type": "summary_text", "text": reply.Thinking}}
		finishItem(item)
	}
	if reply.Text != "" {
		item := object{"type": "message", "id": "msg_" + r.id, "role": "assistant", "content": []object{}}
		startItem(item)
		writeDeltas("response.output_text.delta", "msg_"+r.id, reply.Text)
		r.waitIfBlocking(reply)
		item["content"] = []object{{"type": "output_text", "text": reply.Text}}
		finishItem(item)
	}
	for i, call := range reply.ToolCalls {
		item := object{"id": "item_" + r.formatCallID(i), "call_id": r.formatCallID(i), "name": call.Name}
		if call.CustomInput != "" {
			item["type"], item["input"] = "custom_tool_call", call.CustomInput
		} else {
			item["type"], item["arguments"] = "function_call", encodeJSON(call.Arguments)
		}
		startItem(item)
		finishItem(item)
	}
	r.writeEvent(object{"type": "response.completed", "response": object{
		"id": "resp_" + r.id, "model": r.model, "status": "completed", "output": output,
		"usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2},
	}})
}

// writeChatReply implements the Chat Completions API, with streaming only. Thinking is
// sent as "reasoning_content", the extension that compatible servers use.
func writeChatReply(r *response, reply Reply) {
	writeChunk := func(choice object) {
		choice["index"] = 0
		r.writeEvent(object{"id": "chatcmpl_" + r.id, "object": "chat.completion.chunk", "model": r.model, "choices": []object{choice}})
	}
	writeChunk(object{"delta": object{"role": "assistant"}})
	for _, word := range splitWords(reply.Thinking) {
		writeChunk(object{"delta": object{"reasoning_content": word}})
	}
	for _, word := range splitWords(reply.Text) {
		writeChunk(object{"delta": object{"content": word}})
	}
	r.waitIfBlocking(reply)
	finishReason := "stop"
	for i, call := range reply.ToolCalls {
		writeChunk(object{"delta": object{"tool_calls": []object{{"index": i, "id": r.formatCallID(i), "type": "function", "function": object{"name": call.Name}}}}})
		writeChunk(object{"delta": object{"tool_calls": []object{{"index": i, "function": object{"arguments": encodeJSON(call.Arguments)}}}}})
		finishReason = "tool_calls"
	}
	writeChunk(object{"delta": object{}, "finish_reason": finishReason})
	_, _ = io.WriteString(r.writer, "data: [DONE]\n\n") // fails if the agent has disconnected
}
