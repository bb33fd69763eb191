package sessions

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
)

func newSelectOption(id acpv2.SessionConfigID, values ...acpv2.SessionConfigValueID) acpv2.SessionConfigOption {
	option := SelectOption{ID: id}
	for _, value := range values {
		option.Values = append(option.Values, acpv2.SessionConfigSelectOption{Value: value})
	}
	return option.BuildOption()
}

func formatConfig(config []acpv2.SessionConfigOption) (values []string) {
	for _, option := range config {
		if value := findValue(config, option.ConfigID); value.Enabled != nil {
			values = append(values, fmt.Sprint(value.ID, "=", *value.Enabled))
		} else {
			values = append(values, fmt.Sprint(value.ID, "=", value.Selected))
		}
	}
	return values
}

func (c *testClient) setOption(id acpv2.SessionConfigID, value acpv2.SetSessionConfigOptionRequestType) ([]string, error) {
	response, err := c.SessionSetConfigOption(c.t.Context(), &acpv2.SetSessionConfigOptionRequest{SessionID: c.sessionID, ConfigID: id, Type: value})
	if err != nil {
		return nil, err
	}
	return formatConfig(response.ConfigOptions), nil
}

func (c *testClient) selectValue(id acpv2.SessionConfigID, value acpv2.SessionConfigValueID) ([]string, error) {
	return c.setOption(id, &acpv2.SetSessionConfigOptionRequestID{Value: value})
}

func TestConfigBelongsToOneSession(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		a.Config = []acpv2.SessionConfigOption{
			{ConfigID: "fast", Type: &acpv2.SessionConfigOptionBoolean{}},
			{ConfigID: "size", Type: &acpv2.SessionConfigOptionSelect{CurrentValue: "s", Options: acpv2.SessionConfigSelectOptionsGrouped{
				{Options: []acpv2.SessionConfigSelectOption{{Value: "s"}, {Value: "l"}}},
			}}},
		}
		other, session := a.Session(c.createSession("/a").SessionID), a.Session(c.createSession("/a").SessionID)
		large, enabled := &acpv2.SetSessionConfigOptionRequestID{Value: "l"}, &acpv2.SetSessionConfigOptionRequestBoolean{Value: true}
		setSessionOption := func(c *testClient, id acpv2.SessionConfigID, value acpv2.SetSessionConfigOptionRequestType) error {
			c.sessionID = session.ID
			_, err := c.setOption(id, value)
			return err
		}
		requireNoError(t, errors.Join(setSessionOption(c, "size", large), setSessionOption(c, "fast", enabled)))
		for _, err := range []error{setSessionOption(c, "size", enabled), setSessionOption(c, "fast", large), setSessionOption(c, "other", enabled), setSessionOption(c, "size", &acpv2.SetSessionConfigOptionRequestID{Value: "xl"})} {
			requireErrorIs(t, err, acp.ErrInvalidParams)
		}
		requireErrorIs(t, setSessionOption(a.connectClient(t), "size", large), acp.ErrResourceNotFound)
		requireEqual(t, fmt.Sprintln(session.Selected("size"), session.Enabled("fast"), other.Selected("size"), other.Enabled("fast")), "l true s false\n")

		requireNoError(t, session.SetConfig(t.Context(), session.Config()[:1]...))
		requireNoError(t, session.SetCommands(t.Context(), &acpv2.AvailableCommandCommand{Name: "test"}))
		c.requireEvents("config_option_update available_commands_update")
		resumed, err := c.SessionResume(t.Context(), &acpv2.ResumeSessionRequest{SessionID: session.ID, Cwd: "/a"})
		requireNoError(t, err)
		requireEqual(t, formatConfig(resumed.ConfigOptions), "[fast=true]")
		requireEqual(t, len(resumed.AvailableCommands), 1)
	})
}

// addDependentOptions offers the effort "high" only for the model "large".
func addDependentOptions(a *testAgent) {
	a.LoadOptions = func(context.Context, *acpv2.ClientConn, Setup) (Options, error) {
		return Options{Config: []acpv2.SessionConfigOption{newSelectOption("model", "small", "large", "retired"), newSelectOption("effort", "low")}}, nil
	}
	a.ConfigChanged = func(ctx context.Context, session *Session, id acpv2.SessionConfigID) error {
		switch model := session.Selected("model"); {
		case model == "retired":
			return errors.New("the model is retired")
		case id == "model" && model == "large":
			return session.SetConfig(ctx, session.Config()[0], newSelectOption("effort", "low", "high"))
		}
		return nil
	}
}

