package sessions

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

const helloReplay = "user:hello agent_message say:done replay_complete idle:end_turn"

// createStoredSession leaves a closed session with one turn in directory.
func createStoredSession(t *testing.T, directory string) (id acpv2.SessionID, path string, data []byte) {
	t.Helper()
	c := newFileAgent(t, directory).connectClient(t)
	id = c.createSession("/a").SessionID
	c.runPrompt("hello")
	c.closeSession()
	path = filepath.Join(directory, string(id)+journalExtension)
	data, err := os.ReadFile(path)
	requireNoError(t, err)
	return id, path, data
}

func TestVersion1JournalOpens(t *testing.T) {
	directory := t.TempDir()
	requireNoError(t, os.CopyFS(directory, os.DirFS("testdata/version1")))
	a := newFileAgent(t, directory)
	a.Config = []acpv2.SessionConfigOption{newSelectOption("mode", "ask", "read-only")}
	c := a.connectClient(t)
	requireEqual(t, c.replaySession("EXAMPLE"), "user:Hi session_info_update agent_message say:Hello! replay_complete idle:end_turn")
	repeatedResponse, err := c.sendPrompt("again", "k1")
	requireNoError(t, err)
	session := a.Session("EXAMPLE")
	notes, err := session.LoadState[string]("notes")
	requireNoError(t, err)
	requireEqual(t, []any{repeatedResponse.MessageID, session.Selected("mode"), notes, session.isAlwaysAllowed("shell:ls"), session.hasClientTitle}, "[m1 read-only [first] true true]")
}

func TestApplicationStateSurvivesRestart(t *testing.T) {
	type message struct{ Text string }
	directory := t.TempDir()
	a := newFileAgent(t, directory)
	c := a.connectClient(t)
	session := a.Session(c.createSession("/a").SessionID)
	requireNoError(t, errors.Join(
		session.AppendState("messages", message{"dropped"}), session.SetState("messages", message{"a\n"}),
		session.AppendState("messages", message{"b"}, message{"c"}), session.AppendState("count", 1), session.SetState[int]("count"),
		session.Update(t.Context(), &acpv2.SessionUpdateToolCallUpdate{
			ToolCallID: "t", Status: acpjson.Set(acpv2.ToolCallStatusCompleted), RawInput: acpjson.Set(acpjson.Raw("{\r\n\"a\": 1\n}")),
		})))
	requireErrorContains(t, session.AppendState("messages", func() {}), `encode the state "messages"`)
	c.closeSession()

	a = newFileAgent(t, directory)
	requireEqual(t, a.connectClient(t).replaySession(session.ID), "call:completed replay_complete idle")
	messages, err := a.Session(session.ID).LoadState[message]("messages")
	requireNoError(t, err)
	requireEqual(t, messages, []message{{"a\n"}, {"b"}, {"c"}})
	counts, err := a.Session(session.ID).LoadState[int]("count")
	requireNoError(t, err)
	requireEqual(t, len(counts), 0)
}

func TestFilesArePrivateAndHaveNoMCPCredentials(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "state", "sessions")
	a := newFileAgent(t, directory)
	a.options.IgnoreCapabilities = true
	c := a.connectClient(t)
	created, err := c.SessionNew(t.Context(), &acpv2.NewSessionRequest{Cwd: "/a", MCPServers: []acpv2.MCPServer{
		&acpv2.MCPServerHTTP{Name: "web", URL: "https://example.com/?key=secret", Headers: []acpv2.HTTPHeader{{Name: "Authorization", Value: "secret"}}},
	}})
	requireNoError(t, err)
	c.sessionID = created.SessionID
	c.runPrompt("refuse")
	paths, _ := filepath.Glob(filepath.Join(directory, "*"))
	requireEqual(t, len(paths), 2)
	for _, path := range append(paths, directory) {
		info, err := os.Stat(path)
		requireNoError(t, err)
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("secret")) || runtime.GOOS != "windows" && info.Mode()&0o077 != 0 {
			t.Errorf("%s has the mode %v and the content %s", path, info.Mode(), data)
		}
	}
	c.deleteSession(c.sessionID)
	paths, _ = filepath.Glob(filepath.Join(directory, "*"))
	requireEqual(t, len(paths), 0)
}

func TestPartialLastRecordIsDropped(t *testing.T) {
	directory := t.TempDir()
	id, path, data := createStoredSession(t, directory)
	prompt := slices.Collect(bytes.Lines(data))[1]
	for _, partial := range [][]byte{prompt[:1], prompt[:40], prompt[:len(prompt)-1], make([]byte, 3*recordBufferSize)} {
		requireNoError(t, os.WriteFile(path, slices.Concat(data, partial), privateFileMode))
		c := newFileAgent(t, directory).connectClient(t)
		requireEqual(t, c.replaySession(id), helloReplay)
		c.runPrompt("hello")
		c.closeSession()
		requireEqual(t, c.replaySession(id), "user:hello agent_message say:done "+helloReplay)
		c.closeSession()
	}
}

