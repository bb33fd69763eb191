package realagent

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
)

// clientV2 applies updates with package state.
type clientV2 struct {
	agent           *acpv2.AgentConn
	cwd             acpv2.AbsolutePath
	sessionID       acpv2.SessionID
	store           state.Store
	stopReasons     chan string
	permissionCount atomic.Int32
}

func connectV2(ctx context.Context, transport acp.Transport, cwd string) (testClient, error) {
	c := &clientV2{cwd: acpv2.AbsolutePath(cwd), stopReasons: make(chan string, 1)}
	client := &acpv2.Client{
		Info:          acpv2.Implementation{Name: "interop", Version: "0"},
		SessionUpdate: c.handleUpdate, SessionRequestPermission: c.handlePermission,
	}
	var err error
	if c.agent, err = client.Connect(ctx, transport, nil); err != nil {
		return nil, err
	}
	session, err := c.agent.SessionNew(ctx, &acpv2.NewSessionRequest{Cwd: c.cwd})
	if err != nil {
		return nil, err
	}
	c.sessionID = session.SessionID
	return c, nil
}

func (c *clientV2) handleUpdate(ctx context.Context, agent *acpv2.AgentConn, note *acpv2.UpdateSessionNotification) error {
	session := c.store.Session(note.SessionID)
	_, wasIdle := session.State().(*acpv2.StateUpdateIdle)
	if err := session.Apply(note.Update); err != nil || wasIdle {
		return err
	}
	switch update := note.Update.(type) {
	case *acpv2.SessionUpdateAgentMessageChunk:
		if block, ok := update.Content.(*acpv2.ContentBlockText); ok && strings.HasSuffix(block.Text, blockedText) {
			return agent.SessionCancel(ctx, &acpv2.CancelSessionNotification{SessionID: note.SessionID})
		}
	case *acpv2.SessionUpdateStateUpdate:
		if idle, ok := update.State.(*acpv2.StateUpdateIdle); ok && idle.StopReason != nil {
			c.stopReasons <- idle.StopReason.WireTag()
		}
	default:
	}
	return nil
}

func (c *clientV2) handlePermission(_ context.Context, _ *acpv2.AgentConn, req *acpv2.RequestPermissionRequest) (*acpv2.RequestPermissionResponse, error) {
	c.permissionCount.Add(1)
	index := slices.IndexFunc(req.Options, func(option acpv2.PermissionOption) bool { return option.Kind == acpv2.PermissionOptionKindAllowOnce })
	return acpv2.PermissionSelected(req.Options[index].OptionID), nil
}

func (c *clientV2) runTurn(ctx context.Context, prompt string) (string, error) {
	if _, err := c.agent.SessionPrompt(ctx, &acpv2.PromptRequest{SessionID: c.sessionID, Prompt: []acpv2.ContentBlock{acpv2.TextBlock(prompt)}}); err != nil {
		return "", err
	}
	select {
	case stopReason := <-c.stopReasons:
		return stopReason, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (c *clientV2) setModel(ctx context.Context, model string) error {
	_, err := c.agent.SessionSetConfigOption(ctx, &acpv2.SetSessionConfigOptionRequest{
		SessionID: c.sessionID, ConfigID: "model", Type: &acpv2.SetSessionConfigOptionRequestID{Value: acpv2.SessionConfigValueID(model)},
	})
	return err
}

func (c *clientV2) replaySession(ctx context.Context) error {
	c.store.Forget(c.sessionID)
	_, err := c.agent.SessionResume(ctx, &acpv2.ResumeSessionRequest{SessionID: c.sessionID, Cwd: c.cwd, ReplayFrom: &acpv2.ReplayFromStart{}})
	return err
}

func (c *clientV2) getView() sessionView {
	var view sessionView
	session := c.store.Session(c.sessionID)
	for _, message := range session.AgentMessages() {
		view.Text += message.Text()
	}
	for _, call := range session.ToolCalls() {
		callView := toolCallView{Kind: string(call.Kind), Status: string(call.Status)}
		for _, content := range call.Content {
			switch content := content.(type) {
			case *acpv2.ToolCallContentDiff:
				callView.ChangedFiles = append(callView.ChangedFiles, listChangedFiles(content)...)
			case *acpv2.ToolCallContentContent:
				if call.Kind == acpv2.ToolKindExecute && callView.TerminalOutput == "" {
					callView.TerminalOutput = content.Content.(*acpv2.ContentBlockText).Text
				}
			case *acpv2.ToolCallContentTerminal:
				if terminal := session.Terminal(content.TerminalID); terminal != nil {
					callView.TerminalOutput = string(terminal.OutputData)
				}
			default:
			}
		}
		view.ToolCalls = append(view.ToolCalls, callView)
	}
	return view
}

func listChangedFiles(diff *acpv2.ToolCallContentDiff) (paths []string) {
	for _, change := range diff.Changes {
		if modify, ok := change.Operation.(*acpv2.DiffChangeModify); ok {
			paths = append(paths, string(modify.Path))
		} else {
			paths = append(paths, "unexpected operation "+change.Operation.WireTag())
		}
	}
	return paths
}

func (c *clientV2) getPermissionCount() int { return int(c.permissionCount.Load()) }
