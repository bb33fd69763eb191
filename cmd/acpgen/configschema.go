package main

import (
	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/schemas"
)

func newConfigSchemaCommand() *cli.Command {
	return &cli.Command{
		Name:  "config-schema",
		Usage: "print the JSON Schema of acpgen.yaml, for editors",
		Description: `Example:
  acpgen config-schema > acpgen.schema.json

Then begin acpgen.yaml with:
  # yaml-language-server: $schema=acpgen.schema.json`,
		Before: rejectArguments,
		Action: func(c *cli.Context) error {
			_, err := c.App.Writer.Write(schemas.Config)
			return err
		},
	}
}
