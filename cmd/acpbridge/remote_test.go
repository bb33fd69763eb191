package main_test

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/remote"
	"github.com/acpgen/acpgen/internal/testutil"
)

var schemes = []string{"ws", "http"}

func writeTempFile(t *testing.T, data []byte) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "file")
	testutil.RequireNoError(t, os.WriteFile(name, data, 0o600))
	return name
}

func buildProxyCommand(args string) string { return `"` + os.Args[0] + `" proxy ` + args }

func TestListenConnectAndProxiesCombine(t *testing.T) {
	address, _ := startListener(t, "--token-file", writeTempFile(t, []byte("\uFEFF"+token+"\r\n")), "--proxy", buildProxyCommand("far"))
	for _, scheme := range schemes {
		clientBridge := startProcess(t, newBridgeCommand("--proxy", buildProxyCommand(`a,b  "c d" e\f $HOME`), "--proxy", buildProxyCommand("second"), "--connect", scheme+address))
		e := newEditor(t, clientBridge)
		e.expectEcho(t, `hi["a,b" "c d" "e\\f" "$HOME"]["second"]["far"]`)
		if testutil.RequireNoError(t, clientBridge.CloseWrite()); !clientBridge.Wait().Success() {
			t.Errorf("%s: the bridge ended with %v", scheme, clientBridge.Wait())
		}
	}
}

func TestProxyChainRewritesPromptOnStdio(t *testing.T) {
	newEditor(t, startProcess(t, newBridgeCommand("--proxy", buildProxyCommand("p"), "--", os.Args[0], "agent"))).expectEcho(t, `hi["p"]`)
}

func TestPipedRequestsReceiveTranslatedResponses(t *testing.T) {
	address, _ := startListener(t)
	for _, scheme := range schemes {
		cmd := newBridgeCommand("--connect", scheme+address)
		cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":2,"info":{"name":"c","version":"1"}}}
			{"jsonrpc":"2.0","id":2,"method":"session/new","params":{"cwd":"/"}}`)
		if out, err := cmd.Output(); err != nil || !strings.Contains(string(out), `"protocolVersion":2`) || !strings.Contains(string(out), `"id":2,"result":{"sessionId"`) {
			t.Errorf("%s: got %s, %v", scheme, out, err)
		}
	}
}

// waitForAgentExit waits for EOF on the connection that the agent has opened to monitor.
func waitForAgentExit(t *testing.T, monitor net.Listener) {
	t.Helper()
	conn, err := monitor.Accept()
	testutil.RequireNoError(t, err)
	defer conn.Close()
	testutil.RequireNoError(t, conn.SetReadDeadline(time.Now().Add(time.Minute)))
	if _, err := io.ReadAll(conn); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal("the agent is still running")
	}
}

func TestLostConnectionTerminatesAgent(t *testing.T) {
	address, server := startListener(t)
	monitor, err := net.Listen("tcp", "127.0.0.1:0")
	testutil.RequireNoError(t, err)
	defer monitor.Close()
	for _, c := range []struct{ scheme, closeCause string }{{"ws", "disconnect"}, {"http", "disconnect"}, {"ws", "signal"}} {
		client, breakConnections := testutil.NewDisconnectableClient()
		transport, err := remote.Dial(t.Context(), c.scheme+address, &remote.DialOptions{Token: token, HTTPClient: client})
		testutil.RequireNoError(t, err)
		e := newEditor(t, transport)
		go func() {
			if <-e.messages; c.closeCause == "signal" {
				_ = server.Signal(os.Interrupt)
				return
			}
			breakConnections()
		}()
		if err := e.sendPrompt(t.Context(), "hang "+monitor.Addr().String()); !errors.Is(err, acp.ErrClosed) {
			t.Errorf("%v: the prompt ended with %v", c, err)
		}
		waitForAgentExit(t, monitor)
	}
}

func TestInvalidTokenIsReported(t *testing.T) {
	address, _ := startListener(t)
	for _, scheme := range schemes {
		cmd := newBridgeCommand("--connect", scheme+address, "--token-file", writeTempFile(t, []byte("wrong-"+token)))
		var stderr strings.Builder
		cmd.Stderr = &stderr
		clientBridge := startProcess(t, cmd)
		testutil.RequireNoError(t, clientBridge.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":1}}`+"\n")))
		response, _ := clientBridge.Read()
		if !strings.Contains(string(response), "401 Unauthorized") {
			t.Errorf("%s: got %s", scheme, response)
		}
		if _ = clientBridge.Close(); strings.Contains(stderr.String(), token) {
			t.Errorf("%s: the log contains the token: %s", scheme, &stderr)
		}
	}
}

