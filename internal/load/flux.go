package load

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/load/postbuild"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/kustomize"
	"github.com/prunelint/prunelint/internal/repo"
)

const fluxNamespace = "flux-system"

func (d *definition) kustomization() []*plan {
	spec := d.node.Get("spec")
	name := d.node.Name
	if namespace := d.node.Namespace; namespace != "" && namespace != fluxNamespace {
		name = namespace + "/" + name
	}
	p := d.start(name, d.fluxCluster(), fluxDeployer(&d.node.Object))
	// A parent that the repository does not show may patch in a postBuild.
	p.app.Variables = spec.Get("postBuild").Exists() || d.parent == nil
	source := d.fluxSource(spec.Get("sourceRef"), d.node.Namespace)
	dir, ok := d.locateIn(p, source, spec.Get("path").Text(), d.at(object.At("path")))
	if !ok {
		return []*plan{p}
	}
	edit := fluxEdit(spec).Merge(pick(spec, "namePrefix", "nameSuffix", "components"))
	if namespace := spec.Get("targetNamespace"); namespace.Str() != "" {
		edit, p.namespace = edit.With("namespace", namespace), namespace.Str()
	}
	if spec.Get("ignoreMissingComponents").IsTrue() {
		present := slices.DeleteFunc(spec.Get("components").Slice(), func(c object.Value) bool { return !p.volume.exists(path.Join(dir, c.Str())) })
		edit = edit.With("components", object.List(present...))
	}
	p.addFluxBuild(kustomize.Request{Dir: dir, Edit: edit, EditPlace: d.at("")}, source.ignore)
	p.variables = d.variables(spec.Get("postBuild"))
	return []*plan{p}
}

func fluxDeployer(kustomization *object.Object) deployer.Flux {
	spec := kustomization.Get("spec")
	return deployer.Flux{
		Prune: spec.Get("prune").IsTrue(), Force: spec.Get("force").IsTrue(), Suspend: spec.Get("suspend").IsTrue(),
		DeletionPolicy: spec.Get("deletionPolicy").Str(), CommonMetadata: spec.Get("commonMetadata"),
	}
}

// fluxCluster names the cluster that a Kustomization or HelmRelease applies to.
func (d *definition) fluxCluster() string {
	config := d.node.Get("spec", "kubeConfig")
	return d.clusterBehind(cmp.Or(config.Get("secretRef", "name").Str(), config.Get("configMapRef", "name").Str()))
}

// clusterBehind names the cluster that a kubeconfig in the definition's
// namespace leads to, or the definition's own if there is none.
func (d *definition) clusterBehind(kubeconfig string) string {
	if kubeconfig == "" {
		return d.cluster
	}
	return strings.TrimSpace(d.cluster + " > " + path.Join(d.node.Namespace, kubeconfig))
}

// fluxEdit returns the patches and images of a Kustomization or post-renderer.
func fluxEdit(spec object.Value) object.Value {
	patches := spec.Get("patches").Slice()
	for _, patch := range spec.Get("patchesStrategicMerge").Items() {
		patches = append(patches, object.Map(object.Entry{Key: "patch", Value: object.String(patch.String())}))
	}
	for _, patch := range spec.Get("patchesJson6902").Items() {
		patches = append(patches, patch.With("patch", object.String(patch.Get("patch").String())))
	}
	return pick(spec.With("patches", object.List(patches...)), "patches", "images")
}

