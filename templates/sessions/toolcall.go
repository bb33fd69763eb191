package sessions

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// UnknownOutcomeText is added to a tool call that was unfinished when the agent's
// process crashed. The call gets the status failed.
const UnknownOutcomeText = "The agent stopped before this tool call finished. Its outcome is unknown."

// ErrPermissionDenied is the error of [ToolCall.RequestPermission] if the user did
// not allow the call.
var ErrPermissionDenied = errors.New("the user did not allow this tool call")

var errToolCallFinished = errors.New("the tool call has already finished")

// The ids of the options that [ToolCall.RequestPermission] offers.
const (
	OptionAllow       acpv2.PermissionOptionID = "allow"
	OptionReject      acpv2.PermissionOptionID = "reject"
	OptionAllowAlways acpv2.PermissionOptionID = "allow_always"
)

// ToolCallInfo describes a tool call to the user. Only Title or Name is required.
type ToolCallInfo struct {
	// Name is the tool's identifier, and the default for Title.
	Name  string
	Title string
	Kind  acpv2.ToolKind
	// Input is the tool's arguments as JSON.
	Input acpjson.Raw
	// Paths are the absolute paths of the affected files, which an editor can follow.
	Paths []string
}

// ToolCall is a tool call that the client displays. Its methods are safe for
// concurrent use, and a turn can have any number of concurrent calls.
type ToolCall struct {
	ID acpv2.ToolCallID

	turn *Turn

	// mu is held while sending, so that no update follows the final status.
	mu         sync.Mutex
	title      string
	isRunning  bool
	isFinished bool
	terminals  []*Terminal
	// releases free the client's resources that the call displays.
	releases []func()
}

// StartToolCall reports a new call as pending. End it with [ToolCall.Finish], or it
// is reported as cancelled when the turn ends.
func (t *Turn) StartToolCall(ctx context.Context, info ToolCallInfo) (*ToolCall, error) {
	call := &ToolCall{ID: acpv2.ToolCallID(rand.Text()), turn: t}
	info.Title = cmp.Or(info.Title, info.Name)
	if err := call.SetInfo(ctx, info); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.toolCalls = append(t.toolCalls, call)
	return call, nil
}

// SetInfo replaces the parts of the call's description that are set in info.
func (c *ToolCall) SetInfo(ctx context.Context, info ToolCallInfo) error {
	var locations []acpv2.ToolCallLocation
	for _, path := range info.Paths {
		locations = append(locations, acpv2.ToolCallLocation{Path: acpv2.AbsolutePath(path)})
	}
	update := &acpv2.SessionUpdateToolCallUpdate{
		ToolCallID: c.ID, Name: setUnlessZero(info.Name), Title: setUnlessZero(info.Title), Kind: setUnlessZero(info.Kind),
		Locations: acpjson.FromNillable(locations),
	}
	if len(info.Input) > 0 {
		update.RawInput = acpjson.Set(info.Input)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.title = cmp.Or(info.Title, c.title)
	return c.sendUpdateLocked(ctx, update)
}

// setUnlessZero returns an absent patch for the zero value.
func setUnlessZero[T comparable](value T) (patch acpjson.Patch[T]) {
	if value != *new(T) {
		patch = acpjson.Set(value)
	}
	return patch
}

func (c *ToolCall) sendUpdateLocked(ctx context.Context, update acpv2.SessionUpdate) error {
	if c.isFinished {
		return errToolCallFinished
	}
	return c.turn.Update(ctx, update)
}

func (c *ToolCall) sendStatusLocked(ctx context.Context, status acpv2.ToolCallStatus) error {
	return c.sendUpdateLocked(ctx, &acpv2.SessionUpdateToolCallUpdate{ToolCallID: c.ID, Status: acpjson.Set(status)})
}

// AddContent appends content to the call, such as a diff or [acpv2.ToolText].
// It does not change the status.
func (c *ToolCall) AddContent(ctx context.Context, content acpv2.ToolCallContent) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.addContentLocked(ctx, content)
}

func (c *ToolCall) addContentLocked(ctx context.Context, content acpv2.ToolCallContent) error {
	return c.sendUpdateLocked(ctx, &acpv2.SessionUpdateToolCallContentChunk{ToolCallID: c.ID, Content: content})
}

// ReportProgress reports the call as in progress, and appends text unless it is empty.
func (c *ToolCall) ReportProgress(ctx context.Context, text string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.markRunningLocked(ctx); err != nil || text == "" {
		return err
	}
	return c.addContentLocked(ctx, acpv2.ToolText(text))
}

