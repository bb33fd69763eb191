package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.com/my-agent/generated/acpv2"
	"example.com/my-agent/generated/sessions"
)

var builtinTools = []tool{readTool, editTool, shellTool, planTool}

// tool is a [Tool] with its implementation, which returns the result for the model.
type tool struct {
	Tool
	kind acpv2.ToolKind
	run  func(ctx context.Context, turn *sessions.Turn, call *sessions.ToolCall, input []byte) (string, error)
}

// newTool returns a tool whose input is decoded into an Input.
func newTool[Input any](name string, kind acpv2.ToolKind, description, schema string,
	run func(context.Context, *sessions.Turn, *sessions.ToolCall, Input) (string, error),
) tool {
	return tool{Tool{name, description, json.RawMessage(schema)}, kind,
		func(ctx context.Context, turn *sessions.Turn, call *sessions.ToolCall, data []byte) (string, error) {
			var input Input
			if err := json.Unmarshal(data, &input); err != nil {
				return "", err
			}
			return run(ctx, turn, call, input)
		}}
}

func isReadOnly(turn *sessions.Turn) bool { return turn.Selected(modeOption.ID) == "read-only" }

func (t tool) isEnabled(turn *sessions.Turn) bool {
	return !isReadOnly(turn) || t.kind == acpv2.ToolKindRead || t.kind == acpv2.ToolKindThink
}

func listEnabledTools(turn *sessions.Turn, tools []tool) (enabled []Tool) {
	for _, t := range tools {
		if t.isEnabled(turn) {
			enabled = append(enabled, t.Tool)
		}
	}
	return enabled
}

var errReadOnlyMode = errors.New("the tool is disabled in read-only mode")

// requestPermission also checks the mode, which may change while the user decides.
func requestPermission(ctx context.Context, turn *sessions.Turn, call *sessions.ToolCall, title, key string) error {
	err := call.RequestPermission(ctx, sessions.Permission{Title: title, Key: key})
	if err == nil && isReadOnly(turn) {
		return errReadOnlyMode
	}
	return err
}

// runCalls runs calls in parallel and stores their results, failures included. An edit
// finishes before the next call starts, since that call may use the same file.
func runCalls(ctx context.Context, turn *sessions.Turn, tools []tool, calls []Call) error {
	errs := make([]error, len(calls))
	var running sync.WaitGroup
	for index, call := range calls {
		running.Go(func() {
			output, err := runCall(ctx, turn, tools, call)
			if err != nil {
				output = strings.TrimPrefix(strings.TrimSuffix(output, "\n")+"\n"+err.Error(), "\n")
			}
			errs[index] = turn.AppendState(messagesKey, Message{Role: RoleTool, CallID: call.ID, Text: output, IsError: err != nil})
		})
		if call.Tool == editTool.Name {
			running.Wait()
		}
	}
	running.Wait()
	return cmp.Or(errors.Join(errs...), ctx.Err())
}

func runCall(ctx context.Context, turn *sessions.Turn, tools []tool, call Call) (output string, err error) {
	input := []byte(cmp.Or(call.Input, "{}"))
	index := slices.IndexFunc(tools, func(t tool) bool { return t.Name == call.Tool })
	switch {
	case index < 0:
		return "", fmt.Errorf("unknown tool %q", call.Tool)
	case !tools[index].isEnabled(turn):
		return "", errReadOnlyMode
	case !json.Valid(input):
		return "", fmt.Errorf("the input for %s is not valid JSON", call.Tool)
	}
	toolCall, err := turn.StartToolCall(ctx, sessions.ToolCallInfo{Name: call.Tool, Kind: tools[index].kind, Input: input})
	if err != nil {
		return "", err
	}
	defer func() {
		if value := recover(); value != nil { // an unrecovered panic would terminate every session
			err = fmt.Errorf("the tool panicked: %v", value)
		}
		err = toolCall.Finish(err)
	}()
	return tools[index].run(ctx, turn, toolCall, input)
}
