package acpjson

import (
	"encoding/json"
	"testing"
)

func TestPatchRoundTripsInUserStruct(t *testing.T) {
	for _, text := range []string{`{}`, `{"P":null}`, `{"P":0}`} {
		var v struct {
			P Patch[int] `json:",omitzero"`
		}
		err := json.Unmarshal([]byte(text), &v)
		if actual, _ := json.Marshal(v); err != nil || string(actual) != text {
			t.Errorf("the round trip of %s returned %s (error: %v)", text, actual, err)
		}
	}
}
