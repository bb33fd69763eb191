package main

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"example.com/my-client/generated/acpclient"
	"example.com/my-client/generated/acpv2"
)

func TestHeadlessAllowsOnlyListedKinds(t *testing.T) {
	for kinds, expected := range map[string]acpv2.PermissionOptionID{"": "no", "read,edit": "no", "read,execute": "yes"} {
		run := (&testRun{flags: []string{"-prompt", "hi", "-allow", kinds}}).executeTurn(t, func(a scriptedAgent) {
			if actual := a.requestPermission("Run?"); actual != expected {
				t.Errorf("-allow %q selects %q, expected %q", kinds, actual, expected)
			}
			a.sendUpdates(append(makeUpdates("Done\x1b"), acpv2.EndTurn())...)
		})
		run.assertStdout(t, `Done\x1b`+"\n")
		if log := run.stderr.String(); strings.Contains(log, "[denied]") != (expected == "no") || !strings.Contains(log, "  | ok\n") {
			t.Errorf("stderr:\n%s", &run.stderr)
		}
	}
}

func TestHeadlessReportsStopReason(t *testing.T) {
	for expected, reason := range map[int]acpv2.IdleStateUpdateStopReason{
		0: &acpv2.IdleStateUpdateEndTurn{}, 1: &acpv2.IdleStateUpdateError{}, 3: &acpv2.IdleStateUpdateMaxTokens{}, 4: &acpv2.IdleStateUpdateMaxTurnRequests{},
		5: &acpv2.IdleStateUpdateRefusal{}, 6: &acpv2.IdleStateUpdateUnrecognized{Tag: "_other"}, 130: &acpv2.IdleStateUpdateCancelled{},
	} {
		run := (&testRun{flags: []string{"-prompt", "hi", "-json"}}).executeTurn(t, func(a scriptedAgent) { a.endTurn(reason) })
		lastLine := `"sessionId":"s","stopReason":"` + reason.WireTag() + "\"}\n"
		if actual := run.stdout.String(); run.exitStatus != expected || strings.Count(actual, "\n") != 4 || !strings.HasSuffix(actual, lastLine) {
			t.Errorf("the exit status is %d, expected %d; stdout:\n%s", run.exitStatus, expected, actual)
		}
	}
}

func TestHeadlessReportsFailureBeforeTurn(t *testing.T) {
	connect := func(context.Context, *acpclient.Options) (*acpclient.Client, error) {
		return nil, errors.New("no agent")
	}
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	for _, test := range []struct {
		ctx            context.Context
		expectedStatus int
		expectedOutput string
	}{
		{t.Context(), 1, `{"error":"no agent"}`},
		{interrupted, 130, `{"error":"interrupted"}`},
	} {
		var stdout strings.Builder
		status, err := runHeadless(test.ctx, &config{prompt: "hi", isJSON: true}, connect, &stdout, nil)
		if status != test.expectedStatus || err == nil || stdout.String() != test.expectedOutput+"\n" {
			t.Errorf("the exit status is %d (error: %v), expected %d; stdout: %s", status, err, test.expectedStatus, &stdout)
		}
	}
}

func TestInvalidFlagsAreRejected(t *testing.T) {
	for _, args := range []string{"", "-json agent", "-list -prompt hi agent", "-prompt= agent", "-allow write agent", "-mcp tools agent", "-mcp tools=./missing agent"} {
		if _, err := parseFlags(strings.Fields(args), io.Discard); err == nil {
			t.Errorf("%q was accepted", args)
		}
	}
}
