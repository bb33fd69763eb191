package main

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	sessionID    = "sess_7f3a9c21"
	chunkText    = "Let me look at the failing test first."
	nonASCIIText = "テストが失敗する理由を調べます。Überprüfe zuerst die Änderungen 🙂 "

	smallChunk   = `{"sessionId":"sess_7f3a9c21","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"Let me look at the failing test first."}}}`
	tagLastChunk = `{"sessionId":"sess_7f3a9c21","update":{"content":{"text":"Let me look at the failing test first.","type":"text"},"sessionUpdate":"agent_message_chunk"}}`
	toolCall     = `{"sessionId":"sess_7f3a9c21","update":{"sessionUpdate":"tool_call","toolCallId":"call_001","title":"Read internal/server/handler.go","kind":"read","status":"in_progress",` +
		`"content":[{"type":"content","content":{"type":"text","text":"Reading lines 1 to 120"}}],"locations":[{"path":"/src/app/internal/server/handler.go","line":42}],` +
		`"rawInput":{"limit":120,"path":"/src/app/internal/server/handler.go"}}}`
	initializeResult = `{"protocolVersion":1,"agentCapabilities":{"loadSession":true,"promptCapabilities":{"image":true,"audio":true,"embeddedContext":true},` +
		`"mcpCapabilities":{"http":true,"sse":true},"sessionCapabilities":{"list":{},"resume":{},"close":{}}},` +
		`"authMethods":[{"id":"login","name":"Log in","description":"Opens a browser"}],"agentInfo":{"name":"example","title":"Example agent","version":"1.4.2"}}`
)

// getStreamedText returns the text of a turn's chunk, which differs from that of the previous chunk.
func getStreamedText(chunkIndex int) string { return chunkText[chunkIndex%8:] }

func quoteJSON(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // every text here is valid UTF-8
	return string(quoted)
}

// repeatItems joins count copies of format, each with its index as the first operand.
func repeatItems(count int, format string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func formatNotification(update string) string {
	return `{"sessionId":"` + sessionID + `","update":` + update + `}`
}

func formatChunk(text, extraMembers string) string {
	return formatNotification(`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":` + quoteJSON(text) + `}` + extraMembers + `}`)
}

func formatPlan(entryCount int) string {
	return formatNotification(`{"sessionUpdate":"plan","entries":[` + repeatItems(entryCount, `{"content":"Fix test %d","priority":"high","status":"pending"}`) + `]}`)
}

// generateSource returns at least size bytes of Go, which has many escapes in JSON.
func generateSource(size int) string {
	var source strings.Builder
	for line := 0; source.Len() < size; line++ {
		fmt.Fprintf(&source, "\tif err := step%d(ctx, \"name\"); err != nil {\n\t\treturn err\n\t}\n", line)
	}
	return source.String()
}

func formatLargeDiff() string {
	return formatNotification(fmt.Sprintf(`{"sessionUpdate":"tool_call_update","toolCallId":"call_001","status":"completed",`+
		`"content":[{"type":"diff","path":"/src/app/main.go","oldText":%s,"newText":%[1]s}]}`, quoteJSON(generateSource(32<<10))))
}

func formatImagePrompt(base64Size int) string {
	image := make([]byte, base64Size/4*3)
	_, _ = rand.NewChaCha8([32]byte{}).Read(image) // never fails
	return `{"sessionId":"` + sessionID + `","prompt":[{"type":"text","text":"What is wrong here?"},{"type":"image","mimeType":"image/png","data":"` +
		base64.StdEncoding.EncodeToString(image) + `"}]}`
}

// formatFilePrompt embeds a file in which each line takes 16 bytes of JSON.
func formatFilePrompt(lineCount int) string {
	return `{"sessionId":"` + sessionID + `","prompt":[{"type":"resource","resource":{"uri":"file:///a.go","text":"` + strings.Repeat(`\treturn \"x\"\n`, lineCount) + `"}}]}`
}

// listCodingSessionUpdates returns v1 updates in the shapes and proportions that coding
// agents send: short chunks, tool calls with _meta and rawInput and their tags in any
// position, and a few long lists of commands and options that hold half of the bytes.
func listCodingSessionUpdates() (notifications []string) {
	const description = `Audits the staged changes — style, tests and error handling — and reports each finding with its location, such as \"server.go:42\". Use it before opening a pull request.`
	commands := `{"sessionUpdate":"available_commands_update","availableCommands":[` +
		repeatItems(15, `{"name":"audit-%d","description":"`+description+`","input":null}`) + "," +
		repeatItems(25, `{"name":"task-%d","description":"Runs one of the project's tasks and shows its output","input":{"hint":"[arguments]"}}`) + `]}`
	options := `{"sessionUpdate":"config_option_update","configOptions":[` + repeatItems(4,
		`{"id":"option-%d","name":"Model","description":"The model that answers","category":"model","type":"select","currentValue":"model-0","options":[`+
			repeatItems(5, `{"value":"model-%d","name":"Model %[1]d","description":"Balanced · for everyday coding tasks"}`)+`]}`) + `]}`
	for turn := range 9 {
		updates := []string{
			`{"sessionUpdate":"user_message_chunk","content":{"type":"text","text":"Rename the setting."},"messageId":"5c1f0d52-8a47-4d0e-9c53-00000000000#"}`,
			`{"sessionUpdate":"session_info_update","_meta":{"vendor":{"status":{"phase":"working","flags":[]}}}}`,
			`{"sessionUpdate":"agent_thought_chunk","content":{"type":"text","text":"**Plan**\nFind its uses first."},"messageId":"thought_#"}`,
			`{"_meta":{"vendor":{"tool":"Edit"}},"toolCallId":"tool_#_1","sessionUpdate":"tool_call","rawInput":{"path":"/src/app/settings.yaml","find":"retry: 3","replace":"retries: 3","all":false},` +
				`"status":"pending","title":"Edit settings.yaml","kind":"edit","content":[],"locations":[{"path":"/src/app/settings.yaml","line":7}]}`,
			`{"toolCallId":"tool_#_1","sessionUpdate":"tool_call_update","status":"completed","rawOutput":"Replaced 1 match in /src/app/settings.yaml\n",` +
				`"content":[{"type":"diff","path":"/src/app/settings.yaml","oldText":"retry: 3\n","newText":"retries: 3\n"}],"locations":[{"path":"/src/app/settings.yaml"}]}`,
			`{"sessionUpdate":"tool_call_update","toolCallId":"tool_#_2","_meta":{"output":{"data":"\u001b[32mok\u001b[0m  app 0.2s\n","terminal":"term_#"}}}`,
			`{"sessionUpdate":"usage_update","used":4#12,"size":200000,"_meta":{"vendor/model":"model-0"}}`,
			`{"sessionUpdate":"usage_update","used":4#98,"size":200000}`,
		}
		for word := range strings.SplitSeq("The setting|is now|named retries.", "|") {
			updates = append(updates, `{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"`+word+` "},"messageId":"reply_#"}`)
		}
		updates = append(updates, []string{commands, options, `{"sessionUpdate":"current_mode_update","currentModeId":"default"}`}[turn%3])
		for _, update := range updates {
			notifications = append(notifications, `{"sessionId":"b7e4a1c0-3f6d-4e28-a915-6d2c8f0b7a34","update":`+strings.ReplaceAll(update, "#", fmt.Sprint(turn))+`}`)
		}
	}
	return notifications
}
