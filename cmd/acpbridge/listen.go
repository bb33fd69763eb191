package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os/exec"
	"os/signal"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/adapter"
	"github.com/acpgen/acpgen/generated/remote"
)

const listenPath = "/acp"

// serveListen runs the agent's command once for each connection, until a signal
// arrives. No client input becomes part of the command.
func serveListen(c *cli.Context, token string, proxies chain, opts *adapter.Options) error {
	command := c.Args().Slice()
	if _, err := exec.LookPath(command[0]); err != nil {
		return err
	}
	serverOpts, err := buildServerOptions(c, token)
	if err != nil {
		return err
	}
	serverOpts.Logger, opts.LoginEnv = opts.Logger, nil
	opts.MaxMessageSize = max(serverOpts.MaxMessageSize, acp.DefaultMaxMessageSize)
	launchAgent := newLauncher(command)
	handler, err := remote.NewServer(func(ctx context.Context, client acp.Transport) error {
		return proxies.runBridge(ctx, client, launchAgent, opts)
	}, serverOpts)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(c.Context, forwardedSignals...)
	defer stop()
	listener, scheme, err := openListener(c)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle(listenPath, handler)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "the agent is at the path "+listenPath, http.StatusNotFound)
	})
	server := &http.Server{
		Handler: mux, ErrorLog: slog.NewLogLogger(opts.Logger.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: remote.DefaultStallTimeout, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	server.Protocols = new(http.Protocols)
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	opts.Logger.Info("listening", "url", scheme+"://"+listener.Addr().String()+listenPath)
	serveErr := make(chan error, 1)
	go func() { serveErr <- server.Serve(listener) }()
	select {
	case err = <-serveErr:
	case <-ctx.Done():
	}
	err = errors.Join(err, handler.Close())
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = server.Shutdown(ctx) // streams that do not close in time are aborted on exit
	return err
}

func buildServerOptions(c *cli.Context, token string) (remote.ServerOptions, error) {
	opts := remote.ServerOptions{
		Authenticate: remote.BearerToken(token), Hosts: c.StringSlice("allow-host"), Origins: c.StringSlice("allow-origin"),
		MaxConnections: c.Int("max-connections"), MaxMessageSize: c.Int("max-message-size"),
	}
	switch allowsAnyone := c.Bool("insecure-allow-anyone"); {
	case opts.MaxConnections < 1 || opts.MaxMessageSize < 1:
		return opts, newUsageError("--max-connections and --max-message-size must be at least 1")
	case allowsAnyone && token != "":
		return opts, newUsageError("--insecure-allow-anyone would ignore the token; omit one of them")
	case allowsAnyone:
		opts.Authenticate = remote.InsecureAllowAnyone
	case token == "":
		return opts, fmt.Errorf("an agent runs commands, so --listen needs a token in %s or --token-file; --insecure-allow-anyone opts out", tokenVariable)
	}
	return opts, nil
}

func openListener(c *cli.Context) (_ net.Listener, scheme string, err error) {
	var tlsConfig *tls.Config
	if c.IsSet("tls-cert") || c.IsSet("tls-key") {
		certificate, err := tls.LoadX509KeyPair(c.String("tls-cert"), c.String("tls-key"))
		if err != nil {
			return nil, "", fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		tlsConfig = &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}
	}
	address, err := resolveListenAddress(c.String("listen"), tlsConfig != nil || c.Bool("insecure-plain-text"))
	if err != nil {
		return nil, "", err
	}
	listener, err := net.ListenTCP("tcp", address)
	switch {
	case err != nil:
		return nil, "", err
	case tlsConfig == nil:
		return listener, "http", nil
	}
	return tls.NewListener(listener, tlsConfig), "https", nil
}

// resolveListenAddress defaults the host to loopback, where package net would use every
// interface.
func resolveListenAddress(addressText string, allowNonLoopback bool) (*net.TCPAddr, error) {
	if !strings.Contains(addressText, ":") {
		addressText = ":" + addressText
	}
	host, port, err := net.SplitHostPort(addressText)
	if err != nil || port == "" || strings.Trim(port, "0123456789") != "" {
		return nil, newUsageError("--listen needs a port or HOST:PORT, such as 8080 or 0.0.0.0:8080")
	}
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err == nil && !address.IP.IsLoopback() && !allowNonLoopback {
		return nil, fmt.Errorf("on %s the network could read the token; add --tls-cert and --tls-key, or --insecure-plain-text behind a proxy that has TLS", address)
	}
	return address, err
}
