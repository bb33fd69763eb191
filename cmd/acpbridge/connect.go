package main

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/adapter"
	"github.com/acpgen/acpgen/generated/remote"
)

// serveConnect connects the client on the standard streams to a remote agent.
func serveConnect(c *cli.Context, token string, proxies chain, opts *adapter.Options) error {
	address, dialOptions := c.String("connect"), &remote.DialOptions{Token: token, InsecureAllowPlainText: c.Bool("insecure-plain-text")}
	if _, err := dialOptions.Check(address); errors.Is(err, remote.ErrPlainText) {
		return fmt.Errorf("%w, or --insecure-plain-text", err)
	} else if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(c.Context, forwardedSignals...)
	defer stop()
	proxies = append(proxies, newRemotePolicy(opts.Logger, c.Bool).startProxy)
	err := proxies.runBridge(ctx, acp.Stdio(), func(ctx context.Context) (acp.Transport, error) {
		ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
		defer cancel()
		return remote.Dial(ctx, address, dialOptions)
	}, opts)
	if ctx.Err() != nil {
		return nil
	}
	return err
}
