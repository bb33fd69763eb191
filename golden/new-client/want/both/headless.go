package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"example.com/my-client/generated/acpclient"
	"example.com/my-client/generated/acpconsole"
	"example.com/my-client/generated/acpv2"
)

// exitStatuses maps stop reasons to exit statuses. An error is 1, and any other reason is 6.
var exitStatuses = map[acpclient.StopReason]int{
	"": 0, acpclient.StopReasonEndTurn: 0, acpclient.StopReasonMaxTokens: 3, acpclient.StopReasonMaxTurnRequests: 4,
	acpclient.StopReasonRefusal: 5, acpclient.StopReasonCancelled: 130,
}

// runHeadless runs -prompt or -list. Results go to stdout, and tool calls to log.
func runHeadless(ctx context.Context, config *config, connect connectFunc, stdout io.Writer, log *acpconsole.Screen) (exitStatus int, err error) {
	writer := bufio.NewWriter(stdout) // retains the first write error
	defer func() { err = errors.Join(err, writer.Flush()) }()
	printResult := func(text string, value any) {
		if config.isJSON {
			_ = json.NewEncoder(writer).Encode(value)
		} else {
			_, _ = writer.WriteString(acpconsole.EscapeControls(text))
		}
		_ = writer.Flush()
	}
	// reportFailure handles an error before the turn, so that -json still prints a result line.
	reportFailure := func(err error) (int, error) {
		status := 1
		if ctx.Err() != nil {
			status, err = exitStatuses[acpclient.StopReasonCancelled], errInterrupted
		}
		printResult("", map[string]string{"error": err.Error()})
		return status, err
	}
	opts := config.options
	opts.Permissions.Ask = func(_ context.Context, request *acpclient.PermissionRequest) acpv2.PermissionOptionID {
		log.PrintLine("[denied] %s (%s)", request.Params.Title, request.Kind)
		return request.FindOption(acpv2.PermissionOptionKindRejectOnce)
	}
	if !config.isJSON {
		opts.OnUpdate = new(newView(log)).showActivity
	}
	client, err := connect(ctx, &opts)
	if err != nil {
		return reportFailure(err)
	}
	defer func() { _ = client.Close() }()
	if config.isList {
		for info, err := range client.ListSessions(ctx, nil) {
			if err != nil {
				return reportFailure(err)
			}
			printResult(acpconsole.FormatSession(info)+"\n", info)
		}
		return 0, nil
	}
	session, err := config.openSession(ctx, client, config.resumeID, nil)
	if err != nil {
		return reportFailure(err)
	}
	log.PrintLine("[session] %s", session.ID)
	turn := session.SendPrompt(context.WithoutCancel(ctx), acpv2.TextBlock(config.prompt))
	defer context.AfterFunc(ctx, turn.Cancel)()
	var reply acpclient.ReplyText
	for update := range turn.StreamUpdates() {
		printResult(reply.ApplyUpdate(update), &acpv2.UpdateSessionNotification{SessionID: session.ID, Update: update})
	}
	reason, err := turn.Wait()
	status, isListed := exitStatuses[reason]
	result := map[string]string{"sessionId": string(session.ID), "stopReason": string(reason)}
	if err != nil {
		status, result["error"] = 1, err.Error()
	} else if !isListed {
		status = 6
	}
	printResult(reply.EndLine(), result)
	if status > 1 {
		err = fmt.Errorf("the turn stopped with the reason %q", reason)
	}
	return status, err
}
