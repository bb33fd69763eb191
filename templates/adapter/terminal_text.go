package adapter

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
	"github.com/acpgen/acpgen/generated/convert"
)

// maxTerminalTextBytes limits the terminal output that is converted to text.
const maxTerminalTextBytes = 64 << 10

func (*steps) TerminalToText(converter *convert.Converter, in acpv2.ToolCallContent) (acpv1.ToolCallContent, bool) {
	reference, ok := in.(*acpv2.ToolCallContentTerminal)
	if !ok {
		return nil, false
	}
	return renderTerminal(converter, reference, new(state.Terminal)), true
}

// renderTerminal returns the command, the end of the output and the exit status as text.
func renderTerminal(converter *convert.Converter, reference *acpv2.ToolCallContentTerminal, terminal *state.Terminal) acpv1.ToolCallContent {
	converter.Lose(convert.LossTerminalAsText, "ToolCallContent/terminal")
	var header, footer string
	if terminal.Command != "" {
		header = "$ " + renderPlainText([]byte(terminal.Command), true) + "\n"
	}
	output := terminal.OutputData
	if len(output) > maxTerminalTextBytes {
		converter.Lose(convert.LossTerminalTruncated, "TerminalUpdate.output")
		header, output = header+"[earlier output truncated]\n", getOutputTail(output)
	}
	if exit := terminal.ExitStatus; exit != nil {
		footer = "\n\nExited" + describeExit(exit) + "."
	}
	text := formatCodeBlock("console", header+renderPlainText(output, terminal.ExitStatus != nil)) + footer
	return &acpv1.ToolCallContentContent{Content: acpv1.TextBlock(text), Meta: reference.Meta}
}

func describeExit(exit *acpv2.TerminalExitStatus) string {
	switch {
	case exit.Signal != nil:
		return " on signal " + formatInlineCode(*exit.Signal)
	case exit.ExitCode != nil:
		return " with code " + strconv.FormatInt(*exit.ExitCode, 10)
	}
	return ""
}

// getOutputTail starts at a line boundary if possible, so that no control sequence is split.
func getOutputTail(output []byte) []byte {
	const maxLineBytes = 4 << 10
	tail := output[len(output)-maxTerminalTextBytes:]
	if i := bytes.IndexByte(tail[:maxLineBytes], '\n'); i >= 0 {
		return tail[i+1:]
	}
	for i := 0; i < utf8.UTFMax && !utf8.RuneStart(tail[0]); i++ {
		tail = tail[1:]
	}
	return tail
}

// stripEscapeSequences removes escape sequences, including an incomplete last one.
func stripEscapeSequences(output []byte) []byte {
	plainOutput := make([]byte, 0, len(output))
	for len(output) > 0 {
		text, rest, _ := bytes.Cut(output, []byte("\x1b"))
		plainOutput, output = append(plainOutput, text...), skipEscapeSequence(rest)
	}
	return plainOutput
}

// skipEscapeSequence returns rest, which follows an ESC, without that sequence.
func skipEscapeSequence(rest []byte) []byte {
	const parameters, intermediates = "0123456789:;<=>?", ` !"#$%&'()*+,-./`
	body, minFinalByte := rest, byte('0')
	switch {
	case len(rest) == 0:
		return nil
	case strings.IndexByte("]PX^_", rest[0]) >= 0: // a string, such as a window title
		if end := bytes.IndexAny(rest, "\a\x1b\n"); end >= 0 {
			return bytes.TrimPrefix(rest[end:], []byte("\a"))
		}
		return nil
	case rest[0] == '[':
		rest = rest[1:]
		body, minFinalByte = bytes.TrimLeft(rest, parameters), '@'
	}
	switch body = bytes.TrimLeft(body, intermediates); {
	case len(body) == 0:
		return nil
	case body[0] >= minFinalByte && body[0] <= '~':
		return body[1:]
	}
	return rest
}

func isControlCharacter(c rune) bool {
	return unicode.IsControl(c) && c != '\n' && c != '\t' || c > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, c)
}

// renderPlainText removes control sequences from terminal output. Unless isFinal, it omits
// an incomplete last UTF-8 sequence.
func renderPlainText(output []byte, isFinal bool) string {
	if !isFinal {
		output = trimIncompleteRune(output)
	}
	if bytes.IndexByte(output, '\x1b') >= 0 {
		output = stripEscapeSequences(output)
	}
	var text strings.Builder
	for line := range bytes.Lines(output) {
		// A carriage return overwrites the line, as in a progress bar.
		content := bytes.TrimRight(line, "\r\n")
		text.Write(content[bytes.LastIndexByte(content, '\r')+1:])
		if line[len(line)-1] == '\n' {
			text.WriteByte('\n')
		}
	}
	return strings.Map(func(c rune) rune {
		if isControlCharacter(c) {
			return -1
		}
		return c
	}, text.String())
}

// trimIncompleteRune removes the bytes of a last UTF-8 sequence that is not complete.
func trimIncompleteRune(output []byte) []byte {
	for start := len(output) - 1; start >= 0 && start > len(output)-utf8.UTFMax; start-- {
		if utf8.RuneStart(output[start]) && !utf8.FullRune(output[start:]) {
			return output[:start]
		}
	}
	return output
}
