package rules

import (
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
)

// holdsData is Graph.Data, and also true of a StatefulSet whose claims outlive
// it but not its Namespace.
func holdsData(g *graph.Graph, n *graph.Node) bool {
	_, ok := g.Data(n)
	return ok || hasClaims(n)
}

func hasClaims(n *graph.Node) bool {
	return n.GroupKind == kinds.StatefulSet && n.Get("spec", "volumeClaimTemplates").Len() > 0
}

// precious reports whether deleting n can destroy data, directly or not.
func precious(g *graph.Graph, n *graph.Node) bool {
	_, data := g.Data(n)
	return data || n.GroupKind == kinds.CRD || n.GroupKind == kinds.Namespace || kinds.MakesApp(n.GroupKind)
}

func isVolume(n *graph.Node) bool {
	return n.GroupKind == kinds.PVC || n.GroupKind == kinds.PV || n.GroupKind == kinds.StatefulSet
}
