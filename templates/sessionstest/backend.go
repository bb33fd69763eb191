// Package sessionstest checks an implementation of [sessions.Backend].
//
//	func TestBackend(t *testing.T) {
//		sessionstest.TestBackend(t, func(t *testing.T) func() sessions.Backend {
//			database := createDatabase(t)
//			return func() sessions.Backend { return connectBackend(t, database) }
//		})
//	}
package sessionstest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/sessions"
)

// TestBackend runs the contract of [sessions.Backend] as subtests of t. Each subtest
// calls createStorage for empty storage. The function that it returns connects a
// backend to that storage, as each of several processes would.
func TestBackend(t *testing.T, createStorage func(t *testing.T) func() sessions.Backend) {
	t.Helper()
	for _, test := range []struct {
		name string
		run  func(*fixture)
	}{
		{"Records", (*fixture).testRecords},
		{"Info", (*fixture).testInfo},
		{"UnknownID", (*fixture).testUnknownID},
		{"DuplicateID", (*fixture).testDuplicateID},
		{"ExclusiveWriter", (*fixture).testExclusiveWriter},
		{"ConcurrentWriters", (*fixture).testConcurrentWriters},
		{"Delete", (*fixture).testDelete},
		{"List", (*fixture).testList},
	} {
		t.Run(test.name, func(t *testing.T) {
			connectToStorage := createStorage(t)
			test.run(&fixture{T: t, first: connectToStorage(), second: connectToStorage()})
		})
	}
}

// fixture has two backends for one storage.
type fixture struct {
	*testing.T
	first, second sessions.Backend
}

func newInfo(id acpv2.SessionID, microsecond int) sessions.Info {
	return sessions.Info{ID: id, Cwd: "/project", UpdatedAt: time.Date(2026, 1, 2, 3, 4, 5, 1000*microsecond, time.UTC)}
}

func (f *fixture) requireNoError(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) assertErrorIs(operation string, actual, expected error) {
	if f.Helper(); !errors.Is(actual, expected) {
		f.Errorf("%s returned %v, expected %v", operation, actual, expected)
	}
}

func (f *fixture) createJournal(info sessions.Info) sessions.Journal {
	f.Helper()
	journal, err := f.first.Create(f.Context(), info)
	f.requireNoError(err)
	return journal
}

func (f *fixture) readRecords() (records []string) {
	f.Helper()
	f.requireNoError(f.second.ReadRecords(f.Context(), "a", func(record []byte) error {
		records = append(records, string(record))
		return nil
	}))
	return records
}

func (f *fixture) testRecords() {
	info := newInfo("a", 0)
	expected := []string{`{"b": 1,  "a":1.0}`, `{"text":"é\u0000\n🙂"}`, `{"text":"` + strings.Repeat("x", 1<<20) + `"}`, `{}`}
	journal := f.createJournal(info)
	f.requireNoError(journal.Append(info, nil))
	batch := [][]byte{[]byte(expected[0]), []byte(expected[1]), []byte(expected[2])}
	f.requireNoError(journal.Append(info, batch))
	clear(batch) // the caller reuses the slice
	if actual := f.readRecords(); !slices.Equal(actual, expected[:3]) {
		f.Errorf("an open journal has the records %.60q, expected %.60q", actual, expected[:3])
	}
	f.requireNoError(journal.Close())

	journal, err := f.second.Open(f.Context(), "a")
	f.requireNoError(err)
	f.requireNoError(errors.Join(journal.Append(info, [][]byte{[]byte(expected[3])}), journal.Close()))
	if actual := f.readRecords(); !slices.Equal(actual, expected) {
		f.Errorf("a reopened journal has the records %.60q, expected %.60q", actual, expected)
	}

	errStop, visitCount := errors.New("stop"), 0
	err = f.first.ReadRecords(f.Context(), "a", func([]byte) error {
		visitCount++
		return errStop
	})
	if f.assertErrorIs("ReadRecords", err, errStop); visitCount != 1 {
		f.Errorf("ReadRecords called visit %d times after an error, expected 1 call", visitCount)
	}
}

func (f *fixture) assertInfo(actual, expected sessions.Info) {
	f.Helper()
	if actual.UpdatedAt.Equal(expected.UpdatedAt) {
		actual.UpdatedAt = expected.UpdatedAt
	}
	if len(actual.AdditionalDirectories) == 0 {
		actual.AdditionalDirectories = nil
	}
	if !reflect.DeepEqual(actual, expected) {
		f.Errorf("the info is %+v, expected %+v", actual, expected)
	}
}

func (f *fixture) testInfo() {
	created, changed, cleared := newInfo("a", 1), newInfo("a", 2), newInfo("a", 3)
	changed.Cwd, changed.AdditionalDirectories, changed.Title = "/other", []acpv2.AbsolutePath{"/extra"}, new("Título \"1\"\n")
	journal := f.createJournal(created)
	for index, expected := range []sessions.Info{created, changed, cleared} {
		if index > 0 {
			f.requireNoError(journal.Append(expected, nil))
		}
		actual, err := f.second.ReadInfo(f.Context(), "a")
		f.requireNoError(err)
		f.assertInfo(actual, expected)
		page, err := f.second.List(f.Context(), sessions.Query{Limit: 2})
		if f.requireNoError(err); len(page) != 1 {
			f.Fatalf("List returned %d sessions, expected 1", len(page))
		}
		f.assertInfo(page[0], expected)
	}
	f.requireNoError(journal.Close())
}

