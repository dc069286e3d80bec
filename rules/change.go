package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/prose"
)

// weighed lowers a finding of the change pack to what its likelihood supports, and
// says what they rest on. A race counts in full.
func weighed(f lint.Finding, likelihood change.Likelihood) lint.Finding {
	f.Message = strings.TrimSpace(f.Message + " " + likelihood.Basis)
	f.Unsure, f.Note = likelihood.Certainty == change.Assumed, likelihood.Certainty == change.Possible
	return f
}

func lossFinding(loss change.Loss) lint.Finding {
	f := lint.Finding{Site: lint.Site{Node: loss.Node, Place: loss.Edit.Place}, App: loss.App, Toll: loss.Toll}
	f.Remedy, f.Deletion = orAccept(loss.Remedy, "deletion"), &loss.Remedy
	if loss.Data == "" {
		f.Message = fmt.Sprintf("Objects that cannot be rendered, and may hold data, can be deleted: %s.", loss.Edit.Text)
		return f
	}
	cause, steps := "The cause is that "+loss.Edit.Text, slices.Concat([]change.Step{loss.Edit}, loss.Chain, []change.Step{loss.End})
	if rest, ok := strings.CutPrefix(loss.Edit.Text, loss.Node.String()); ok && loss.Edit.Node == loss.Node {
		cause, steps = prose.Join("; ", "It"+rest, loss.Reason), nil
	}
	f.Message = fmt.Sprintf("%s is deleted with %s. %s.", loss.Node.ID, loss.Data, cause)
	also := otherCauses(loss)
	for _, other := range also {
		f.Message += fmt.Sprintf(" It also goes because %s.", other.Text)
	}
	if loss.Returns {
		f.Message += " It comes back empty."
	}
	f.Related = relatedSteps(slices.Concat(steps, also, loss.Takes[:min(len(loss.Takes), maxRelated)])...)
	return f
}

// otherCauses leaves out those that repeat a cause for another app that renders the same manifest.
func otherCauses(loss change.Loss) []change.Step {
	causes := []change.Step{loss.Edit}
	for _, other := range loss.Also {
		if !slices.ContainsFunc(causes, func(told change.Step) bool {
			a, b := told.Node, other.Node
			return told.Place == other.Place && a != nil && b != nil && a.App != b.App && a.ID == b.ID && a.Origin.Place == b.Origin.Place
		}) {
			causes = append(causes, other)
		}
	}
	return causes[1:]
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
