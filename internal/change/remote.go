package change

import (
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/resolve"
)

// unfetched counts the sources of an app that are not stored.
func unfetched(app *graph.App) int {
	return len(collect.Filter(app.Remotes, func(remote object.Remote) bool { return remote.Missing }))
}

// untilFetched ends a gap's reason with the way out, if fetching is one.
func untilFetched(apps ...*graph.App) string {
	if slices.ContainsFunc(apps, func(app *graph.App) bool { return unfetched(app) > 0 }) {
		return "; " + resolve.FetchIt
	}
	return ""
}

// lackAlike reports whether two renders with the same gaps lack the same. They do
// not if the change edits a chart that only stands in, since that edit is not deployed.
func (c *comparison) lackAlike(old, now *graph.App) bool {
	return unfetched(old) == unfetched(now) && !slices.ContainsFunc(old.Remotes, func(remote object.Remote) bool {
		return remote.StandIn != "" && slices.ContainsFunc(old.Files, func(file string) bool { return repo.Within(file, remote.StandIn) && c.files.changed(file) })
	})
}

// standsIn reports whether an object comes from a chart that only stands in for the deployed one.
func standsIn(n *graph.Node) bool {
	return slices.ContainsFunc(n.App.Remotes, func(remote object.Remote) bool {
		return remote.StandIn != "" && repo.Within(n.Origin.File, remote.StandIn)
	})
}

// outside returns one gap for each place at which an app takes something from
// elsewhere. It has no reason if that is stored, and renders whole.
func outside(app *graph.App) []object.Gap {
	remotes := collect.Map(app.Remotes, func(remote object.Remote) object.Gap { return object.Gap{Place: remote.Place} })
	return collect.DistinctBy(slices.Concat(app.Gaps, remotes), func(gap object.Gap) object.Place { return gap.Place })
}
