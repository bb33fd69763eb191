package main

import (
	"cmp"

	"example.com/my-client/generated/acpclient"
	"example.com/my-client/generated/acpconsole"
	"example.com/my-client/generated/acpv2"
	"example.com/my-client/generated/acpv2/state"
)

// view prints what an update changes in a session's state, so the output does not depend
// on how the agent splits or repeats updates.
type view struct {
	*acpconsole.Screen
	isReplaying bool
	// shown has the text that was last printed for each part of an entry.
	shown       map[entryPart]string
	shownOutput map[entryPart][]byte
	replies     map[acpv2.SessionID]*acpclient.ReplyText
	lastMessage entryPart
}

type entryPart struct {
	session  acpv2.SessionID
	kind, id string
	index    int
}

func newView(output *acpconsole.Screen) view {
	return view{Screen: output, shown: map[entryPart]string{}, shownOutput: map[entryPart][]byte{}, replies: map[acpv2.SessionID]*acpclient.ReplyText{}}
}

// recordChange reports whether text differs from what was last shown for part.
func (v *view) recordChange(part entryPart, text string) bool {
	previous := v.shown[part]
	v.shown[part] = text
	return text != previous
}

func (v *view) showUpdate(session *acpclient.Session, update acpv2.SessionUpdate) {
	switch u := update.(type) {
	case *acpv2.SessionUpdateAgentMessageChunk:
		v.showReply(session.ID, u.MessageID, acpv2.AgentText(u.MessageID, acpconsole.FormatBlocks(u.Content)))
	case *acpv2.SessionUpdateAgentMessage:
		v.showReply(session.ID, u.MessageID, u)
	case *acpv2.SessionUpdateAgentThoughtChunk, *acpv2.SessionUpdateAgentThought:
		if thought := (entryPart{session: session.ID, kind: "thought"}); v.lastMessage != thought {
			v.PrintLine("[thinking]")
			v.lastMessage = thought
		}
	case *acpv2.SessionUpdateUserMessageChunk:
		v.showReplayedPrompt(u.Content)
	case *acpv2.SessionUpdateUserMessage:
		v.showReplayedPrompt(u.Content.Or(nil)...)
	default:
		v.showActivity(session, update)
	}
}

// showActivity shows every update except messages.
func (v *view) showActivity(session *acpclient.Session, update acpv2.SessionUpdate) {
	switch u := update.(type) {
	case *acpv2.SessionUpdateToolCallUpdate:
		v.showToolCall(session.ID, session.GetState().ToolCall(u.ToolCallID), 0)
	case *acpv2.SessionUpdateToolCallContentChunk:
		call := session.GetState().ToolCall(u.ToolCallID)
		v.showToolCall(session.ID, call, len(call.Content)-1)
	case *acpv2.SessionUpdateTerminalUpdate:
		v.showTerminal(session.ID, session.GetState().Terminal(u.TerminalID))
	case *acpv2.SessionUpdateTerminalOutputChunk:
		v.showTerminal(session.ID, session.GetState().Terminal(u.TerminalID))
	case *acpv2.SessionUpdatePlanUpdate:
		if text := acpconsole.FormatPlan(u.Plan); v.recordChange(entryPart{session: session.ID, kind: "plan"}, text) {
			v.PrintLine("[plan]")
			v.PrintBlock(text)
		}
	case *acpv2.SessionUpdateNotice:
		v.PrintLine("[%s] %s", acpconsole.FormatLabel(u.Severity, "notice"), u.Title)
		v.PrintBlock(*cmp.Or(u.Description, new("")))
	default:
	}
}

func (v *view) showReply(session acpv2.SessionID, id acpv2.MessageID, update acpv2.SessionUpdate) {
	v.replies[session] = cmp.Or(v.replies[session], new(acpclient.ReplyText))
	if message := (entryPart{session, "message", string(id), 0}); v.lastMessage != message {
		v.EndLine()
		v.replies[session].EndLine()
		v.lastMessage = message
	}
	v.PrintReply(v.replies[session].ApplyUpdate(update))
}

func (v *view) showReplayedPrompt(blocks ...acpv2.ContentBlock) {
	if v.isReplaying && len(blocks) > 0 {
		v.PrintLine("[user] %s", acpconsole.FormatBlocks(blocks...))
	}
}

// showToolCall shows the changes in call, and in its content from startIndex on.
func (v *view) showToolCall(session acpv2.SessionID, call *state.ToolCall, startIndex int) {
	part := entryPart{session, "call", string(call.ToolCallID), -1}
	isEmpty := call.Status == acpv2.ToolCallStatusPending && len(call.Content) == 0
	if !isEmpty && v.recordChange(part, string(call.Status)+call.Title) {
		v.PrintLine("[%s] %s", acpconsole.FormatLabel(call.Status, "tool"), cmp.Or(call.Title, call.Name, string(call.ToolCallID)))
	}
	for part.index = startIndex; part.index < len(call.Content); part.index++ {
		if v.recordChange(part, acpconsole.FormatToolContent(call.Content[part.index])) {
			v.PrintBlock(v.shown[part])
		}
	}
}

// showTerminal shows a command and its new output.
func (v *view) showTerminal(session acpv2.SessionID, terminal *state.Terminal) {
	if terminal == nil { // its first chunk was invalid
		return
	}
	part := entryPart{session, "terminal", string(terminal.TerminalID), 0}
	if v.recordChange(part, terminal.Command) {
		v.PrintLine("$ %s", terminal.Command)
	}
	text, shown := acpconsole.FormatNewOutput(terminal, v.shownOutput[part])
	v.PrintBlock(text)
	v.shownOutput[part] = shown
}

func (v *view) showPermissionRequest(request *acpclient.PermissionRequest) {
	detail := ""
	if call := request.ToolCall; call != nil {
		if v.showToolCall(request.Session.ID, call, 0); len(call.Content) == 0 || call.Kind == acpv2.ToolKindExecute {
			detail = string(call.RawInput)
		}
	} else if command, ok := request.Params.Subject.(*acpv2.RequestPermissionSubjectCommand); ok {
		detail = "$ " + command.Command + "\nin " + string(command.Cwd)
	}
	v.PrintLine("[permission] %s", request.Params.Title)
	v.PrintBlock(*cmp.Or(request.Params.Description, new("")))
	v.PrintBlock(detail)
	for i, option := range request.Params.Options {
		// The agent chooses the name; the kind determines the option's effect.
		v.PrintLine("  %d. %s (%s)", i+1, option.Name, acpconsole.FormatLabel(option.Kind, "unknown"))
	}
}

func (v *view) showAuthMethods(methods []acpclient.AuthMethod) {
	v.PrintLine("[login] The agent requires authentication.")
	for i, method := range methods {
		v.PrintLine("  %d. %s", i+1, method.Name)
		v.PrintBlock(method.Description)
	}
}
