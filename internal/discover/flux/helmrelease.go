package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"time"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/render/helm"
)

func helmRelease(d *tool.Definition) []*tool.AppSpec { return []*tool.AppSpec{releaseFrom(d, nil)} }

// releaseFrom returns a HelmRelease's app. If earlier is set, it replaces the files of the source.
func releaseFrom(d *tool.Definition, earlier *render.Tree) *tool.AppSpec {
	spec := d.Node.Get("spec")
	app := d.NewApp(path.Join("helmrelease", d.Node.Namespace, d.Node.Name), targetCluster(d), helmOf(spec))
	target := spec.Get("targetNamespace").Str()
	release := helm.Release{
		Name: releaseName(spec.Get("releaseName").Str(), target, d.Node.Name), Namespace: cmp.Or(target, d.Node.Namespace, "default"),
		SkipCRDs: skipsCRDs(spec),
		Place:    d.Node.Origin.Place,
	}
	app.App.Release = &graph.Release{
		Name: release.Name, Namespace: release.Namespace,
		StorageNamespace: cmp.Or(spec.Get("storageNamespace").Str(), d.Node.Namespace, "default"),
	}
	app.App.Variables = d.Node.App.Variables && spec.Contains("${")
	chart, ok := findChart(d, app, &release, earlier)
	if !ok {
		return app
	}
	addValues(d, app, &release)
	preserveValues(d, app, &release, chart)
	// The values of a release that nothing deploys may come from a patch.
	release.Incomplete = release.Incomplete || app.App.Variables || d.Node.App.DiscoveredBy == graph.Overlay
	var postRenderers []tool.PostRenderer
	skipsHooks := spec.Get("postRenderStrategy").Str() == "nohooks"
	for i, renderer := range spec.Get("postRenderers").Items() {
		postRenderers = append(postRenderers, tool.PostRenderer{
			Edit: patchesAndImages(renderer.Get("kustomize")), At: d.At(object.At("postRenderers").Index(i).Key("kustomize")),
			SkipsHooks: skipsHooks,
		})
	}
	if metadata := spec.Get("commonMetadata").Pick("labels", "annotations"); metadata.Len() > 0 {
		app.Adjust = func(o object.Object) (object.Object, error) {
			if !(tool.PostRenderer{SkipsHooks: skipsHooks}).Skips(&o) {
				o.Body = o.Body.With("metadata", o.Get("metadata").Merge(metadata))
			}
			return o, nil
		}
	}
	app.AddRelease(chart, release, postRenderers...).ValuesField = object.At("spec", "values")
	return app
}

// jobWait returns how long an action of a HelmRelease waits for Jobs, and fails if one has gone.
// The poller takes a Job that its TTL has removed for done.
func jobWait(spec object.Value, action string) time.Duration {
	own := spec.Get(action)
	if own.Get("disableWait").IsTrue() || own.Get("disableWaitForJobs").IsTrue() || spec.Get("waitStrategy", "name").Str() == "poller" {
		return 0
	}
	timeout, _ := time.ParseDuration(cmp.Or(own.Get("timeout").Str(), spec.Get("timeout").Str()))
	return cmp.Or(timeout, deployer.HelmTimeout)
}

// helmOf returns the deployer with the switches of a HelmRelease's spec.
func helmOf(spec object.Value) deployer.Helm {
	unhooked := func(action string) bool { return spec.Get(action, "disableHooks").IsTrue() }
	remediation := spec.Get("upgrade", "remediation")
	retries, _ := remediation.Get("retries").Int()
	return deployer.Helm{
		Suspend:        spec.Get("suspend").IsTrue(),
		DriftDetection: spec.Get("driftDetection", "mode").Str() == "enabled",
		Cascade:        deployer.CascadeOf(spec.Get("uninstall", "deletionPropagation").Str()),
		NoHooks:        deployer.HelmActions{Install: unhooked("install"), Upgrade: unhooked("upgrade"), Rollback: unhooked("rollback"), Uninstall: unhooked("uninstall")},
		WaitsForJobs:   max(jobWait(spec, "install"), jobWait(spec, "upgrade")),
		UpdatesCRDs:    spec.Get("upgrade", "crds").Str() == "CreateReplace",
		Reinstalls: remediation.Get("strategy").Str() == "uninstall" && (retries != 0 || remediation.Get("remediateLastFailure").IsTrue()) &&
			spec.Get("upgrade", "strategy", "name").Str() != "RetryOnFailure",
	}
}

