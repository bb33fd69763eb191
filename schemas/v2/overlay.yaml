# yaml-language-server: $schema=../overlay.schema.json
# What the v2 schemas say only in prose. docs/overlays.md describes the format.

preview: true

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
  - {name: session/update, required: true}
  - {name: session/request_permission, required: true, cancelled: '{"outcome": {"outcome": "cancelled"}}'}
  - {name: elicitation/create, cancelled: '{"action": "cancel"}'}
  - {name: auth/login, condition: "The `methodId` is listed in `authMethods` and is not of type `terminal`."}
  - {name: auth/logout, condition: "The agent listed at least one of `authMethods`."}
  - {name: session/set_config_option, condition: "The session reported `configOptions`."}
  - {name: tool_call/cancel, condition: "The tool call currently has `capabilities.cancel`."}
  - {name: terminal/cancel, condition: "The terminal currently has `capabilities.cancel`."}
  - {name: auth/status_update, condition: "The agent advertised `auth.status`."}
  - {name: quota/status_update, condition: "The agent advertised `quota`.", unstable: true}
  - {name: session/rewind, condition: "The cursor currently has `capabilities.rewind`.", unstable: true}
  - {name: mcp/message, condition: "The session has an MCP server of type `acp`.", unstable: true}

connection:
  rejectNullID: true
  rejectLateInitialize: true
  rejectOlderVersion: true

requirements:
  - id: absolute-cwd
    description: "`cwd` is an absolute path."
    methods: [session/new, session/resume, session/fork, session/list]
    select: cwd
    check: absolutePath
    example: '{"cwd": "relative/path"}'
    unstable: true
  - id: absolute-options-cwd
    description: "`cwd` is an absolute path."
    methods: [session/options]
    select: cwd
    check: absolutePath
    policy: true
    example: '{"cwd": "relative/path"}'
  - id: absolute-additional-directory
    description: "Each of `additionalDirectories` is an absolute path."
    methods: [session/new, session/resume, session/fork, session/options]
    select: additionalDirectories
    check: absolutePath
    policy: true
    example: '{"additionalDirectories": ["relative/path"]}'
    unstable: true
  - id: recognized-mcp-transport
    description: "Each MCP server has a transport that the agent supports."
    methods: [session/new, session/resume, session/fork]
    select: mcpServers
    check: recognized
    example: '{"mcpServers": [{"type": "unrecognized", "name": "tools"}]}'
    unstable: true
  - id: absolute-mcp-command
    description: "The `command` of each MCP server is an absolute path."
    methods: [session/new, session/resume, session/fork]
    select: mcpServers/stdio.command
    check: absolutePath
    example: '{"mcpServers": [{"type": "stdio", "name": "tools", "command": "relative-command"}]}'
    unstable: true
  - id: unique-mcp-server-name
    description: "No two MCP servers have the same `name`."
    methods: [session/new, session/resume, session/fork]
    select: mcpServers
    check: unique
    key: name
    example: '{"mcpServers": [{"type": "stdio", "name": "tools", "command": "/nonexistent/server"}, {"type": "stdio", "name": "tools", "command": "/nonexistent/server"}]}'
    unstable: true
  - id: unique-config-id
    description: "No two of `configOptions` have the same `configId`."
    methods: [session/new, session/resume, session/fork]
    select: configOptions
    check: unique
    key: configId
    example: '{"configOptions": [{"configId": "mode", "type": "id", "value": "a"}, {"configId": "mode", "type": "id", "value": "a"}]}'
    unstable: true
  - id: recognized-initial-config-type
    description: "Each of `configOptions` has a value `type` that the agent supports."
    methods: [session/new, session/resume, session/fork]
    select: configOptions
    check: recognized
    example: '{"configOptions": [{"configId": "mode", "type": "unrecognized", "value": 1}]}'
    unstable: true
  - id: recognized-config-type
    description: "The value has a `type` that the agent supports."
    methods: [session/set_config_option]
    check: recognized
    example: '{"type": "unrecognized", "value": 1}'
  - id: recognized-replay-cursor
    description: "`replayFrom` has a type that the agent supports."
    methods: [session/resume]
    select: replayFrom
    check: recognized
    example: '{"replayFrom": {"type": "unrecognized"}}'
  - id: recognized-archive-filter
    description: "`archived` has a value that the agent supports."
    methods: [session/list]
    select: archived
    check: recognized
    example: '{"archived": "unrecognized"}'
    unstable: true
  - id: recognized-prompt-block
    description: "Each block of `prompt` has a type that the agent supports."
    methods: [session/prompt]
    select: prompt
    check: recognized
    example: '{"prompt": [{"type": "text", "text": "Hello"}, {"type": "unrecognized"}]}'
  - id: idempotency-key-length
    description: "`idempotencyKey` has 1 to 255 characters."
    methods: [session/prompt]
    select: idempotencyKey
    check: schema
    example: '{"idempotencyKey": ""}'
  - id: non-empty-title
    description: "`title` is not empty."
    methods: [session/set_title]
    select: title
    check: nonEmpty
    example: '{"title": ""}'
  - id: offered-auth-method
    description: "`methodId` is listed in `authMethods` and is not of type `terminal`."
    methods: [auth/login]
    select: methodId
    check: offered
    offers: authMethods
    key: methodId
    except: [terminal]
    example: '{"methodId": "not-offered"}'
    policy: true

