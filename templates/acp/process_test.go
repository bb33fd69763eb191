package acp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/internal/testutil"
)

// roleVariable makes the test binary act as a helper process instead of running the
// tests.
const roleVariable = "CONNTEST_ROLE"

// monitorVariable holds an address to which a sleeper process stays connected until it
// exits.
const monitorVariable = "CONNTEST_MONITOR"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "":
		testutil.ExitIfOutputIsStale("acp", "acpjson")
		goleak.VerifyTestMain(m)
	case "agent":
		runAgent()
	case "printer":
		input, _ := io.ReadAll(os.Stdin)
		fmt.Printf("child read %d bytes\n", len(input))
	case "wrapper":
		child := newHelperCommand("sleeper")
		child.Stdout = os.Stdout
		if child.Start() == nil {
			_, _ = io.Copy(io.Discard, os.Stdin)
		}
	case "busy":
		_ = newHelperCommand("sleeper").Run() // does not return before the test kills it
	case "owner":
		if process, err := acp.Start(newHelperCommand("busy")); err == nil {
			fmt.Println("started")
			process.Wait()
		}
	case "sleeper":
		signal.Ignore(syscall.SIGTERM)
		if monitor, err := net.Dial("tcp", os.Getenv(monitorVariable)); err == nil {
			defer monitor.Close()
		}
		fmt.Println("sleeping")
		time.Sleep(time.Minute)
	}
}

func newHelperCommand(role string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), roleVariable+"="+role, "GORACE=atexit_sleep_ms=0")
	return cmd
}

func runAgent() {
	h := hooks{prompt: func(ctx context.Context, peer conn, session string) error {
		switch session {
		case "crash":
			fmt.Fprintln(os.Stderr, strings.Repeat("filler ", 2000), "out of memory")
			os.Exit(3)
		case "print":
			fmt.Println("handler printed")
			child := newHelperCommand("printer")
			child.Stdin, child.Stdout = os.Stdin, os.Stdout
			return child.Run()
		}
		return streamNumbers(5000, new(atomic.Int64))(ctx, peer, session)
	}}
	if err := acp.Serve(context.Background(), acp.Stdio(), nil, h.newAgentV1(), h.newAgentV2()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	if os.Getenv("CONNTEST_PRINT_AFTER_CLOSE") != "" {
		fmt.Println("restored")
	}
}

func startProcess(t *testing.T, cmd *exec.Cmd) *acp.Process {
	t.Helper()
	process, err := acp.Start(cmd)
	testutil.RequireNoError(t, err)
	t.Cleanup(func() { _ = process.Close() })
	return process
}

func TestAgentProcessServesRequestsAndExits(t *testing.T) {
	for _, v := range []version{1, 2} {
		var handledCount int
		process := startProcess(t, newHelperCommand("agent"))
		agent, err := v.connectClient(t.Context(), process, nil, hooks{update: checkNumberOrder(t, &handledCount, func(int) {})})
		testutil.RequireNoError(t, err)
		testutil.RequireNoError(t, sendPrompt(t.Context(), agent, "s"))
		assertEqual(t, handledCount, 5000)
		// This request exceeds the capacity of a pipe.
		err = callRaw(t.Context(), agent, "_large", `"`+strings.Repeat("x", 1<<20)+`"`)
		assertErrorIs(t, err, acp.ErrMethodNotFound)
		testutil.RequireNoError(t, agent.Close())
		testutil.RequireNoError(t, agent.Wait())
		assertEqual(t, process.Wait().ExitCode(), 0)
	}
}

func TestStdioRedirectsOutputToStderr(t *testing.T) {
	var stderr strings.Builder
	cmd := newHelperCommand("agent")
	cmd.Env, cmd.Stderr = append(cmd.Env, "CONNTEST_PRINT_AFTER_CLOSE=1"), &stderr
	process := startProcess(t, cmd)
	w := rawPeer{process, t}
	w.sendLines(formatRequest(0, "initialize", version(1).getInitializePayload()), formatRequest(1, "session/prompt", formatPromptParams("print")))
	w.expectLine(`"id":0`)
	w.expectLine(formatResponse(1, version(1).getPromptResult()))
	testutil.RequireNoError(t, process.CloseWrite())
	line, err := process.Read()
	testutil.RequireNoError(t, err)
	assertEqual(t, string(line), "restored")
	_, err = process.Read()
	assertErrorIs(t, err, io.EOF)
	process.Wait()
	assertEqual(t, stderr.String(), "handler printed\nchild read 0 bytes\n")
}

func TestAgentExitFailsPendingRequest(t *testing.T) {
	for _, v := range []version{1, 2} {
		process := startProcess(t, newHelperCommand("agent"))
		agent, err := v.connectClient(t.Context(), process, nil, hooks{})
		testutil.RequireNoError(t, err)
		err = sendPrompt(t.Context(), agent, "crash")
		assertErrorIs(t, err, acp.ErrClosed)
		assertContains(t, err.Error(), "exit status 3", `out of memory"`)
		exit := assertErrorAs[*acp.ExitError](t, agent.Wait())
		assertEqual(t, []int{exit.State.ExitCode(), len(exit.Stderr)}, []int{3, 4096})
	}
}

// startSleeper calls startCommand with a command that starts a sleeper process, and returns a
// function that waits for the sleeper's exit.
func startSleeper(t *testing.T, role string, startCommand func(*exec.Cmd)) (waitForExit func()) {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	testutil.RequireNoError(t, err)
	defer listener.Close()
	deadline := time.Now().Add(30 * time.Second)
	testutil.RequireNoError(t, listener.SetDeadline(deadline))
	cmd := newHelperCommand(role)
	cmd.Env = append(cmd.Env, monitorVariable+"="+listener.Addr().String())
	startCommand(cmd)
	monitor, err := listener.Accept()
	testutil.RequireNoError(t, err)
	return func() {
		defer monitor.Close()
		testutil.RequireNoError(t, monitor.SetReadDeadline(deadline))
		if _, err := io.ReadAll(monitor); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Error("a descendant is still running")
		}
	}
}

