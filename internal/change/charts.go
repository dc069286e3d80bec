package change

import (
	"cmp"
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// chart is one use of a Helm chart, as far as the repository shows it.
type chart struct {
	// name is empty if only a folder stands for it.
	name string
	// release and namespace are set where no deployer keeps a release, so that a
	// new one prunes the old objects.
	release, namespace string
	// absent is set when the chart is not at hand.
	absent bool
	place  object.Place
	// layers are merged in order. Of each, a subchart gets only what is under its name.
	layers   []layer
	subchart bool
}

// layer is one set of values, which are inline or in a file.
type layer struct {
	inline object.Value
	file   *document
	// The values are at a path in node, or else at place.
	node  *graph.Node
	at    object.Path
	place object.Place
}

// values returns none if they cannot be read.
func (l layer) values() object.Value {
	if l.file != nil {
		return l.file.values()
	}
	return l.inline
}

// share returns the values that c gets of a layer.
func (c chart) share(l layer) object.Value {
	if c.subchart && l.values().Exists() {
		return object.Map().Merge(object.Map().Merge(l.values().Get(c.name)).Below(c.name))
	}
	return l.values()
}

func (c chart) values() (merged object.Value) {
	for _, l := range c.layers {
		merged = merged.Merge(c.share(l))
	}
	return merged
}

// sameLayers reports, without parsing a file, whether two uses of a chart surely get the same values.
func (c chart) sameLayers(other chart) bool {
	return c.subchart == other.subchart && (!c.subchart || c.name == other.name) &&
		slices.EqualFunc(c.layers, other.layers, func(a, b layer) bool { return a.inline == b.inline && a.file == b.file })
}

func (c chart) unreadLayers() (n int) {
	for _, l := range c.layers {
		n += count(!l.values().Exists())
	}
	return n
}

// charts returns the charts of an app. lists are the files whose dependencies count.
func (r side) charts(app *graph.App, lists []string) []chart {
	var charts []chart
	switch d := app.Definition; {
	case d != nil && d.GroupKind == kinds.HelmRelease:
		charts = []chart{r.fluxChart(app)}
	case d != nil && d.GroupKind == kinds.HelmChart:
		charts = []chart{r.k3sChart(app)}
	case d != nil && d.GroupKind == kinds.Application:
		charts = r.argoCharts(app)
	case app.Deployer.Traits().ForgetsReleases:
		charts = []chart{listedChart(app)}
	default:
		charts = []chart{r.folderChart(app)}
	}
	// A chart that is at hand passes its values on to its dependencies.
	var passed []layer
	for _, c := range charts {
		if !c.absent {
			passed = append(passed, c.layers...)
		}
	}
	for _, file := range lists {
		charts = append(charts, r.dependencies(app, file, passed)...)
	}
	for _, gap := range outside(app) {
		if listOf(gap) == "helmCharts" {
			c := r.inflatedChart(gap.Place)
			c.absent = gap.Reason != ""
			charts = append(charts, c)
		}
	}
	return charts
}

// listOf returns the key of the list at whose entry a gap is, if it is at one.
func listOf(gap object.Gap) string {
	if steps := gap.Place.At.Steps(); len(steps) == 2 && steps[1].IsIndex {
		return steps[0].Key
	}
	return ""
}

func (r side) fluxChart(app *graph.App) chart {
	d := app.Definition
	c := chart{absent: app.Release != nil && app.Release.Remote && len(app.Nodes) == 0, place: app.Place, layers: r.fileLayers(app.ValuesFiles...)}
	for _, from := range d.Get("spec", "valuesFrom").Items() {
		key := cmp.Or(from.Get("valuesKey").Str(), "values.yaml")
		c.layers = append(c.layers, r.heldLayer(d, "valuesFrom", from, key))
	}
	c.layers = append(c.layers, fieldLayer(d, object.At("spec", "values")))
	return c
}

// heldLayer reads a key of the Secret or ConfigMap that from names, which is an entry of
// a list in d's spec. The key holds values, or the one at the entry's targetPath.
func (r side) heldLayer(d *graph.Node, list string, from object.Value, key string) layer {
	kind := object.GroupKind{Kind: cmp.Or(from.Get("kind").Str(), kinds.Secret.Kind)}
	n := r.Graph.ClusterOf(d.App).First(object.ID{GroupKind: kind, Namespace: d.Namespace, Name: from.Get("name").Str()})
	switch {
	case n == nil:
		return layer{node: d, at: object.At("spec", list)}
	case n.Get("sops").Exists():
		return layer{node: n}
	}
	l := layer{node: n, at: object.At("stringData", key)}
	text := n.Body.At(l.at).Text()
	if text == "" {
		l.at = object.At("data", key)
		if text = n.Body.At(l.at).Text(); n.GroupKind == kinds.Secret {
			decoded, _ := base64.StdEncoding.DecodeString(text) // the API server rejects what does not decode
			text = string(decoded)
		}
	}
	l.inline = parseValues([]byte(text))
	if target := from.Get("targetPath").Str(); target != "" {
		l.inline = parameter(target, text)
	}
	return l
}

func (r side) argoCharts(app *graph.App) (charts []chart) {
	d := app.Definition
	sources := []object.Path{object.At("spec", "source")}
	if list := object.At("spec", "sources"); d.Body.At(list).Len() > 0 {
		sources = nil
		for i := range d.Body.At(list).Items() {
			sources = append(sources, list.Index(i))
		}
	}
	for _, at := range sources {
		source, helm := d.Body.At(at), at.Key("helm")
		c := chart{
			name: source.Get("chart").Str(), place: d.Origin.Field(at),
			release:   cmp.Or(source.Get("helm", "releaseName").Str(), d.Name),
			namespace: source.Get("helm", "namespace").Str(),
		}
		if c.name == "" && !source.Get("helm").Exists() && len(sources) > 1 {
			continue
		}
		c.absent = slices.ContainsFunc(app.Gaps, func(gap object.Gap) bool {
			return gap.Place == d.Origin.Field(at.Key("chart")) || gap.Place == d.Origin.Field(at.Key("path"))
		})
		if !c.absent {
			c.layers = r.fileLayers(app.ValuesFiles...)
		}
		for _, name := range source.Get("helm", "valueFiles").Strings() {
			if c.absent && strings.HasPrefix(name, "$") {
				c.layers = append(c.layers, r.refLayer(d, name))
			}
		}
		inline := fieldLayer(d, helm.Key("valuesObject"))
		if text := source.Get("helm", "values").Str(); text != "" && !source.Get("helm", "valuesObject").Exists() {
			inline = layer{inline: parseValues([]byte(text)), node: d, at: helm.Key("values")}
		}
		c.layers = append(c.layers, inline)
		for i, p := range source.Get("helm", "parameters").Items() {
			c.layers = append(c.layers, layer{inline: parameter(p.Get("name").Str(), p.Get("value").Text()), node: d, at: helm.Key("parameters").Index(i)})
		}
		charts = append(charts, c)
	}
	return charts
}

// folderChart returns the chart of a Fleet bundle, or of an app that is a chart's folder.
func (r side) folderChart(app *graph.App) chart {
	c := chart{place: app.Place}
	file := path.Join(app.Source, "fleet.yaml")
	if !slices.Contains(app.Files, file) {
		c.layers = r.fileLayers(app.ValuesFiles...)
		return c
	}
	options := r.read(file)
	helm := options.Get("helm")
	c.absent, c.place = helm.Get("chart").Exists() && len(app.Nodes) == 0, object.Place{File: file, At: object.At("helm")}
	c.release, c.namespace = helm.Get("releaseName").Str(), cmp.Or(options.Get("namespace").Str(), options.Get("defaultNamespace").Str())
	c.layers = []layer{{inline: object.Map().Merge(helm.Get("values")), place: c.place.Below(object.At("values"))}}
	for _, name := range helm.Get("valuesFiles").Strings() {
		c.layers = append(c.layers, r.fileLayers(path.Join(app.Source, name))...)
	}
	return c
}

// dependencies returns the charts that a file lists, each with its part of the values.
func (r side) dependencies(app *graph.App, file string, passed []layer) (charts []chart) {
	if !slices.Contains(app.Files, file) {
		return nil
	}
	layers := append(r.fileLayers(path.Join(path.Dir(file), "values.yaml")), passed...)
	for i, entry := range r.read(file).Get("dependencies").Items() {
		c := chart{name: cmp.Or(entry.Get("alias").Str(), entry.Get("name").Str()), place: object.Place{File: file, At: object.At("dependencies").Index(i)}}
		c.absent = slices.ContainsFunc(app.Gaps, func(gap object.Gap) bool { return gap.Place == c.place })
		c.layers, c.subchart = layers, true
		charts = append(charts, c)
	}
	return charts
}

// inflatedChart returns an entry of a kustomization's helmCharts.
func (r side) inflatedChart(at object.Place) chart {
	kustomization := r.read(at.File)
	entry := kustomization.At(at.At)
	c := chart{
		name: entry.Get("name").Str(), release: entry.Get("releaseName").Str(), place: at,
		namespace: cmp.Or(entry.Get("namespace").Str(), kustomization.Get("namespace").Str()),
	}
	files := func(names ...string) {
		for _, name := range names {
			if name != "" {
				c.layers = append(c.layers, r.fileLayers(path.Join(path.Dir(at.File), name))...)
			}
		}
	}
	files(entry.Get("valuesFile").Str())
	c.layers = append(c.layers, layer{inline: object.Map().Merge(entry.Get("valuesInline")), place: at.Below(object.At("valuesInline"))})
	files(entry.Get("additionalValuesFiles").Strings()...)
	return c
}

func fieldLayer(n *graph.Node, at object.Path) layer {
	return layer{inline: object.Map().Merge(n.Body.At(at)), node: n, at: at}
}

func (r side) fileLayers(files ...string) []layer {
	return collect.Map(files, func(file string) layer { return layer{file: r.document(file), place: object.Place{File: file}} })
}

// parseValues merges the documents of a text. It returns none if the text is broken or encrypted.
func parseValues(data []byte) object.Value {
	documents, err := yamlfile.Values(data)
	merged := object.Map()
	for _, document := range documents {
		merged = merged.Merge(document)
	}
	if err != nil || merged.Get("sops").Exists() {
		return object.Value{}
	}
	return merged
}

// parameter returns the values that Helm's --set makes of a dotted name and a text.
func parameter(name, text string) object.Value {
	return object.String(text).Below(strings.Split(name, ".")...)
}
