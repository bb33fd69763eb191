package filediff

import (
	"cmp"
	"context"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acptest"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/adapter"
	"github.com/acpgen/acpgen/generated/sessions"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestMain(m *testing.M) {
	testutil.ExitIfOutputIsStale("adapter", "sessions")
	m.Run()
}

type textChange struct {
	oldText *string
	newText string
}

// generateChange edits up to 3 line ranges of a random text that includes patch syntax.
func generateChange(random *rand.Rand) textChange {
	sampleLines := []string{"a\n", "b\r\n", "\n", "-- x\n", "++ y\n", "@@ -1 +1 @@\n", "\\ No newline at end of file\n", "é\n", " \n"}
	pickLine := func() string { return sampleLines[random.IntN(len(sampleLines))] }
	pickLastLine := func() string { return []string{"", "", "end"}[random.IntN(3)] }
	lines := make([]string, random.IntN(4)*random.IntN(20))
	for index := range lines {
		lines[index] = pickLine()
	}
	oldText := strings.Join(lines, "") + pickLastLine()
	for range random.IntN(4) {
		start := random.IntN(len(lines) + 1)
		lines = slices.Replace(lines, start, min(start+random.IntN(3), len(lines)), pickLine())
	}
	newText := strings.Join(lines, "") + pickLastLine()
	switch kind := random.IntN(10); {
	case kind == 0 || newText == oldText:
		return textChange{nil, newText}
	case kind == 1 && oldText != "":
		return textChange{&oldText, ""}
	}
	return textChange{&oldText, newText}
}

func TestV1ClientReceivesWholeOldAndNewText(t *testing.T) {
	cwd, changes := t.TempDir(), make(chan textChange, 1)
	path := filepath.Join(cwd, `my "é".txt`)
	store := &sessions.Store{Turn: func(ctx context.Context, turn *sessions.Turn) error {
		call, err := turn.StartToolCall(ctx, sessions.ToolCallInfo{Title: "Edit"})
		if change := <-changes; err == nil {
			err = Attach(ctx, call, path, change.oldText, change.newText)
		}
		if err != nil {
			return err
		}
		return call.Finish(call.RequestPermission(ctx, sessions.Permission{}))
	}}
	pair := acptest.NewPair(t, acpv1.Protocol())
	pair.Serve(func(ctx context.Context, transport acp.Transport) error {
		return adapter.Serve(ctx, transport, store.Agent(acpv2.Implementation{Name: "test", Version: "1"}), nil)
	})
	client := acptest.NewPeer(t, pair.Client)
	client.Call(acpv1.MethodInitialize, &acpv1.InitializeRequest{ProtocolVersion: acpv1.Version}).Result(nil)
	var session acpv1.NewSessionResponse
	client.Call(acpv1.MethodSessionNew, &acpv1.NewSessionRequest{Cwd: cwd}).Result(&session)

	random := rand.New(rand.NewPCG(16, 5))
	for range 200 {
		expected := generateChange(random)
		changes <- expected
		prompt := client.Call(acpv1.MethodSessionPrompt, &acpv1.PromptRequest{SessionID: session.SessionID, Prompt: []acpv1.ContentBlock{acpv1.TextBlock("go")}})
		var request acpv1.RequestPermissionRequest
		client.Expect(acpv1.MethodSessionRequestPermission, &request).Reply(acpv1.PermissionSelected("allow"))
		prompt.Result(nil)
		actual, isDiff := request.ToolCall.Content[0].(*acpv1.ToolCallContentDiff)
		if !isDiff || len(request.ToolCall.Content) != 1 || actual.Path != path || actual.NewText != expected.newText ||
			(actual.OldText == nil) != (expected.oldText == nil) || actual.OldText != nil && *actual.OldText != *expected.oldText {
			data, _ := request.MarshalJSON()
			t.Fatalf("the change from %q to %q converts to %s", *cmp.Or(expected.oldText, new("(no file)")), expected.newText, data)
		}
	}
}

func TestRelativePathIsRejected(t *testing.T) {
	if _, err := NewContent("notes.txt", nil, "", 3); err == nil {
		t.Error("NewContent accepted a relative path")
	}
}
