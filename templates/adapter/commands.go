package adapter

import (
	"slices"
	"strings"
	"unicode"

	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// dropInvalidCommands removes the commands whose name contains white space or repeats
// an earlier one, which v2 forbids. A user can still type them in a prompt.
func (t *v1AgentTranslator) dropInvalidCommands(commands []acpv2.AvailableCommand) []acpv2.AvailableCommand {
	seenNames := make(map[string]bool, len(commands))
	return slices.DeleteFunc(commands, func(command acpv2.AvailableCommand) bool {
		namedCommand, ok := command.(*acpv2.AvailableCommandCommand)
		if !ok {
			return false
		}
		isInvalid := seenNames[namedCommand.Name] || strings.ContainsFunc(namedCommand.Name, unicode.IsSpace)
		if seenNames[namedCommand.Name] = true; isInvalid {
			t.converter.Lose(convert.LossInvalidValue, "AvailableCommand.name")
		}
		return isInvalid
	})
}
