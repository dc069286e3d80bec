package rules

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
)

var dataRecreated = lint.Rule{
	Name: "data-recreated", Pack: lint.Keep, Severity: lint.Error,
	Check: func(p *lint.Pass) {
		for _, cluster := range p.Graph.Clusters {
			var index *containers
			for n := range cluster.Nodes() {
				r := replacement(p.Graph, n)
				if r.When == deployer.NeverReplaced {
					continue
				}
				if index == nil {
					index = newContainers(p.Graph, cluster)
				}
				if loss, harm := stake(p, n, index.of(n)); harm {
					p.Report(lint.Finding{
						Site:    lint.At(n, r.Path),
						Message: fmt.Sprintf("%s can be deleted by a sync. %s%s", n.ID, sentence(r.Reason), losing(loss)),
						Remedy:  r.Remedy,
						Note:    r.When == deployer.ReplacedOnReinstall,
						Related: related(index.of(n).data, "Its data goes too."),
					})
				}
			}
		}
	},
}

// replacement says how data, a CRD or a Namespace is replaced, unless it only
// serves a test.
func replacement(g *graph.Graph, n *graph.Node) deployer.Replace {
	_, data := g.Data(n)
	if inSnapshot(n) || !data && n.GroupKind != kinds.CRD && n.GroupKind != kinds.Namespace {
		return deployer.Replace{}
	}
	s := syncOf(n)
	// A Namespace or a CRD has next to no field that cannot change.
	if s.Hook != nil && s.Hook.Test || !data && s.Replace.When == deployer.ReplacedOnConflict {
		return deployer.Replace{}
	}
	return s.Replace
}
