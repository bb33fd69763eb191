package sessions

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
)

const editedFileSize = 1 << 20

// subprocessCommands are the turns of the subprocess agent, by the prompt's first word.
var subprocessCommands = map[string]func(ctx context.Context, turn *Turn, argument string) error{
	"stream": func(ctx context.Context, turn *Turn, argument string) error {
		var errs []error
		for index := range 3 {
			errs = append(errs, turn.Say(ctx, fmt.Sprint(argument, ".", index)))
		}
		return errors.Join(append(errs, turn.AppendState("finished", argument))...)
	},
	"hang": func(ctx context.Context, turn *Turn, _ string) error {
		finished, finishedErr := turn.StartToolCall(ctx, ToolCallInfo{Title: "finished"})
		running, runningErr := turn.StartToolCall(ctx, ToolCallInfo{Title: "running"})
		_, terminalErr := running.StartTerminal(ctx, "make", "")
		_, permissionErr := turn.RequestPermission(ctx, allowRequest)
		return errors.Join(finishedErr, runningErr, terminalErr, permissionErr, finished.Finish(nil), turn.Update(ctx, acpv2.EndTurn()), waitForClose(ctx, nil))
	},
	"edit": func(ctx context.Context, turn *Turn, _ string) (err error) {
		for index := 0; err == nil; index++ {
			err = turn.WriteTextFile(ctx, "file.txt", strings.Repeat(fmt.Sprint(index%2), editedFileSize>>(index%2)))
			if index == 0 {
				err = errors.Join(err, turn.Update(ctx, acpv2.EndTurn()))
			}
		}
		return err
	},
}

func serveSubprocessAgent(directory string) {
	backend, err := NewFileBackend(directory)
	if err != nil {
		log.Fatal(err)
	}
	store := &Store{Backend: backend, Turn: func(ctx context.Context, turn *Turn) error {
		name, argument, _ := strings.Cut(turn.Text(), " ")
		return subprocessCommands[name](ctx, turn, argument)
	}}
	if err := store.Agent(acpv2.Implementation{}).Serve(context.Background(), acp.Stdio(), nil); err != nil {
		log.Fatal(err)
	}
}

// startSubprocessAgent runs the test binary as an agent. killAgent returns once the
// client has handled every message that the agent wrote.
func startSubprocessAgent(t *testing.T, directory string) (c *testClient, killAgent func()) {
	t.Helper()
	executable, err := os.Executable()
	requireNoError(t, err)
	cmd := exec.Command(executable)
	cmd.Env, cmd.Stderr = append(os.Environ(), agentDirectoryVariable+"="+directory), os.Stderr
	stdin, stdinErr := cmd.StdinPipe()
	stdout, stdoutErr := cmd.StdoutPipe()
	requireNoError(t, errors.Join(stdinErr, stdoutErr, cmd.Start()))
	c = newTestClient(t, acp.NewStream(stdout, stdin), &newTestAgent().options)
	killAgent = func() { _, _, _ = cmd.Process.Kill(), c.Wait(), cmd.Wait() }
	t.Cleanup(killAgent)
	return c, killAgent
}