groups:
  - {name: initialize, title: Initialization, methods: [initialize]}
  - {name: auth, title: Authentication, methods: [auth/*]}
  - {name: session, title: Sessions, methods: [session/*], types: [SessionId]}
  - {name: prompt, title: Prompts and updates, methods: [session/prompt, session/cancel, session/update]}
  - {name: content, title: Content, types: [ContentBlock]}
  - {name: toolcall, title: Tool calls and permissions, methods: [session/request_permission, tool_call/*], types: [ToolCallUpdate]}
  - {name: plan, title: Plans, types: [PlanUpdate]}
  - {name: config, title: Config options, methods: [session/set_config_option], types: [SessionConfigOption]}
  - {name: terminal, title: Terminals, methods: [terminal/*], types: [TerminalId, TerminalUpdate]}
  - {name: elicitation, title: Elicitation, methods: [elicitation/*]}
  - {name: mcp, title: MCP servers, types: [McpServer]}
  - {name: mcp, title: MCP servers, methods: [mcp/*], unstable: true}
  - {name: providers, title: Providers, methods: [providers/*], unstable: true}
  - {name: quota, title: Quota, methods: [quota/*], unstable: true}
  - {name: proxy, title: Proxies, methods: [proxy/*], unstable: true}
  - {name: protocol, title: Errors and cancellation, methods: [$/*], types: [Error, RequestId]}

# The x-state upserts imply these, but drafts from before that keyword do not.
patches:
  - {type: UserMessage}
  - {type: AgentMessage}
  - {type: AgentThought}
  - {type: SessionMessage}
  - {type: ToolCallUpdate}
  - {type: TerminalUpdate}
  - {type: SessionInfoUpdate}
  - {type: UsageUpdate}
  - {type: CompactionUpdate}
  - {type: SubagentUpdate}
  - {type: CursorUpdate, except: [anchor], unstable: true}

initial:
  ToolCallUpdate.kind: '"other"'
  ToolCallUpdate.status: '"pending"'
  CompactionUpdate.status: '"in_progress"'
  StateUpdate: '{"state": "idle"}'

anchors:
  - {target: cursor, member: anchor, position: position, before: before, after: after}

capabilities:
  - side: agent
    path: capabilities.session
    methods: [session/new, session/prompt, session/cancel, session/list, session/resume, session/close]
  - side: agent
    path: capabilities.session.delete
    methods: [session/delete]
  - side: agent
    path: capabilities.session.title
    methods: [session/set_title]
  - side: agent
    path: capabilities.session.additionalDirectories
    params: [session/new additionalDirectories, session/resume additionalDirectories, session/options additionalDirectories]
  - side: agent
    path: capabilities.session.options
    methods: [session/options]
    params: [session/new configOptions, session/resume configOptions]
  - side: agent
    path: capabilities.session.systemPrompt
    params: [session/new systemPrompt, session/resume systemPrompt]
  - side: agent
    path: capabilities.session.systemPrompt.mode.override
    name: SessionSystemPromptOverride
    params: [session/new systemPrompt.mode/override, session/resume systemPrompt.mode/override]
  - side: agent
    path: capabilities.session.mcp.stdio
    name: MCPStdio
    params: [session/new mcpServers/stdio, session/resume mcpServers/stdio]
  - side: agent
    path: capabilities.session.mcp.http
    name: MCPHTTP
    params: [session/new mcpServers/http, session/resume mcpServers/http]
  - side: agent
    path: capabilities.session.prompt.image
    name: PromptImage
    params: [session/prompt prompt/image]
  - side: agent
    path: capabilities.session.prompt.audio
    name: PromptAudio
    params: [session/prompt prompt/audio]
  - side: agent
    path: capabilities.session.prompt.embeddedContext
    name: PromptEmbeddedContext
    params: [session/prompt prompt/resource]
  - side: agent
    path: capabilities.auth.status
    methods: [auth/status]

  - side: client
    path: capabilities.elicitation.form
    params: [elicitation/create /form]
  - side: client
    path: capabilities.elicitation.url
    params: [elicitation/create /url, elicitation/complete elicitationId]
  - side: client
    path: capabilities.auth.terminal
    results: [initialize authMethods/terminal]

  - side: agent
    path: capabilities.session.fork
    methods: [session/fork]
    unstable: true
  - side: agent
    path: capabilities.session.archive
    methods: [session/archive, session/unarchive]
    params: [session/list archived]
    unstable: true
  - side: agent
    path: capabilities.session.status
    methods: [session/status]
    unstable: true
  - side: agent
    path: capabilities.session.options
    params: [session/fork configOptions]
    unstable: true
  - side: agent
    path: capabilities.session.additionalDirectories
    params: [session/fork additionalDirectories]
    unstable: true
  - side: agent
    path: capabilities.session.systemPrompt
    params: [session/fork systemPrompt]
    unstable: true
  - side: agent
    path: capabilities.session.systemPrompt.mode.override
    params: [session/fork systemPrompt.mode/override]
    unstable: true
  - side: agent
    path: capabilities.session.mcp.stdio
    params: [session/fork mcpServers/stdio]
    unstable: true
  - side: agent
    path: capabilities.session.mcp.http
    params: [session/fork mcpServers/http]
    unstable: true
  - side: agent
    path: capabilities.providers
    methods: [providers/list, providers/set, providers/disable]
    unstable: true
  - side: agent
    path: capabilities.quota
    methods: [quota/status]
    unstable: true
  - side: agent
    path: capabilities.session.mcp.acp
    name: MCPOverACP
    params: [session/new mcpServers/acp, session/resume mcpServers/acp, session/fork mcpServers/acp]
    unstable: true
  - side: agent
    path: capabilities.session.prompt.skill
    name: PromptSkill
    params: [session/prompt prompt/skill]
    unstable: true
  - side: agent
    path: capabilities.session.prompt.skill.inline
    name: PromptSkillInline
    unstable: true
  - side: client
    path: capabilities.session.promptSuggestions
    params: [session/update update/prompt_suggestions_update]
    unstable: true
  - side: client
    path: capabilities.session.promptSuggestions.image
    params: [session/update update/prompt_suggestions_update.suggestions.prompt/image]
    unstable: true
  - side: client
    path: capabilities.session.promptSuggestions.audio
    params: [session/update update/prompt_suggestions_update.suggestions.prompt/audio]
    unstable: true
  - side: client
    path: capabilities.session.promptSuggestions.embeddedContext
    params: [session/update update/prompt_suggestions_update.suggestions.prompt/resource]
    unstable: true
  - side: client
    path: capabilities.session.commands.skill
    params: [session/update update/available_commands_update.availableCommands/skill]
    results:
      - session/new availableCommands/skill
      - session/resume availableCommands/skill
      - session/fork availableCommands/skill
      - session/options availableCommands/skill
    unstable: true
  - side: client
    path: capabilities.session.rewind
    params: [session/update update/session_rewound, session/update update/cursor_update.capabilities.rewind]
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
    note: The client submits a message. It may do so while the agent works.
  - result: session/prompt
    note: The message is now in the conversation. This response may arrive before or after any update below.
  - params: session/update update/user_message
    note: The agent echoes the message under the `messageId` that it returned.
  - params: session/update update/state_update/running
    note: Foreground work begins.
  - params: session/update update/agent_message_chunk
    note: The reply streams in chunks.
  - params: session/update update/tool_call_update.status/pending
    note: The first update with a new `toolCallId` creates the tool call.
  - params: session/request_permission
    note: The agent may ask before it runs the tool.
  - result: session/request_permission outcome/selected
    note: The user picks an option. Any other outcome is no approval.
  - params: session/update update/tool_call_update.status/completed
    note: The tool call ends. An absent member stays as it was, and null clears it.
  - params: session/update update/state_update/idle/end_turn
    note: The idle state ends the work. It follows all of that work's updates.

replacements:
  - elements: [fs/read_text_file, fs/write_text_file, FileSystemCapabilities]
    by: [McpServer, Diff]
    note: >-
      A v2 client has no file system methods. The agent uses its own file access, and reports
      each change as a `Diff`. A client can offer its files as the tools of an MCP server.
  - elements: [terminal/create, terminal/output, terminal/wait_for_exit, terminal/release]
    by: [TerminalUpdate, TerminalOutputChunk]
    note: >-
      A v2 client does not run commands. The agent runs them in its own terminals, and reports
      their output and exit status in `session/update`.
  - elements: [terminal/kill]
    by: [terminal/cancel]
    note: The agent owns the terminals, so it is the client that requests a cancellation.
  - elements: [StopReason]
    by: [IdleStateUpdate]
    note: A turn ends with an `idle` state update, whose `stopReason` selects one of its variants.
  - elements: [Plan]
    by: [PlanUpdate, PlanItems]
    note: Every plan has a `planId`, and is sent in a `plan_update`.
  - elements: [SessionMode, SessionModeId, SessionModeState, CurrentModeUpdate]
    by: [SessionConfigOption, ConfigOptionUpdate, session/set_config_option]
    note: Modes are the values of a config option whose `category` is `mode`.
  - elements: [McpServerSse]
    by: [McpServerHttp]
    note: The SSE transport is removed.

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
    value: '{"sessionUpdate": "agent_message_chunk", "messageId": "$id", "content": {"type": "text", "text": "$text"}}'
  - name: ThoughtText
    doc: returns an update that appends text to the agent's reasoning.
    type: SessionUpdate
    value: '{"sessionUpdate": "agent_thought_chunk", "messageId": "$id", "content": {"type": "text", "text": "$text"}}'
  - name: UserText
    doc: returns an update that appends text to a user's message.
    type: SessionUpdate
    value: '{"sessionUpdate": "user_message_chunk", "messageId": "$id", "content": {"type": "text", "text": "$text"}}'
  - name: Running
    doc: returns the update that starts foreground work.
    type: SessionUpdate
    value: '{"sessionUpdate": "state_update", "state": "running"}'
  - name: EndTurn
    doc: returns the update that ends foreground work in success.
    type: SessionUpdate
    value: '{"sessionUpdate": "state_update", "state": "idle", "stopReason": "end_turn"}'
  - name: NewPlanEntry
    doc: returns a step of a plan, with medium priority.
    type: PlanEntry
    value: '{"content": "$content", "status": "$status", "priority": "medium"}'
    byValue: true
  - name: NewPlanUpdate
    doc: returns an update that replaces the plan with an id.
    type: SessionUpdate
    value: '{"sessionUpdate": "plan_update", "plan": {"type": "items", "planId": "$id", "entries": "$entries"}}'
  - name: NewUsageUpdate
    doc: returns an update that reports the used and total tokens of the context window.
    type: SessionUpdate
    value: '{"sessionUpdate": "usage_update", "used": "$used", "size": "$size"}'
  - name: NewSelectOption
    doc: returns a config option that has one of several values.
    type: SessionConfigOption
    value: '{"type": "select", "configId": "$id", "name": "$name", "currentValue": "$current", "options": "$values"}'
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
