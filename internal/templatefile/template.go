// Package templatefile finds the actions and the YAML structure in the text of a
// Helm template, without rendering it.
package templatefile

import (
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// Template is the text of a template, scanned once for any number of look-ups.
// It is not safe for concurrent use.
type Template struct {
	// Masked is Text with each action covered by Printed or Silent.
	Text, Masked string
	Actions      Actions
	lines        *yamlfile.Lines
	// outlines are by the line at which their document starts.
	outlines map[int]*Outline
}

// maxBranchDepth keeps the work on each line small. The rest of a template that
// nests deeper is taken for plain text.
const maxBranchDepth = 100

// Scan takes any text, even one that Helm cannot parse.
func Scan(text string) *Template {
	t := &Template{Text: text, lines: yamlfile.NewLines(text), outlines: map[int]*Outline{}}
	t.Actions, _ = ScanActions(t.Text)
	if i := slices.IndexFunc(t.Actions, func(a Action) bool { return a.After.depth() > maxBranchDepth }); i >= 0 {
		t.Actions = t.Actions[:i]
	}
	t.Masked = t.Actions.mask(t.Text)
	return t
}

// Locate returns the line that writes a path of the document that starts at
// startLine. If an action prints the field, exact is false, and the span is the
// nearest key above it, or else the document's first line.
func (t *Template) Locate(startLine int, path object.Path) (span yamlfile.Span, exact bool) {
	o := t.Outline(startLine)
	r, rest := o.Deepest(o.Root, path)
	if r == o.Root && len(o.Rows) > 0 {
		r = o.Rows[0]
	}
	written, _, _ := strings.Cut(t.Text[r.Start:r.ValueEnd], "\n")
	return t.lines.Span(r.Start, r.Start+len(strings.TrimRight(written, Blanks))), rest == ""
}
