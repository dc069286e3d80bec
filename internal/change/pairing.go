package change

import (
	"iter"
	"path"
	"sync"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
)

// pairing says which apps and objects of two revisions are the same.
type pairing struct {
	// before and after hold only what is deployed.
	before, after *graph.Graph
	files         *files
	// successor maps an app of the base to itself in the new revision, and
	// predecessor maps it back.
	successor, predecessor map[*graph.App]*graph.App
	// clusters maps a cluster's name in the base to the cluster in the new revision.
	clusters map[string]*graph.Cluster
	// orphans are the new revision's objects and apps that are there only because
	// a file which nothing lists any more was left in the repository.
	orphans    map[*graph.Node]bool
	orphanApps map[*graph.App]bool
	survivors  map[*graph.Node]*graph.Node
	// arrivals describes the objects that are new to their apps.
	arrivals func() map[likeness]bool
}

// identity is what makes two apps the same one. Fields that do not count are zero.
type identity struct {
	discoveredBy graph.Discovery
	cluster      string
	definition   object.ID
	release      [2]string
	source       string
}

// maxIdentities is the most that an app has.
const maxIdentities = 3

// identities returns what may make an app one of the other revision, the surest first.
// cluster gives the name that an app's cluster has in the new revision.
func identities(app *graph.App, cluster func(*graph.App) string) []identity {
	if d := app.Definition; d != nil {
		return []identity{
			// An object may be declared twice, so its source breaks the tie.
			{cluster: cluster(d.App), definition: d.ID, source: app.Source},
			{cluster: cluster(d.App), definition: d.ID},
			// An app may come to apply a definition that nothing claimed, or cease to.
			{cluster: cluster(app), definition: d.ID, source: app.Source},
		}
	}
	// An app without a definition is its folder or, where that moves, its release, its name or its cluster.
	moved := identity{discoveredBy: app.DiscoveredBy, release: releaseOf(app), cluster: cluster(app)}
	inPlace := moved
	inPlace.source = app.Source
	if (app.DiscoveredBy == graph.Declared || app.Guessed()) && app.Release == nil {
		moved.source = app.Name
	}
	return []identity{inPlace, moved}
}

func releaseOf(app *graph.App) [2]string {
	if app.Release == nil {
		return [2]string{}
	}
	return [2]string{app.Release.Namespace, app.Release.Name}
}

func pair(before, after *graph.Graph, files *files) *pairing {
	whole := before
	before, after = before.Deployed(), after.Deployed()
	p := &pairing{
		before: before, after: after, files: files,
		successor: map[*graph.App]*graph.App{}, predecessor: map[*graph.App]*graph.App{},
		clusters: pairClusters(before, after),
	}
	p.unpairEnvironments()
	p.match(
		func(old *graph.App) []identity { return identities(old, p.newClusterName) },
		func(now *graph.App) []identity {
			return identities(now, func(app *graph.App) string { return app.Cluster })
		},
	)
	// An app that applies its own definition goes on reading its folder, whatever is there now.
	folder := func(app *graph.App) []identity { return []identity{{source: path.Clean(app.Source)}} }
	p.match(func(old *graph.App) []identity {
		if !managesItself(old) {
			return nil
		}
		return folder(old)
	}, folder)
	p.findOrphans(whole)
	for now, old := range p.predecessor {
		if p.orphanApps[now] {
			delete(p.predecessor, now)
			delete(p.successor, old)
		}
	}
	for _, old := range before.Apps {
		if now := p.successor[old]; now != nil && old.Source != now.Source {
			files.move(old.Source, now.Source, now.Files)
		}
	}
	p.findSurvivors()
	p.arrivals = sync.OnceValue(p.findArrivals)
	return p
}

func managesItself(app *graph.App) bool { return app.Definition != nil && app.Definition.App == app }

// match pairs the apps that are still unmatched: by their first identities, then by their second, and so on.
func (p *pairing) match(old, now func(*graph.App) []identity) {
	for rank := range maxIdentities {
		waiting := map[identity][]*graph.App{}
		for _, app := range p.after.Apps {
			if ids := now(app); p.predecessor[app] == nil && rank < len(ids) {
				waiting[ids[rank]] = append(waiting[ids[rank]], app)
			}
		}
		for _, app := range p.before.Apps {
			ids := old(app)
			if p.successor[app] != nil || rank >= len(ids) {
				continue
			}
			if queue := waiting[ids[rank]]; len(queue) > 0 && p.files.sameEnvironment(app, queue[0]) {
				p.successor[app], p.predecessor[queue[0]] = queue[0], app
				waiting[ids[rank]] = queue[1:]
			}
		}
	}
}

func (p *pairing) newClusterName(old *graph.App) string {
	if c := p.clusters[old.Cluster]; c != nil {
		return c.Name
	}
	return old.Cluster
}

// maxHolders bounds the clusters that one object is evidence for.
const maxHolders = 64

// pairClusters matches clusters by name. A name may come from a folder, so one
// that vanishes is the new cluster that has most of its objects, if one has half.
func pairClusters(before, after *graph.Graph) map[string]*graph.Cluster {
	known := collect.Set(before.Clusters, func(c *graph.Cluster) string { return c.Name })
	paired := map[string]*graph.Cluster{}
	holders := map[object.ID][]*graph.Node{}
	for _, c := range after.Clusters {
		if known[c.Name] {
			paired[c.Name] = c
			continue
		}
		for n := range c.Nodes() {
			if len(holders[n.ID]) < maxHolders {
				holders[n.ID] = append(holders[n.ID], n)
			}
		}
	}
	taken := map[string]bool{}
	for _, c := range before.Clusters {
		if paired[c.Name] != nil {
			continue
		}
		if app := likeliest(c, holders, taken); app != nil {
			paired[c.Name], taken[app.Cluster] = after.ClusterOf(app), true
		}
	}
	return paired
}

// likeliest returns an app of the cluster that is most like c, or nil.
func likeliest(c *graph.Cluster, holders map[object.ID][]*graph.Node, taken map[string]bool) (best *graph.App) {
	shared, score, size := map[string]int{}, map[string]int{}, 0
	for n := range c.Nodes() {
		size++
		for _, held := range holders[n.ID] {
			name := held.App.Cluster
			if taken[name] {
				continue
			}
			shared[name]++
			// Overlays of one base differ only in content, and in the names of their folders.
			score[name] += 1 + count(held.Body == n.Body, path.Base(name) == path.Base(c.Name))
			if best == nil || score[name] > score[best.Cluster] {
				best = held.App
			}
		}
	}
	if best == nil || 2*shared[best.Cluster] < size {
		return nil
	}
	return best
}

// count returns how many signs are there.
func count(signs ...bool) (n int) {
	for _, sign := range signs {
		if sign {
			n++
		}
	}
	return n
}

// maxDepth bounds a walk up the apps, which may define each other.
const maxDepth = 64

// lineage yields an app, the one that defines it, and so on.
func lineage(app *graph.App) iter.Seq[*graph.App] {
	return func(yield func(*graph.App) bool) {
		for depth := 0; depth < maxDepth && yield(app) && app.Definition != nil && !managesItself(app); depth++ {
			app = app.Definition.App
		}
	}
}

// counterpart returns the app in the new revision that is nearest to one of the
// base: itself, or else the one that defined it. It returns nil if none is left.
func (p *pairing) counterpart(app *graph.App) *graph.App {
	for above := range lineage(app) {
		if now := p.successor[above]; now != nil {
			return now
		}
	}
	return nil
}
