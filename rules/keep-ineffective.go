package rules

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

var keepIneffective = lint.Rule{
	Name: "keep-ineffective", Pack: lint.Keep, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		candidate := func(n *graph.Node) bool {
			return deployer.TriesToKeep(&n.Object) || (precious(p.Graph, n) || kinds.Custom(n.GroupKind)) && n.Sync().Skipped
		}
		exposures(p.Graph, candidate, func(x exposure) {
			miss := x.keeping.Miss
			loss, harm := stake(p, x.Node, x.holds)
			// Having the deployer skip an object has other uses than to keep it.
			if miss == nil || x.defeated != nil || !harm && !applied(x.Node) {
				return
			}
			f := x.finding(fmt.Sprintf("%s is not kept: %s. %s%s", x.ID, miss.Why, x.how(), losing(loss)))
			f.Path = miss.Path
			p.Report(f)
		})
		for n := range p.Graph.Nodes() {
			if at, stray := deployer.StrayPolicy(n.App.Deployer, &n.Object); stray && !n.InSnapshot() && !n.Unknown(n.Body.At(at).Str()) {
				p.Report(strayPolicyFinding(p.Graph, n, at))
			}
		}
	},
}

func strayPolicyFinding(g *graph.Graph, n *graph.Node, at object.Path) lint.Finding {
	f := lint.Finding{
		Site: lint.At(n, at),
		Message: fmt.Sprintf("%s has helm.sh/resource-policy: %q, but the only policy is keep. "+
			"An uninstall leaves it behind without a word, and an upgrade still deletes it if it leaves the chart.", n.ID, n.Body.At(at).Text()),
		Remedy: "Remove the annotation if the object should go with its release, or write keep if it should stay.",
	}
	if precious(g, n) || kinds.Custom(n.GroupKind) {
		f.NoFix = "without the annotation, an uninstall may destroy data"
	} else {
		f.Fix = &lint.Fix{Title: "Remove helm.sh/resource-policy", Risk: "an uninstall then deletes the object", Edits: []object.Edit{object.Remove(at)}}
	}
	return f
}
