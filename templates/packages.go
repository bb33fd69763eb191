package templates

import "slices"

// Kind specifies the source of a package's code, and so when it can be written.
type Kind int

const (
	// Independent is a copy of a template that uses no bindings.
	Independent Kind = iota
	// Emitted is printed from the model.
	Emitted
	// Dependent is a copy of a template that compiles against emitted packages. It
	// is rewritten for other schemas, and written only if the result type-checks.
	Dependent
)

// Package describes one package that acpgen can write.
type Package struct {
	// Directory is its path in the output directory.
	Directory string
	Kind      Kind
	// Template is its directory in [FS], if that differs from Directory.
	Template string
	// Extra is the name that opts in to it. If empty, it is written by default.
	Extra string
	// Module is the module that it imports besides the standard library, if any.
	Module string
	// Requires lists the directories of the packages without which it is not written.
	Requires []string
}

// The directories that the generator treats specially.
const (
	Sessions = "sessions"
	Client   = "acpclient"
	Adapter  = "adapter"
	Convert  = "convert"
)

const mcpModule = "github.com/modelcontextprotocol/go-sdk"

// Packages lists every package that acpgen can write, each after those that it requires.
var Packages = []Package{
	{Directory: "acpcodec"},
	{Directory: "acpjson"},
	{Directory: "acp"},
	{Directory: "acpos"},
	{Directory: "acprules"},
	{Directory: "internal/checker"},
	{Directory: "acptest"},
	// The emitter adds a file with the samples of each version.
	{Directory: "conformance"},

	{Directory: "acpv1", Kind: Emitted},
	{Directory: "acpv2", Kind: Emitted},
	{Directory: "acpv1/state", Kind: Emitted},
	{Directory: "acpv2/state", Kind: Emitted},
	{Directory: Convert, Kind: Emitted},

	{Directory: Adapter, Kind: Dependent, Requires: []string{Convert}, Module: "github.com/aymanbagabas/go-udiff"},

	{Directory: Sessions, Kind: Dependent, Requires: []string{"acpv2"}},
	{Directory: "sessionstest", Kind: Dependent, Requires: []string{Sessions}},
	{Directory: "filediff", Kind: Dependent, Requires: []string{Sessions, Adapter}, Module: "github.com/aymanbagabas/go-udiff"},

	{Directory: Client, Kind: Dependent, Requires: []string{Adapter}},
	{Directory: "acpconsole", Kind: Dependent, Requires: []string{"acpv2"}},

	{Directory: "remote", Extra: "remote", Module: "github.com/coder/websocket"},
	{Directory: "proxy", Extra: "proxy"},
	// The underscore hides this template from the go command, since it compiles only
	// against unstable bindings. It is written for v2, and is compatible with both versions.
	{Directory: "acpv1/acpmcp", Kind: Dependent, Template: "_acpmcp", Extra: "mcp", Module: mcpModule, Requires: []string{"acpv1"}},
	{Directory: "acpv2/acpmcp", Kind: Dependent, Template: "_acpmcp", Extra: "mcp", Module: mcpModule, Requires: []string{"acpv2"}},
}

// IsSelected reports whether a config with the named extras requests p.
func (p Package) IsSelected(extras []string) bool {
	return p.Extra == "" || slices.Contains(extras, p.Extra)
}

var (
	// Directories lists the directory of every package.
	Directories = collectNames(func(p Package) (string, bool) { return p.Directory, true })
	// Runtime lists the directories of the packages that are written with every set of bindings.
	Runtime = collectNames(func(p Package) (string, bool) { return p.Directory, p.Kind == Independent && p.Extra == "" })
	// Extras lists the names that opt in to packages.
	Extras = collectNames(func(p Package) (string, bool) { return p.Extra, p.Extra != "" })
)

func collectNames(selectName func(Package) (string, bool)) []string {
	var names []string
	for _, p := range Packages {
		if name, ok := selectName(p); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
