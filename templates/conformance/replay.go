package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acpjson"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// ReplayOptions configure [Replay]. A nil *ReplayOptions means the defaults.
type ReplayOptions struct {
	// Connection is the number of the connection to replay, from 1. The default is the
	// first that has a request after initialize, preferably in the version that the client requests.
	Connection int
	// RealTime keeps the recorded delay before each message of the agent.
	RealTime bool
	// OnDivergence is called when the client diverges from the trace.
	OnDivergence func(description string)
}

// Replay acts as the agent of a trace on t, until the client disconnects. It closes t.
//
// It sends the agent's messages in their recorded order, each once the client has sent
// all that preceded it. Messages are matched by method, and responses get the ids of the
// client's requests. A request that the trace lacks gets an error.
func Replay(ctx context.Context, trace io.ReadSeeker, t acp.Transport, opts *ReplayOptions) error {
	r := &replayer{ReplayOptions: *cmp.Or(opts, &ReplayOptions{}), remainingCounts: map[string]int{}}
	r.connection = newConnection(ctx, t, r.handleLine)
	defer r.closeTransport()
	connectionsByVersion, err := indexConnections(trace, r.Connection)
	if err == nil {
		err = r.waitUntil(noTimeout, func() bool { return len(r.received) > 0 })
	}
	if err == nil {
		version, _ := acp.ProtocolVersionOf(r.received[0].Params) // 0 selects the default
		err = r.replayConnection(trace, cmp.Or(r.Connection, connectionsByVersion[version], connectionsByVersion[0], 1))
	}
	if err == nil {
		clear(r.remainingCounts)
		r.rejectUnrecordedCalls()
		err = r.processLines(noTimeout)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

type replayer struct {
	ReplayOptions
	*connection
	// remainingCounts holds the number of the client's recorded calls of each method that
	// are not yet replayed. It is in use once isCounted is set.
	remainingCounts map[string]int
	isCounted       bool
	// received holds the client's messages that match no record yet.
	received []*acp.Message
	// liveIDs maps the id of a recorded request to the client's, or to nil if it was skipped.
	liveIDs checker.Cache[string, acpjson.Raw]
}

// scanTrace calls visit for each record, from the start of the trace, until it fails.
func scanTrace(trace io.ReadSeeker, visit func(*traceConnection, *traceRecord) error) error {
	if _, err := trace.Seek(0, io.SeekStart); err != nil {
		return fmt.Errorf("a replay reads the trace more than once: %w", err)
	}
	return newTraceScanner(trace).scanRecords(visit)
}

// indexConnections validates the trace, and returns for each requested version, and for
// 0 as any version, the first connection that has a request after initialize.
func indexConnections(trace io.ReadSeeker, selectedConnection int) (map[int]int, error) {
	connectionsByVersion, connectionCount := map[int]int{}, 0
	var requestedVersions checker.Cache[int, int]
	err := scanTrace(trace, func(c *traceConnection, record *traceRecord) error {
		connectionCount = max(connectionCount, c.number)
		if message := &record.envelope; message.Method == methodInitialize {
			version, _ := acp.ProtocolVersionOf(message.Params)
			requestedVersions.Put(c.number, version)
		} else if message.IsRequest() {
			version, _ := requestedVersions.Get(c.number)
			connectionsByVersion[version], connectionsByVersion[0] = cmp.Or(connectionsByVersion[version], c.number), cmp.Or(connectionsByVersion[0], c.number)
		}
		return nil
	})
	if err == nil && (selectedConnection < 0 || selectedConnection > connectionCount) {
		err = fmt.Errorf("connection %d does not exist: the trace has %s", selectedConnection, formatCount(connectionCount, "connection"))
	}
	return connectionsByVersion, err
}

func (r *replayer) replayConnection(trace io.ReadSeeker, connectionNumber int) error {
	err := scanTrace(trace, func(c *traceConnection, record *traceRecord) error {
		if c.number == connectionNumber && c.getSender(record) == acp.SideClient && record.envelope.Method != "" {
			r.remainingCounts[record.envelope.Method]++
		}
		return nil
	})
	if err != nil {
		return err
	}
	r.isCounted = true
	r.rejectUnrecordedCalls()
	var previousTime time.Time
	return scanTrace(trace, func(c *traceConnection, record *traceRecord) error {
		if c.number != connectionNumber {
			return nil
		}
		delay := record.Time.Sub(previousTime)
		if previousTime.IsZero() || !r.RealTime {
			delay = 0
		}
		if previousTime = record.Time; c.getSender(record) == acp.SideClient {
			return r.waitForRecord(record)
		}
		if delay > 0 {
			if err := r.processLines(delay); !errors.Is(err, errTimeout) {
				return err
			}
		}
		r.sendRecord(record)
		return cmp.Or(r.err, r.ctx.Err())
	})
}

func (r *replayer) reportDivergence(format string, args ...any) {
	if r.OnDivergence != nil {
		r.OnDivergence(escapeText(fmt.Sprintf(format, args...)))
	}
}

func (r *replayer) handleLine(line []byte) {
	message, err := acp.ParseMessage(line)
	if err != nil {
		r.reportDivergence("the client sent a %v", err)
		return
	}
	r.received = append(r.received, &message)
	r.rejectUnrecordedCalls()
}

// rejectUnrecordedCalls removes the received calls that no remaining record can match.
func (r *replayer) rejectUnrecordedCalls() {
	counts := map[string]int{}
	r.received = slices.DeleteFunc(r.received, func(message *acp.Message) bool {
		if counts[message.Method]++; !r.isCounted || message.IsResponse() || counts[message.Method] <= r.remainingCounts[message.Method] {
			return false
		}
		r.reportDivergence("the trace has no further %s", message.Method)
		if message.IsRequest() {
			response := acp.Message{ID: message.ID, Error: acp.Errorf(acp.CodeInternalError, "the replayed trace has no further %s", message.Method)}
			r.writeLine(response.Append(nil))
		}
		return true
	})
}

// waitForRecord waits for the client's message that corresponds to a record. It skips the
// record if the client instead waits for the response to a later one.
func (r *replayer) waitForRecord(record *traceRecord) error {
	recordedMessage := &record.envelope
	if !record.isMessage || recordedMessage.IsResponse() && recordedMessage.ID.Kind() == 'n' {
		return nil
	}
	matchesRecord := func(liveMessage *acp.Message) bool {
		return liveMessage.Method == recordedMessage.Method && (!liveMessage.IsResponse() || acp.IDKey(liveMessage.ID) == acp.IDKey(recordedMessage.ID))
	}
	hasMatch := func() bool { return slices.ContainsFunc(r.received, matchesRecord) }
	// A response may wait indefinitely for user input, so only a call is skipped.
	hasOtherRequest := func() bool {
		return !recordedMessage.IsResponse() && slices.ContainsFunc(r.received, (*acp.Message).IsRequest)
	}
	err := r.waitUntil(noTimeout, func() bool { return hasMatch() || hasOtherRequest() })
	if err == nil {
		err = r.waitUntil(gracePeriod, hasMatch)
	}
	var liveID acpjson.Raw
	switch index := slices.IndexFunc(r.received, matchesRecord); {
	case index >= 0:
		liveID = r.received[index].ID
		r.received = slices.Delete(r.received, index, index+1)
	case errors.Is(err, errTimeout):
		r.reportDivergence("the client did not send the %s of line %d", recordedMessage.Method, record.lineNumber)
	default:
		return err
	}
	if r.remainingCounts[recordedMessage.Method]--; recordedMessage.IsRequest() {
		r.liveIDs.Put(acp.IDKey(recordedMessage.ID), liveID)
	}
	return nil
}

// sendRecord sends a line of the agent unmodified, except for the id of a response.
func (r *replayer) sendRecord(record *traceRecord) {
	line := record.Message
	if id := acp.GetMember(line, "id"); id != nil && acp.GetMember(line, "method") == nil {
		liveID, isKnown := r.liveIDs.Get(acp.IDKey(id))
		if isKnown && liveID == nil {
			return
		}
		if isKnown {
			line = acp.ReplaceMember(line, "id", liveID)
		}
	}
	r.writeLine(append(line, '\n'))
}
