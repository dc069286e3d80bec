package load

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/load/wildcard"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/render/kustomize"
	"github.com/prunelint/prunelint/internal/repo"
)

// bundleUnits returns the apps of the fleet.yaml files. Without a GitRepo
// nothing says that two bundles meet, so each is its own cluster.
func (l *loader) bundleUnits() []*unit {
	var units []*unit
	for _, dir := range slices.Sorted(maps.Keys(l.bundles)) {
		if file := l.bundles[dir]; l.isBundle(dir) && !l.excluded(file) {
			for _, p := range l.bundle(graph.App{Name: dir, Cluster: dir, Place: object.Place{File: file}}, dir, object.Map()) {
				units = append(units, &unit{plan: p, key: file})
			}
		}
	}
	return units
}

// isBundle tells Fleet's file from a manifest that has the same name.
func (l *loader) isBundle(dir string) bool {
	file, ok := l.bundles[dir]
	return ok && !l.named[file] && !l.isTemplate(file) && len(l.repo.read(file, false).Files) == 0
}

// gitRepo plans the bundles that a GitRepo's paths hold.
func (d *definition) gitRepo() []*plan {
	spec := d.node.Get("spec")
	git := gitSource{spec.Get("repo").Str(), cmp.Or(spec.Get("revision").Text(), spec.Get("branch").Text())}
	cluster := "fleet/" + path.Join(d.node.Namespace, d.node.Name)
	if d.node.Namespace == "fleet-local" {
		cluster = "fleet/local"
	}
	overrides := pick(spec, "keepResources").With("namespace", spec.Get("targetNamespace"))
	patterns := spec.Get("paths").Strings()
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	var plans []*plan
	for _, root := range d.expand(patterns) {
		p := d.start(path.Join(d.node.Name, root), cluster, deployer.Fleet{KeepResources: spec.Get("keepResources").IsTrue()})
		if _, ok := d.locate(p, git, root, d.at(object.At("paths"))); !ok {
			plans = append(plans, p)
			continue
		}
		dirs := []string{root}
		for _, file := range d.repo.Under(root) {
			if dir := path.Dir(file); dir != root && d.bundles[dir] == file && d.isBundle(dir) {
				dirs = append(dirs, dir)
			}
		}
		for _, dir := range dirs {
			app := *p.app
			app.Name = path.Join(d.node.Name, dir)
			plans = append(plans, d.bundle(app, dir, overrides)...)
		}
	}
	return plans
}

// expand replaces each pattern that matches folders by those.
func (l *loader) expand(patterns []string) []string {
	var dirs []string
	for _, pattern := range patterns {
		pattern = fromRoot(pattern)
		matches := slices.DeleteFunc(slices.Clone(wildcard.Candidates(l.repo.dirs(), pattern)), func(dir string) bool {
			return !doublestar.MatchUnvalidated(pattern, dir)
		})
		if len(matches) == 0 {
			matches = []string{pattern}
		}
		dirs = append(dirs, matches...)
	}
	return dirs
}

// bundle plans a bundle as it is, and as each of its target customizations
// changes it, which is for another cluster.
func (l *loader) bundle(app graph.App, dir string, overrides object.Value) []*plan {
	app.Source, app.Deployer = dir, deployer.Fleet{}
	options, place := object.Map(), app.Place
	if l.isBundle(dir) {
		place = object.Place{File: l.bundles[dir]}
		documents, err := l.repo.values(place.File)
		if err != nil {
			p := l.newPlan(app)
			p.also = []string{place.File}
			p.fault(place, "Correct the file.", "The options of bundle %s cannot be read: %v.", dir, err)
			return []*plan{p}
		}
		if len(documents) > 0 {
			options = documents[0]
		}
	}
	plans := []*plan{l.bundleTarget(app, dir, options.Merge(overrides), place)}
	for i, custom := range options.Get("targetCustomizations").Items() {
		changes := pick(custom, "helm", "kustomize", "yaml", "namespace", "defaultNamespace", "keepResources", "deleteCRDResources")
		if changes.Len() == 0 || custom.Get("doNotDeploy").IsTrue() {
			continue
		}
		target := app
		suffix := " (" + cmp.Or(custom.Get("name").Str(), strconv.Itoa(i)) + ")"
		target.Name, target.Cluster = app.Name+suffix, app.Cluster+suffix
		plans = append(plans, l.bundleTarget(target, dir, options.Merge(changes).Merge(overrides), place))
	}
	return plans
}

func (l *loader) bundleTarget(app graph.App, dir string, options object.Value, place object.Place) *plan {
	app.Deployer = deployer.Fleet{KeepResources: options.Get("keepResources").IsTrue(), DeleteCRDResources: options.Get("deleteCRDResources").IsTrue()}
	p := l.newPlan(app)
	p.namespace = cmp.Or(options.Get("namespace").Str(), options.Get("defaultNamespace").Str(), "default")
	if l.isBundle(dir) {
		p.also, p.app.Files = []string{place.File}, []string{place.File}
	}
	settings := options.Get("helm")
	chart, overlay := settings.Get("chart").Str(), path.Join(dir, options.Get("kustomize", "dir").Str())
	_, isKustomization := kustomize.FileIn(l.repo.FS, overlay)
	switch {
	case chart != "" || settings.Get("repo").Exists() || l.repo.exists(path.Join(dir, chartFile)):
		p.addBundleChart(dir, settings, place)
		if isKustomization {
			p.also = append(p.also, l.repo.kustomizationIn(overlay)...)
			p.gap(place, "Bundle %s passes its chart through kustomize, which is left out.", dir)
		}
	case !p.checkPath(overlay, place):
	case isKustomization:
		p.jobs = []job{build{kustomize.Request{Dir: overlay}}}
	default:
		var ignored repo.IgnoreList
		text, _ := fs.ReadFile(l.repo.FS, path.Join(dir, ".fleetignore")) // most bundles have none
		ignored.Add(dir, append(text, "\n.*\n/overlays/\n"...))
		p.also = append(p.also, l.repo.Under(path.Join(dir, "overlays"))...)
		p.addFolder(dir, func(file string) bool {
			inner, nested := nearest(l.bundles, file)
			return !ignored.Match(file) && (!nested || repo.Within(dir, inner) || !l.isBundle(inner))
		})
		if options.Get("yaml", "overlays").Len() > 0 {
			p.gap(place, "Bundle %s has raw YAML overlays, which are left out.", dir)
		}
	}
	return p
}

func (p *plan) addBundleChart(dir string, settings object.Value, place object.Place) {
	name, url := settings.Get("chart").Str(), settings.Get("repo").Str()
	release := helm.Release{
		Chart: path.Join(dir, name), Name: settings.Get("releaseName").Str(), Namespace: p.namespace, Place: place.Below(object.At("helm")),
		// Fleet fills in ${…} from each target cluster.
		Incomplete: settings.Contains("${"),
	}
	p.app.Variables = release.Incomplete
	if url != "" || strings.Contains(name, ":") {
		var ok bool
		if release.Chart, ok = p.findArchive(path.Base(displayURL(cmp.Or(name, url))), settings.Get("version").Text(), cmp.Or(url, name), release.Place); !ok {
			return
		}
	} else if !p.checkPath(release.Chart, release.Place) {
		return
	}
	addValuesMap(&release, settings.Get("values"))
	for _, file := range settings.Get("valuesFiles").Strings() {
		p.addValues(&release, path.Join(dir, file), release.Place)
	}
	if settings.Get("valuesFrom").Len() > 0 {
		p.unknownValues(&release, release.Place, "valuesFrom reads the target cluster")
	}
	p.addRelease(install{Release: release})
}
