package rules

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
)

var dataRecreated = lint.Rule{
	Name: "data-recreated", Pack: lint.Keep, Severity: lint.Error,
	Check: func(p *lint.Pass) {
		for _, cluster := range p.Graph.Clusters {
			var index *containers
			for n := range cluster.Nodes() {
				if inSnapshot(n) || !precious(p.Graph, n) {
					continue
				}
				r := syncOf(n).Replace
				_, data := p.Graph.Data(n)
				// A Namespace or a CRD has next to no field that cannot change.
				if r.When == deployer.NeverReplaced || !data && (r.When == deployer.ReplacedOnConflict || kinds.MakesApp(n.GroupKind)) {
					continue
				}
				if index == nil {
					index = newContainers(p.Graph, cluster)
				}
				x := exposure{Node: n, holds: index.of(n)}
				if loss, harm := stake(p, x); harm {
					p.Report(lint.Finding{
						Site:    lint.At(n, r.Path),
						Message: fmt.Sprintf("%s can be deleted by a sync. %s%s", n.ID, sentence(r.Reason), losing(loss)),
						Remedy:  r.Remedy,
						Note:    r.When == deployer.ReplacedOnReinstall,
						Related: related(x.holds.data, "Its data goes too."),
					})
				}
			}
		}
	},
}
