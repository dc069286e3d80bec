package rules

import (
	"slices"

	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

// applied reports whether some deployer sends n to a cluster.
func applied(n *graph.Node) bool { return !n.InSnapshot() && !n.Sync().Skipped }

// ofKind returns the objects of some kinds that reach a cluster, or come from one.
func ofKind(g *graph.Graph, gks ...object.GroupKind) (nodes []*graph.Node) {
	for _, c := range g.Clusters {
		for _, gk := range gks {
			nodes = append(nodes, c.OfKind(gk)...)
		}
	}
	return slices.DeleteFunc(nodes, (*graph.Node).Skipped)
}

// report passes a finding on, without its fix if that would edit a snapshot.
func report(p *lint.Pass, f lint.Finding) {
	if f.Fix != nil && f.Node.InSnapshot() {
		f.Fix, f.NoFix = nil, "editing a snapshot does not change its cluster"
	}
	p.Report(f)
}
