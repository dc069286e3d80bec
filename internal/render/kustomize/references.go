package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/api/filters/fieldspec"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/prunelint/prunelint/internal/collect"
)

// renames indexes objects by the names that they once had. kustomize's own
// filter searches all objects for each reference, and ends the process on some
// errors.
type renames struct {
	byName map[formerName][]*item
	moves  map[move]bool
	afford func(steps int) bool
}

// move says that some object was first in one namespace and is now in another.
type move struct {
	first, current string
	// written says that the object names its current namespace, and does not just
	// fall into the default one.
	written bool
}

// formerName finds the objects that had a name and are, or were first, in a
// namespace.
type formerName struct{ name, namespace, firstNamespace string }

// anywhere stands for every namespace.
const anywhere = ""

// reference is a field that names an object of some kind.
type reference struct {
	path   string
	target resid.Gvk
}

// followRenames makes references name their objects as they are called now.
func (l *layer) followRenames() {
	index := indexRenames(l.set.items, l.afford)
	if len(index.byName) == 0 {
		return
	}
	refsByKind := map[resid.Gvk][]reference{}
	for _, it := range l.set.items {
		if l.halted() {
			return
		}
		kind := it.ids()[0].Gvk
		if _, known := refsByKind[kind]; !known {
			refsByKind[kind] = l.set.specs.referencesIn(kind)
		}
		for _, ref := range refsByKind[kind] {
			filter := fieldspec.Filter{FieldSpec: types.FieldSpec{Path: ref.path}, SetValue: func(field *yaml.RNode) error {
				return index.follow(it, ref, field)
			}}
			if err := guarded(func() error { return it.res.PipeE(filter) }); err != nil {
				l.failed(it.origin.Place, explain(err, "The field "+ref.path+" of "+it.String()+" cannot be read"))
				break
			}
		}
	}
}

func (s *fieldSpecs) referencesIn(kind resid.Gvk) []reference {
	var refs []reference
	for _, spec := range s.NameReference {
		for _, field := range spec.Fields {
			if kind.IsSelected(&field.Gvk) {
				refs = append(refs, reference{field.Path, spec.Gvk})
			}
		}
	}
	return refs
}

func indexRenames(items []*item, afford func(int) bool) renames {
	index := renames{map[formerName][]*item{}, map[move]bool{}, afford}
	for _, it := range items {
		ids := it.ids()
		first, current := ids[0].EffectiveNamespace(), it.id().EffectiveNamespace()
		if !ids[0].IsClusterScoped() {
			for _, m := range []move{{first, current, false}, {first, it.id().Namespace, true}, {first, anywhere, false}} {
				index.moves[m] = true
			}
		}
		for _, id := range ids[:len(ids)-1] {
			for _, key := range []formerName{{id.Name, current, anywhere}, {id.Name, anywhere, first}, {id.Name, anywhere, anywhere}} {
				if known := index.byName[key]; len(known) == 0 || known[len(known)-1] != it {
					index.byName[key] = append(known, it)
				}
			}
		}
	}
	return index
}

// follow updates a name, a map with a name and a namespace, or a list of either.
func (r renames) follow(from *item, ref reference, field *yaml.RNode) error {
	if field.YNode().Kind == yaml.SequenceNode {
		return field.VisitElements(func(element *yaml.RNode) error { return r.follow(from, ref, element) })
	}
	name, namespace := field, (*yaml.MapNode)(nil)
	isMap := field.YNode().Kind == yaml.MappingNode
	if isMap {
		if field.Field("name") == nil {
			return nil
		}
		name, namespace = field.Field("name").Value, field.Field("namespace")
	}
	if yaml.IsMissingOrNull(name) {
		return nil
	}
	found := r.candidates(from, name.YNode().Value, namespace)
	if !r.afford(1 + len(found)) {
		return nil
	}
	if found = narrow(found, from, ref); len(found) == 0 {
		return nil
	}
	to := found[0].id()
	if slices.ContainsFunc(found, func(it *item) bool { return it.id().Name != to.Name || isMap && it.id().Namespace != to.Namespace }) {
		return fault("Give those objects different names in their bases.", "The field %s of %s could mean any of %d renamed objects.", ref.path, from, len(found))
	}
	if to.Name != name.YNode().Value {
		if err := name.PipeE(yaml.FieldSetter{StringValue: to.Name}); err != nil {
			return err
		}
	}
	if isMap && to.Namespace != "" {
		return field.PipeE(yaml.FieldSetter{Name: "namespace", StringValue: to.Namespace})
	}
	return nil
}

