package deletion

import (
	"slices"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// This file is the garbage collector. It deletes an object once every owner is
// gone or is itself being deleted in the foreground, unless a reference cannot
// be resolved. A foreground owner stays until its blocking dependents have gone.

// owners counts an object's owner references by their status.
type owners struct {
	valid, unknown, dangling, unresolvable int
	// repeated is set when two references name one owner.
	repeated bool
}

// edge leads from an owner to a dependent.
type edge struct {
	dependent *graph.Node
	path      object.Path
	status    graph.OwnerStatus
	block     bool
	// lastCopyUnblocked is set when the reference is repeated, and only an earlier copy blocks.
	// The collector may then never notice that the dependent no longer blocks.
	lastCopyUnblocked bool
	// all counts all the references of the dependent.
	all *owners
}

// sole reports whether the dependent has no other owner, and no unresolvable reference.
func (e edge) sole() bool {
	return e.status == graph.OwnerValid && e.all.valid == 1 && e.all.unknown+e.all.unresolvable == 0
}

func (c *cluster) indexDependents() map[object.ID][]edge {
	index := map[object.ID][]edge{}
	for n := range c.Nodes() {
		if refs := c.graph.Owners(n); len(refs) > 0 {
			c.addEdges(index, n, refs)
		}
	}
	return index
}

func (c *cluster) addEdges(index map[object.ID][]edge, n *graph.Node, refs []graph.Owner) {
	all := &owners{}
	for _, ref := range refs {
		valid := ref.Status == graph.OwnerValid
		if ref.Node != nil && ref.Node.App.Cluster == c.Name && (valid || ref.Status.Shields() || c.IsSnapshot()) {
			edges := index[ref.Node.ID]
			if last := len(edges) - 1; last >= 0 && edges[last].dependent == n && edges[last].status == ref.Status {
				all.repeated = true
				edges[last].lastCopyUnblocked = edges[last].block && !ref.Block
				edges[last].block = edges[last].block || ref.Block
				continue
			}
			index[ref.Node.ID] = append(edges, edge{dependent: n, path: ref.Path, status: ref.Status, block: ref.Block, all: all})
		}
		switch {
		case valid:
			all.valid++
		case ref.Status.Shields():
			all.unresolvable++
		case ref.Status == graph.OwnerUnknown:
			all.unknown++
		case ref.Status != graph.OwnerMalformed:
			all.dangling++
		}
	}
}

// findForeground spreads the foreground policy from the calls that have it. The
// collector is certain to pass it on only while the owner is sure to be waiting,
// and only if nothing else can delete the dependent first.
func (p *simulation) findForeground() {
	p.foreground = map[*key]bool{}
	var queue []*key
	for _, s := range p.noHangs.order {
		if s.cascade == deployer.Foreground && len(s.key.cluster.dependents()[s.key.ID]) > 0 {
			p.foreground[s.key], queue = true, append(queue, s.key)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		owner := queue[0]
		waits := p.foreground[owner] && !p.closesCycle(owner)
		for _, e := range owner.cluster.dependents()[owner.ID] {
			k := p.key(e.dependent)
			if _, seen := p.foreground[k]; seen || e.status != graph.OwnerValid || !p.noHangs.called(k) {
				continue
			}
			p.foreground[k] = waits && e.block && e.sole() && k.GroupKind != kinds.CRD && !p.containerDeleted(k) && p.noHangs.steps[k].via == ViaOwner
			queue = append(queue, k)
		}
	}
}

// containers returns an object's Namespace and CRD.
func (p *simulation) containers(k *key) []*key {
	return []*key{p.keyOf(k.cluster, kinds.NamespaceID(k.Namespace)), p.keyOf(k.cluster, crdOf(p.graph, k.GroupKind))}
}

// containerDeleted reports whether one of them may be deleted.
func (p *simulation) containerDeleted(k *key) bool {
	return slices.ContainsFunc(p.containers(k), p.noHangs.called)
}

// closesCycle reports whether the collector deletes an object that owns the start
// of a foreground deletion. It then stops the object from blocking its owners.
func (p *simulation) closesCycle(k *key) bool {
	if !p.noHangs.called(k) || p.noHangs.steps[k].cascade == deployer.Foreground {
		return false
	}
	return slices.ContainsFunc(k.cluster.dependents()[k.ID], func(e edge) bool {
		s := p.noHangs.steps[p.key(e.dependent)]
		return s != nil && s.cascade == deployer.Foreground
	})
}

// propagate applies the policy of a deletion that has just begun.
func (w *walk) propagate(s *step) {
	edges := s.key.cluster.dependents()[s.key.ID]
	certain, possible := w.foreground[s.key]
	switch {
	case s.orphans:
		w.loseOwner(s, true)
	case possible && w.mode == winRaces:
		w.loseOwner(s, true)
		if certain {
			s.endForeground = w.hold(s, ViaOwner, w.blockers(edges))
		}
	case possible && w.mode == loseRaces:
		// A dependent that does not block can miss the time in which its owner waits.
		if certain {
			w.loseOwner(s, w.waitsForever(s))
		}
		if s.via != ViaNamespace {
			s.endForeground = w.hold(s, ViaOwner, w.blockers(edges))
		}
	}
}

// blockers returns the dependents that a foreground owner waits for. One that
// outlives the owner loses its reference, unless one cannot be resolved.
func (w *walk) blockers(edges []edge) []*graph.Node {
	var nodes []*graph.Node
	for _, e := range edges {
		k := w.key(e.dependent)
		blocks := e.all.unresolvable > 0
		if w.mode == winRaces {
			blocks = blocks || e.sole() && !w.closesCycle(k) || w.called(k) && w.steps[k].via == ViaRequest
		} else {
			blocks = blocks || e.lastCopyUnblocked || w.best.called(k) && (!w.closesCycle(k) || !w.foreground[k])
		}
		if blocks && e.block {
			nodes = append(nodes, e.dependent)
		}
	}
	return nodes
}

// waitsForever reports whether a foreground owner waits forever, even if it wins every race.
func (w *walk) waitsForever(s *step) bool {
	return slices.ContainsFunc(w.best.steps[s.key].waits, func(wait wait) bool { return wait.via == ViaOwner && wait.nodes != nil })
}

// loseOwner tells the dependents of s, once, that it no longer holds them: those
// that block it, and the others too if all is set.
func (w *walk) loseOwner(s *step, all bool) {
	for _, e := range s.key.cluster.dependents()[s.key.ID] {
		if e.block && !s.lostBlocking || !e.block && all && !s.lostOthers {
			w.drop(s, e)
		}
	}
	s.lostBlocking, s.lostOthers = true, s.lostOthers || all
}

// drop takes one owner from a dependent, and collects it if that was the last.
func (w *walk) drop(owner *step, e edge) {
	orphan := owner.orphans
	left := w.owners[e.dependent]
	if left == nil {
		left = new(*e.all)
		w.owners[e.dependent] = left
	}
	switch {
	case e.status == graph.OwnerValid && orphan:
		left.valid--
	case e.status == graph.OwnerValid:
		left.valid, left.dangling = left.valid-1, left.dangling+1
	case orphan && e.status.Shields():
		left.unresolvable--
	case orphan:
		left.dangling--
	}
	// If an owner goes while the collector checks its two references, on account of
	// another owner, the collector removes both and leaves the object with none.
	if e.all.repeated && e.all.valid > 1 {
		if w.mayStall = true; w.mode == loseRaces {
			return
		}
	}
	stays := &step{node: e.dependent, outcome: Kept, via: ViaOwner, cause: owner}
	switch collected := left.valid+left.unresolvable == 0 && left.dangling > 0; {
	case collected && left.unknown == 0:
		w.cascadeTo(e.dependent, owner, ViaOwner, "its owner is deleted")
		return
	case collected:
		w.uncertain = append(w.uncertain, func() {
			w.remove(&step{
				node: e.dependent, via: ViaOwner, cause: owner, call: owner.call, unsure: true,
				reason: "it goes with its owner unless another, which is not in the input, exists",
			})
		})
		return
	case orphan:
		stays.reason = "it is orphaned"
	case left.unresolvable > 0:
		stays.outcome, stays.path = Left, e.path
		stays.reason = "an owner reference that cannot be resolved stops the garbage collector from ever deleting it"
	default:
		stays.reason = "it has another owner"
	}
	w.record(stays)
}
