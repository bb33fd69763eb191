package acprules

// The rules for the effect of a valid request.
var (
	RequestAnswered = defineRule("request-answered", Response, must,
		"Each request gets a response, and the connection stays open.",
		citeJSONRPC("response_object"))
	RequestAccepted = defineRule("request-accepted", Response, must,
		"A valid request succeeds if it needs only the baseline and advertised capabilities.",
		citePage("initialization#agent-capabilities"),
		citeV1("SessionCapabilities", "all Agents **MUST** support `session/new`"),
		citeSchema("PromptRequest.prompt", "the Agent MUST support `text` and `resource_link`"),
		citeSchema("SystemPrompt.content", "MUST accept `text` content blocks"),
		citeSchema("NewSessionRequest.configOptions", "It MUST ignore an entry if the `configId` is unknown"),
		citeV2("SetSessionConfigOptionRequest", "The Agent MUST support this method when"))
	UnknownMemberIgnored = defineRule("unknown-member-ignored", Response, must,
		"A receiver ignores unknown members and `_meta` keys, which the schema allows.",
		citePage("extensibility"))
	AuthStatusAvailable = defineRule("auth-status-available", Response, must,
		"`auth/status` does not fail with -32000.",
		citeSchema("AuthStatusRequest", "MUST NOT reject it with `-32000`"))
	PromptAcknowledged = defineRule("prompt-acknowledged", Response, mustInV2,
		"The response to a prompt that was inserted does not wait for the end of the work.",
		citeSchema("session/prompt", "without waiting for processing to finish"))
	PromptDuringWork = defineRule("prompt-during-work", Response, mustInV2,
		"A prompt is not rejected because it arrives during work.",
		citePage("prompt-lifecycle"))
	PromptIdempotent = defineRule("prompt-idempotent", Response, mustInV2,
		"A prompt that repeats an `idempotencyKey` gets the original `messageId`.",
		citeSchema("PromptRequest.idempotencyKey", "MUST support the key"))
	PermissionEnforced = defineRule("permission-enforced", Response, must,
		"An agent does not perform an operation whose permission request was rejected.",
		citeV2("PermissionOptionKind", "the Agent MUST NOT perform the requested operation"),
		citePage("tool-calls#requesting-permission"))
	ReplayHistory = defineRule("replay-history", Response, must,
		"`session/load` replays the conversation before its response. A v2 replay keeps the IDs of user messages.",
		citeV2("PromptResponse.messageId", "the message keeps this identifier"),
		citeV2("ResumeSessionRequest.replayFrom", "the Agent MUST replay all retained conversation history"),
		citePage("session-setup#loading-sessions"))
	ResumeWithoutReplay = defineRule("resume-without-replay", Response, must,
		"`session/resume` without `replayFrom` replays no messages.",
		citeV1("ResumeSessionRequest", "without returning previous messages"),
		citeV2("ResumeSessionRequest.replayFrom", "the Agent MUST NOT replay previous conversation history"))
	ConfigApplied = defineRule("config-applied", Response, must,
		"The result of `session/set_config_option` has the option with its new value.",
		citeSchema("SetSessionConfigOptionResponse.configOptions", "The full set of configuration options and their current values"))
	ListFiltered = defineRule("list-filtered", Response, must,
		"`session/list` returns no session of another `cwd` than the requested one, and no deleted session.",
		citePage("session-list"), citePage("session-delete"))
	UnknownSessionRemoval = defineRule("unknown-session-removal", Response, should,
		"Deleting an unknown session succeeds. In v2, so does closing one.",
		citePage("error#unknown-sessions"),
		citeV2("CloseSessionRequest", "Closing a session that does not exist or is not active SHOULD succeed"))
)

const (
	parseError       = -32700
	invalidRequest   = -32600
	methodNotFound   = -32601
	invalidParams    = -32602
	resourceNotFound = -32002
)

