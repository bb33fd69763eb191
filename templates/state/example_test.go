package state_test

import (
	"fmt"
	"log"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
)

func Example() {
	var store state.Store
	for _, update := range []acpv2.SessionUpdate{
		&acpv2.SessionUpdateAgentMessageChunk{MessageID: "m", Content: acpv2.TextBlock("Hel")},
		&acpv2.SessionUpdateToolCallUpdate{ToolCallID: "t", Title: acpjson.Set("Run the tests")},
		&acpv2.SessionUpdateAgentMessageChunk{MessageID: "m", Content: acpv2.TextBlock("lo!")},
		&acpv2.SessionUpdateToolCallUpdate{ToolCallID: "t", Status: acpjson.Set(acpv2.ToolCallStatusCompleted)},
	} {
		if err := store.ApplySessionUpdate(&acpv2.UpdateSessionNotification{SessionID: "s", Update: update}); err != nil {
			log.Fatal(err)
		}
	}
	session := store.Session("s")
	for _, entry := range session.Timeline() {
		switch entry := entry.(type) {
		case *state.AgentMessage:
			fmt.Println(entry.Text())
		case *state.ToolCall:
			fmt.Println(entry.ToolCallID, entry.Status)
		}
	}
	// Output:
	// Hello!
	// t completed
}
