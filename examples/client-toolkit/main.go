// Client-toolkit starts the agent that its arguments name, in either protocol version,
// sends a prompt and prints the reply.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/acpgen/acpgen/generated/acpclient"
	"github.com/acpgen/acpgen/generated/acpconsole"
	"github.com/acpgen/acpgen/generated/acpv2"
)

func main() {
	ctx := context.Background()
	client := requireValue(acpclient.Start(ctx, exec.Command(os.Args[1], os.Args[2:]...), nil))
	defer client.Close()
	session := requireValue(client.NewSession(ctx, nil))
	turn := session.SendPrompt(ctx, acpv2.TextBlock("Hello!"))
	for text := range turn.StreamText() {
		fmt.Print(acpconsole.EscapeControls(text))
	}
	fmt.Println("\nStop reason:", requireValue(turn.Wait()))
}

func requireValue[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
