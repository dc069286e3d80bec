package fix

import (
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/check"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/object"
)

// sharing knows which other objects an edit to a document reaches: those of
// the overlays on a base, of a loop in a template, or that one patch selects.
type sharing struct {
	graph *graph.Graph
	// wanted holds the fields that the fix of a warning or an error edits, and
	// whether one such fix is safe.
	wanted map[nodeField]bool
	// These give the findings that speak against an edit. A harmful one has both
	// the edit and a reason to withhold it.
	ignored, risky, harmful map[writtenField][]*lint.Result
	patched                 memo.Value[map[object.Place][]*graph.Node]
	bystanders              memo.Map[writtenField, []*graph.Node]
}

type nodeField struct {
	node *graph.Node
	path object.Path
}

// writtenField is a field of the objects that one document declares or patches.
type writtenField struct {
	place object.Place
	path  object.Path
}

func newSharing(x *check.State) *sharing {
	s := &sharing{
		graph: x.Graph, wanted: map[nodeField]bool{},
		ignored: map[writtenField][]*lint.Result{}, risky: map[writtenField][]*lint.Result{}, harmful: map[writtenField][]*lint.Result{},
	}
	eachEdit(x.Findings, func(f *lint.Result, at nodeField) {
		if f.Severity > lint.Note {
			s.wanted[at] = s.wanted[at] || f.Fix.Safe()
		}
	})
	eachEdit(x.Findings, func(f *lint.Result, at nodeField) {
		switch {
		case f.NoFix != "":
			enter(s.harmful, f, at.path)
		case f.Fix.Safe() || s.wanted[at]:
		default:
			// What a patch sets, no edit below that patch can change.
			if writers := x.Texts.Writers(f.Node, at.path); len(writers) > 0 && sets(f.Fix, at.path) {
				key := writtenField{writers[0].Patch, at.path}
				s.risky[key] = append(s.risky[key], f)
			} else {
				enter(s.risky, f, at.path)
			}
		}
	})
	eachEdit(x.Ignored, func(f *lint.Result, at nodeField) {
		if _, wanted := s.wanted[at]; !wanted {
			enter(s.ignored, f, at.path)
		}
	})
	return s
}

func sets(fix *lint.Fix, path object.Path) bool {
	return slices.ContainsFunc(fix.Edits, func(edit object.Edit) bool { return edit.Path == path && edit.Op == object.SetOp })
}

func eachEdit(findings []*lint.Result, visit func(*lint.Result, nodeField)) {
	for _, f := range findings {
		if f.Fix == nil {
			continue
		}
		for _, edit := range f.Fix.Edits {
			visit(f, nodeField{f.Node, edit.Path})
		}
	}
}

// enter files a finding under each source of its object.
func enter(index map[writtenField][]*lint.Result, f *lint.Result, path object.Path) {
	places := f.Node.Origin.Patches
	// A generated object's place is that of its generator, which is never edited.
	if f.Node.Origin.Form != object.Generated {
		places = append(slices.Clip(places), f.Node.Origin.Place)
	}
	for _, place := range places {
		key := writtenField{place, path}
		index[key] = append(index[key], f)
	}
}

// judge returns the risk that an edit to n at place has for the other objects
// that it reaches, or an error if one of them must not get it. With patchers, the
// edit is a patch in those kustomizations, and reaches only the apps that build one.
func (s *sharing) judge(n *graph.Node, place object.Place, edit object.Edit, patchers []string) (risk string, err error) {
	at, file := writtenField{place, edit.Path}, place.File
	if len(patchers) > 0 {
		file = patchers[0]
	}
	reached := func(index map[writtenField][]*lint.Result) *lint.Result {
		for _, f := range index[at] {
			if len(patchers) == 0 || slices.ContainsFunc(patchers, func(p string) bool { return slices.Contains(f.Node.App.Files, p) }) {
				return f
			}
		}
		return nil
	}
	if f := reached(s.ignored); f != nil {
		return "", fmt.Errorf("the edit to %s would also reach %s in app %s, where %s is ignored", file, f.Node.ID, f.Node.App.Name, f.Rule.Name)
	}
	if f := reached(s.harmful); f != nil && edit.Op != object.RemoveOp {
		return "", fmt.Errorf("the edit to %s would also reach %s in app %s, where %s", file, f.Node.ID, f.Node.App.Name, f.NoFix)
	}
	if at.place != n.Origin.Place {
		for _, other := range s.bystandersOf(at) {
			if other.Origin.Place != n.Origin.Place {
				return "", fmt.Errorf("a patch in %s sets the field for %s too; give this object a patch of its own", at.place.File, other.ID)
			}
		}
	}
	if f := reached(s.risky); f != nil {
		return fmt.Sprintf("the edit also reaches %s in app %s, where %s", f.Node.ID, f.Node.App.Name, f.Fix.Risk), nil
	}
	return "", nil
}

// bystandersOf returns objects that a patch applies to and that need no edit to
// the field: two from different documents, so that one differs from any other.
func (s *sharing) bystandersOf(at writtenField) []*graph.Node {
	patched := s.patched.Get(func() map[object.Place][]*graph.Node {
		return collect.Index(slices.Collect(s.graph.Nodes()), func(n *graph.Node) []object.Place { return n.Origin.Patches })
	})
	return s.bystanders.Get(at, func() (nodes []*graph.Node) {
		for _, n := range patched[at.place] {
			if _, wanted := s.wanted[nodeField{n, at.path}]; !wanted && (nodes == nil || len(nodes) == 1 && nodes[0].Origin.Place != n.Origin.Place) {
				nodes = append(nodes, n)
			}
		}
		return nodes
	})
}
