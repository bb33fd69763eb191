# yaml-language-server: $schema=../overlay.schema.json
# What the v1 schemas say only in prose. docs/overlays.md describes the format.

nextVersion: [InitializeRequest.capabilities, InitializeRequest.info]

roles:
  initialize: initialize
  newSession: session/new
  prompt: session/prompt
  update: session/update
  permission: session/request_permission
  cancel: session/cancel
  close: session/close
  cancelRequest: $/cancel_request

methods:
  - {name: session/new, required: true}
  - {name: session/prompt, required: true, cancelled: '{"stopReason": "cancelled"}'}
  - {name: session/update, required: true}
  - {name: session/request_permission, required: true, cancelled: '{"outcome": {"outcome": "cancelled"}}'}
  - {name: elicitation/create, cancelled: '{"action": "cancel"}'}
  - {name: authenticate, condition: "The `methodId` is listed in `authMethods` and is not of type `terminal`."}
  - {name: session/set_mode, condition: "The session reported `modes`."}
  - {name: session/set_config_option, condition: "The session reported `configOptions`."}
  - {name: auth/status_update, condition: "The agent advertised `auth.status`."}
  - {name: quota/status_update, condition: "The agent advertised `quota`.", unstable: true}
  - {name: mcp/message, condition: "The session has an MCP server of type `acp`.", unstable: true}

connection:
  # Most v1 agents end a turn only for session/cancel.
  cancelPromptBySession: true
  clientCancelsPermissions: true

requirements:
  - id: offered-auth-method
    description: "`methodId` is listed in `authMethods` and is not of type `terminal`."
    methods: [authenticate]
    select: methodId
    check: offered
    offers: authMethods
    key: id
    except: [terminal]
    example: '{"methodId": "not-offered"}'
    policy: true

