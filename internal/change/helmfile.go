package change

import (
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/graph"
)

// uninstalledByHelmfile returns the trigger of a release that comes to say installed: false.
func uninstalledByHelmfile(old, now *graph.App) *trigger {
	if old.Deployer.Traits().Uninstalls || !now.Deployer.Traits().Uninstalls {
		return nil
	}
	t := &trigger{app: old, place: now.Place, edit: fmt.Sprintf("app %s gets installed: false, which uninstalls the release", old.Name)}
	if now.Partial {
		t.Likelihood = Likelihood{Assumed, "This assumes that what its helmfile takes from the machine does not keep it installed."}
	}
	return t
}

// forget lists the objects of a release that stays installed, although nothing
// declares it any more. A release of another name or namespace does not take them over.
func (c *comparison) forget(app *graph.App) {
	cluster := c.clusterOf(app)
	if app.Release == nil || app.Deployer.Traits().Uninstalls || slices.ContainsFunc(c.after.Apps, func(now *graph.App) bool {
		if now.Deployer.Traits().ForgetsReleases { // a helmfile that cannot be read has a gap of its own
			return now.Release == nil && c.predecessor[now] == nil && c.after.ClusterOf(now) == cluster
		}
		isHeir := releaseOf(now) == releaseOf(app) || now.Name == app.Release.Name
		return now.Definition != nil && c.predecessor[now] == nil && isHeir
	}) {
		return
	}
	reason := fmt.Sprintf("Helmfile no longer deploys release %s in namespace %s, and leaves it installed; installed: false would remove it",
		app.Release.Name, app.Release.Namespace)
	c.spare(app.Nodes, reason)
	if app.Partial {
		c.gap(app, c.appPlace(app, app.Place.File), "%s, and what it holds is not known", reason)
	}
}

// listedChart returns the chart of a release whose values its app lists.
func listedChart(app *graph.App) chart {
	c := chart{absent: app.Release != nil && app.Release.Remote, place: app.Place}
	for _, v := range app.Values {
		if v.Key != "" {
			v.Value = parameter(v.Key, v.Value.Str())
		}
		c.layers = append(c.layers, layer{inline: v.Value, place: v.Place})
	}
	return c
}

// redeclared reports whether a release in a helmfile gets another chart.
func redeclared(old, now *graph.App) bool {
	return now.Deployer.Traits().ForgetsReleases && old.Source != now.Source
}
