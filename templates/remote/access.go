package remote

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
)

// Authenticator returns the principal of a request, or an error to reject it. It is
// called for every request. Only the principal that opened a connection can use it.
type Authenticator func(*http.Request) (principal string, err error)

// BearerToken accepts requests with the header "Authorization: Bearer token", as one
// principal. An empty token rejects all requests.
func BearerToken(token string) Authenticator {
	expectedHash := sha256.Sum256([]byte(token))
	return func(r *http.Request) (string, error) {
		scheme, actualToken, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		actualHash := sha256.Sum256([]byte(actualToken)) // hashing hides the length
		if token == "" || !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(actualHash[:], expectedHash[:]) != 1 {
			return "", errors.New("the bearer token is missing or wrong")
		}
		return "bearer", nil
	}
}

// InsecureAllowAnyone is an [Authenticator] that accepts every request. Anyone who can
// reach the port can then run the agent, and therefore commands.
func InsecureAllowAnyone(*http.Request) (string, error) { return "", nil }

// Principal returns the principal that opened the connection. ctx is the context of the
// serve function or of a handler. See also [acp.PrincipalFromContext].
func Principal(ctx context.Context) string {
	principal, _ := acp.PrincipalFromContext(ctx)
	return principal
}

// authorizeRequest checks Host, Origin and credentials. If ok is false, it has written
// the response.
func (s *Server) authorizeRequest(w http.ResponseWriter, r *http.Request) (principal string, ok bool) {
	if !s.isAllowedHost(r.Host) {
		http.Error(w, "the Host is not among the server's allowed hosts", http.StatusForbidden)
		return "", false
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		if !containsFold(s.opts.Origins, origin) {
			http.Error(w, "the Origin is not among the server's allowed origins", http.StatusForbidden)
			return "", false
		}
		setCORSHeaders(w.Header(), origin)
		if r.Method == http.MethodOptions { // a preflight carries no credentials
			w.WriteHeader(http.StatusNoContent)
			return "", false
		}
	}
	principal, err := s.opts.Authenticate(r)
	if err != nil {
		s.opts.Logger.Warn("remote: authentication failed", "from", r.RemoteAddr, "error", err)
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "the credentials are missing or wrong", http.StatusUnauthorized)
	}
	return principal, err == nil
}

// isAllowedHost prevents DNS rebinding, which requires a host name that the attacker
// controls.
func (s *Server) isAllowedHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || isLoopback(host) || containsFold(s.opts.Hosts, host)
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host) // the zero address is not loopback
	return address.IsLoopback() || strings.EqualFold(host, "localhost")
}

func containsFold(list []string, target string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, target) })
}

func setCORSHeaders(h http.Header, origin string) {
	h.Add("Vary", "Origin")
	h.Set("Access-Control-Allow-Origin", origin)
	h.Set("Access-Control-Allow-Credentials", "true")
	h.Set("Access-Control-Allow-Methods", allowedMethods)
	h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, "+connectionHeader+", "+sessionHeader)
	h.Set("Access-Control-Expose-Headers", connectionHeader)
}
