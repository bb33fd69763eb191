package state_test

import (
	"runtime"
	"strconv"
	"testing"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
	"github.com/acpgen/acpgen/internal/testutil"
)

func applyMetaKey(t *testing.T, session *state.Session, name string) acpjson.Object {
	t.Helper()
	patch := acpjson.Object{name: acpjson.Raw("1")}
	testutil.RequireNoError(t, session.Apply(&acpv2.SessionUpdateToolCallUpdate{ToolCallID: "call", Meta: acpjson.Set(patch)}))
	return patch
}

func TestMetaPatchesAllocateLinearly(t *testing.T) {
	const patchCount, maxBytesPerPatch = 8000, 4 << 10 // copying the map for each patch takes 200 KB
	var session state.Session
	var statsBefore, statsAfter runtime.MemStats
	runtime.ReadMemStats(&statsBefore)
	for i := range patchCount {
		applyMetaKey(t, &session, strconv.Itoa(i))
	}
	runtime.ReadMemStats(&statsAfter)
	keyCount, bytesPerPatch := len(session.ToolCall("call").Meta), (statsAfter.TotalAlloc-statsBefore.TotalAlloc)/patchCount
	if keyCount != patchCount || bytesPerPatch > maxBytesPerPatch {
		t.Errorf("%d patches stored %d keys and allocated %d bytes each, expected at most %d", patchCount, keyCount, bytesPerPatch, maxBytesPerPatch)
	}
}

func TestMetaPatchModifiesNoSnapshotOrEarlierUpdate(t *testing.T) {
	var session state.Session
	firstPatch := applyMetaKey(t, &session, "first")
	snapshot := session.ToolCall("call")
	applyMetaKey(t, &session, "second")
	if len(firstPatch) != 1 || len(snapshot.Meta) != 1 {
		t.Errorf("the first patch is %v and the snapshot %v, expected one key in each", firstPatch, snapshot.Meta)
	}
}
