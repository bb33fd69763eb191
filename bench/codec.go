package main

import (
	"slices"
	"strings"

	peer "github.com/coder/acp-go-sdk"

	"github.com/acpgen/acpgen/generated/acpv1"
)

// The targets for the updates of a whole session, which apply to traces too.
const (
	sessionDecodeTarget = 16
	sessionEncodeTarget = 30
)

func listCodecTables(traces []workload) []table {
	session := newV1Updates("A coding session's updates", listCodingSessionUpdates()...).withTargets(sessionDecodeTarget, sessionEncodeTarget)
	chunk := newV1Updates("Small text chunk", smallChunk).withTargets(15, 30)
	call := newV1Updates("Tool call", toolCall).withTargets(22, 30)
	diff := newV1Updates("64 KB diff", formatLargeDiff()).withTargets(18, 20)
	image := newV1Prompts("1 MB image", formatImagePrompt(1<<20)).withTargets(9, 0)
	secondaryWorkloads := []workload{
		newV1Prompts("Embedded file", formatFilePrompt(5000)).withTargets(0, 20),
		newV1Updates("`_meta` of 500 keys", formatChunk(chunkText, `,"_meta":{`+repeatItems(500, `"key%d":{"line":%[1]d,"tags":["a","b"]}`)+`}`)).withTargets(0, 15),
		newV1Updates("Small chunk, tags last", tagLastChunk),
		newV1Updates("64 KB of non-ASCII text", formatChunk(strings.Repeat(nonASCIIText+"\n", 700), "")),
		newWorkload[peer.InitializeResponse, acpv1.InitializeResponse]("`initialize` result", initializeResult),
		// The next two messages are also valid in v1, so the peer decodes them as v1.
		newV2Updates("v2 chunk", formatChunk(chunkText, `,"messageId":"msg_01"`)),
		newV2Updates("v2 tool call", strings.Replace(toolCall, `"tool_call"`, `"tool_call_update"`, 1)),
	}

	decodingTable := table{title: "Decoding", baselineTitle: "Go peer", showsSpeedup: true}
	encodingTable := table{title: "Encoding", baselineTitle: "Go peer", showsSpeedup: true}
	primaryWorkloads := slices.Concat([]workload{session}, traces, []workload{chunk, call, diff, image})
	for _, w := range slices.Concat(primaryWorkloads, secondaryWorkloads) {
		decodingTable.rows = append(decodingTable.rows, row{name: w.name, subject: w.sampleDecoding(w.subject), baseline: w.sampleDecoding(w.peer), target: w.decodeTarget})
		encodingTable.rows = append(encodingTable.rows, row{name: w.name, subject: w.sampleEncoding(w.subject), baseline: w.sampleEncoding(w.peer), target: w.encodeTarget})
	}
	decodingTable.rows = append(decodingTable.rows, row{
		name: "Small text chunk, allocations", unit: allocationCount, roundCount: 1,
		subject: sampleAllocations(chunk.subject.decodeAll), baseline: sampleAllocations(chunk.peer.decodeAll),
	})

	tokenizingTable := table{title: "Decoding against tokenizing", baselineTitle: "`jsontext` alone"}
	for _, w := range primaryWorkloads {
		tokenizingTable.rows = append(tokenizingTable.rows, row{name: w.name, subject: w.sampleDecoding(w.subject), baseline: w.sampleTokenizing(), roundCount: 5})
	}
	return []table{decodingTable, encodingTable, tokenizingTable, buildStandardLibraryTable(session, chunk, diff)}
}

func buildStandardLibraryTable(workloads ...workload) table {
	t := table{title: "Through the standard library", baselineTitle: "`acpjson`"}
	for _, w := range workloads {
		t.rows = append(t.rows,
			row{name: w.name + ", decoded by v1", subject: w.sampleDecoding(w.standardV1), baseline: w.sampleDecoding(w.subject), target: 1.5},
			row{name: w.name + ", decoded by v2", subject: w.sampleDecoding(w.standardV2), baseline: w.sampleDecoding(w.subject), target: 1.5},
			row{name: w.name + ", encoded by v1", subject: w.sampleEncoding(w.standardV1), baseline: w.sampleEncoding(w.subject), target: 2.5},
			row{name: w.name + ", encoded by v2", subject: w.sampleEncoding(w.standardV2), baseline: w.sampleEncoding(w.subject), target: 2.5},
		)
	}
	return t
}
