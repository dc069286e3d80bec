package change

import (
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// k3sChart returns the chart of a HelmChart, with the values of its HelmChartConfig.
func (r side) k3sChart(app *graph.App) chart {
	d := app.Definition
	c := chart{absent: app.Release.Remote && len(app.Nodes) == 0, place: app.Place}
	configs := r.Graph.ClusterOf(d.App).Find(object.ID{GroupKind: kinds.HelmChartConfig, Namespace: d.Namespace, Name: d.Name})
	for _, n := range append([]*graph.Node{d}, configs...) {
		content := object.At("spec", "valuesContent")
		c.layers = append(c.layers, layer{inline: parseValues([]byte(n.Body.At(content).Str())), node: n, at: content}, fieldLayer(n, object.At("spec", "values")))
		for _, from := range n.Get("spec", "valuesSecrets").Items() {
			for _, key := range from.Get("keys").Strings() {
				c.layers = append(c.layers, r.heldLayer(n, "valuesSecrets", from, key))
			}
		}
	}
	for name, value := range d.Get("spec", "set").Entries() {
		c.layers = append(c.layers, layer{inline: parameter(name, value.Text()), node: d, at: object.At("spec", "set", name)})
	}
	return c
}

// leavesFirstRelease reports whether a HelmChart comes to mean a release in another
// namespace. Its controller installs that, and never uninstalls the first.
func leavesFirstRelease(old, now *graph.App) bool {
	return old.Definition != nil && old.Definition.GroupKind == kinds.HelmChart && now.Release != nil && differ(old.Release.Namespace, now.Release.Namespace)
}