// The rules for the error that an invalid request must get. Where ErrorCode is 0,
// any error conforms.
var (
	RejectInvalidJSON = defineRejection("reject-invalid-json", parseError, must,
		"A line that is not JSON gets -32700, with a null `id`.",
		citeJSONRPC("error_object"))
	RejectInvalidEnvelope = defineRejection("reject-invalid-envelope", invalidRequest, must,
		"A JSON value that is no request object gets -32600. In v2, so do a batch and a request with a null `id`.",
		citeJSONRPC("error_object"), citeV2("RequestId", "the receiver MUST respond with `-32600`"))
	RejectBeforeInitialize = defineRejection("reject-before-initialize", invalidRequest, mustFromV2,
		"A request before `initialize` gets -32600.",
		citePage("error#requests-before-initialization"))
	RejectLateInitialize = defineRejection("reject-late-initialize", invalidRequest, mustInV2,
		"An `initialize` after another request gets -32600.",
		citePage("error#requests-before-initialization"))
	RejectUnknownMethod = defineRejection("reject-unknown-method", methodNotFound, mustFromV2,
		"An unknown method gets -32601, and so does one whose capability was not advertised.",
		citePage("error#unknown-methods"))
	RejectInvalidParams = defineRejection("reject-invalid-params", invalidParams, mustFromV2,
		"Params that do not decode, and an invalid cursor, get -32602.",
		citePage("error#invalid-parameters"))
	RejectUnsupportedVariant = defineRejection("reject-unsupported-variant", invalidParams, mustFromV2,
		"A content block, MCP transport, value type or replay cursor that the agent does not support gets -32602.",
		citeV2("ContentBlock/unrecognized", "Agents MUST reject a `session/prompt` request"),
		citeV2("McpServer/unrecognized", "Agents MUST reject a request with a transport they do not support"),
		citeV2("ResumeSessionRequest.replayFrom", "Agents MUST reject unsupported cursor types"),
		citeV2("InitialSessionConfigOption", "if it does not support the value `type`"),
		citePage("error#invalid-parameters"))
	RejectRelativePath = defineRejection("reject-relative-path", invalidParams, mustInV2,
		"A relative `cwd` or MCP `command` gets -32602.",
		citeSchema("NewSessionRequest.cwd", "If `cwd` is relative, the Agent MUST reject"),
		citeSchema("ResumeSessionRequest.cwd", "The Agent MUST reject a relative path"),
		citeSchema("ListSessionsRequest.cwd", "The Agent MUST reject a relative path"),
		citeSchema("McpServerStdio.command", "If `command` is relative, the Agent MUST reject"))
	RejectDuplicateServer = defineRejection("reject-duplicate-server", invalidParams, mustInV2,
		"Two MCP servers with the same name get -32602.",
		citeSchema("McpServerHttp.name", "The Agent MUST reject duplicate names"))
	RejectInitialConfig = defineRejection("reject-initial-config", invalidParams, must,
		"Initial `configOptions` with a malformed entry or a repeated `configId` get -32602.",
		citeSchema("NewSessionRequest.configOptions", "The Agent MUST reject the request with `-32602`"),
		citeSchema("ResumeSessionRequest.configOptions", "The Agent MUST reject the request with `-32602`"))
	RejectConfigValue = defineRejection("reject-config-value", invalidParams, mustFromV2,
		"An unknown config option, option value or mode gets -32602, and the configuration is unchanged.",
		citeV2("SetSessionConfigOptionRequest", "the Agent MUST return `-32602`"), citePage("error#invalid-parameters"))
	RejectSystemPrompt = defineRejection("reject-system-prompt", 0, must,
		"A system prompt with an unsupported mode or content block gets an error.",
		citeSchema("SystemPrompt", "MUST return an error instead of creating"),
		citeSchema("SystemPrompt.mode", "Agents MUST return an error for a mode they do not support"),
		citeSchema("SystemPrompt.content", "Agents MUST return an error for content blocks they do not support"))
	RejectIdempotencyKey = defineRejection("reject-idempotency-key", invalidParams, mustInV2,
		"An `idempotencyKey` that is not a string of 1 to 255 characters gets -32602.",
		citeSchema("PromptRequest.idempotencyKey", "Agents MUST reject any other value"))
	RejectEmptyTitle = defineRejection("reject-empty-title", invalidParams, mustFromV2,
		"An empty title gets -32602.",
		citeSchema("SetSessionTitleRequest.title", "empty after normalization"))
	RejectUnknownTarget = defineRejection("reject-unknown-target", invalidParams, mustInV2,
		"Cancelling an unknown tool call or terminal gets -32602, if the method is implemented.",
		citeSchema("CancelToolCallRequest", "MUST respond with `-32602`"),
		citeSchema("CancelTerminalRequest", "MUST respond with `-32602`"))
	RejectUnknownSession = defineRejection("reject-unknown-session", resourceNotFound, mustFromV2,
		"A request for an unknown or closed session gets -32002, with `data.sessionId`.",
		citePage("error#unknown-sessions"), citeV2("SetSessionTitleRequest", "the Agent MUST respond with `-32002`"))
	RejectOptionsSession = defineRejection("reject-options-session", resourceNotFound, must,
		"`session/options` for an unknown session gets -32002.",
		citeSchema("SessionOptionsRequest.sessionId", "the Agent MUST respond with `-32002`"))
)
