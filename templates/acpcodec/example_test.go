package acpcodec_test

import (
	"fmt"

	"github.com/acpgen/acpgen/templates/acpcodec"
)

// A generated decoder has this form. Here the member "lines" drops its invalid items.
func ExampleDecode() {
	var lines []uint32
	printDrop := func(err *acpcodec.Error) { fmt.Println("dropped", err) }
	err := acpcodec.Decode([]byte(`{"lines":[1,"two",3]}`), printDrop, func(r *acpcodec.Reader) {
		if !r.BeginObject() {
			return
		}
		for r.NextMember() {
			if string(r.GetMemberName()) == "lines" {
				acpcodec.ReadValidItems(&lines, r, acpcodec.ReadInt)
			} else {
				r.ReadValue()
			}
		}
		r.EndObject()
	})
	fmt.Println(lines, err)
	// Output:
	// dropped lines[1]: expected integer, got string
	// [1 3] <nil>
}