func TestSIGKILLLosesNoAcknowledgedPromptOrFinishedTurn(t *testing.T) {
	const runCount, runsPerSession, maxPromptCount = 200, 5, 8
	random := rand.New(rand.NewPCG(16, 1))
	directory := t.TempDir()
	var id acpv2.SessionID
	acknowledgedIDs, finished := map[string]acpv2.MessageID{}, []string{}
	finishedCount, interruptedRunCount := 0, 0
	for run := range runCount {
		c, killAgent := startSubprocessAgent(t, directory)
		if run%runsPerSession == 0 {
			id, acknowledgedIDs, finished = c.createSession("/a").SessionID, map[string]acpv2.MessageID{}, nil
		} else {
			c.replaySession(id) // requireStoredTurns also reads the records of this recovery
		}
		// SIGKILL is sent at a random time after a random prompt is sent.
		killIndex, killDelay := random.IntN(maxPromptCount/2), time.Duration(random.IntN(1000))*time.Microsecond
		killed := make(chan struct{})
		for index := range maxPromptCount {
			if index == killIndex {
				time.AfterFunc(killDelay, func() {
					defer close(killed)
					killAgent()
				})
			}
			name := fmt.Sprint(run, "-", index)
			if response, err := c.sendPrompt("stream "+name, acpv2.IdempotencyKey(name)); err == nil {
				acknowledgedIDs[name] = response.MessageID
			}
		}
		<-killed
		for turn := range strings.SplitSeq(c.takeEvents(), "user:stream ") {
			if name, rest, _ := strings.Cut(turn, " "); strings.Contains(rest, "idle:end_turn") {
				finished, finishedCount = append(finished, name), finishedCount+1
			}
		}
		if acknowledgedIDs[fmt.Sprint(run, "-", maxPromptCount-1)] == "" {
			interruptedRunCount++
		}
		requireStoredTurns(t, directory, id, acknowledgedIDs, finished)
	}
	if finishedCount == 0 || interruptedRunCount == 0 {
		t.Errorf("%d turns finished and %d runs were interrupted, expected some of each", finishedCount, interruptedRunCount)
	}
}

// requireStoredTurns reads a session without changing it.
func requireStoredTurns(t *testing.T, directory string, id acpv2.SessionID, acknowledgedIDs map[string]acpv2.MessageID, finished []string) {
	t.Helper()
	session := newSession(newFileAgent(t, directory).Store, id)
	requireNoError(t, session.loadJournal(t.Context()))
	updates, historyErr := session.History()
	storedNames, stateErr := session.LoadState[string]("finished")
	requireNoError(t, errors.Join(historyErr, stateErr, session.closeJournal(false)))
	var history string
	for _, update := range updates {
		history += summarizeUpdate(update) + " "
	}
	for name, messageID := range acknowledgedIDs {
		if strings.Count(history, "user:stream "+name+" ") != 1 || session.idempotencyKeys[acpv2.IdempotencyKey(name)] != messageID {
			t.Fatalf("the acknowledged prompt %s is not stored once in: %s", name, history)
		}
	}
	for _, name := range finished {
		if !strings.Contains(history, fmt.Sprintf("say:%[1]s.0 say:%[1]s.1 say:%[1]s.2 ", name)) || !slices.Contains(storedNames, name) {
			t.Fatalf("the finished turn %s is incomplete in: %s", name, history)
		}
	}
}

func TestToolCallAtCrashHasUnknownOutcome(t *testing.T) {
	directory := t.TempDir()
	c, killAgent := startSubprocessAgent(t, directory)
	id := c.createSession("/a").SessionID
	go func() { c.answers <- "allow" }()
	c.runPrompt("hang")
	killAgent()

	a := newFileAgent(t, directory)
	a.Turn = func(context.Context, *Turn) error {
		t.Error("the turn ran again")
		return nil
	}
	const before = "user:hang call:finished call:running terminal_update content:terminal call:in_progress call:completed "
	const recovery = "call:running content:" + UnknownOutcomeText + " call:failed terminal_update "
	c = a.connectClient(t)
	requireEqual(t, c.replaySession(id), before+"replay_complete "+recovery+"idle:error-32603")
	c.closeSession()
	requireEqual(t, c.replaySession(id), before+recovery+"replay_complete idle:error-32603")
}

func TestSIGKILLDuringWriteLeavesOldOrNewText(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 1))
	directory, workspace := t.TempDir(), t.TempDir()
	for range 30 {
		c, killAgent := startSubprocessAgent(t, directory)
		c.createSession(workspace)
		c.runPrompt("edit")
		time.Sleep(time.Duration(random.IntN(5000)) * time.Microsecond) // randomizes the time of SIGKILL
		killAgent()
		data, err := os.ReadFile(filepath.Join(workspace, "file.txt"))
		requireNoError(t, err)
		if text := string(data); text != strings.Repeat("0", editedFileSize) && text != strings.Repeat("1", editedFileSize/2) {
			t.Fatalf("the file has %d zeros in %d bytes", strings.Count(text, "0"), len(text))
		}
	}
}
