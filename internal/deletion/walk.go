package deletion

import (
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// raceMode says how a walk decides the outcomes that depend on timing.
type raceMode uint8

const (
	ignoreHangs raceMode = iota
	winRaces
	loseRaces
)

// walk simulates one deletion, as the deployers and Kubernetes would.
type walk struct {
	*simulation
	mode raceMode
	// steps holds the latest step of each object, and order every step.
	steps map[*key]*step
	order []*step

	// queue is the pending work. uncertain is work that depends on something
	// outside the input, and runs only when the queue is empty.
	queue, uncertain []func()
	onGone           map[*key][]func()
	owners           map[*graph.Node]*owners
	tornDown         map[*graph.App]bool
	// mayStall is set once the walk meets something other than a hang that may stop
	// a deletion, such as a claim that may be in use.
	mayStall bool
}

// step is what happens to one object in one walk.
type step struct {
	key     *key
	node    *graph.Node
	outcome Outcome
	reason  string
	via     Link
	path    object.Path
	cause   *step
	// call is the delete call that takes the object, itself or through a cascade.
	// It is nil while nothing tries to delete the object.
	call *call
	// cascade is the policy of a call on the object itself.
	cascade deployer.Cascade

	orphans, onCommand, unsure bool
	// pending counts what the object waits for before it is gone.
	pending int
	waits   []wait
	gone    bool
	// endForeground, while it is set, ends the wait for blocking dependents.
	endForeground func()
	// lostBlocking and lostOthers are set once it no longer holds those dependents.
	lostBlocking, lostOthers bool
}

// wait is a set of objects that have to go before another.
type wait struct {
	via   Link
	nodes []*graph.Node
}

func (p *simulation) walk(mode raceMode) *walk {
	size := 0
	if p.noHangs != nil {
		size = len(p.noHangs.order)
	}
	w := &walk{
		simulation: p, mode: mode, order: make([]*step, 0, size),
		steps: make(map[*key]*step, size), onGone: map[*key][]func(){}, owners: map[*graph.Node]*owners{}, tornDown: map[*graph.App]bool{},
	}
	direct := &call{event: &event{}}
	for _, n := range p.request.Objects {
		w.remove(&step{node: n, via: ViaRequest, reason: "it is the target", call: direct, cascade: p.request.Cascade})
	}
	for _, ofApp := range collect.GroupBy(p.request.Pruned, func(n *graph.Node) *graph.App { return n.App }) {
		w.deploy(&event{}, deployer.Prune, ofApp, nil)
	}
	for _, app := range p.request.Teardown {
		w.tearDown(app, nil)
	}
	for len(w.queue)+len(w.uncertain) > 0 {
		next := &w.queue
		if len(w.queue) == 0 {
			next = &w.uncertain
		}
		work := (*next)[0]
		*next = (*next)[1:]
		work()
	}
	return w
}

// called reports whether something tries to delete an object.
func (w *walk) called(k *key) bool {
	s := w.steps[k]
	return s != nil && s.call != nil
}

func (w *walk) isGone(n *graph.Node) bool {
	s := w.steps[w.key(n)]
	return s != nil && s.gone
}

// record notes an outcome other than a delete call. Only Left, which says more,
// replaces an earlier one.
func (w *walk) record(s *step) {
	s.key = w.key(s.node)
	if old := w.steps[s.key]; old == nil || old.outcome == Kept && s.outcome == Left {
		w.steps[s.key], w.order = s, append(w.order, s)
	}
}

// cascadeTo deletes n as a consequence of cause.
func (w *walk) cascadeTo(n *graph.Node, cause *step, via Link, reason string) {
	if old := w.steps[w.key(n)]; old == nil || old.call == nil {
		w.remove(&step{node: n, via: via, reason: reason, cause: cause, call: cause.call, onCommand: cause.onCommand, unsure: cause.unsure})
	} else if via == ViaNamespace && old.endForeground != nil {
		old.endForeground() // a Namespace deletes in the background
	}
}

// remove makes the delete call that s describes.
func (w *walk) remove(s *step) {
	if s.key = w.key(s.node); w.called(s.key) {
		return
	}
	if reason := w.refusal(s.node); reason != "" {
		w.record(&step{node: s.node, outcome: Kept, reason: reason, via: s.via, cause: s.cause})
		return
	}
	// The API server ignores the policy of a call on a CRD.
	if s.node.GroupKind == kinds.CRD {
		s.cascade = deployer.Background
	}
	s.orphans = s.cascade == deployer.Orphan || s.via == ViaOwner && slices.Contains(s.node.Finalizers(), "orphan")
	s.outcome = Deleted
	w.steps[s.key], w.order = s, append(w.order, s)
	w.queue = append(w.queue, func() { w.terminate(s) })
}

// refusal says why n can never be deleted, if it cannot.
func (w *walk) refusal(n *graph.Node) string {
	if n.GroupKind == kinds.Namespace && kinds.ProtectedNamespace(n.Name) {
		return "the API server never deletes this Namespace"
	}
	if field := w.graph.Facts(n).Refuses; field != "" {
		return "its " + field + " refuses a deletion"
	}
	return ""
}

// terminate does what happens between a delete call and the object's end.
func (w *walk) terminate(s *step) {
	hangs := w.ownHangs(s)
	if slices.ContainsFunc(hangs, func(h Hang) bool { return h.Refused }) {
		return
	}
	s.pending = 1 + len(hangs)
	w.propagate(s)
	switch s.node.GroupKind {
	case kinds.Namespace:
		w.emptyNamespace(s)
	case kinds.CRD:
		w.emptyCRD(s)
	case kinds.PVC, kinds.PV:
		w.protectStorage(s)
	default:
		w.awaitNeeders(s)
	}
	// A deployer that cannot clear its finalizer tears nothing down either.
	if len(hangs) == 0 {
		for _, app := range w.graph.Children(s.node) {
			w.tearDown(app, s)
		}
	}
	w.release(s)
}

// release ends one of the things that s waits for.
func (w *walk) release(s *step) {
	if s.pending--; s.pending > 0 {
		return
	}
	s.gone = true
	w.queue = append(w.queue, w.onGone[s.key]...)
	delete(w.onGone, s.key)
	w.loseOwner(s, true)
	w.deleteCreated(s)
}

// after runs then once all the nodes are gone. A walk that ignores hangs only
// waits for the nodes that are being deleted.
func (w *walk) after(nodes []*graph.Node, then func()) {
	left := 1
	count := func() {
		if left--; left == 0 {
			then()
		}
	}
	for _, n := range nodes {
		if k := w.key(n); !w.isGone(n) && (w.mode != ignoreHangs || w.called(k)) && w.refusal(n) == "" {
			left++
			w.onGone[k] = append(w.onGone[k], count)
		}
	}
	count()
}

// hold keeps s until the nodes are gone, or until the returned function is called.
func (w *walk) hold(s *step, via Link, nodes []*graph.Node) (end func()) {
	if w.mode == ignoreHangs || len(nodes) == 0 {
		return nil
	}
	s.pending++
	s.waits = append(s.waits, wait{via, nodes})
	i := len(s.waits) - 1
	end = func() {
		if s.waits[i].nodes != nil {
			s.waits[i].nodes = nil
			w.release(s)
		}
	}
	w.after(nodes, end)
	return end
}
