package acprules

import "slices"

// The names that only the unstable schemas define. Agents send them to clients
// with stable bindings too.
var (
	draftMethods = []string{
		"mcp/message", "providers/disable", "providers/list", "providers/set", "proxy/initialize", "proxy/successor",
		"quota/status", "quota/status_update", "session/archive", "session/fork", "session/rewind", "session/status",
		"session/unarchive",
	}
	draftTags = []string{"acp", "cursor_update", "prompt_suggestions_update", "session_rewound", "skill", "token_usage"}
)

// IsDraftMethod reports whether only an unstable schema defines the method.
func IsDraftMethod(name string) bool { return slices.Contains(draftMethods, name) }

// IsDraftTag reports whether only an unstable schema defines a variant with the tag.
func IsDraftTag(tag string) bool { return slices.Contains(draftTags, tag) }
