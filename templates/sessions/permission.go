package sessions

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/acpgen/acpgen/generated/acpv2"
)

// RequestPermission sends req, with this session's id, and reports the state
// requires_action until every concurrent request has a response. It returns the option
// that the user chose, which is empty for any other outcome, also for an option that
// req does not offer. If another connection resumes the session, req is sent again.
func (t *Turn) RequestPermission(ctx context.Context, req *acpv2.RequestPermissionRequest) (acpv2.PermissionOptionID, error) {
	ctx, cancel := mergeCancellation(ctx, t.ctx)
	defer cancel()
	isCounted := false
	defer func() {
		if isCounted {
			t.endPermissionRequest()
		}
	}()
	err := t.enqueueAndSendUpdates(ctx, func() error {
		isCounted = true
		if t.permissionRequestCount++; t.permissionRequestCount == 1 {
			t.enqueueStateLocked(&acpv2.StateUpdateRequiresAction{})
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	response, err := t.sendPermissionRequest(ctx, *req)
	if err = cmp.Or(err, t.ctx.Err(), ctx.Err()); err != nil {
		return "", err
	}
	selected, ok := response.Outcome.(*acpv2.RequestPermissionOutcomeSelected)
	if !ok || !slices.ContainsFunc(req.Options, func(option acpv2.PermissionOption) bool { return option.OptionID == selected.OptionID }) {
		return "", nil
	}
	return selected.OptionID, nil
}

func (t *Turn) sendPermissionRequest(ctx context.Context, req acpv2.RequestPermissionRequest) (response *acpv2.RequestPermissionResponse, err error) {
	req.SessionID = t.ID
	for {
		var target *attachment
		if target, err = t.waitForAttachment(ctx); err != nil {
			return nil, err
		}
		err = t.callClient(ctx, target, func(ctx context.Context) (err error) {
			response, err = target.peer.SessionRequestPermission(ctx, &req)
			return err
		})
		if !errors.Is(err, errClientReplaced) {
			return response, err
		}
	}
}

// endPermissionRequest reports running after the last request, unless the turn was
// cancelled.
func (t *Turn) endPermissionRequest() {
	_ = t.enqueueAndSendUpdates(t.ctx, func() error { // the next update reports a failure
		if t.permissionRequestCount--; t.permissionRequestCount == 0 {
			t.enqueueStateLocked(&acpv2.StateUpdateRunning{})
		}
		return nil
	})
}
