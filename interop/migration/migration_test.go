// Package migration tests the code of docs/migrating.md.
package migration

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
)

func TestMigratedPeersInteroperate(t *testing.T) {
	for name, c := range map[string]struct {
		serve  func(context.Context, io.Reader, io.Writer) error
		prompt func(context.Context, io.Reader, io.Writer, io.Writer) error
	}{
		"neither": {serveBefore, promptBefore}, "agent": {serveAfter, promptBefore},
		"client": {serveBefore, promptAfter}, "both": {serveAfter, promptAfter},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				stdin, toAgent := io.Pipe()
				fromAgent, stdout := io.Pipe()
				defer toAgent.Close()
				go func() { stdout.CloseWithError(c.serve(t.Context(), stdin, stdout)) }()
				synctest.Wait() // serveBefore stores its connection after it has started to read
				var output strings.Builder
				if err := c.prompt(t.Context(), fromAgent, toAgent, &output); err != nil || output.String() != "You said: Hi!" {
					t.Errorf("the output is %q (error: %v)", &output, err)
				}
			})
		})
	}
}

func TestImageBlockArgumentsAreSwapped(t *testing.T) {
	const data = "iVBORw0KGgo="
	sdkBlock := sdk.ImageBlock(data, "image/png")
	generatedBlock := acpv1.ImageBlock("image/png", data)
	if image := generatedBlock.(*acpv1.ContentBlockImage); image.Data != sdkBlock.Image.Data || image.MimeType != sdkBlock.Image.MimeType {
		t.Errorf("the blocks differ: %+v and %+v", sdkBlock.Image, image)
	}
}

func Example_errors() {
	ctx := context.Background()
	stdin, toAgent := io.Pipe()
	fromAgent, stdout := io.Pipe()
	go func() { _ = serveAfter(ctx, stdin, stdout) }()
	agent, _ := (&acpv1.Client{
		SessionUpdate: func(context.Context, *acpv1.AgentConn, *acpv1.SessionNotification) error { return nil },
		SessionRequestPermission: func(context.Context, *acpv1.AgentConn, *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
			return acpv1.PermissionCancelled(), nil
		},
	}).Connect(ctx, acp.NewStream(fromAgent, toAgent), nil)
	defer agent.Close()
	_, err := agent.SessionPrompt(ctx, &acpv1.PromptRequest{SessionID: "s", Prompt: []acpv1.ContentBlock{acpv1.LinkBlock("a", "file:///a")}})

	_, isUnwrapped := err.(*acp.Error) //nolint:errorlint // the example shows that this assertion fails
	fmt.Println(isUnwrapped)
	if failure, ok := errors.AsType[*acp.Error](err); ok {
		fmt.Println(failure.Code)
	}
	fmt.Println(errors.Is(err, acp.ErrInvalidParams))
	// Output:
	// false
	// -32602
	// true
}
