package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"example.com/my-client/generated/acpclient"
	"example.com/my-client/generated/acpv2"
)

// question is a choice between numbered options that waits for the user.
type question struct {
	optionCount int
	show        func()
	onChoice    func(index int)
	answered    chan struct{}
}

// makeOptions adds the callbacks of the interactive mode to those of the flags.
func (c *chat) makeOptions() *acpclient.Options {
	opts := c.config.options
	opts.OnUpdate = func(session *acpclient.Session, update acpv2.SessionUpdate) {
		c.runInLoop(func() { c.showUpdate(session, update) })
	}
	opts.Permissions.Ask = func(ctx context.Context, request *acpclient.PermissionRequest) (id acpv2.PermissionOptionID) {
		options := request.Params.Options
		c.askUser(ctx, len(options), func() { c.showPermissionRequest(request) }, func(index int) { id = options[index].OptionID })
		return id
	}
	if opts.ChooseAuthMethod != nil { // -login; a terminal login needs the user's own choice
		return &opts
	}
	opts.ChooseAuthMethod = func(ctx context.Context, methods []acpclient.AuthMethod) (id acpv2.AuthMethodID, err error) {
		err = errors.New("no auth method was chosen")
		c.askUser(ctx, len(methods), func() { c.showAuthMethods(methods) }, func(index int) {
			id, err, c.isLoginPending = methods[index].ID, nil, methods[index].IsTerminal
		})
		return id, err
	}
	if c.isTerminal {
		opts.RunTerminalLogin = func(_ context.Context, cmd *exec.Cmd) error {
			cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
			err := errInterrupted
			c.runInLoop(func() { err, c.isLoginPending = cmd.Run(), false })
			return err
		}
	}
	return &opts
}

// askUser returns when the question is answered or ctx is done. onChoice runs in the event loop.
func (c *chat) askUser(ctx context.Context, optionCount int, show func(), onChoice func(index int)) {
	q := &question{optionCount, show, onChoice, make(chan struct{})}
	c.runInLoop(func() {
		if c.questions = append(c.questions, q); len(c.questions) == 1 {
			show()
		}
	})
	select {
	case <-q.answered:
	case <-ctx.Done():
		c.runInLoop(func() {
			if slices.Index(c.questions, q) == 0 {
				c.answerQuestion("")
			}
			c.questions = slices.DeleteFunc(c.questions, func(other *question) bool { return other == q })
		})
	}
}

// answerQuestion answers the question on the screen. Only an option's number selects it.
func (c *chat) answerQuestion(line string) {
	q := c.questions[0]
	if number, err := strconv.Atoi(strings.TrimSpace(line)); err == nil && number >= 1 && number <= q.optionCount {
		q.onChoice(number - 1)
	} else {
		c.PrintLine("[dismissed]")
	}
	close(q.answered)
	if c.questions = c.questions[1:]; len(c.questions) > 0 {
		c.questions[0].show()
	}
}
