//go:build unix

package filediff_test

import (
	"fmt"
	"log"

	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/templates/filediff"
)

func ExampleNewContent() {
	content, err := filediff.NewContent("/project/notes.txt", new("one\ntwo\nthree\n"), "one\ntwo\nfour\n", 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(content.(*acpv2.ToolCallContentDiff).Patch.Text)
	// Output:
	// diff --git /project/notes.txt /project/notes.txt
	// --- /project/notes.txt
	// +++ /project/notes.txt
	// @@ -2,2 +2,2 @@
	//  two
	// -three
	// +four
}
