// Script runs one side of an exact exchange, and fails unless it receives the other
// side's methods and payloads byte for byte.
//
//	script agent LINES
//	script client LINES AGENT [ARG...]
//
// A line is "> " from the client or "< " from the agent, and a message's members.
package main

import (
	"bytes"
	"log"
	"os"
	"os/exec"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/interop/peers/scenario"
)

func main() {
	if os.Args[1] == "agent" {
		runExchange(acp.Stdio(), "<")
		return
	}
	cmd := exec.Command(os.Args[3], os.Args[4:]...)
	cmd.Stderr = os.Stderr
	runExchange(scenario.Must(acp.Start(cmd)), ">")
}

func runExchange(transport acp.Transport, localPrefix string) {
	// A proxy may rewrite the id of a request.
	actualIDs := map[string]acpjson.Raw{}
	for line := range strings.Lines(os.Args[2]) {
		sender, members, _ := strings.Cut(line, " ")
		expected := scenario.Must(acp.ParseMessage([]byte(`{"jsonrpc":"2.0",` + members + "}")))
		if sender == localPrefix {
			if expected.IsResponse() {
				expected.ID = actualIDs[string(expected.ID)]
			}
			scenario.ExitOnError(transport.Write(expected.Append(nil)))
			continue
		}
		actual := scenario.Must(acp.ParseMessage(scenario.Must(transport.Read())))
		if expected.IsRequest() {
			actualIDs[string(expected.ID)], actual.ID = actual.ID.Clone(), expected.ID
		}
		if !bytes.Equal(actual.Append(nil), expected.Append(nil)) {
			log.Fatalf("actual %sexpected %s", actual.Append(nil), expected.Append(nil))
		}
	}
	scenario.ExitOnError(transport.Close())
}
