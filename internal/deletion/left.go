package deletion

import (
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
)

// removed reports whether s no longer serves anything. A Namespace that hangs
// has still lost its contents, and takes no new ones.
func (s *step) removed() bool {
	return s != nil && s.call != nil && !s.unsure && (s.gone || s.node.GroupKind == kinds.Namespace && s.pending > 0)
}

// finalClock is the clock of an object that outlives the walk.
func (w *walk) finalClock() clock {
	return func(n *graph.Node) timing {
		if s := w.steps[w.key(n)]; s.removed() && (!s.orphans || !isWorkload(n)) {
			return first
		}
		return inTime
	}
}

// recordLeft records the objects that stay and point at something that has gone.
// Namespaces come last, so that the cause is the object itself where that is known.
func (w *walk) recordLeft() {
	steps := w.order
	checked := map[*cluster]map[resource]bool{}
	for _, namespaces := range []bool{false, true} {
		for _, s := range steps {
			if !s.removed() || (s.node.GroupKind == kinds.Namespace) != namespaces {
				continue
			}
			c := s.key.cluster
			for _, ref := range c.refs().needs[s.node.ID] {
				if !w.called(w.key(ref.from)) {
					w.recordLeftReference(s, ref)
				}
			}
			if checked[c] == nil {
				checked[c] = map[resource]bool{}
			}
			w.recordLeftFinalizers(s, checked[c])
		}
	}
}

func (w *walk) recordLeftReference(s *step, ref reference) {
	c := s.key.cluster
	var reason string
	switch ref.Via {
	case ViaSubject:
		if s.node.GroupKind == kinds.ServiceAccount && s.node.Name == "default" {
			return // Kubernetes creates it again
		}
		reason = fmt.Sprintf("its subject %s is gone, and whoever creates that name again gets its access", ref.ID)
	case ViaNeed:
		if s.node.GroupKind != kinds.Namespace && w.finalClock().need(c, ref.Need).when == inTime {
			return // another binding stays
		}
		reason = fmt.Sprintf("its %s needs %s, which is gone", ref.Path, s.node)
	case ViaTarget:
		reason = fmt.Sprintf("its %s names %s, which is gone", ref.Path, ref.ID)
	default:
		if isWorkload(s.node) && w.finalClock().backend(c, c.refs().backends[ref.ID]).when == inTime {
			return
		}
		reason = fmt.Sprintf("it calls %s, which no longer answers", ref.ID)
		if ref.Via == ViaAPIService {
			reason += ", so every deletion of a Namespace hangs"
		}
	}
	w.record(&step{node: ref.from, outcome: Left, via: ref.Via, path: ref.Path, cause: s, reason: reason})
}

// recordLeftFinalizers records the objects whose last controller goes with s.
func (w *walk) recordLeftFinalizers(s *step, checked map[resource]bool) {
	c := s.key.cluster
	works := func(g grant) bool { return w.finalClock().grant(g).when == inTime }
	for _, r := range c.finalizers().served[s.node.ID] {
		if checked[r] || slices.ContainsFunc(c.finalizers().grants[r], works) {
			continue
		}
		checked[r] = true
		for _, n := range c.finalizers().objects[r] {
			lost, _ := w.finalClock().controller(c, n)
			if lost.when == inTime || lost.part == nil {
				continue
			}
			f, _ := FinalizerOf(w.graph, n)
			w.record(&step{
				node: n, outcome: Left, via: ViaFinalizer, path: f.Path, cause: w.steps[w.key(lost.part)],
				reason: fmt.Sprintf("its finalizer %s has lost its controller, so deleting it will hang", f.Name),
			})
		}
	}
}