func TestCloseTerminatesDescendants(t *testing.T) {
	var process *acp.Process
	waitForExit := startSleeper(t, "wrapper", func(cmd *exec.Cmd) { process = startProcess(t, cmd) })
	line, err := process.Read()
	testutil.RequireNoError(t, err)
	assertEqual(t, string(line), "sleeping")

	testutil.RequireNoError(t, process.Close())
	waitForExit()
	assertErrorIs(t, process.Signal(os.Kill), os.ErrProcessDone)
}

func TestKillingParentTerminatesDescendants(t *testing.T) {
	var parentCommand *exec.Cmd
	waitForExit := startSleeper(t, "owner", func(cmd *exec.Cmd) {
		parentCommand = cmd
		stdout, err := cmd.StdoutPipe()
		testutil.RequireNoError(t, errors.Join(err, cmd.Start()))
		_, err = stdout.Read(make([]byte, 1)) // the guarantee begins when Start has returned
		testutil.RequireNoError(t, err)
	})
	testutil.RequireNoError(t, parentCommand.Process.Kill())
	_ = parentCommand.Wait() // reports the kill
	waitForExit()
}

func TestStartRejectsInvalidCommands(t *testing.T) {
	_, err := acp.Start(exec.Command("no-such-agent-anywhere"))
	assertErrorIs(t, err, exec.ErrNotFound)
	cmd := newHelperCommand("agent")
	cmd.Stdout = io.Discard
	_, err = acp.Start(cmd)
	assertContains(t, fmt.Sprint(err), "must be unset")
}

func TestTraceFileRecordsLinesWithOwnerOnlyMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.jsonl")
	testutil.RequireNoError(t, os.WriteFile(path, nil, 0o644))
	input := strings.NewReader("\x1b[1mnoise\n" + formatRequest(1, "initialize", `{"protocolVersion":1}`))
	testutil.RequireNoError(t, acp.Serve(t.Context(), acp.NewStream(input, io.Discard), withDiscardLogger(&acp.Options{TraceFile: path}), hooks{}.newAgentV1(), hooks{}.newAgentV2()))
	trace, err := os.ReadFile(path)
	testutil.RequireNoError(t, err)
	assertEqual(t, strings.Count(string(trace), "\n"), 4)
	assertContains(t, string(trace), `"direction":"in","text":"\u001b[1mnoise"}`, `"direction":"out","message":{"jsonrpc":"2.0","id":1,"result"`)
	info, err := os.Stat(path)
	testutil.RequireNoError(t, err)
	if runtime.GOOS != "windows" {
		assertEqual(t, info.Mode().Perm(), 0o600)
	}
}
