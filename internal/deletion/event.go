package deletion

import (
	"cmp"
	"slices"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// event is one prune or teardown of an app, or a person's own delete calls.
type event struct {
	// parent is the call that deletes the app's definition, if one does.
	parent *call
	// preDeleteHook is set when a hook runs first, which may delete anything in a safe order.
	preDeleteHook bool
}

// call is a place in an event's order of delete calls.
type call struct {
	event *event
	deployer.Stage
}

// tearDown deletes an app. definition is nil if it is one of Request.Teardown.
func (w *walk) tearDown(app *graph.App, definition *step) {
	definesApps := func(n *graph.Node) bool { return w.graph.Children(n) != nil }
	elsewhere := w.only != nil && app.Cluster != w.only.Name && !slices.ContainsFunc(app.Nodes, definesApps)
	if w.spared = w.spared || elsewhere; elsewhere || w.tornDown[app] {
		return
	}
	w.tornDown[app] = true
	e := &event{}
	if definition != nil {
		e.parent = definition.call
	}
	e.preDeleteHook = !w.request.IgnoreHangs && slices.ContainsFunc(app.Nodes, func(n *graph.Node) bool {
		if n.GroupKind != kinds.Job && n.GroupKind != kinds.Pod {
			return false
		}
		hook := n.Sync().Hook
		return hook != nil && hook.PreDelete
	})
	w.deploy(e, deployer.Teardown, app.Nodes, definition)
}

// deploy asks the deployer about each node, and makes its delete calls in order.
func (w *walk) deploy(e *event, kind deployer.Event, nodes []*graph.Node, definition *step) {
	var calls []*step
	var awaited []*graph.Node
	for _, s := range w.judgeAll(nodes, kind, definition) {
		n := s.node
		if s.outcome == Kept {
			w.record(s)
			continue
		}
		s.call = &call{e, n.App.Deployer.Stage(&n.Object, kind)}
		calls = append(calls, s)
		// A deployer that deletes in the foreground keeps its own object as long.
		if s.cascade == deployer.Foreground && definition != nil && w.key(n) != definition.key {
			awaited = append(awaited, n)
		}
	}
	if !slices.ContainsFunc(calls, func(s *step) bool { return !s.call.Tentative }) {
		for _, s := range calls {
			s.call.Wave = 0
		}
	}
	slices.SortStableFunc(calls, func(a, b *step) int {
		return cmp.Or(cmp.Compare(a.call.Wave, b.call.Wave), cmp.Compare(a.call.Rank, b.call.Rank))
	})
	if rest := w.wave(calls, definition); len(rest) > 0 && w.mode != ignoreHangs {
		for _, s := range rest {
			w.record(&step{
				node: s.node, outcome: Stuck, via: s.via, cause: s.cause, onCommand: s.onCommand,
				reason: "its deployer never finishes an earlier wave",
			})
		}
	}
	w.hold(definition, ViaTeardown, awaited)
}

// wave makes the calls of the first wave, and returns the rest, which follow
// when its objects are gone.
func (w *walk) wave(calls []*step, definition *step) (rest []*step) {
	var nodes []*graph.Node
	for rest = calls; len(rest) > 0 && rest[0].call.Wave == calls[0].call.Wave; rest = rest[1:] {
		w.remove(rest[0])
		if definition == nil || rest[0].key != definition.key {
			nodes = append(nodes, rest[0].node)
		}
	}
	if len(rest) > 0 {
		w.after(nodes, func() { w.queue = append(w.queue, func() { w.wave(rest, definition) }) })
	}
	return rest
}

// judgeAll returns a step for each node, which is Kept or else a delete call.
func (w *walk) judgeAll(nodes []*graph.Node, kind deployer.Event, definition *step) []*step {
	steps := make([]*step, len(nodes))
	var sparing []*step
	var kept []*graph.Node
	for i, n := range nodes {
		v := w.graph.Judge(n, kind)
		if steps[i] = w.judge(n, v, kind, definition); v.Fate == deployer.Kept {
			kept = append(kept, n)
		} else if v.SparesKept {
			sparing = append(sparing, steps[i])
		}
	}
	if len(sparing) == 0 {
		return steps
	}
	holdsKept := map[object.ID]bool{}
	for _, n := range kept {
		holdsKept[kinds.NamespaceID(n.Namespace)], holdsKept[crdOf(w.graph, n.GroupKind)] = true, true
	}
	for _, s := range sparing {
		if holdsKept[s.node.ID] {
			s.outcome, s.reason = Kept, "its deployer spares it for the sake of a kept object that it holds"
		}
	}
	return steps
}

func (w *walk) judge(n *graph.Node, v deployer.Verdict, kind deployer.Event, definition *step) *step {
	s := &step{node: n, outcome: Deleted, via: ViaPrune, reason: v.Reason, cause: definition, onCommand: v.Fate == deployer.DeletedOnCommand}
	if kind == deployer.Teardown {
		s.via = ViaTeardown
	}
	switch {
	case !v.Deletes():
		s.outcome = Kept
	case s.onCommand && (definition != nil || !w.request.OnCommand):
		s.outcome, s.reason = Kept, "it goes only on a person's command: "+v.Reason
	case w.request.Adopted != nil && w.request.Adopted(n):
		s.outcome, s.reason = Kept, "another app takes it over"
	case definition != nil && definition.orphans && definition.node.GroupKind == kinds.ApplicationSet:
		s.outcome, s.reason = Kept, "it is orphaned"
	case definition != nil && w.losesRights(definition):
		s.outcome, s.reason = Kept, "the ServiceAccount of its HelmRelease loses its rights before the uninstall"
	case v.Unless == deployer.Released && definition != nil && definition.cascade == deployer.Foreground:
		s.outcome, s.reason = Kept, "its ApplicationSet releases it, though Argo CD promises that only with PrunePropagationPolicy=background"
	case v.Unless == deployer.Released:
		s.outcome, s.reason = Kept, "its ApplicationSet releases it before it goes"
	case definition != nil:
		s.cascade, s.onCommand, s.unsure = v.Cascade, definition.onCommand, definition.unsure
	default:
		s.cascade = v.Cascade
	}
	return s
}
