package acpjson_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

func ExampleMarshal() {
	data, err := acpjson.Marshal(&acpv2.PromptRequest{SessionID: "s", Prompt: []acpv2.ContentBlock{acpv2.TextBlock("Hi")}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", data)
	// Output: {"sessionId":"s","prompt":[{"type":"text","text":"Hi"}]}
}

func ExampleUnmarshal() {
	var request acpv2.PromptRequest
	err := acpjson.Unmarshal([]byte(`{"sessionId":"s","prompt":[{"type":"text","text":7}]}`), &request, nil)
	if decodeErr, ok := errors.AsType[*acpjson.Error](err); ok {
		fmt.Println(decodeErr.Path)
		fmt.Println(decodeErr.Reason)
	}
	// Output:
	// prompt[0].text
	// expected string, got number
}

func ExamplePatch() {
	update := acpv2.ToolCallUpdate{ToolCallID: "t", Title: acpjson.Set("Read a file"), Kind: acpjson.Null[acpv2.ToolKind]()}
	fmt.Println(update)
	fmt.Println(update.Status.Or(acpv2.ToolCallStatusPending))
	// Output:
	// {"toolCallId":"t","title":"Read a file","kind":null}
	// pending
}

func ExampleObject() {
	var meta acpjson.Object
	if err := meta.Set("example.com/retries", 3); err != nil {
		log.Fatal(err)
	}
	var retryCount int
	exists, err := meta.Get("example.com/retries", &retryCount)
	fmt.Println(retryCount, exists, err)
	// Output: 3 true <nil>
}
