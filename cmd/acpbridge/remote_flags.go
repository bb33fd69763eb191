package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/generated/remote"
)

const tokenVariable = "ACPBRIDGE_TOKEN"

// Flag categories, by mode.
const (
	listenCategory  = "with --listen:"
	connectCategory = "with --connect:"
	remoteCategory  = "with --listen or --connect:"
)

func buildRemoteFlags() []cli.Flag {
	flags := []cli.Flag{
		&cli.StringFlag{Name: "listen", Usage: "serve the agent at /acp on `ADDR`: a port on loopback, or HOST:PORT"},
		&cli.StringFlag{Name: "connect", Usage: "use the agent at `URL` (ws, wss, http or https), in place of a command"},
		&cli.StringSliceFlag{Name: "proxy", Usage: "put `COMMAND` in a proxy chain; the first is nearest the client"},

		&cli.StringFlag{Category: remoteCategory, Name: "token-file", Usage: "read the bearer token from `FILE`", DefaultText: "$" + tokenVariable, TakesFile: true},
		&cli.BoolFlag{Category: remoteCategory, Name: "insecure-plain-text", Usage: "allow a non-loopback address without TLS", DisableDefaultText: true},

		&cli.StringFlag{Category: listenCategory, Name: "tls-cert", Usage: "serve TLS with the certificate in `FILE`", TakesFile: true},
		&cli.StringFlag{Category: listenCategory, Name: "tls-key", Usage: "serve TLS with the key in `FILE`", TakesFile: true},
		&cli.StringSliceFlag{Category: listenCategory, Name: "allow-host", Usage: "accept the Host header `NAME`, in addition to localhost and IP addresses"},
		&cli.StringSliceFlag{Category: listenCategory, Name: "allow-origin", Usage: "accept browser requests from `ORIGIN`"},
		&cli.IntFlag{Category: listenCategory, Name: "max-connections", Usage: "run at most `N` agents", Value: remote.DefaultMaxConnections},
		&cli.IntFlag{Category: listenCategory, Name: "max-message-size", Usage: "reject a client's message of more than `BYTES`", Value: remote.DefaultMaxMessageSize},
		&cli.BoolFlag{Category: listenCategory, Name: "insecure-allow-anyone", Usage: "require no token: anyone who can reach the port can run commands", DisableDefaultText: true},
	}
	for _, feature := range localFeatures {
		flags = append(flags, &cli.BoolFlag{Category: connectCategory, Name: feature.flag, Usage: feature.usage, DisableDefaultText: true})
	}
	return flags
}

// checkMode rejects a flag that the mode would ignore, because most flags are security
// settings.
func checkMode(c *cli.Context) error {
	isListenMode, isConnectMode := c.IsSet("listen"), c.IsSet("connect")
	switch {
	case isListenMode && isConnectMode:
		return newUsageError("choose either --listen or --connect")
	case isConnectMode && c.NArg() > 0:
		return newUsageError("--connect takes no command, and cannot run a remote agent's terminal login")
	case !isConnectMode && c.NArg() == 0:
		return newUsageError("the agent's command is required after --")
	}
	isInactiveCategory := map[string]bool{listenCategory: !isListenMode, connectCategory: !isConnectMode, remoteCategory: !isListenMode && !isConnectMode}
	for _, flag := range buildRemoteFlags() {
		if category, name := flag.(cli.CategorizableFlag).GetCategory(), flag.Names()[0]; isInactiveCategory[category] && c.IsSet(name) {
			return newUsageError("--" + name + " is valid only " + strings.TrimSuffix(category, ":"))
		}
	}
	return nil
}
