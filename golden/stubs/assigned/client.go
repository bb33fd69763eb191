package assigned

import (
	"context"

	v2 "example.com/m/generated/acpv2"
)

func New() (*v2.Client, error) {
	viewer := new(v2.Client)
	viewer.SessionUpdate = func(context.Context, *v2.AgentConn, *v2.UpdateSessionNotification) error { return nil }
	addPermission(viewer)
	return viewer, nil
}

func addPermission(c *v2.Client) {
	c.SessionRequestPermission = func(context.Context, *v2.AgentConn, *v2.RequestPermissionRequest) (*v2.RequestPermissionResponse, error) {
		return v2.PermissionCancelled(), nil
	}
}

func withStatus() {
	c, _ := New()
	c.AuthStatusUpdate = func(context.Context, *v2.AgentConn, *v2.AuthStatusUpdateNotification) error { return nil }
}
