package change

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/prose"
)

// weighUnseen records a Loss, and reports true, if a deletion takes objects
// with it that could not be rendered.
func (c *comparison) weighUnseen(f *fate) bool {
	apps := c.unseenTenants(f)
	if f.Node.GroupKind != kinds.Namespace {
		apps = collect.Filter(c.before.Children(f.Node), func(app *graph.App) bool { return app.Partial && tearsDown(app) })
	}
	if len(apps) == 0 {
		return false
	}
	for link := f.parent; link != nil; link = link.parent {
		if slices.Contains(c.unseenTenants(link), apps[0]) {
			return true // its Namespace tells of the app
		}
	}
	loss, _ := c.loss(f)
	loss.Data = "objects of " + prose.AndMore("app "+apps[0].Name, len(apps)-1) + " that cannot be rendered, and may hold data"
	if orphan, ok := orphaning(apps[0]); ok && f.Node.GroupKind != kinds.Namespace {
		loss.Protections = append([]Protection{orphan}, c.namespaceProtections(apps[0])...)
	}
	if len(loss.Protections) > 1 {
		loss.Instead = nil
	}
	c.addUnseen(loss, apps...)
	switch {
	case f.likelihood.Certainty == Possible:
	case f.Node.GroupKind == kinds.Namespace:
		c.gap(apps[0], loss.Edit.Place, "%s is deleted with objects of app %s that cannot be rendered, and what that deletes is not checked", f.Node.ID, apps[0].Name).Told = true
	default:
		for _, app := range apps {
			c.tornDown(app, f.trigger)
		}
	}
	return true
}

// weighUninstalls records the apps that are torn down while no definition is deleted.
func (c *comparison) weighUninstalls() {
	for _, t := range c.triggers {
		if t.app == nil || t.node != nil || !t.app.Partial || !t.waits && !tearsDown(t.app) {
			continue
		}
		c.tornDown(t.app, t)
		c.noteUnseen(t.app, t.edit, c.triggerPlace(t), t.Likelihood)
	}
}

// noteUnseen records the Loss of objects that could not be rendered, by an edit of their app itself.
func (c *comparison) noteUnseen(app *graph.App, edit string, place object.Place, likelihood Likelihood) {
	n := c.subject(app)
	if allowed := c.allowingApp(app); allowed != nil {
		if n != nil {
			c.accept(n, allowed)
		}
		return
	}
	loss := Loss{Node: n, App: app, Cause: Cause{Likelihood: likelihood, Edit: Step{n, place, edit}}}
	loss.Protections = []Protection{{Text: "Undo that edit, or first mark the live objects that hold data so that their deployer keeps them."}}
	loss.Selector, loss.EditSelector, loss.Edited = c.appSelector(app), c.appSelector(app), edit
	c.addUnseen(loss, app)
}

// addUnseen records the loss of some apps' objects, and says where those are and how to see them.
func (c *comparison) addUnseen(loss Loss, apps ...*graph.App) {
	loss.Toll = Toll{Harm: Unrendered, Count: len(apps)}
	if app := apps[0]; loss.Node != nil && loss.Node.App.Cluster != app.Cluster && app.Cluster != "" && app.GuessedCluster == "" {
		loss.Basis = prose.Join(" ", "Those objects are in cluster "+app.Cluster+".", loss.Basis)
	}
	if untilFetched(apps...) != "" {
		loss.Basis = prose.Join(" ", loss.Basis, "After `prunelint fetch`, the report names what is deleted.")
	}
	c.Losses = append(c.Losses, loss)
}

// subject returns the object that stands for an app and for no other, or nil.
func (c *comparison) subject(app *graph.App) *graph.Node {
	if len(c.before.Children(app.Definition)) == 1 {
		return app.Definition
	}
	return nil
}

func isSet(app *graph.App) bool { return app.Deployer.Traits().GeneratesApps }

// tearsDown reports whether deleting an app's definition deletes an ordinary
// object: its own or, for an ApplicationSet, one of its Applications'.
func tearsDown(app *graph.App) bool {
	if isSet(app) && app.Definition.Body.At(preserveField).IsTrue() {
		return slices.ContainsFunc(app.Definition.Body.At(templateFinalizers).Strings(), isCascade)
	}
	return app.OnTeardown().Fate == deployer.Deleted
}

func isCascade(finalizer string) bool { return strings.HasPrefix(finalizer, deployer.ArgoFinalizer) }

// tornDown records that a deleted app holds more than could be rendered.
func (c *comparison) tornDown(app *graph.App, t *trigger) {
	what := "app " + app.Name + " is deleted but does not render whole"
	if app.Release != nil && app.Release.Remote {
		what = fmt.Sprintf("the remote chart %s of app %s is uninstalled", app.Release.Chart, app.Name)
	}
	c.gap(app, c.triggerPlace(t), "%s: %s, and what that deletes is not checked%s", t.edit, what, untilFetched(app)).Told = true
}

// tenants holds, by namespace, the apps of a cluster that put objects there which cannot be rendered.
type tenants map[string][]*graph.App

func indexTenants(cluster *graph.Cluster) tenants {
	return collect.Index(cluster.Apps, (*graph.App).UnseenNamespaces)
}

// unseenTenants returns the tenants of the Namespace that f deletes, if it deletes one.
func (c *comparison) unseenTenants(f *fate) []*graph.App {
	if f.Node.GroupKind != kinds.Namespace {
		return nil
	}
	return graph.Shared(c.before.ClusterOf(f.Node.App), indexTenants)[f.Node.Name]
}
