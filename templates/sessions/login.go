package sessions

import (
	"context"
	"sync"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// Login implements auth/login, auth/logout and auth/status. Until the user is logged
// in, each session request but session/close fails with [acp.ErrAuthRequired].
type Login struct {
	// Methods are the advertised authentication methods. There must be at least one.
	Methods []acpv2.AuthMethod
	// Authenticate runs for auth/login. If it succeeds, the connection is logged in.
	// It is required unless every method has the type terminal.
	Authenticate func(ctx context.Context, peer *acpv2.ClientConn, method acpv2.AuthMethodID) error
	// HasCredentials, if set, reports whether the user is logged in without
	// auth/login, as after a terminal login or in an earlier run. It runs for each
	// request of a connection that is not logged in.
	HasCredentials func(ctx context.Context) bool
	// Logout, if set, runs for auth/logout. It must make HasCredentials return false.
	Logout func(ctx context.Context) error

	mu sync.Mutex
	// isLoggedIn has the result of each connection's last auth/login or auth/logout.
	isLoggedIn map[*acpv2.ClientConn]bool
}

func (l *Login) addHandlers(agent *acpv2.Agent) {
	agent.AuthMethods = l.Methods
	agent.AuthLogout = l.handleLogout
	agent.AuthStatus = l.handleStatus
	agent.AuthLogin = l.handleLogin
}

func (s *Store) checkLogin(ctx context.Context, peer *acpv2.ClientConn) error {
	if s.Login != nil && !s.Login.isAuthenticated(ctx, peer) {
		return acp.ErrAuthRequired
	}
	return nil
}

func (l *Login) isAuthenticated(ctx context.Context, peer *acpv2.ClientConn) bool {
	l.mu.Lock()
	isLoggedIn := l.isLoggedIn[peer]
	l.mu.Unlock()
	return isLoggedIn || l.HasCredentials != nil && l.HasCredentials(ctx)
}

func (l *Login) setLoggedIn(peer *acpv2.ClientConn, isLoggedIn bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, isKnown := l.isLoggedIn[peer]; !isKnown {
		context.AfterFunc(peer.Context(), func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			delete(l.isLoggedIn, peer)
		})
	}
	setEntry(&l.isLoggedIn, peer, isLoggedIn)
}

func (l *Login) handleLogin(ctx context.Context, peer *acpv2.ClientConn, req *acpv2.LoginAuthRequest) (*acpv2.LoginAuthResponse, error) {
	if l.Authenticate == nil {
		return nil, acp.Errorf(acp.CodeAuthRequired, "the agent has no handler for the login method %.80q", req.MethodID)
	}
	if err := l.Authenticate(ctx, peer, req.MethodID); err != nil {
		failure := acp.AsHandlerError(err)
		if failure.Code == acp.CodeInternalError && ctx.Err() == nil {
			return nil, acp.Errorf(acp.CodeAuthRequired, "%v", err) // the protocol's code for a failed login
		}
		return nil, err
	}
	l.setLoggedIn(peer, true)
	return &acpv2.LoginAuthResponse{}, nil
}

func (l *Login) handleLogout(ctx context.Context, peer *acpv2.ClientConn, _ *acpv2.LogoutAuthRequest) (*acpv2.LogoutAuthResponse, error) {
	if l.Logout != nil {
		if err := l.Logout(ctx); err != nil {
			return nil, err
		}
	}
	l.setLoggedIn(peer, false)
	return &acpv2.LogoutAuthResponse{}, nil
}

func (l *Login) handleStatus(ctx context.Context, peer *acpv2.ClientConn, _ *acpv2.AuthStatusRequest) (*acpv2.AuthStatusResponse, error) {
	if l.isAuthenticated(ctx, peer) {
		return &acpv2.AuthStatusResponse{State: acpv2.AuthStateAuthenticated}, nil
	}
	return &acpv2.AuthStatusResponse{State: acpv2.AuthStateUnauthenticated}, nil
}
