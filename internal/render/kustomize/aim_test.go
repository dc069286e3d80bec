package kustomize

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prunelint/prunelint/fixers"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

const vendored = `
-- app/kustomization.yaml --
resources: [../base]
namePrefix: app-
-- base/kustomization.yaml --
# Keep this comment.
resources:
  - generated.yaml
nameSuffix: -base
-- base/generated.yaml --
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.x.io}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: b.x.io, annotations: {own: a}}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: c.x.io}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a-x.io}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: j, ownerReferences: [{name: o}], annotations: {a: b}}, spec: {list: [1], quoted: "5"}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: j, namespace: other}}
`

// addPatches patches some documents, and has krusty prove that only they change.
func addPatches(t *testing.T, edits []object.Edit, docs ...int) string {
	t.Helper()
	const file = "base/kustomization.yaml"
	fsys := filesOf(vendored)
	builder, text := NewBuilder(fsys, Hooks{}), fsys[file].Data
	var want []object.Value
	var targets []*object.Object
	for _, o := range builder.Build(t.Context(), Request{Dir: "app"}).Objects {
		if slices.Contains(docs, o.Origin.Doc) {
			targets = append(targets, new(o))
			o.Body, _ = o.Body.Apply(edits...)
		}
		want = append(want, o.Body)
	}
	for _, batch := range [][]*object.Object{targets[:1], targets[1:]} { // the second joins the entry of the first
		aim := builder.Aim(t.Context(), file, text, batch)
		changes := collect.Map(aim.Targets, func(o object.Object) fixers.Change { return fixers.Change{Edits: edits, Target: &o} })
		var refused []error
		text, refused = fixers.Patches(text, aim.Listed, changes...)
		if refused = append(refused, aim.Refused...); errors.Join(refused...) != nil {
			t.Fatal(refused)
		}
	}
	edited := maps.Clone(fsys)
	edited[file] = &fstest.MapFile{Data: text}
	out, err := krustyBuild(t, edited, "app")
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	got, _ := yamlfile.Values(out)
	expect(t, canonical(got), canonical(want))
	return string(text)
}

func TestAddPatchFolds(t *testing.T) {
	keep := object.Set(object.AnnotationPath("helm.sh/resource-policy"), object.String("keep"))
	expect(t, addPatches(t, []object.Edit{keep}, 0, 1, 2), `
# Keep this comment.
resources:
  - generated.yaml
nameSuffix: -base
patches:
  - patch: |
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata:
        annotations:
          helm.sh/resource-policy: keep
        name: ignored
    target:
      group: apiextensions.k8s.io
      kind: CustomResourceDefinition
      name: (a\.x\.io|b\.x\.io|c\.x\.io)
`)
}

func TestAddPatchMakesEveryEdit(t *testing.T) {
	for _, edits := range [][]object.Edit{
		{object.Set(object.At("spec", "ttlSecondsAfterFinished"), object.Int(60)), object.Set(object.LabelPath("a"), object.String("yes"))},
		{object.Remove(object.At("metadata", "ownerReferences").Index(0)), object.Set(object.LabelPath("prunelint/owner"), object.String("o"))},
		{object.Remove(object.AnnotationPath("a")), object.Set(object.AnnotationPath("c/d"), object.String("true"))},
		{object.Append(object.At("spec", "list"), object.Int(2)), object.Append(object.At("spec", "new", "list"), object.Int(3))},
		{object.Set(object.At("spec", "list").Index(0), object.Int(2))},
		{object.Set(object.At("spec", "quoted"), object.Int(5))},
	} {
		addPatches(t, edits, 4)
	}
}

func TestAddPatchRefusesToWiden(t *testing.T) {
	fsys := filesOf(vendored + `
-- both/kustomization.yaml --
resources: [../app, own.yaml]
-- both/own.yaml --
{apiVersion: batch/v1, kind: Job, metadata: {name: j}}
`)
	builder := NewBuilder(fsys, Hooks{})
	objects := builder.Build(t.Context(), Request{Dir: "both"}).Objects
	const file = "both/kustomization.yaml"
	aim := builder.Aim(t.Context(), file, fsys[file].Data, []*object.Object{&objects[len(objects)-1]})
	if err := aim.Refused[0]; err == nil || !strings.Contains(err.Error(), "another object") {
		t.Errorf("got %v", err)
	}
}
