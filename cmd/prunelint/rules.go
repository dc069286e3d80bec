package main

import (
	"errors"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/report"
	"github.com/prunelint/prunelint/internal/spell"
	"github.com/prunelint/prunelint/rules"
)

func rulesCommand() *cli.Command {
	return &cli.Command{
		Name:  "rules",
		Usage: "list the rules",
		Flags: outputFlags("text or json"),
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return errors.New("rules takes no argument; for one rule, run: prunelint explain RULE")
			}
			format, err := outputFormat(c, report.Text, report.JSON)
			if err != nil {
				return err
			}
			return emit(c, c.App.Writer, func(w io.Writer, _ report.Options) error { return report.WriteRules(w, format, rules.All()) })
		},
	}
}

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "print a rule's page",
		ArgsUsage: "RULE",
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 {
				return errors.New("explain takes one rule; to list them, run: prunelint rules")
			}
			for _, rule := range rules.All() {
				if string(rule.Name) == c.Args().First() {
					_, err := io.WriteString(c.App.Writer, rule.Page)
					return err
				}
			}
			return spell.Unknown("rule", c.Args().First(), lint.Names(rules.All()))
		},
	}
}
