package load

import (
	"cmp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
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

// tree is the apps that some seeds define, directly or through one another.
type tree struct {
	seeds []*unit
	// context are the seeds and the loose files beside them.
	context []*unit
	// name is the folder or file that the tree grows from.
	name string
	// home is the cluster of the seeds' Flux objects.
	home     string
	standing standing

	members []*member
	byKey   map[appKey]*member
	// tops holds the members that seeds define, by their keys without namespace.
	tops   map[appKey]*member
	known  references
	claims map[string]*member
}

// member is an app of a tree.
type member struct {
	*plan
	parent *member
	// top is the ancestor that a seed defines, or the member itself.
	top *member
	// home is the cluster of the definition.
	home  string
	depth int
	// again is the definition as the tree itself renders it, if a seed gave it first.
	again *graph.Node
}

// appKey identifies an app: a cluster holds one definition of an ID.
type appKey struct {
	cluster string
	id      object.ID
	name    string
}

// planned is a definition with the apps that it makes.
type planned struct {
	*definition
	apps []*plan
}

// grow renders the tree's apps, a level at a time. A definition that refers to
// an object not seen so far waits for as long as other apps may yet render it.
func (l *loader) grow(t *tree, next []*definition) {
	t.byKey, t.tops, t.claims = map[appKey]*member{}, map[appKey]*member{}, map[string]*member{}
	for round := 0; len(next) > 0 && l.ctx.Err() == nil; round++ {
		level := collect(l.pool, next, func(d *definition) planned { return planned{d, d.plans()} })
		ready, waiting := level, []*definition(nil)
		if round < maxWait {
			ready, waiting = schedule(level)
		}
		var added []*member
		for _, p := range ready {
			for _, app := range p.apps {
				if m := t.admit(p.definition, app); m != nil {
					added = append(added, m)
				}
			}
		}
		l.render(l.neededNow(added))
		next = waiting
		for _, m := range added {
			for _, file := range m.claims() {
				t.claims[file] = m
			}
			t.known.add(m.app.Cluster, m.app.Nodes)
			next = append(next, l.definitions(m.app, t.known, m, func(*graph.Node) string { return m.app.Cluster })...)
		}
	}
}

// definitions returns those that an app renders. Of two with one ID, the later counts.
func (l *loader) definitions(app *graph.App, known references, parent *member, cluster func(*graph.Node) string) []*definition {
	var found []*definition
	var index map[object.ID]int
	for _, n := range app.Nodes {
		if !definesApp(n) {
			continue
		}
		d := &definition{loader: l, node: n, cluster: cluster(n), parent: parent, known: known}
		if i, again := index[n.ID]; again && !n.FreshName {
			found[i] = d
			continue
		}
		if index == nil {
			index = map[object.ID]int{}
		}
		index[n.ID] = len(found)
		found = append(found, d)
	}
	return found
}

// schedule picks the definitions to render now: those that miss nothing, else
// those that depend on no other, else all.
func schedule(level []planned) (ready []planned, waiting []*definition) {
	pending := map[object.ID]bool{}
	for _, p := range level {
		pending[p.node.ID] = true
	}
	for _, isReady := range []func(planned) bool{
		func(p planned) bool { return !p.missed },
		func(p planned) bool {
			return !slices.ContainsFunc(dependencies(p.node), func(id object.ID) bool { return pending[id] })
		},
	} {
		if slices.ContainsFunc(level, isReady) {
			for _, p := range level {
				if isReady(p) {
					ready = append(ready, p)
				} else {
					waiting = append(waiting, p.definition)
				}
			}
			return ready, waiting
		}
	}
	return level, nil
}

// dependencies returns what the dependsOn of a Flux definition names.
func dependencies(n *graph.Node) []object.ID {
	var ids []object.ID
	for _, entry := range n.Get("spec", "dependsOn").Items() {
		ids = append(ids, object.ID{GroupKind: n.GroupKind, Namespace: cmp.Or(entry.Get("namespace").Str(), n.Namespace), Name: entry.Get("name").Str()})
	}
	return ids
}

// admit adds an app to the tree, unless it is there already.
func (t *tree) admit(d *definition, p *plan) *member {
	key := appKey{d.cluster, d.node.ID, p.app.Name}
	if d.node.FreshName {
		key.name += d.node.Body.String()
	}
	// A seed's copy may lack the namespace, and not know its cluster's name.
	vague := appKey{id: withoutNamespace(d.node.ID), name: p.app.Source}
	known := t.byKey[key]
	if top := t.tops[vague]; known == nil && top != nil && d.parent != nil && top.again == nil && top.isCopyOf(d, p) {
		known, t.byKey[key] = top, top
	}
	if known != nil {
		if d.parent != nil {
			known.meet(d)
		}
		return nil
	}
	m := &member{plan: p, parent: d.parent, home: d.cluster}
	if m.top = m; m.parent != nil {
		m.top, m.depth = m.parent.top, m.parent.depth+1
	} else {
		t.tops[vague] = m
	}
	switch {
	case m.depth >= maxDepth:
		m.stop("lies below more than %d other apps, which is the limit", maxDepth)
	case len(t.members) >= maxApps:
		m.stop("would take its tree past the limit of %d apps", maxApps)
	case m.repeats() > maxRepeats:
		m.stop("is part of a cycle of apps that define themselves under ever new names")
	}
	t.byKey[key] = m
	t.members = append(t.members, m)
	return m
}

// isCopyOf reports whether a seed's definition and d mean the same app.
func (m *member) isCopyOf(d *definition, p *plan) bool {
	mine := m.app.Definition
	sameText := mine.Origin.Place == d.node.Origin.Place && (mine.Namespace == "" || mine.Namespace == d.node.Namespace)
	return sameText && (d.parent.top == m || p.app.Cluster == d.cluster || p.app.Cluster == m.app.Cluster) ||
		mine.Namespace == "" && p.app.Cluster == m.app.Cluster
}

// meet records that d defines the member once more.
func (m *member) meet(d *definition) {
	if m.parent == nil && m.again == nil {
		m.again = d.node
	}
	// An app that includes itself is a bootstrap, also by way of the
	// ApplicationSet or FluxInstance that makes it.
	var names []string
	for above := d.parent; above != nil && above.app.Definition.GroupKind != fluxInstanceKind; above = above.parent {
		if above.app.Definition.GroupKind != kinds.ApplicationSet {
			names = append(names, above.app.Name)
		}
		if above == m && len(names) > 1 {
			slices.Reverse(names)
			// Nothing is hidden, so this gap does not make the app partial.
			d.parent.app.Gaps = append(d.parent.app.Gaps, object.Gap{
				Reason: "The apps " + strings.Join(append(names, names[0]), " → ") + " define one another in a cycle; each is rendered once.",
				Place:  d.node.Origin.Place,
			})
		}
	}
}

func (m *member) repeats() int {
	n := 0
	for above := m.parent; above != nil; above = above.parent {
		if above.app.Place == m.app.Place && above.app.Source == m.app.Source {
			n++
		}
	}
	return n
}

// stop leaves an app unrendered.
func (m *member) stop(why string, args ...any) {
	m.jobs = nil
	m.gap(m.app.Place, "App %s is not rendered: it "+why+".", append([]any{m.app.Name}, args...)...)
}
