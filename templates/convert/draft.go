package convert

// Draft is a feature of the unstable schemas, which the adapter forwards as raw JSON
// if the bindings lack it. It is for generated code only.
type Draft struct {
	// Exactly one is set: the tag of a session update, the tag of an MCP server, or
	// the name of a method.
	Update, Transport, Method string
	// V1 and V2 are the dotted paths of the capability in the params or result of
	// initialize. V2 is empty if v2 requires none.
	V1, V2 string
	// ID is the member that identifies the entity of an update. It is empty if the
	// update is not part of session history.
	ID string
	// ReplacesMeta is true if v1 replaces the update's _meta, where v2 merges it.
	ReplacesMeta bool
}
