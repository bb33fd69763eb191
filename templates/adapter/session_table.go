package adapter

import (
	"crypto/rand"
	"maps"
	"slices"
	"strconv"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// idGenerator generates ids that do not collide with those of an earlier process.
type idGenerator struct {
	prefix     string
	lastNumber int
}

func newIDGenerator() idGenerator { return idGenerator{prefix: "acp-" + rand.Text()[:12] + "-"} }

func (g *idGenerator) generateID() string {
	g.lastNumber++
	return g.prefix + strconv.Itoa(g.lastNumber)
}

// tableSession is a translator's session.
type tableSession interface {
	// isInUse reports whether the session must stay in the table.
	isInUse() bool
	getCwd() string
	getState() *sessionState
}

// sessionTable holds a translator's sessions and enforces the limits on them.
type sessionTable[S tableSession] struct {
	bridge     *bridge
	newSession func(acpv2.SessionID) S
	// evictState reduces a session's state to targetBytes, if enough entries are evictable.
	evictState func(s S, targetBytes int)
	byID       map[acpv2.SessionID]S
	lastUse    map[acpv2.SessionID]int // values of useCount
	useCount   int
	// lastUsed avoids the map operations for consecutive messages of one session.
	lastUsed   S
	lastUsedID acpv2.SessionID
	totalSize  byteBudget
}

func newSessionTable[S tableSession](b *bridge, newSession func(acpv2.SessionID) S, evictState func(S, int)) sessionTable[S] {
	return sessionTable[S]{bridge: b, newSession: newSession, evictState: evictState, byID: map[acpv2.SessionID]S{}, lastUse: map[acpv2.SessionID]int{}}
}

// getOrCreateSession is like getOrInsertSession, but does not store a new session if MaxSessions
// sessions are in use.
func (t *sessionTable[S]) getOrCreateSession(id acpv2.SessionID) S {
	if !t.isLastUsed(id) && !t.hasCapacityFor(id) {
		t.bridge.session = string(id)
		t.bridge.converter.Lose(convert.LossStateEvicted, "session")
		return t.newSession(id)
	}
	return t.getOrInsertSession(id)
}

// getOrInsertSession returns a session, which it stores regardless of MaxSessions, and makes
// it the context of the current message's conversions.
func (t *sessionTable[S]) getOrInsertSession(id acpv2.SessionID) S {
	if !t.isLastUsed(id) {
		s, ok := t.byID[id]
		if !ok {
			s = t.newSession(id)
			t.byID[id] = s
		}
		t.useCount++
		t.lastUse[id], t.lastUsedID, t.lastUsed = t.useCount, id, s
	}
	t.bridge.session, t.bridge.steps.cwd = string(id), t.lastUsed.getCwd()
	return t.lastUsed
}

func (t *sessionTable[S]) isLastUsed(id acpv2.SessionID) bool { return id == t.lastUsedID && id != "" }

func (t *sessionTable[S]) hasCapacityFor(id acpv2.SessionID) bool {
	_, isStored := t.byID[id]
	return isStored || t.evictUnusedSession()
}

// checkCapacity fails c if the session that it would open cannot be stored.
func (t *sessionTable[S]) checkCapacity(c *call, id acpv2.SessionID) bool {
	if t.hasCapacityFor(id) {
		return true
	}
	c.sendError(acp.AsError(&acp.LimitError{Name: "MaxSessions", Limit: t.bridge.opts.MaxSessions}))
	return false
}

// evictUnusedSession reports whether the table can store another session.
func (t *sessionTable[S]) evictUnusedSession() bool {
	if len(t.byID) < t.bridge.opts.MaxSessions {
		return true
	}
	var oldestID acpv2.SessionID
	hasUnusedSession := false
	for id, s := range t.byID {
		if !s.isInUse() && (!hasUnusedSession || t.lastUse[id] < t.lastUse[oldestID]) {
			oldestID, hasUnusedSession = id, true
		}
	}
	if hasUnusedSession {
		t.removeSession(oldestID)
		t.bridge.converter.Lose(convert.LossStateEvicted, "session")
	}
	return hasUnusedSession
}

func (t *sessionTable[S]) removeSession(id acpv2.SessionID) {
	delete(t.byID, id)
	delete(t.lastUse, id)
	t.lastUsedID, t.lastUsed = "", *new(S)
}

// listSessions returns the sessions, sorted by id.
func (t *sessionTable[S]) listSessions() []S {
	var sessions []S
	for _, id := range slices.Sorted(maps.Keys(t.byID)) {
		sessions = append(sessions, t.byID[id])
	}
	return sessions
}

// enforceLimits accounts for a message of addedBytes that s has stored, and evicts
// state above MaxSessionState and MaxTotalState.
func (t *sessionTable[S]) enforceLimits(s S, addedBytes int) {
	storedState, limit := s.getState(), t.bridge.opts.MaxSessionState
	storedState.sizeBytes += addedBytes
	if storedState.isMeasurementDue(limit) && storedState.measureSize() > limit {
		t.evictState(s, limit/2)
	}
	t.totalSize.sizeBytes += addedBytes
	if t.totalSize.isMeasurementDue(t.bridge.opts.MaxTotalState) {
		t.enforceTotalLimit()
	}
}

// enforceTotalLimit evicts the state of unused sessions first, and of the least
// recently used among them.
func (t *sessionTable[S]) enforceTotalLimit() {
	var unusedSessions, inUseSessions []S
	size, limit := 0, t.bridge.opts.MaxTotalState
	for _, id := range slices.SortedFunc(maps.Keys(t.byID), func(a, b acpv2.SessionID) int { return t.lastUse[a] - t.lastUse[b] }) {
		s := t.byID[id]
		if size += s.getState().measureSize(); s.isInUse() {
			inUseSessions = append(inUseSessions, s)
		} else {
			unusedSessions = append(unusedSessions, s)
		}
	}
	if size > limit {
		for _, s := range append(unusedSessions, inUseSessions...) {
			if size <= limit-limit/4 {
				break
			}
			size -= s.getState().sizeBytes
			t.evictState(s, 0)
			size += s.getState().sizeBytes
		}
	}
	t.totalSize.setMeasuredSize(size)
}

func setMapEntry[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