// addFluxBuild builds a folder, with the kustomization that Flux generates if it has none.
func (p *plan) addFluxBuild(request kustomize.Request, ignore string) {
	v := p.volume
	if _, ok := kustomize.FileIn(v.FS, request.Dir); ok {
		p.jobs = append(p.jobs, build{request})
		return
	}
	ignored := v.ignoreList(ignore)
	for _, file := range v.Under(request.Dir) {
		if n := len(request.Resources); n > 0 && repo.Within(file, request.Resources[n-1]) || ignored.Match(file) {
			continue
		}
		resource := file
		for dir := range above(file) {
			if dir == request.Dir {
				break
			}
			if found := v.kustomizationIn(dir); len(found) > 0 && !ignored.Match(found[0]) {
				resource = dir
			}
		}
		if resource != file || isYAML(file) {
			request.Resources = append(request.Resources, resource)
		}
	}
	if len(request.Resources) > 0 || request.Edit.Get("components").Len() > 0 {
		request.Resources = append([]string{}, request.Resources...)
		p.jobs = append(p.jobs, build{request})
	}
}

// defaultIgnores are the YAML files among those that Flux leaves out of a source.
const defaultIgnores = `
.github/
.circleci/
.travis.yml
.gitlab-ci.yml
appveyor.yml
.drone.yml
cloudbuild.yaml
codeship-services.yml
codeship-steps.yml
.goreleaser.yml
.goreleaser.yaml
.sops.yaml
.flux.yaml
`

// ignoreList returns the patterns of the .sourceignore files, and then a source's own.
func (v *volume) ignoreList(own string) *repo.IgnoreList {
	return v.ignores.Get(own, func() *repo.IgnoreList {
		var list repo.IgnoreList
		list.Add(".", []byte(defaultIgnores))
		for _, file := range v.Files {
			if path.Base(file) == ".sourceignore" {
				text, _ := fs.ReadFile(v.FS, file) // an unreadable one hides nothing
				list.Add(path.Dir(file), text)
			}
		}
		list.Add(v.root, []byte(own))
		return &list
	})
}

// variables gathers what a postBuild substitutes. A Secret's values are used only
// if they are plain switches, as any other could end up in a report.
func (d *definition) variables(postBuild object.Value) *postbuild.Variables {
	if !postBuild.Exists() {
		return nil
	}
	variables := new(postbuild.Variables)
	for _, from := range postBuild.Get("substituteFrom").Items() {
		o := d.find(from.Get("kind").Str(), d.node.Namespace, from.Get("name").Str())
		if o == nil {
			variables.Open = true
			continue
		}
		data, encrypted := dataOf(o)
		for name, value := range data {
			if encrypted || o.GroupKind == kinds.Secret && !slices.Contains([]string{"true", "false", "enabled", "disabled"}, value) {
				variables.Hide(name)
			} else {
				variables.Set(name, value)
			}
		}
	}
	for name, value := range postBuild.Get("substitute").Entries() {
		variables.Set(name, value.Text())
	}
	return variables
}

// fluxInstance plans the Kustomization that the Flux Operator makes of spec.sync.
// Uninstalling Flux leaves what it deployed.
func (d *definition) fluxInstance() []*plan {
	sync := d.node.Get("spec", "sync")
	if !sync.Exists() {
		return nil
	}
	source := instanceSource(&d.node.Object)
	p := d.start(source.Name, d.cluster, deployer.Flux{Prune: true, DeletionPolicy: "Orphan"})
	if dir, ok := d.locateIn(p, d.describeSource(source), sync.Get("path").Str(), d.at(object.At("sync", "path"))); ok {
		p.addFluxBuild(kustomize.Request{Dir: dir}, "")
	}
	return []*plan{p}
}

// instanceSource returns the source that the Flux Operator makes of spec.sync.
func instanceSource(instance *object.Object) *object.Object {
	sync := instance.Get("spec", "sync")
	spec := pick(sync, "url").With("ref", object.Map(object.Entry{Key: "name", Value: sync.Get("ref")}))
	return &object.Object{
		ID: object.ID{
			GroupKind: object.GroupKind{Group: fluxSourceGroup, Kind: cmp.Or(sync.Get("kind").Str(), gitRepository)},
			Name:      cmp.Or(sync.Get("name").Str(), instance.Namespace, fluxNamespace),
		},
		Body: object.Map(object.Entry{Key: "spec", Value: spec}),
	}
}