func TestCorruptionNamesFileAndLineAndAffectsOneSession(t *testing.T) {
	for _, test := range []struct{ original, replacement, expected string }{
		{"done", "dune", ":3: the record does not match its crc32"},
		{"end_turn", "end\nturn", ":4: the line is not a journal record"},
		{"}\n", "}\n\n", ":2: the line is not a journal record"},
		{`{"format"`, `{format`, ":1: invalid journal header"},
		{`"version":1`, `"version":2`, ":1: the journal has version 2, and this program supports version 1"},
		{`"id":"`, `"id":"X`, ":1: the header has the session id"},
	} {
		directory := t.TempDir()
		intactID, _, _ := createStoredSession(t, directory)
		id, path, data := createStoredSession(t, directory)
		corrupt := bytes.Replace(data, []byte(test.original), []byte(test.replacement), 1)
		requireNoError(t, os.WriteFile(path, corrupt, privateFileMode))
		c := newFileAgent(t, directory).connectClient(t)
		requireErrorContains(t, c.resumeSession(id, &acpv2.ReplayFromStart{}), path+test.expected)
		requireEqual(t, c.replaySession(intactID), helloReplay)
		// Listing reads no record, so only a corrupt header omits the session.
		requireEqual(t, len(c.listSessions(acpv2.ListSessionsRequest{}).Sessions) == 1, strings.HasPrefix(test.expected, ":1:"))
		if actual, _ := os.ReadFile(path); !bytes.Equal(actual, corrupt) {
			t.Error("the corrupt journal was modified")
		}
		c.deleteSession(id)
		_, err := os.Stat(path)
		requireErrorIs(t, err, os.ErrNotExist)
	}
}

func TestJournalWithoutHeaderNamesFileAndLine(t *testing.T) {
	directory := t.TempDir()
	id, path, _ := createStoredSession(t, directory)
	info, err := readStoredInfo(path, id)
	requireNoError(t, err)
	requireNoError(t, writeInfoFile(getInfoPath(path), info)) // as after a change of the title
	requireNoError(t, os.Truncate(path, 0))
	c := newFileAgent(t, directory).connectClient(t)
	requireErrorContains(t, c.resumeSession(id, &acpv2.ReplayFromStart{}), path+":1: the journal has no header")
}

func TestResumeWaitsForTheLockOfAnotherProcess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		directory := t.TempDir()
		first, second := newFileAgent(t, directory).connectClient(t), newFileAgent(t, directory).connectClient(t)
		id := first.createSession("/a").SessionID
		start := time.Now()
		requireErrorContains(t, second.resumeSession(id, nil), "open in another process")
		requireEqual(t, time.Since(start), DefaultLockTimeout)
		requireEqual(t, DefaultLockTimeout > 2*acp.DefaultGrace, true) // the lock holder may still be ending its turn
		go func() {
			time.Sleep(time.Second)
			first.runPrompt("hello")
			_ = first.Close()
		}()
		requireEqual(t, second.replaySession(id), helloReplay)
	})
}

func TestBufferedChunksAreWrittenAfterFlushInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		directory := t.TempDir()
		a := newFileAgent(t, directory)
		session := a.Session(a.connectClient(t).createSession("/a").SessionID)
		for range 3 {
			requireNoError(t, session.Update(t.Context(), acpv2.AgentText("m", "chunk")))
		}
		time.Sleep(2 * flushInterval)
		data, err := os.ReadFile(filepath.Join(directory, string(session.ID)+journalExtension))
		requireNoError(t, err)
		requireEqual(t, bytes.Count(data, []byte("\n")), 4)
	})
}

// FuzzJournal parses data as a file, and as one record with a valid checksum.
func FuzzJournal(f *testing.F) {
	example, err := os.ReadFile("testdata/version1/EXAMPLE.jsonl")
	requireNoError(f, err)
	f.Add(example)
	for line := range bytes.Lines(example) {
		if data, err := parseRecordLine(bytes.TrimSpace(line)); err == nil {
			f.Add(data)
		}
	}
	session := newSession(&Store{}, "EXAMPLE")
	session.options.Store(&connectionOptions{logger: newTestAgent().options.Logger})
	f.Fuzz(func(t *testing.T, data []byte) {
		reader := newJournalReader(bytes.NewReader(data), "journal", 16)
		_, err := reader.readHeader("EXAMPLE")
		if err == nil {
			err = reader.readRecords(context.Background(), func(record []byte) error {
				if !bytes.Contains(data, bytes.TrimSpace(appendRecordLine(nil, record))) {
					t.Errorf("the record %q is not in the input", record)
				}
				return nil
			})
		}
		if err != nil && !errors.Is(err, ErrNotFound) && !strings.HasPrefix(err.Error(), "journal:") {
			t.Errorf("the error %q has no location", err)
		}
		if decoded, err := decodeRecord(data); err == nil {
			var work workTracker
			session.applyRecord(&storedState{}, &work, &decoded)
			session.decodeStoredUpdate(decoded.getHistoryUpdate())
			work.buildFinalUpdates()
		}
	})
}
