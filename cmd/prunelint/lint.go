package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/prunelint/prunelint/internal/report"
)

func lintCommand() *cli.Command {
	return &cli.Command{
		Name:      "lint",
		Usage:     "report what will be deleted, left behind or stuck",
		ArgsUsage: "[PATH... | -]",
		Description: "Paths choose what is reported. The rest of their repository is still read, for context.\n" +
			"A fix on offer has passed every check but the fresh render with which fix proves it.",
		Flags: append(findingFlags(),
			&cli.BoolFlag{Name: "add-ignores", DisableDefaultText: true, Usage: "add an ignore to the config for each warning and error"},
		),
		Action: runLint,
	}
}

func runLint(c *cli.Context) error {
	out, err := newReporter(c)
	if err != nil {
		return err
	}
	var added []string
	err = inWorkspaces(c, c.Args().Slice(), func(w *workspace) (err error) {
		out.prepare(w.engine)
		var r *report.Report
		var did string
		if c.Bool("add-ignores") {
			r, did, err = w.addIgnores(c)
		} else {
			r, err = w.engine.Lint(c.Context, w.input)
		}
		if did != "" {
			added = append(added, did)
		}
		if err != nil {
			return err
		}
		out.add(w, r)
		return w.requireManifests(r)
	})
	for _, said := range added {
		fmt.Fprintln(c.App.ErrWriter, "prunelint:", report.Plain(said))
	}
	if err != nil {
		return err
	}
	if err = out.finish(); errors.Is(err, errFindings) && c.Bool("add-ignores") {
		return nil
	}
	return err
}
