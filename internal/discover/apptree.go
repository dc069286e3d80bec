package discover

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/parallel"
)

const (
	// maxDepth bounds how many apps lie above an app.
	maxDepth = 32
	// maxApps bounds the apps of one tree.
	maxApps = 50_000
	// maxWait bounds the rounds in which a definition may wait for others.
	maxWait = 2 * maxDepth
	// maxRepeats is how often one definition's text may come again below itself
	// under a new name, as it does in a chart that deploys itself with other values.
	maxRepeats = 2
)

// appTree is the apps that some roots define, directly or through one another.
type appTree struct {
	roots []*candidate
	// beside are the roots and the loose files of their folder.
	beside []*candidate
	// name is the roots' folder or file.
	name string
	// home is the cluster of those of the roots' definitions that go by folder.
	home       string
	confidence confidence

	members []*member
	byKey   map[appKey]*member
	// tops holds the members that roots define, by their keys without namespace.
	tops  map[appKey]*member
	known tool.Known
	// applied holds the rendered apps and the roots by cluster, as definitions name those.
	applied map[string][]*graph.App
	// previewed are the roots' definitions with their apps, if the tree starts from all of them.
	previewed []*definition
	// deploys gives the member that deploys a candidate's key.
	deploys map[string]*member
}

// member is an app of a tree.
type member struct {
	*tool.AppSpec
	parent *member
	// top is the ancestor that a root defines, or the member itself.
	top *member
	// home is the cluster of the definition.
	home  string
	depth int
	// again is the definition as the tree itself renders it, if a root gave it first.
	again *graph.Node
	// guessed is set if the definition comes of a chart's guessed values.
	guessed bool
}

// appKey identifies an app: a cluster holds one definition of an ID.
type appKey struct {
	cluster string
	id      object.ID
	name    string
}

// definition is a tool.Definition, with the app or else the root that renders it.
type definition struct {
	tool.Definition
	parent *member
	root   *candidate
	// specs are its apps, as preview or the latest round of expand found them.
	specs []*tool.AppSpec
}

func (d *definition) apps() []*tool.AppSpec {
	d.Missed = false
	kind := appKinds[d.Node.GroupKind]
	apps := kind.Apps(&d.Definition)
	if kind.Fields != nil && len(apps) > 0 {
		apps[0].CheckFields(&d.Node.Object, kind.Fields)
	}
	return apps
}

// definitions returns those that an app renders. Of two with one ID, the later counts.
func (t *appTree) definitions(r *tool.Repository, app *graph.App, parent *member, cluster func(*graph.Node) string) (found []*definition) {
	index := map[object.ID]int{}
	for _, n := range app.Nodes {
		if !definesApp(n) {
			continue
		}
		d := &definition{Definition: tool.Definition{Repository: r, Node: n, Cluster: cluster(n), Root: parent == nil, Known: t.known, Applied: t.applies}, parent: parent}
		if i, again := index[n.ID]; again && !n.FreshName {
			found[i] = d
		} else {
			index[n.ID], found = len(found), append(found, d)
		}
	}
	return found
}

// applies reports whether the tree applies a file to a cluster. Loose files in one folder go together.
func (t *appTree) applies(cluster, file string) bool {
	return slices.ContainsFunc(t.applied[cluster], func(app *graph.App) bool {
		_, reads := slices.BinarySearch(app.Files, file)
		return reads || app.DiscoveredBy == graph.Loose && file != "" && path.Dir(file) == path.Dir(app.Source)
	})
}

// rootDefinitions returns a root's definitions, each in the cluster that it is
// taken to be applied to.
func (t *appTree) rootDefinitions(r *tool.Repository, root *candidate) []*definition {
	return t.definitions(r, root.App, nil, func(n *graph.Node) string {
		switch {
		case goesByFolder(n):
			return t.home
		case root.isLoose():
			return cmp.Or(clusterFolder(root.Key), tool.InCluster)
		default:
			return cmp.Or(root.App.Cluster, tool.InCluster)
		}
	})
}

