package change

import (
	"path"
	"slices"

	"github.com/prunelint/prunelint/internal/graph"
)

func (p *pairing) findOrphans(files *files) {
	p.orphans, p.orphanApps = map[*graph.Node]bool{}, map[*graph.App]bool{}
	// A file that an ApplicationSet is in is also the origin of its Applications, so kinds count.
	inFile := func(n *graph.Node) likeness { return likeness{GroupKind: n.GroupKind, source: n.Origin.File} }
	listed := map[likeness]bool{}
	for n := range p.before.Nodes() {
		if n.App.Claim != graph.Loose {
			listed[inFile(n)] = true
		}
	}
	var abandon func(n *graph.Node)
	abandon = func(n *graph.Node) {
		if p.orphans[n] {
			return
		}
		p.orphans[n] = true
		for _, child := range p.after.Children(n) {
			p.orphanApps[child] = true
			for _, below := range child.Nodes {
				abandon(below)
			}
		}
	}
	for _, app := range p.after.Apps {
		leftBehind := app.Claim == graph.Overlay && p.predecessor[app] == nil && !files.changed(app.Place.File)
		p.orphanApps[app] = p.orphanApps[app] || leftBehind
		for _, n := range app.Nodes {
			if leftBehind || app.Claim == graph.Loose && listed[inFile(n)] {
				abandon(n)
			}
		}
	}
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
	return p.arrivals[likeness{GroupKind: n.GroupKind, name: n.Name}] || n.App.Claim == graph.Chart && p.arrivals[byTemplate(n)]
}

// byTemplate describes an object whose name may come from its chart's.
func byTemplate(n *graph.Node) likeness {
	return likeness{GroupKind: n.GroupKind, source: path.Base(n.Origin.File)}
}

func (p *pairing) findSurvivors() {
	p.survivors, p.arrivals = map[*graph.Node]*graph.Node{}, map[likeness]bool{}
	stayed := map[*graph.Node]bool{}
	for n := range p.before.Nodes() {
		if now := p.findSurvivor(n); now != nil {
			p.survivors[n], stayed[now] = now, stayed[now] || now.App == p.successor[n.App]
		}
	}
	for n := range p.after.Nodes() {
		if stayed[n] || p.orphans[n] {
			continue
		}
		p.arrivals[likeness{GroupKind: n.GroupKind, name: n.Name}] = true
		if n.App.Claim == graph.Chart && p.predecessor[n.App] == nil {
			p.arrivals[byTemplate(n)] = true
		}
	}
}

func (p *pairing) findSurvivor(n *graph.Node) (found *graph.Node) {
	cluster := p.clusterOf(n.App)
	if cluster == nil {
		return nil
	}
	rank := func(now *graph.Node) int {
		switch {
		case now == nil || p.orphans[now]:
			return 0
		case now.App == p.successor[n.App] && now.Origin.File == n.Origin.File:
			return 3
		case now.App == p.successor[n.App]:
			return 2
		case now.App.Claim == graph.Declared:
			return 1
		case now.App.Claim == graph.Chart && n.App.Claim == graph.Chart && n.Namespace == "" && len(p.before.ClusterOf(n.App).Find(n.ID)) == 1:
			return 1 // charts that both had it would be alternatives
		}
		return 0
	}
	candidates := cluster.Find(n.ID)
	if len(candidates) == 0 {
		// A namespace that one revision leaves to the deployer may be the one that the other names.
		candidates = slices.DeleteFunc(slices.Clone(cluster.Named(n.GroupKind, n.Name)), func(now *graph.Node) bool {
			return now.App != p.successor[n.App] || !anyNamespace(n) && !anyNamespace(now)
		})
	}
	for _, now := range candidates {
		if rank(now) > rank(found) {
			found = now
		}
	}
	return found
}

// anyNamespace reports whether the repository leaves n's namespace open.
func anyNamespace(n *graph.Node) bool {
	return n.Namespace == "" || n.Unknown(n.Namespace) || n.App.Claim == graph.Chart && n.Namespace == "default"
}
