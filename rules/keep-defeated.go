package rules

import (
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
)

var keepDefeated = lint.Rule{
	Name: "keep-defeated", Pack: lint.Keep, Severity: lint.Error,
	Check: func(p *lint.Pass) {
		for _, cluster := range p.Graph.Clusters {
			index := newContainers(p.Graph, cluster)
			for n := range cluster.Nodes() {
				holds := index.of(n)
				if len(holds.data) == 0 {
					continue
				}
				x, ok := expose(p.Graph, n, holds)
				if !ok || x.defeated == nil {
					continue
				}
				f := x.finding(fmt.Sprintf("%s is not kept, and takes kept data with it. %s That destroys %s, as no marker stops a cascade.", x.ID, x.how(), sampled(x.defeated)))
				if miss := x.keeping.Miss; miss != nil {
					f.Path = miss.Path
					f.Message += " Its own marker fails, as " + miss.Why + "."
				}
				if x.sparesKept && !slices.ContainsFunc(x.defeated, func(data *graph.Node) bool { return data.App != n.App }) {
					f.Unsure = true
					f.Message += " The deployer holds back only while it still manages that data."
				}
				f.Related = related(x.defeated, "Its keep marker does not save it.")
				p.Report(f)
			}
		}
	},
}
