package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/api/builtins" //nolint:staticcheck // the only export of the transformers
	"sigs.k8s.io/kustomize/api/filters/namespace"
	"sigs.k8s.io/kustomize/api/filters/replacement"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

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
		if err := it.change(t.Transform); err != nil && !reported {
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

// replaceAll applies one entry of replacements: an inline one, or a file of them.
func (l *layer) replaceAll(e entry[types.ReplacementField]) {
	if e.value.Path == "" {
		l.replace(e.value.Replacement, e.at)
		return
	}
	file, value, err := l.loadValue(e.value.Path, e.at)
	if err != nil {
		l.skip(e.at, err)
		return
	}
	written := []entry[object.Value]{{value, object.Place{File: file}}}
	if value.Type() == object.ListType {
		written = nil
		for i, item := range value.Items() {
			written = append(written, entry[object.Value]{item, object.Place{File: file, At: object.At().Index(i)}})
		}
	}
	for _, w := range written {
		if r, err := decodeLoosely[types.Replacement](w.value); err != nil {
			l.skip(w.at, err)
		} else {
			l.replace(r, w.at)
		}
	}
}

func (l *layer) replace(r types.Replacement, at object.Place) {
	if l.halted() {
		return
	}
	var sources []*item
	if r.Source != nil {
		for _, it := range l.set.items {
			if slices.ContainsFunc(it.ids(), func(id resid.ResId) bool { return id.IsSelectedBy(r.Source.ResId) }) {
				sources = append(sources, it)
			}
		}
		if len(sources) == 0 {
			l.missing(at, "replacement's source", describe(r.Source.ResId))
			l.set.mayDiffer = true
			return
		}
	}
	items := replacementItems(l.set.items, r, sources)
	nodes := make([]*yaml.RNode, len(items))
	growth := 0
	for i, it := range items {
		nodes[i] = &it.res.RNode
		growth -= weigh(it.res.YNode())
	}
	err := guarded(func() error {
		_, err := replacement.Filter{Replacements: []types.Replacement{r}}.Filter(nodes)
		return err
	})
	for _, it := range items {
		it.knownIDs = nil
		growth += weigh(it.res.YNode())
	}
	l.grow(growth)
	// A file that is kept out of Git leaves its generator without the source's field.
	if err != nil && !l.needSchemas(items) && !slices.ContainsFunc(sources, func(it *item) bool { return it.partial }) {
		l.failed(at, explain(err, "The replacement cannot be applied"))
	}
}

// replacementItems returns the objects that r may read or write, with a source
// that is declared twice counted once.
func replacementItems(all []*item, r types.Replacement, sources []*item) []*item {
	var selectors []*types.TargetSelectorRegex
	for _, target := range r.Targets {
		if target != nil && target.Select != nil {
			if selector, err := types.NewTargetSelectorRegex(&types.TargetSelector{Select: target.Select}); err == nil {
				selectors = append(selectors, selector)
			}
		}
	}
	if ambiguous(sources) {
		return sources
	}
	var items []*item
	for _, it := range all {
		selects := func(s *types.TargetSelectorRegex) bool { return slices.ContainsFunc(it.ids(), s.Selects) }
		if i := slices.Index(sources, it); i == 0 || i < 0 && slices.ContainsFunc(selectors, selects) {
			items = append(items, it)
		}
	}
	return items
}
