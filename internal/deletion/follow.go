// Package deletion follows a deletion through a graph: what goes, what stays and
// what hangs.
package deletion

import (
	"cmp"
	"slices"
	"sync"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// Follow traces a deletion through deployers, Namespaces, CRDs, owners, child
// apps and finalizers. It returns one effect for each object that it reaches,
// causes first, at a cost in proportion to their number.
//
// It walks the deletion up to three times. The first walk ignores hangs, and
// shows what goes in which order. From that order follow the hangs, some certain
// and some races. The second walk wins every race and the third loses every
// one; where they differ, the effect is a race.
func Follow(g *graph.Graph, r Request) []Effect { return slices.Collect(simulate(g, r, nil).effects) }

// simulate makes the first walk, and finds the hangs.
func simulate(g *graph.Graph, r Request, only *cluster) *simulation {
	p := &simulation{graph: g, request: r, only: only, undeclared: map[key]*key{}, standIns: map[*key]*graph.Node{}, makers: map[*graph.Node]*graph.Node{}}
	if p.noHangs = p.walk(ignoreHangs); !r.IgnoreHangs {
		p.findForeground()
		p.findHangs()
	}
	return p
}

// effects makes the other two walks, where they can differ from the first.
func (p *simulation) effects(yield func(Effect) bool) {
	best, worst := p.noHangs, p.noHangs
	if !p.request.IgnoreHangs && (len(p.hangs)+len(p.foreground) > 0 || p.noHangs.mayStall) {
		p.best = p.walk(winRaces)
		best, worst = p.best, p.walk(loseRaces)
	}
	best.recordLeft()
	for _, s := range best.order {
		if best.steps[s.key] == s && !yield(p.effect(best, worst, s)) {
			return
		}
	}
}

// cluster adds the indexes that a deletion needs. Each is built on first use.
type cluster struct {
	*graph.Cluster
	graph *graph.Graph
	// dependents holds the references that name each object as an owner.
	dependents func() map[object.ID][]edge
	keys       func() keys
	refs       func() *references
	finalizers func() *finalizerIndex
	labelled   func() map[label][]*graph.Node
	// bindings holds the bindings that name each ServiceAccount.
	bindings func() map[object.ID][]*graph.Node
}

func clusterOf(g *graph.Graph, n *graph.Node) *cluster {
	return graph.Shared(g.ClusterOf(n.App), newCluster)
}

func newCluster(of *graph.Cluster) *cluster {
	c := &cluster{Cluster: of, graph: of.Graph()}
	c.dependents, c.refs = sync.OnceValue(c.indexDependents), sync.OnceValue(c.indexReferences)
	c.finalizers, c.labelled = sync.OnceValue(c.indexFinalizers), sync.OnceValue(c.indexLabels)
	c.keys, c.bindings = sync.OnceValue(c.indexKeys), sync.OnceValue(c.indexBindings)
	return c
}

// key is an object in a cluster, however many apps declare it. A simulation has one
// pointer for each, which is far cheaper to look up than an ID.
type key struct {
	cluster *cluster
	object.ID
}

// keys holds those of a cluster's declared objects.
type keys struct {
	byID   map[object.ID]*key
	byNode map[*graph.Node]*key
}

func (c *cluster) indexKeys() keys {
	nodes := slices.Collect(c.Nodes())
	index := keys{make(map[object.ID]*key, len(nodes)), make(map[*graph.Node]*key, len(nodes))}
	for _, n := range nodes {
		k := index.byID[n.ID]
		if k == nil {
			k = &key{c, n.ID}
			index.byID[n.ID] = k
		}
		index.byNode[n] = k
	}
	return index
}

// simulation is what the walks of one deletion share.
type simulation struct {
	graph   *graph.Graph
	request Request
	// only, if set, spares the apps that cannot bear on that cluster, and spared says that there were some.
	only   *cluster
	spared bool
	// lastCluster is that of the node that was last asked about.
	lastCluster *cluster
	undeclared  map[key]*key
	// standIns are the objects that no manifest declares, and makers the objects that create them.
	standIns map[*key]*graph.Node
	makers   map[*graph.Node]*graph.Node

	noHangs, best *walk
	// foreground holds the objects that may be deleted in the foreground, and
	// says whether that is certain.
	foreground map[*key]bool
	hangs      map[*key][]Hang
}

func (p *simulation) key(n *graph.Node) *key {
	if p.lastCluster == nil || p.lastCluster.Name != n.App.Cluster {
		p.lastCluster = clusterOf(p.graph, n)
	}
	if k := p.lastCluster.keys().byNode[n]; k != nil {
		return k
	}
	return p.keyOf(p.lastCluster, n.ID)
}

func (p *simulation) keyOf(c *cluster, id object.ID) *key {
	k := cmp.Or(c.keys().byID[id], p.undeclared[key{c, id}])
	if k == nil {
		k = &key{c, id}
		p.undeclared[*k] = k
	}
	return k
}

// made returns an object that maker creates: the declared one, or else the first
// stand-in for it. It returns nil if a snapshot shows that there is none.
func (p *simulation) made(standIn, maker *graph.Node) *graph.Node {
	k := p.key(standIn)
	if declared := k.cluster.First(k.ID); declared != nil {
		return declared
	}
	if k.cluster.IsSnapshot() && len(k.cluster.OfKind(k.GroupKind)) > 0 {
		return nil
	}
	if p.standIns[k] == nil {
		p.standIns[k] = standIn
		if declared := p.makers[maker]; declared != nil {
			maker = declared
		}
		p.makers[p.standIns[k]] = maker
	}
	return p.standIns[k]
}

// effect sums up a step of the best walk, and the same object's in the worst.
func (p *simulation) effect(best, worst *walk, s *step) Effect {
	e := Effect{
		Node: s.node, ImpliedBy: p.makers[s.node], Outcome: s.outcome, Reason: s.reason,
		Via: s.via, Path: s.path, OnCommand: s.onCommand,
	}
	if s.cause != nil {
		e.Cause = s.cause.node
	}
	if s.outcome == Kept || s.outcome == Left {
		return e
	}
	if e.Data = p.data(s); e.Data != "" {
		e.Retained = p.graph.Retained(s.node)
	}
	e.Defeated = s.call != nil && s.via > ViaTeardown && e.ImpliedBy == nil && slices.ContainsFunc(deployer.Events[:], func(event deployer.Event) bool {
		return p.graph.Judge(s.node, event).Fate == deployer.Kept
	})
	switch w := worst.steps[s.key]; {
	case s.unsure:
		e.Outcome = Unknown
	case !s.gone:
		e.Outcome, e.Hangs, e.Race = Stuck, best.hangsOf(s), s.call != nil && !worst.called(s.key)
	case !worst.called(s.key):
		e.Race = true
	case !w.gone:
		e.Outcome, e.Hangs, e.Race = Stuck, worst.hangsOf(w), true
	}
	if len(e.Hangs) > 0 {
		e.Reason = e.Hangs[0].Reason
	}
	return e
}

func (p *simulation) data(s *step) string {
	if maker := p.makers[s.node]; maker != nil && p.graph.Data(maker) != "" {
		return ""
	}
	if s.orphans && (s.node.GroupKind == kinds.StatefulSet || slices.ContainsFunc(p.graph.Facts(s.node).Takes, owned)) {
		return ""
	}
	return p.graph.Data(s.node)
}
