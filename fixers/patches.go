package fixers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
)

// Patches returns a kustomization with inline patches that make the changes, after those
// that are listed in it. Each Target is the object as such a patch finds it, with a
// namespace only if the patch is to name that. Objects of one kind that get the same
// edits share an entry. refused[i] says why changes[i] was left out, or is nil.
func Patches(data []byte, listed object.Value, changes ...Change) (out []byte, refused []error) {
	list := newPatchList(listed)
	refused = collect.Map(changes, func(c Change) error { return list.add(c, c.Target.Namespace) })
	out, failed := Text(data, Change{Edits: []object.Edit{object.Set(object.At("patches"), list.value())}})
	for i, c := range changes {
		if err := cmp.Or(refused[i], failed[0]); err != nil {
			refused[i] = fmt.Errorf("%s: %w", c.Place.File, err)
		}
	}
	if !slices.Contains(refused, nil) {
		return data, refused
	}
	return out, refused
}

// PatchEntries returns entries for a list of patches that make the changes to the
// objects of their targets' kinds and names. Objects that get the same patch share one.
func PatchEntries(changes []Change) ([]object.Value, error) {
	list := newPatchList(object.Value{})
	for _, c := range changes {
		if err := list.add(c, ""); err != nil {
			return nil, err
		}
	}
	return list.value().Slice(), nil
}

// literalNames matches a pattern that only lists names.
var literalNames = regexp.MustCompile(`^\(?(([\w:-]|\\\.)+(\|([\w:-]|\\\.)+)*)\)?$`)

// namelessEntry is an entry of patches, less the name in its target.
type namelessEntry struct {
	patch  string
	target object.Value
}

// patchList is a kustomization's patches, with the names that are added to them.
type patchList struct {
	entries []object.Value
	// open gives the last entry of its kind whose target only lists names.
	open map[namelessEntry]int
	// written holds the names that the entries had, and added those that they gain.
	written map[int]map[string]bool
	added   map[int][]string
}

func newPatchList(patches object.Value) *patchList {
	l := &patchList{patches.Slice(), map[namelessEntry]int{}, map[int]map[string]bool{}, map[int][]string{}}
	for i, e := range l.entries {
		if names := literalNames.FindStringSubmatch(e.Get("target", "name").Str()); names != nil && e.Len() == 2 {
			l.open[namelessEntry{e.Get("patch").Str(), e.Get("target").With("name", object.Value{})}] = i
			l.written[i] = map[string]bool{}
			for name := range strings.SplitSeq(names[1], "|") {
				l.written[i][name] = true
			}
		}
	}
	return l
}

// add lists a patch for the change's target in a namespace, or else in any.
func (l *patchList) add(c Change, namespace string) error {
	patch, err := patchFor(c.Target.Body, c.Edits)
	if err != nil {
		return err
	}
	e, name := namelessEntry{patch: block(patch, 0)}, regexp.QuoteMeta(c.Target.Name)
	for key, pattern := range map[string]string{"group": c.Target.Group, "kind": c.Target.Kind, "namespace": regexp.QuoteMeta(namespace)} {
		if pattern != "" {
			e.target = e.target.With(key, object.String(pattern))
		}
	}
	i, joins := l.open[e]
	if !joins || l.written[i][name] { // then a later patch undoes that one
		i = len(l.entries)
		l.open[e] = i
		l.entries = append(l.entries, e.target.Below("target").With("patch", object.String(e.patch)))
	}
	l.added[i] = append(l.added[i], name)
	return nil
}

func (l *patchList) value() object.Value {
	entries := slices.Clone(l.entries)
	for i, added := range l.added {
		names := collect.SortedSet(added, slices.Collect(maps.Keys(l.written[i])))
		pattern := strings.Join(names, "|")
		if len(names) > 1 {
			pattern = "(" + pattern + ")"
		}
		entries[i] = entries[i].With("target", entries[i].Get("target").With("name", object.String(pattern)))
	}
	return object.List(entries...)
}

// patchFor returns the edits as a strategic-merge patch, which suits objects with
// and without the maps on the way, or else as a JSON patch.
func patchFor(body object.Value, edits []object.Edit) (object.Value, error) {
	if slices.ContainsFunc(edits, func(e object.Edit) bool { return !merges(body, e) }) {
		return operationsFor(body, edits)
	}
	return body.Pick("apiVersion", "kind").With("metadata", object.String("ignored").Below("name")).Apply(edits...)
}

// merges reports whether an edit sets a scalar below maps alone. A merge keeps the
// quotes of the value that it replaces, so it cannot change a type.
func merges(body object.Value, e object.Edit) bool {
	old := body.At(e.Path)
	return e.Op == object.SetOp && e.Value.Exists() && e.Value.Type() < object.ListType && (!old.Exists() || old.Type() == e.Value.Type()) &&
		!slices.ContainsFunc(e.Path.Steps(), func(s object.Step) bool { return s.IsIndex })
}

func operationsFor(body object.Value, edits []object.Edit) (object.Value, error) {
	var ops []object.Value
	for _, edit := range edits {
		after, err := body.Apply(edit)
		if err != nil {
			return object.Value{}, err
		}
		if after != body {
			ops = append(ops, operationFor(body, after, edit))
		}
		body = after
	}
	if len(ops) == 0 {
		return object.Value{}, errors.New("the fields to change come from elsewhere")
	}
	return object.List(ops...), nil
}

func operationFor(before, after object.Value, edit object.Edit) object.Value {
	// kustomize keeps notes of its own in the annotations, so that map is always there.
	isWhole := func(p object.Path) bool { return p != "" && p != object.At("metadata", "annotations") }
	at := edit.Path
	switch {
	case edit.Op == object.RemoveOp:
		for isWhole(at.Parent()) && before.At(at.Parent()).Len() == 1 {
			at = at.Parent()
		}
		return operation("remove", at.Pointer())
	case edit.Op == object.AppendOp && before.At(at).Exists():
		return operation("add", at.Pointer()+"/-").With("value", edit.Value)
	case before.At(at).Exists():
		return operation("replace", at.Pointer()).With("value", after.At(at))
	}
	for isWhole(at.Parent()) && !before.At(at.Parent()).Exists() {
		at = at.Parent()
	}
	return operation("add", at.Pointer()).With("value", after.At(at))
}

func operation(op, pointer string) object.Value {
	return object.Map(object.Entry{Key: "op", Value: object.String(op)}, object.Entry{Key: "path", Value: object.String(pointer)})
}
