package change

import (
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
)

// advise says how to make the change without deleting f's object. A marker
// stops only a deployer's own call, so it goes on the object that gets that call.
func (c *comparison) advise(f *fate) string {
	called := f
	for called.parent != nil && called.Via != graph.ViaTeardown {
		called = called.parent
	}
	// An app that goes with a Namespace or a CRD is better saved there, and the others with it.
	for link := called; link.parent != nil; link = link.parent {
		if link.Via != graph.ViaTeardown {
			return c.advise(link.parent)
		}
	}
	if called.parent == nil && f.trigger.advice != "" {
		return f.trigger.advice
	}
	n := called.Node
	keep := n.App.Deployer.Keep(&n.Object)
	if keep.Obstacle != "" {
		return "Deploy protection first, in a commit of its own. " + keep.Remedy
	}
	first := fmt.Sprintf("add %s to %s", keep.Marker, n.ID)
	namespaces := c.before.ClusterOf(n.App).Find(kinds.NamespaceID(n.Namespace))
	if slices.ContainsFunc(namespaces, func(namespace *graph.Node) bool { return c.fates[namespace] != nil }) {
		first += " and keep its Namespace too"
	}
	if orphan := orphaning(n.App); orphan != "" && called.Via == graph.ViaTeardown {
		first += ", or " + orphan
	}
	return "Use two commits, since only protection that is already deployed counts. First " + first +
		", and let that deploy. Then make this change."
}

// orphaning says how to make an app leave all of its objects when it is deleted,
// if there is a way.
func orphaning(app *graph.App) string {
	if app.Definition == nil {
		return ""
	}
	switch app.Deployer.(type) {
	case deployer.Flux:
		return fmt.Sprintf("set deletionPolicy: Orphan on %s", app.Definition.ID)
	case deployer.ArgoCD:
		if _, generated := app.Definition.App.Deployer.(deployer.ApplicationSet); generated {
			return "set preserveResourcesOnDeletion on the ApplicationSet, with no finalizer in its template"
		}
		return fmt.Sprintf("remove the resources finalizer from %s", app.Definition.ID)
	}
	return ""
}
