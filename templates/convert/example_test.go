package convert_test

import (
	"fmt"

	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

func Example() {
	var converter convert.Converter
	status, ok := converter.ToolCallStatusToV1(acpv2.ToolCallStatusCancelled)
	fmt.Println(status, ok, converter.Losses)
	// Output: failed true [{value-approximated ToolCallStatus/cancelled}]
}
