package remote

import (
	"crypto/sha256"
	"net/http"
	"net/http/cookiejar"
	"sync"
)

// maxCookieJars limits the number of jars that a process retains.
const maxCookieJars = 1024

// cookieJarKey identifies a client to a server. Connections share cookies only if
// everything that can carry credentials is equal.
type cookieJarKey struct {
	requestHash [sha256.Size]byte // of the URL and the headers
	client      *http.Client      // may hold a TLS certificate
}

// cookieJars outlive connections, so that a load balancer routes a reconnecting
// client to the server that has its sessions.
var cookieJars = struct {
	sync.Mutex
	byKey map[cookieJarKey]http.CookieJar
}{byKey: map[cookieJarKey]http.CookieJar{}}

func getCookieJar(address string, header http.Header, client *http.Client) http.CookieJar {
	hash := sha256.New()
	_ = header.Write(hash) // writing to a hash cannot fail
	key := cookieJarKey{sha256.Sum256(hash.Sum([]byte(address))), client}
	cookieJars.Lock()
	defer cookieJars.Unlock()
	if jar := cookieJars.byKey[key]; jar != nil {
		return jar
	}
	for evictedKey := range cookieJars.byKey {
		if len(cookieJars.byKey) < maxCookieJars {
			break
		}
		delete(cookieJars.byKey, evictedKey)
	}
	jar, _ := cookiejar.New(nil) // the error is always nil
	cookieJars.byKey[key] = jar
	return jar
}
