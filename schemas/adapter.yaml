# yaml-language-server: $schema=adapter.schema.json
# How v1 and v2 differ. Methods, members, variants and enum values of the same name
# need no rule. docs/adapter.md describes the format.

losses:
  - {code: no-rule, doc: "A schema has gained a member, variant or method that no rule covers."}
  - {code: unsupported, doc: "The other version has no such member, variant or value."}
  - {code: invalid-value, doc: "A value breaks a constraint of the receiver's schema."}
  - {code: invalid-message, doc: "A notification, or a part of a message, did not decode."}
  - {code: method-unavailable, doc: "The other version has no such method."}
  - {code: capability-dropped, doc: "A capability has no counterpart, and is not advertised."}
  - {code: not-advertised, doc: "The receiver did not advertise the capability that this needs."}
  - {code: value-approximated, doc: "A value was replaced by the nearest one that the receiver knows."}
  - {code: clear-dropped, doc: "A null cleared a value in v2, which v1 cannot express."}
  - {code: placeholder, doc: "A content block that v1 lacks is shown as a short text."}
  - {code: diff-as-patch, doc: "Old and new text became a patch. If they were snippets, its line numbers are not the file's."}
  - {code: diff-as-text, doc: "A file change has no hunk to convert to a v1 diff, so it is shown as text."}
  - {code: terminal-as-text, doc: "A terminal is shown as text, without control sequences."}
  - {code: terminal-truncated, doc: "Only the end of a terminal's output is shown."}
  - {code: message-replaced, doc: "A message was rewritten or cleared. v1 cannot retract, so the new content is a new message."}
  - {code: message-split, doc: "Chunks of two messages interleave, so a v1 client may show one of them in parts."}
  - {code: meta-dropped, doc: "Some `_meta` has no counterpart in the other version."}
  - {code: plan-simplified, doc: "The client shows one plan of items, so another plan was replaced or left out."}
  - {code: state-dropped, doc: "v1 cannot report background work, or an unknown foreground state outside a child session."}
  - {code: stop-reason-unknown, doc: "A turn ended with no stop reason that v1 knows, and is reported as `end_turn`."}
  - {code: status-regressed, doc: "A tool call went back to `pending`, which v2 forbids."}
  - {code: permission-dismissed, doc: "A dismissed or unknown permission outcome became a rejection, or `cancelled` if there is none to select."}
  - {code: elicitation-cancelled, doc: "A response that v1 cannot express became `cancel`."}
  - {code: cancel-timed-out, doc: "The agent did not confirm a cancellation in time, and the turn was ended without it."}
  - {code: echo-missing, doc: "The agent became idle without echoing the prompt, and the turn was ended after `CancelWait`."}
  - {code: replay-unavailable, doc: "Neither the agent nor the journal can replay the whole session."}
  - {code: mcp-server-dropped, doc: "The `command` of an MCP server is not on the agent's `PATH`, so the session opens without that server."}
  - {code: content-continued, doc: "A tool call's content was evicted or exceeds the message size limit, so further content is shown in a second tool call."}
  - {code: terminal-replaced, doc: "A terminal's output was replaced. v1 can only append, so the terminal is reset and receives the new output."}
  - {code: settings-kept, doc: "A session was reattached that the agent still holds, so its additional directories, MCP servers and system prompt stay as they were."}
  - {code: state-evicted, doc: "A limit made the adapter evict history, finished tool calls, idempotency keys or sessions."}

