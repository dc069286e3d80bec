package rules

import (
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/deletion"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
)

var changeStrandsObject = lint.Rule{
	Name: "change-strands-object", Pack: lint.Change, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		for _, s := range p.Change.Strands {
			p.Report(weighed(strandFinding(s), s.Likelihood))
		}
		for _, r := range p.Change.Rekeys {
			p.Report(weighed(lint.Finding{
				Site: lint.At(r.Now.Node, r.Now.Path), Related: related([]*graph.Node{r.Now.Reader}, "It reads the value."),
				Message: fmt.Sprintf("%s gets a newly generated %s, in place of %s of %s, on which %s depends.", r.Now.Reader.ID, r.Now.Variable, r.Was.Name, r.Was.In, r.Was.Data()),
				Remedy:  "Keep the names of the Secret and its key, or give the new one the live value.",
				Toll:    change.Toll{Harm: change.Stranded, Count: 1},
			}, r.Likelihood))
		}
		for _, s := range p.Change.EmptyStarts {
			p.Report(weighed(emptyStartFinding(s), s.Likelihood))
		}
	},
}

func strandFinding(s change.Strand) lint.Finding {
	lost := s.End.Node.ID
	harm, remedy := strandHarm(s)
	f := lint.Finding{Site: lint.At(s.Node, s.Path), Remedy: remedy, Toll: change.Toll{Harm: change.Stranded, Count: 1 + len(s.Others)}}
	f.Message = fmt.Sprintf("%s is stranded, as this change deletes %s. %s", s.Node.ID, lost, harm)
	if s.Hangs {
		f.Place = s.Edit.Place
		f.Message = fmt.Sprintf("%s can hang, as this change deletes it together with %s. %s", s.Node.ID, lost, harm)
	}
	if s.Abandoned {
		f.Place = s.Edit.Place
		f.Message += " It leaves Git, but its deployer does not delete it."
		f.Remedy = "Delete it by hand with its backend, or first deploy a commit that lets its deployer delete it."
	}
	if len(s.Others) > 0 {
		f.Message += fmt.Sprintf(" The same goes for %d more in its app.", len(s.Others))
	}
	steps := slices.Concat([]change.Step{s.Edit}, s.Chain)
	if s.Edit.Node != s.End.Node {
		steps = append(steps, s.End)
	}
	f.Related = relatedSteps(steps...)
	if s.Via == deletion.ViaNeed {
		for _, other := range s.Others[:min(len(s.Others), maxRelated)] {
			at := lint.Site{Node: other, Place: f.Place}
			f.Related = append(f.Related, lint.Related{Site: at, Message: other.String() + " needs it too"})
		}
	}
	return f
}

// strandHarm returns a sentence on what follows, and one on what to do.
func strandHarm(s change.Strand) (harm, remedy string) {
	const inOrder = "Use two commits. First remove the object, and wait until it is gone. Then remove "
	switch {
	case s.Hangs && s.Via == deletion.ViaFinalizer:
		return "Its finalizer is never cleared if the controller stops first.", inOrder + "its controller."
	case s.Hangs && s.Via == deletion.ViaHook:
		return "Argo CD renders the app's folder to run that delete hook, and retries forever once the folder is gone.",
			"Use two commits. First remove the Application, or exclude it from its ApplicationSet, and wait until it is gone. Then remove its folder."
	case s.Hangs && s.Via == deletion.ViaNeed:
		if remedy = inOrder + s.End.Node.String() + "."; s.Protect != "" {
			remedy = fmt.Sprintf("On %s, %s, and let that deploy before this change. Or order the removals. %s", s.End.Node, s.Protect, remedy)
		}
		return "Without that, its deletion never ends, or skips its clean-up.", remedy
	case s.Hangs:
		return "A webhook that fails closed has to admit the deletion, and loses its backend.",
			"Use two commits. First remove the webhook's configuration, and let that deploy. Then remove the rest."
	}
	switch s.Via {
	case deletion.ViaFinalizer:
		return "Nothing will clear its finalizer, so deleting it later hangs.", inOrder + "its controller."
	case deletion.ViaAPIService:
		return "API discovery then fails, and every deletion of a Namespace hangs.",
			"Remove the APIService before its backend or with it."
	case deletion.ViaWebhook:
		return "The requests that its webhook matches then fail, or go unchecked.",
			"Remove the webhook before its backend or with it."
	case deletion.ViaConversion:
		return "Nothing converts its objects, so reading or deleting them can fail.",
			"Remove the conversion webhook from the CRD first, and its backend in a later commit."
	case deletion.ViaSubject:
		return "Whoever creates its subject again gets its access.", "Remove the subject, or the binding, in the same change."
	case deletion.ViaNeed:
		return fmt.Sprintf("Its %s needs that, so its controller can no longer reconcile it.", s.Path),
			fmt.Sprintf("Change its %s in the same change, or keep %s until the object is gone.", s.Path, s.End.Node)
	case deletion.ViaNamespace:
		return "It is deleted with its Namespace, although it stays in Git.", "Keep the Namespace, or remove or move what is in it in the same change."
	default:
		return fmt.Sprintf("Its %s names that, so its controller retries forever.", s.Path),
			"Remove the object, or point it at a Namespace that stays, in the same change."
	}
}
