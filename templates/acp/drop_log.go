package acp

import (
	"log/slog"
	"sync"
	"time"
)

const (
	maxDropRecords  = 10 // per dropLogInterval
	dropLogInterval = 10 * time.Second
)

// dropLog is the default [Options.OnDrop]. It is rate-limited, so that a peer cannot
// fill the log.
type dropLog struct {
	logger *slog.Logger

	mu              sync.Mutex
	intervalEnd     time.Time
	recordCount     int
	suppressedCount int
	flushTimer      *time.Timer // runs while suppressedCount is positive
}

func (l *dropLog) logDrop(drop Drop) {
	if drop.Method == methodInitialize && !drop.Inbound {
		// An agent lists its auth methods for all clients, so omitting some is not an error.
		l.logger.Debug("acp: omitted", "method", drop.Method, "reason", drop.Err)
	} else if l.reserveRecord() {
		l.logger.Warn("acp: dropped", "method", drop.Method, "inbound", drop.Inbound, "whole", drop.Whole, "reason", drop.Err)
	}
}

// reserveRecord reports whether the rate limit allows another record. If not, it
// counts the record as suppressed.
func (l *dropLog) reserveRecord() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now := time.Now(); !now.Before(l.intervalEnd) {
		l.intervalEnd, l.recordCount = now.Add(dropLogInterval), 0
	}
	if l.recordCount < maxDropRecords {
		l.recordCount++
		return true
	}
	if l.suppressedCount++; l.suppressedCount == 1 {
		l.flushTimer = time.AfterFunc(time.Until(l.intervalEnd), l.flushCount)
	}
	return false
}

func (l *dropLog) flushCount() {
	l.mu.Lock()
	count := l.suppressedCount
	if l.suppressedCount = 0; count > 0 {
		l.flushTimer.Stop()
	}
	l.mu.Unlock()
	if count > 0 {
		l.logger.Warn("acp: further drops were not logged", "count", count)
	}
}

// FlushDropLog logs the number of drops that the default [Options.OnDrop] has
// suppressed and not yet reported. A relay calls it at shutdown, on the result of
// [Options.Apply] or [Options.WithDefaults]. A [Conn] calls it itself.
func (o *Options) FlushDropLog() {
	if o.dropLog != nil {
		o.dropLog.flushCount()
	}
}