methods:
  - v1: initialize
    v2: initialize
    stateful: true
    note: Capabilities move to their path in the other version. `sse` is never advertised, and `fs` and `terminal` only for a toolkit that implements them.
  - {v1: authenticate, v2: auth/login, note: Renamed.}
  - v1: logout
    v2: auth/logout
    note: Renamed. Fails with -32603 if a v1 agent does not advertise `auth.logout`.
  - v1: session/new
    v2: session/new
    stateful: true
    note: Modes and the mode option are derived from each other. A v1 client gets the commands as an update after the result.
  - v1: session/load
    v2: session/resume
    stateful: true
    note: A load is a resume that replays from `start`. A v1 client gets each message and tool call in its final form.
  - v1: session/resume
    v2: session/resume
    stateful: true
    note: If a v1 agent can neither resume nor load, the adapter reattaches a session that the agent still holds, and replays its own journal.
  - v1: session/list
    v2: session/list
    note: If a v1 agent cannot list, the adapter lists the sessions that it has opened.
  - v1: session/close
    v2: session/close
    stateful: true
    note: Cancels the turn first. Works even if a v1 agent cannot close sessions. A v1 client gets -32002 for a session that is not open.
  - {v1: session/delete, v2: session/delete, stateful: true, note: Closes an active session first.}
  - v1: session/set_mode
    v2: session/set_config_option
    manual: true
    note: The mode is the `select` option of category `mode`.
  - v1: session/set_config_option
    v2: session/set_config_option
    stateful: true
    note: A v1 client without boolean options sees a `select` of two values.
  - v1: session/prompt
    v2: session/prompt
    stateful: true
    note: A pending v1 prompt corresponds to v2's result, echo, `running` and `idle`. Prompts during a turn wait in order.
  - {v1: session/cancel, v2: session/cancel, stateful: true, note: Also ends the prompts that wait and the turn's permission requests.}
  - {v1: session/update, v2: session/update, stateful: true, note: Patches and chunks are folded into session state and sent in the receiver's form.}
  - v1: session/request_permission
    v2: session/request_permission
    stateful: true
    note: A v1 client sees every subject as a tool call. A dismissal is never an approval.
  - {v1: elicitation/create, v2: elicitation/create, note: A `requestId` is translated.}
  - {v1: $/cancel_request, v2: $/cancel_request, manual: true, note: The `requestId` is translated.}
  - {v1: fs/read_text_file, loss: method-unavailable, note: "Not advertised by default, so a v1 agent uses its own file access and does not see unsaved buffers."}
  - {v1: fs/write_text_file, loss: method-unavailable, note: Not advertised by default.}
  - {v1: terminal/create, loss: method-unavailable, note: "Not advertised by default, so a v1 agent runs commands itself."}
  - {v1: terminal/output, loss: method-unavailable, note: Not advertised by default.}
  - {v1: terminal/wait_for_exit, loss: method-unavailable, note: Not advertised by default.}
  - {v1: terminal/kill, loss: method-unavailable, note: Not advertised by default.}
  - {v1: terminal/release, loss: method-unavailable, note: Not advertised by default.}
  - {v2: tool_call/cancel, loss: method-unavailable, note: "No tool call of a v1 agent can be cancelled, so the answer is -32602."}
  - {v2: terminal/cancel, loss: method-unavailable, note: "No terminal of a v1 agent advertises `cancel`, so the answer is -32602."}
  - {v1: session/options, v2: session/options, note: Modes and the mode option are derived from each other.}
  - {v1: session/fork, v2: session/fork, note: As for `session/new`., unstable: true}
  - {v2: session/rewind, loss: method-unavailable, note: No cursor of a v1 agent advertises `rewind`., unstable: true}
  - {v1: session/archive, v2: session/archive, note: Closes an active session of a v1 agent first., unstable: true}
  - {v1: proxy/initialize, v2: proxy/initialize, loss: method-unavailable, note: A proxy chain speaks one version., unstable: true}
  - {v1: proxy/successor, v2: proxy/successor, loss: method-unavailable, note: A proxy chain speaks one version., unstable: true}

# The adapter forwards draft methods and members of one shape as unknown ones. These
# drafts need more, and get it whether or not the bindings have them.
drafts:
  - {update: cursor_update, v1: clientCapabilities.session.cursors, id: cursorId, replacesMeta: true}
  - {update: token_usage, v1: clientCapabilities.session.tokenUsage}
  - {update: prompt_suggestions_update, v1: clientCapabilities.session.promptSuggestions, v2: capabilities.session.promptSuggestions}
  - {transport: acp, v1: agentCapabilities.mcpCapabilities.acp, v2: capabilities.session.mcp.acp}
  - {method: session/fork, v1: agentCapabilities.sessionCapabilities.fork, v2: capabilities.session.fork}
  - {method: session/archive, v1: agentCapabilities.sessionCapabilities.archive, v2: capabilities.session.archive}
  - {method: session/status, v1: agentCapabilities.sessionCapabilities.status, v2: capabilities.session.status}

renames:
  - {v1: InitializeRequest.clientInfo, v2: InitializeRequest.info}
  - {v1: InitializeRequest.clientCapabilities, v2: InitializeRequest.capabilities}
  - {v1: InitializeResponse.agentInfo, v2: InitializeResponse.info}
  - {v1: InitializeResponse.agentCapabilities, v2: InitializeResponse.capabilities}
  - {v1: AgentCapabilities.sessionCapabilities, v2: AgentCapabilities.session}
  - {v1: AuthMethodAgent.id, v2: AuthMethodAgent.methodId}
  - {v1: AuthMethodTerminal.id, v2: AuthMethodTerminal.methodId}
  - {v1: SessionConfigOption.id, v2: SessionConfigOption.configId}
  - {v1: SessionConfigSelectGroup.group, v2: SessionConfigSelectGroup.groupId}
  - {v1: SetSessionConfigOptionRequest/value_id, v2: SetSessionConfigOptionRequest/id}
  - {v1: AvailableCommand, v2: AvailableCommand/command}
  - {v1: AvailableCommandInput/unstructured, v2: AvailableCommandInput/text}
  - {v1: InitialSessionConfigOption/value_id, v2: InitialSessionConfigOption/id}

types:
  - {v1: PromptCapabilities, v2: PromptCapabilities}
  - {v1: McpCapabilities, v2: McpCapabilities}
  - {v1: ToolCall, v2: ToolCallUpdate}

v1:
  - elements: [AgentCapabilities.promptCapabilities, AgentCapabilities.mcpCapabilities]
    action: manual
    note: Under `session` in v2.
  - elements:
      - AgentCapabilities.loadSession
      - SessionCapabilities.list
      - SessionCapabilities.resume
      - SessionCapabilities.close
    action: manual
    note: Required of every v2 agent that advertises `session`.
  - {elements: [AgentAuthCapabilities.logout], action: manual, note: Required of a v2 agent that lists an authentication method.}
  - elements:
      - ClientCapabilities.plan
      - ClientCapabilities.subagents
      - ClientSessionCapabilities.compaction
      - ClientSessionCapabilities.configOptions
      - ClientSessionCapabilities.notices
    action: manual
    note: A v2 agent needs no capability for these features. A v1 client gets only those that it advertised.
  - elements: [ClientSessionCapabilities.cursors, ClientSessionCapabilities.tokenUsage]
    action: manual
    note: A v2 agent needs no capability to send these updates.
    unstable: true
  - elements: [ClientCapabilities.fs, ClientCapabilities.terminal, McpCapabilities.sse]
    action: drop
    loss: capability-dropped
    note: Removed in v2.
  - {elements: [AuthMethod/unrecognized], action: manual, note: It is forwarded with `id` renamed to `methodId`.}
  - {elements: [McpServer/sse], action: refuse, note: v2 has removed this transport.}
  - {elements: [McpServer/unrecognized], action: refuse, note: No agent has advertised it.}
  - {elements: [AuthMethodTerminal.env], action: step, target: EnvList, note: The map becomes a list sorted by name.}
  - elements:
      - NewSessionResponse.modes
      - LoadSessionResponse.modes
      - ResumeSessionResponse.modes
      - SessionOptionsResponse.modes
      - SessionUpdate/current_mode_update
    action: manual
    note: Modes become a `select` option of category `mode`.
  - elements: [ForkSessionResponse.modes]
    action: manual
    note: Modes become a `select` option of category `mode`.
    unstable: true
  - {elements: [PromptResponse.stopReason], action: manual, note: It goes on the `idle` update.}
  - {elements: [SessionUpdate/tool_call], action: become, target: tool_call_update, note: The first update creates the call.}
  - {elements: [SessionUpdate/plan], action: manual, note: It becomes a `plan_update` with the id `main`.}
  - {elements: [RequestPermissionRequest.toolCall], action: manual, note: It becomes the `subject`.}
  - elements: [ToolCallContent/diff]
    action: step
    target: DiffToPatch
    loss: diff-as-patch
    note: Old and new text become a Git patch.
  - {elements: [ToolCallContent/terminal], action: drop, note: "v2 clients have no terminals of their own. A terminal that the agent reports in `_meta` becomes a v2 terminal."}
  - elements: [ResourceLink.uri, TextResourceContents.uri, BlobResourceContents.uri]
    action: step
    target: FileURI
    note: v2 requires a URI, so a path becomes a `file` URI and invalid characters are escaped.
  - {elements: [StringPropertySchema.pattern], action: drop, note: Removed in v2.}

v2:
  - elements: [InitializeRequest.info, InitializeResponse.info]
    action: fill
    target: '{"name": "unknown", "version": "unknown"}'
    note: Optional in v1.
  - elements: [SessionCapabilities.prompt, SessionCapabilities.mcp]
    action: manual
    note: Beside `sessionCapabilities` in v1.
  - {elements: [McpCapabilities.stdio], action: manual, note: Required of every v1 agent.}
  - elements: [PromptCapabilities.skill, ClientSessionCapabilities.commands]
    action: drop
    loss: capability-dropped
    note: v1 has no skills.
    unstable: true
  - elements: [ClientSessionCapabilities.rewind, CursorCapabilities.rewind]
    action: drop
    loss: capability-dropped
    note: v1 cannot rewind a session.
    unstable: true
  - {elements: [SessionUpdate/session_rewound], action: drop, note: "The adapter never advertises `session.rewind`, so a conforming agent does not send it.", unstable: true}
  - {elements: [AuthMethodTerminal.env], action: step, target: EnvMap, note: "The list becomes a map, in which the last of equal names wins."}
  - elements: [NewSessionResponse.availableCommands, ResumeSessionResponse.availableCommands]
    action: manual
    note: An `available_commands_update` follows the result.
  - {elements: [ForkSessionResponse.availableCommands], action: manual, note: An `available_commands_update` follows the result., unstable: true}
  - {elements: [SessionOptionsResponse.availableCommands], action: drop, note: Not in v1.}
  - elements: [SessionStatusResponse.state, AvailableCommand/skill]
    action: drop
    note: Not in v1.
    unstable: true
  - {elements: [ResumeSessionRequest.replayFrom], action: manual, note: It chooses between `session/load` and `session/resume`.}
  - {elements: [PromptRequest.idempotencyKey], action: manual, note: The adapter answers a repeated key itself.}
  - {elements: [PromptResponse.messageId], action: manual, note: The adapter generates it for a v1 agent.}
  - elements: [SessionUpdate/user_message, SessionUpdate/agent_message, SessionUpdate/agent_thought]
    action: manual
    note: What extends the message is sent as chunks, and a rewrite as a new message.
  - {elements: [SessionUpdate/state_update], action: manual, note: The change to `idle` ends a v1 prompt.}
  - {elements: [SessionUpdate/replay_complete], action: manual, note: It ends the history of a v1 load.}
  - {elements: [SessionUpdate/tool_call_content_chunk], action: manual, note: The call's whole `content` is sent again.}
  - elements: [SessionUpdate/terminal_update, SessionUpdate/terminal_output_chunk]
    action: manual
    note: The tool calls that show the terminal are sent again.
  - elements: [ToolCallContent/terminal]
    action: step
    target: TerminalToText
    loss: terminal-as-text
    note: Command, output and exit status become text, or tool call `_meta` for a client that sets `_meta.terminal_output`.
  - elements: [ToolCallContent/diff]
    action: step
    target: PatchToDiff
    loss: diff-as-text
    note: Each hunk becomes a diff of its old and new lines. A change without a hunk becomes text.
  - {elements: [ContentBlock/unrecognized], action: step, target: Placeholder, loss: placeholder, note: It fails a request and becomes a short text elsewhere.}
  - {elements: [ContentBlock/skill], action: step, target: Placeholder, loss: placeholder, note: It fails a request and becomes a short text elsewhere., unstable: true}
  - {elements: [RequestPermissionRequest.subject], action: manual, note: It becomes the `toolCall`.}
  - {elements: [RequestPermissionRequest.title], action: manual, note: It is the tool call's title while the request is open.}
  - {elements: [RequestPermissionRequest.description], action: manual, note: It is added to the tool call's content while the request is open.}
  - elements:
      - ToolCallUpdate.capabilities
      - ResourceLink.icons
      - RunningStateUpdate.background
      - IdleStateUpdate.background
      - RequiresActionStateUpdate.background
      - UnknownStateUpdate.background
    action: drop
    note: Not in v1.
  - {elements: [ToolCallStatus/cancelled], action: become, target: failed, loss: value-approximated}
  - {elements: [ToolCallStatus/paused, ToolCallStatus/*], action: become, target: in_progress, loss: value-approximated}
  - {elements: [ToolKind/*], action: become, target: other, loss: value-approximated}
  - {elements: [PlanEntryStatus/cancelled], action: drop, note: The entry is left out.}
  - {elements: [PlanEntryStatus/*], action: become, target: pending, loss: value-approximated}
  - {elements: [PlanEntryPriority/*], action: become, target: medium, loss: value-approximated}
  - {elements: [Role/*, StringFormat/*], action: drop}
