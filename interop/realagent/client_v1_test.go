package realagent

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
)

// clientV1 applies updates as a v1 editor does, including terminal output in _meta.
type clientV1 struct {
	agent   *acpv1.AgentConn
	cwd     string
	session *acpv1.NewSessionResponse

	mu              sync.Mutex
	view            sessionView
	toolCallIDs     []acpv1.ToolCallID // parallel to view.ToolCalls
	permissionCount int
	isReplaying     bool
}

func connectV1(ctx context.Context, transport acp.Transport, cwd string) (testClient, error) {
	c := &clientV1{cwd: cwd}
	capabilities := acpv1.NewClientCapabilities(acpv1.ClientCapSessionCompaction)
	capabilities.Meta = acpjson.Object{"terminal_output": acpjson.Raw("true")}
	client := &acpv1.Client{Capabilities: capabilities, SessionUpdate: c.handleUpdate, SessionRequestPermission: c.handlePermission}
	var err error
	if c.agent, err = client.Connect(ctx, transport, nil); err == nil {
		c.session, err = c.agent.SessionNew(ctx, &acpv1.NewSessionRequest{Cwd: cwd})
	}
	return c, err
}

func (c *clientV1) handleUpdate(ctx context.Context, agent *acpv1.AgentConn, note *acpv1.SessionNotification) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch update := note.Update.(type) {
	case *acpv1.SessionUpdateAgentMessageChunk:
		if block, ok := update.Content.(*acpv1.ContentBlockText); ok {
			c.view.Text += block.Text
			if strings.HasSuffix(block.Text, blockedText) && !c.isReplaying {
				return agent.SessionCancel(ctx, &acpv1.CancelNotification{SessionID: note.SessionID})
			}
		}
	case *acpv1.SessionUpdateToolCall:
		return c.patchToolCall(&acpv1.ToolCallUpdate{
			ToolCallID: update.ToolCallID, Kind: update.Kind, Status: update.Status, Content: update.Content, Meta: update.Meta,
		})
	case *acpv1.SessionUpdateToolCallUpdate:
		return c.patchToolCall((*acpv1.ToolCallUpdate)(update))
	default:
	}
	return nil
}

func (c *clientV1) patchToolCall(update *acpv1.ToolCallUpdate) error {
	if !slices.Contains(c.toolCallIDs, update.ToolCallID) {
		c.toolCallIDs = append(c.toolCallIDs, update.ToolCallID)
		c.view.ToolCalls = append(c.view.ToolCalls, toolCallView{Kind: "other", Status: "pending"})
	}
	call := &c.view.ToolCalls[slices.Index(c.toolCallIDs, update.ToolCallID)]
	if update.Kind != nil {
		call.Kind = string(*update.Kind)
	}
	if update.Status != nil {
		call.Status = string(*update.Status)
	}
	if update.Content != nil {
		call.ChangedFiles = nil
	}
	hasTerminal := slices.ContainsFunc(update.Content, func(content acpv1.ToolCallContent) bool { return content.WireTag() == "terminal" })
	for _, content := range update.Content {
		if diff, ok := content.(*acpv1.ToolCallContentDiff); ok && !slices.Contains(call.ChangedFiles, diff.Path) {
			call.ChangedFiles = append(call.ChangedFiles, diff.Path)
		}
		if item, ok := content.(*acpv1.ToolCallContentContent); ok && call.Kind == "execute" && !hasTerminal {
			call.TerminalOutput = item.Content.(*acpv1.ContentBlockText).Text
		}
	}
	for _, key := range []string{"terminal_output", "terminal_output_delta"} {
		var output struct {
			Data string `json:"data"`
		}
		if _, err := update.Meta.Get(key, &output); err != nil {
			return err
		}
		call.TerminalOutput += output.Data
	}
	return nil
}

func (c *clientV1) handlePermission(_ context.Context, _ *acpv1.AgentConn, req *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.permissionCount++
	index := slices.IndexFunc(req.Options, func(option acpv1.PermissionOption) bool { return option.Kind == acpv1.PermissionOptionKindAllowOnce })
	return acpv1.PermissionSelected(req.Options[index].OptionID), nil
}

func (c *clientV1) runTurn(ctx context.Context, prompt string) (string, error) {
	response, err := c.agent.SessionPrompt(ctx, &acpv1.PromptRequest{SessionID: c.session.SessionID, Prompt: []acpv1.ContentBlock{acpv1.TextBlock(prompt)}})
	if err != nil {
		return "", err
	}
	return string(response.StopReason), nil
}

// setModel uses the legacy method session/set_model if the session has no config options.
func (c *clientV1) setModel(ctx context.Context, model string) (err error) {
	if len(c.session.ConfigOptions) == 0 {
		_, err = acp.Call[acpjson.Raw](ctx, c.agent, "session/set_model", &map[string]string{"sessionId": string(c.session.SessionID), "modelId": model})
		return err
	}
	_, err = c.agent.SessionSetConfigOption(ctx, &acpv1.SetSessionConfigOptionRequest{
		SessionID: c.session.SessionID, ConfigID: "model", Type: &acpv1.SetSessionConfigOptionRequestValueID{Value: acpv1.SessionConfigValueID(model)},
	})
	return err
}

func (c *clientV1) replaySession(ctx context.Context) error {
	c.mu.Lock()
	c.view, c.toolCallIDs, c.isReplaying = sessionView{}, nil, true
	c.mu.Unlock()
	_, err := c.agent.SessionLoad(ctx, &acpv1.LoadSessionRequest{SessionID: c.session.SessionID, Cwd: c.cwd})
	return err
}

func (c *clientV1) getView() sessionView {
	c.mu.Lock()
	defer c.mu.Unlock()
	view := sessionView{c.view.Text, slices.Clone(c.view.ToolCalls)}
	for i, call := range view.ToolCalls {
		view.ToolCalls[i].ChangedFiles = slices.Clone(call.ChangedFiles)
	}
	return view
}

func (c *clientV1) getPermissionCount() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.permissionCount
}
