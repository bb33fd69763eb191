package acp_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestHandlersImplyCapabilities(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := hooks{}.newAgentV1()
		agent.Capabilities = acpv1.NewAgentCapabilities(acpv1.AgentCapPromptImage)
		agent.SessionLoad = returnEmptyResult[*acpv1.ClientConn, acpv1.LoadSessionRequest, acpv1.LoadSessionResponse]
		assertEqual(t, serveLines(t, []acp.Agent{agent}, formatRequest(1, "initialize", `{"protocolVersion":1}`))[0], formatResponse(1,
			`{"protocolVersion":1,"agentCapabilities":{"loadSession":true,"promptCapabilities":{"image":true},"sessionCapabilities":{"close":{}}}}`))
		assertEqual(t, agent.Capabilities, acpv1.NewAgentCapabilities(acpv1.AgentCapPromptImage))
	})
}

func TestQueriesAreNilSafe(t *testing.T) {
	var nilCapabilities *acpv1.AgentCapabilities
	assertEqual(t, []bool{nilCapabilities.Has(acpv1.AgentCapPromptImage), nilCapabilities.Handles(acpv1.MethodSessionLoad), nilCapabilities.Handles("nope"), nilCapabilities.Handles(acpv1.MethodSessionNew)},
		[]bool{false, false, false, true})
	deleteCapabilities := acpv2.NewAgentCapabilities(acpv2.AgentCapSessionDelete)
	assertEqual(t, []bool{deleteCapabilities.Handles(acpv2.MethodSessionDelete), deleteCapabilities.Has(acpv2.AgentCapSession), deleteCapabilities.Has(acpv2.AgentCapPromptImage)},
		[]bool{true, true, false})
}

func TestMissingHandlersFailAtConstruction(t *testing.T) {
	connectWithChange := func(modifyClient func(*acpv1.Client)) string {
		client := hooks{}.newClientV1()
		modifyClient(client)
		local, _ := acp.Pipe()
		_, err := client.Connect(t.Context(), local, nil)
		return fmt.Sprint(err)
	}
	assertEqual(t, connectWithChange(func(c *acpv1.Client) { c.SessionUpdate = nil }), "the client has no handler for session/update, which is required")
	assertEqual(t, connectWithChange(func(c *acpv1.Client) {
		c.TerminalKill = returnEmptyResult[*acpv1.AgentConn, acpv1.KillTerminalRequest, acpv1.KillTerminalResponse]
	}), "the client has no handler for terminal/create, terminal/output, terminal/release, terminal/wait_for_exit, which the capability terminal advertises")
	assertEqual(t, connectWithChange(func(c *acpv1.Client) { c.Capabilities = acpv1.NewClientCapabilities(acpv1.ClientCapFSReadTextFile) }),
		"the client has no handler for fs/read_text_file, which the capability fs.readTextFile advertises")
	assertEqual(t, connectWithChange(func(c *acpv1.Client) {
		c.Extensions = append(c.Extensions, acp.HandleRequest("terminal/kill", addTerms[*acpv1.AgentConn]))
	}), `the extension "terminal/kill" has an empty or duplicate method name`)
}

func TestUnadvertisedRequestsFailLocally(t *testing.T) {
	imagePrompt := &acpv1.PromptRequest{Prompt: []acpv1.ContentBlock{acpv1.TextBlock("see"), acpv1.ImageBlock("image/png", "")}}
	for capability, sendRequest := range map[string]func(context.Context, *acpv1.AgentConn) error{
		"loadSession": func(ctx context.Context, agent *acpv1.AgentConn) error {
			_, err := agent.SessionLoad(ctx, nil)
			return err
		},
		"promptCapabilities.image": func(ctx context.Context, agent *acpv1.AgentConn) error {
			_, err := agent.SessionPrompt(ctx, imagePrompt)
			return err
		},
		"sessionCapabilities.additionalDirectories": func(ctx context.Context, agent *acpv1.AgentConn) error {
			_, err := agent.SessionNew(ctx, &acpv1.NewSessionRequest{AdditionalDirectories: []string{"/a"}})
			return err
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			w, agent := version(1).newRawAgent(t, nil, hooks{})
			assertEqual(t, assertErrorAs[*acp.CapabilityError](t, sendRequest(t.Context(), agent.(*acpv1.AgentConn))).Capability, capability)
			w.expectNoOutput()

			w, agent = version(1).newRawAgent(t, &acp.Options{IgnoreCapabilities: true}, hooks{})
			waitForResponse := runAsync(func() error { return sendRequest(t.Context(), agent.(*acpv1.AgentConn)) })
			w.sendLines(formatResponse(w.expectLine(), `{"sessionId":"s","stopReason":"end_turn"}`))
			testutil.RequireNoError(t, waitForResponse())
		})
	}
}

func TestUnadvertisedUpdatesAreDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options := []acpv1.SessionConfigOption{
			{ID: "flag", Type: &acpv1.SessionConfigOptionBoolean{}},
			{ID: "model", Type: &acpv1.SessionConfigOptionSelect{Options: acpv1.SessionConfigSelectOptionsUngrouped{}}},
		}
		agent := hooks{}.newAgentV1()
		agent.SessionNew = func(ctx context.Context, peer *acpv1.ClientConn, _ *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
			for _, update := range []acpv1.SessionUpdate{&acpv1.SessionUpdateNotice{}, &acpv1.SessionUpdateConfigOptionUpdate{ConfigOptions: options}} {
				if err := peer.SessionUpdate(ctx, &acpv1.SessionNotification{Update: update}); err != nil {
					return nil, err
				}
			}
			return &acpv1.NewSessionResponse{ConfigOptions: options}, nil
		}
		var drops []string
		w, _ := serveAgents(t, &acp.Options{OnDrop: func(d acp.Drop) {
			drops = append(drops, fmt.Sprint(d.Method, " ", d.Whole, " ", assertErrorAs[*acp.CapabilityError](t, d.Err).Capability))
		}}, agent)
		w.sendLines(formatRequest(0, "initialize", `{"protocolVersion":1}`), formatRequest(1, "session/new", newParams))
		w.expectLine(`"id":0`)
		w.expectLine(`"config_option_update","configOptions":[{"type":"select"`)
		w.expectLine(`"id":1`, `"configOptions":[{"type":"select"`)
		assertEqual(t, drops, []string{
			"session/update true session.notices",
			"session/update false session.configOptions.boolean",
			"session/new false session.configOptions.boolean",
		})
		assertEqual(t, options[0].ID, "flag")
	})
}
