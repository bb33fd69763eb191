package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/acpgen/acpgen/generated/acp"
)

// DialOptions configure [Dial]. A nil *DialOptions means the defaults.
type DialOptions struct {
	// Token is sent as "Authorization: Bearer Token".
	Token string
	// Header is added to every request.
	Header http.Header
	// HTTPClient supplies the TLS settings, the proxy and the cookie jar. Its
	// timeout and its redirect policy are not used. If it has no jar, connections with
	// the same URL, Token, Header and HTTPClient share one for the life of the process.
	HTTPClient *http.Client
	// StallTimeout ends a connection whose server does not answer a ping, or sends
	// neither an event nor a keep-alive on a stream. The default is
	// [DefaultStallTimeout]. Servers send a keep-alive every 15 seconds.
	StallTimeout time.Duration
	// InsecureAllowPlainText permits ws and http URLs with a non-loopback host. An
	// on-path attacker can then read the token and control the agent.
	InsecureAllowPlainText bool
}

// StatusError is an HTTP response with a failure status. That includes redirects, which
// are never followed because they could send credentials and prompts to another host.
type StatusError struct {
	Code int
	Body string // the first 512 bytes
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server responded with %d %s: %q", e.Code, http.StatusText(e.Code), e.Body)
}

func newStatusError(response *http.Response) *StatusError {
	const maxBodyLength = 512
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxBodyLength)) // a partial body is acceptable
	return &StatusError{Code: response.StatusCode, Body: string(bytes.TrimSpace(body))}
}

// Dial returns a transport to the agent at a ws, wss, http or https URL. A WebSocket
// connects immediately, within ctx. Streamable HTTP connects on the first message,
// which must be initialize.
func Dial(ctx context.Context, address string, opts *DialOptions) (acp.Transport, error) {
	opts = cmp.Or(opts, &DialOptions{})
	u, err := opts.Check(address)
	if err != nil {
		return nil, err
	}
	header := http.Header{}
	for name, values := range opts.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	if opts.Token != "" {
		header.Set("Authorization", "Bearer "+opts.Token)
	}
	client, closeIdleConnections := opts.newClient()
	if client.Jar == nil {
		client.Jar = getCookieJar(address, header, opts.HTTPClient)
	}
	stallTimeout := cmp.Or(max(opts.StallTimeout, 0), DefaultStallTimeout)
	if u.Scheme == "http" || u.Scheme == "https" {
		return newHTTPClient(client, closeIdleConnections, address, header, stallTimeout), nil
	}
	defer closeIdleConnections()
	ws, response, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: client, HTTPHeader: header}) //nolint:bodyclose // websocket.Dial closes the response body
	switch {
	case err == nil:
		return newSocket(newConnState(), ws, stallTimeout), nil
	case response != nil && response.StatusCode != http.StatusSwitchingProtocols:
		err = newStatusError(response)
	}
	return nil, fmt.Errorf("connect to %s: %w", u.Host, stripURL(err))
}

// Check parses an address, and returns the error that [Dial] would give for it
// before it connects.
func (o *DialOptions) Check(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if !strings.Contains(address, "://") {
		return nil, errInvalidScheme
	} else if err != nil {
		return nil, fmt.Errorf("the agent's URL is invalid: %w", stripURL(err))
	}
	isPlainText := u.Scheme == "ws" || u.Scheme == "http"
	switch {
	case u.Hostname() == "" || !isPlainText && u.Scheme != "wss" && u.Scheme != "https":
		return nil, errInvalidScheme
	case isPlainText && !isLoopback(u.Hostname()) && (o == nil || !o.InsecureAllowPlainText):
		return nil, fmt.Errorf("%s://%s: %w", u.Scheme, u.Host, ErrPlainText)
	}
	return u, nil
}

var errInvalidScheme = errors.New("the agent's URL must be ws://, wss://, http:// or https://, and a host")

// ErrPlainText is the error for a ws or http URL with a non-loopback host.
var ErrPlainText = errors.New("plain text exposes credentials and prompts on the network; use wss or https")

// newClient returns the HTTP client of one connection and its cleanup function.
func (o *DialOptions) newClient() (_ *http.Client, closeIdleConnections func()) {
	client := *cmp.Or(o.HTTPClient, &http.Client{})
	client.Timeout = 0
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	if defaultTransport, ok := http.DefaultTransport.(*http.Transport); ok && client.Transport == nil {
		client.Transport = defaultTransport.Clone()
		return &client, client.CloseIdleConnections
	}
	return &client, func() {}
}

// stripURL removes the URL from err, because its query may contain a secret.
func stripURL(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	}
	return err
}
