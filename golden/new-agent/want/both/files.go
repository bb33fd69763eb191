package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"example.com/my-agent/generated/acpv2"
	"example.com/my-agent/generated/filediff"
	"example.com/my-agent/generated/sessions"
)

const maxReadSize = 1 << 20

type fileInput struct {
	Path string `json:"path"`
	Old  string `json:"old,omitzero"`
	New  string `json:"new,omitzero"`
}

var readTool = newTool("read", acpv2.ToolKindRead, "Read a text file in the workspace.",
	`{"type": "object", "required": ["path"], "properties": {"path": {"type": "string"}}}`, readFile)

func readFile(ctx context.Context, turn *sessions.Turn, call *sessions.ToolCall, input fileInput) (string, error) {
	path, text, err := loadFile(ctx, turn, input.Path)
	switch {
	case err != nil:
		return "", err
	case text == nil:
		return "", fmt.Errorf("%s does not exist", input.Path)
	case len(*text) > maxReadSize:
		return "", fmt.Errorf("%s is larger than %d bytes", input.Path, maxReadSize)
	}
	return *text, call.SetInfo(ctx, sessions.ToolCallInfo{Title: "Read " + input.Path, Paths: []string{path}})
}

// loadFile returns the absolute path of a file, and its text or nil if it does not exist.
func loadFile(ctx context.Context, turn *sessions.Turn, name string) (string, *string, error) {
	path, err := turn.ResolvePath(name)
	if err != nil {
		return "", nil, err
	}
	text, err := turn.ReadTextFile(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return path, nil, nil
	}
	return path, &text, err
}

var editTool = newTool("edit", acpv2.ToolKindEdit,
	"Replace the one occurrence of old in a file with new. Without old, write the whole file.",
	`{"type": "object", "required": ["path", "new"],
		"properties": {"path": {"type": "string"}, "old": {"type": "string"}, "new": {"type": "string"}}}`, editFile)

func editFile(ctx context.Context, turn *sessions.Turn, call *sessions.ToolCall, input fileInput) (string, error) {
	path, oldText, err := loadFile(ctx, turn, input.Path)
	if err != nil {
		return "", err
	}
	newText := input.New
	if input.Old != "" {
		if oldText == nil || strings.Count(*oldText, input.Old) != 1 {
			return "", fmt.Errorf("the old text must occur exactly once in %s", input.Path)
		}
		newText = strings.Replace(*oldText, input.Old, input.New, 1)
	}
	if isSameText(oldText, &newText) {
		return "", errors.New("the edit changes nothing")
	}
	err = call.SetInfo(ctx, sessions.ToolCallInfo{Title: "Edit " + input.Path, Paths: []string{path}})
	if err == nil {
		err = filediff.Attach(ctx, call, path, oldText, newText)
	}
	if err == nil {
		err = requestPermission(ctx, turn, call, "Edit "+input.Path+"?", "edit:"+path)
	}
	if err != nil {
		return "", err
	}
	if currentPath, currentText, err := loadFile(ctx, turn, path); err != nil || currentPath != path || !isSameText(currentText, oldText) {
		return "", errors.Join(fmt.Errorf("%s has changed since the diff was made; nothing was written", input.Path), err)
	}
	if err := turn.WriteTextFile(ctx, path, newText); err != nil {
		return "", err
	}
	return "Wrote " + input.Path + ".", nil
}

func isSameText(a, b *string) bool { return a == b || a != nil && b != nil && *a == *b }
