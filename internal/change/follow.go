package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/deletion"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/selector"
)

// fate is the deletion of one object of the base.
type fate struct {
	deletion.Effect
	trigger *trigger
	// parent is the deletion that causes this one, or nil if the trigger does.
	parent     *fate
	children   []*fate
	likelihood Likelihood
	// allowed is the selector that accepts it, or one of its causes.
	allowed *selector.Selector
	// told is set when a finding or a gap tells of it, or of what it causes.
	told bool
	// doubt is a clause that says why it is not known to be harmless, if it is not.
	doubt string
}

func (f *fate) tell() {
	for ; f != nil && !f.told; f = f.parent {
		f.told = true
	}
}

// follow carries out the triggers on the base, and sorts what comes of them.
// The surest go first, so that each object is charged to its surest cause.
func (c *comparison) follow() {
	// An implied object is a new Node in each call of Delete.
	type subject struct {
		declared *graph.Node
		id       object.ID
	}
	var deleted []*fate
	var stays []deletion.Effect
	fates, outcomes := map[subject]*fate{}, map[subject]deletion.Outcome{}
	for level := Certain; level <= Possible; level++ {
		if !slices.ContainsFunc(c.triggers, func(t *trigger) bool { return t.Certainty == level }) {
			continue
		}
		request, triggerOf := c.deletion(level)
		for _, e := range deletion.Follow(c.before, request) {
			switch s := (subject{cmp.Or(e.ImpliedBy, e.Node), e.Node.ID}); {
			case fates[s] != nil:
				c.fates[e.Node] = fates[s]
			case e.Outcome == deletion.Deleted:
				fates[s] = c.record(e, triggerOf(e.Node))
				deleted = append(deleted, fates[s])
			case outcomes[s] != e.Outcome:
				outcomes[s], stays = e.Outcome, append(stays, e)
			}
		}
	}
	c.namesakes = nil // one that was built earlier lacks the objects that only these fates show
	c.Conflicts = slices.DeleteFunc(c.Conflicts, c.replacedAnyway(deleted))
	c.findStrands(deleted, stays)
	for _, f := range deleted {
		c.weigh(f)
	}
	c.weighUninstalls()
	c.Uninstalled = c.uninstalled(deleted)
	c.narrowSelectors()
	c.spreadDoubts(deleted)
	c.weighSecrets(deleted)
	c.findEmptyStarts(deleted)
	for _, f := range deleted {
		c.list(f)
	}
	c.listUnmanaged(stays)
}

// deletion is deletionOf the triggers that are at least as sure as level.
func (c *comparison) deletion(level Certainty) (deletion.Request, func(*graph.Node) *trigger) {
	return c.deletionOf(slices.DeleteFunc(slices.Clone(c.triggers), func(t *trigger) bool { return t.Certainty > level }))
}

// deletionOf gathers triggers, with a way to find the one that starts a chain.
func (c *comparison) deletionOf(triggers []*trigger) (deletion.Request, func(*graph.Node) *trigger) {
	d := deletion.Request{IgnoreHangs: true}
	byNode, byApp := map[*graph.Node]*trigger{}, map[*graph.App]*trigger{}
	for _, t := range triggers {
		switch {
		case byNode[t.node] != nil, t.node == nil && t.waits:
			continue
		case t.node == nil:
			d.Teardown, byApp[t.app] = append(d.Teardown, t.app), t
			continue
		case t.pruned:
			d.Pruned = append(d.Pruned, t.node)
		default:
			d.Objects = append(d.Objects, t.node)
		}
		byNode[t.node] = t
	}
	d.Adopted = func(n *graph.Node) bool {
		s := c.survivor(n)
		if s == nil || byNode[n] != nil {
			return false
		}
		for app := range lineage(n.App) {
			if byNode[app.Definition] != nil {
				return c.handsOver(n, s, app.Definition.App)
			}
		}
		return false
	}
	d.Rebound = func(n *graph.Node, account object.ID) bool {
		cluster := c.clusterOf(n.App)
		return cluster != nil && len(deletion.Bindings(cluster, account)) > 0
	}
	return d, func(n *graph.Node) *trigger { return cmp.Or(byNode[n], byApp[n.App]) }
}

// record adds the fate of a deleted object. own is the trigger that names it, if any does.
func (c *comparison) record(e deletion.Effect, own *trigger) *fate {
	f := &fate{Effect: e, parent: c.fates[e.Cause], trigger: own}
	switch {
	case f.parent != nil:
		f.trigger, f.likelihood, f.allowed = f.parent.trigger, f.parent.likelihood, handedDown(f.parent.allowed)
		f.parent.children = append(f.parent.children, f)
	case own.app != nil:
		f.likelihood, f.allowed, f.Reason = own.Likelihood, handedDown(c.allowingApp(own.app)), cmp.Or(own.reason, e.Reason)
	default:
		f.likelihood, f.Reason = own.Likelihood, cmp.Or(own.reason, e.Reason)
	}
	if app := e.Node.App; len(app.Gaps) > 0 && e.Node.Origin.Template != "" {
		f.likelihood = f.likelihood.or(Likelihood{Assumed, "This assumes that what is unknown of app " + app.Name + " does not switch the object off."})
	}
	f.likelihood = f.likelihood.or(c.withAccount(e)).or(assumption(e.Node.App)).or(unsentMarker(e.Node)).or(premiseLikelihood(e.Node))
	f.likelihood = c.withArgoRace(f)
	f.allowed = cmp.Or(f.allowed, c.allowing(e.Node))
	c.fates[e.Node] = f
	return f
}

// replacedAnyway returns a test for the conflicts on objects that are created afresh.
func (c *comparison) replacedAnyway(deleted []*fate) func(Conflict) bool {
	fresh := map[*graph.Node]bool{}
	for _, f := range deleted {
		if f.likelihood.Certainty == Certain {
			fresh[c.survivor(f.Node)] = true
		}
	}
	return func(conflict Conflict) bool { return fresh[conflict.Node] }
}

// cause returns the edit that f comes from, and the objects in between.
func (c *comparison) cause(f *fate) Cause {
	t := f.trigger
	cause := Cause{Likelihood: f.likelihood, Edit: Step{t.node, c.triggerPlace(t), t.edit}, End: c.step(f)}
	if t.app != nil {
		cause.Edit.Node = t.app.Definition
	}
	if file := t.place.File; !c.files.exists(file) { // neither a line nor an app is left of the edit
		cause.Basis = strings.TrimSpace(cause.Basis + " The edit is the removal of " + file + ".")
		if own := f.Node.Origin; c.files.exists(own.File) && !c.files.changed(own.File) {
			cause.Edit.Place = own.Field(object.At("metadata", "name"))
		}
	}
	for link := f.parent; link != nil && link.Node != t.node; link = link.parent {
		cause.Chain = append(cause.Chain, c.step(link))
	}
	slices.Reverse(cause.Chain)
	return cause
}

// step describes a deletion at the object's place in the new revision, or else
// at the edit that causes it.
func (c *comparison) step(f *fate) Step {
	step := Step{Node: f.Node, Text: fmt.Sprintf("%s is deleted: %s", f.Node.ID, f.Reason)}
	if s := c.survivor(f.Node); s != nil {
		step.Place = s.Origin.Field(object.At("metadata", "name"))
	} else {
		step.Place = c.triggerPlace(f.trigger)
	}
	return step
}
