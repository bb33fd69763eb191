// Package templates embeds the hand-written code that acpgen ships to users.
package templates

import "embed"

// ImportPath is the import path of this directory.
const ImportPath = "github.com/acpgen/acpgen/templates"

// FS holds the files at the top of each directory.
//
//go:embed */*.* internal/*/*.go
var FS embed.FS

// Site holds the layout and assets of the reference site.
//
//go:embed site
var Site embed.FS
