package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
)

// weighed lowers a finding of the change pack to what its likelihood supports, and
// says what they rest on. A race counts in full.
func weighed(f lint.Finding, likelihood change.Likelihood) lint.Finding {
	f.Message = strings.TrimSpace(f.Message + " " + likelihood.Basis)
	f.Unsure, f.Note = likelihood.Certainty == change.Assumed, likelihood.Certainty == change.Possible
	return f
}

// causeOf says why n is deleted, in a sentence that lacks its full stop. If the
// edit is not of n itself, it also returns the steps from there to end.
func causeOf(n *graph.Node, cause change.Cause, end change.Step) (string, []change.Step) {
	if rest, ok := strings.CutPrefix(cause.Edit.Text, n.String()); ok && cause.Edit.Node == n {
		return "It" + rest, nil
	}
	return "The cause is that " + cause.Edit.Text, slices.Concat([]change.Step{cause.Edit}, cause.Chain, []change.Step{end})
}

// orAccept ends advice with the way to accept what happens, such as "deletion".
func orAccept(r change.Remedy, what string) string {
	return fmt.Sprintf("%s If the %s is meant, accept it with --allow %s, or with that selector in a %s commit trailer.",
		r.Advice(), what, r.Selector, change.AllowTrailer)
}

// relatedSteps returns the places of a chain of causes.
func relatedSteps(steps ...change.Step) []lint.Related {
	return collect.Map(steps, func(step change.Step) lint.Related {
		return lint.Related{Site: lint.Site{Node: step.Node, Place: step.Place}, Message: step.Text}
	})
}
