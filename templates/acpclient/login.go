package acpclient

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// AuthMethod is one of the agent's authentication methods.
type AuthMethod struct {
	ID                acpv2.AuthMethodID
	Name, Description string
	// IsTerminal is true if the method needs [Options.RunTerminalLogin].
	IsTerminal bool

	terminal *acpv2.AuthMethodTerminal
}

type loginState struct {
	// lock is a mutex that a context can interrupt. It allows one login at a time.
	lock         chan struct{}
	successCount atomic.Int64
}

// ListAuthMethods returns the agent's methods that this client can perform.
func (c *Client) ListAuthMethods() []AuthMethod {
	var methods []AuthMethod
	for _, method := range c.Agent.Introduction().AuthMethods {
		switch method := method.(type) {
		case *acpv2.AuthMethodAgent:
			methods = append(methods, AuthMethod{ID: method.MethodID, Name: method.Name, Description: acpjson.Deref(method.Description)})
		case *acpv2.AuthMethodTerminal:
			if c.canRunTerminalLogin() {
				methods = append(methods, AuthMethod{method.MethodID, method.Name, acpjson.Deref(method.Description), true, method})
			}
		case *acpv2.AuthMethodUnrecognized:
			methods = append(methods, AuthMethod{ID: method.MethodID, Name: method.Name})
		default:
		}
	}
	return methods
}

// Login authenticates with one of the methods of [Client.ListAuthMethods].
func (c *Client) Login(ctx context.Context, id acpv2.AuthMethodID) (err error) {
	methods := c.ListAuthMethods()
	switch index := slices.IndexFunc(methods, func(method AuthMethod) bool { return method.ID == id }); {
	case index < 0:
		return fmt.Errorf("auth method %q is not one of %q", id, listAuthMethodIDs(methods))
	case methods[index].IsTerminal:
		err = c.runTerminalLogin(ctx, methods[index].terminal)
	default:
		_, err = c.Agent.AuthLogin(ctx, &acpv2.LoginAuthRequest{MethodID: id})
	}
	if err != nil {
		return fmt.Errorf("log in with %q: %w", id, err)
	}
	c.login.successCount.Add(1)
	return nil
}

// callWithLogin logs in and retries call once, if call returns acp.ErrAuthRequired.
func (c *Client) callWithLogin(ctx context.Context, call func() error) error {
	successCount := c.login.successCount.Load()
	err := call()
	if !errors.Is(err, acp.ErrAuthRequired) {
		return err
	}
	methods := c.ListAuthMethods()
	if len(methods) == 0 {
		return fmt.Errorf("%w; the agent offers no auth method that this client can perform, so log in with the agent's own command", err)
	}
	if c.opts.ChooseAuthMethod == nil {
		return fmt.Errorf("%w; the agent's auth methods are %q", err, listAuthMethodIDs(methods))
	}
	if loginErr := c.loginUnlessAuthenticated(ctx, methods, successCount); loginErr != nil {
		return fmt.Errorf("%w; %w", err, loginErr)
	}
	return call()
}

// loginUnlessAuthenticated does nothing if another request has logged in since successCount was read.
func (c *Client) loginUnlessAuthenticated(ctx context.Context, methods []AuthMethod, successCount int64) error {
	select {
	case c.login.lock <- struct{}{}:
		defer func() { <-c.login.lock }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if c.login.successCount.Load() != successCount {
		return nil
	}
	id, err := c.opts.ChooseAuthMethod(ctx, methods)
	if err != nil {
		return err
	}
	return c.Login(ctx, id)
}

func listAuthMethodIDs(methods []AuthMethod) (ids []acpv2.AuthMethodID) {
	for _, method := range methods {
		ids = append(ids, method.ID)
	}
	return ids
}

func (c *Client) canRunTerminalLogin() bool {
	return c.command != nil && c.opts.RunTerminalLogin != nil
}

func (c *Client) advertiseTerminalLogin(handlers *acpv2.Client) {
	if c.canRunTerminalLogin() {
		handlers.Capabilities = new(acpjson.Deref(handlers.Capabilities))
		handlers.Capabilities.Auth = new(acpjson.Deref(handlers.Capabilities.Auth))
		handlers.Capabilities.Auth.Terminal = new(acpv2.TerminalAuthCapabilities)
	}
}

// forbiddenLoginVariable matches a malformed name, and the variables with which the
// system, a shell or a common interpreter would run code that the agent names.
var forbiddenLoginVariable = regexp.MustCompile(`(?i)=|^$|^(PATH|PATHEXT|COMSPEC|SHELL|ENV|BASH_ENV|BASH_FUNC_.*|LD_.*|DYLD_.*|NODE_(OPTIONS|PATH)|PYTHON(PATH|HOME|STARTUP))$`)

func (c *Client) runTerminalLogin(ctx context.Context, method *acpv2.AuthMethodTerminal) error {
	cmd := copyCommand(ctx, c.command)
	cmd.Args, cmd.Env = append(cmd.Args, method.Args...), cmd.Environ()
	for _, variable := range method.Env {
		if forbiddenLoginVariable.MatchString(variable.Name) {
			return fmt.Errorf("the method sets the environment variable %q, which could change the program that runs", variable.Name)
		}
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	return c.opts.RunTerminalLogin(ctx, cmd)
}
