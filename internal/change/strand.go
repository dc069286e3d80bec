package change

import (
	"cmp"
	"slices"

	"github.com/prunelint/prunelint/internal/deletion"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// strands gathers Strands. The objects of one app that lose the same Namespace,
// controller or needed object make one.
type strands struct {
	*comparison
	index map[plight]int
	// opaque holds the clusters in which the change brings a new gap.
	opaque map[*graph.Cluster]bool
}

type plight struct {
	app  *graph.App
	lost *fate
	via  deletion.Link
	// node is nil for the links that are folded.
	node  *graph.Node
	hangs bool
}

// findStrands checks, against the new revision, what the base's graph says is
// left without something that it needs.
func (c *comparison) findStrands(deleted []*fate, stays []deletion.Effect) {
	s := strands{c, map[plight]int{}, map[*graph.Cluster]bool{}}
	for _, now := range c.after.Apps {
		if old := c.predecessor[now]; now.Partial && !c.orphanApps[now] && (old == nil || !c.comparable(old, now)) {
			s.opaque[c.after.ClusterOf(now)] = true
		}
	}
	for _, e := range stays {
		now, lost := c.survivor(e.Node), c.fates[e.Cause]
		if e.Outcome != deletion.Left || now == nil || lost == nil || c.survivor(lost.Node) != nil {
			continue
		}
		need, ok := c.stillNeeds(now, e)
		if !ok {
			continue
		}
		// Where a Service goes with its workload, name what the field names.
		lost.tell()
		for _, named := range c.before.ClusterOf(e.Node.App).Find(need.ID) {
			if c.survivor(named) == nil {
				lost = cmp.Or(c.fates[named], lost)
			}
		}
		s.add(Strand{Node: now, Path: need.Path, Via: e.Via}, lost)
	}
	for _, f := range deleted {
		if f.Via != deletion.ViaNamespace || f.parent == nil || f.Data != "" || c.survivor(f.parent.Node) != nil {
			continue
		}
		if now := c.survivor(f.Node); now != nil && now.Namespace == f.Node.Namespace {
			f.tell()
			s.add(Strand{Node: now, Via: deletion.ViaNamespace}, f.parent)
		}
	}
	for _, entry := range c.spared {
		s.findAbandoned(entry.Node)
	}
	for _, e := range stays {
		s.findAbandoned(e.Node)
	}
	s.findHangs()
	for _, f := range deleted {
		s.findLostHook(f)
	}
}

// findLostHook adds a deleted definition if its app has a delete hook, and loses the
// folder that its deployer renders to run that.
func (s strands) findLostHook(f *fate) {
	for _, app := range s.before.Children(f.Node) {
		i := slices.IndexFunc(app.Nodes, func(n *graph.Node) bool {
			hook := n.Sync().Hook
			return hook != nil && hook.ReadsSource && !n.Origin.Pinned
		})
		if i >= 0 && s.files.gone(app.Source) {
			cause := s.cause(f)
			cause.End = Step{app.Nodes[i], cause.Edit.Place, "the folder " + app.Source + " goes, with the delete hook " + app.Nodes[i].String()}
			f.tell()
			s.Strands = append(s.Strands, Strand{Node: f.Node, Via: deletion.ViaHook, Hangs: true, Cause: cause})
		}
	}
}

// findAbandoned adds n if it leaves Git and stays in the cluster, where the API
// server goes on calling a Service that the change deletes.
func (s strands) findAbandoned(n *graph.Node) {
	if s.survivor(n) != nil || s.fates[n] != nil || s.unsure[n.App] || s.reappears(n) {
		return
	}
	for _, need := range deletion.Needs(s.before, n) {
		if need.Via != deletion.ViaAPIService && need.Via != deletion.ViaWebhook {
			continue
		}
		for _, service := range s.before.ClusterOf(n.App).Find(need.ID) {
			if lost := s.fates[service]; lost != nil && s.survivor(service) == nil {
				s.add(Strand{Node: n, Via: need.Via, Abandoned: true}, lost)
			}
		}
	}
}

// stillNeeds returns how now, the new version of a Left object, needs what it
// has lost, if nothing takes the place of that.
func (c *comparison) stillNeeds(now *graph.Node, left deletion.Effect) (deletion.Need, bool) {
	if left.Via == deletion.ViaFinalizer {
		finalizer, ok := deletion.FinalizerOf(c.after, now)
		return deletion.Need{Needed: kinds.Needed{Path: finalizer.Path}}, ok && !deletion.HasController(c.after, now)
	}
	needs := deletion.Needs(c.before, left.Node)
	i := slices.IndexFunc(needs, func(need deletion.Need) bool { return need.Path == left.Path })
	if i < 0 {
		return deletion.Need{}, false
	}
	for _, need := range deletion.Needs(c.after, now) {
		if need.ID == needs[i].ID {
			return need, len(deletion.Backends(c.after.ClusterOf(now.App), need.ID)) == 0 && !c.rebound(now.App, left.Cause, need.ID)
		}
	}
	return deletion.Need{}, false
}

// rebound reports whether lost is a binding, and another gives the account rights in the cluster of now.
func (c *comparison) rebound(now *graph.App, lost *graph.Node, account object.ID) bool {
	isBinding := lost.GroupKind == kinds.RoleBinding || lost.GroupKind == kinds.ClusterRoleBinding
	return isBinding && len(deletion.Bindings(c.after.ClusterOf(now), account)) > 0
}

// findHangs adds the deletions that cannot finish, because the change also
// removes the controller, the webhook backend or another object that they need.
func (s strands) findHangs() {
	request, _ := s.deletion(Assumed)
	request.IgnoreHangs = false
	for _, e := range deletion.Follow(s.before, request) {
		for _, hang := range e.Hangs {
			lost := s.fates[hang.Lost]
			needed := hang.Via == deletion.ViaFinalizer || hang.Via == deletion.ViaWebhook || hang.Via == deletion.ViaNeed
			if !needed || lost == nil || s.survivor(lost.Node) != nil || s.controlled(e.Node, hang) {
				continue
			}
			s.fates[e.Node].tell()
			s.add(Strand{Node: e.Node, Via: hang.Via, Hangs: true, Protect: hang.Protect}, lost)
		}
	}
}

// controlled reports whether the new revision has something else to end a hang.
func (s strands) controlled(n *graph.Node, hang deletion.Hang) bool {
	now := s.successor[hang.Lost.App]
	if now != nil && hang.Via == deletion.ViaNeed {
		return slices.ContainsFunc(s.before.Needs(n), func(need kinds.Needed) bool { return need.Path == hang.Path && s.rebound(now, hang.Lost, need.ID) })
	}
	if now == nil || hang.Via != deletion.ViaFinalizer {
		return false
	}
	return deletion.HasController(s.after, &graph.Node{Object: n.Object, App: now})
}

func (s strands) add(strand Strand, lost *fate) {
	lost.tell()
	key := plight{app: strand.Node.App, lost: lost, via: strand.Via, hangs: strand.Hangs}
	if !strand.Hangs && strand.Via != deletion.ViaNamespace && strand.Via != deletion.ViaFinalizer && strand.Via != deletion.ViaNeed {
		key.node = strand.Node
	}
	if i, known := s.index[key]; known {
		if first := &s.Strands[i]; key.node == nil && first.Node != strand.Node {
			first.Others = append(first.Others, strand.Node)
		}
		return
	}
	strand.Cause = s.cause(lost)
	if s.opaque[s.clusterOf(lost.Node.App)] && !strand.Hangs && strand.Via != deletion.ViaNamespace {
		strand.Likelihood = strand.or(Likelihood{Possible, "The change also adds something that cannot be rendered, which may take its place."})
	}
	s.index[key] = len(s.Strands)
	s.Strands = append(s.Strands, strand)
}
