package sessions

import "context"

// contextMutex is a mutex whose acquisition a context can cancel.
type contextMutex chan struct{}

func newContextMutex() contextMutex { return make(contextMutex, 1) }

// acquireLock never succeeds with a cancelled ctx.
func (m contextMutex) acquireLock(ctx context.Context) error {
	select {
	case m <- struct{}{}:
	default:
		select {
		case m <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := ctx.Err()
	if err != nil {
		m.releaseLock()
	}
	return err
}

func (m contextMutex) releaseLock() { <-m }

// waitForClose waits until channel is closed or ctx ends.
func waitForClose(ctx context.Context, channel <-chan struct{}) error {
	select {
	case <-channel:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// mergeCancellation returns a child of ctx that is also cancelled when other ends.
func mergeCancellation(ctx, other context.Context) (context.Context, context.CancelFunc) {
	merged, cancel := context.WithCancel(ctx)
	if other.Err() != nil {
		cancel() // AfterFunc would call cancel asynchronously
	}
	stop := context.AfterFunc(other, cancel)
	return merged, func() {
		stop()
		cancel()
	}
}

// setEntry stores a value in a map, which it allocates on first use.
func setEntry[K comparable, V any](entries *map[K]V, key K, value V) {
	if *entries == nil {
		*entries = map[K]V{}
	}
	(*entries)[key] = value
}
