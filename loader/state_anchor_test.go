package loader_test

import (
	"maps"
	"testing"

	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/loader"
)

func TestEachCursorAnchorResolvesToItsStore(t *testing.T) {
	in, err := pipeline.BuildLoaderInput(2, config.Builtin, true)
	testutil.RequireNoError(t, err)
	protocol, _, err := loader.LoadProtocol(in)
	testutil.RequireNoError(t, err)
	actual := map[string]string{}
	for _, store := range protocol.State.Stores {
		if store.Anchor != nil {
			for _, target := range store.Anchor.Targets {
				actual[target.Variant.Label] = target.Store.Target + "." + target.ID.Name
			}
		}
	}
	expected := map[string]string{
		"user_message": "userMessage.messageId", "agent_message": "agentMessage.messageId", "agent_thought": "agentThought.messageId",
		"session_message": "sessionMessage.messageId", "tool_call": "toolCall.toolCallId", "compaction": "compaction.compactionId",
	}
	if !maps.Equal(actual, expected) {
		t.Errorf("the anchors resolve to %v, expected %v", actual, expected)
	}
}
