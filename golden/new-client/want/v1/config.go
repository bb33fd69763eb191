package main

import (
	"context"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"

	"example.com/my-client/generated/acpclient"
	"example.com/my-client/generated/acpv2"
)

// config holds the command line.
type config struct {
	command, assignments                  []string
	cwd, prompt, resumeID, model, loginID string
	isList, isJSON                        bool
	mcpServers                            []acpv2.MCPServer
	options                               acpclient.Options
}

// parseFlags prints any error to stderr.
func parseFlags(args []string, stderr io.Writer) (*config, error) {
	c := &config{options: acpclient.Options{
		Info:     acpv2.Implementation{Name: "my-client", Version: "0.1.0"},
		Handlers: acpv2.Client{}, // add the handlers that acpgen stubs writes
	}}
	flags := flag.NewFlagSet("my-client [FLAG...] AGENT [ARG...]", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&c.cwd, "cwd", ".", "the session's working `directory`")
	flags.Func("prompt", "run one turn with this `text`, without reading input", c.setPrompt)
	flags.Func("allow", "allow these comma-separated tool `kinds`, such as read,edit,execute", c.addAllowedKinds)
	flags.BoolVar(&c.isJSON, "json", false, "print JSON Lines, with -prompt or -list")
	flags.BoolVar(&c.isList, "list", false, "list the agent's sessions and exit")
	flags.StringVar(&c.resumeID, "resume", "", "continue the session with this `id`")
	flags.StringVar(&c.model, "model", "", "select this `model`")
	flags.Func("set", "set a session option, as `ID=VALUE`; repeatable", func(text string) error {
		c.assignments = append(c.assignments, text)
		return nil
	})
	flags.Func("mcp", "pass an MCP `server`, as NAME=URL or 'NAME=COMMAND ARG...'; repeatable", c.addMCPServer)
	flags.StringVar(&c.loginID, "login", "", "use the auth method with this `id` if the agent requires a login")
	flags.IntVar(&c.options.AgentVersion, "agent-version", 1, "the agent's protocol `version`; 0 detects it, and starts a v1 agent twice")
	err := flags.Parse(args)
	if c.command = flags.Args(); err == nil && (len(c.command) == 0 || c.isJSON && c.prompt == "" && !c.isList || c.prompt != "" && c.isList) {
		err = errors.New("AGENT is required, -json requires -prompt or -list, and those two are mutually exclusive")
		_, _ = fmt.Fprintln(stderr, err)
		flags.Usage()
	}
	if c.loginID != "" {
		c.options.ChooseAuthMethod = func(context.Context, []acpclient.AuthMethod) (acpv2.AuthMethodID, error) {
			return acpv2.AuthMethodID(c.loginID), nil
		}
	}
	return c, err
}

func (c *config) setPrompt(text string) error {
	if c.prompt = text; strings.TrimSpace(text) == "" {
		return errors.New("the prompt is empty")
	}
	return nil
}

func (c *config) addAllowedKinds(list string) error {
	for _, name := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		if !acpv2.ToolKind(name).Known() {
			return fmt.Errorf("%q is not a tool kind, such as read, edit, delete, move, search, execute, fetch or other", name)
		}
		c.options.Permissions.Allow = append(c.options.Permissions.Allow, acpv2.ToolKind(name))
	}
	return nil
}

func (c *config) addMCPServer(text string) error {
	name, target, _ := strings.Cut(text, "=")
	if strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://") {
		c.mcpServers = append(c.mcpServers, &acpv2.MCPServerHTTP{Name: name, URL: target})
		return nil
	}
	reader := csv.NewReader(strings.NewReader(strings.TrimSpace(target))) // double quotes group words
	reader.Comma, reader.TrimLeadingSpace = ' ', true
	words, err := reader.Read()
	if err != nil {
		return errors.New("expected NAME=URL or NAME=COMMAND ARG..., with balanced double quotes")
	}
	path, err := exec.LookPath(words[0])
	if err == nil {
		path, err = filepath.Abs(path)
	}
	c.mcpServers = append(c.mcpServers, &acpv2.MCPServerStdio{Name: name, Command: acpv2.AbsolutePath(path), Args: words[1:]})
	return err
}

// openSession creates a session, or resumes session id, and applies -model and -set.
func (c *config) openSession(ctx context.Context, client *acpclient.Client, id string, replayFrom acpv2.ReplayFrom) (session *acpclient.Session, err error) {
	if cwd := acpv2.AbsolutePath(c.cwd); id == "" {
		session, err = client.NewSession(ctx, &acpv2.NewSessionRequest{Cwd: cwd, MCPServers: c.mcpServers})
	} else {
		session, err = client.ResumeSession(ctx, &acpv2.ResumeSessionRequest{SessionID: acpv2.SessionID(id), Cwd: cwd, MCPServers: c.mcpServers, ReplayFrom: replayFrom})
	}
	if err == nil && c.model != "" {
		err = session.SetModel(ctx, c.model)
	}
	for i := 0; err == nil && i < len(c.assignments); i++ {
		err = applyAssignment(ctx, session, c.assignments[i])
	}
	return session, err
}

func applyAssignment(ctx context.Context, session *acpclient.Session, assignment string) error {
	id, value, ok := strings.Cut(assignment, "=")
	if !ok {
		return fmt.Errorf("%q is not of the form ID=VALUE", assignment)
	}
	return session.SetOption(ctx, acpv2.SessionConfigID(id), value)
}
