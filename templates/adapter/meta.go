package adapter

import (
	"maps"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

const metaMember = "_meta"

// replacesMeta reports whether v1 replaces the _meta of an update whole, where v2
// merges it.
func replacesMeta(update acpv2.SessionUpdate) bool {
	switch update.(type) {
	case *acpv2.SessionUpdateCompactionUpdate, *acpv2.SessionUpdateSubagentUpdate, *acpv2.SessionUpdateSessionMessage:
		return true
	default:
		draft := findDraftUpdate(update.WireTag())
		return draft != nil && draft.ReplacesMeta
	}
}

// editMeta returns update with the _meta that edit builds from the update's _meta and
// the stored _meta. It returns an update without a _meta object unchanged.
func (m *sessionState) editMeta(update acpv2.SessionUpdate, edit func(updateMeta, storedMeta acpjson.Object) acpjson.Object) acpv2.SessionUpdate {
	object, storedUpdate := encodeMembers(update), m.findStoredUpdate(update)
	if acp.IsAbsent(object[metaMember]) || storedUpdate == nil {
		return update
	}
	updateMeta, err := decodeObject(object[metaMember])
	if err != nil {
		return update
	}
	storedMeta, _ := decodeObject(encodeMembers(storedUpdate)[metaMember])
	object[metaMember] = encodeObject(edit(updateMeta, storedMeta))
	if editedUpdate, err := acpv2.UnmarshalSessionUpdate(encodeObject(object)); err == nil {
		return editedUpdate
	}
	return update
}

// addDeletedKeys converts the replacement updateMeta to a v2 patch of storedMeta.
func addDeletedKeys(updateMeta, storedMeta acpjson.Object) acpjson.Object {
	for name := range storedMeta {
		if updateMeta[name] == nil {
			updateMeta[name] = acpjson.Raw("null")
		}
	}
	return updateMeta
}

// dropNullMeta returns meta without its null keys, for the updates in which v1
// cannot delete a key.
func (t *v2AgentTranslator) dropNullMeta(meta acpjson.Patch[acpjson.Object]) acpjson.Patch[acpjson.Object] {
	nonNullMembers := removeNulls(meta.Or(nil))
	if len(nonNullMembers) == len(meta.Or(nil)) {
		return meta
	}
	t.converter.Lose(convert.LossClearDropped, metaMember)
	return acpjson.Set(nonNullMembers)
}

func removeNulls(object acpjson.Object) acpjson.Object {
	nonNullMembers := maps.Clone(object)
	maps.DeleteFunc(nonNullMembers, func(_ string, value acpjson.Raw) bool { return acp.IsAbsent(value) })
	return nonNullMembers
}
