package manual

import (
	"flag"
	"regexp"
	"strings"
	"testing"
)

var runsSlowCommands = flag.Bool("all", false, "also run the commands that build or download")

var (
	isSlow = regexp.MustCompile(`(^|[ (])go |npm:|^\.ci/`).MatchString
	// runsInClone matches the commands of the manual that run in a clone of acpgen.
	runsInClone = regexp.MustCompile(`^go \w+ .*\./(cmd/|emit/|internal/|templates/|\.\.\.)|^\.ci/`).MatchString
	isServer    = regexp.MustCompile(` --(listen|serve)\b`).MatchString
	// isAgent matches the commands that an editor runs.
	isAgent = regexp.MustCompile(`^acpbridge | -- my-agent( |$)`).MatchString
)

func TestCommandsSucceed(t *testing.T) {
	t.Parallel()
	for _, p := range loadPages(t) {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			for i, b := range p.blocks {
				if b.language != "sh" {
					continue
				}
				commands := b.listCommands()
				for j, command := range commands {
					switch {
					case findExemption(command) != "":
					case isSlow(command) && !*runsSlowCommands:
						t.Skipf("%s: from %q on, the page needs -all", b.position, command)
					case j == len(commands)-1 && i+1 < len(p.blocks) && p.blocks[i+1].language == "console":
						s.replaySession(command, p.blocks[i+1].text)
					case strings.Contains(command, modulePath) && strings.HasSuffix(command, "@latest"):
						s.environment = s.publishRelease()
						s.runCommand(command, "")
					case isServer(command):
						s.startServer(command)
					case isAgent(command):
						s.promptAgent(command)
					default:
						s.runCommand(command, "")
					}
				}
			}
		})
	}
}

// replaySession sends the input lines of session to command, and expects session as the output.
func (s *sandbox) replaySession(command, session string) {
	s.t.Helper()
	var input strings.Builder
	for line := range strings.Lines(session) {
		if inputLine, ok := strings.CutPrefix(line, "> "); ok {
			input.WriteString(inputLine)
		}
	}
	if actual := strings.ReplaceAll(s.runCommand(command, input.String()), s.dir, "/home/you"); actual != session {
		s.t.Errorf("%s printed:\n%s", command, actual)
	}
}
