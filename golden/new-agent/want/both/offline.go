package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"example.com/my-agent/generated/acpv2"
)

// offlineCommands are slash commands. The model receives them as the text of a prompt.
var offlineCommands = []acpv2.AvailableCommand{
	newCommand("read", "Read a file", "PATH"),
	newCommand("write", "Create or replace a file", "PATH TEXT"),
	newCommand("edit", "Replace text in a file", "PATH OLD => NEW"),
	newCommand("shell", "Run a command", "COMMAND"),
	newCommand("plan", "Show a plan", "STEP; STEP"),
	newCommand("call", "Call any tool", "TOOL JSON"),
	&acpv2.AvailableCommandCommand{Name: "tools", Description: "List the tools"},
}

func newCommand(name, description, hint string) acpv2.AvailableCommand {
	return &acpv2.AvailableCommandCommand{Name: name, Description: description, Input: &acpv2.AvailableCommandInputText{Hint: hint}}
}

// offlineModel needs no network. It calls a tool for a slash command, and echoes any
// other prompt.
type offlineModel struct{}

func (offlineModel) ListModels(context.Context) ([]acpv2.SessionConfigSelectOption, error) {
	return nil, nil
}

func (offlineModel) GenerateResponse(_ context.Context, request Request) (Response, error) {
	last := request.Messages[len(request.Messages)-1]
	if last.Role == RoleTool {
		return Response{}, request.StreamText(last.Text)
	}
	name, rest := cutWord(last.Text)
	first, text := cutWord(rest)
	reply := "You said: " + last.Text + "\nI have no language model yet. Try /write PATH TEXT, /edit PATH OLD => NEW or /tools."
	switch old, replacement, hasArrow := strings.Cut(text, " =>"); {
	case name == "/read" && first != "":
		return newCallResponse("read", fileInput{Path: first})
	case name == "/write" && first != "":
		return newCallResponse("edit", fileInput{Path: first, New: text + "\n"})
	case name == "/edit" && hasArrow:
		return newCallResponse("edit", fileInput{Path: first, Old: old, New: strings.TrimPrefix(replacement, " ")})
	case name == "/shell" && rest != "":
		return newCallResponse("shell", shellInput{Command: rest})
	case name == "/plan" && rest != "":
		var plan planInput
		for text := range strings.SplitSeq(rest, ";") {
			plan.Steps = append(plan.Steps, planStep{Text: strings.TrimSpace(text)})
		}
		return newCallResponse("plan", plan)
	case name == "/call" && first != "":
		return Response{Calls: []Call{{ID: rand.Text(), Tool: first, Input: text}}}, nil
	case name == "/tools":
		reply = ""
		for _, tool := range request.Tools {
			reply += fmt.Sprintf("- %s: %s\n", tool.Name, tool.Description)
		}
	}
	for word := range strings.SplitAfterSeq(reply, " ") {
		if err := request.StreamText(word); err != nil {
			return Response{}, err
		}
	}
	return Response{}, nil
}

func newCallResponse[Input any](tool string, input Input) (Response, error) {
	data, err := json.Marshal(input)
	return Response{Calls: []Call{{ID: rand.Text(), Tool: tool, Input: string(data)}}}, err
}

// cutWord splits off the first word, which may be in double quotes.
func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if quoted, err := strconv.QuotedPrefix(text); err == nil {
		word, _ = strconv.Unquote(quoted)
		return word, strings.TrimSpace(text[len(quoted):])
	}
	word, rest, _ = strings.Cut(text, " ")
	return word, rest
}
