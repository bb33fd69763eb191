package acpconsole

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
)

// FormatLabel returns value if the protocol defines it, and otherwise fallback. An agent
// could choose a value such as "permission" to imitate the client.
func FormatLabel[Enum interface {
	~string
	Known() bool
}](value Enum, fallback string) string {
	if value.Known() {
		return string(value)
	}
	return fallback
}

// FormatSession returns the id, directory and title of a session as one line, separated by tabs.
func FormatSession(info acpv2.SessionInfo) string {
	return strings.ReplaceAll(fmt.Sprintf("%s\t%s\t%s", info.SessionID, info.Cwd, *cmp.Or(info.Title, new(""))), "\n", " ")
}

// FormatBlocks returns the text of blocks, with a placeholder for each block that has none.
func FormatBlocks(blocks ...acpv2.ContentBlock) string {
	var text strings.Builder
	for _, block := range blocks {
		switch block := block.(type) {
		case *acpv2.ContentBlockText:
			text.WriteString(block.Text)
		case *acpv2.ContentBlockResourceLink:
			text.WriteString("<" + block.URI + ">")
		default:
			text.WriteString("[" + block.WireTag() + "]")
		}
	}
	return text.String()
}

// FormatToolContent returns the text or the patch of content, and "" for a terminal.
func FormatToolContent(content acpv2.ToolCallContent) string {
	switch content := content.(type) {
	case *acpv2.ToolCallContentContent:
		return FormatBlocks(content.Content)
	case *acpv2.ToolCallContentDiff:
		if content.Patch != nil {
			return content.Patch.Text
		}
		changes, _ := json.Marshal(content.Changes)
		return string(changes)
	default:
		return ""
	}
}

// FormatPlan returns a line for each entry of plan, or its Markdown.
func FormatPlan(plan acpv2.PlanUpdateContent) string {
	var text strings.Builder
	switch plan := plan.(type) {
	case *acpv2.PlanUpdateContentItems:
		for _, entry := range plan.Entries {
			fmt.Fprintf(&text, "%s: %s\n", entry.Status, entry.Content)
		}
	case *acpv2.PlanUpdateContentMarkdown:
		return plan.Content
	default:
	}
	return text.String()
}

var colorOrCarriageReturn = regexp.MustCompile(`\x1b\[[0-9;]*m|(?m)\r$`)

// FormatNewOutput returns the output of terminal that follows shown, without colors, and
// the value of shown for the next call. Until the command exits it returns whole lines.
// If the output was replaced and does not start with shown, it returns all of it.
func FormatNewOutput(terminal *state.Terminal, shown []byte) (text string, nextShown []byte) {
	output := terminal.OutputData
	if terminal.ExitStatus == nil {
		output = output[:bytes.LastIndexByte(output, '\n')+1]
	}
	return string(colorOrCarriageReturn.ReplaceAll(bytes.TrimPrefix(output, shown), nil)), output
}
