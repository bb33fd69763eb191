// Package acpclient hosts an ACP agent of either protocol version. The application
// sees only v2 types; package adapter translates for a v1 agent.
//
// [Start] runs an agent's command, and [Connect] uses any transport. [Client.NewSession]
// and [Client.ResumeSession] return a [Session], whose [Session.SendPrompt] starts a
// [Turn]: an iterator over its updates or its text, and then a stop reason.
//
//	client, err := acpclient.Start(ctx, exec.Command("my-agent"), nil)
//	session, err := client.NewSession(ctx, nil)
//	turn := session.SendPrompt(ctx, acpv2.TextBlock("Hello!"))
//	for text := range turn.StreamText() {
//		fmt.Print(acpconsole.EscapeControls(text))
//	}
//	stopReason, err := turn.Wait()
//
// By default every permission request is denied, and the agent has no access to files
// or terminals through the client. [Options] changes that with [Permissions], a
// [FileHost] and a [TerminalHost]. The two hosts also work on a plain acpv1.Client.
package acpclient
