// Package manual tests every code block of the README, CONTRIBUTING.md and the
// manual. A block's info string selects the test, and any other block fails.
//
//	sh         each command runs, in the order of the page
//	console    the session of the command before it, where "> " marks an input line
//	go, json   an excerpt of a file that a test compiles or loads
//	text       an excerpt of a golden transcript
//	yaml NAME  acpgen accepts it as the file NAME
//
// A page stops at its first command that builds or downloads, unless the flag -all
// is given, as in .ci/run manual.
package manual
