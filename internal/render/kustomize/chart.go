package kustomize

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/resolve"
	"github.com/prunelint/prunelint/internal/upstream"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// Chart is a helmCharts entry.
type Chart struct {
	// Release has the folder where kustomize looks for the chart, and the entry's place.
	helm.Release
	// From has no URL unless the entry names a repository. The folder may then be missing.
	From resolve.Ref
}

// chartEntry has the fields of a HelmChartInflationGenerator.
type chartEntry struct {
	types.HelmGlobals
	types.HelmChart
}

// folder returns the chart's path from the kustomization.
func (c chartEntry) folder() string {
	home := cmp.Or(c.ChartHome, types.HelmDefaultHome)
	if c.Version != "" && c.Repo != "" {
		home = path.Join(home, c.Name+"-"+c.Version)
	}
	return path.Join(home, c.Name)
}

func (d *declaration) charts() []entry[chartEntry] {
	old, globals := types.SplitHelmParameters(d.HelmChartInflationGenerator)
	if d.HelmGlobals != nil {
		globals = *d.HelmGlobals
	}
	var charts []entry[chartEntry]
	for _, e := range append(entries(d, "helmCharts", d.HelmCharts), entries(d, "helmChartInflationGenerator", old)...) {
		charts = append(charts, entry[chartEntry]{chartEntry{globals, e.value}, e.at})
	}
	return charts
}

func (l *layer) renderChart(e entry[chartEntry]) {
	if !l.afford(chartSteps) {
		return
	}
	chart, err := l.chart(e.value, e.at)
	if err != nil {
		l.lose(e.at, err)
		return
	}
	rendered := l.hooks.Chart(l.ctx, l.fsys, chart)
	l.lack(rendered)
	for _, o := range rendered.Objects {
		hook := o.Annotation(deployer.HelmHookKey)
		if o.Origin.InstallOnly && chart.SkipCRDs || hook != "" && e.value.SkipHooks || strings.Contains(hook, "test") && e.value.SkipTests {
			continue
		}
		// Whatever applies the build knows nothing of the chart's crds/ folder.
		o.Origin.InstallOnly, o.Origin.Kustomization = false, l.file
		it := itemOf(o)
		it.landsIn = ""
		// The mark makes kustomize leave the namespace to the chart.
		_ = it.res.PipeE(yaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")) // fails only on metadata that is reported later
		l.grow(weigh(it.res.YNode()))
		l.set.add(it)
	}
}

func (l *layer) chart(c chartEntry, at object.Place) (Chart, error) {
	dir := l.locate(l.dir, c.folder())
	switch {
	case c.Name == "":
		return Chart{}, fault("Add its name.", "The chart has no name.")
	case dir.err != nil && (c.Repo == "" || !errors.Is(dir.err, fs.ErrNotExist)):
		return Chart{}, l.whyNot(dir, c.folder())
	case l.hooks.Chart == nil:
		return Chart{}, gap("The chart %q is not rendered.", c.Name)
	}
	values, err := l.chartValues(c, dir.path, at)
	return Chart{From: resolve.ChartIn(upstream.Helm, c.Repo, c.Name, c.Version), Release: helm.Release{
		Chart: dir.path, Name: cmp.Or(c.ReleaseName, "release-name"), Namespace: cmp.Or(c.Namespace, l.chartNamespace, "default"),
		Values: values, SkipCRDs: !c.IncludeCRDs, KubeVersion: c.KubeVersion, APIVersions: c.ApiVersions, TemplateOnly: true, Place: at,
	}}, err
}

func (l *layer) chartValues(c chartEntry, dir string, at object.Place) ([]object.Value, error) {
	var base, inline object.Value
	var err error
	if len(c.ValuesInline) > 0 {
		text, _ := k8syaml.Marshal(c.ValuesInline) // it was decoded from JSON
		inline, _ = yamlfile.FirstValue(text)
	}
	if c.ValuesFile != "" {
		_, base, err = l.loadValue(c.ValuesFile, at)
	} else if own, readErr := l.read(path.Join(dir, "values.yaml")); readErr == nil && c.ValuesMerge == "merge" {
		base, _ = yamlfile.FirstValue(own) // the chart reports its own values
	}
	if err != nil {
		return nil, err
	}

	layers := []object.Value{base, inline}
	switch c.ValuesMerge {
	case "", "override":
	case "merge":
		layers = []object.Value{inline, base}
	case "replace":
		layers = []object.Value{cmp.Or(inline, base)}
	default:
		return nil, fault("Use merge, override or replace.", "The chart's valuesMerge is %q.", c.ValuesMerge)
	}
	for _, name := range c.AdditionalValuesFiles {
		_, more, err := l.loadValue(name, at)
		if err != nil {
			return nil, err
		}
		layers = append(layers, more)
	}
	return slices.DeleteFunc(layers, func(v object.Value) bool { return !v.Exists() }), nil
}

// ChartAt returns the helmCharts entry at a place, if its valuesInline have the last
// word on its values. namespace stands for that of the kustomizations above.
func (b *Builder) ChartAt(ctx context.Context, at object.Place, namespace string) (chart Chart, ok bool) {
	_, done := b.run(ctx, Request{}, func(run *build) {
		k, _ := run.kustomizationIn(path.Dir(at.File)) // without one there are no entries
		l := run.newLayer(k, path.Dir(at.File), &set{}, namespace)
		for _, e := range l.charts() {
			if c := e.value; e.at == at && at.At.Within(object.At("helmCharts")) && cmp.Or(c.ValuesMerge, "override") == "override" && len(c.AdditionalValuesFiles) == 0 {
				var err error
				chart, err = l.chart(c, at)
				ok = err == nil
			}
		}
	})
	return chart, ok && done
}
