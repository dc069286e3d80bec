package load

import (
	"cmp"
	"path"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
)

// kappApp plans an App or PackageInstall of kapp-controller.
func (d *definition) kappApp() []*plan {
	spec := d.node.Get("spec")
	cluster := d.clusterBehind(spec.Get("cluster", "kubeconfigSecretRef", "name").Str())
	p := d.start(path.Join(d.node.Namespace, d.node.Name), cluster, deployer.Kapp{NoopDelete: spec.Get("noopDelete").IsTrue()})
	p.namespace = cmp.Or(spec.Get("deploy").Index(0).Get("kapp", "intoNs").Str(), spec.Get("defaultNamespace").Str(), d.node.Namespace)
	git := spec.Get("fetch").Index(0).Get("git")
	if spec.Get("fetch").Len() != 1 || !git.Exists() {
		p.addSource(cmp.Or(spec.Get("packageRef", "refName").Str(), "kapp-controller fetch"))
		p.gap(d.at(""), "App %s does not come from one Git repository; lint its content where that is kept.", p.app.Name)
		return []*plan{p}
	}
	source := gitSource{git.Get("url").Str(), git.Get("ref").Text()}
	if dir, ok := d.locate(p, source, git.Get("subPath").Str(), d.at(object.At("fetch").Index(0))); ok {
		d.addKappTemplates(p, dir)
	}
	return []*plan{p}
}

// addKappTemplates follows an App's first template step. ytt passes plain
// manifests through, and later steps only rewrite what the first gave.
func (d *definition) addKappTemplates(p *plan, dir string) {
	steps, place := d.node.Get("spec", "template"), d.at(object.At("template"))
	first := steps.Index(0)
	switch chart := first.Get("helmTemplate"); {
	case chart.Type() != object.Missing:
		release := helm.Release{
			Chart: path.Join(dir, chart.Get("path").Str()), Name: cmp.Or(chart.Get("name").Str(), d.node.Name),
			Namespace: cmp.Or(chart.Get("namespace").Str(), d.node.Namespace), Place: place,
		}
		for _, from := range chart.Get("valuesFrom").Items() {
			if file := from.Get("path").Str(); file != "" {
				p.addValues(&release, path.Join(dir, file), place)
			} else {
				p.unknownValues(&release, place, "valuesFrom reads the cluster")
			}
		}
		if p.checkPath(release.Chart, place) {
			p.addRelease(install{Release: release})
		}
	case first.Get("cue").Exists():
		p.gap(place, "App %s is rendered by CUE, which is not run; pipe its output into `prunelint lint -`.", p.app.Name)
	default:
		paths := first.Get("ytt", "paths").Strings()
		if len(paths) == 0 {
			paths = []string{"."}
		}
		for _, name := range paths {
			if name = path.Join(dir, name); p.checkPath(name, place) {
				p.addFolder(name, func(file string) bool { return !d.isTemplate(file) })
			}
		}
	}
}
