package acp_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
)

func TestResultHookRunsBetweenNotifications(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var events []string
		client := &acpv1.Client{
			SessionUpdate: func(_ context.Context, _ *acpv1.AgentConn, notification *acpv1.SessionNotification) error {
				time.Sleep(time.Second)
				events = append(events, string(notification.SessionID))
				return nil
			},
			SessionRequestPermission: func(context.Context, *acpv1.AgentConn, *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
				return acpv1.PermissionCancelled(), nil
			},
		}
		agent := &acpv1.Agent{
			SessionNew: func(ctx context.Context, peer *acpv1.ClientConn, _ *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
				acp.AfterReply(ctx, func(ctx context.Context) {
					_ = peer.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: "after", Update: acpv1.AgentText("x")})
				})
				err := peer.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: "before", Update: acpv1.AgentText("x")})
				return &acpv1.NewSessionResponse{SessionID: "result"}, err
			},
			SessionPrompt: func(context.Context, *acpv1.ClientConn, *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
				return nil, acp.ErrInternal
			},
		}
		clientEnd, agentEnd := acp.Pipe()
		go func() { _ = agent.Serve(t.Context(), agentEnd, nil) }()
		connection, err := client.Connect(t.Context(), clientEnd, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer connection.Close()
		ctx := acp.WithResultHook(t.Context(), func(result *acpv1.NewSessionResponse) { events = append(events, string(result.SessionID)) })
		_, err = connection.SessionNew(ctx, &acpv1.NewSessionRequest{Cwd: t.TempDir()})
		time.Sleep(time.Minute)
		synctest.Wait()
		if expected := []string{"before", "result", "after"}; err != nil || !slices.Equal(events, expected) {
			t.Errorf("events are %q (error: %v), expected %q", events, err, expected)
		}
	})
}
