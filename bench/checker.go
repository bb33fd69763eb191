package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/acpgen/acpgen/generated/acp"
)

var (
	recordShortTrace  = newTraceRecorder(1)
	recordMediumTrace = newTraceRecorder(10)
	recordLongTrace   = newTraceRecorder(100)
)

func buildCheckerTable() table {
	return table{title: "acpcheck", rows: []row{
		{name: "`acpcheck agent`, a minimal v2 agent", subject: sampleAgentCheck, roundCount: 1},
		{name: "`acpcheck trace`, 1,000 updates", subject: sampleTraceCheck(recordShortTrace), roundCount: 3},
		{name: "`acpcheck trace`, 100,000 updates", subject: sampleTraceCheck(recordLongTrace), roundCount: 3},
		{name: "`acpcheck trace --html`, 100,000 updates", subject: sampleTraceCheck(recordLongTrace, "--html", "trace.html"), roundCount: 3},
	}}
}

func sampleAgentCheck() (float64, error) {
	checker, checkerErr := buildChecker()
	agent, agentErr := buildV2Agent()
	if err := cmp.Or(checkerErr, agentErr); err != nil {
		return 0, err
	}
	return timeCommand(filepath.Dir(agent), checker, "agent", "--", agent)
}

func sampleTraceCheck(recordTrace func() (string, error), flags ...string) sampler {
	return func() (float64, error) {
		checker, buildErr := buildChecker()
		path, recordErr := recordTrace()
		if err := cmp.Or(buildErr, recordErr); err != nil {
			return 0, err
		}
		return timeCommand(filepath.Dir(path), checker, append([]string{"trace", path}, flags...)...)
	}
}

// newTraceRecorder returns a function that records a session on its first call, and returns
// the path of the trace.
func newTraceRecorder(turnCount int) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		directory, err := createDirectory()
		if err != nil {
			return "", err
		}
		file, err := os.Create(filepath.Join(directory, "trace.jsonl"))
		if err != nil {
			return "", err
		}
		defer file.Close()
		c, err := connectToRole(func(t acp.Transport) (*client, error) { return connectV1Client(acp.Trace(t, file)) }, roleV1Agent)()
		if err != nil {
			return "", err
		}
		err = c.createSession()
		for i := 0; i < turnCount && err == nil; i++ {
			err = c.runTurn()
		}
		return file.Name(), errors.Join(err, c.close())
	})
}
