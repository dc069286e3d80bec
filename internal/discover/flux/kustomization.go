package flux

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/flux/postbuild"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/render/kustomize"
	"github.com/prunelint/prunelint/internal/repo"
)

func kustomization(d *tool.Definition) []*tool.AppSpec {
	spec, name := d.Node.Get("spec"), d.Node.Name
	if namespace := d.Node.Namespace; namespace != "" && namespace != systemNamespace {
		name = namespace + "/" + name
	}
	app := d.NewApp(name, targetCluster(d), deployerOf(&d.Node.Object))
	// A parent that the repository does not show may patch in a postBuild.
	app.App.Variables = spec.Get("postBuild").Exists() || d.Root
	from := sourceAt(d, spec.Get("sourceRef"), d.Node.Namespace)
	dir, ok := from.locate(d, app, spec.Get("path").Text(), d.At(object.At("path")))
	if !ok {
		return []*tool.AppSpec{app}
	}
	edit := patchesAndImages(spec).Merge(spec.Pick("namePrefix", "nameSuffix", "components"))
	if namespace := spec.Get("targetNamespace"); namespace.Str() != "" {
		edit, app.Namespace = edit.With("namespace", namespace), namespace.Str()
	}
	if spec.Get("ignoreMissingComponents").IsTrue() {
		edit = edit.With("components", dir.Present(spec.Get("components")))
	}
	if images := spec.Get("images"); images.Len() > 0 {
		edit = edit.With("images", mergeImages(dir, images))
	}
	from.build(app, dir, edit, d.At(""))
	checkIgnores(d, app)
	if postBuild := spec.Get("postBuild"); postBuild.Exists() {
		app.Adjust = variablesOf(d, postBuild).Apply
	}
	return []*tool.AppSpec{app}
}

// patchesAndImages returns those of a Kustomization or post-renderer, as kustomization fields.
func patchesAndImages(spec object.Value) object.Value {
	patches := spec.Get("patches").Slice()
	for _, patch := range spec.Get("patchesStrategicMerge").Items() {
		patches = append(patches, object.String(patch.String()).Below("patch"))
	}
	for _, patch := range spec.Get("patchesJson6902").Items() {
		patches = append(patches, patch.With("patch", object.String(patch.Get("patch").String())))
	}
	return spec.With("patches", object.List(patches...)).Pick("patches", "images")
}

// mergeImages returns the images of a folder's kustomization, with those of the spec merged
// into the first entry of the same name. A tag and a digest are replaced together.
func mergeImages(dir tool.Path, images object.Value) object.Value {
	var merged []object.Value
	if file, ok := kustomize.FileIn(dir.Tree.FS, dir.Name); ok {
		own, _ := tool.Path{Tree: dir.Tree, Name: file}.FirstValue() // the build reports a broken one
		merged = own.Get("images").Slice()
	}
	for _, image := range images.Items() {
		i := slices.IndexFunc(merged, func(own object.Value) bool { return own.Get("name") == image.Get("name") })
		if i < 0 {
			merged = append(merged, image)
			continue
		}
		if image.Get("newName").Text() != "" {
			merged[i] = merged[i].With("newName", image.Get("newName"))
		}
		if image.Get("newTag").Text()+image.Get("digest").Text() != "" {
			merged[i] = merged[i].With("newTag", image.Get("newTag")).With("digest", image.Get("digest"))
		}
	}
	return object.List(merged...)
}

// build adds the build of a folder, with the kustomization that Flux generates if it has none.
func (s source) build(app *tool.AppSpec, dir tool.Path, edit object.Value, at object.Place) {
	step := render.Kustomize{Dir: dir.Name, Edit: edit}
	if dir.IsKustomization() {
		step.Lenient = true
		app.Add(dir.Tree, step, at)
		return
	}
	step.Resources = []string{}
	for _, file := range dir.Tree.Under(dir.Name) {
		if n := len(step.Resources); n > 0 && repo.Within(file, step.Resources[n-1]) {
			continue
		}
		resource := file
		for above := range repo.Above(file) {
			if above == dir.Name || file == dir.Name {
				break
			}
			if _, ok := kustomize.FileIn(dir.Tree.FS, above); ok {
				resource = above
			}
		}
		switch info, err := fs.Stat(dir.Tree.FS, file); {
		case errors.Is(err, fs.ErrNotExist):
		case resource != file, path.Ext(file) == ".yaml", path.Ext(file) == ".yml":
			step.Resources = append(step.Resources, resource)
		case err != nil:
			app.Gap(at, "The path %s of app %s was not read: %v.", file, app.App.Name, repo.Cause(err))
		case info.IsDir() && s.spec.Get("recurseSubmodules").IsTrue():
			app.Gap(at, "App %s also deploys the Git submodule %s, which is not read without a kustomization that names it.", app.App.Name, file)
		}
	}
	if len(step.Resources) > 0 || edit.Get("components").Len() > 0 {
		app.Add(dir.Tree, step, at)
	}
}

// markerPointer matches the JSON pointers that cover a marker which Flux reads.
var markerPointer = regexp.MustCompile(`^(/metadata(/(annotations|labels)(/kustomize\.toolkit\.fluxcd\.io~1.*)?)?)?$`)

// checkIgnores gives a gap for a rule of spec.ignore that may keep a marker from the live
// object. Other rules change no deletion, as Flux tries the whole object first.
func checkIgnores(d *tool.Definition, app *tool.AppSpec) {
	for i, rule := range d.Node.Get("spec", "ignore").Items() {
		if slices.ContainsFunc(rule.Get("paths").Strings(), markerPointer.MatchString) {
			app.Gap(d.At(object.At("ignore").Index(i)), "App %s ignores changes to labels or annotations, so a keep annotation may not reach the cluster.", app.App.Name)
		}
	}
}

// variablesOf gathers what a postBuild substitutes. A Secret's values are used only
// if they are plain switches, as any other could end up in a report.
func variablesOf(d *tool.Definition, postBuild object.Value) *postbuild.Variables {
	variables := &postbuild.Variables{Always: postBuild.Get("substituteStrategy").Str() == "Always"}
	for _, from := range postBuild.Get("substituteFrom").Items() {
		o := d.Find(from.Get("kind").Str(), d.Node.Namespace, from.Get("name").Str())
		if o == nil {
			variables.Open = true
			continue
		}
		data, encrypted := tool.DataOf(o)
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

// instance returns the Kustomization that the Flux Operator makes of spec.sync.
// Uninstalling Flux leaves what it deployed.
func instance(d *tool.Definition) []*tool.AppSpec {
	sync := d.Node.Get("spec", "sync")
	if !sync.Exists() {
		return nil
	}
	from := instanceSource(&d.Node.Object)
	app := d.NewApp(from.Name, d.Cluster, deployer.Flux{Prune: true, DeletionPolicy: "Orphan"})
	root := describeSource(from, from.Namespace)
	root.Bootstrap = true
	if dir, ok := root.locate(d, app, sync.Get("path").Str(), d.At(object.At("sync", "path"))); ok {
		root.build(app, dir, object.Value{}, d.At(object.At("sync", "path")))
	}
	return []*tool.AppSpec{app}
}
