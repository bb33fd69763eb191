package realagent

import (
	"net"
	"testing"
)

func TestLoopbackCheckRejectsActiveExternalInterface(t *testing.T) {
	loopback := net.Interface{Name: "lo", Flags: net.FlagUp | net.FlagLoopback}
	if err := checkLoopbackOnly([]net.Interface{loopback, {Name: "sit0"}}); err != nil {
		t.Errorf("an interface that is down was rejected: %v", err)
	}
	if checkLoopbackOnly([]net.Interface{loopback, {Name: "eth0", Flags: net.FlagUp}}) == nil {
		t.Error("eth0 was accepted")
	}
}
