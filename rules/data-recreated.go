package rules

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/deletion"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
)

var dataRecreated = lint.Rule{
	Name: "data-recreated", Pack: lint.Keep, Severity: lint.Error,
	Check: func(p *lint.Pass) {
		for _, cluster := range p.Graph.Clusters {
			checkReinstalls(p, cluster)
			for n := range cluster.Nodes() {
				r := replacement(p.Graph, n)
				if r.When == deployer.NeverReplaced {
					if f, ok := recreatedWorkload(n); ok {
						p.Report(f)
					}
					continue
				}
				holds := deletion.ContainersOf(cluster).Of(n)
				loss, harm := stake(p, n, holds)
				where := p.Graph.Retained(n)
				if !harm && where == "" {
					continue
				}
				f := lint.Finding{
					Site: lint.At(n, r.Path), Remedy: r.Remedy, Note: r.When == deployer.ReplacedOnReinstall,
					Related: related(holds.Data, "Its data goes too."),
				}
				outcome := losing(loss)
				if where != "" {
					outcome, f.Unsure = " It comes back without its data."+staying(where), true
				}
				f.Message = fmt.Sprintf("%s can be deleted by a sync. %s%s", n.ID, sentence(r.Reason), outcome)
				p.Report(f)
			}
		}
	},
}

// replacement says how data, a CRD or a Namespace is replaced, unless it only
// serves a test.
func replacement(g *graph.Graph, n *graph.Node) deployer.Replace {
	data := g.Data(n) != ""
	if n.InSnapshot() || !data && n.GroupKind != kinds.CRD && n.GroupKind != kinds.Namespace {
		return deployer.Replace{}
	}
	s := n.Sync()
	// A Namespace or a CRD has next to no field that cannot change.
	if s.Hook != nil && s.Hook.Test || !data && s.Replace.When == deployer.ReplacedOnConflict {
		return deployer.Replace{}
	}
	return s.Replace
}
