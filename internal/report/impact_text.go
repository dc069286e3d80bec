package report

import (
	"cmp"
	"io"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deletion"
	"github.com/prunelint/prunelint/internal/prose"
)

var outcomeStyles = map[deletion.Outcome]style{"deleted": red, "stuck": yellow, "unknown": yellow, "left": yellow, "kept": green}

func writeImpactText(w io.Writer, impact *Impact, opts Options) error {
	p := newPrinter(w, opts)
	p.fullSwitch = "--format json"
	var lost, atRisk []Effect
	for _, e := range impact.Effects {
		switch {
		case e.Data == "":
		case e.Outcome == deletion.Deleted:
			lost = append(lost, e)
		default:
			atRisk = append(atRisk, e)
		}
	}
	atRisk = slices.Concat(atRisk, impact.Delayed)
	p.losses("Data lost", lost)
	p.losses("Data at risk, behind a hang or a gap", atRisk)
	roots := impact.tree()
	for _, root := range roots {
		p.branch(root, "", "", 0)
	}
	if len(roots) > 0 {
		p.line()
	}
	p.gaps(impact.Gaps)
	p.sentence("", impact.closing(len(lost)+len(atRisk) > 0), 0)
	return p.flush()
}

func (p *printer) losses(heading string, effects []Effect) {
	if len(effects) == 0 {
		return
	}
	p.line(p.paint(red, heading), " (", count(len(effects), "object"), "):")
	for _, e := range effects {
		p.sentence("  "+p.paint(bold, e.Object.String())+": ", e.Data, 4)
	}
	p.line()
}

// maxDepth is the depth at which a tree stops moving to the right.
const maxDepth = 24

// branch prints b after the prefix own, and its children after the prefix below.
func (p *printer) branch(b *branch, own, below string, depth int) {
	head := p.paint(dim, own) + p.paint(outcomeStyles[b.Outcome], string(b.Outcome)) + " " + p.paint(bold, b.title())
	if b.Data != "" {
		head += " " + p.paint(red, "[data]")
	}
	p.line(head, ": ", Plain(b.Reason))
	for i, child := range b.children {
		fork, stem := treeLines(i == len(b.children)-1)
		if depth >= maxDepth {
			stem = ""
		}
		p.branch(child, below+fork, below+stem, depth+1)
	}
}

func (impact *Impact) closing(losesData bool) string {
	counts, races := map[deletion.Outcome]int{}, 0
	for _, e := range impact.Effects {
		counts[e.Outcome]++
		if e.Race {
			races++
		}
	}
	parts := collect.Map(outcomes, func(outcome deletion.Outcome) string { return stateIfAny(counts[outcome], string(outcome)) })
	sentences := []string{cmp.Or(prose.Join(", ", parts...), "No known object is affected") + "."}
	if races > 0 {
		sentences = append(sentences, "Timing decides "+count(races, "outcome")+".")
	}
	switch {
	case impact.Incomplete && losesData:
		sentences = append(sentences, "More may be lost than the input shows.")
	case impact.Incomplete:
		sentences = append(sentences, "Whether data is lost is not known, as more may go than the input shows.")
	case !losesData:
		sentences = append(sentences, "The input shows no loss of data.")
	}
	return join(sentences...)
}