// candidates returns the objects once called name that from can see. A reference's
// own namespace means the first namespace of objects if any had it, else their
// current one.
func (r renames) candidates(from *item, name string, namespace *yaml.MapNode) []*item {
	if len(r.byName[formerName{name: name}]) == 0 {
		return nil
	}
	visible := visibleNamespaces(from)
	var written string
	byFirst := false
	if namespace != nil {
		if written = namespace.Value.YNode().Value; written == anywhere {
			return nil
		}
		byFirst = slices.ContainsFunc(visible, func(current string) bool { return r.moves[move{written, current, current != visible[0]}] })
	}
	if visible[0] == anywhere {
		if byFirst {
			return r.byName[formerName{name, anywhere, written}]
		}
		return r.byName[formerName{name, written, anywhere}]
	}
	var found []*item
	for _, current := range visible {
		for _, it := range r.byName[formerName{name, current, anywhere}] {
			inWritten := namespace == nil || byFirst && it.ids()[0].EffectiveNamespace() == written || !byFirst && current == written
			if inWritten && (current == visible[0] || it.id().IsClusterScoped() || it.id().Kind == "ServiceAccount" && it.id().Namespace == current) {
				found = append(found, it)
			}
		}
	}
	return found
}

// visibleNamespaces returns where an object's references may lead, its own
// namespace first.
func visibleNamespaces(from *item) []string {
	id := from.id()
	if id.IsClusterScoped() {
		return []string{anywhere}
	}
	visible := []string{id.EffectiveNamespace(), resid.TotallyNotANamespace}
	if subjects := from.res.Field("subjects"); id.Kind == "RoleBinding" && subjects != nil {
		for _, node := range subjects.Value.Content() {
			subject := yaml.NewRNode(node)
			if namespace := scalarAt(subject, "namespace"); scalarAt(subject, "kind") == "ServiceAccount" && namespace != "" && !slices.Contains(visible, namespace) {
				visible = append(visible, namespace)
			}
		}
	}
	return visible
}

// narrow keeps the candidates of the right kind, and of those the ones that were
// renamed together with from.
func narrow(candidates []*item, from *item, ref reference) []*item {
	keepKind := func(kind resid.Gvk) {
		candidates = collect.Filter(candidates, func(it *item) bool {
			return slices.ContainsFunc(it.ids()[:len(it.ids())-1], func(id resid.ResId) bool { return id.IsSelected(&kind) })
		})
	}
	keepKind(ref.target)
	if role := from.res.Field("roleRef"); ref.path == "roleRef/name" && role != nil && role.Value.Field("apiGroup") != nil {
		keepKind(resid.Gvk{Group: scalarAt(role.Value, "apiGroup"), Kind: scalarAt(role.Value, "kind")})
	}
	for _, allowEmpty := range []bool{true, false} {
		if len(candidates) > 1 {
			candidates = collect.Filter(candidates, func(it *item) bool { return it.res.PrefixesSuffixesEquals(from.res, allowEmpty) })
		}
	}
	return candidates
}

// scalarAt returns the scalar that some keys lead to, or "".
func scalarAt(node *yaml.RNode, keys ...string) string {
	for _, key := range keys {
		field := node.Field(key)
		if field == nil || yaml.IsMissingOrNull(field.Value) {
			return ""
		}
		node = field.Value
	}
	return node.YNode().Value
}
