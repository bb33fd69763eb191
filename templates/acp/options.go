package acp

import (
	"context"
	"log/slog"
	"time"
)

// The defaults of [Options].
const (
	DefaultMaxMessageSize = 64 << 20
	DefaultQueueSize      = 1 << 20
	DefaultMaxBacklog     = 128 << 20
	DefaultMaxRequests    = 1024
	DefaultGrace          = 5 * time.Second
)

// Options configure a connection. A nil *Options, or a zero field, means the
// default.
type Options struct {
	// Logger receives the errors that cannot be returned to a caller. No record contains
	// params or results. The default is [slog.Default].
	Logger *slog.Logger
	// Interceptors wrap every call and every handler, the first outermost.
	Interceptors []Interceptor
	// OnDrop is called for each message, or part of one, that is discarded. It may be
	// called from any goroutine, and must not call the peer. The default logs up to 10
	// warnings in 10 seconds, and then the number of further drops.
	OnDrop func(Drop)
	// IgnoreCapabilities disables capability checks in both directions, for a peer that
	// supports more than it advertises.
	IgnoreCapabilities bool
	// IgnoreRequirements lists the IDs of the [Requirement] values that this side does
	// not enforce, such as "recognized-prompt-block" in an agent that supports custom
	// content.
	IgnoreRequirements []string
	// TraceFile names a file to which every message is appended, as by [Trace].
	// On Unix only its owner can read it.
	TraceFile string
	// TraceSecrets disables the redaction of credentials in TraceFile.
	TraceSecrets bool

	// MaxMessageSize limits one message, in bytes. Sending a larger one fails,
	// and receiving one ends the connection.
	MaxMessageSize int
	// QueueSize is the number of bytes that can be queued in each direction before the
	// sender blocks.
	QueueSize int
	// MaxBacklog limits, in bytes, the input that is queued while a notification handler
	// waits for the peer; above it that wait fails. It also limits the params of the
	// running requests.
	MaxBacklog int
	// MaxRequests limits the number of concurrent request handlers. Further requests
	// wait while handlers finish, and are rejected while no handler finishes.
	MaxRequests int
	// Grace is the timeout for handlers to finish after the peer disconnects, and again
	// after their contexts are cancelled. It also limits how long Close waits for the
	// peer to read, and is the delay before a response that is blocked behind a
	// notification handler is logged.
	Grace time.Duration

	dropLog *dropLog // set if OnDrop is the default
}

// WithDefaults returns a copy of o, which may be nil, with each zero field that has a
// default set to it.
func (o *Options) WithDefaults() Options {
	var resolved Options
	if o != nil {
		resolved = *o
	}
	if resolved.Logger == nil {
		resolved.Logger = slog.Default()
	}
	if resolved.OnDrop == nil {
		resolved.dropLog = &dropLog{logger: resolved.Logger}
		resolved.OnDrop = resolved.dropLog.logDrop
	}
	setDefault(&resolved.MaxMessageSize, DefaultMaxMessageSize)
	setDefault(&resolved.QueueSize, DefaultQueueSize)
	setDefault(&resolved.MaxBacklog, DefaultMaxBacklog)
	setDefault(&resolved.MaxRequests, DefaultMaxRequests)
	setDefault(&resolved.Grace, DefaultGrace)
	return resolved
}

func setDefault[T int | time.Duration](field *T, value T) {
	if *field <= 0 {
		*field = value
	}
}

// Apply configures t with the read limit and the trace file of o. It returns the
// transport to use, and the options with their defaults and without the trace.
// On failure it closes t. It is for relays: a [Conn] applies its own options.
func (o *Options) Apply(t Transport) (Transport, Options, error) { return o.applyForSide(t, "") }

// applyForSide is [Options.Apply] with the side that the trace records, if known.
func (o *Options) applyForSide(t Transport, side Side) (Transport, Options, error) {
	resolved := o.WithDefaults()
	SetReadLimit(t, resolved.MaxMessageSize)
	if resolved.TraceFile == "" {
		return t, resolved, nil
	}
	traced, err := traceToFile(t, &resolved, side)
	if err != nil {
		_ = t.Close() // err is the cause to report
	}
	resolved.TraceFile = ""
	return traced, resolved, err
}

// Drop describes input or output that was discarded so that processing could continue.
type Drop struct {
	// Method is empty for a line that is not a message.
	Method string
	// Inbound is true for data received from the peer.
	Inbound bool
	// Whole is true for a message, and false for a member or an item of one.
	Whole bool
	// Err is the cause. It is an [*acpjson.Error] for a value that does not decode and a
	// [*CapabilityError] for one that the peer did not advertise, and it wraps a
	// [*MalformedError] for an invalid line.
	Err error
}

// Invocation is a request or notification that passes through the interceptors.
type Invocation struct {
	Method       string
	Inbound      bool
	Notification bool
	// Params points to the params type of the method. An interceptor may replace it with
	// another value of that type.
	Params any
}

// Invoker executes an invocation. The result points to the result type of the method,
// and is nil for a notification.
type Invoker func(ctx context.Context, inv *Invocation) (result any, err error)

// Interceptor wraps an invocation, in either direction. It calls next to continue the
// invocation.
type Interceptor func(ctx context.Context, inv *Invocation, next Invoker) (result any, err error)

func runInterceptors(ctx context.Context, chain []Interceptor, inv *Invocation, last Invoker) (any, error) {
	if len(chain) == 0 {
		return last(ctx, inv)
	}
	return chain[0](ctx, inv, func(ctx context.Context, inv *Invocation) (any, error) {
		return runInterceptors(ctx, chain[1:], inv, last)
	})
}
