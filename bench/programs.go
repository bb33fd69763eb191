package main

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"
)

func buildProgramTable() table {
	return table{title: "Programs", baselineTitle: "Go peer", rows: []row{
		{name: "Minimal agent, binary size", unit: byteCount, subject: sampleFileSize(buildAgent), baseline: sampleFileSize(buildPeerAgent), target: 1, roundCount: 1},
		{name: "Minimal agent, start to `initialize` response", subject: sampleStartup(buildAgent), baseline: sampleStartup(buildPeerAgent), target: 1, roundCount: 51},
		{
			name: "Compiling `acpv1`", target: 2, roundCount: 3,
			subject: sampleCompilation("github.com/acpgen/acpgen/generated/acpv1"), baseline: sampleCompilation("github.com/coder/acp-go-sdk"),
		},
	}}
}

func sampleFileSize(buildProgram builder) sampler {
	return func() (float64, error) {
		binary, err := buildProgram()
		if err != nil {
			return 0, err
		}
		info, err := os.Stat(binary)
		if err != nil {
			return 0, err
		}
		return float64(info.Size()), nil
	}
}

func sampleStartup(buildProgram builder) sampler {
	const request = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":1}}` + "\n"
	return func() (float64, error) {
		binary, err := buildProgram()
		if err != nil {
			return 0, err
		}
		cmd := exec.Command(binary)
		stdin, stdinErr := cmd.StdinPipe()
		stdout, stdoutErr := cmd.StdoutPipe()
		start := time.Now()
		if err := errors.Join(stdinErr, stdoutErr, cmd.Start()); err != nil {
			return 0, err
		}
		_, writeErr := io.WriteString(stdin, request)
		_, readErr := bufio.NewReader(stdout).ReadString('\n')
		elapsed := time.Since(start)
		return float64(elapsed), errors.Join(writeErr, readErr, stdin.Close(), cmd.Wait())
	}
}

// sampleCompilation passes a flag that changes only the package's key in the build cache,
// so that its imports stay cached.
func sampleCompilation(pkg string) sampler {
	return func() (float64, error) {
		return timeCommand(".", "go", "build", "-gcflags="+pkg+"=-D=/"+rand.Text(), pkg)
	}
}
