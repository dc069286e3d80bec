package rules

import (
	"strings"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/lint"
)

// weighed lowers a finding of the change pack to what its odds support, and
// says what they rest on. A race counts in full.
func weighed(f lint.Finding, odds change.Odds) lint.Finding {
	f.Message = strings.TrimSpace(f.Message + " " + odds.Basis)
	f.Unsure, f.Note = odds.Certainty == change.Assumed, odds.Certainty == change.Possible
	return f
}

// relatedSteps returns the places of a chain of causes.
func relatedSteps(steps ...change.Step) []lint.Related {
	list := make([]lint.Related, len(steps))
	for i, step := range steps {
		list[i] = lint.Related{Site: lint.Site{Node: step.Node, Place: step.Place}, Message: step.Text}
	}
	return list
}
