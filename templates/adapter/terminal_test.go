package adapter

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzRenderPlainText(f *testing.F) {
	f.Add("é\x1b[1m```\r\n`\x00``", uint(1))
	f.Add("10%\r100%\x1b]0;title\a\n🙂\x1b(B", uint(20))
	f.Fuzz(func(t *testing.T, output string, splitIndex uint) {
		isControl := func(c rune) bool { return c != '\n' && c != '\t' && unicode.In(c, unicode.Cc, unicode.Bidi_Control) }
		text := renderPlainText([]byte(output), true)
		if !utf8.ValidString(text) || strings.ContainsFunc(text, isControl) {
			t.Errorf("rendered text %q has invalid UTF-8 or control characters", text)
		}
		if utf8.ValidString(output) && !strings.ContainsFunc(output, isControl) && text != output {
			t.Errorf("plain output is rendered as %q", text)
		}
		block := formatCodeBlock("console", text)
		if fence := block[strings.LastIndexByte(block, '\n')+1:]; strings.Trim(fence, "`") != "" || strings.Count(block, fence) != 2 {
			t.Errorf("the code fence of %q is closed early", block)
		}
		outputPrefix := output[:splitIndex%uint(len(output)+1)]
		if partialText := renderPlainText([]byte(outputPrefix), false); !strings.ContainsRune(output, utf8.RuneError) && strings.ContainsRune(partialText, utf8.RuneError) {
			t.Errorf("rendered text %q has an incomplete UTF-8 sequence", partialText)
		}
		if coloredText := "\x1b[31m" + strings.ReplaceAll(text, "\n", "\x1b[0m\r\n"); renderPlainText([]byte(coloredText), true) != text {
			t.Errorf("color sequences change the rendered text %q", text)
		}
	})
}