// skipsCRDs reports whether neither an install nor an upgrade creates what is in crds/.
func skipsCRDs(spec object.Value) bool {
	install := spec.Get("install")
	return (install.Get("crds").Str() == "Skip" || install.Get("skipCRDs").IsTrue()) && cmp.Or(spec.Get("upgrade", "crds").Str(), "Skip") == "Skip"
}

// releaseName returns the name that helm-controller gives a release.
func releaseName(chosen, target, name string) string {
	const longest, kept = 53, 40
	if target != "" {
		name = target + "-" + name
	}
	if name = cmp.Or(chosen, name); len(name) > longest {
		return fmt.Sprintf("%s-%x", name[:kept], sha256.Sum256([]byte(name)))[:longest]
	}
	return name
}

// findChart returns the release's chart and adds the values files of its source, or
// records why it cannot.
func findChart(d *tool.Definition, app *tool.AppSpec, release *helm.Release, earlier *render.Tree) (chart tool.Path, ok bool) {
	spec, namespace, place := d.Node.Get("spec", "chart", "spec"), d.Node.Namespace, d.At(object.At("chart", "spec", "chart"))
	var versioned *object.Object // by a chartRef
	if ref := d.Node.Get("spec", "chartRef"); ref.Exists() {
		namespace, place = cmp.Or(ref.Get("namespace").Str(), namespace), d.At(object.At("chartRef"))
		spec = object.Map(object.Entry{Key: "sourceRef", Value: ref})
		if ref.Get("kind").Str() == helmChart {
			if o := findSource(d, helmChart, namespace, ref.Get("name").Str()); o != nil {
				spec, versioned = o.Get("spec"), o
				app.CheckFields(o, &chartFields)
			}
		}
	}
	name, version, ref := spec.Get("chart").Str(), spec.Get("version").Text(), spec.Get("sourceRef")
	from := sourceAt(d, ref, namespace)
	switch ref.Get("kind").Str() {
	case "":
		app.Gap(place, "App %s names no source.", app.App.Name)
		return chart, false
	case ociRepository:
		if _, configured := d.Runner.Resolver.Configured(from.Ref); configured {
			break
		}
		name, version, versioned = path.Base(cmp.Or(from.URL, ref.Get("name").Str())), from.Version, from.Object
		fallthrough
	case helmRepository:
		from.checkFields(app)
		app.ShowChart(from.URL, name)
		remote := remoteChart(d, from.Ref, name, version)
		if chart, ok = d.FindChart(app, remote, place); versioned != nil {
			app.PinnedBy(versioned)
		}
		if !ok {
			return chart, false
		}
		if release.Build = buildOf(d, chart, remote.Upstream); len(valuesFiles(spec)) > 0 {
			release.Defaults = &helm.Defaults{Files: valuesFiles(spec), Optional: spec.Get("ignoreMissingValuesFiles").IsTrue()}
		}
		return chart, ok
	}
	if chart, ok = from.locate(d, app, name, place); !ok {
		app.App.Release.Chart, app.App.Release.Version, app.App.Release.Remote = path.Base(name), from.Version, len(app.App.Faults) == 0
		return chart, false
	}
	if earlier != nil {
		chart.Tree = earlier
	} else if spec.Get("chart").Exists() && spec.Get("reconcileStrategy").Str() != "Revision" {
		app.App.Packaging, app.Packaged = new(graph.Packaging), packaged(*d, chart)
	}
	release.Defaults = defaultsInSource(app, release, chart, spec, place)
	return chart, true
}

// packaged returns the release as source-controller last packaged its chart, which
// it does only when the chart's version changes.
func packaged(d tool.Definition, chart tool.Path) func() (*tool.AppSpec, error) {
	return func() (*tool.AppSpec, error) {
		tree, err := d.Runner.Resolver.AsVersioned(chart.Tree.Tree, chart.Name)
		if tree == nil {
			return nil, err
		}
		return releaseFrom(&d, d.Runner.In(tree)), nil
	}
}
