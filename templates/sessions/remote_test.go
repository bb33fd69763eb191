package sessions

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/remote"
)

func TestTurnOutlivesConnectionOfRemoteServer(t *testing.T) {
	for _, scheme := range []string{"ws", "http"} {
		a, serveDone := newFileAgent(t, t.TempDir()), make(chan struct{}, 3)
		server, err := remote.NewServer(func(ctx context.Context, transport acp.Transport) error {
			defer func() { serveDone <- struct{}{} }()
			return a.Agent(acpv2.Implementation{}).Serve(ctx, transport, &a.options)
		}, remote.ServerOptions{Logger: a.options.Logger, Authenticate: func(r *http.Request) (string, error) { return r.Header.Get("Authorization"), nil }})
		requireNoError(t, err)
		listener := httptest.NewServer(server)
		dialAsUser := func(user string) *testClient {
			transport, err := remote.Dial(t.Context(), scheme+strings.TrimPrefix(listener.URL, "http"), &remote.DialOptions{Token: user})
			requireNoError(t, err)
			return newTestClient(t, transport, &a.options)
		}
		first := dialAsUser("alice")
		id := first.createSession("/a").SessionID
		_, err = first.sendPrompt("wait", "")
		requireNoError(t, err)
		requireNoError(t, first.Close())
		<-serveDone

		otherUser, second := dialAsUser("bob"), dialAsUser("alice")
		requireErrorIs(t, otherUser.resumeSession(id, nil), acp.ErrResourceNotFound)
		requireNoError(t, second.resumeSession(id, &acpv2.ReplayFromStart{}))
		close(a.unblockTurn)
		<-second.idle
		requireEqual(t, second.takeEvents(), "user:wait replay_complete running say:done idle:end_turn")
		_, _, _ = otherUser.Close(), second.Close(), server.Close()
		listener.Close()
		requireNoError(t, a.Close())
	}
}
