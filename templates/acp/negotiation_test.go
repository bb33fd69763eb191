package acp_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestVersionMismatchFailsConnect(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, _ := serveAgents(t, nil, hooks{}.newAgentV1())
		_, err := version(2).connectClient(t.Context(), w.Transport, nil, hooks{})
		assertEqual(t, *assertErrorAs[*acp.VersionError](t, err), acp.VersionError{Client: 2, Agent: 1})
		assertEqual(t, err.Error(), "initialize: the agent selected protocol version 1, but this client supports only version 2")

		w, _ = serveAgents(t, nil, hooks{}.newAgentV2())
		_, err = version(1).connectClient(t.Context(), w.Transport, nil, hooks{})
		assertErrorIs(t, err, acp.ErrUnsupportedVersion)
		assertEqual(t, string(assertErrorAs[*acp.Error](t, err).Data), `{"requested":1,"supported":[2]}`)
	})
}

func TestServeSelectsHighestSupportedVersion(t *testing.T) {
	v1, v2 := hooks{}.newAgentV1(), hooks{}.newAgentV2()
	for _, c := range []struct {
		params, expected string
		agents           []acp.Agent
	}{
		{`{"protocolVersion":0}`, `"protocolVersion":1`, []acp.Agent{v1}},
		{`{"protocolVersion":0}`, `"data":{"requested":0,"supported":[1,2]}`, []acp.Agent{v2, v1}},
		{`{"protocolVersion":1}`, `"protocolVersion":1`, []acp.Agent{v2, v1}},
		{`{"protocolVersion":2}`, `invalid params: info: required`, []acp.Agent{v1, v2}},
		{`{"protocolVersion":3,"info":7}`, `"protocolVersion":2`, []acp.Agent{v1, v2}},
		{`{"protocolVersion":"1"}`, `"code":-32602`, []acp.Agent{v1, v2}},
		{`{"protocolVersion":65536}`, `"code":-32602`, []acp.Agent{v1}},
		{`{}`, `"code":-32602`, []acp.Agent{v2}},
	} {
		synctest.Test(t, func(t *testing.T) {
			assertContains(t, serveLines(t, c.agents, formatRequest(1, "initialize", c.params))[0], c.expected)
		})
	}
}

func TestLastSuccessfulInitializeApplies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var rejection error
		v1 := hooks{initialize: func(context.Context) error { return rejection }}.newAgentV1()
		formatInitialize := func(v version) string { return formatRequest(1, "initialize", v.getInitializePayload()) }
		promptRequest := formatRequest(2, "session/prompt", formatPromptParams("s"))

		out := serveLines(t, []acp.Agent{v1, hooks{}.newAgentV2()}, "noise", formatInitialize(2), formatInitialize(1), promptRequest)
		assertContains(t, out[0], "-32700")
		assertEqual(t, out[3], formatResponse(2, version(1).getPromptResult()))

		rejection = acp.ErrInternal
		w, _ := serveAgents(t, nil, v1, hooks{}.newAgentV2())
		for _, step := range [][2]string{
			{formatInitialize(2), `"protocolVersion":2`},
			{formatInitialize(1), `"code":-32603`},
			{promptRequest, version(2).getPromptResult()},
			{formatInitialize(2), `"code":-32600`},
		} {
			w.sendLines(step[0])
			w.expectLine(step[1])
		}
	})
}

func TestServeRejectsMisconfiguredAgents(t *testing.T) {
	for expected, agents := range map[string][]acp.Agent{
		"there is no agent to serve":                    nil,
		"two agents implement protocol version 1":       {hooks{}.newAgentV1(), hooks{}.newAgentV1()},
		"no handler for session/new, which is required": {&acpv1.Agent{}, hooks{}.newAgentV2()},
	} {
		synctest.Test(t, func(t *testing.T) {
			_, waitForServe := serveAgents(t, nil, agents...)
			assertContains(t, waitForServe().Error(), expected)
		})
	}
}

func TestEveryRejectionOfInitializeIsIdentifiable(t *testing.T) {
	for outcome, isRejection := range map[string]bool{
		`"error":{"code":-32600,"message":"Invalid request"}`: true,
		`"error":{"code":-32603,"message":"Internal error"}`:  true,
		`"error":"no"`:                   true,
		`"result":{"protocolVersion":1}`: true,
		`"result":{"protocolVersion":2,"agentCapabilities":{}}`: true,
		``: false, // the agent disconnects
	} {
		local, remote := acp.Pipe()
		waitForConnect := runAsync(func() error {
			_, err := version(2).connectClient(t.Context(), remote, withDiscardLogger(nil), hooks{})
			return err
		})
		w := rawPeer{local, t}
		if id := w.expectLine("initialize"); outcome != "" {
			w.sendLines(`{"jsonrpc":"2.0","id":` + id + `,` + outcome + `}`)
		}
		testutil.RequireNoError(t, local.Close())
		if err := waitForConnect(); err == nil || errors.Is(err, acp.ErrInitializeRejected) != isRejection {
			t.Errorf("%s: got the error %v, expected a match of ErrInitializeRejected to be %t", outcome, err, isRejection)
		}
	}
}
