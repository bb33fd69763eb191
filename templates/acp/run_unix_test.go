//go:build unix

package acp_test

import (
	"bufio"
	"context"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestRunReturnsDespiteBackgroundDescendant(t *testing.T) {
	var output strings.Builder
	cmd := exec.Command("sh", "-c", "sleep 600 & echo out; echo err >&2; exit 3")
	cmd.Stdout, cmd.Stderr = &output, &output
	assertEqual(t, assertErrorAs[*exec.ExitError](t, acp.Run(t.Context(), cmd)).ExitCode(), 3)
	assertEqual(t, output.String(), "out\nerr\n")
}

func TestRunTerminatesGroupOnCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reader, writer := io.Pipe()
	cmd := exec.Command("sh", "-c", "echo started; sleep 600")
	cmd.Stdout = writer
	waitForRun := runAsync(func() error { return acp.Run(ctx, cmd) })
	_, err := bufio.NewReader(reader).ReadString('\n')
	testutil.RequireNoError(t, err)
	cancel()
	assertEqual(t, assertErrorAs[*exec.ExitError](t, waitForRun()).String(), "signal: terminated")
	assertErrorIs(t, acp.Run(ctx, exec.Command("true")), context.Canceled)
}
