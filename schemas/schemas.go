// Package schemas embeds the official ACP schemas and acpgen's overlays.
package schemas

import (
	"embed"
	"fmt"

	"github.com/acpgen/acpgen/internal/input"
)

// Release names the source of the embedded schemas.
const Release = "@agentclientprotocol/sdk 2.16.0"

// Versions lists the protocol versions that have embedded schemas.
var Versions = []int{1, 2}

//go:embed v*/schema*.json v*/overlay.yaml adapter.yaml
var files embed.FS

// GetSchema returns the official schema of one of [Versions].
func GetSchema(version int, unstable bool) input.File {
	if unstable {
		return readEmbeddedFile(fmt.Sprintf("v%d/schema.unstable.json", version))
	}
	return readEmbeddedFile(fmt.Sprintf("v%d/schema.json", version))
}

// GetOverlay returns the built-in overlay of one of [Versions].
func GetOverlay(version int) input.File {
	return readEmbeddedFile(fmt.Sprintf("v%d/overlay.yaml", version))
}

// GetAdapterRules returns the built-in rules of the v1/v2 adapter.
func GetAdapterRules() input.File { return readEmbeddedFile("adapter.yaml") }

func readEmbeddedFile(name string) input.File {
	data, err := files.ReadFile(name)
	if err != nil {
		panic(err) // the set of files is fixed at compile time
	}
	return input.File{Name: BuiltinPrefix + name, Data: data}
}

// Config is the JSON Schema of acpgen.yaml.
//
//go:embed acpgen.schema.json
var Config []byte
