package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"example.com/my-agent/generated/acp"
	"example.com/my-agent/generated/acpv2"
	"example.com/my-agent/generated/sessions"
)

const listModelsTimeout = 10 * time.Second

var isLogin = flag.Bool("login", false, "ask for an API key, save it and exit")

// apiKey is the key from the environment, or else the key that -login has saved.
type apiKey struct {
	variable, path  string
	fromEnvironment string
	// isLoggedOut hides the key from the environment until the next login.
	isLoggedOut atomic.Bool
}

// newAPIKey removes variable from the environment, so that commands and MCP servers
// do not inherit the key.
func newAPIKey(variable, path string) *apiKey {
	defer func() { _ = os.Unsetenv(variable) }()
	return &apiKey{variable: variable, path: path, fromEnvironment: os.Getenv(variable)}
}

// loadKey returns "" if there is no key. It reads the file each time, because another
// process runs the terminal login.
func (k *apiKey) loadKey() string {
	if k.fromEnvironment != "" && !k.isLoggedOut.Load() {
		return k.fromEnvironment
	}
	data, _ := os.ReadFile(k.path)
	return strings.TrimSpace(string(data))
}

func (k *apiKey) promptAndSaveKey() error {
	fmt.Print("API key: ")
	var key string
	var err error
	if input := int(os.Stdin.Fd()); term.IsTerminal(input) {
		var data []byte
		data, err = term.ReadPassword(input)
		key = string(data)
	} else {
		key, err = bufio.NewReader(os.Stdin).ReadString('\n')
	}
	if fmt.Println(); strings.TrimSpace(key) == "" {
		return errors.Join(errors.New("no API key was entered"), err)
	}
	return os.WriteFile(k.path, []byte(key), 0o600)
}

func (k *apiKey) newLogin() *sessions.Login {
	return &sessions.Login{
		Methods: []acpv2.AuthMethod{
			&acpv2.AuthMethodTerminal{MethodID: "enter-key", Name: "Enter an API key", Args: []string{"-login"}},
			&acpv2.AuthMethodAgent{MethodID: "existing-key", Name: "Use " + k.variable + " or a saved API key"},
		},
		HasCredentials: func(context.Context) bool { return k.loadKey() != "" },
		Authenticate: func(context.Context, *acpv2.ClientConn, acpv2.AuthMethodID) error {
			if k.isLoggedOut.Store(false); k.loadKey() == "" {
				return fmt.Errorf("there is no API key; set %s, or run: %s -login", k.variable, os.Args[0])
			}
			return nil
		},
		Logout: func(context.Context) error {
			k.isLoggedOut.Store(true)
			if err := os.Remove(k.path); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return nil
		},
	}
}

// convertAPIError marks a rejected key, for which the client offers a login, and a rejected request.
func convertAPIError(statusCode int, err error) error {
	switch statusCode {
	case http.StatusUnauthorized:
		return acp.Errorf(acp.CodeAuthRequired, "the API key was rejected: %v", err)
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return fmt.Errorf("%w: %w", ErrRequestRejected, err)
	}
	return err
}

// completeModelList puts the default model first. Only a rejected key is an error,
// since a compatible server may not list its models.
func completeModelList(models []acpv2.SessionConfigSelectOption, err error) ([]acpv2.SessionConfigSelectOption, error) {
	if errors.Is(err, acp.ErrAuthRequired) {
		return nil, err
	} else if err != nil {
		log.Printf("Listing the models failed: %v", err)
	}
	first := acpv2.SessionConfigSelectOption{Value: acpv2.SessionConfigValueID(*defaultModel), Name: *defaultModel}
	if index := slices.IndexFunc(models, func(model acpv2.SessionConfigSelectOption) bool { return model.Value == first.Value }); index >= 0 {
		first = models[index]
		models = slices.Delete(models, index, index+1)
	}
	return slices.Insert(models, 0, first), nil
}
