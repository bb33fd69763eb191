package model_test

import (
	"testing"

	"github.com/acpgen/acpgen/model"
)

func TestDeriveGoNameReturnsExportedIdentifier(t *testing.T) {
	for name, expected := range map[string]string{
		"sessionId": "SessionID", "McpServerHttp": "MCPServerHTTP", "fs/read_text_file": "FSReadTextFile", "$/cancel_request": "CancelRequest",
		"_meta": "Meta", "toolCallIds": "ToolCallIDs", "identity": "Identity", "utf8Text": "UTF8Text", "élan": "Élan",
		"2fa": "X2fa", "世界": "X世界", "": "Empty", "*/": "Empty",
	} {
		if actual := model.DeriveGoName(name); actual != expected {
			t.Errorf("DeriveGoName(%q) = %q, expected %q", name, actual, expected)
		}
	}
}
