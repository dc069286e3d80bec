package kustomize

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
)

// Aim says how a patch at the end of a kustomization's list reaches some objects and no others.
type Aim struct {
	// Listed are the patches that the kustomization has.
	Listed object.Value
	// Targets are the objects as that patch finds them. One has a namespace only if the
	// patch has to name it.
	Targets []object.Object
	// Refused says for each object why no patch can single it out, or is nil.
	Refused []error
}

// Aim builds text, the current content of a kustomization file, as far as its last patch,
// and finds there what becomes each of the targets.
func (b *Builder) Aim(ctx context.Context, file string, text []byte, targets []*object.Object) Aim {
	k := parseKustomization(file, text)
	if hasProblems(k.problems) {
		return Aim{Refused: slices.Repeat([]error{fmt.Errorf("%s is not a valid kustomization", file)}, len(targets))}
	}
	aim := Aim{k.fields.Get("patches"), make([]object.Object, len(targets)), make([]error, len(targets))}
	request := Request{Dir: path.Dir(file)}
	if _, ok := b.run(ctx, request, func(run *build) {
		l := run.newLayer(k, request.Dir, &set{}, "")
		l.visiting = []string{l.dir}
		l.gather()
		l.applyPatches()
		byPlace := collect.Index(l.set.items, func(it *item) []object.Place { return []object.Place{l.anchor(it.origin.Place)} })
		for i, target := range targets {
			aim.Targets[i], aim.Refused[i] = l.aimAt(target, byPlace[target.Origin.Place])
		}
	}); !ok {
		return Aim{Refused: slices.Repeat([]error{fmt.Errorf("%s cannot be built", file)}, len(targets))}
	}
	return aim
}

// becoming returns that of the items from one place which becomes target, or nil. A chart
// gives one place several, and later steps may add to a name and change a namespace.
func becoming(target *object.Object, items []*item) *item {
	items = collect.Filter(items, func(it *item) bool { return it.id().Kind == target.Kind })
	if len(items) > 1 {
		items = slices.DeleteFunc(items, func(it *item) bool { return !strings.Contains(target.Name, it.id().Name) })
		longest := 0
		for _, it := range items {
			longest = max(longest, len(it.id().Name))
		}
		items = slices.DeleteFunc(items, func(it *item) bool { return len(it.id().Name) < longest })
	}
	if len(items) > 1 {
		items = slices.DeleteFunc(items, func(it *item) bool { return it.id().Namespace != target.Namespace })
	}
	if len(items) != 1 || items[0].id().Name == "" {
		return nil
	}
	return items[0]
}

func (l *layer) aimAt(target *object.Object, candidates []*item) (object.Object, error) {
	it := becoming(target, candidates)
	if it == nil {
		return object.Object{}, fmt.Errorf("%s: no patch can single out %s", l.file, target)
	}
	id := it.id()
	selectsOne := func(namespace string) bool {
		pattern := resid.NewResIdWithNamespace(resid.Gvk{Group: id.Group, Kind: id.Kind}, regexp.QuoteMeta(id.Name), regexp.QuoteMeta(namespace))
		selected, err := l.set.selected(&types.Selector{ResId: pattern})
		return err == nil && slices.Equal(selected, []*item{it})
	}
	namespace, seesAll := "", !l.set.mayLack && l.Kind != types.ComponentKind
	if !id.IsClusterScoped() && (id.Namespace != "" || !seesAll || !selectsOne("")) {
		namespace = id.EffectiveNamespace()
	}
	o, ok := l.snapshot(it)
	if !ok || !selectsOne(namespace) {
		return o, fmt.Errorf("%s: a patch for %s would also change another object of that name", l.file, target)
	}
	o.ID = object.ID{GroupKind: object.GroupKind{Group: id.Group, Kind: id.Kind}, Namespace: namespace, Name: id.Name}
	return o, nil
}
