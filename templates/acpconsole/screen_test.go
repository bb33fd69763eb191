package acpconsole_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
	"github.com/acpgen/acpgen/templates/acpconsole"
)

func TestLogIsEscapedAcrossWrites(t *testing.T) {
	const text, expected = "é\x1b[2J\r\u009b\u202e\u200b\U000e0041\u3164", `log | é\x1b[2J\r\u009b\u202e\u200b\U000e0041\u3164` + "\n"
	var actual strings.Builder
	screen := &acpconsole.Screen{Stdout: &actual, Stderr: &actual}
	for _, b := range []byte(text) {
		_, _ = screen.Write([]byte{b})
	}
	if screen.Flush(); actual.String() != expected {
		t.Errorf("the output is %q, expected %q", &actual, expected)
	}
}

func TestEveryLineOfAgentTextHasMargin(t *testing.T) {
	var actual strings.Builder
	screen := &acpconsole.Screen{Stdout: &actual, Stderr: &actual, GetWidth: func() int { return 12 }}
	screen.PrintReply("one")
	_, _ = io.WriteString(screen, "two\n")
	screen.PrintReply("0123456789界")
	screen.PrintLine("[x] %s", "a\nb")
	screen.PrintError(&actual, "[error]", errors.New("a\nb"))
	if expected := "| one\nlog | two\n| 0123456789\n| 界\n[x] a\\nb\n[error] a\n  | b\n"; actual.String() != expected {
		t.Errorf("the output is %q, expected %q", &actual, expected)
	}
}

func TestFormatNewOutputReturnsEachLineOnce(t *testing.T) {
	var shown []byte
	var texts []string
	for i, output := range []string{"\x1b[31ma\x1b[0m\r\nb", "\x1b[31ma\x1b[0m\r\nbc\n", "replaced\nend", "replaced\nend"} {
		terminal := &state.Terminal{OutputData: []byte(output)}
		if i == 3 {
			terminal.ExitStatus = new(acpv2.TerminalExitStatus)
		}
		var text string
		text, shown = acpconsole.FormatNewOutput(terminal, shown)
		texts = append(texts, text)
	}
	if actual, expected := fmt.Sprintf("%q", texts), `["a\n" "bc\n" "replaced\n" "end"]`; actual != expected {
		t.Errorf("the texts are %s, expected %s", actual, expected)
	}
}
