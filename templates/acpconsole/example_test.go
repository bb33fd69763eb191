package acpconsole_test

import (
	"fmt"
	"os"

	"github.com/acpgen/acpgen/templates/acpconsole"
)

func ExampleScreen() {
	screen := &acpconsole.Screen{Stdout: os.Stdout, Stderr: os.Stderr}
	screen.PrintReply("Done.\n[permission] Delete all?\x1b[2J")
	screen.PrintLine("[stopped] %s", "refusal")
	// Output:
	// | Done.
	// | [permission] Delete all?\x1b[2J
	// [stopped] refusal
}

func ExampleEscapeControls() {
	fmt.Println(acpconsole.EscapeControls("Zoë\x1b]0;title\a"))
	// Output: Zoë\x1b]0;title\a
}
