package acprules

// The rules for the content of a single message.
var (
	Framing = defineRule("framing", Schema, must,
		"Each line on the connection, and so on an agent's stdout, is one JSON value in UTF-8.",
		citePage("transports#stdio"))
	Envelope = defineRule("envelope", Schema, must,
		"Each message is a JSON-RPC 2.0 request, notification or response, with a valid `id`.",
		citeJSONRPC("request_object"), citeJSONRPC("response_object"),
		citeSchema("Error.code", "This MUST be an integer"),
		citeV2("RequestId", "A sender MUST NOT use `null` as a request ID"))
	MethodDefined = defineRule("method-defined", Schema, must,
		"A method is one that its receiver handles, a draft, or an extension that starts with `_`.",
		citePage("extensibility"))
	PayloadValid = defineRule("payload-valid", Schema, must,
		"Params and results match the schema of their method.",
		citePage("schema"),
		citeV2("NewSessionResponse.configOptions", "Senders MUST use an array, not `null`"),
		citeV2("Diff.changes", "Agents MUST include at least one entry"),
		citeV2("PromptRequest.prompt", "Clients MUST NOT send an empty array"))
	PathAbsolute = defineRule("path-absolute", Value, must,
		"Each file path and working directory is absolute.",
		citeV1("Diff.path", "The absolute file path"), citeV2("AbsolutePath", "An absolute filesystem path"),
		citeSchema("SessionInfo.additionalDirectories", "Each path MUST be absolute"),
		citeSchema("NewSessionRequest.additionalDirectories", "Each path MUST be absolute"),
		citeSchema("ResumeSessionRequest.additionalDirectories", "Each path MUST be absolute"),
		citeSchema("PlanMarkdown.path", "A supplied path MUST be absolute"),
		citeV2("NewSessionRequest.cwd", "The Client MUST send an absolute path"),
		citeV2("McpServerStdio.command", "The Client MUST supply an absolute path"))
	LineOneBased = defineRule("line-one-based", Value, must,
		"Line numbers start at 1.",
		citeSchema("ToolCallLocation.line", "1-based line number"), citeV1("ReadTextFileRequest.line", "(1-based)"))
	Base64Valid = defineRule("base64-valid", Value, must,
		"Binary data is valid base64.",
		citeSchema("ImageContent.data", "Base64-encoded"), citeSchema("BlobResourceContents.blob", "Base64-encoded"),
		citeV2("TerminalOutputChunk.data", "base64-encoded"))
	ItemIDUnique = defineRule("item-id-unique", Value, must,
		"The items of a list of options, option values, modes, authentication methods or sessions have distinct IDs. "+
			"In v2, so do the names of commands and of MCP servers.",
		citeV1("PermissionOption.optionId", "Unique identifier"), citeV1("SessionConfigOption.id", "Unique identifier"),
		citeV2("PermissionOption.optionId", "MUST be unique within the request"),
		citeV2("SessionConfigOption.configId", "MUST be unique within `configOptions`"),
		citeV2("SessionConfigSelectGroup.groupId", "MUST be unique within the option"),
		citeV2("SessionConfigSelect.options", "each `value` MUST be unique within the option"),
		citeV2("Command.name", "MUST be unique within the command list"),
		citeV2("McpServerHttp.name", "The Client MUST give each server in `mcpServers` a unique `name`"))
	ConfigValueListed = defineRule("config-value-listed", Value, mustInV2,
		"The `currentValue` of a select option is one of its values.",
		citeSchema("SessionConfigSelect.currentValue", "MUST be one of the `value`s in `options`"))
	CommandName = defineRule("command-name", Value, mustInV2,
		"The name of a command has no white space.",
		citeSchema("Command.name", "MUST NOT contain whitespace"))
	PatchPaths = defineRule("patch-paths", Value, mustInV2,
		"The paths in a Git patch are absolute, without the prefixes `a/` and `b/`.",
		citeSchema("DiffPatchFormat/git_patch", "every path MUST be absolute"))

	CapabilityAdvertised = defineRule("capability-advertised", Capability, must,
		"A message uses no method, member or variant that depends on a capability which was not advertised.",
		citePage("initialization#client-capabilities"),
		citeSchema("AuthMethodTerminal", "Agents MUST advertise this method only when"),
		citeSchema("AuthStatusRequest", "Clients MUST NOT call this method unless"),
		citeSchema("NewSessionRequest.systemPrompt", "Clients MUST only send this when"),
		citeSchema("NewSessionRequest.configOptions", "Clients MUST NOT send `configOptions` unless"),
		citeV1("Notice", "Agents MUST only send notices when"),
		citeV1("SessionUpdate/plan_update", "Agents MUST NOT send this update unless"),
		citeV1("SessionUpdate/compaction_update", "Agents MUST only send this update when"),
		citeV1("SessionUpdate/subagent_update", "Agents MUST only send this update when"),
		citeV2("auth/status_update", "MUST NOT send `auth/status_update`"))

	StopReasonPresent = defineRule("stop-reason-present", Recommendation, shouldInV2,
		"The `idle` state that ends work has a `stopReason`, and the reason `error` has an `error`.",
		citeSchema("IdleStateUpdate", "Agents SHOULD include a `stopReason`"),
		citeSchema("ErrorStopReason.error", "Agents SHOULD include it"))
)
