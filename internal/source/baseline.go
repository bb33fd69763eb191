package source

import (
	"slices"

	"strings"
	"sync"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/schemas"
)

// LoadBaselines returns, by version, the models that the built-in overlays, adapter
// rules and templates are written for: those of the built-in unstable schemas. Callers
// share them, and must not modify them.
var LoadBaselines = sync.OnceValues(func() (map[int]*model.Protocol, error) {
	protocols, err := emit.RunParallel(schemas.Versions, func(version int) (*model.Protocol, error) {
		overlay, err := loader.ParseOverlay(schemas.GetOverlay(version))
		if err != nil {
			return nil, err
		}
		protocol, _, err := loader.LoadProtocol(loader.Input{Version: version, Schema: schemas.GetSchema(version, true), Overlays: []*loader.Overlay{overlay}})
		return protocol, err
	})
	baselines := map[int]*model.Protocol{}
	for i, protocol := range protocols {
		baselines[schemas.Versions[i]] = protocol
	}
	return baselines, err
})

// IsRelease reports whether origin names a GitHub or npm release.
func IsRelease(origin string) bool {
	return parseTagVersion(origin) != "" || strings.HasPrefix(origin, "npm:")
}

// NewLoaderInput pairs a schema of any revision with the built-in overlays, whose
// entries apply where they match.
func NewLoaderInput(version int, schema input.File) (loader.Input, error) {
	baselines, err := LoadBaselines()
	if err != nil {
		return loader.Input{}, err
	}
	overlay, err := loader.ParseOverlay(schemas.GetOverlay(version))
	overlay.Expect = loader.ExpectNone
	in := loader.Input{Version: version, Schema: schema, Overlays: []*loader.Overlay{overlay}, Baseline: baselines[version]}
	if err != nil || !slices.Contains(schemas.Versions, version-1) {
		return in, err
	}
	// The first drafts of a version use the capabilities of the previous version.
	previousOverlay, err := loader.ParseOverlay(schemas.GetOverlay(version - 1))
	in.Overlays = append(in.Overlays, &loader.Overlay{Capabilities: previousOverlay.Capabilities, Expect: loader.ExpectNone})
	return in, err
}
