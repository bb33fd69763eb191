package main

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/acpgen/acpgen/emit"
)

const loopback = "127.0.0.1"

// servePreview serves files on a loopback port, or on any free port if port is 0, until ctx
// is done. It calls onReady with the URL once the listener is open.
func servePreview(ctx context.Context, port int, files emit.Files, onReady func(url string)) error {
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, strconv.Itoa(port)))
	if err != nil {
		return err
	}
	server := &http.Server{Handler: newPreviewHandler(files), ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	onReady("http://" + listener.Addr().String() + "/")
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// newPreviewHandler serves files, with index.html for a directory.
func newPreviewHandler(files emit.Files) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The Host check prevents DNS rebinding, because a vendor's schema may be private.
		if host := (&url.URL{Host: r.Host}).Hostname(); host != loopback && host != "localhost" {
			http.Error(w, "open this preview as localhost or "+loopback, http.StatusMisdirectedRequest)
			return
		}
		name := strings.TrimPrefix(r.URL.Path, "/")
		if name == "" || strings.HasSuffix(name, "/") {
			name += "index.html"
		}
		// Relative links resolve only against the full path, so these are redirects.
		if files[name+"/index.html"] != nil {
			http.Redirect(w, r, "/"+name+"/", http.StatusFound)
			return
		}
		if files[name+".html"] != nil {
			http.Redirect(w, r, "/"+name+".html", http.StatusFound)
			return
		}
		data, ok := files[name]
		if !ok {
			http.NotFound(w, r)
			return
		}
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
	})
}