func TestInitialValuesApplyInOrder(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		addDependentOptions(a)
		newEntry := func(id acpv2.SessionConfigID, value acpv2.SessionConfigValueID) acpv2.InitialSessionConfigOption {
			return acpv2.InitialSessionConfigOption{ConfigID: id, Type: &acpv2.InitialSessionConfigOptionID{Value: value}}
		}
		for expected, entries := range map[string][]acpv2.InitialSessionConfigOption{
			"[model=large effort=high]": {newEntry("model", "large"), newEntry("effort", "high")},
			"[model=large effort=low]":  {newEntry("effort", "high"), newEntry("model", "large")},
			"[model=small effort=low]":  {newEntry("model", "retired"), newEntry("other", "x"), {ConfigID: "effort", Type: &acpv2.InitialSessionConfigOptionBoolean{}}},
		} {
			created, err := c.SessionNew(t.Context(), &acpv2.NewSessionRequest{Cwd: "/a", ConfigOptions: entries})
			requireNoError(t, err)
			requireEqual(t, formatConfig(created.ConfigOptions), expected)
			c.requireEvents("")
		}
		resumed, err := c.SessionResume(t.Context(), &acpv2.ResumeSessionRequest{
			SessionID: c.sessionID, Cwd: "/a", ConfigOptions: []acpv2.InitialSessionConfigOption{newEntry("model", "large")},
		})
		requireNoError(t, err)
		requireEqual(t, formatConfig(resumed.ConfigOptions), "[model=large effort=low]")
		_, err = convertInitialValues([]acpv2.InitialSessionConfigOption{{ConfigID: "other", Type: &acpv2.InitialSessionConfigOptionUnrecognized{Tag: "_x"}}})
		requireErrorIs(t, err, acp.ErrInvalidParams)
	})
}

func TestConfigValuesSurviveRestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		directory := t.TempDir()
		first, second := newFileAgent(t, directory), newFileAgent(t, directory)
		addDependentOptions(first)
		addDependentOptions(second)
		c, other := first.connectClient(t), second.connectClient(t)
		id := c.createSession("/a").SessionID
		_, modelErr := c.selectValue("model", "large")
		_, effortErr := c.selectValue("effort", "high")
		requireNoError(t, errors.Join(modelErr, effortErr))
		_, err := c.selectValue("model", "retired")
		requireErrorContains(t, err, "the model is retired")

		// The first process still has the lock.
		for expected, sessionID := range map[string]*acpv2.SessionID{"model=small": nil, "model=large": &id} {
			options, err := other.SessionOptions(t.Context(), &acpv2.SessionOptionsRequest{Cwd: "/a", SessionID: sessionID})
			requireNoError(t, err)
			requireEqual(t, formatConfig(options.ConfigOptions)[0], expected)
		}
		requireEqual(t, len(other.listSessions(acpv2.ListSessionsRequest{}).Sessions), 1)

		c.closeSession()
		resumed, err := other.SessionResume(t.Context(), &acpv2.ResumeSessionRequest{SessionID: id, Cwd: "/a"})
		requireNoError(t, err)
		requireEqual(t, formatConfig(resumed.ConfigOptions), "[model=large effort=high]")
	})
}

func TestClientTitleReplacesGeneratedTitle(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		a.Turn = func(ctx context.Context, turn *Turn) error { return turn.SetTitle(ctx, turn.Text()) }
		getTitle := func() string { return *c.listSessions(acpv2.ListSessionsRequest{}).Sessions[0].Title }
		setTitle := func(title string) (*acpv2.SetSessionTitleResponse, error) {
			return c.SessionSetTitle(t.Context(), &acpv2.SetSessionTitleRequest{SessionID: c.sessionID, Title: title})
		}
		c.runPrompt("generated")
		requireEqual(t, getTitle(), "generated")
		_, err := setTitle(" \n")
		requireErrorIs(t, err, acp.ErrInvalidParams)
		_, err = setTitle("open")
		requireNoError(t, err)
		c.requireEvents("session_info_update")

		c.closeSession()
		stored, err := setTitle("  my\n\x1btitle ")
		requireNoError(t, err)
		requireEqual(t, stored.Title, "my title")
		c.requireEvents("")
		c.replaySession(c.sessionID)
		c.runPrompt("generated again")
		requireEqual(t, getTitle(), "my title")
	})
}
