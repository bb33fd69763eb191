package loader_test

import (
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/loader"
)

func TestReplacementResolvesKnownNamesAndWarnsOfUnknownName(t *testing.T) {
	overlay, err := loader.ParseOverlay(input.File{Name: "overlay.yaml", Data: []byte(`
replacements:
  - {elements: [old/ping, OldPing], by: [ping, PingNotification], note: Renamed.}
  - {elements: [old/pong], by: [pong], note: Renamed.}
`)})
	testutil.RequireNoError(t, err)
	schema := input.File{Name: "schema.json", Data: []byte(`{"$defs": {"PingNotification": {"x-method": "ping", "x-side": "agent", "type": "object"}}}`)}
	protocol, warnings, err := loader.LoadProtocol(loader.Input{Version: 1, Schema: schema, Overlays: []*loader.Overlay{overlay}})
	testutil.RequireNoError(t, err)
	replacement := protocol.Replacements["OldPing"]
	if len(protocol.Replacements) != 2 || replacement.Methods[0].Name != "ping" || replacement.Types[0].ID != "PingNotification" {
		t.Errorf("Replacements is %v", protocol.Replacements)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0].Message, `there is no method or type "pong"`) {
		t.Errorf("warnings are %v", warnings)
	}
}
