package modelserver

func writeGeminiReply(r *response, reply Reply) {
	makeChunk := func(finishReason string, parts ...object) object {
		candidate := object{"index": 0, "content": object{"role": "model", "parts": parts}}
		if finishReason != "" {
			candidate["finishReason"] = finishReason
		}
		return object{
			"responseId": r.id, "modelVersion": r.model, "candidates": []object{candidate},
			"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
		}
	}
	if !r.isStream {
		r.writeJSON(makeChunk("STOP", object{"text": reply.Text}))
		return
	}
	if reply.Thinking != "" { // Gemini CLI shows each part as a complete thought
		r.writeEvent(makeChunk("", object{"text": reply.Thinking, "thought": true}))
	}
	for _, word := range splitWords(reply.Text) {
		r.writeEvent(makeChunk("", object{"text": word}))
	}
	r.waitIfBlocking(reply)
	var calls []object
	for _, call := range reply.ToolCalls {
		calls = append(calls, object{"functionCall": object{"name": call.Name, "args": call.Arguments}})
	}
	r.writeEvent(makeChunk("STOP", calls...))
}
