package change

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/prose"
)

// weighUnseen records an Unseen, and reports true, if a deletion takes objects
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
	u := Unseen{Node: f.Node, App: f.Node.App, Apps: apps, Cause: c.cause(f), End: c.step(f)}
	protections, _ := c.protect(f)
	either := instead(f, protections)
	if orphan, ok := orphaning(apps[0]); ok && f.Node.GroupKind != kinds.Namespace {
		protections = append([]Protection{orphan}, c.namespaceProtections(apps[0])...)
	}
	if u.Remedy = c.remedy(f, protections); len(protections) == 1 {
		u.Instead = either
	}
	c.addUnseen(u, apps...)
	switch {
	case f.likelihood.Certainty == Possible:
	case f.Node.GroupKind == kinds.Namespace:
		c.gap(apps[0], u.Edit.Place, "%s is deleted with objects of app %s that cannot be rendered, and what that deletes is not checked", f.Node.ID, apps[0].Name).Told = true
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
		c.noteUnseen(t.app, Cause{Likelihood: t.Likelihood, Edit: Step{c.subject(t.app), c.triggerPlace(t), t.edit}})
	}
}

// noteUnseen records an Unseen whose cause is an edit of app itself.
func (c *comparison) noteUnseen(app *graph.App, cause Cause) {
	u := Unseen{Node: c.subject(app), App: app, Cause: cause}
	u.Protections = []Protection{{Text: "Undo that edit, or first mark the live objects that hold data so that their deployer keeps them."}}
	if allowed := c.allowingApp(app); allowed != nil {
		if u.Node != nil {
			c.accept(u.Node, allowed)
		}
		return
	}
	u.Selector, u.EditSelector, u.Edited = c.appSelector(app), c.appSelector(app), cause.Edit.Text
	if u.Node != nil {
		u.App = u.Node.App
	}
	c.addUnseen(u, app)
}

// addUnseen records u, and says where the objects of its apps are and how to see them.
func (c *comparison) addUnseen(u Unseen, apps ...*graph.App) {
	if app := apps[0]; u.Node != nil && u.Node.App.Cluster != app.Cluster && app.Cluster != "" && app.GuessedCluster == "" {
		u.Basis = prose.Join(" ", "Those objects are in cluster "+app.Cluster+".", u.Basis)
	}
	if untilFetched(apps...) != "" {
		u.Basis = prose.Join(" ", u.Basis, "After `prunelint fetch`, the report names what is deleted.")
	}
	c.Unseen = append(c.Unseen, u)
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
