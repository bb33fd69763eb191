package main

import (
	"context"

	"example.com/m/generated/acpv1"
)

var greeter = &acpv1.Agent{
	SessionNew: func(context.Context, *acpv1.ClientConn, *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
		return nil, nil
	},
	SessionPrompt: prompt,
	SessionLoad:   nil,
}

func prompt(context.Context, *acpv1.ClientConn, *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
	return nil, nil
}

func main() {}
