package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/report"
	"github.com/prunelint/prunelint/internal/selector"
)

// allowVariable accepts deletions in a commit hook, which has no flags to give
// and no commit message to read.
const allowVariable = "PRUNELINT_ALLOW"

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "report what a change deletes or breaks, and the findings that it adds",
		ArgsUsage: "[BASE]",
		Description: "Compares the work tree with BASE, by default the default branch. If BASE has moved on, the merge of the two is checked.\n" +
			"A deletion is accepted by --allow, by $" + allowVariable + ", or by a commit trailer \"" + change.AllowTrailer + ": SELECTOR\".",
		Flags: append(findingFlags(),
			&cli.StringSliceFlag{Name: "allow", Usage: "accept the deletion of `SELECTOR`, such as pvc/shop/orders, and of all that goes with it"},
			&cli.BoolFlag{Name: "staged", DisableDefaultText: true, Usage: "compare what is about to be committed; BASE is then HEAD by default"},
			&cli.BoolFlag{Name: "no-merge", DisableDefaultText: true, Usage: "the change replaces BASE, as a force push does, and is not merged with it"},
			&cli.BoolFlag{Name: "no-trailers", DisableDefaultText: true, Usage: "disregard " + change.AllowTrailer + " trailers"},
		),
		Action: runDiff,
	}
}

func runDiff(c *cli.Context) error {
	out, err := newReporter(c)
	if err != nil {
		return err
	}
	if c.NArg() > 1 {
		return fmt.Errorf("diff takes one base and no paths, but got %q too; it reads the repository of the current folder", c.Args().Get(1))
	}
	d := &differ{c: c}
	err = errors.Join(d.allow("--allow", c.StringSlice("allow")...), d.allow(allowVariable, os.Getenv(allowVariable)))
	if err != nil {
		return err
	}
	err = d.inBaseWorkspace(func(w *workspace) error {
		d.workspace = w
		out.prepare(w.engine)
		r, err := d.diff()
		if err = errors.Join(err, d.close()); err == nil {
			out.add(w, r)
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, warning := range d.warnings {
		fmt.Fprintln(c.App.ErrWriter, "prunelint:", report.Plain(warning.Error()))
	}
	if err = out.finish(); errors.Is(err, errFindings) && c.Bool("staged") && slices.ContainsFunc(out.all.Findings, isLoss) {
		fmt.Fprintf(c.App.ErrWriter, "prunelint: to accept a deletion in a commit hook, run: %s=SELECTOR git commit --trailer '%s: SELECTOR'\n",
			allowVariable, change.AllowTrailer)
	}
	return err
}

// isLoss reports whether --allow can accept a finding.
func isLoss(f report.Finding) bool { return f.Deletion != nil }

// allow adds the selectors in lists, which commas or spaces separate.
func (d *differ) allow(from string, lists ...string) error {
	for _, text := range lint.SplitNames[string](lists...) {
		s, err := selector.Parse(text)
		if err != nil {
			return fmt.Errorf("%s: %w", from, err)
		}
		d.options.Allow = append(d.options.Allow, s)
	}
	return nil
}
