// Package resourceset discovers the apps of the Flux Operator's ResourceSets.
package resourceset

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// Discoverer is the Flux Operator's.
var Discoverer = tool.Discoverer{
	Kinds:    []tool.Kind{{GroupKind: kinds.ResourceSet, Apps: resourceSet, ByFolder: true}},
	Provides: func(o *object.Object) (*object.Object, bool) { return o, o.GroupKind == providerKind },
}

func isDisabled(o *object.Object) bool {
	return o.Annotation(deployer.OperatorReconcileKey) == "disabled"
}

func resourceSet(d *tool.Definition) []*tool.AppSpec {
	set := d.Node
	by := deployer.ResourceSet{Suspend: isDisabled(&set.Object), CommonMetadata: set.Get("spec", "commonMetadata")}
	app := d.NewApp(path.Join("resourceset", set.Namespace, set.Name), d.Cluster, by)
	app.App.Variables = (d.Root || set.App.Variables) && set.Get("spec").Contains("${")
	readsObject(app, &set.Object)
	objects := build(d, app, inputsOf(d, app))
	common := by.CommonMetadata.Pick("labels", "annotations")
	for i := range objects {
		o := &objects[i]
		copyData(d, o)
		if common.Len() > 0 {
			o.Body = o.Body.With("metadata", o.Get("metadata").Merge(common))
		}
	}
	app.Add(d.Work, tool.Computed(func(context.Context) object.Batch { return object.Batch{Objects: objects} }), object.Place{})
	return []*tool.AppSpec{app}
}

// readsObject records that the app depends on the files of an object.
func readsObject(app *tool.AppSpec, o *object.Object) {
	for _, place := range append(slices.Clip(o.Origin.Patches), o.Origin.Place) {
		if place.Tree == "" {
			app.App.Files = append(app.App.Files, place.File)
		}
	}
}

const copyFromKey = "fluxcd.controlplane.io/copyFrom"

// copyData gives a ConfigMap or a Secret the data of the one that it copies, if that is known.
func copyData(d *tool.Definition, o *object.Object) {
	namespace, name, copies := strings.Cut(o.Annotation(copyFromKey), "/")
	if !copies || o.GroupKind != kinds.ConfigMap && o.GroupKind != kinds.Secret {
		return
	}
	if from := d.Find(o.Kind, namespace, name); from != nil && !from.Get("sops").Exists() {
		o.Body = o.Body.With("data", from.Get("data")).With("stringData", from.Get("stringData"))
	}
}

// LacksData reports whether o copies its data from an object that is unknown offline.
func LacksData(o *object.Object) bool {
	return o.Annotation(copyFromKey) != "" && !o.Get("data").Exists() && !o.Get("stringData").Exists()
}
