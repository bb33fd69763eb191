package main

import (
	"context"

	"example.com/my-agent/generated/acpv2"
	"example.com/my-agent/generated/sessions"
)

type planInput struct {
	Steps []planStep `json:"steps"`
}

type planStep struct {
	Text   string                `json:"text"`
	Status acpv2.PlanEntryStatus `json:"status"`
}

var planTool = newTool("plan", acpv2.ToolKindThink, "Show the user your plan. Send all of it again as you make progress.",
	`{"type": "object", "required": ["steps"], "properties": {"steps": {"type": "array", "items": {
		"type": "object", "required": ["text", "status"],
		"properties": {"text": {"type": "string"}, "status": {"enum": ["pending", "in_progress", "completed"]}}}}}}`, showPlan)

func showPlan(ctx context.Context, turn *sessions.Turn, _ *sessions.ToolCall, input planInput) (string, error) {
	var entries []acpv2.PlanEntry
	for _, step := range input.Steps {
		entries = append(entries, acpv2.PlanEntry{Content: step.Text, Status: step.Status})
	}
	if err := turn.SetPlan(ctx, entries...); err != nil {
		return "", err
	}
	return "The plan is set.", nil
}
