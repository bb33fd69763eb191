package testutil_test

import (
	"testing"

	"github.com/acpgen/acpgen/internal/testutil"
)

func TestOracleValidatesValues(t *testing.T) {
	v1, v2 := testutil.GetOracle(1, false), testutil.GetOracle(2, false)
	for name, c := range map[string]struct {
		err     error
		isValid bool
	}{
		"definition":      {v1.ValidateDefinition("ContentBlock", []byte(`{"type":"text","text":""}`)), true},
		"missing member":  {v1.ValidateDefinition("ContentBlock", []byte(`{"type":"text"}`)), false},
		"no definition":   {v1.ValidateDefinition("Nothing", []byte(`{}`)), false},
		"integer format":  {v1.ValidateDefinition("ToolCallLocation", []byte(`{"path":"/","line":4294967296}`)), false},
		"params":          {v2.ValidateParams("session/cancel", []byte(`{"sessionId":"s"}`)), true},
		"v1 result":       {v1.ValidateResult("session/prompt", []byte(`{"stopReason":"end_turn"}`)), true},
		"v1 result in v2": {v2.ValidateResult("session/prompt", []byte(`{"stopReason":"end_turn"}`)), false},
		"unstable method": {v2.ValidateParams("providers/list", []byte(`{}`)), false},
		"unstable schema": {testutil.GetOracle(2, true).ValidateParams("providers/list", []byte(`{}`)), true},
		"extension":       {v2.ValidateParams("_acme/ping", []byte(`[]`)), true},
		"message":         {v2.ValidateMessage([]byte(`{"jsonrpc":"2.0","method":"session/cancel","params":{"sessionId":"s"}}`)), true},
		"no message":      {v2.ValidateMessage([]byte(`{"jsonrpc":"2.0"}`)), false},
	} {
		if (c.err == nil) != c.isValid {
			t.Errorf("%s: expected validity %v, got error %v", name, c.isValid, c.err)
		}
	}
}
