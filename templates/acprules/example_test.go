package acprules_test

import (
	"fmt"

	"github.com/acpgen/acpgen/templates/acprules"
)

func ExampleFind() {
	rule := acprules.Find("reject-unknown-method")
	fmt.Println(rule.GetLevel(1), rule.GetLevel(2), rule.ErrorCode)
	fmt.Println(rule.Cite(2))
	// Output:
	// warning failure -32601
	// https://agentclientprotocol.com/protocol/v2/error#unknown-methods
}
