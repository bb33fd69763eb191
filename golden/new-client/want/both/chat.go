package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"example.com/my-client/generated/acpclient"
	"example.com/my-client/generated/acpconsole"
	"example.com/my-client/generated/acpv2"
)

// chat is the interactive mode. It runs one task, such as a turn, at a time. Only its
// loop uses the view and the fields; tasks and callbacks access them through runInLoop.
type chat struct {
	view
	config     *config
	input      *bufio.Reader
	isTerminal bool
	interrupts <-chan os.Signal
	events     chan func()
	done       chan struct{}

	client      *acpclient.Client
	session     *acpclient.Session
	turn        *acpclient.Turn // nil after the turn is cancelled
	taskResult  chan error      // nil while no task runs
	pendingLine chan string     // nil while no read is in progress
	typedAhead  []string
	questions   []*question // questions[0] is displayed
	// isLoginPending reserves the input for the command of a terminal login.
	isLoginPending bool
}

func newChat(config *config, input io.Reader, output *acpconsole.Screen, isTerminal bool, interrupts <-chan os.Signal) *chat {
	return &chat{
		view: newView(output), config: config, input: bufio.NewReader(input), isTerminal: isTerminal,
		interrupts: interrupts, events: make(chan func()), done: make(chan struct{}),
	}
}

// runInLoop returns when event has run, or the loop has ended.
func (c *chat) runInLoop(event func()) {
	finished := make(chan struct{})
	select {
	case c.events <- func() { event(); close(finished) }:
		<-finished
	case <-c.done:
	}
}

func (c *chat) startTask(task func() error) {
	result := make(chan error, 1)
	c.taskResult = result
	go func() { result <- task() }()
}

// runUntilEOF starts the agent, and returns at the end of the input.
func (c *chat) runUntilEOF(ctx context.Context, connect connectFunc) error {
	ctx, cancel := context.WithCancel(ctx)
	opts := c.makeOptions()
	c.startTask(func() (err error) {
		if c.client, err = connect(ctx, opts); err != nil {
			return err
		}
		info := c.client.Agent.Introduction().Info
		c.PrintLine("Connected to %s %s.", info.Name, info.Version)
		return c.openSession(ctx, c.config.resumeID)
	})
	err := c.runLoop(ctx)
	c.EndLine()
	close(c.done)
	if cancel(); c.taskResult != nil {
		err = cmp.Or(err, <-c.taskResult)
	}
	if c.client != nil {
		_ = c.client.Close()
	}
	return err
}

func (c *chat) runLoop(ctx context.Context) (failure error) {
	var agentDone <-chan struct{}
	startupWarning, hasInputEnded := time.After(5*time.Second), false
	for {
		isReady, isAsking := c.taskResult == nil, len(c.questions) > 0
		switch {
		case isAsking && hasInputEnded:
			c.answerQuestion("")
			continue
		case isReady && !isAsking && len(c.typedAhead) > 0:
			c.EchoInput(c.typedAhead[0])
			c.handleLine(ctx, c.typedAhead[0])
			c.typedAhead = c.typedAhead[1:]
			continue
		case isReady && hasInputEnded:
			return failure
		case c.isTerminal && (isReady || isAsking):
			c.ShowPromptSign()
		}
		// A piped line is read when it is needed. A terminal is read during a task too, so
		// that a line typed before a question cannot answer it.
		var lines <-chan string
		if !hasInputEnded && (isReady || isAsking || c.isTerminal && !c.isLoginPending) {
			lines = c.startRead()
		}
		select {
		case event := <-c.events:
			event()
		case line := <-lines:
			if c.pendingLine, hasInputEnded = nil, line == ""; !hasInputEnded {
				c.acceptLine(ctx, strings.Trim(line, "\ufeff\r\n"))
			}
		case err := <-c.taskResult:
			c.taskResult, c.turn, c.isLoginPending, startupWarning = nil, nil, false, nil
			if c.session == nil {
				return err
			}
			if agentDone = c.client.Agent.Done(); err != nil {
				if c.PrintError(c.Stdout, "[error]", err); !c.isTerminal {
					failure = errors.New("a prompt or a command failed")
				}
			}
		case <-startupWarning:
			if !isAsking && !c.isLoginPending {
				c.PrintLine("[waiting] The agent has not responded yet. Ctrl-C quits.")
			}
		case <-c.interrupts:
			if c.isTerminal {
				c.SetColumn(len("^C"))
			}
			if c.turn == nil {
				return errInterrupted
			}
			c.turn.Cancel()
			c.turn, c.typedAhead = nil, nil
		case <-agentDone:
			if agentDone = nil; isReady { // otherwise the task reports the agent's exit first
				return errors.Join(errors.New("the agent has exited"), c.client.Agent.Wait())
			}
		case <-ctx.Done():
			return errInterrupted
		}
	}
}

// startRead returns the channel of the next line, which is empty at the end of the input.
func (c *chat) startRead() <-chan string {
	if c.pendingLine == nil {
		lines := make(chan string, 1)
		c.pendingLine = lines
		go func() {
			line, _ := c.input.ReadString('\n')
			lines <- line
		}()
	}
	return c.pendingLine
}

func (c *chat) acceptLine(ctx context.Context, line string) {
	if c.isTerminal {
		c.SetColumn(0)
	} else {
		c.EchoInput(line)
	}
	switch {
	case len(c.questions) > 0:
		c.answerQuestion(line)
	case c.taskResult == nil:
		c.handleLine(ctx, line)
	default:
		c.typedAhead = append(c.typedAhead, line)
	}
}

// handleLine runs a command of the client, or sends line as a prompt.
func (c *chat) handleLine(ctx context.Context, line string) {
	switch command, argument, _ := strings.Cut(strings.TrimSpace(line), " "); {
	case command == "":
	case command == ":resume" && argument == "":
		c.startTask(func() error {
			for info, err := range c.client.ListSessions(ctx, nil) {
				if err != nil {
					return err
				}
				c.PrintBlock(acpconsole.FormatSession(info))
			}
			return nil
		})
	case command == ":resume":
		c.startTask(func() error { return c.openSession(ctx, argument) })
	case command == ":set" && argument == "":
		for _, option := range c.session.GetState().ConfigOptions() {
			current, values := acpclient.DescribeOption(option)
			c.PrintBlock(string(option.ConfigID) + "=" + current + " (" + strings.Join(values, ", ") + ")")
		}
	case command == ":set":
		c.startTask(func() error { return applyAssignment(ctx, c.session, argument) })
	default:
		turn := c.session.SendPrompt(ctx, acpv2.TextBlock(line))
		c.turn = turn
		c.startTask(func() error {
			reason, err := turn.Wait()
			if c.EndLine(); err == nil && reason != "" && reason != acpclient.StopReasonEndTurn {
				c.PrintLine("[stopped] %s", reason)
			}
			return err
		})
	}
}

func (c *chat) openSession(ctx context.Context, id string) error {
	c.runInLoop(func() { c.view = newView(c.Screen); c.isReplaying = true })
	session, err := c.config.openSession(ctx, c.client, id, &acpv2.ReplayFromStart{})
	c.runInLoop(func() {
		if c.isReplaying = false; err == nil {
			c.session = session
		}
	})
	return err
}
