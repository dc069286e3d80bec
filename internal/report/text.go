package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/prose"
)

func writeText(w io.Writer, r *Report, opts Options) error {
	p := newPrinter(w, opts)
	if r.Change != nil {
		p.plan(r)
	} else {
		p.fixed(r.Fixed)
		for _, entry := range fold(r.shown(opts)) {
			p.item(findingItem(entry, entry[0].listsAll()))
		}
	}
	p.gaps(r.listedGaps(opts))
	p.byRule(r.byRule())
	p.closing(r)
	return p.flush()
}

// item starts as compilers' messages do, so that editors can jump to it.
func (p *printer) item(it item) {
	f, margin := it.first, "  "
	head := p.place(f.Location.String()) + p.paint(severityStyles[f.Severity], f.Severity.String()) + ": "
	p.sentence(head, it.headline+" ["+it.rules+"]", len(margin))
	if f.Deletion == nil {
		margin = p.excerpt(f)
	}
	for _, victim := range it.victims {
		p.sentence(margin+"- ", victim, len(margin)+2)
	}
	for _, d := range it.details {
		p.detail(margin, d)
	}
	if len(it.folded) > 0 {
		p.labelled(margin, f.moreOf(it.folded), "")
		indent := margin + "    "
		p.list(it.all, len(it.folded), indent, func(i int) {
			p.sentence(indent+p.paint(dim, it.folded[i].spot()+": "), it.folded[i].beside(f), len(indent)+2)
		})
	}
	p.line()
}

// excerpt prints the finding's line if it may be shown, and returns the margin that lines up with it.
func (p *printer) excerpt(f *Finding) (margin string) {
	number := fmt.Sprintf("%4d ", f.Location.Line)
	margin = strings.Repeat(" ", len(number))
	if strings.TrimSpace(f.Location.Excerpt) != "" {
		text, marks := f.Location.excerpt()
		p.line(p.paint(dim, number+"| "), text)
		p.line(p.paint(dim, margin+"| "), p.paint(severityStyles[f.Severity], marks))
	}
	return margin
}

func (p *printer) detail(margin string, d detail) {
	inset := margin + "  "
	if d.text != "" || len(d.steps) > 0 {
		p.labelled(margin, d.label, d.text)
	}
	p.list(false, len(d.places), inset, func(i int) { p.labelled(margin, d.label, d.places[i].placed()) })
	for _, step := range d.steps {
		head := inset + step.number
		if p.sentence(head, step.text, len(head)); step.paste != "" {
			p.line(strings.Repeat(" ", len(head)+2), p.paint(cyan, step.paste))
		}
	}
	for _, paste := range d.pastes {
		p.line(inset, p.paint(cyan, paste))
	}
}

func (p *printer) labelled(margin, label, text string) {
	head := margin + p.paint(dim, "= ") + p.paint(bold, label) + ":"
	if text != "" {
		head += " "
	}
	p.sentence(head, text, len(margin)+2)
}

// byRule prints a table of counts, unless there are none.
func (p *printer) byRule(groups [][]*Finding) {
	if len(groups) == 0 {
		return
	}
	p.line(p.paint(bold, "By rule"), ":")
	for _, group := range groups {
		severity := group[0].Severity
		p.line(fmt.Sprintf("%6d  ", len(group)), p.paint(severityStyles[severity], fmt.Sprintf("%-9s", severity)), string(group[0].Rule))
	}
	p.line()
}

// fixed prints one line for each rule that was fixed in each file.
func (p *printer) fixed(fixed []Finding) {
	if len(fixed) == 0 {
		return
	}
	p.line(p.paint(green, p.opts.fixed()), ":")
	for _, group := range groupFixed(fixed) {
		p.sentence("  "+p.place(group[0].Location.File), fixedText(group), 4)
	}
	p.line()
}

func groupFixed(fixed []Finding) [][]Finding {
	type key struct {
		foldKey
		title string
	}
	return collect.GroupBy(fixed, func(f Finding) key { return key{f.foldKey(), f.fixTitle()} })
}

func (f *Finding) fixTitle() string {
	if f.Fix == nil {
		return ""
	}
	return f.Fix.Title
}

func fixedText(group []Finding) string {
	objects := collect.Map(group, func(f Finding) string { return f.Object.String() })
	return fmt.Sprintf("%s [%s]", prose.Join(": ", some(slices.Compact(objects), 2), group[0].fixTitle()), group[0].Rule)
}

func (p *printer) closing(r *Report) {
	for _, line := range r.closing(p.opts) {
		p.sentence("", line, 2)
	}
}
