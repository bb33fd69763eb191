package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
)

// The defaults of [ServerOptions].
const (
	DefaultMaxConnections = 1024
	DefaultMaxMessageSize = acp.DefaultMaxMessageSize
	DefaultStallTimeout   = time.Minute
	DefaultIdleTimeout    = 24 * time.Hour
)

const allowedMethods = "GET, POST, DELETE"

// ServerOptions configure a [Server]. Only Authenticate is required.
type ServerOptions struct {
	// Authenticate is [BearerToken], a custom function, or [InsecureAllowAnyone].
	Authenticate Authenticator
	// Hosts lists the names, without a port, under which clients reach the server.
	// IP addresses and localhost need no entry.
	Hosts []string
	// Origins lists the browser origins that may connect, such as
	// "https://app.example.com". The default is none.
	Origins []string
	// Logger records rejected requests and failed connections. The default is
	// [slog.Default].
	Logger *slog.Logger

	// MaxConnections limits how many connections are served concurrently.
	MaxConnections int
	// MaxMessageSize limits one message from a client, in bytes.
	MaxMessageSize int
	// StallTimeout closes a connection whose client takes longer to initialize, continue
	// a request body, open its stream, answer a ping or read output.
	StallTimeout time.Duration
	// IdleTimeout ends a connection on which neither side has sent a message.
	IdleTimeout time.Duration
}

// Server serves ACP over WebSocket and Streamable HTTP, at the path on which it is
// mounted. The [http.Server] or a reverse proxy provides TLS and HTTP/2. For HTTP/2
// without TLS, enable UnencryptedHTTP2 in [http.Server.Protocols].
type Server struct {
	serve              func(context.Context, acp.Transport) error
	opts               ServerOptions
	connectionGroup    sync.WaitGroup
	closeContext       context.Context // cancelled by Close
	cancelCloseContext context.CancelFunc

	mu    sync.Mutex
	conns map[string]*connection
}

// NewServer returns a server that calls serve for each connection, once its client
// has sent initialize. The context holds the values of the request that opened the
// connection, and the [Principal]. The connection ends when serve returns.
func NewServer(serve func(ctx context.Context, t acp.Transport) error, opts ServerOptions) (*Server, error) {
	if opts.Authenticate == nil {
		return nil, errors.New("an agent runs commands, so ServerOptions.Authenticate is required; InsecureAllowAnyone opts out")
	}
	for _, host := range opts.Hosts {
		if strings.ContainsAny(host, ":/*") {
			return nil, fmt.Errorf("the allowed host %q must be a plain name, such as agent.example.com", host)
		}
	}
	for _, origin := range opts.Origins {
		if u, err := url.Parse(origin); err != nil || u.Host == "" || !strings.EqualFold(origin, u.Scheme+"://"+u.Host) || strings.Contains(origin, "*") {
			return nil, fmt.Errorf("the allowed origin %q must be a scheme and a host, such as https://app.example.com", origin)
		}
	}
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	opts.MaxConnections = cmp.Or(max(opts.MaxConnections, 0), DefaultMaxConnections)
	opts.MaxMessageSize = cmp.Or(max(opts.MaxMessageSize, 0), DefaultMaxMessageSize)
	opts.StallTimeout = cmp.Or(max(opts.StallTimeout, 0), DefaultStallTimeout)
	opts.IdleTimeout = cmp.Or(max(opts.IdleTimeout, 0), DefaultIdleTimeout)
	s := &Server{serve: serve, opts: opts, conns: map[string]*connection{}}
	s.closeContext, s.cancelCloseContext = context.WithCancel(context.Background())
	return s, nil
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	principal, ok := s.authorizeRequest(w, r)
	switch {
	case !ok:
	case r.Method == http.MethodGet && strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		s.serveSocket(w, r, principal)
	case r.Method == http.MethodGet:
		s.serveStream(w, r, principal)
	case r.Method == http.MethodPost:
		s.servePost(w, r, principal)
	case r.Method == http.MethodDelete:
		if c := s.findConnection(w, r, principal); c != nil {
			c.cancel(peerClosedError{})
			w.WriteHeader(http.StatusAccepted)
		}
	default:
		w.Header().Set("Allow", allowedMethods)
		http.Error(w, "expected one of "+allowedMethods, http.StatusMethodNotAllowed)
	}
}

// Close closes every connection, rejects new ones, and waits for the serve functions.
// Call it before [http.Server.Shutdown], which would wait for open streams.
func (s *Server) Close() error {
	s.mu.Lock()
	s.cancelCloseContext()
	for _, c := range s.conns {
		c.stopServing()
		c.cancel(acp.ErrClosed)
	}
	s.mu.Unlock()
	s.connectionGroup.Wait()
	return nil
}

// connection is the server's state for one client, on either transport.
type connection struct {
	*connState
	id, principal string
	serveContext  context.Context
	stopServing   context.CancelFunc
	http          *httpConn // nil for a WebSocket
}

// openConnection registers a connection until releaseConnection. If the server is
// closed or at MaxConnections, it writes status 503 and returns nil.
func (s *Server) openConnection(w http.ResponseWriter, r *http.Request, principal string, overHTTP bool) *connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closeContext.Err() != nil || len(s.conns) >= s.opts.MaxConnections {
		http.Error(w, "the server is closing, or has reached MaxConnections", http.StatusServiceUnavailable)
		return nil
	}
	c := &connection{connState: newConnState(), id: rand.Text(), principal: principal}
	c.serveContext, c.stopServing = context.WithCancel(acp.WithPrincipal(context.WithoutCancel(r.Context()), principal))
	if overHTTP {
		c.http = newHTTPConn(c.connState, s.opts.StallTimeout, r.Header.Get(preferHeader) == singleStream)
	}
	s.conns[c.id] = c
	s.connectionGroup.Add(1)
	return c
}

func (s *Server) releaseConnection(c *connection) {
	c.cancel(acp.ErrClosed)
	c.stopServing()
	s.mu.Lock()
	delete(s.conns, c.id)
	s.mu.Unlock()
	s.connectionGroup.Done()
}

// serveConnection runs the serve function and then closes t.
func (s *Server) serveConnection(c *connection, t acp.Transport) {
	var monitorGroup sync.WaitGroup
	monitorGroup.Go(func() { s.enforceTimeouts(c) })
	defer monitorGroup.Wait()
	defer c.stopServing()
	defer t.Close()
	defer func() {
		if panicValue := recover(); panicValue != nil {
			s.opts.Logger.Error("remote: serve panicked", "panic", panicValue, "stack", string(debug.Stack()))
		}
	}()
	if err := s.serve(c.serveContext, t); err != nil && !errors.Is(err, io.EOF) && c.serveContext.Err() == nil {
		s.opts.Logger.Warn("remote: a connection failed", "principal", c.principal, "error", err)
	}
}

// enforceTimeouts cancels c after IdleTimeout. It cancels the serve function's context
// peerTimeout after c has ended.
func (s *Server) enforceTimeouts(c *connection) {
	for c.ctx.Err() == nil {
		select {
		case <-c.ctx.Done():
		case <-time.After(s.opts.IdleTimeout - c.getIdleTime()):
			if c.getIdleTime() >= s.opts.IdleTimeout {
				c.cancel(errors.New("no message was sent or received within IdleTimeout"))
			}
		}
	}
	select {
	case <-c.serveContext.Done():
	case <-time.After(peerTimeout):
		c.stopServing()
	}
}
