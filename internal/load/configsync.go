package load

import (
	"cmp"
	"path"
	"strings"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
)

// configSync plans a RootSync or RepoSync.
func (d *definition) configSync() []*plan {
	spec := d.node.Get("spec")
	p := d.start(d.node.Name, d.cluster, deployer.Kpt{
		ConfigSync:        true,
		PropagateDeletion: d.node.Annotation("configsync.gke.io/deletion-propagation-policy") == "Foreground",
	})
	if d.node.GroupKind == repoSyncKind {
		p.app.Name, p.namespace = path.Join(d.node.Namespace, d.node.Name), d.node.Namespace
	}
	switch git, chart := spec.Get("git"), spec.Get("helm"); spec.Get("sourceType").Str() {
	case "helm":
		place, name, url := d.at(object.At("helm")), chart.Get("chart").Str(), chart.Get("repo").Str()
		p.addSource(chartSource(url, name))
		if archive, ok := p.findArchive(name, chart.Get("version").Text(), url, place); ok {
			release := helm.Release{
				Chart: archive, Name: chart.Get("releaseName").Str(), Namespace: cmp.Or(chart.Get("namespace").Str(), p.namespace),
				SkipCRDs: !chart.Get("includeCRDs").IsTrue(), Incomplete: chart.Get("valuesFileRefs").Exists(), Place: place,
			}
			addValuesMap(&release, chart.Get("values"))
			p.addRelease(install{Release: release})
		}
	case "oci":
		p.addSource(displayURL(spec.Get("oci", "image").Str()))
		p.gap(d.at(object.At("oci")), "App %s comes from the image %s, which is not in Git; lint its content where that is kept.", p.app.Name, p.app.Source)
	default:
		source := gitSource{git.Get("repo").Str(), cmp.Or(git.Get("revision").Text(), git.Get("branch").Text())}
		if dir, ok := d.locate(p, source, git.Get("dir").Str(), d.at(object.At("git", "dir"))); ok {
			p.addFolder(dir, func(file string) bool { return !strings.HasPrefix(file, ".git") && !d.isTemplate(file) })
		}
	}
	return []*plan{p}
}
