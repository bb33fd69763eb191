// Command bench measures acpgen and its output, and prints Markdown tables. The peers are
// github.com/coder/acp-go-sdk and the official TypeScript SDK.
//
//	go run . [-rows REGEXP] [-rounds N] [-time DURATION] [-cpuprofile FILE] [TRACE...]
//
// Each TRACE is a file written by acp.Options.TraceFile, whose session updates become a
// further workload for decoding and encoding.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime/pprof"
	"slices"
	"time"
)

var (
	roundDuration = flag.Duration("time", 60*time.Millisecond, "how long one side of one round runs")
	roundCount    = flag.Int("rounds", 0, "the number of interleaved rounds of every row (default: 1 to 51, by row)")
	rowPattern    = flag.String("rows", "", "run only the rows whose \"TABLE: WORKLOAD\" matches this `regexp`")
	profilePath   = flag.String("cpuprofile", "", "write a CPU profile to `file`")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	runMode := runBenchmarks
	if role := os.Getenv(roleVariable); role != "" {
		runMode = func() error { return runRole(role) }
	}
	if err := runMode(); err != nil {
		log.Fatal(err)
	}
}

func runBenchmarks() error {
	defer removeWorkspace()
	rowFilter, err := regexp.Compile(*rowPattern)
	if err != nil {
		return fmt.Errorf("-rows: %w", err)
	}
	tables, err := listTables(flag.Args())
	if err != nil {
		return err
	}
	if *profilePath != "" {
		file, err := os.Create(*profilePath)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	return writeReport(os.Stdout, tables, rowFilter, max(*roundCount, 0))
}

func listTables(tracePaths []string) ([]table, error) {
	var traces []workload
	for _, path := range tracePaths {
		workloads, err := loadTrace(path)
		if err != nil {
			return nil, err
		}
		if len(workloads) == 0 {
			return nil, errors.New(path + ": the trace has no session/update that decodes")
		}
		traces = append(traces, workloads...)
	}
	return slices.Concat(
		listCodecTables(traces),
		listConnectionTables(),
		[]table{buildMemoryTable(), buildProgramTable(), buildSessionTable(), buildStorageTable(), buildCommandTable(), buildCheckerTable(), buildScalingTable()},
	), nil
}
