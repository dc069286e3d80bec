package change

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"sync"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
)

// findOrphans takes the whole base, since what was not deployed there is no more so
// for losing the evidence of that.
func (p *pairing) findOrphans(base *graph.Graph) {
	p.orphanApps = map[*graph.App]bool{}
	// A file that an ApplicationSet is in is also the origin of its Applications, so kinds count.
	listed := map[string][]object.GroupKind{}
	for n := range base.Nodes() {
		if file := n.Origin.File; (n.App.DiscoveredBy != graph.Loose || n.App.Undeployed != "") && !slices.Contains(listed[file], n.GroupKind) {
			listed[file] = append(listed[file], n.GroupKind)
		}
	}
	var abandoned []*graph.Node
	for _, app := range p.after.Apps {
		leftBehind := (app.DiscoveredBy == graph.Overlay || app.DiscoveredBy == graph.Chart) && p.predecessor[app] == nil && !p.files.changed(app.Place.File) && !p.files.addsEnvironment(app)
		p.orphanApps[app] = leftBehind
		for _, n := range app.Nodes {
			if leftBehind || app.DiscoveredBy == graph.Loose && slices.Contains(listed[n.Origin.File], n.GroupKind) {
				abandoned = append(abandoned, n)
			}
		}
	}
	p.orphans = collect.Walk(abandoned, func(n *graph.Node) (below []*graph.Node) {
		for _, child := range p.after.Children(n) {
			p.orphanApps[child] = true
			below = append(below, child.Nodes...)
		}
		return below
	})
}

// clusterOf returns the cluster that an app of the base is in afterwards, or nil.
func (p *pairing) clusterOf(app *graph.App) *graph.Cluster {
	if now := p.successor[app]; now != nil {
		return p.after.ClusterOf(now)
	}
	return p.clusters[app.Cluster]
}

// survivor returns an object of the base as the new revision deploys it, from
// the same app if that still has it. It returns nil if nothing deploys it.
func (p *pairing) survivor(n *graph.Node) *graph.Node { return p.survivors[n] }

// reappears reports whether any app, in any cluster, gains an object like n.
func (p *pairing) reappears(n *graph.Node) bool {
	return p.arrivals()[byName(n)] || n.App.DiscoveredBy == graph.Chart && p.arrivals()[byTemplate(n)]
}

func byName(n *graph.Node) likeness { return likeness{GroupKind: n.GroupKind, name: n.Name} }

// byTemplate describes an object whose name may come from its chart's.
func byTemplate(n *graph.Node) likeness {
	return likeness{GroupKind: n.GroupKind, source: path.Base(n.Origin.File)}
}

func (p *pairing) findSurvivors() {
	p.survivors = map[*graph.Node]*graph.Node{}
	for _, app := range p.before.Apps {
		var own []*graph.Node
		if now := p.successor[app]; now != nil {
			own = slices.DeleteFunc(slices.Clone(now.Nodes), func(n *graph.Node) bool { return p.orphans[n] })
		}
		byID := make(map[object.ID]*graph.Node, len(own))
		for _, now := range own {
			byID[now.ID] = now
		}
		bySlot := sync.OnceValue(func() map[slot]*graph.Node { return slots(own) })
		for _, n := range app.Nodes {
			now := byID[n.ID]
			if now == nil {
				// A namespace that one revision leaves open may be the one that the other names.
				name := object.ID{GroupKind: n.GroupKind, Name: n.Name}
				now = cmp.Or(p.elsewhere(n), bySlot()[slot{ID: name, anywhere: anyNamespace(n), open: !anyNamespace(n)}])
			} else if now.Origin.File != n.Origin.File {
				now = cmp.Or(bySlot()[slot{ID: n.ID, file: n.Origin.File}], now)
			}
			p.survivors[n] = now
		}
	}
}

func (p *pairing) findArrivals() map[likeness]bool {
	stayed, arrivals := map[*graph.Node]bool{}, map[likeness]bool{}
	for n, now := range p.survivors {
		stayed[now] = stayed[now] || now != nil && now.App == p.successor[n.App]
	}
	for n := range p.after.Nodes() {
		if stayed[n] || p.orphans[n] {
			continue
		}
		arrivals[byName(n)] = true
		if n.App.DiscoveredBy == graph.Chart && p.predecessor[n.App] == nil {
			arrivals[byTemplate(n)] = true
		}
	}
	return arrivals
}

// survivorsOf returns what some objects of the base become.
func (p *pairing) survivorsOf(nodes iter.Seq[*graph.Node]) map[*graph.Node]bool {
	survivors := map[*graph.Node]bool{}
	for n := range nodes {
		survivors[p.survivor(n)] = true
	}
	return survivors
}

// slot is one way to look for an object in an app: by its ID and its
// file, or by its name in any namespace or in one that is left open.
type slot struct {
	object.ID
	file           string
	anywhere, open bool
}

func slots(nodes []*graph.Node) map[slot]*graph.Node {
	index := make(map[slot]*graph.Node, 2*len(nodes))
	for _, n := range nodes {
		name := object.ID{GroupKind: n.GroupKind, Name: n.Name}
		index[slot{ID: n.ID, file: n.Origin.File}], index[slot{ID: name, anywhere: true}] = n, n
		if anyNamespace(n) {
			index[slot{ID: name, open: true}] = n
		}
	}
	return index
}

// elsewhere returns n as another app of its cluster deploys it, or nil.
func (p *pairing) elsewhere(n *graph.Node) *graph.Node {
	cluster := p.clusterOf(n.App)
	if cluster == nil {
		return nil
	}
	// Charts that nothing deploys may be alternatives, unless only one had the object.
	sole := n.App.DiscoveredBy == graph.Chart && n.Namespace == "" && len(p.before.ClusterOf(n.App).Find(n.ID)) == 1
	for _, now := range cluster.Find(n.ID) {
		if !p.orphans[now] && (now.App.DiscoveredBy == graph.Declared || sole && now.App.DiscoveredBy == graph.Chart) {
			return now
		}
	}
	return nil
}

// anyNamespace reports whether the repository leaves n's namespace open.
func anyNamespace(n *graph.Node) bool {
	return n.Namespace == "" || n.Unknown(n.Namespace) || n.App.DiscoveredBy == graph.Chart && n.Namespace == "default"
}
