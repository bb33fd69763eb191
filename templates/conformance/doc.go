// Package conformance checks agents, clients and traces against the rules of package
// acprules, with the bindings that were generated with it.
//
//   - [TestAgent] runs the suite in a Go test, and [CheckAgent] returns its [Report].
//   - [CheckTrace] applies the same rules to a file that [acp.Trace] wrote.
//   - [Replay] acts as the agent of such a file.
//   - [ServeMockAgent] sends a client every update and request that it supports.
//
// To test an agent in memory:
//
//	conformance.TestAgent(t, conformance.NewPipeDialer(func(ctx context.Context, t acp.Transport) error {
//		return agent.Serve(ctx, t, nil)
//	}), nil, "")
//
// The command acpcheck does the same for programs in any language. The package
// imports testing, so use it only in tests and tools.
package conformance