// preview finds out what the roots' own definitions deploy.
func (t *appTree) preview(r *tool.Repository) {
	for _, root := range t.roots {
		root.deploys, root.bootstraps, root.previewed = nil, nil, nil
	}
	all := t.start(r)
	for i, keys := range parallel.Map(all, func(d *definition) []string {
		d.specs = d.apps()
		return collect.FlatMap(d.specs, func(app *tool.AppSpec) []string { return d.Deployed(app, d.root.Candidate) })
	}) {
		root := all[i].root
		if root.deploys = append(root.deploys, keys...); slices.Contains(keys, root.Key) {
			root.bootstraps = append(root.bootstraps, all[i].Node)
		}
	}
	if root := t.roots[0]; len(t.roots) == 1 && root.bootstraps == nil && !root.isLoose() {
		root.previewed, t.previewed = t, all
	}
}

// start returns what the tree starts from. Where a root deploys itself, that is only
// the definition that does so: its app renders the others again, with the patches
// and variables that they are really applied with.
func (t *appTree) start(r *tool.Repository) (first []*definition) {
	t.applied = map[string][]*graph.App{}
	for _, root := range t.roots {
		for _, d := range t.rootDefinitions(r, root) {
			if root.bootstraps == nil || slices.Contains(root.bootstraps, d.Node) {
				d.root, first, t.applied[d.Cluster] = root, append(first, d), append(t.applied[d.Cluster], root.App)
			}
		}
	}
	return first
}

// expand renders the tree's apps, a level at a time. A definition that refers to
// an object not seen so far waits for as long as other apps may yet render it.
func (t *appTree) expand(r *renderer) {
	t.byKey, t.tops, t.deploys = map[appKey]*member{}, map[appKey]*member{}, map[string]*member{}
	next := t.previewed
	if next == nil {
		next = t.start(r.repo)
	}
	for round := 0; len(next) > 0 && r.ctx.Err() == nil; round++ {
		ready := next
		if round > 0 || t.previewed == nil {
			parallel.Each(len(ready), func(i int) { ready[i].specs = ready[i].apps() })
		}
		if next = nil; round < maxWait {
			ready, next = schedule(ready)
		}
		var specs []*tool.AppSpec
		earlier := len(t.members)
		for _, d := range ready {
			for _, spec := range d.specs {
				if t.admit(d, spec) {
					specs = append(specs, spec)
				}
			}
		}
		r.render(specs...)
		for _, m := range t.members[earlier:] {
			for _, key := range r.repo.Deployed(m.AppSpec, t.roots[0].Candidate) {
				t.deploys[key] = m
			}
			learn(t.known, m.App.Cluster, m.App.Nodes)
			t.applied[m.App.Cluster] = append(t.applied[m.App.Cluster], m.App)
			next = append(next, t.definitions(r.repo, m.App, m, func(*graph.Node) string { return m.App.Cluster })...)
		}
	}
}

// schedule picks the definitions to render now: those that miss nothing, else
// those that depend on no other, else all.
func schedule(level []*definition) (ready, waiting []*definition) {
	pending := map[object.ID]bool{}
	for _, d := range level {
		pending[d.Node.ID] = true
	}
	misses := func(d *definition) bool { return d.Missed }
	depends := func(d *definition) bool {
		return slices.ContainsFunc(dependencies(d.Node), func(id object.ID) bool { return pending[id] })
	}
	for _, waits := range []func(*definition) bool{misses, depends} {
		if ready = slices.DeleteFunc(slices.Clone(level), waits); len(ready) > 0 {
			return ready, slices.DeleteFunc(level, func(d *definition) bool { return !waits(d) })
		}
	}
	return level, nil
}

// dependencies returns what a definition needs. Its app waits for those that define apps.
func dependencies(definition *graph.Node) (ids []object.ID) {
	for _, need := range (kinds.Catalogue{}).Needs(kinds.Subject{Object: &definition.Object}) {
		ids = append(ids, need.ID)
	}
	return ids
}

