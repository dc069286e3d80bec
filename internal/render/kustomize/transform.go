package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/api/builtins" //nolint:staticcheck // the only export of the transformers
	"sigs.k8s.io/kustomize/api/filters/namespace"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/prunelint/prunelint/internal/object"
)

// transform applies the other fields that change objects, in kustomize's order.
//
//nolint:staticcheck // several of them are deprecated, and in use
func (l *layer) transform() {
	d, specs := &l.declaration, l.set.specs
	if l.Namespace != "" {
		l.each(l.field("namespace"), &builtins.NamespaceTransformerPlugin{
			ObjectMeta: types.ObjectMeta{Namespace: l.Namespace}, FieldSpecs: specs.Namespace, SetRoleBindingSubjects: namespace.DefaultSubjectsOnly,
		})
	}
	if l.NamePrefix != "" {
		l.each(l.field("namePrefix"), &builtins.PrefixTransformerPlugin{Prefix: l.NamePrefix, FieldSpecs: specs.NamePrefix})
	}
	if l.NameSuffix != "" {
		l.each(l.field("nameSuffix"), &builtins.SuffixTransformerPlugin{Suffix: l.NameSuffix, FieldSpecs: specs.NameSuffix})
	}
	for _, e := range entries(d, "labels", l.Labels) {
		if fields, err := specs.forLabel(e.value); err != nil {
			l.skip(e.at, err)
		} else {
			l.each(e.at, &builtins.LabelTransformerPlugin{Labels: e.value.Pairs, FieldSpecs: fields})
		}
	}
	if len(l.CommonLabels) > 0 {
		l.each(l.field("commonLabels"), &builtins.LabelTransformerPlugin{Labels: l.CommonLabels, FieldSpecs: specs.CommonLabels})
	}
	if len(l.CommonAnnotations) > 0 {
		l.each(l.field("commonAnnotations"), &builtins.AnnotationsTransformerPlugin{Annotations: l.CommonAnnotations, FieldSpecs: specs.CommonAnnotations})
	}
	for _, e := range entries(d, "patchesJson6902", l.PatchesJson6902) {
		l.patch(patchEntry{Patch: e.value, at: e.at, textKey: "patch", legacy: true})
	}
	for _, e := range entries(d, "replicas", l.Replicas) {
		l.scale(e.at, &builtins.ReplicaCountTransformerPlugin{Replica: e.value, FieldSpecs: specs.Replicas})
	}
	for _, e := range append(entries(d, "images", l.Images), entries(d, "imageTags", l.ImageTags)...) {
		if e.value.Name != "" {
			l.each(e.at, &builtins.ImageTagTransformerPlugin{ImageTag: e.value, FieldSpecs: specs.Images})
		}
	}
	for _, e := range entries(d, "replacements", l.Replacements) {
		l.replaceAll(e)
	}
	for _, e := range entries(d, "transformers", l.Transformers) {
		l.runTransformers(e)
	}
	for _, e := range entries(d, "validators", l.Validators) {
		l.skipValidators(e)
	}
}

// each applies a transformer that looks at one object at a time.
func (l *layer) each(at object.Place, t resmap.Transformer) { l.eachOf(l.set.items, at, t) }

func (l *layer) eachOf(items []*item, at object.Place, t resmap.Transformer) {
	reported := false
	for _, it := range items {
		if l.halted() {
			return
		}
		if err := l.change(it, t.Transform); err != nil && !reported {
			l.failed(at, explain(err, "The entry cannot be applied to "+it.String()))
			reported = true
		}
	}
}

func (l *layer) scale(at object.Place, t *builtins.ReplicaCountTransformerPlugin) {
	items := l.set.named(t.Replica.Name, func(id resid.ResId) bool {
		return slices.ContainsFunc(t.FieldSpecs, func(spec types.FieldSpec) bool { return id.IsSelected(&spec.Gvk) })
	})
	if len(items) == 0 {
		l.missing(at, "replica count", "the workload "+t.Replica.Name)
	}
	l.eachOf(items, at, t)
}