groups:
  - {name: initialize, title: Initialization, methods: [initialize]}
  - {name: auth, title: Authentication, methods: [authenticate, logout, auth/*]}
  - {name: session, title: Sessions, methods: [session/*], types: [SessionId]}
  - {name: prompt, title: Prompts and updates, methods: [session/prompt, session/cancel, session/update]}
  - {name: content, title: Content, types: [ContentBlock]}
  - {name: toolcall, title: Tool calls and permissions, methods: [session/request_permission], types: [ToolCall, ToolCallUpdate]}
  - {name: plan, title: Plans, types: [Plan, PlanUpdate]}
  - {name: config, title: Modes and config options, methods: [session/set_mode, session/set_config_option], types: [SessionConfigOption, SessionModeState]}
  - {name: fs, title: Files, methods: [fs/*]}
  - {name: terminal, title: Terminals, methods: [terminal/*], types: [TerminalId]}
  - {name: elicitation, title: Elicitation, methods: [elicitation/*]}
  - {name: mcp, title: MCP servers, types: [McpServer]}
  - {name: mcp, title: MCP servers, methods: [mcp/*], unstable: true}
  - {name: providers, title: Providers, methods: [providers/*], unstable: true}
  - {name: quota, title: Quota, methods: [quota/*], unstable: true}
  - {name: proxy, title: Proxies, methods: [proxy/*], unstable: true}
  - {name: protocol, title: Errors and cancellation, methods: [$/*], types: [Error, RequestId]}

# In ToolCallUpdate, null means unchanged, so it is no patch.
patches:
  - {type: SessionInfoUpdate, except: [_meta]}
  - {type: CompactionUpdate}
  - {type: SubagentUpdate}
  - {type: SessionMessage}
  - {type: CursorUpdate, except: [anchor], unstable: true}

capabilities:
  - side: agent
    path: agentCapabilities.loadSession
    methods: [session/load]
  - side: agent
    path: agentCapabilities.sessionCapabilities.list
    methods: [session/list]
  - side: agent
    path: agentCapabilities.sessionCapabilities.resume
    methods: [session/resume]
  - side: agent
    path: agentCapabilities.sessionCapabilities.close
    methods: [session/close]
  - side: agent
    path: agentCapabilities.sessionCapabilities.delete
    methods: [session/delete]
  - side: agent
    path: agentCapabilities.sessionCapabilities.title
    methods: [session/set_title]
  - side: agent
    path: agentCapabilities.sessionCapabilities.additionalDirectories
    params:
      - session/new additionalDirectories
      - session/load additionalDirectories
      - session/resume additionalDirectories
      - session/options additionalDirectories
  - side: agent
    path: agentCapabilities.sessionCapabilities.options
    methods: [session/options]
    params: [session/new configOptions, session/load configOptions, session/resume configOptions]
  - side: agent
    path: agentCapabilities.sessionCapabilities.systemPrompt
    params: [session/new systemPrompt, session/load systemPrompt, session/resume systemPrompt]
  - side: agent
    path: agentCapabilities.sessionCapabilities.systemPrompt.mode.override
    name: SessionSystemPromptOverride
    params:
      - session/new systemPrompt.mode/override
      - session/load systemPrompt.mode/override
      - session/resume systemPrompt.mode/override
  - side: agent
    path: agentCapabilities.mcpCapabilities.http
    name: MCPHTTP
    params: [session/new mcpServers/http, session/load mcpServers/http, session/resume mcpServers/http]
  - side: agent
    path: agentCapabilities.mcpCapabilities.sse
    name: MCPSSE
    params: [session/new mcpServers/sse, session/load mcpServers/sse, session/resume mcpServers/sse]
  - side: agent
    path: agentCapabilities.promptCapabilities.image
    params: [session/prompt prompt/image]
  - side: agent
    path: agentCapabilities.promptCapabilities.audio
    params: [session/prompt prompt/audio]
  - side: agent
    path: agentCapabilities.promptCapabilities.embeddedContext
    params: [session/prompt prompt/resource]
  - side: agent
    path: agentCapabilities.auth.status
    methods: [auth/status]
  - side: agent
    path: agentCapabilities.auth.logout
    methods: [logout]

  - side: client
    path: clientCapabilities.fs.readTextFile
    methods: [fs/read_text_file]
  - side: client
    path: clientCapabilities.fs.writeTextFile
    methods: [fs/write_text_file]
  - side: client
    path: clientCapabilities.terminal
    methods: [terminal/create, terminal/output, terminal/wait_for_exit, terminal/kill, terminal/release]
  - side: client
    path: clientCapabilities.elicitation.form
    params: [elicitation/create /form]
  - side: client
    path: clientCapabilities.elicitation.url
    params: [elicitation/create /url, elicitation/complete elicitationId]
  - side: client
    path: clientCapabilities.auth.terminal
    results: [initialize authMethods/terminal]
  - side: client
    path: clientCapabilities.session.configOptions.boolean
    params: [session/update update/config_option_update.configOptions/boolean]
    results:
      - session/new configOptions/boolean
      - session/load configOptions/boolean
      - session/resume configOptions/boolean
      - session/set_config_option configOptions/boolean
      - session/options configOptions/boolean
  - side: client
    path: clientCapabilities.plan
    params: [session/update update/plan_update, session/update update/plan_removed]
  - side: client
    path: clientCapabilities.session.notices
    params: [session/update update/notice]
  - side: client
    path: clientCapabilities.session.compaction
    params: [session/update update/compaction_update, session/update update/compaction_summary_chunk]
  - side: client
    path: clientCapabilities.subagents
    params:
      - session/update update/subagent_update
      - session/update update/session_message
      - session/update update/session_message_chunk
      - session/update update/tool_call.content/session
      - session/update update/tool_call_update.content/session

  - side: agent
    path: agentCapabilities.sessionCapabilities.fork
    methods: [session/fork]
    unstable: true
  - side: agent
    path: agentCapabilities.sessionCapabilities.archive
    methods: [session/archive, session/unarchive]
    params: [session/list archived]
    unstable: true
  - side: agent
    path: agentCapabilities.sessionCapabilities.status
    methods: [session/status]
    unstable: true
  - side: agent
    path: agentCapabilities.sessionCapabilities.options
    params: [session/fork configOptions]
    unstable: true
  - side: agent
    path: agentCapabilities.sessionCapabilities.additionalDirectories
    params: [session/fork additionalDirectories]
    unstable: true
  - side: agent
    path: agentCapabilities.sessionCapabilities.systemPrompt
    params: [session/fork systemPrompt]
    unstable: true
  - side: agent
    path: agentCapabilities.sessionCapabilities.systemPrompt.mode.override
    params: [session/fork systemPrompt.mode/override]
    unstable: true
  - side: agent
    path: agentCapabilities.mcpCapabilities.http
    params: [session/fork mcpServers/http]
    unstable: true
  - side: agent
    path: agentCapabilities.mcpCapabilities.sse
    params: [session/fork mcpServers/sse]
    unstable: true
  - side: agent
    path: agentCapabilities.providers
    methods: [providers/list, providers/set, providers/disable]
    unstable: true
  - side: agent
    path: agentCapabilities.quota
    methods: [quota/status]
    unstable: true
  - side: agent
    path: agentCapabilities.mcpCapabilities.acp
    name: MCPOverACP
    params:
      - session/new mcpServers/acp
      - session/load mcpServers/acp
      - session/resume mcpServers/acp
      - session/fork mcpServers/acp
    unstable: true
  - side: client
    path: clientCapabilities.session.promptSuggestions
    params: [session/update update/prompt_suggestions_update]
    unstable: true
  - side: client
    path: clientCapabilities.session.promptSuggestions.image
    params: [session/update update/prompt_suggestions_update.suggestions.prompt/image]
    unstable: true
  - side: client
    path: clientCapabilities.session.promptSuggestions.audio
    params: [session/update update/prompt_suggestions_update.suggestions.prompt/audio]
    unstable: true
  - side: client
    path: clientCapabilities.session.promptSuggestions.embeddedContext
    params: [session/update update/prompt_suggestions_update.suggestions.prompt/resource]
    unstable: true
  - side: client
    path: clientCapabilities.session.cursors
    params: [session/update update/cursor_update]
    unstable: true
  - side: client
    path: clientCapabilities.session.tokenUsage
    params: [session/update update/token_usage]
    unstable: true

turn:
  - params: initialize
    note: The client offers its newest version, and says what it can do.
  - result: initialize
    note: The agent selects the version, and says what it can do.
  - params: session/new
    note: The client opens a session in a working directory.
  - result: session/new
    note: Every later message about the session carries this `sessionId`.
  - params: session/prompt
    note: The turn begins. This request stays pending until it ends.
  - params: session/update update/agent_message_chunk
    note: The reply streams in chunks.
  - params: session/update update/tool_call.status/pending
    note: The agent announces a tool call.
  - params: session/request_permission
    note: The agent may ask before it runs the tool.
  - result: session/request_permission outcome/selected
    note: The user picks an option. After `session/cancel`, the client answers `cancelled` itself.
  - params: session/update update/tool_call_update.status/completed
    note: The tool call ends. A member that is absent or null stays as it was.
  - result: session/prompt stopReason/end_turn
    note: The response ends the turn. It follows all of the turn's updates.

replacements:
  - elements: [tool_call/cancel, ToolCallCapabilities]
    by: [session/cancel]
    note: A v1 client cannot cancel one tool call. It cancels the whole turn.
  - elements: [terminal/cancel, TerminalCapabilities]
    by: [terminal/kill, session/cancel]
    note: The client owns the terminals, so it is the agent that kills a command. The client can cancel the turn.
  - elements: [TerminalUpdate, TerminalOutput, TerminalOutputChunk]
    by: [terminal/create, terminal/output]
    note: The client runs the command and holds its output, which the agent requests.
  - elements: [session/rewind, SessionRewound]
    by: [session/new]
    note: A v1 client cannot remove history from a session. It starts another session.
  - elements: [UserMessage, AgentMessage, AgentThought]
    by: [ContentChunk]
    note: A v1 message is only appended to, in chunks. It cannot be replaced.
  - elements: [ToolCallContentChunk]
    by: [ToolCallUpdate]
    note: Each update replaces the whole `content` of the tool call.
  - elements: [ReplayFrom, ReplayComplete]
    by: [session/load]
    note: A load replays the whole history, and its response marks the end of the replay.
  - elements: [DiffChange, DiffPatch]
    by: [Diff]
    note: A v1 diff holds the old and the new text of one file.
  - elements: [Command]
    by: [AvailableCommand]
    note: Every available command is a slash command, so it is no variant.
  - elements: [RequestPermissionSubject]
    by: [session/request_permission]
    note: The subject of a permission request is always its `toolCall`.

constructors:
  - name: TextBlock
    doc: returns a block of text.
    type: ContentBlock
    value: '{"type": "text", "text": "$text"}'
  - name: ImageBlock
    doc: returns an image, whose data is base64.
    type: ContentBlock
    value: '{"type": "image", "mimeType": "$mimeType", "data": "$data"}'
  - name: LinkBlock
    doc: returns a link to a resource.
    type: ContentBlock
    value: '{"type": "resource_link", "name": "$name", "uri": "$uri"}'
  - name: ToolText
    doc: returns text as the content of a tool call.
    type: ToolCallContent
    value: '{"type": "content", "content": {"type": "text", "text": "$text"}}'
  - name: AgentText
    doc: returns an update that appends text to the agent's reply.
    type: SessionUpdate
    value: '{"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "$text"}}'
  - name: ThoughtText
    doc: returns an update that appends text to the agent's reasoning.
    type: SessionUpdate
    value: '{"sessionUpdate": "agent_thought_chunk", "content": {"type": "text", "text": "$text"}}'
  - name: UserText
    doc: returns an update that appends text to a user's message.
    type: SessionUpdate
    value: '{"sessionUpdate": "user_message_chunk", "content": {"type": "text", "text": "$text"}}'
  - name: NewPlanEntry
    doc: returns a step of a plan, with medium priority.
    type: PlanEntry
    value: '{"content": "$content", "status": "$status", "priority": "medium"}'
    byValue: true
  - name: NewPlanUpdate
    doc: returns an update that replaces the plan.
    type: SessionUpdate
    value: '{"sessionUpdate": "plan", "entries": "$entries"}'
  - name: NewUsageUpdate
    doc: returns an update that reports the used and total tokens of the context window.
    type: SessionUpdate
    value: '{"sessionUpdate": "usage_update", "used": "$used", "size": "$size"}'
  - name: NewSelectOption
    doc: returns a config option that has one of several values.
    type: SessionConfigOption
    value: '{"type": "select", "id": "$id", "name": "$name", "currentValue": "$current", "options": "$values"}'
    byValue: true
  - name: NewSelectValue
    doc: returns one value of a select option.
    type: SessionConfigSelectOption
    value: '{"value": "$value", "name": "$name"}'
    byValue: true
  - name: PermissionSelected
    doc: returns the answer that picks an option.
    type: RequestPermissionResponse
    value: '{"outcome": {"outcome": "selected", "optionId": "$option"}}'
  - name: PermissionCancelled
    doc: returns the answer that picks no option.
    type: RequestPermissionResponse
    value: '{"outcome": {"outcome": "cancelled"}}'

names:
  ElicitationFormMode/*: Scope
  ElicitationUrlMode/*: Scope
  CreateElicitationRequest/unrecognized/*: Scope
  EmbeddedResourceResource/TextResourceContents: EmbeddedResourceText
  EmbeddedResourceResource/BlobResourceContents: EmbeddedResourceBlob
