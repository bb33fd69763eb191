package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"sync"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
	"github.com/acpgen/acpgen/generated/adapter"
)

const sessionLength = 20_000

func buildSessionTable() table {
	return table{title: "Sessions in one process", rows: []row{
		{name: "An update in session state", subject: sampleTime(newApplyOperation(sessionLength, 1)).divideBy(sessionLength), roundCount: 5},
		{name: "An update through an in-process adapter", subject: sampleTime(newTranslateOperation(sessionLength, 1)).divideBy(sessionLength), roundCount: 5},
	}}
}

// newApplyOperation applies updateCount updates to sessionCount sessions in round-robin
// order. Every hundredth is a tool call that starts a new message, and the rest are chunks.
func newApplyOperation(updateCount, sessionCount int) func() error {
	return func() (err error) {
		var store state.Store
		ids := make([]acpv2.SessionID, sessionCount)
		for i := range ids {
			ids[i] = acpv2.SessionID(sessionID + strconv.Itoa(i))
		}
		var messageID acpv2.MessageID
		for i := 0; i < updateCount && err == nil; i++ {
			update := acpv2.AgentText(messageID, chunkText)
			if i%100 == 0 {
				messageID = acpv2.MessageID(strconv.Itoa(i))
				update = &acpv2.SessionUpdateToolCallUpdate{ToolCallID: acpv2.ToolCallID(messageID), Title: acpjson.Set("Read a file")}
			}
			err = store.ApplySessionUpdate(&acpv2.UpdateSessionNotification{SessionID: ids[i%sessionCount], Update: update})
		}
		return err
	}
}

// newTranslateOperation streams updates from a v1 agent to a v2 client, in concurrent sessions.
func newTranslateOperation(updateCount, sessionCount int) func() error {
	agent := newV1Agent(updateCount / sessionCount)
	return func() error {
		ctx := context.Background()
		clientEnd, agentEnd := acp.Pipe()
		var serveGroup sync.WaitGroup
		defer serveGroup.Wait()
		serveGroup.Go(func() { _ = adapter.Serve(ctx, agentEnd, agent, &adapter.Options{OnLoss: func(adapter.Loss) {}}) }) // the client reports the same failure
		c, err := newV2Client(clientEnd, sessionCount)
		if err != nil {
			return err
		}
		defer c.Close()
		for i := range sessionCount {
			session, err := c.SessionNew(ctx, &acpv2.NewSessionRequest{Cwd: acpv2.AbsolutePath(fmt.Sprint("/", i))})
			if err == nil {
				err = c.sendPrompt(session.SessionID)
			}
			if err != nil {
				return err
			}
		}
		for range sessionCount {
			err = cmp.Or(err, c.waitForTurnEnd())
		}
		return err
	}
}
