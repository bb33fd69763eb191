package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/my-agent/generated/acp"
	"example.com/my-agent/generated/acpv2"
	"example.com/my-agent/generated/sessions"
)

const (
	maxRequestsPerTurn = 50
	messagesKey        = "messages"
	systemPrompt       = "You are a coding agent. Use the tools to work in the directory %q."
	rejectedResultText = "The call has ended, but its result was removed because the API rejected it. It may have been too long."
)

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

var modeOption = sessions.SelectOption{
	ID: "mode", Name: "Mode", Category: acpv2.SessionConfigOptionCategoryMode,
	Values: []acpv2.SessionConfigSelectOption{{Value: "ask", Name: "Ask before changes"}, {Value: "read-only", Name: "Read only"}},
}

// agent connects a model to package sessions, which implements the protocol.
type agent struct {
	model   Model
	servers mcpRegistry
}

// newStore keeps sessions in backend, or in memory if backend is nil.
func newStore(model Model, backend sessions.Backend) *sessions.Store {
	a := &agent{model: model}
	return &sessions.Store{
		Backend: backend, LoadOptions: a.loadOptions, Open: a.openSession, Turn: a.runTurn,
		Closed: func(id acpv2.SessionID, _ bool) { a.servers.replaceServers(id, nil) },
	}
}

func newAgent(store *sessions.Store) *acpv2.Agent {
	handlers := store.Agent(info)
	handlers.Capabilities = acpv2.NewAgentCapabilities(
		acpv2.AgentCapPromptImage, acpv2.AgentCapMCPStdio, acpv2.AgentCapMCPHTTP, acpv2.AgentCapSessionAdditionalDirectories)
	return handlers
}

func (a *agent) loadOptions(ctx context.Context, _ *acpv2.ClientConn, _ sessions.Setup) (sessions.Options, error) {
	options := sessions.Options{Config: []acpv2.SessionConfigOption{modeOption.BuildOption()}}
	if _, isOffline := a.model.(offlineModel); isOffline {
		options.Commands = offlineCommands
	}
	models, err := a.model.ListModels(ctx)
	if len(models) > 0 {
		modelOption := sessions.SelectOption{ID: "model", Name: "Model", Category: acpv2.SessionConfigOptionCategoryModel, Values: models}
		options.Config = append(options.Config, modelOption.BuildOption())
	}
	return options, err
}

func (a *agent) openSession(ctx context.Context, _ *acpv2.ClientConn, id acpv2.SessionID, setup sessions.Setup) error {
	for _, directory := range append([]acpv2.AbsolutePath{setup.Cwd}, setup.AdditionalDirectories...) {
		if status, err := os.Stat(string(directory)); err != nil || !status.IsDir() {
			return acp.Errorf(acp.CodeInvalidParams, "%q is not a directory", directory)
		}
	}
	a.servers.replaceServers(id, connectServers(ctx, setup))
	return nil
}

// runTurn handles one prompt. It calls the model and its tools until a response has no calls.
func (a *agent) runTurn(ctx context.Context, turn *sessions.Turn) error {
	if err := storePrompt(ctx, turn); err != nil {
		return err
	}
	if err := a.servers.reportFailures(ctx, turn); err != nil {
		return err
	}
	for range maxRequestsPerTurn {
		tools := slices.Concat(builtinTools, a.servers.listTools(turn.ID))
		calls, err := a.callModel(ctx, turn, tools)
		if err != nil || len(calls) == 0 {
			return err
		}
		if err := runCalls(ctx, turn, tools, calls); err != nil {
			return err
		}
	}
	turn.StopReason = &acpv2.IdleStateUpdateMaxTurnRequests{}
	return nil
}

