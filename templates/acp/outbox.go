package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/acpgen/acpgen/templates/acpjson"
)

// maxBurstInterval is the longest interval between two messages of one burst.
const maxBurstInterval = 50 * time.Microsecond

// Outbox writes messages to a transport in the order in which they were queued. A single
// message is written immediately, and a burst is batched. A message is written
// completely or not at all, even if its sender is cancelled.
//
// Put never blocks, so it may be called under a lock. A sender bounds memory by calling
// [Outbox.Wait] before or after it. An idle Outbox has no goroutine.
type Outbox struct {
	transport Transport
	size      int
	epoch     time.Time
	failed    chan struct{}

	mu            sync.Mutex
	queued        []byte
	spareBuffer   []byte
	writing       bool
	lastWriteTime time.Duration // since epoch
	changed       chan struct{} // closed when queued is taken or writing ends
	err           error
}

// NewOutbox returns an outbox that is full when size bytes are queued. A size of
// 0 means [DefaultQueueSize].
func NewOutbox(t Transport, size int) *Outbox {
	if size <= 0 {
		size = DefaultQueueSize
	}
	return &Outbox{transport: t, size: size, epoch: time.Now(), lastWriteTime: -maxBurstInterval, failed: make(chan struct{})}
}

// Put accepts a message. It fails, with an error that wraps [ErrClosed], only
// after [Outbox.Close] or a failed write.
func (o *Outbox) Put(m *Message) error {
	line := acquireLineBuffer()
	defer line.release()
	line.data = m.Append(line.data)
	return o.putEncoded(line, !m.IsNotification())
}

// PutLine is [Outbox.Put] for a message as [Transport.Read] returns it.
func (o *Outbox) PutLine(message []byte) error {
	line := acquireLineBuffer()
	defer line.release()
	line.data = append(line.data, message...)
	replaceLineBreaks(line.data)
	line.data = append(line.data, '\n')
	return o.putEncoded(line, false)
}

// PutPayload is [Outbox.Put] for a call, or for a result if method is empty. It encodes
// payload without an intermediate copy, and returns the size of the message. A message
// of more than maxSize bytes fails with a [*LimitError].
func (o *Outbox) PutPayload(id acpjson.Raw, method string, payload acpjson.Encoder, maxSize int) (int, error) {
	line := acquireLineBuffer()
	defer line.release()
	if err := line.encodeMessage(id, method, payload, maxSize); err != nil {
		return 0, err
	}
	size := len(line.data) // putEncoded can take ownership of line.data
	return size, o.putEncoded(line, len(id) > 0)
}

// putEncoded queues an encoded line. If isAwaited, it attempts a direct write even
// during a burst, because a caller is blocked until the line arrives. It can
// take ownership of buffer.data, to avoid copying a large line.
func (o *Outbox) putEncoded(buffer *lineBuffer, isAwaited bool) error {
	line := buffer.data
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return o.err
	}
	if !o.writing {
		if isAwaited || time.Since(o.epoch)-o.lastWriteTime >= maxBurstInterval {
			line = line[tryWrite(o.transport, line):]
			o.lastWriteTime = time.Since(o.epoch)
		}
		if len(line) == 0 {
			return nil
		}
		o.writing = true
		go o.runWriteLoop()
	}
	if len(o.queued) == 0 && len(line) > o.size {
		o.queued, buffer.data = line, nil
	} else {
		o.queued = append(o.queued, line...)
	}
	return nil
}

func (o *Outbox) runWriteLoop() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queued) > 0 {
		batch := o.queued
		o.queued, o.spareBuffer = o.spareBuffer, nil
		o.notifyWaiters()
		o.mu.Unlock()
		err := o.transport.Write(batch)
		o.mu.Lock()
		if err != nil {
			o.queued, o.err = nil, wrapCloseCause(err)
			close(o.failed)
		} else if cap(batch) <= 2*o.size {
			o.spareBuffer = batch[:0]
		}
	}
	o.writing, o.lastWriteTime = false, time.Since(o.epoch)
	o.notifyWaiters()
}

func (o *Outbox) notifyWaiters() {
	if o.changed != nil {
		close(o.changed)
		o.changed = nil
	}
}

// waitUntil waits until isReady, which is called under the lock, returns true.
func (o *Outbox) waitUntil(ctx context.Context, isReady func() bool) error {
	o.mu.Lock()
	for !isReady() {
		if o.changed == nil {
			o.changed = make(chan struct{})
		}
		changed := o.changed
		o.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
		o.mu.Lock()
	}
	defer o.mu.Unlock()
	return o.err
}

func (o *Outbox) isFull() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.queued) >= o.size
}

// Wait waits until the outbox is not full.
func (o *Outbox) Wait(ctx context.Context) error {
	return o.waitUntil(ctx, func() bool { return len(o.queued) < o.size || o.err != nil })
}

// Flush waits until every message has been written.
func (o *Outbox) Flush(ctx context.Context) error {
	err := o.waitUntil(ctx, func() bool { return !o.writing })
	if err == ErrClosed { //nolint:errorlint // a wrapped ErrClosed is a failed write
		return nil
	}
	return err
}

// Close rejects further messages and flushes. It leaves the transport open.
func (o *Outbox) Close(ctx context.Context) error {
	o.rejectMessages()
	return o.Flush(ctx)
}

func (o *Outbox) rejectMessages() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err == nil {
		o.err = ErrClosed
		o.notifyWaiters()
	}
}

// Failed is closed when a write has failed. The methods then return the cause.
func (o *Outbox) Failed() <-chan struct{} { return o.failed }

// wrapCloseCause returns the error of a call on a connection that cause has ended.
func wrapCloseCause(cause error) error {
	switch {
	case errors.Is(cause, ErrClosed):
		return cause
	case cause == io.EOF: //nolint:errorlint // an error that wraps EOF has a cause to report
		return fmt.Errorf("%w by the peer", ErrClosed)
	}
	return fmt.Errorf("%w: %w", ErrClosed, cause)
}

// lineBuffer is a reusable buffer for encoding one message.
type lineBuffer struct{ data []byte }

var lineBuffers = sync.Pool{New: func() any { return new(lineBuffer) }}

func acquireLineBuffer() *lineBuffer { return lineBuffers.Get().(*lineBuffer) }

// encodeMessage encodes a call, or a result if method is empty.
func (l *lineBuffer) encodeMessage(id acpjson.Raw, method string, payload any, maxSize int) (err error) {
	key := paramsKey
	if method == "" {
		key = resultKey
	}
	l.data = append(appendEnvelopePrefix(l.data[:0], id, method), key...)
	if l.data, err = appendPayload(l.data, payload); err != nil {
		return err
	}
	if l.data = append(l.data, lineEnd...); len(l.data)-len("\n") > maxSize {
		return NewMessageSizeError(maxSize)
	}
	return nil
}

func (l *lineBuffer) release() {
	const maxPooledSize = 4 << 20
	if l.data = l.data[:0]; cap(l.data) <= maxPooledSize {
		lineBuffers.Put(l)
	}
}
