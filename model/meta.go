package model

// MetaKey is a typed member of _meta, which a vendor's extension declares.
type MetaKey struct {
	// Name is the key on the wire.
	Name   string
	GoName string
	Doc    Doc
	Pos    Pos
	Type   *Type
	// On lists the types that carry the key. If it is empty, any type may carry the key.
	On []*Type
	// Qualifier is the first carrier's name, for a key whose type depends on its carrier.
	Qualifier string
	// IsMember indicates that the key is among the carrier's unknown members, not in its _meta.
	IsMember bool
}

// GetID returns the key's name in the config and in change reports.
func (k *MetaKey) GetID() string {
	id := "_meta." + k.Name
	if k.IsMember {
		id = "*." + k.Name
	}
	if k.Qualifier != "" {
		id += "@" + k.Qualifier
	}
	return id
}
