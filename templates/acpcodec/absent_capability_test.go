package acpcodec

import "testing"

func TestAbsentCapabilityIsNotRecorded(t *testing.T) {
	var members map[string]Raw
	if AddUnknownCapability(&members, AbsentCapability); members != nil {
		t.Errorf("the unknown members are %q, expected none", members)
	}
}
