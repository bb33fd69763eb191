package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
)

const largeMessageSize = 63_000_000

func buildMemoryTable() table {
	newAgent := func() (*exec.Cmd, error) {
		agent, err := buildAgent()
		return exec.Command(agent), err
	}
	newBridge := func() (*exec.Cmd, error) {
		agent, agentErr := buildAgent()
		bridge, bridgeErr := buildBridge()
		return exec.Command(bridge, "--quiet", "--", agent), errors.Join(agentErr, bridgeErr)
	}
	formatText := func() string {
		return `{"sessionId":"` + sessionID + `","prompt":[{"type":"text","text":"` + strings.Repeat(`\treturn \"x\"\n`, largeMessageSize/16) + `"}]}`
	}
	formatPlainText := func() string {
		return `{"sessionId":"` + sessionID + `","prompt":[{"type":"text","text":"` + strings.Repeat("a", largeMessageSize) + `"}]}`
	}
	t := table{title: "Peak resident memory", baselineTitle: "Message"}
	addRow := func(name string, subject sampler, target float64) {
		t.rows = append(t.rows, row{name: name, unit: byteCount, subject: subject, baseline: sampleConstant(largeMessageSize), target: target, roundCount: 3})
	}
	addRow("Agent, text without escapes", samplePeakMemory(newAgent, 1, formatPlainText), 4)
	addRow("Agent, source code", samplePeakMemory(newAgent, 1, formatText), 4)
	addRow("Translating `acpbridge`, text without escapes", samplePeakMemory(newBridge, 2, formatPlainText), 6)
	addRow("Translating `acpbridge`, source code", samplePeakMemory(newBridge, 2, formatText), 6)
	return t
}

// samplePeakMemory sends one prompt to a process, and reads its peak RSS after the turn.
func samplePeakMemory(newCommand func() (*exec.Cmd, error), version int, formatPrompt func() string) sampler {
	return func() (peakBytes float64, err error) {
		cmd, err := newCommand()
		if err != nil {
			return 0, err
		}
		cmd.Stderr = os.Stderr
		process, err := acp.Start(cmd)
		if err != nil {
			return 0, err
		}
		defer func() { err = errors.Join(err, process.Close()) }()
		initialize := fmt.Sprintf(`{"protocolVersion":%d,"info":{"name":"bench","version":"1"}}`, version)
		if _, err := sendRawRequest(process, 1, "initialize", initialize); err != nil {
			return 0, err
		}
		session, err := sendRawRequest(process, 2, "session/new", `{"cwd":"/","mcpServers":[]}`)
		if err != nil {
			return 0, err
		}
		if _, err := sendRawRequest(process, 3, "session/prompt", strings.Replace(formatPrompt(), sessionID, acp.SessionIDOf(session), 1)); err != nil {
			return 0, err
		}
		// A v2 turn continues after the response, until an update has a stop reason.
		for isRunning := version == 2; isRunning; {
			line, err := process.Read()
			if err != nil {
				return 0, err
			}
			isRunning = len(line) > 1000 || !strings.Contains(string(line), `"stopReason"`)
		}
		return readPeakMemory(cmd.Process.Pid)
	}
}

// sendRawRequest returns the result of a request, and skips the notifications before it.
func sendRawRequest(t acp.Transport, id int, method, params string) (result []byte, err error) {
	if err := t.Write(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params)); err != nil {
		return nil, err
	}
	for {
		line, err := t.Read()
		if err != nil {
			return nil, err
		}
		switch message, err := acp.ParseMessage(line); {
		case err != nil:
			return nil, err
		case message.Error != nil:
			return nil, fmt.Errorf("%s: %w", method, message.Error)
		case message.Method == "":
			return message.Result.Clone(), nil
		}
	}
}

// readPeakMemory needs Linux. The rusage of a child would include the memory of its
// parent before exec.
func readPeakMemory(pid int) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, value, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(value, &kibibytes)
	return kibibytes * 1024, err
}
