// Package k3s discovers the releases of the HelmCharts of k3s and RKE2.
package k3s

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/resolve"
	"github.com/prunelint/prunelint/internal/upstream"
)

// Discoverer is that of k3s's Helm controller.
var Discoverer = tool.Discoverer{
	Kinds:    []tool.Kind{{GroupKind: kinds.HelmChart, Apps: helmChart, ByFolder: true, Packaged: true}},
	Provides: func(o *object.Object) (*object.Object, bool) { return o, o.GroupKind == kinds.HelmChartConfig },
}

func helmChart(d *tool.Definition) []*tool.AppSpec {
	n, spec := d.Node, d.Node.Get("spec")
	if spec.Get("chart").Str()+spec.Get("chartContent").Str() == "" {
		return nil // the controller passes over it
	}
	app := d.NewApp(path.Join("helmchart", n.Namespace, n.Name), d.Cluster, deployer.K3s{
		Unmanaged: n.Get("metadata", "annotations", deployer.K3sUnmanagedKey).Exists(),
	})
	release := helm.Release{Name: n.Name, Namespace: cmp.Or(spec.Get("targetNamespace").Str(), n.Namespace, "default"), Place: n.Origin.Place}
	app.App.Release = &graph.Release{Name: release.Name, Namespace: release.Namespace, StorageNamespace: release.Namespace}
	app.App.Variables = n.App.Variables && spec.Contains("${")
	// The values of a release that nothing deploys may come from a patch.
	release.Incomplete = app.App.Variables || n.App.DiscoveredBy == graph.Overlay
	if content := spec.Get("chartContent").Str(); content != "" {
		addAllValues(d, app, &release)
		addEmbedded(d, app, content, release)
		return []*tool.AppSpec{app}
	}
	name, version, url := chartOf(spec)
	app.ShowChart(url, name)
	ref := resolve.ChartIn(upstream.Helm, url, name, version)
	if whole := spec.Get("chart").Str(); strings.Contains(whole, "://") {
		ref.Upstream = resolve.ChartAt(upstream.Helm, whole, name, version).Upstream
	}
	ref.Upstream.PlainHTTP = ref.Upstream.Kind == upstream.RegistryChart && spec.Get("plainHTTP").IsTrue()
	if chart, ok := d.FindChart(app, ref, d.At(object.At("chart"))); ok {
		addAllValues(d, app, &release)
		build := app.AddRelease(chart, release)
		if spec.Get("valuesContent").Str() != "" {
			build.ValuesField = object.At("spec", "valuesContent")
		}
	}
	return []*tool.AppSpec{app}
}

var archiveName = regexp.MustCompile(`^(.+?)(?:-(v?\d+\.\d+.*))?\.(?:tgz|tar\.gz)$`)

// chartOf reads spec.chart, which is a name in spec.repo, an OCI reference or the URL of an archive.
func chartOf(spec object.Value) (name, version, url string) {
	chart, _, _ := strings.Cut(spec.Get("chart").Str(), "?")
	url, name = path.Split(chart)
	if match := archiveName.FindStringSubmatch(name); match != nil {
		return match[1], match[2], strings.TrimSuffix(url, "/")
	}
	if !strings.Contains(url, "://") {
		url = spec.Get("repo").Str()
	}
	name, _, _ = strings.Cut(name, "@")
	name, tag, _ := strings.Cut(name, ":")
	return name, cmp.Or(spec.Get("version").Text(), tag), strings.TrimSuffix(url, "/")
}

// addAllValues merges the HelmChart's values, then its HelmChartConfig's, then spec.set.
func addAllValues(d *tool.Definition, app *tool.AppSpec, release *helm.Release) {
	addValues(d, app, release, &d.Node.Object)
	if config := d.Find(kinds.HelmChartConfig.Kind, d.Node.Namespace, d.Node.Name); config != nil {
		app.App.Files = append(app.App.Files, config.Origin.File)
		addValues(d, app, release, config)
	}
	for name, value := range d.Node.Get("spec", "set").Entries() {
		typed := value.Type() != object.StringType || slices.Contains([]string{"true", "false", "null"}, strings.ToLower(value.Str()))
		release.Set = append(release.Set, helm.Parameter{Name: name, Value: value.Text(), ForceString: !typed})
	}
}

func addValues(d *tool.Definition, app *tool.AppSpec, release *helm.Release, o *object.Object) {
	if o.Get("sops").Exists() {
		app.LacksValues(release, o.Origin.Place, o.String()+" is encrypted")
		return
	}
	app.AddValuesText(release, o.Get("spec", "valuesContent").Str(), o.Origin.Field(object.At("spec", "valuesContent")))
	tool.AddValues(release, o.Get("spec", "values"))
	for i, ref := range o.Get("spec", "valuesSecrets").Items() {
		name, place := ref.Get("name").Str(), o.Origin.Field(object.At("spec", "valuesSecrets").Index(i))
		secret := d.Find(kinds.Secret.Kind, d.Node.Namespace, name)
		if secret == nil {
			app.LacksValues(release, place, "Secret "+name+" is not in the repository")
			continue
		}
		app.App.Files = append(app.App.Files, secret.Origin.File)
		data, encrypted := tool.DataOf(secret)
		for _, key := range ref.Get("keys").Strings() {
			if text, found := data[key]; found && !encrypted {
				app.AddValuesText(release, text, place)
			} else {
				app.LacksValues(release, place, "the key "+key+" of Secret "+name+" is encrypted or missing")
			}
		}
	}
}
