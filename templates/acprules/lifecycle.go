package acprules

// The rules for IDs and the order of messages.
var (
	RequestIDUnique = defineRule("request-id-unique", Lifecycle, must,
		"A request does not reuse the `id` of a pending request.",
		citeV2("RequestId", "A sender MUST NOT reuse an ID"), citeJSONRPC("request_object"))
	ResponseMatchesRequest = defineRule("response-matches-request", Lifecycle, must,
		"Each response has the `id` of a pending request. Notifications and responses get no response.",
		citeV1("RequestId", "The Server MUST reply with the same value"),
		citeV2("RequestId", "The receiver MUST return the same ID"), citeJSONRPC("notification"))
	InitializeFirst = defineRule("initialize-first", Lifecycle, must,
		"Only its own cancellation precedes the success of `initialize`. In v2, `initialize` follows no other request.",
		citePage("initialization"))
	VersionNegotiation = defineRule("version-negotiation", Lifecycle, must,
		"An agent selects its highest version at or below the requested one. Without one, a v1 agent selects 1, "+
			"and a v2 agent fails with -32022 and lists its versions.",
		citeV1("InitializeResponse.protocolVersion", "or the latest protocol version supported by the agent"),
		citeV2("InitializeResponse.protocolVersion", "initialization fails with error code -32022"))

	SessionIDUnique = defineRule("session-id-unique", Lifecycle, must,
		"A new session does not reuse the ID of another.",
		citeSchema("NewSessionResponse.sessionId", "Unique identifier for the created session"))
	SessionKnown = defineRule("session-known", Lifecycle, must,
		"An agent's message names a session that was created, loaded, resumed or announced on the connection.",
		citePage("session-setup#session-id"), citeSchema("SubagentUpdate", "announces the child and MUST be sent before any live"))
	SessionClosed = defineRule("session-closed", Lifecycle, mustFromV2,
		"After the response to `session/close`, an agent sends no request or update for the session.",
		citePage("session-setup#closing-active-sessions"))
	CloseEndsWork = defineRule("close-ends-work", Lifecycle, must,
		"Closing a session ends its turn. In v2, the `idle` state precedes the response.",
		citeV1("session/close", "The agent MUST cancel any ongoing work"),
		citeV2("CloseSessionRequest", "the Agent MUST send the final updates for that work"),
		citeV2("CloseSessionRequest", "The Agent MUST cancel any ongoing work"))

	ToolCallKnown = defineRule("tool-call-known", Lifecycle, must,
		"In v1, `tool_call` precedes `tool_call_update`. In v2, a tool call is announced before `background` lists it.",
		citeV2("BackgroundWork", "The Agent MUST announce each item"), citePage("tool-calls#creating"))
	ToolCallIDUnique = defineRule("tool-call-id-unique", Lifecycle, must,
		"A new tool call does not reuse the ID of another in its session.",
		citeSchema("ToolCallId", "Unique identifier for a tool call within a session"))
	ToolCallStatus = defineRule("tool-call-status", Lifecycle, mustInV2,
		"The status of a tool call does not return to `pending`.",
		citePage("tool-calls#status"))
	TerminalKnown = defineRule("terminal-known", Lifecycle, must,
		"In v1, a terminal ID comes from `terminal/create` and is not used after `terminal/release`. "+
			"In v2, a referenced terminal gets an update before the work ends.",
		citeV1("Terminal", "The terminal MUST be added before calling `terminal/release`"),
		citeV2("Terminal", "Terminal state and output are delivered separately"),
		citeV2("BackgroundWork", "The Agent MUST announce each item"))

	PermissionOptionOffered = defineRule("permission-option-offered", Lifecycle, must,
		"A client selects one of the offered permission options.",
		citePage("tool-calls#requesting-permission"))
	PermissionCancelled = defineRule("permission-cancelled", Lifecycle, mustInV1,
		"After `session/cancel`, a client answers the pending permission requests with `cancelled`.",
		citeSchema("RequestPermissionOutcome/cancelled", "it MUST respond to all pending"),
		citeSchema("session/request_permission", "it MUST respond to this request with the `cancelled` outcome"))
	PermissionWithdrawn = defineRule("permission-withdrawn", Lifecycle, mustInV2,
		"An agent cancels the permission requests of cancelled work with `$/cancel_request`.",
		citeSchema("session/cancel", "It MUST cancel each of them with `$/cancel_request`"),
		citeSchema("session/request_permission", "MUST cancel them with `$/cancel_request`"))
	CancelStopReason = defineRule("cancel-stop-reason", Lifecycle, must,
		"A turn that `session/cancel` interrupts ends with the stop reason `cancelled`, and not with an error.",
		citeV1("StopReason/cancelled", "This stop reason MUST be returned"),
		citeV1("StopReason/cancelled", "Agents MUST catch these exceptions"),
		citeV1("session/cancel", "The Agent MUST then respond to the original"),
		citeV2("session/cancel", "the Agent MUST send that work's pending updates"),
		citeV2("session/cancel", "Agents MUST catch errors caused by aborting"))

	PromptEchoed = defineRule("prompt-echoed", Lifecycle, mustInV2,
		"An agent echoes each prompt as a user message with the `messageId` of its response.",
		citeSchema("PromptResponse.messageId", "Agents MUST echo the message"))
	MessageIDUnique = defineRule("message-id-unique", Lifecycle, mustInV2,
		"Two prompts get the same `messageId` only if they have the same `idempotencyKey`.",
		citeSchema("MessageId", "unique among messages of the same type within a session"))
	WorkStateReported = defineRule("work-state-reported", Lifecycle, mustInV2,
		"An agent reports `running` when work starts, and `idle` when it ends.",
		citeSchema("StateUpdate", "the Agent MUST report `running` when foreground work starts"),
		citeSchema("StateUpdate", "The Agent MUST report `idle` when no foreground activity remains"))
	ReplayComplete = defineRule("replay-complete", Lifecycle, mustInV2,
		"A resume with `replayFrom` gets one `replay_complete` before its response, and any other gets none.",
		citeSchema("ReplayComplete", "The Agent MUST send this exactly once"),
		citeSchema("ReplayComplete", "The Agent MUST NOT send it when"))
	ResumeState = defineRule("resume-state", Lifecycle, mustInV2,
		"A `state_update` follows any replay and precedes the response to `session/resume`.",
		citeSchema("ResumeSessionResponse", "The Agent MUST send a current `state_update`"),
		citeSchema("StateUpdate", "Resume MUST send a current-state snapshot"))
)
