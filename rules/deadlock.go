package rules

import (
	"slices"

	"github.com/prunelint/prunelint/internal/deletion"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/parallel"
)

type deadlock deletion.Deadlock

// pick chooses the words for a certain hang, or those for a race.
func (d deadlock) pick(certain, race string) string {
	if d.Race {
		return race
	}
	return certain
}

// deadlocks returns the worst hang of each finalizer, webhook or need.
func deadlocks(g *graph.Graph, via deletion.Link) []deadlock {
	type site struct {
		node *graph.Node
		path object.Path
	}
	var found []deadlock
	index := map[site]int{}
	for _, d := range graph.OfAll(g, teardownDeadlocks) {
		if d.Via != via {
			continue
		}
		at := site{d.Victim, d.Path}
		if via == deletion.ViaWebhook {
			at.node = d.On
		}
		if i, seen := index[at]; !seen {
			index[at], found = len(found), append(found, deadlock(d))
		} else if found[i].Unlikely && !d.Unlikely || found[i].Unlikely == d.Unlikely && found[i].Race && !d.Race {
			found[i] = deadlock(d)
		}
	}
	return found
}

func teardownDeadlocks(g *graph.Graph) []deletion.Deadlock {
	return slices.Concat(parallel.Map(g.Clusters, func(c *graph.Cluster) []deletion.Deadlock {
		return slices.Concat(parallel.Map(c.Apps, func(app *graph.App) []deletion.Deadlock { return deletion.Deadlocks(g, app) })...)
	})...)
}
