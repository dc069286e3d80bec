package change

import (
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/selector"
)

// allowing returns the selector of Options.Allow that covers n, or nil.
func (c *comparison) allowing(n *graph.Node) *selector.Selector {
	return c.firstAllow(func(s selector.Selector) bool { return s.Selects(n.ID, n.App.Cluster, c.before.Kind) })
}

// allowingApp is allowing for an app: by its definition, or by its name if it has none of its own.
func (c *comparison) allowingApp(app *graph.App) *selector.Selector {
	return c.firstAllow(func(s selector.Selector) bool {
		d := app.Definition
		return d != nil && s.Selects(d.ID, d.App.Cluster, c.before.Kind) || c.subject(app) == nil && s.SelectsApp(app.Name, app.Cluster)
	})
}

// firstAllow prefers a selector that covers what goes with its objects too.
func (c *comparison) firstAllow(covers func(selector.Selector) bool) (first *selector.Selector) {
	for i, s := range c.options.Allow {
		if covers(s) && (first == nil || first.Only && !s.Only) {
			first = &c.options.Allow[i]
		}
	}
	return first
}

func (c *comparison) accept(n *graph.Node, by *selector.Selector) {
	c.Accepted = append(c.Accepted, Entry{Node: n, Reason: "allowed by " + by.String()})
}

// handedDown returns s, which may be nil, if it accepts what a deletion causes.
func handedDown(s *selector.Selector) *selector.Selector {
	if s != nil && s.Only {
		return nil
	}
	return s
}

// narrowSelectors keeps each finding's selector from accepting the findings that its deletion causes.
func (c *comparison) narrowSelectors() {
	nodes, apps := map[*graph.Node]bool{}, map[*graph.App]bool{}
	for _, loss := range c.Losses {
		for f := c.fates[loss.Node]; f != nil; f = f.parent {
			if f.parent != nil {
				nodes[f.parent.Node] = true
			} else if app := f.trigger.app; app != nil {
				nodes[app.Definition], apps[app] = true, true
			}
		}
	}
	for i, loss := range c.Losses {
		if loss.Node != nil && nodes[loss.Node] || loss.Node == nil && apps[loss.App] {
			c.Losses[i].Selector = selector.Only(loss.Selector)
		}
	}
}

// editSelector returns the selector that accepts all that a trigger deletes.
func (c *comparison) editSelector(t *trigger) string {
	if t.app != nil {
		return c.appSelector(t.app)
	}
	return c.selector(t.node)
}

// appSelector names an app by its definition, if it has one of its own.
func (c *comparison) appSelector(app *graph.App) string {
	if n := c.subject(app); n != nil {
		return c.selector(n)
	}
	return selector.In(selector.OfApp(app.Name), app.Cluster)
}

// namesake is an object of the base, as a selector tells it from others of its name.
type namesake struct{ kind, name string }

// selector returns the plainest selector that covers n and no other object of
// the base, whether or not this change deletes that.
func (c *comparison) selector(n *graph.Node) string {
	if c.namesakes == nil {
		c.namesakes = map[namesake][]*graph.Node{}
		add := func(n *graph.Node) {
			key := namesake{n.Kind, n.Name}
			c.namesakes[key] = append(c.namesakes[key], n)
		}
		for n := range c.before.Nodes() {
			add(n)
		}
		for n, f := range c.fates {
			if f.ImpliedBy != nil || f.trigger.advice != "" { // no manifest need declare these
				add(n)
			}
		}
	}
	var elsewhere, inGroup, inNamespace bool
	for _, other := range c.namesakes[namesake{n.Kind, n.Name}] {
		if (n.Namespace == "" || other.Namespace == n.Namespace) && (n.Group == "" || other.Group == n.Group) {
			elsewhere = elsewhere || other.App.Cluster != n.App.Cluster
			inGroup, inNamespace = inGroup || other.Group != n.Group, inNamespace || other.Namespace != n.Namespace
		}
	}
	text := selector.Exact(n.ID, inGroup, inNamespace)
	if elsewhere {
		return selector.In(text, n.App.Cluster)
	}
	return text
}
