package graph

import (
	"slices"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// outage is what may be without its backend in one cluster, during a deletion.
type outage struct {
	apiServices []reference
	webhooks    []webhook
	// byKind caches the webhooks that bear on each kind.
	byKind map[object.GroupKind][]webhook
}

func (p *prediction) findOutages() map[*Cluster]*outage {
	outages, seen := map[*Cluster]*outage{}, map[reference]bool{}
	add := func(out *outage, refs []reference) {
		for _, ref := range refs {
			if ref.ID.GroupKind != kinds.Service || seen[ref] {
				continue
			}
			seen[ref] = true
			if hook, closed := closedWebhook(ref); closed {
				out.webhooks = append(out.webhooks, hook)
			} else if ref.Via == ViaAPIService {
				out.apiServices = append(out.apiServices, ref)
			}
		}
	}
	for _, s := range p.reach.order {
		c := s.key.cluster
		if outages[c] == nil {
			outages[c] = &outage{byKind: map[object.GroupKind][]webhook{}}
			add(outages[c], c.refs().dead)
		}
		if s.call != nil {
			add(outages[c], c.refs().needs[s.node.ID])
		}
	}
	return outages
}

func (out *outage) webhooksOn(g *Graph, n *Node) []webhook {
	hooks, ok := out.byKind[n.GroupKind]
	if !ok {
		hooks = slices.DeleteFunc(slices.Clone(out.webhooks), func(h webhook) bool { return !h.covers(g, n, "DELETE") && !h.covers(g, n, "UPDATE") })
		out.byKind[n.GroupKind] = hooks
	}
	return hooks
}
