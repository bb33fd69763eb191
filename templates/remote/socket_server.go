package remote

import (
	"bufio"
	"errors"
	"net"
	"net/http"
	"strings"

	"github.com/coder/websocket"

	"github.com/acpgen/acpgen/generated/acp"
)

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request, principal string) {
	c := s.openConnection(w, r, principal, false)
	if c == nil {
		return
	}
	defer s.releaseConnection(c)
	w.Header().Set(connectionHeader, c.id)
	upgrade := &bufferedHijacker{ResponseWriter: w, batchConn: &batchConn{stallTimeout: s.opts.StallTimeout}}
	// ACP defines no subprotocol, but a client that offers any fails unless one is selected.
	subprotocol, _, _ := strings.Cut(r.Header.Get("Sec-WebSocket-Protocol"), ",")
	ws, err := websocket.Accept(upgrade, r, &websocket.AcceptOptions{
		Subprotocols:       []string{strings.TrimSpace(subprotocol)},
		InsecureSkipVerify: true, // authorizeRequest has checked the origin
	})
	if err != nil {
		return // Accept has written the response
	}
	t := newSocket(c.connState, ws, s.opts.StallTimeout)
	defer upgrade.batchConn.finishClose(s.closeContext)
	defer t.Close()
	t.batchConn, t.limit, t.maxLimit = upgrade.batchConn, s.opts.MaxMessageSize, s.opts.MaxMessageSize
	stopTimer := c.startStallTimer(s.opts.StallTimeout, "initialize")
	if initializeLine := readUntilInitialize(t); initializeLine != nil && stopTimer() {
		s.serveConnection(c, acp.Unread(t, initializeLine))
	}
}

// readUntilInitialize returns the initialize request, or nil if the connection ends
// first. It rejects other requests and ignores notifications and responses.
func readUntilInitialize(t *socket) []byte {
	for {
		line, err := t.Read()
		if err != nil {
			return nil
		}
		m, err := acp.ParseMessage(line)
		var reply *acp.Message
		switch malformedErr, isMalformed := errors.AsType[*acp.MalformedError](err); {
		case isMalformed:
			reply = malformedErr.Reply
		case isInitialize(&m):
			return line
		case m.IsRequest():
			reply = &acp.Message{ID: m.ID, Error: newNotInitializedError()}
		}
		if reply != nil {
			_ = t.Write(reply.Append(nil)) // on error, the next Read also fails
		}
	}
}

// bufferedHijacker inserts a batchConn between the WebSocket library and the network.
type bufferedHijacker struct {
	http.ResponseWriter
	batchConn *batchConn
}

func (w *bufferedHijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	w.batchConn.Conn = conn
	return w.batchConn, bufio.NewReadWriter(buffered.Reader, bufio.NewWriter(w.batchConn)), buffered.Flush()
}
