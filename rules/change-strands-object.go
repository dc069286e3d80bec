package rules

import (
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
)

var changeStrandsObject = lint.Rule{
	Name: "change-strands-object", Pack: lint.Change, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		for _, s := range p.Change.Strands {
			p.Report(weighed(strandFinding(s), s.Odds))
		}
	},
}

func strandFinding(s change.Strand) lint.Finding {
	lost := s.Lost.Node.ID
	harm, remedy := strandHarm(s)
	f := lint.Finding{Site: lint.At(s.Node, s.Path), Remedy: remedy}
	f.Message = fmt.Sprintf("%s stays, but this change deletes %s, %s.", s.Node.ID, lost, harm)
	if s.Hangs {
		f.Place = s.Edit.Place
		f.Message = fmt.Sprintf("This change deletes %s together with %s, %s.", s.Node.ID, lost, harm)
	}
	if s.Others > 0 {
		f.Message += fmt.Sprintf(" The same goes for %d more in its app.", s.Others)
	}
	steps := slices.Concat([]change.Step{s.Edit}, s.Chain)
	if s.Edit.Node != s.Lost.Node {
		steps = append(steps, s.Lost)
	}
	f.Related = relatedSteps(steps...)
	return f
}

// strandHarm returns a clause about what is lost, and a remedy.
func strandHarm(s change.Strand) (harm, remedy string) {
	const inOrder = "Use two commits. First remove the object, and wait until it is gone. Then remove "
	switch {
	case s.Hangs && s.Via == graph.ViaFinalizer:
		return "which its finalizer needs, so the deletion can hang", inOrder + "its controller."
	case s.Hangs:
		return "which a webhook needs to admit that, so the deletion can hang",
			"Use two commits. First remove the webhook's configuration, and let that deploy. Then remove the rest."
	}
	switch s.Via {
	case graph.ViaFinalizer:
		return "which its finalizer needs, so deleting it later will hang", inOrder + "its controller."
	case graph.ViaAPIService:
		return "which serves it, so API discovery fails and every deletion of a Namespace hangs",
			"Remove the APIService before its backend or with it."
	case graph.ViaWebhook:
		return "which answers its webhook, so the requests that it matches fail or go unchecked",
			"Remove the webhook before its backend or with it."
	case graph.ViaConversion:
		return "which converts its objects, so reading or deleting them can fail",
			"Remove the conversion webhook from the CRD first, and its backend in a later commit."
	case graph.ViaSubject:
		return "and so its subject; whoever creates that name again gets its access", "Remove the subject, or the binding, in the same change."
	case graph.ViaNamespace:
		return "which takes it along", "Keep the Namespace, or remove or move what is in it in the same change."
	default:
		return fmt.Sprintf("which its %s names, so its controller fails and retries for ever", s.Path),
			"Remove the object, or point it at a Namespace that stays, in the same change."
	}
}