func TestUnknownPathReportsEndpoint(t *testing.T) {
	address, _ := startListener(t)
	_, err := remote.Dial(t.Context(), "ws"+strings.TrimSuffix(address, "/acp"), &remote.DialOptions{Token: token})
	if err == nil || !strings.Contains(err.Error(), "the agent is at the path /acp") {
		t.Errorf("Dial returned %v, expected an error that names /acp", err)
	}
}

func TestListenServesHTTP2WithPriorKnowledge(t *testing.T) {
	address, _ := startListener(t)
	http2Only := &http.Transport{Protocols: new(http.Protocols)}
	http2Only.Protocols.SetUnencryptedHTTP2(true)
	transport, err := remote.Dial(t.Context(), "http"+address, &remote.DialOptions{Token: token, HTTPClient: &http.Client{Transport: http2Only}})
	testutil.RequireNoError(t, err)
	newEditor(t, transport).expectEcho(t, "hi")
}

func TestListenServesTLS(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_FILE is not used on this operating system")
	}
	tlsServer := httptest.NewTLSServer(nil)
	tlsServer.Close()
	key, err := x509.MarshalPKCS8PrivateKey(tlsServer.TLS.Certificates[0].PrivateKey)
	testutil.RequireNoError(t, err)
	certificate := writeTempFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: tlsServer.Certificate().Raw}))
	address, _ := startListener(t, "--tls-cert", certificate, "--tls-key", writeTempFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	for _, scheme := range schemes {
		cmd := newBridgeCommand("--connect", scheme+address)
		cmd.Env = append(cmd.Env, "SSL_CERT_FILE="+certificate)
		newEditor(t, startProcess(t, cmd)).expectEcho(t, "hi")
	}
}

// Each command line is rejected before a socket is opened.
func TestInvalidArgumentsAreRejected(t *testing.T) {
	agent := " -- " + bridgeBinary
	for args, expected := range map[string]string{
		"--listen 0" + agent: "needs a token",
		"--listen 0 --token-file " + writeTempFile(t, []byte(" \n")) + agent:                         "contains no token",
		"--listen 0 --token-file " + writeTempFile(t, []byte("a\nb")) + agent:                        "one word",
		"--listen 0 --insecure-allow-anyone --token-file " + writeTempFile(t, []byte(token)) + agent: "would ignore the token",
		"--listen 0.0.0.0:0 --token-file " + writeTempFile(t, []byte(token)) + agent:                 "could read the token",
		"--listen localhost --insecure-allow-anyone" + agent:                                         "needs a port",
		"--listen 0 --insecure-allow-anyone --allow-origin *" + agent:                                "scheme and a host",
		"--listen 0 --insecure-allow-anyone --tls-cert missing" + agent:                              "--tls-key",
		"--listen 0 --connect ws://localhost":                                                        "either",
		"--connect ws://localhost login":                                                             "takes no command",
		"--connect localhost":                                                                        "must be ws://",
		"--allow-fs" + agent:                                                                         "only with --connect",
		"--allow-host a" + agent:                                                                     "only with --listen",
		`--proxy "unclosed` + agent:                                                                  "not one command",
		"--proxy no-such-proxy" + agent:                                                              "no-such-proxy",
	} {
		cmd := newBridgeCommand(strings.Fields(args)...)
		cmd.Env = append(cmd.Env, "ACPBRIDGE_TOKEN=")
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), expected) {
			t.Errorf("%s: got %v and %s, expected %s", args, cmd.ProcessState, out, expected)
		}
	}
}
