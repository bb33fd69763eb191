package main

import (
	"fmt"
	"strings"
	"sync"
)

// buildScalingTable compares each workload with a tenth of itself.
func buildScalingTable() table {
	const maxRatio = 12
	t := table{title: "Ten times the input", baselineTitle: "A tenth of it"}
	addTime := func(name string, largeWorkload, smallWorkload sampler) {
		t.rows = append(t.rows, row{name: name, subject: largeWorkload, baseline: smallWorkload, target: maxRatio, roundCount: 3})
	}
	addMemory := func(name string, largeWorkload, smallWorkload func() error) {
		t.rows = append(t.rows, row{
			name: name + ", bytes allocated", unit: byteCount, target: maxRatio, roundCount: 1,
			subject: sampleAllocatedBytes(largeWorkload), baseline: sampleAllocatedBytes(smallWorkload),
		})
	}
	addTimeAndMemory := func(name string, largeWorkload, smallWorkload func() error) {
		t.rows = append(t.rows, row{name: name, subject: sampleTime(largeWorkload), baseline: sampleTime(smallWorkload), target: maxRatio, roundCount: 5})
		addMemory(name, largeWorkload, smallWorkload)
	}
	for _, line := range []string{"generate --v1 %s --out out", "diff --protocol 1 %[1]s %[1]s", "docs --v1 %s --out site"} {
		command, _, _ := strings.Cut(line, " ")
		addTime("Schema, `"+command+"`", sampleCommands(fmt.Sprintf(line, "../x10.json")), sampleCommands(fmt.Sprintf(line, "../x1.json")))
	}
	addMemory("Schema, `generate`", newGenerateOperation("x10.json"), newGenerateOperation("x1.json"))

	longPlan, shortPlan := newV1Updates("", formatPlan(10_000)), newV1Updates("", formatPlan(1000))
	addTimeAndMemory("Message, decoded", longPlan.subject.decodeAll, shortPlan.subject.decodeAll)
	addTimeAndMemory("Message, encoded", longPlan.subjectUnbuffered.encodeAll, shortPlan.subjectUnbuffered.encodeAll)
	addTimeAndMemory("Session length, in session state", newApplyOperation(10*sessionLength, 1), newApplyOperation(sessionLength, 1))
	addTimeAndMemory("Session length, through the adapter", newTranslateOperation(10*sessionLength, 1), newTranslateOperation(sessionLength, 1))
	addTimeAndMemory("Session count, in session state", newApplyOperation(100_000, 1000), newApplyOperation(10_000, 100))
	addTimeAndMemory("Session count, through the adapter", newTranslateOperation(50_000, 500), newTranslateOperation(5000, 50))
	addTime("Session length, resumed from disk", sampleResume(openFileBackend, 100_000), sampleResume(openFileBackend, 10_000))
	addTime("Session count, listed from disk", sampleList(openLargeFileBackend), sampleList(sync.OnceValues(addSessions(openFileBackend, 1000))))
	addTime("Trace, `acpcheck trace --html`", sampleTraceCheck(recordLongTrace, "--html", "trace.html"), sampleTraceCheck(recordMediumTrace, "--html", "trace.html"))
	return t
}