func (f *fixture) assertNotFound(id acpv2.SessionID) {
	f.Helper()
	_, err := f.second.Open(f.Context(), id)
	f.assertErrorIs(fmt.Sprintf("Open(%.40q)", id), err, sessions.ErrNotFound)
	_, err = f.second.ReadInfo(f.Context(), id)
	f.assertErrorIs(fmt.Sprintf("ReadInfo(%.40q)", id), err, sessions.ErrNotFound)
	err = f.second.ReadRecords(f.Context(), id, func([]byte) error { return nil })
	f.assertErrorIs(fmt.Sprintf("ReadRecords(%.40q)", id), err, sessions.ErrNotFound)
}

// testUnknownID uses ids that a client can send.
func (f *fixture) testUnknownID() {
	f.requireNoError(f.createJournal(newInfo("a", 0)).Close())
	for _, id := range []string{"b", "", "./a", "../a", "a\x00", "%", strings.Repeat("a", 5000)} {
		f.assertNotFound(acpv2.SessionID(id))
	}
}

func (f *fixture) testDuplicateID() {
	info := newInfo("a", 0)
	journal := f.createJournal(info)
	f.requireNoError(errors.Join(journal.Append(info, [][]byte{[]byte(`{}`)}), journal.Close()))
	if _, err := f.second.Create(f.Context(), info); err == nil {
		f.Error("Create succeeded for an existing id")
	}
	if records := f.readRecords(); len(records) != 1 {
		f.Errorf("the session has %d records after a second Create, expected 1", len(records))
	}
}

func (f *fixture) testExclusiveWriter() {
	journal := f.createJournal(newInfo("a", 0))
	for _, backend := range []sessions.Backend{f.first, f.second} {
		ctx, cancel := context.WithTimeout(f.Context(), 50*time.Millisecond)
		_, err := backend.Open(ctx, "a")
		cancel()
		f.assertErrorIs("Open of an open journal", err, sessions.ErrLocked)
	}
	f.requireNoError(f.createJournal(newInfo("b", 0)).Close()) // the lock covers one session
	f.requireNoError(journal.Close())
}

// testConcurrentWriters increments a counter under the lock, which detects a lost update.
func (f *fixture) testConcurrentWriters() {
	const writerCount = 6
	info := newInfo("a", 0)
	journal := f.createJournal(info)
	errs := make([]error, writerCount)
	var writerGroup sync.WaitGroup
	for index := range writerCount {
		backend := []sessions.Backend{f.first, f.second}[index%2]
		writerGroup.Go(func() { errs[index] = appendRecordCount(f.Context(), backend, info) })
	}
	err := journal.Close()
	writerGroup.Wait()
	f.requireNoError(errors.Join(append(errs, err)...))
	var expected []string
	for index := range writerCount {
		expected = append(expected, fmt.Sprintf(`{"count":%d}`, index))
	}
	if actual := f.readRecords(); !slices.Equal(actual, expected) {
		f.Errorf("the records are %q, expected %q", actual, expected)
	}
}

func appendRecordCount(ctx context.Context, backend sessions.Backend, info sessions.Info) error {
	journal, err := backend.Open(ctx, info.ID)
	if err != nil {
		return err
	}
	recordCount := 0
	err = backend.ReadRecords(ctx, info.ID, func([]byte) error {
		recordCount++
		return nil
	})
	return errors.Join(err, journal.Append(info, [][]byte{fmt.Appendf(nil, `{"count":%d}`, recordCount)}), journal.Close())
}

func (f *fixture) testDelete() {
	info := newInfo("a", 0)
	journal := f.createJournal(info)
	info.Title = new("Deleted")
	f.requireNoError(journal.Append(info, [][]byte{[]byte(`{}`)}))
	waiterErr := make(chan error, 1)
	go func() { waiterErr <- appendRecordCount(f.Context(), f.second, info) }()
	f.requireNoError(journal.Delete())
	f.assertErrorIs("a concurrent Open", <-waiterErr, sessions.ErrNotFound)
	f.assertNotFound("a")
	if ids := f.listAllPages(sessions.Query{Limit: 1}); ids != "" {
		f.Errorf("List returned %q after Delete", ids)
	}
}

// listAllPages returns the ids of each page, with a space between pages.
func (f *fixture) listAllPages(query sessions.Query) (ids string) {
	f.Helper()
	const maxPageCount = 10
	for range maxPageCount {
		page, err := f.second.List(f.Context(), query)
		if f.requireNoError(err); len(page) == 0 {
			break
		}
		for _, info := range page {
			ids += string(info.ID)
			query.After = &sessions.Position{UpdatedAt: info.UpdatedAt, ID: info.ID}
		}
		ids += " "
	}
	return strings.TrimSpace(ids)
}

func (f *fixture) testList() {
	infos := []sessions.Info{newInfo("a", 1), newInfo("c", 5), newInfo("b", 5), newInfo("d", 3), newInfo("e", 9), newInfo("f", 4)}
	infos[3].Cwd, infos[5].Principal = "/project/nested", "alice"
	for _, info := range infos {
		f.requireNoError(f.createJournal(info).Close())
	}
	for expected, query := range map[string]sessions.Query{
		"eb cd a": {Limit: 2},
		"ebca":    {Limit: 9, Cwd: "/project"},
		"d":       {Limit: 1, Cwd: "/project/nested"},
		"f":       {Limit: 2, Principal: "alice"},
		"":        {Limit: 2, Principal: "bob"},
	} {
		if actual := f.listAllPages(query); actual != expected {
			f.Errorf("List(%+v) returned the pages %q, expected %q", query, actual, expected)
		}
	}
	f.requireNoError(appendRecordCount(f.Context(), f.first, newInfo("a", 20)))
	if actual := f.listAllPages(sessions.Query{Limit: 9}); actual != "aebcd" {
		f.Errorf("List returned %q after activity in a, expected aebcd", actual)
	}
}
