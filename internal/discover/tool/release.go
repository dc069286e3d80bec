package tool

import (
	"cmp"
	"path"
	"strings"

	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/resolve"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// AddRelease deploys the chart at a path, and returns its build. The release's own Chart is disregarded.
func (a *AppSpec) AddRelease(chart Path, release helm.Release, postRenderers ...PostRenderer) *Build {
	info, at := chart.Tree.Describe(chart.Name), release.Place
	if release.Chart = chart.Name; at != (object.Place{}) {
		release.Place = render.Here
	}
	release.Name = cmp.Or(release.Name, info.Name, path.Base(chart.Name))
	a.Namespace = cmp.Or(a.Namespace, release.Namespace)
	release.Namespace = cmp.Or(release.Namespace, "default")
	if release.TemplateOnly = !a.App.Deployer.Traits().KeepsRelease; !release.TemplateOnly {
		a.Namespace = cmp.Or(a.Namespace, release.Namespace)
		a.App.Release = cmp.Or(a.App.Release, &graph.Release{Name: release.Name, Namespace: release.Namespace, StorageNamespace: release.Namespace})
	}
	if a.App.Release != nil {
		a.App.Release.Chart, a.App.Release.Version = info.Name, info.Version
	}
	a.Builds = append(a.Builds, Build{Tree: chart.Tree, Step: render.Chart(release), At: at, ChartLine: a.chartLine, PostRenderers: postRenderers})
	a.chartLine = object.Place{}
	return &a.Builds[len(a.Builds)-1]
}

// FindChart returns the archive of a remote chart or the folder that the config gives
// for it, or records a gap.
func (r *Repository) FindChart(a *AppSpec, ref resolve.Ref, place object.Place) (chart Path, ok bool) {
	for _, url := range []string{strings.TrimSuffix(ref.URL, "/") + "/" + ref.Name, ref.URL} {
		if folder, ok := r.Runner.Resolver.Configured(resolve.Ref{URL: url}); ok && r.Charts[folder] != "" {
			return Path{r.Work, folder}, true
		}
	}
	tree, archive, err := r.Runner.Resolver.Chart(ref)
	a.App.Remotes = append(a.App.Remotes, resolve.Remotes(ref, tree, err, place)...)
	if err == nil {
		a.chartLine = place
		return Path{r.Runner.In(tree), archive}, true
	}
	a.Gap(place, "%v", err)
	if release := a.App.Release; release != nil {
		release.Chart, release.Version, release.Remote = ref.Name, ref.Version, true
	}
	return Path{}, false
}

// ShowChart is ShowSource for a remote chart. An OCI URL may end in the name already.
func (a *AppSpec) ShowChart(url, name string) {
	if url = strings.TrimSuffix(resolve.DisplayURL(url), "/"); !strings.HasPrefix(url, "oci://") || path.Base(url) != name {
		url = strings.TrimPrefix(url+"/"+name, "/")
	}
	a.ShowSource(url)
}

// AddValuesFile merges a values file into a release.
func (a *AppSpec) AddValuesFile(release *helm.Release, file Path, place object.Place) {
	if !file.Exists() && file.Tree.IsStored() {
		release.Incomplete = true
		a.Gap(place, "The values file %s of app %s %s.", file.Tree.Original(file.Name), a.App.Name, resolve.NotInCopy)
		return
	}
	if !file.Exists() && !strings.HasPrefix(file.Name, "../") {
		release.Incomplete = true
		a.Fault(place, "Add the file, or correct its path.", "The values file %s of app %s does not exist.", file.Name, a.App.Name)
		return
	}
	documents, err := file.Tree.Values(file.Name)
	if err != nil {
		release.Incomplete = true
		a.Fault(place, "Correct the file or its path.", "The values file %s of app %s cannot be read: %v.", file.Name, a.App.Name, err)
		return
	}
	a.Reads(file)
	a.App.ValuesFiles = append(a.App.ValuesFiles, file.InWorkTree()...)
	if file.Tree.Commit != "" {
		a.App.PinnedValuesFiles = append(a.App.PinnedValuesFiles, file.Tree.Original(file.Name))
	}
	for _, values := range documents {
		if values.Get("sops").Exists() {
			a.LacksValues(release, place, file.Name+" is encrypted")
		} else {
			release.Values = append(release.Values, values)
		}
	}
}

// AddValuesText merges values that a manifest holds as text.
func (a *AppSpec) AddValuesText(release *helm.Release, text string, place object.Place) {
	documents, err := yamlfile.Values([]byte(text))
	if err != nil {
		// The error is left out, as it may quote a Secret.
		release.Incomplete = true
		a.Fault(place, "Correct them.", "Some values of app %s are not valid YAML.", a.App.Name)
		return
	}
	release.Values = append(release.Values, documents...)
}

// AddValues merges values that a manifest holds as a map.
func AddValues(release *helm.Release, values object.Value) {
	if values.Type() == object.MapType {
		release.Values = append(release.Values, values)
	}
}

// LacksValues records that some of a release's values are unknown.
func (a *AppSpec) LacksValues(release *helm.Release, place object.Place, why string) {
	release.Incomplete = true
	a.Gap(place, "App %s is rendered without some values: %s.", a.App.Name, why)
}
