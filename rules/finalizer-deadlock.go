package rules

import (
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deletion"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
)

var finalizerDeadlock = lint.Rule{
	Name: "finalizer-deadlock", Pack: lint.Teardown, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		for _, d := range deadlocks(p.Graph, deletion.ViaFinalizer) {
			finalizer := "Its finalizer " + d.Name
			if d.Path == "" {
				finalizer = "The finalizer " + d.Name + ", which it gets at run time,"
			}
			removed := d.Lost.String()
			if d.Lost == d.On {
				removed = "that controller"
			}
			p.Report(lint.Finding{
				Site: lint.At(d.Victim, d.Path),
				Message: fmt.Sprintf("%s %s when app %s is deleted. %s needs %s, and the same teardown removes %s %s.",
					d.Victim.ID, d.pick("hangs", "can hang"), d.App.Name, finalizer, d.On.ID, removed, d.pick("first", "without waiting")),
				Remedy:  deadlockRemedy(d),
				Note:    d.Unlikely,
				Related: []lint.Related{{Site: lint.At(d.Lost, ""), Message: d.Lost.String() + " goes in the same teardown"}},
			})
		}
		for _, all := range collect.GroupBy(deadlocks(p.Graph, deletion.ViaNeed), func(d deadlock) *graph.Node { return d.Lost }) {
			p.Report(neededFinding(p.Graph, all))
		}
	},
}

// neededFinding is the finding on an object that goes too soon for all that need it.
func neededFinding(g *graph.Graph, all []deadlock) lint.Finding {
	d := all[max(slices.IndexFunc(all, func(d deadlock) bool { return !d.Unlikely }), 0)]
	victims := collect.Map(all, func(d deadlock) *graph.Node { return d.Victim })
	f := lint.Finding{Site: lint.At(d.Lost, ""), Remedy: "Move it to another app, and delete that last."}
	if d.Lost.GroupKind == kinds.ServiceAccount {
		f.Remedy = "Move it, with its bindings and its Namespace, to another app, and delete that last."
	}
	// A kept account or binding would leave its rights behind, and no marker stops a cascade.
	if x, ok := expose(g, d.Lost, &deletion.Contents{}); ok && kinds.Custom(x.GroupKind) && x.keeping.Edits != nil {
		marking := x.finding("")
		f.Remedy, f.NoFix = marking.Remedy+" Or move it to another app, and delete that last.", marking.NoFix
		if d.Container != nil {
			f.NoFix = "it also goes with " + d.Container.String()
			f.Remedy = "First keep " + d.Container.String() + ". " + f.Remedy
		} else {
			f.Fix = marking.Fix
		}
	}
	// What waits for the definition of its own app never goes.
	if d.Protect != "" && !slices.Contains(victims, d.Lost.App.Definition) {
		f.Remedy = sentence(d.Protect) + " Or keep the object. " + f.Remedy
	}
	f.Message = fmt.Sprintf("%s %s %s when app %s is deleted. That deletion needs it, and then never ends, or skips its clean-up.",
		d.Lost.ID, d.pick("goes before", "can go before"), sampled(victims), d.App.Name)
	if d.Kept {
		f.Message = fmt.Sprintf("%s goes when app %s is deleted, and %s stays. Deleting that later needs it, and never ends, or skips its clean-up.",
			d.Lost.ID, d.App.Name, d.Victim.ID)
	}
	// A Kustomization never waits for its account, and what it leaves is likely to go with their Namespace.
	swept := d.Lost.GroupKind == kinds.ServiceAccount && d.Victim.GroupKind == kinds.Kustomization && d.Container != nil
	f.Note, f.Related = d.Unlikely || swept, related(victims, "Its deletion needs "+d.Lost.String()+".")
	return f
}

func deadlockRemedy(d deadlock) string {
	if d.Victim.App != d.App {
		return "Delete it before the app, or keep what takes it along: its CRD, Namespace or owner."
	}
	return "Deploy it as an app of its own and delete that first, or have it deleted earlier, by a later sync wave or a pre-delete hook that waits."
}
