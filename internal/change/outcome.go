package change

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deletion"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// loses names the data that goes with a deleted object, if any does.
func (f *fate) loses() string {
	if f.Node.GroupKind == kinds.CRD {
		return "every " + cmp.Or(f.Node.Get("spec", "names", "kind").Str(), "object of its kind") + " in the cluster"
	}
	return f.Data
}

// returns reports whether the new revision creates a deleted object again.
func (c *comparison) returns(f *fate) bool {
	s := c.survivor(cmp.Or(f.ImpliedBy, f.Node))
	return s != nil && !c.goesUnnoticed(f.Node, s) && !s.Origin.InstallOnly && s.Dropped != object.NotInstalling && !s.Sync().Extraneous
}

// weigh records a deletion that loses data, or that may lose what cannot be seen.
func (c *comparison) weigh(f *fate) {
	switch {
	case f.allowed != nil:
		return
	case f.loses() == "":
		if !c.weighUnseen(f) {
			return
		}
	case f.Via == deletion.ViaClaim && f.parent.Data != "": // the claim's loss is its volume
	default:
		loss, others := c.loss(f)
		loss.Data, loss.Reason, loss.Returns = f.loses(), f.Reason, c.returns(f)
		loss.Toll, loss.Also = c.toll(f), collect.Map(others, c.otherCause)
		facts := c.before.Facts(f.Node)
		if facts.Protect != "" {
			loss.Own = fmt.Sprintf("To save %s, %s, and let that deploy before this change.", loss.Data, facts.Protect)
		}
		if facts.Guess {
			loss.Likelihood = loss.or(Likelihood{Certainty: Assumed}) // Data says that it is a guess
		}
		if f.Retained != "" {
			basis := "The data stays in " + f.Retained + ", but no claim binds to that until someone clears its claimRef."
			loss.Returns, loss.Likelihood = false, loss.or(Likelihood{Assumed, basis})
		}
		for _, child := range f.children {
			if child.Via == deletion.ViaCRD {
				loss.Takes, child.told = append(loss.Takes, c.step(child)), true
			}
		}
		c.Losses = append(c.Losses, loss)
	}
	f.tell()
}

// loss returns why f's object goes and what saves it, and its deletions by other causes.
func (c *comparison) loss(f *fate) (Loss, []*fate) {
	protections, others := c.protect(f)
	return Loss{Node: f.Node, Cause: c.cause(f), Remedy: Remedy{
		Protections: protections, Instead: instead(f, protections),
		Selector: c.selector(f.Node), EditSelector: c.editSelector(f.trigger), Edited: f.trigger.edit,
	}}, others
}

// otherCause describes one more way in which an object is deleted.
func (c *comparison) otherCause(f *fate) Step {
	step := Step{f.trigger.node, c.triggerPlace(f.trigger), f.trigger.edit}
	for link := f.parent; link != nil; link = link.parent {
		c.fates[link.Node].tell()
	}
	if f.parent != nil {
		step.Text += ", and " + f.Reason
	}
	return step
}

// list puts a deletion that nothing else tells of in the list where it belongs.
func (c *comparison) list(f *fate) {
	returns := c.returns(f)
	harmless := func(reason string) {
		c.Harmless = append(c.Harmless, Entry{Node: f.Node, Reason: reason, Effect: disruption(f.Node, returns)})
	}
	switch {
	case f.allowed != nil:
		if f.loses() != "" || f.doubt != "" || f.parent == nil || f.parent.allowed != f.allowed {
			c.accept(f.Node, f.allowed)
		}
	case f.told || f.ImpliedBy != nil:
	case returns && f.likelihood.Certainty == Possible && f.trigger.pruned:
		harmless("may be deleted and created again")
	case f.likelihood.Certainty == Possible && f.trigger.node != nil && f.trigger.node.App.DiscoveredBy == graph.Declared:
		if !returns && f.parent == nil { // it waits for a person's command
			c.Unmanaged = append(c.Unmanaged, Entry{Node: f.Node, Reason: f.Reason})
		}
	case f.doubt != "":
		c.Unknown = append(c.Unknown, Entry{Node: f.Node, Reason: f.doubt})
	case returns && f.likelihood.Certainty == Certain:
		harmless("deleted and created again")
	case returns:
		harmless("may be deleted and created again")
	case f.likelihood.Certainty >= Assumed:
		harmless("if it is deployed")
	case f.likelihood.Certainty == Race:
		harmless("may be deleted")
	default:
		harmless("")
	}
}

// lasts reports whether n is applied, and is still there after the sync.
func lasts(n *graph.Node) bool {
	sync := n.Sync()
	return !sync.Skipped && (sync.Hook == nil || !sync.Hook.Test && !sync.Hook.OnSuccess)
}

// listUnmanaged lists what stays in the cluster when its app lets go of it.
func (c *comparison) listUnmanaged(stays []deletion.Effect) {
	for _, e := range stays {
		if cause := c.fates[e.Cause]; e.Outcome == deletion.Kept && c.survivor(cmp.Or(e.ImpliedBy, e.Node)) == nil && (cause == nil || cause.likelihood.Certainty < Possible) {
			c.spared = append(c.spared, Entry{Node: e.Node, Reason: e.Reason})
		}
	}
	for _, entry := range c.spared {
		if lasts(entry.Node) && c.fates[entry.Node] == nil {
			c.Unmanaged = append(c.Unmanaged, entry)
		}
	}
}

// doubt returns a clause on why deleting f's object itself is not known to be
// harmless, or nothing if it is.
func (c *comparison) doubt(f *fate) string {
	n := f.Node
	children := c.before.Children(n)
	switch partial := slices.IndexFunc(children, func(app *graph.App) bool { return app.Partial }); {
	case partial >= 0:
		return fmt.Sprintf("app %s does not render whole, and its objects stay unless someone deletes them", children[partial].Name)
	case len(children) > 0:
	case c.before.MakesApp(n.GroupKind):
		return "its app is not rendered"
	case n.GroupKind == kinds.Namespace && c.before.ClusterOf(n.App).Partial:
		return "its cluster has apps that do not render whole, which may have objects in it"
	case f.ImpliedBy == nil && kinds.Custom(n.GroupKind) && !c.before.Facts(n).Harmless:
		return "what its controller deletes with it is not known"
	}
	return ""
}

// spreadDoubts gives a doubt to each deletion that has one, and to all that take
// such an object, or one with data, with them.
func (c *comparison) spreadDoubts(deleted []*fate) {
	var spread func(f *fate, victim *graph.Node)
	spread = func(f *fate, victim *graph.Node) {
		holders := []*fate{f.parent}
		if d := f.Node.App.Definition; d != nil && c.before.Judge(f.Node, deployer.Teardown).Fate == deployer.Deleted {
			holders = append(holders, c.fates[d])
		}
		for _, namespace := range c.before.ClusterOf(f.Node.App).Find(kinds.NamespaceID(f.Node.Namespace)) {
			holders = append(holders, c.fates[namespace])
		}
		for _, holder := range holders {
			if holder != nil && holder.doubt == "" {
				holder.doubt = "it takes " + victim.String() + " with it"
				spread(holder, victim)
			}
		}
	}
	var doubtful []*fate
	for _, f := range deleted {
		if f.doubt = c.doubt(f); cmp.Or(f.doubt, f.loses()) != "" {
			doubtful = append(doubtful, f)
		}
	}
	for _, f := range doubtful {
		spread(f, f.Node)
	}
}
