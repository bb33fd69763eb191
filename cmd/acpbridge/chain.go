package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/adapter"
	"github.com/acpgen/acpgen/generated/proxy"
)

// chain holds the launchers of one connection's proxies, ordered from client to agent.
type chain []adapter.Launcher

// parseChain splits each command at spaces outside double quotes. No shell runs, and a
// backslash is literal, as Windows paths require.
func parseChain(commands []string) (chain, error) {
	var launchers chain
	for _, command := range commands {
		reader := csv.NewReader(strings.NewReader(strings.TrimSpace(command)))
		reader.Comma = ' '
		lines, err := reader.ReadAll()
		if err != nil || len(lines) != 1 || lines[0][0] == "" {
			return nil, newUsageError(fmt.Sprintf("--proxy %q is not one command; put double quotes around a whole argument that contains spaces", command))
		}
		arguments := slices.DeleteFunc(lines[0], func(word string) bool { return word == "" })
		if _, err := exec.LookPath(arguments[0]); err != nil {
			return nil, fmt.Errorf("--proxy: %w", err)
		}
		launchers = append(launchers, newLauncher(arguments))
	}
	return launchers, nil
}

// runBridge runs [adapter.Bridge] behind the proxies. They are on the client's side of
// any translation, so a policy checks exactly the messages that the client receives.
func (c chain) runBridge(ctx context.Context, client acp.Transport, launchAgent adapter.Launcher, opts *adapter.Options) error {
	if len(c) == 0 {
		return adapter.Bridge(ctx, client, launchAgent, opts)
	}
	var proxies []acp.Transport
	for _, startProxy := range c {
		transport, err := startProxy(ctx)
		if err != nil {
			for _, openTransport := range append(proxies, client) {
				_ = openTransport.Close() // err is the cause to report
			}
			return fmt.Errorf("--proxy: %w", err)
		}
		proxies = append(proxies, transport)
	}
	untracedOptions := *opts
	untracedOptions.TraceFile = ""
	return proxy.Conduct(ctx, client, proxies, adapter.Dial(ctx, launchAgent, &untracedOptions), &opts.Options)
}
