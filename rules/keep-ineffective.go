package rules

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
)

var keepIneffective = lint.Rule{
	Name: "keep-ineffective", Pack: lint.Keep, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		candidate := func(n *graph.Node) bool {
			return deployer.TriesToKeep(&n.Object) || (precious(p.Graph, n) || kinds.Custom(n.GroupKind)) && syncOf(n).Skipped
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
	},
}