// admit adds an app to the tree, unless it is there already.
func (t *appTree) admit(d *definition, spec *tool.AppSpec) bool {
	key := appKey{d.Cluster, d.Node.ID, spec.App.Name}
	if d.Node.FreshName {
		key.name += d.Node.Body.String()
	}
	// A root's copy may lack the namespace, and not know its cluster's name.
	vague := appKey{id: object.ID{GroupKind: d.Node.GroupKind, Name: d.Node.Name}, name: spec.App.Source}
	known := t.byKey[key]
	if top := t.tops[vague]; known == nil && top != nil && d.parent != nil && top.again == nil && top.isCopyOf(d, spec.App) {
		known, t.byKey[key] = top, top
	}
	if known != nil {
		if d.parent != nil {
			known.definedAgain(d)
		}
		return false
	}
	m := &member{AppSpec: spec, parent: d.parent, home: d.Cluster}
	if m.top = m; m.parent != nil {
		m.top, m.depth = m.parent.top, m.parent.depth+1
	} else {
		t.tops[vague] = m
	}
	t.inherit(d, m)
	switch {
	case m.depth >= maxDepth:
		m.stop(fmt.Sprintf("lies below more than %d other apps, which is the limit", maxDepth))
	case len(t.members) >= maxApps:
		m.stop(fmt.Sprintf("would take its tree past the limit of %d apps", maxApps))
	case m.repeats() > maxRepeats:
		m.stop("is part of a cycle of apps that define themselves under ever new names")
	}
	t.byKey[key] = m
	t.members = append(t.members, m)
	return true
}

// inherit passes on the environment of a chart at the tree's root, and the doubt about
// its values. That ends where the chart deploys itself, as it then names them.
func (t *appTree) inherit(d *definition, m *member) {
	root := t.roots[0]
	m.App.Environment = root.App.Environment
	if m.parent != nil {
		m.guessed = m.parent.guessed
	} else {
		m.guessed = root.App.Guessed() && !slices.Contains(d.Deployed(m.AppSpec, root.Candidate), root.Key)
	}
	if m.guessed {
		m.Guess()
	}
}

// isCopyOf reports whether a root's definition and d mean the same app.
func (m *member) isCopyOf(d *definition, app *graph.App) bool {
	mine := m.App.Definition
	sameText := mine.Origin.Place == d.Node.Origin.Place && (mine.Namespace == "" || mine.Namespace == d.Node.Namespace)
	return sameText && (d.parent.top == m || app.Cluster == d.Cluster || app.Cluster == m.App.Cluster) ||
		mine.Namespace == "" && app.Cluster == m.App.Cluster
}

// definedAgain records that d defines the member once more.
func (m *member) definedAgain(d *definition) {
	if m.parent == nil && m.again == nil {
		m.again = d.Node
	}
	// An app that includes itself is a bootstrap and no cycle, also by way of the
	// generator or installer that makes it.
	var names []string
	for above := d.parent; above != nil && !appKinds[above.App.Definition.GroupKind].Installs; above = above.parent {
		if !above.App.Deployer.Traits().GeneratesApps {
			names = append(names, above.App.Name)
		}
		if above == m && len(names) > 1 {
			slices.Reverse(names)
			// Nothing is hidden, so this gap does not make the app partial.
			d.parent.App.Gaps = append(d.parent.App.Gaps, object.Gap{
				Reason: "The apps " + strings.Join(append(names, names[0]), " → ") + " define one another in a cycle; each is rendered once.",
				Place:  d.Node.Origin.Place,
			})
		}
	}
}

func (m *member) repeats() (n int) {
	for above := m.parent; above != nil; above = above.parent {
		if above.App.Place == m.App.Place && above.App.Source == m.App.Source {
			n++
		}
	}
	return n
}

// stop leaves an app unrendered.
func (m *member) stop(why string) {
	m.Builds = nil
	m.Gap(m.App.Place, "App %s is not rendered: it %s.", m.App.Name, why)
}