// callModel streams and stores one response, and returns its calls.
func (a *agent) callModel(ctx context.Context, turn *sessions.Turn, tools []tool) ([]Call, error) {
	messages, err := turn.LoadState[Message](messagesKey)
	if err != nil {
		return nil, err
	}
	reply := Message{Role: RoleAssistant}
	var text strings.Builder
	turn.ReplyID = sessions.NewMessageID()
	response, err := a.model.GenerateResponse(ctx, Request{
		Model: string(turn.Selected("model")), SystemPrompt: fmt.Sprintf(systemPrompt, turn.Setup.Cwd),
		Messages: messages, Tools: listEnabledTools(turn, tools),
		StreamThinking: func(chunk string) error { return turn.Think(ctx, chunk) },
		StreamText: func(chunk string) error {
			text.WriteString(chunk)
			return turn.Say(ctx, chunk)
		},
	})
	if errors.Is(err, ErrRequestRejected) {
		return nil, errors.Join(err, turn.SetState(messagesKey, removeRejectedInput(messages)...))
	}
	if errors.Is(err, acp.ErrAuthRequired) && messages[len(messages)-1].Role == RoleUser {
		return nil, errors.Join(err, turn.SetState(messagesKey, removeLastTurn(messages)...)) // the client repeats the prompt after a login
	}
	if _, isRefusal := response.StopReason.(*acpv2.IdleStateUpdateRefusal); isRefusal {
		turn.StopReason = response.StopReason // the protocol excludes a refused turn from later requests
		return nil, turn.SetState(messagesKey, removeLastTurn(messages)...)
	}
	// Of an incomplete response, only the text that was streamed to the user is kept.
	if response.StopReason != nil {
		turn.StopReason = response.StopReason
	} else if err == nil {
		reply.Calls, reply.Native = response.Calls, response.Native
	}
	if reply.Text = text.String(); strings.TrimSpace(reply.Text) != "" || len(reply.Calls) > 0 {
		err = cmp.Or(err, turn.AppendState(messagesKey, reply))
	}
	if err == nil && response.UsedTokens > 0 {
		err = turn.ReportUsage(ctx, response.UsedTokens, response.ContextSize)
	}
	return reply.Calls, err
}

// removeRejectedInput removes the prompts after the last response, and replaces the text of
// the tool results after it, since every call needs a result.
func removeRejectedInput(messages []Message) []Message {
	for index := len(messages) - 1; index >= 0 && messages[index].Role != RoleAssistant; index-- {
		if messages[index].Role == RoleUser {
			messages = slices.Delete(messages, index, index+1)
		} else {
			messages[index].Text = rejectedResultText
		}
	}
	return messages
}

// removeLastTurn removes the last prompt and the messages after it.
func removeLastTurn(messages []Message) []Message {
	for index, message := range slices.Backward(messages) {
		if message.Role == RoleUser {
			return messages[:index]
		}
	}
	return messages
}

// storePrompt appends the user's message to the conversation. A call that a crash
// left without a result gets an "unknown" result first, and does not run again.
func storePrompt(ctx context.Context, turn *sessions.Turn) error {
	prompt := Message{Role: RoleUser, Text: turn.Text()}
	for _, block := range turn.Prompt {
		switch block := block.(type) {
		case *acpv2.ContentBlockResourceLink:
			prompt.Text += "\n" + formatLink(block.URI)
		case *acpv2.ContentBlockImage:
			if !slices.Contains(imageTypes, string(block.MimeType)) {
				return fmt.Errorf("the image has the type %q, expected one of %v", block.MimeType, imageTypes)
			}
			prompt.Images = append(prompt.Images, Image{MediaType: string(block.MimeType), Data: block.Data})
		}
	}
	messages, err := turn.LoadState[Message](messagesKey)
	if err != nil {
		return err
	}
	var missing []Message
	for _, message := range messages {
		missing = slices.DeleteFunc(missing, func(result Message) bool { return result.CallID == message.CallID })
		for _, call := range message.Calls {
			missing = append(missing, Message{Role: RoleTool, CallID: call.ID, Text: sessions.UnknownOutcomeText, IsError: true})
		}
	}
	if err := turn.AppendState(messagesKey, append(missing, prompt)...); err != nil || len(messages) > 0 {
		return err
	}
	return turn.SetTitle(ctx, fmt.Sprintf("%.60s", prompt.Text))
}

// formatLink returns a file URI as a quoted path, and any other URI unchanged.
func formatLink(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Host != "" {
		return uri
	}
	if path := strings.TrimPrefix(parsed.Path, "/"); filepath.IsAbs(path) { // C:/ on Windows
		return strconv.Quote(path)
	}
	return strconv.Quote(parsed.Path)
}
