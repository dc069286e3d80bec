package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/engine"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/report"
	"github.com/prunelint/prunelint/rules"
)

// terminalOf returns the colour and the width that a report may use on w.
func terminalOf(w io.Writer) report.Options {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return report.Options{}
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width == 0 {
		width = 80
	}
	return report.Options{Color: os.Getenv("NO_COLOR") == "", Width: width}
}

// outputFormat returns the chosen one of a command's formats, and refuses an
// --output that would replace an input.
func outputFormat(c *cli.Context, valid ...report.Format) (format report.Format, err error) {
	err = errors.Join(parseFlag(c, "format", oneOf("format", valid...), &format), protectInputs(c))
	return format, err
}

// emit calls write with the file that --output names, or else with fallback.
func emit(c *cli.Context, fallback io.Writer, write func(io.Writer, report.Options) error) error {
	name := c.String("output")
	if name == "" || name == "-" {
		return write(fallback, terminalOf(fallback))
	}
	var text bytes.Buffer
	if err := write(&text, report.Options{}); err != nil {
		return err
	}
	if err := os.WriteFile(name, text.Bytes(), 0o666); err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	return nil
}

// reporter gathers the findings of a command, writes them and gives its status.
type reporter struct {
	c      *cli.Context
	format report.Format
	failOn lint.Severity
	// to is where the report goes without --output.
	to io.Writer
	// dryRun says that what the report calls fixed was not written.
	dryRun bool
	all    report.Report
}

// newReporter checks its flags before any work is done.
func newReporter(c *cli.Context) (*reporter, error) {
	format, err := outputFormat(c, report.Formats...)
	r := &reporter{c: c, format: format, to: c.App.Writer}
	return r, errors.Join(err, parseFlag(c, "fail-on", config.ParseFailOn, &r.failOn), checkOutput(c.String("output")))
}

// checkOutput keeps fix from editing files when its report has nowhere to go.
func checkOutput(name string) error {
	if _, err := os.Stat(filepath.Dir(name)); err != nil {
		return fmt.Errorf("--output: %w; create the folder first", err)
	}
	return nil
}

func (r *reporter) showsNotes() bool { return r.c.Bool("notes") || r.failOn == lint.Note }

// prepare has an engine work out what the format shows, and no more.
func (r *reporter) prepare(e *engine.Engine) {
	e.Replacements, e.CountsNotes = r.format == report.SARIF, r.format == report.Text && !r.showsNotes()
}

// add takes over the report of one workspace.
func (r *reporter) add(w *workspace, one *report.Report) {
	one.RenameFiles(func(file string) string { return w.pathIn(r.format, file) })
	r.all.Merge(one)
}

// finish writes the report, and returns errFindings if the command fails.
func (r *reporter) finish() error {
	fails := func(f report.Finding) bool { return f.Severity >= r.failOn }
	status := failOnGaps(r.c, r.all.Gaps)
	if slices.ContainsFunc(r.all.Findings, fails) || r.dryRun && slices.ContainsFunc(r.all.Fixed, fails) {
		status = errFindings
	}
	return cmp.Or(emit(r.c, r.to, func(w io.Writer, t report.Options) error {
		return report.Write(w, r.format, &r.all, report.Options{
			Notes: r.showsNotes(), DryRun: r.dryRun, Fails: status != nil,
			Color: t.Color, Width: t.Width, Rules: rules.All(), Version: version,
		})
	}), status)
}

func failOnGaps(c *cli.Context, gaps []report.Gap) error {
	if c.Bool("fail-on-gaps") && len(gaps) > 0 {
		return errFindings
	}
	return nil
}
