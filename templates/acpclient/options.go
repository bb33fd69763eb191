package acpclient

import (
	"cmp"
	"context"
	"os/exec"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/adapter"
)

// The defaults of [Options].
const (
	DefaultStartTimeout  = 2 * time.Minute
	DefaultCancelTimeout = 30 * time.Second
)

// Options configure a [Client]. A nil *Options, or a zero field, means the default.
type Options struct {
	// Info is the name and version that the client sends in initialize.
	Info acpv2.Implementation
	// AgentVersion is the agent's protocol version, 1 or 2. By default it is detected,
	// which starts a v1 agent twice.
	AgentVersion int
	// StartTimeout limits initialize, and each session/new.
	StartTimeout time.Duration
	// CancelTimeout limits the wait for the agent to end a cancelled turn.
	CancelTimeout time.Duration

	// OnUpdate receives every update of every session, right after it was applied to the
	// session's state: also replayed history, updates between turns, updates of subagents,
	// and those that precede the result of session/new. Calls do not overlap. It delays
	// the connection while it runs, so it must not wait for the client or the agent.
	OnUpdate func(session *Session, update acpv2.SessionUpdate)
	// Permissions decides permission requests. The default denies all.
	Permissions Permissions

	// ChooseAuthMethod is called when the agent requires authentication. The client logs
	// in with the chosen method and repeats the failed request once. If it is nil, the
	// request fails with [acp.ErrAuthRequired].
	ChooseAuthMethod func(ctx context.Context, methods []AuthMethod) (acpv2.AuthMethodID, error)
	// RunTerminalLogin runs cmd on the user's terminal, and returns nil for exit status 0.
	// cmd is the command given to [Start] with the method's arguments and environment
	// added. If it is nil, or with [Connect], no terminal method is offered.
	RunTerminalLogin func(ctx context.Context, cmd *exec.Cmd) error

	// Files and Terminals serve a v1 agent. Their requests do not pass through
	// Permissions: setting a host grants the access.
	Files     *FileHost
	Terminals *TerminalHost

	// Handlers adds capabilities and handlers, such as those of elicitation or of
	// extensions. Its Info, SessionUpdate and SessionRequestPermission are not used.
	Handlers acpv2.Client
	// Connection holds the limits, the logger and the trace.
	Connection acp.Options
	// OnLoss is called for each element that the adapter cannot translate. The default logs it at
	// the debug level.
	OnLoss func(adapter.Loss)
}

func (o *Options) applyDefaults() Options {
	resolved := acpjson.Deref(o)
	resolved.Info.Name, resolved.Info.Version = cmp.Or(resolved.Info.Name, "acpclient"), cmp.Or(resolved.Info.Version, "unknown")
	resolved.StartTimeout = cmp.Or(max(resolved.StartTimeout, 0), DefaultStartTimeout)
	resolved.CancelTimeout = cmp.Or(max(resolved.CancelTimeout, 0), DefaultCancelTimeout)
	if resolved.OnLoss == nil {
		logger := resolved.Connection.WithDefaults().Logger
		resolved.OnLoss = func(loss adapter.Loss) {
			logger.Debug("acpclient: not translated", "code", loss.Code, "element", loss.Element, "method", loss.Method)
		}
	}
	return resolved
}
