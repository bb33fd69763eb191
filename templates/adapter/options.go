package adapter

import (
	"cmp"
	"math"
	"os/exec"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
)

// The defaults of [Options].
const (
	DefaultMaxSessionState = 16 << 20
	DefaultMaxTotalState   = 48 << 20
	DefaultMaxSessions     = 4096
	DefaultCancelWait      = 3 * time.Second
)

// Options configure the adapter. A nil *Options, or a zero field, means the default.
type Options struct {
	// Options hold the limits, the logger and the trace, which records the client's side.
	acp.Options

	// OnLoss is called for each element that could not be translated. It must
	// not block or call a peer. The default logs each kind of loss once.
	OnLoss func(Loss)
	// AgentVersion is the agent's protocol version, if it is known. It skips
	// version detection, which restarts a v1 agent.
	AgentVersion int
	// LoginEnv is added to the environment of each terminal login that the agent
	// offers, so that a wrapper can detect that the client runs it for a login.
	LoginEnv map[string]string
	// HostedCapabilities are the file and terminal capabilities of v1 that a v2 client
	// implements with extension handlers, as package acpclient does. A v1 agent is
	// offered them, and its requests reach the client under their v1 names.
	HostedCapabilities []acpv1.ClientCapability
	// LookPath returns the absolute path of a command on the agent's PATH, which
	// v2 requires for an MCP server. The default is [exec.LookPath], which is
	// correct for an agent that inherits this process's environment.
	LookPath func(command string) (string, error)

	// MaxSessionState limits the stored state of one session, in bytes of JSON.
	// Above it, finished entries are evicted. Unfinished entries and the ids of
	// evicted ones are kept.
	MaxSessionState int
	// MaxTotalState limits the stored state of all sessions of a connection. Closed
	// sessions are evicted first. The default is at least 3 times MaxSessionState.
	MaxTotalState int
	// MaxSessions limits the number of stored sessions. An open session is never
	// evicted.
	MaxSessions int
	// CancelWait is how long a v2 agent has to confirm a cancellation, before the
	// v1 client's turn ends without the confirmation. It also limits the wait for the
	// echo of a prompt once the agent is idle again.
	CancelWait time.Duration

	// isAgentInProcess is set by [Translate].
	isAgentInProcess bool
	// isV1Only is true if a newer client receives the response of a v1 agent.
	isV1Only bool
	// cannotRestart is set by [Wrap].
	cannotRestart bool
}

func (o *Options) resolveDefaults() Options {
	var resolved Options
	if o != nil {
		resolved = *o
	}
	resolved.Options = resolved.WithDefaults()
	resolved.MaxSessionState = cmp.Or(max(resolved.MaxSessionState, 0), DefaultMaxSessionState)
	resolved.MaxTotalState = cmp.Or(max(resolved.MaxTotalState, 0), max(DefaultMaxTotalState, 3*min(resolved.MaxSessionState, math.MaxInt/3)))
	resolved.MaxSessions = cmp.Or(max(resolved.MaxSessions, 0), DefaultMaxSessions)
	resolved.CancelWait = cmp.Or(max(resolved.CancelWait, 0), DefaultCancelWait)
	if resolved.LookPath == nil {
		resolved.LookPath = exec.LookPath
	}
	return resolved
}
