package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	peer "github.com/coder/acp-go-sdk"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// loadTrace returns a workload for the session updates of each protocol version in a
// trace. It omits the updates that the generated bindings reject, and in v1 those that the peer
// rejects. The peer has no v2, so that workload has no baseline.
func loadTrace(path string) ([]workload, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var v1Updates, v2Updates []string
	versionByConnection, lineNumber := map[string]int{}, 0
	for line := range bytes.Lines(data) {
		if lineNumber++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var record struct {
			Connection string
			Message    acpjson.Raw
		}
		if err := json.Unmarshal(line, &record); err != nil {
			return nil, fmt.Errorf("%s:%d: invalid trace record: %w", path, lineNumber, err)
		}
		message, err := acp.ParseMessage(record.Message)
		if err != nil {
			continue
		}
		if version, err := acp.ProtocolVersionOf(message.Result); err == nil {
			versionByConnection[record.Connection] = version
		}
		switch params := message.Params; {
		case message.Method != acpv1.MethodSessionUpdate:
		case versionByConnection[record.Connection] == acpv2.Version:
			if canDecode[acpv2.UpdateSessionNotification](params) {
				v2Updates = append(v2Updates, string(params))
			}
		case canDecode[acpv1.SessionNotification](params) && canDecode[peer.SessionNotification](params):
			v1Updates = append(v1Updates, string(params))
		}
	}
	var workloads []workload
	if v1Updates != nil {
		name := fmt.Sprintf("%s, %d v1 updates", filepath.Base(path), len(v1Updates))
		workloads = append(workloads, newV1Updates(name, v1Updates...).withTargets(sessionDecodeTarget, sessionEncodeTarget))
	}
	if v2Updates != nil {
		w := newV2Updates(fmt.Sprintf("%s, %d v2 updates", filepath.Base(path), len(v2Updates)), v2Updates...)
		w.peer = nil
		workloads = append(workloads, w)
	}
	return workloads, nil
}

func canDecode[T any](data []byte) bool { return json.Unmarshal(data, new(T)) == nil }
