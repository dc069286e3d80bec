package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/lint"
)

var (
	commandMessage  = strings.NewReplacer("%", "%25", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// writeGitHub writes workflow commands. GitHub shows only the first ten
// annotations of each level; the rest stay in the log.
func writeGitHub(w io.Writer, r *Report, opts Options) error {
	opts.Color, opts.Width = false, 0
	p := newPrinter(w, opts)
	var notes []*Finding
	for _, f := range worstFirst(r.shown(opts)) {
		if f.Severity == lint.Note {
			notes = append(notes, f)
			continue
		}
		p.annotation(f.Severity.String(), string(f.Rule), f.Location, f.annotationLines()...)
	}
	for _, gap := range r.unchecked() {
		p.annotation("notice", "not checked", gap.Location, gap.Reason)
	}
	for _, notice := range r.Change.notices() {
		p.annotation("notice", "comparison", Location{}, notice)
	}
	for _, f := range notes {
		p.annotation("notice", string(f.Rule), f.Location, f.annotationLines()...)
	}
	p.fixed(r.Fixed)
	if r.Change != nil {
		p.verdict(r)
		p.lists(r.Change)
	}
	p.closing(r)
	return p.flush()
}

func (f *Finding) annotationLines() []string {
	lines := []string{join(f.headline(), f.advice())}
	if label, names := f.clusters(); names != "" {
		lines = append(lines, label+": "+names)
	}
	for _, related := range f.Related[:min(len(f.Related), listed)] {
		lines = append(lines, "see: "+related.placed())
	}
	if label, text := f.fixStatus(); text != "" {
		lines = append(lines, label+": "+text)
	}
	return lines
}

func (p *printer) annotation(level, title string, at Location, lines ...string) {
	var properties string
	if at.File != "" {
		// The log shows an annotation's message and none of its properties.
		lines = append(lines, "at "+at.String())
		properties = fmt.Sprintf("file=%s,line=%d,endLine=%d,", commandProperty.Replace(Plain(at.File)), at.Line, at.EndLine)
		if at.Line == at.EndLine { // GitHub takes columns on one line only
			properties += fmt.Sprintf("col=%d,endColumn=%d,", at.Column, at.EndColumn)
		}
	}
	lines = collect.Map(lines, PlainLine)
	fmt.Fprintf(p.w, "::%s %stitle=%s::%s\n", level, properties,
		commandProperty.Replace("prunelint: "+Plain(title)), commandMessage.Replace(strings.Join(lines, "\n")))
}