func (c *ToolCall) markRunningLocked(ctx context.Context) error {
	if c.isRunning && !c.isFinished {
		return ctx.Err()
	}
	err := c.sendStatusLocked(ctx, acpv2.ToolCallStatusInProgress)
	c.isRunning = err == nil
	return err
}

// Permission is the request of [ToolCall.RequestPermission].
type Permission struct {
	// Title is the title of the request. It defaults to the call's title.
	Title string
	// Key, if set, adds the option to always allow. If the user chooses it, the
	// session allows later calls with the same key without a request, also after a
	// restart. Use a prefix for each tool, as in "shell:" + command.
	Key string
}

// RequestPermission returns nil only if the call is allowed, and then reports it as
// in progress. A rejection, a dismissed dialog and an unknown response all return
// [ErrPermissionDenied].
func (c *ToolCall) RequestPermission(ctx context.Context, permission Permission) error {
	if !c.turn.isAlwaysAllowed(permission.Key) {
		selected, err := c.turn.RequestPermission(ctx, c.buildPermissionRequest(permission))
		switch {
		case err != nil:
		case selected == OptionAllowAlways:
			err = c.turn.storeAllowedKey(permission.Key)
		case selected != OptionAllow:
			err = ErrPermissionDenied
		}
		if err != nil {
			return err
		}
	}
	return c.ReportProgress(ctx, "")
}

func (c *ToolCall) buildPermissionRequest(permission Permission) *acpv2.RequestPermissionRequest {
	options := []acpv2.PermissionOption{
		{OptionID: OptionAllow, Name: "Allow", Kind: acpv2.PermissionOptionKindAllowOnce},
		{OptionID: OptionReject, Name: "Reject", Kind: acpv2.PermissionOptionKindRejectOnce},
	}
	if permission.Key != "" {
		options = append(options, acpv2.PermissionOption{OptionID: OptionAllowAlways, Name: "Always allow in this session", Kind: acpv2.PermissionOptionKindAllowAlways})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return &acpv2.RequestPermissionRequest{
		Title: cmp.Or(permission.Title, c.title), Options: options,
		Subject: &acpv2.RequestPermissionSubjectToolCall{ToolCall: acpv2.ToolCallUpdate{ToolCallID: c.ID}},
	}
}

// hashPermissionKey keeps long commands, and secrets in them, out of the journal.
func hashPermissionKey(key string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(key))) }

func (s *Session) isAlwaysAllowed(key string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.allowedKeys[hashPermissionKey(key)]
}

func (s *Session) storeAllowedKey(key string) error {
	hash := hashPermissionKey(key)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.storeRecordLocked(record{AllowAlways: hash}, s.info); err != nil {
		return err
	}
	setEntry(&s.allowedKeys, hash, true)
	return nil
}

// Finish reports the final status: completed if cause is nil, cancelled if cause is
// [context.Canceled] or the turn was cancelled, and otherwise failed. A failure
// appends the text of cause to the call's content. Finish returns cause, or else the
// error of reporting. Later calls only return cause.
func (c *ToolCall) Finish(cause error) error {
	ctx := context.WithoutCancel(c.turn.ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isFinished {
		return cause
	}
	for _, terminal := range c.terminals {
		_ = terminal.Close() // sending the status reports a failure
	}
	status := acpv2.ToolCallStatusCompleted
	switch {
	case cause == nil:
	case errors.Is(cause, context.Canceled) || c.turn.ctx.Err() != nil:
		status = acpv2.ToolCallStatusCancelled
	default:
		status = acpv2.ToolCallStatusFailed
		_ = c.addContentLocked(ctx, acpv2.ToolText(cause.Error())) // the final status is sent regardless
	}
	err := c.sendStatusLocked(ctx, status)
	c.isFinished = true
	for _, release := range c.releases {
		release()
	}
	return cmp.Or(cause, err)
}

// HasV1Client reports whether the session's client uses v1 through package adapter.
func (c *ToolCall) HasV1Client() bool { return c.turn.getV1Client() != nil }

// isProgressUpdate reports whether update neither starts nor finishes a tool call, so
// that the recovery from a crash does not depend on it.
func isProgressUpdate(update acpv2.SessionUpdate) bool {
	patch, ok := update.(*acpv2.SessionUpdateToolCallUpdate)
	return ok && patch.Title.IsZero() && patch.Status.Or("") == acpv2.ToolCallStatusInProgress
}
