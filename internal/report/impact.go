package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deletion"
)

// Mermaid is the format that draws an Impact as a flowchart.
const Mermaid Format = "mermaid"

// Impact is what one deletion does.
type Impact struct {
	// Effects are in order of cause.
	Effects []Effect
	// Delayed is the data that is not reached until a hang is cleared.
	Delayed []Effect
	// Gaps are those that may hide part of the deletion.
	Gaps []Gap
	// Incomplete is set when more may go than the effects show.
	Incomplete bool
}

// outcomes are in the order in which they are counted.
var outcomes = []deletion.Outcome{deletion.Deleted, deletion.Stuck, deletion.Unknown, deletion.Left, deletion.Kept}

// Effect is what becomes of one object.
type Effect struct {
	Object  Object           `json:"object"`
	Outcome deletion.Outcome `json:"outcome"`
	Reason  string           `json:"reason"`
	// Cause is the object whose effect leads to this one, and Parent that effect's index or -1.
	Cause  Object `json:"cause,omitzero"`
	Parent int    `json:"-"`
	// Data names the data that goes with the object.
	Data string `json:"data,omitempty"`
	// Race is set when timing decides, and Outcome is the worse result.
	Race bool `json:"race,omitempty"`
	// Incomplete is set when more may go with the object than the input shows.
	Incomplete bool `json:"-"`
}

// WriteImpact writes an impact as Text, JSON or Mermaid.
func WriteImpact(w io.Writer, format Format, impact *Impact, opts Options) error {
	switch format {
	case JSON:
		return writeImpactJSON(w, impact)
	case Mermaid:
		return writeImpactMermaid(w, impact)
	default:
		return writeImpactText(w, impact, opts)
	}
}

func writeImpactJSON(w io.Writer, impact *Impact) error {
	out := startDocument(w, "effects", impact.Effects, itself)
	out.field("gaps", notNull(impact.Gaps))
	if impact.Incomplete {
		out.field("incomplete", true)
	}
	return out.endDocument()
}

// branch is an effect in the tree of causes.
type branch struct {
	*Effect
	// like is how many more leaves of the same kind and fate it stands for.
	like     int
	children []*branch
	// urgency is that of the most urgent effect at or below it.
	urgency int
}

func (b *branch) title() string {
	if b.like > 0 {
		return fmt.Sprintf("%s and %d more of its kind", b.Object, b.like)
	}
	return b.Object.String()
}

func (e *Effect) urgency() int {
	if e.Data != "" {
		return 3
	}
	if e.Incomplete && e.Outcome == deletion.Deleted {
		return 1
	}
	return map[deletion.Outcome]int{deletion.Stuck: 2, deletion.Unknown: 1, deletion.Left: 1}[e.Outcome]
}

// tree returns the roots of the tree of causes. Branches that lead to data come
// first, then hangs, then leftovers and unknowns.
func (impact *Impact) tree() []*branch {
	branches := make([]branch, len(impact.Effects))
	var top branch
	for i := range slices.Backward(impact.Effects) {
		b, parent := &branches[i], &top
		b.Effect = &impact.Effects[i]
		b.urgency = max(b.urgency, b.Effect.urgency())
		b.arrange()
		if b.Parent >= 0 {
			parent = &branches[b.Parent]
		}
		parent.children, parent.urgency = append(parent.children, b), max(parent.urgency, b.urgency)
	}
	top.arrange()
	return top.children
}

// arrange orders children that were added last first, and folds long runs of
// dull ones that are alike.
func (b *branch) arrange() {
	slices.Reverse(b.children)
	slices.SortStableFunc(b.children, func(x, y *branch) int { return cmp.Compare(y.urgency, x.urgency) })
	type likeness struct {
		alone        *branch
		kind, reason string
	}
	groups := collect.GroupBy(b.children, func(child *branch) likeness {
		if child.urgency > 0 || len(child.children) > 0 {
			return likeness{alone: child}
		}
		return likeness{nil, child.Object.Kind, child.Reason}
	})
	b.children = nil
	for _, group := range groups {
		if len(group) > listed {
			group[0].like, group = len(group)-1, group[:1]
		}
		b.children = append(b.children, group...)
	}
}
