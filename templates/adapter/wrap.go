package adapter

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/acpgen/acpgen/generated/acp"
)

// Wrap is [Dial] for an agent that cannot be restarted. If a v1 agent responds to a v2
// initialize, it receives a second initialize on the same transport; set
// [Options.AgentVersion] for an agent that rejects that. Closing the result closes agent.
func Wrap(ctx context.Context, agent acp.Transport, opts *Options) acp.Transport {
	resolvedOptions := opts.resolveDefaults()
	resolvedOptions.cannotRestart = true
	var isLaunched atomic.Bool
	launch := func(context.Context) (acp.Transport, error) {
		if isLaunched.Swap(true) {
			return nil, errors.New("the agent's transport was closed after a failed initialize")
		}
		return agent, nil
	}
	return startInProcessServer(ctx, resolvedOptions.Grace, func(ctx context.Context, client acp.Transport) error {
		err := Bridge(ctx, client, launch, &resolvedOptions)
		if !isLaunched.Swap(true) {
			err = errors.Join(err, agent.Close())
		}
		return err
	})
}
