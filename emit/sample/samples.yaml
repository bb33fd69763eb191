# Plausible values for examples. A key is the name of a member, or its last
# word. A second word makes the entry apply only inside a type whose name or tag
# holds that word. A value that does not fit the member's type is passed over.

values:
  amount: 0.042
  args: --stdio
  args auth: --login
  args terminal: test
  baseUrl: https://llm.example.com/v1
  blob: SGVsbG8sIHdvcmxkIQ==
  code: -32603
  cols: 80
  command: go test ./...
  command create: go
  command mcp: /usr/local/bin/mcp-files
  configId: model
  const: staging
  content: Fix the failing test
  content accept: staging
  content file: "package main\n"
  content markdown: "1. Fix the failing test"
  currency: USD
  currentModeId: code
  currentValue: fast
  cursor: eyJwYWdlIjoyfQ
  cwd: /home/user/project
  data: SGVsbG8sIHdvcmxkIQ==
  data audio: UklGRiQAAABXQVZF
  data image: iVBORw0KGgo=
  data terminal: b2sgIAlwcm9qZWN0Cg==
  default: staging
  description: A line of explanation for the user
  description command: Review the open changes
  description notice: Older messages will be summarized soon.
  description permission: The agent wants to run the test suite.
  description skill: Review the open changes
  description subagent: Looks for the commit that broke the test
  directories: /home/user/shared
  email: user@example.com
  enum: staging
  env: "1"
  error: The model timed out
  exitCode: 0
  group: hosted
  groupId: hosted
  headers: Bearer example-token
  hint: branch to compare with
  id auth: browser-login
  id config: model
  id mode: code
  idempotencyKey: 7c9e6679-7425-40de
  label: Work account
  lastModified: "2026-12-01T09:30:00Z"
  limit: 100
  line: 42
  maximum: 10
  maxItems: 3
  maxLength: 40
  message: Something went wrong
  message elicitation: Where should this be deployed?
  messageId: msg_agent_1
  messageId prompt: msg_user_1
  messageId user: msg_user_1
  method: tools/list
  method notification: notifications/progress
  method successor: _example.com/ping
  methodId: browser-login
  mimeType: text/plain
  mimeType audio: audio/wav
  mimeType icon: image/png
  mimeType image: image/png
  modeId: code
  name: example
  name account: Example User
  name auth: Sign in with a browser
  name command: review
  name config: Model
  name env: LOG_LEVEL
  name group: Hosted
  name header: Authorization
  name implementation: example-app
  name link: main.go
  name mcp: files
  name mode: Code
  name permission: Allow once
  name select: Fast
  name skill: review
  name tool: run_tests
  newText: "const retries = 3\n"
  oldPath: /home/user/project/app.go
  oldText: "const retries = 1\n"
  optionId: allow
  organization: Example Inc.
  output: "ok  \tproject\t0.4s\n"
  outputByteLimit: 65536
  path: /home/user/project/main.go
  path markdown: /home/user/project/PLAN.md
  path skill: /home/user/skills/review/SKILL.md
  pattern: ^[a-z]+$
  priority: 0.5
  rawInput: '{"command":"go test ./..."}'
  recipientSessionId: sess_9f2c
  required: environment
  resetsAt: "2026-12-01T09:30:00Z"
  rows: 24
  senderSessionId: sess_child_1
  sessionId: sess_9f2c
  sessionId subagent: sess_child_1
  signal: SIGTERM
  size: 2048
  size usage: 200000
  sizes: 48x48
  src: https://example.com/icon.png
  text: Why does the test fail?
  text agent: I will run the tests to find out.
  text compaction: The user asked why the test fails.
  text patch: "--- /home/user/project/main.go\n+++ /home/user/project/main.go\n@@ -1 +1 @@\n-const retries = 1\n+const retries = 3\n"
  text resource: "package main\n"
  text system: Answer briefly.
  text thought: The test may depend on the time zone.
  text tool: 2 tests passed
  title: Fix the failing test
  title implementation: Example App
  title link: Entry point
  title notice: The context is nearly full
  title option: Staging
  title permission: Run the tests?
  title schema: Environment
  title tool: Run the tests
  tokens: 1200
  toolCallId: call_1
  truncated: false
  unit: requests
  updatedAt: "2026-12-01T09:30:00Z"
  uri: file:///home/user/project/main.go
  url: https://example.com/authorize
  url mcp: https://mcp.example.com/mcp
  used: 53000
  usedPercent: 40
  value: fast
  value env: debug
  value header: Bearer example-token
  version: 1.4.0
  window: 5h

# The key of the one entry in a map.
keys:
  env: LOGIN_MODE
  headers: Authorization
  content: environment
  properties: environment

# Enum values to choose in place of the first.
choices: [execute, warning]

# An example has all optional members at its top but these.
omitted: [annotations, error compaction, background, cursor, icons, nextCursor, signal]

# Further down it has only these.
nested: [args, content message, content accept, exitCode, kind, usedPercent, title tool, title info]
