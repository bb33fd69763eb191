package acp

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// steppedTransport is a transport whose every write blocks until the test sends its result.
type steppedTransport struct {
	failedTransport
	writes  chan string
	results chan error
}

func (s steppedTransport) Write(lines []byte) error {
	s.writes <- string(lines)
	return <-s.results
}

func TestOutboxBatchesLinesAndReportsWriteFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transport := steppedTransport{writes: make(chan string), results: make(chan error)}
		out := NewOutbox(transport, 4)
		checkError := func(err, expected error) {
			t.Helper()
			if !errors.Is(err, expected) {
				t.Fatalf("got %v, expected %v", err, expected)
			}
		}
		checkError(out.PutLine([]byte("1")), nil)
		writes := []string{<-transport.writes}
		checkError(out.PutLine([]byte("[\n]")), nil)
		checkError(out.PutLine([]byte("3")), nil)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		checkError(out.Wait(ctx), context.DeadlineExceeded)

		transport.results <- nil
		checkError(out.Wait(t.Context()), nil)
		if writes = append(writes, <-transport.writes); !slices.Equal(writes, []string{"1\n", "[ ]\n3\n"}) {
			t.Errorf("the writes are %q, expected one line and then a batch of two", writes)
		}

		transport.results <- io.ErrShortWrite
		<-out.Failed()
		checkError(out.Put(&Message{Method: "m"}), ErrClosed)
		checkError(out.Close(t.Context()), io.ErrShortWrite)
	})
}
