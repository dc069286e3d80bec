package deletion

import (
	"slices"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
)

// Deadlock is a hang that an app's teardown causes by removing what another of
// its deletions needs.
type Deadlock struct {
	Hang
	App    *graph.App
	Victim *graph.Node
	// Unlikely is set if it takes a race that is seldom lost, or a person's command.
	Unlikely bool
	// Kept is set if the victim stays, and hangs only when it is deleted later.
	Kept bool
	// Container is the Namespace or the CRD, if any, that takes a lost need whatever its markers say.
	Container *graph.Node
}

// Deadlocks tears down one app. The order between sibling apps is left to whoever deletes them.
func Deadlocks(g *graph.Graph, app *graph.App) (found []Deadlock) {
	if own := app.Definition; own != nil && own.App != app {
		for _, lost := range Companions(g, own, app) {
			found = append(found, Deadlock{Hang: Hang{Via: ViaNeed, On: lost, Lost: lost, Race: true}, App: app, Victim: own})
		}
	}
	c := graph.Shared(g.ClusterOf(app), newCluster)
	// Loose manifests may be alternatives, and are never deleted as one.
	mayHang := app.DiscoveredBy != graph.Loose && app.DiscoveredBy != graph.Snapshot && (len(c.finalizers().grants) > 0 || c.refs().mayHang)
	if !mayHang && found == nil {
		return nil
	}
	p := simulate(g, Request{Teardown: []*graph.App{app}, OnCommand: true}, c)
	if mayHang && p.concerns(app) {
		whole := p
		if p.spared {
			whole = simulate(g, p.request, nil)
		}
		found = append(found, whole.deadlocks(app)...)
	}
	for i, d := range found {
		found[i].Container = p.deletedContainer(d.Lost)
	}
	return found
}

// loses reports whether a hang comes of a removal, and app has the victim or what is removed.
func (h Hang) loses(app *graph.App, victim *graph.Node) bool {
	return h.Lost != nil && (h.Lost.App == app || victim.App == app)
}

// concerns tells from the first walk whether the others can show a deadlock of app.
func (p *simulation) concerns(app *graph.App) bool {
	for k, hangs := range p.hangs {
		if slices.ContainsFunc(hangs, func(h Hang) bool { return h.loses(app, p.noHangs.steps[k].node) }) {
			return true
		}
	}
	return slices.ContainsFunc(app.Nodes, func(n *graph.Node) bool { return Companions(p.graph, n, app) != nil })
}

func (p *simulation) deadlocks(app *graph.App) (found []Deadlock) {
	orderUnknown := app.Deployer.Traits().Unknown
	for e := range p.effects {
		if e.Outcome == Left && e.Via == ViaNeed && e.Node.App == app {
			for _, lost := range Companions(p.graph, e.Node, app) {
				h, onCommand := Hang{Via: ViaNeed, On: lost, Lost: lost, Path: e.Path}, p.graph.Judge(lost, deployer.Teardown).Fate != deployer.Deleted
				found = append(found, Deadlock{Hang: h, App: app, Victim: e.Node, Unlikely: onCommand, Kept: true})
			}
		}
		for _, h := range e.Hangs {
			if h.loses(app, e.Node) {
				// A child app takes a while to remove its controller. No deployer orders custom kinds unasked.
				seldom := h.Race && (h.Lost.App != app || orderUnknown && (h.Via != ViaNeed || !kinds.Custom(h.Lost.GroupKind)))
				found = append(found, Deadlock{Hang: h, App: app, Victim: e.Node, Unlikely: seldom || e.OnCommand})
			}
		}
	}
	return found
}

// deletedContainer returns n's Namespace or else its CRD, if the deletion is sure to take that.
func (p *simulation) deletedContainer(n *graph.Node) *graph.Node {
	for _, k := range p.containers(p.key(n)) {
		if s := p.noHangs.steps[k]; p.noHangs.called(k) && !s.unsure {
			return s.node
		}
	}
	return nil
}
