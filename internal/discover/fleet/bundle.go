package fleet

import (
	"cmp"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/render/kustomize"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/resolve"
	"github.com/prunelint/prunelint/internal/upstream"
)

// bundle returns a bundle as it is, and as each of its target customizations
// changes it, which is for another cluster.
func bundle(r *tool.Repository, app graph.App, dir tool.Path, overrides object.Value) []*tool.AppSpec {
	app.Source, app.Deployer = dir.Name, deployer.Fleet{}
	options, place := object.Map(), app.Place
	if file, ok := optionsFile(r, dir); ok {
		place = file.Place()
		written, err := file.FirstValue()
		if err != nil {
			broken := tool.NewApp(app)
			broken.Takes = file.InWorkTree()
			broken.Fault(place, "Correct the file.", "The options of bundle %s cannot be read: %v.", dir.Name, err)
			return []*tool.AppSpec{broken}
		}
		options = cmp.Or(written, options)
	}
	apps := []*tool.AppSpec{target(r, app, dir, options.Merge(overrides), place)}
	for i, custom := range options.Get("targetCustomizations").Items() {
		changes := custom.Pick("helm", "kustomize", "yaml", "namespace", "defaultNamespace", "keepResources", "deleteCRDResources")
		if changes.Len() == 0 || custom.Get("doNotDeploy").IsTrue() {
			continue
		}
		customized := app
		suffix := " (" + cmp.Or(custom.Get("name").Str(), strconv.Itoa(i)) + ")"
		customized.Name, customized.Cluster = app.Name+suffix, app.Cluster+suffix
		apps = append(apps, target(r, customized, dir, options.Merge(changes).Merge(overrides), place))
	}
	return apps
}

func target(r *tool.Repository, from graph.App, dir tool.Path, options object.Value, place object.Place) *tool.AppSpec {
	from.Deployer = deployer.Fleet{KeepResources: options.Get("keepResources").IsTrue(), DeleteCRDResources: options.Get("deleteCRDResources").IsTrue()}
	app := tool.NewApp(from)
	app.Namespace = cmp.Or(options.Get("namespace").Str(), options.Get("defaultNamespace").Str(), "default")
	take := func(files ...string) {
		for _, file := range files {
			app.Takes = append(app.Takes, dir.Tree.Original(file))
		}
	}
	if file, ok := optionsFile(r, dir); ok {
		take(file.Name)
		app.Reads(file)
	}
	settings, overlay := options.Get("helm"), dir.Join(options.Get("kustomize", "dir").Str())
	switch {
	case settings.Get("chart").Str() != "" || settings.Get("repo").Exists() || dir.IsChart():
		addChart(r, app, dir, settings, place.Below(object.At("helm")))
		if file, ok := kustomize.FileIn(dir.Tree.FS, overlay.Name); ok {
			take(file)
			app.Gap(place, "Bundle %s passes its chart through kustomize, which is left out.", dir.Name)
		}
	case !app.CheckPath(overlay, place):
	case overlay.IsKustomization():
		app.Add(dir.Tree, render.Kustomize{Dir: overlay.Name}, object.Place{})
	default:
		var ignored repo.IgnoreList
		text, _ := fs.ReadFile(dir.Tree.FS, dir.Join(".fleetignore").Name) // most bundles have none
		ignored.Add(dir.Name, append(text, "\n.*\n/overlays/\n"...))
		take(dir.Tree.Under(dir.Join("overlays").Name)...)
		app.AddFolder(dir, func(file string) bool { return !ignored.Match(file) && !inNestedBundle(r, dir, file) })
		if options.Get("yaml", "overlays").Len() > 0 {
			app.Gap(place, "Bundle %s has raw YAML overlays, which are left out.", dir.Name)
		}
	}
	return app
}

func inNestedBundle(r *tool.Repository, bundle tool.Path, file string) bool {
	for dir := range repo.Above(file) {
		if repo.Within(bundle.Name, dir) {
			break
		}
		if _, nested := optionsFile(r, tool.Path{Tree: bundle.Tree, Name: dir}); nested {
			return true
		}
	}
	return false
}

func addChart(r *tool.Repository, app *tool.AppSpec, dir tool.Path, settings object.Value, place object.Place) {
	name, url := settings.Get("chart").Str(), settings.Get("repo").Str()
	// Fleet fills in ${…} from each target cluster.
	app.App.Variables = settings.Contains("${")
	release := helm.Release{Name: settings.Get("releaseName").Str(), Namespace: app.Namespace, Place: place, Incomplete: app.App.Variables}
	chart, ok := dir.Join(name), false
	if url != "" || strings.Contains(name, ":") {
		locate := resolve.ChartAt
		if name != "" && url != "" {
			locate = resolve.ChartIn
		}
		ref := locate(upstream.Helm, cmp.Or(url, name), path.Base(resolve.DisplayURL(cmp.Or(name, url))), settings.Get("version").Text())
		// The release is the same one whether or not its chart is stored.
		app.App.Release = &graph.Release{Name: cmp.Or(release.Name, ref.Name), Namespace: app.Namespace, StorageNamespace: app.Namespace}
		chart, ok = r.FindChart(app, ref, place)
	} else {
		ok = app.CheckPath(chart, place)
	}
	if !ok {
		return
	}
	tool.AddValues(&release, settings.Get("values"))
	for _, file := range settings.Get("valuesFiles").Strings() {
		app.AddValuesFile(&release, dir.Join(file), place)
	}
	if settings.Get("valuesFrom").Len() > 0 {
		app.LacksValues(&release, place, "valuesFrom reads the target cluster")
	}
	app.AddRelease(chart, release)
}
