package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"
)

func listConnectionTables() []table {
	stdio := connectToRole(connectV1Client, roleV1Agent)
	peerStreaming := sampleStreaming(connectPeerClient)
	relayTable := table{title: "Transports and `acpclient`", baselineTitle: "Bindings on stdio"}
	for _, relay := range []struct {
		name    string
		connect connector
	}{{"One proxy", connectToRole(connectV1Client, roleProxy)}, {"WebSocket", connectToServer("ws")}, {"Streamable HTTP", connectToServer("http")}} {
		relayTable.rows = append(relayTable.rows,
			row{name: relay.name + ", streamed update", subject: sampleStreaming(relay.connect), baseline: sampleStreaming(stdio), roundCount: 5},
			row{name: relay.name + ", round trip", subject: sampleRoundTrip(relay.connect), baseline: sampleRoundTrip(stdio), roundCount: 5},
		)
	}
	relayTable.rows = append(relayTable.rows,
		row{name: "`acpclient`, streamed update, v1 agent", subject: sampleStreaming(connectToRole(connectToolkitClient, roleV1Agent)), baseline: sampleStreaming(stdio), roundCount: 5},
		row{
			name: "`acpclient`, streamed update, v2 agent", roundCount: 5,
			subject: sampleStreaming(connectToRole(connectToolkitClient, roleV2Agent)), baseline: sampleStreaming(connectToRole(connectV2Client, roleV2Agent)),
		},
	)
	return []table{
		{title: "Connections", baselineTitle: "Go peer", showsSpeedup: true, rows: []row{
			{name: "Streamed update", subject: sampleStreaming(stdio), baseline: peerStreaming, target: 15},
			{name: "Round trip", subject: sampleRoundTrip(stdio), baseline: sampleRoundTrip(connectPeerClient), target: 3, roundCount: 21},
			{name: "Round trip after an idle millisecond", subject: sampleRoundTripAfter(time.Millisecond, stdio), baseline: sampleRoundTripAfter(time.Millisecond, connectPeerClient)},
			{name: "Streamed update through `acpbridge`, v1 agent", subject: sampleStreaming(connectThroughBridge(connectV2Client, roleV1Agent)), baseline: peerStreaming, target: 5},
			{name: "Streamed update through `acpbridge`, v2 agent", subject: sampleStreaming(connectThroughBridge(connectV1Client, roleV2Agent)), baseline: peerStreaming, target: 5},
		}},
		{title: "Connections against TypeScript", baselineTitle: "TypeScript SDK", showsSpeedup: true, rows: []row{
			{name: "Streamed update", subject: sampleStreaming(stdio), baseline: sampleTypeScript("stream"), roundCount: 3},
			{name: "Round trip", subject: sampleRoundTrip(stdio), baseline: sampleTypeScript("round-trip"), roundCount: 3},
		}},
		relayTable,
	}
}

// sampleConnection measures on a new connection, after one turn as a warm-up.
func sampleConnection(connect connector, measureCost func(*client) (float64, error)) sampler {
	return func() (cost float64, err error) {
		c, err := connect()
		if err != nil {
			return 0, err
		}
		if err = c.createSession(); err == nil {
			err = c.runTurn()
		}
		if err == nil {
			cost, err = measureCost(c)
		}
		return cost, errors.Join(err, c.close())
	}
}

func sampleStreaming(connect connector) sampler {
	return sampleConnection(connect, func(c *client) (float64, error) {
		return sampleTime(func() error {
			c.chunkCount.Store(0)
			err := c.runTurn()
			if count := c.chunkCount.Load(); err == nil && count != updatesPerTurn {
				return fmt.Errorf("received %d updates, expected %d", count, updatesPerTurn)
			}
			return err
		})()
	}).divideBy(updatesPerTurn)
}

func sampleRoundTrip(connect connector) sampler { return sampleRoundTripAfter(0, connect) }

// sampleRoundTripAfter measures the median time of a session/new request that follows idleTime.
func sampleRoundTripAfter(idleTime time.Duration, connect connector) sampler {
	return sampleConnection(connect, func(c *client) (float64, error) {
		var durations []float64
		for roundStart := time.Now(); durations == nil || time.Since(roundStart) < *roundDuration; {
			time.Sleep(idleTime)
			start := time.Now()
			if err := c.createSession(); err != nil {
				return 0, err
			}
			durations = append(durations, float64(time.Since(start)))
		}
		return findMedian(durations), nil
	})
}

const typeScriptDirectory = "tspeer"

var installTypeScriptPeer = sync.OnceValue(func() error {
	_, err := timeCommand(typeScriptDirectory, "npm", "ci")
	return err
})

// sampleTypeScript runs a client and an agent on the TypeScript SDK, which time themselves.
func sampleTypeScript(mode string) sampler {
	return func() (float64, error) {
		if err := installTypeScriptPeer(); err != nil {
			return 0, err
		}
		cmd := exec.Command("node", "client.js", mode, strconv.Itoa(updatesPerTurn), chunkText)
		cmd.Dir, cmd.Stderr = typeScriptDirectory, os.Stderr
		output, err := cmd.Output()
		if err != nil {
			return 0, fmt.Errorf("%s: %w", cmd, err)
		}
		return strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	}
}
