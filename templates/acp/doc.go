// Package acp is the connection runtime of the generated ACP bindings. It is the same
// for every version of the protocol. To write an agent or a client, start with the
// Agent or Client of package acpv1 or acpv2.
//
// An agent or a client uses a [Transport] ([Stdio], [Start], [Pipe] or [NewStream]),
// [Options], the [Error] values, and [AfterReply]. [Serve] runs agents of several
// versions in one process. [HandleRequest], [HandleNotification], [Call] and [Notify]
// add extension methods. [Run] runs a command whose descendants must not outlive it.
//
// A relay uses transports directly, with the components of [Conn]:
//   - [ParseMessage], [Burst], [GetMember] and [ReplaceMember] read messages;
//   - [Outbox] writes them, and [Outbox.Drain] and [WaitWhileBusy] wait at shutdown;
//   - [Unread], [Trace] and [TransportWrapper] decorate a transport.
//
// A declaration that is documented as for generated code only may change in any release.
package acp
