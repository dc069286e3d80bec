package kustomize

import (
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/filters/replacement"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/prunelint/prunelint/internal/object"
)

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
		sources = l.set.having(func(id resid.ResId) bool { return id.IsSelectedBy(r.Source.ResId) })
		if len(sources) == 0 {
			l.missing(at, "replacement's source", describe(r.Source.ResId))
			l.set.mayDiffer = true
			return
		}
		if ambiguous(sources) {
			l.skip(at, fault("Add its name or namespace.", "The replacement's source %s matches %d objects.", describe(r.Source.ResId), len(sources)))
			return
		}
	}
	items := l.set.replacementItems(r.Targets, sources)
	for _, part := range parts(r, sources) {
		err := l.copyField(part, items)
		if l.halted() {
			return
		}
		if err == nil {
			continue
		}
		// A file that is kept out of Git leaves a generated object without some fields.
		if !l.needSchemas(items) && !slices.ContainsFunc(items, func(it *item) bool { return it.partial }) {
			l.failed(at, explain(err, "The replacement cannot be applied"))
		}
		return
	}
}

// replacementItems returns the first source and the objects that targets may select.
func (s *set) replacementItems(targets []*types.TargetSelector, sources []*item) []*item {
	var selectors []*types.TargetSelectorRegex
	for _, target := range targets {
		if target != nil && target.Select != nil {
			if selector, err := types.NewTargetSelectorRegex(&types.TargetSelector{Select: target.Select}); err == nil {
				selectors = append(selectors, selector)
			}
		}
	}
	items := s.having(func(id resid.ResId) bool {
		return slices.ContainsFunc(selectors, func(s *types.TargetSelectorRegex) bool { return s.Selects(id) })
	})
	items = slices.DeleteFunc(items, func(it *item) bool { return slices.Contains(sources, it) })
	return append(items, sources[:min(len(sources), 1)]...)
}

// parts splits a replacement by target field, so that one which copies a field
// into itself is stopped before it doubles too often. One that may change what
// its source selects stays whole.
func parts(r types.Replacement, sources []*item) []types.Replacement {
	var split []types.Replacement
	for _, target := range r.Targets {
		if len(sources) == 0 || target == nil || len(target.FieldPaths) == 0 {
			return []types.Replacement{r}
		}
		for _, field := range target.FieldPaths {
			if identityField.MatchString(field) {
				return []types.Replacement{r}
			}
			part, one := r, *target
			one.FieldPaths, part.Targets = []string{field}, []*types.TargetSelector{&one}
			split = append(split, part)
		}
	}
	if len(split) == 0 {
		return []types.Replacement{r}
	}
	return split
}

var identityField = regexp.MustCompile(`^\.?(apiVersion|kind|metadata)\b`)

func (b *build) copyField(r types.Replacement, items []*item) error {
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
	b.grow(growth)
	return err
}
