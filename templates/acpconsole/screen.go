// Package acpconsole prints an agent's text to a terminal, so that the text can neither
// control the terminal nor imitate the client's own output.
//
// [EscapeControls] escapes one string. A [Screen] also prefixes each line of the agent's
// text. [FormatBlocks] and the other Format functions convert ACP content to plain text.
package acpconsole

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
)

// Only the client starts a line. Text from the agent follows a label or one of these
// margins, so that it cannot imitate a question or a prompt.
const (
	noMargin    = ""
	replyMargin = "| "
	blockMargin = "  | "
	logMargin   = "log | "
	promptSign  = "> "
)

// Screen serializes all output to stdout and stderr, which usually share a terminal.
// As an io.Writer it prints logs. Its methods are safe for concurrent use.
type Screen struct {
	Stdout, Stderr io.Writer
	// GetWidth returns the column count of a line, or 0 for no limit. It may be nil.
	GetWidth func() int

	mu         sync.Mutex
	margin     string // of the current line
	column     int
	pendingLog []byte // an incomplete log line
}

// printText writes text after a margin. It wraps lines itself, since the terminal would
// omit the margin.
func (s *Screen) printText(writer io.Writer, margin, text string) {
	width := 0
	if s.GetWidth != nil {
		width = s.GetWidth()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.column > 0 && (margin != s.margin || margin == noMargin) {
		_, _ = io.WriteString(s.Stdout, "\n")
		s.column = 0
	}
	s.margin = margin
	var out strings.Builder
	for _, c := range EscapeHidden(text) {
		if c != '\n' && width > 0 && s.column+getMaxColumnCount(c) > width {
			out.WriteByte('\n')
			s.column, margin = 0, cmp.Or(margin, blockMargin)
		}
		if s.column == 0 {
			out.WriteString(margin)
			s.column = len(margin)
		}
		out.WriteRune(c)
		if s.column += getMaxColumnCount(c); c == '\n' {
			s.column, margin = 0, cmp.Or(margin, blockMargin)
		}
	}
	_, _ = io.WriteString(writer, out.String())
}

// getMaxColumnCount returns an upper bound of the display width of c.
func getMaxColumnCount(c rune) int {
	const firstWideRune = '\u1100'
	switch {
	case c == '\t':
		return 8
	case c >= firstWideRune:
		return 2
	}
	return 1
}

// EndLine ends the current line, if it is not empty.
func (s *Screen) EndLine() { s.printText(s.Stdout, noMargin, "") }

// PrintLine prints a line of the client. format must not start with text from the agent.
func (s *Screen) PrintLine(format string, args ...any) {
	s.printText(s.Stdout, noMargin, strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", `\n`)+"\n")
}

// PrintError prints label and err to writer. Later lines of err are printed as a block.
func (s *Screen) PrintError(writer io.Writer, label string, err error) {
	s.printText(writer, noMargin, label+" "+err.Error()+"\n")
}

// PrintReply continues the agent's reply.
func (s *Screen) PrintReply(text string) {
	if text != "" {
		s.printText(s.Stdout, replyMargin, text)
	}
}

// PrintBlock prints the details of the line before it.
func (s *Screen) PrintBlock(text string) {
	if text != "" {
		s.printText(s.Stdout, blockMargin, strings.TrimSuffix(text, "\n")+"\n")
	}
}

// ShowPromptSign shows that the client waits for a line.
func (s *Screen) ShowPromptSign() {
	s.printText(s.Stdout, promptSign, "")
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.column == 0 {
		_, _ = io.WriteString(s.Stdout, promptSign)
		s.margin, s.column = promptSign, len(promptSign)
	}
}

// EchoInput prints a line of input that no terminal has echoed.
func (s *Screen) EchoInput(line string) { s.printText(s.Stdout, promptSign, line+"\n") }

// SetColumn records the cursor position after the terminal has echoed input.
func (s *Screen) SetColumn(column int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.margin, s.column = noMargin, column
}

// Write prints a log. It waits for whole lines, since a write may end inside a character.
func (s *Screen) Write(data []byte) (int, error) {
	const maxLineSize = 64 << 10
	s.mu.Lock()
	if s.pendingLog = append(s.pendingLog, data...); len(s.pendingLog) > maxLineSize && !bytes.Contains(data, []byte("\n")) {
		s.pendingLog = append(s.pendingLog, '\n')
	}
	end := bytes.LastIndexByte(s.pendingLog, '\n') + 1
	lines, hadPromptSign := string(s.pendingLog[:end]), s.margin == promptSign && s.column > 0
	s.pendingLog = s.pendingLog[end:]
	s.mu.Unlock()
	if lines != "" {
		if s.printText(s.Stderr, logMargin, strings.ReplaceAll(lines, "\r\n", "\n")); hadPromptSign {
			s.ShowPromptSign()
		}
	}
	return len(data), nil
}

// Flush prints the rest of the log, and ends the last line.
func (s *Screen) Flush() {
	s.mu.Lock()
	remainingLog := string(s.pendingLog)
	s.pendingLog = nil
	s.mu.Unlock()
	if s.EndLine(); remainingLog != "" {
		s.printText(s.Stderr, logMargin, remainingLog+"\n")
	}
}
