package fixers

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// document is the text of one document with its reading.
type document struct {
	raw   string
	file  *yamlfile.File
	root  *yaml.Node
	value object.Value
}

func openDocument(raw string) (*document, error) {
	d := &document{raw: raw, file: yamlfile.Open([]byte(raw))}
	if len(d.file.Docs) != 1 {
		return nil, errUnsafe
	}
	var err error
	if d.root, err = d.file.Root(0); err != nil {
		return nil, err
	}
	d.value, err = yamlfile.Value(d.root)
	return d, err
}

// target is a node that requests edit.
type target struct {
	slot
	path      object.Path
	have      object.Value
	want      draft
	revisions []revision
}

// prepare plans the requests, and refuses those that have no plan.
func (d *document) prepare(requests []request) []*target {
	shared := aliased(d.root)
	var targets []*target
	byNode := map[*yaml.Node]*target{}
	for _, r := range requests {
		at, rest, err := d.find(r.Place.At, shared)
		if *r.refused = err; err != nil {
			continue
		}
		t := byNode[at.node]
		if t == nil {
			have := d.value
			if at.node != d.root {
				have, _ = yamlfile.Value(at.node) // the whole document has been read
			}
			t = &target{slot: at, path: r.Place.At[:len(r.Place.At)-len(rest)], have: have, want: draft{value: have}}
			byNode[at.node], targets = t, append(targets, t)
		}
		*r.refused = t.take(rest, r.Edits, shared)
	}
	return targets
}

// find follows path to its end or to a scalar, whichever comes first.
func (d *document) find(path object.Path, shared nodeSet) (at slot, rest object.Path, err error) {
	for at, rest = (slot{node: d.root}), path; rest != "" && at.node.Kind != yaml.ScalarNode; {
		n, passed := at.node, path[:len(path)-len(rest)]
		var step object.Step
		step, rest = rest.Cut()
		index := -1
		switch {
		case n.Kind == yaml.AliasNode:
			return at, rest, sharedError(passed, n.Value)
		case shared[n]:
			return at, rest, sharedError(passed, n.Anchor)
		case step.IsIndex && n.Kind == yaml.SequenceNode && step.Index < len(n.Content):
			index = step.Index
		case !step.IsIndex:
			_, value := yamlfile.Lookup(n, step.Key)
			if index = slices.Index(n.Content, value); index < 0 && value != nil {
				return at, rest, mergedError(passed.Key(step.Key))
			}
		}
		if index < 0 {
			return at, rest, fmt.Errorf("the document has no %s", path)
		}
		at = at.child(index)
	}
	return at, rest, nil
}

// take adds edits at inner, a path into the YAML that the target's string holds.
func (t *target) take(inner object.Path, edits []object.Edit, shared nodeSet) error {
	var want draft
	var err error
	reachesIn := slices.ContainsFunc(edits, func(e object.Edit) bool { return e.Path != "" || e.Op == object.AppendOp })
	if inner != "" || reachesIn && t.want.value.Type() == object.StringType {
		want.value, err = t.editInline(inner, edits)
	} else {
		want, err = t.want.edited(edits)
	}
	if err != nil {
		return err
	}
	revisions, err := plan(t.slot, t.have, want, shared)
	if err == nil {
		t.want, t.revisions = want, revisions
	}
	return err
}

func (t *target) editInline(inner object.Path, edits []object.Edit) (object.Value, error) {
	data := []byte(t.want.value.Str())
	file := yamlfile.Parse(data)
	doc, at := file.Choose(inner)
	switch {
	case doc >= len(file.Docs) || file.Docs[doc].Err == nil && file.Docs[doc].Node.Kind == yaml.ScalarNode:
		return object.Value{}, fmt.Errorf("%s holds no map or list", describe(t.path))
	case len(file.Docs) > 1 && at == inner:
		return object.Value{}, fmt.Errorf("%s holds several documents", describe(t.path))
	case t.node.Style&yaml.FoldedStyle != 0:
		return object.Value{}, errors.New("the YAML is in a folded string (>), whose lines cannot be kept; write it with |")
	}
	out, refused := Text(data, Change{Place: object.Place{Doc: doc, At: at}, Edits: edits})
	return object.String(string(out)), refused[0]
}

// rewrite returns the edited document, or nil if that does not read as intended.
func (d *document) rewrite(targets []*target, house style) *document {
	targets = slices.DeleteFunc(targets, func(t *target) bool { return len(t.revisions) == 0 })
	if len(targets) == 0 {
		return d
	}
	s := newSplicer(d, house)
	wanted := make([]object.Edit, len(targets))
	for i, t := range targets {
		wanted[i] = object.Set(t.path, t.want.value)
		for _, r := range t.revisions {
			s.revise(r)
		}
	}
	want := setAll(d.value, wanted)
	for _, text := range s.results() {
		if edited, err := openDocument(text); err == nil && edited.value == want && (edited.isJSON() || !d.isJSON()) {
			return edited
		}
	}
	return nil
}

func (d *document) isJSON() bool { return d.file.Docs[0].JSON }

func (d *document) endsLine() bool { return strings.HasSuffix(d.file.Text(), "\n") }

// setAll is Value.Apply for Set edits at existing paths that do not overlap. It
// makes one pass where Apply makes one for each edit.
func setAll(v object.Value, edits []object.Edit) object.Value {
	if len(edits) == 0 {
		return v
	}
	below := map[object.Step][]object.Edit{}
	for _, edit := range edits {
		if edit.Path == "" {
			return edit.Value
		}
		step, rest := edit.Path.Cut()
		below[step] = append(below[step], object.Set(rest, edit.Value))
	}
	return v.MapChildren(func(step object.Step, child object.Value) object.Value { return setAll(child, below[step]) })
}
