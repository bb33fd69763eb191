package templates

import "embed"

// Scaffolds holds the templates of acpgen new, in a directory for each kind.
//
//go:embed all:scaffolds
var Scaffolds embed.FS
