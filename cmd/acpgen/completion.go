package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"
)

// These scripts get the candidates from acpgen, and delegate path completion to the shell.
var completionScripts = map[string]string{
	"bash": `_acpgen() {
  local word=${COMP_WORDS[COMP_CWORD]} args=("${COMP_WORDS[@]:1:COMP_CWORD-1}")
  [[ " ${args[*]} " == *" -- "* ]] && return
  if [[ $word == -* ]]; then args+=(-); elif [[ ${COMP_WORDS[COMP_CWORD-1]} == -* ]]; then return; fi
  COMPREPLY=($(compgen -W "$(acpgen "${args[@]}" --generate-bash-completion 2>/dev/null)" -- "$word"))
}
complete -o default -F _acpgen acpgen
`,
	"zsh": `#compdef acpgen
_acpgen() {
  local -a args=("${(@)words[2,CURRENT-1]}") found
  (( ${args[(Ie)--]} )) && { _files; return }
  if [[ $PREFIX == -* ]]; then args+=(-); elif [[ $words[CURRENT-1] == -* ]]; then _files; return; fi
  found=(${(f)"$(acpgen "${args[@]}" --generate-bash-completion 2>/dev/null)"})
  _describe acpgen found || _files
}
compdef _acpgen acpgen
`,
}

func newCompletionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes acpgen in a shell",
		ArgsUsage: "bash|zsh|fish",
		Description: `Examples:
  source <(acpgen completion bash)
  source <(acpgen completion zsh)
  acpgen completion fish | source`,
		BashComplete: func(c *cli.Context) { fmt.Fprintln(c.App.Writer, "bash\nzsh\nfish") },
		Action:       printCompletionScript,
	}
}

func printCompletionScript(c *cli.Context) (err error) {
	script := completionScripts[c.Args().First()]
	if c.Args().First() == "fish" {
		if script, err = c.App.ToFishCompletion(); err != nil {
			return err
		}
		script += "complete -c acpgen -n '__fish_seen_subcommand_from completion' -f -a 'bash zsh fish'\n"
	}
	if script == "" || c.NArg() != 1 {
		return errors.New("expected one shell name: bash, zsh or fish")
	}
	_, err = fmt.Fprint(c.App.Writer, script)
	return err
}
