package change

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// trigger is an edit that makes a deployer delete an object, or a whole app.
type trigger struct {
	Likelihood
	// node is deleted, or else app is. If both are set, node goes as part of app.
	node *graph.Node
	app  *graph.App
	// waits is set when the objects of app have triggers of their own.
	waits bool
	// pruned is set when the base's deployer would prune node in just the same way.
	pruned bool
	// edit is a clause about node or app that says what the change does, and
	// reason one that says why the deployer then deletes.
	edit, reason string
	// place is where the edit is, unless all that it does is to remove text.
	place object.Place
	// advice, if set, replaces the usual advice to mark the object first.
	advice string
}

// compareApp finds what an app that is in both revisions deletes.
func (c *comparison) compareApp(old, now *graph.App) {
	if t := uninstalledByHelmfile(old, now); t != nil {
		c.triggers = append(c.triggers, t)
		return
	}
	if t := c.uninstall(old, now); t != nil {
		c.uninstallRelease(t, now)
		return
	}
	c.noteDroppedValues(old, now)
	if c.changesCluster(old, now) {
		c.spare(old.Nodes, "its app now deploys to "+now.Cluster+", and leaves it in "+old.Cluster)
		return
	}
	if leavesFirstRelease(old, now) {
		c.spare(old.Nodes, "its HelmChart now installs a second release, and leaves this one")
		return
	}
	leaving := collect.Filter(old.Nodes, func(n *graph.Node) bool {
		s := c.survivor(n)
		return s == nil || s.App != now || droppedByUpgrade(n, s) || gainsPremise(n, s) || leavesRelease(n, s) || becomesExtraneous(n, s)
	})
	if c.unsure[old] = !c.comparable(old, now); c.unsure[old] {
		var unseen []*graph.Node
		leaving, unseen = c.surelyGone(old, now, leaving)
		c.skip(unseen, "a gap or a fault in one revision may explain that")
	}
	c.outrunGenerators(old, now)
	if len(leaving) == 0 {
		return
	}
	stays := c.survivorsOf(slices.Values(old.Nodes))
	p := c.newPrune(old, now, leaving, slices.DeleteFunc(slices.Clone(now.Nodes), func(n *graph.Node) bool { return stays[n] }))
	var unnamed, guarded []*graph.Node
	for _, n := range leaving {
		switch {
		case c.hidden(n):
		case losesCluster(n, now):
			c.abandonCluster(n)
		case p.mayBeRenamed(n):
			unnamed = append(unnamed, n)
		case c.asksCluster(n):
			guarded = append(guarded, n)
		default:
			p.judge(n)
		}
	}
	c.skip(unnamed, "a variable that is unknown offline may stand for the same name")
	c.skip(guarded, "its template now asks the cluster, whose answer is unknown offline")
}

// changesCluster reports whether an Application is surely pointed at another
// cluster. A name and a server, though, may be two spellings of one.
func (p *pairing) changesCluster(old, now *graph.App) bool {
	if old.Definition == nil || now.Definition == nil || old.Cluster == now.Cluster {
		return false
	}
	server := object.At("spec", "destination", "server")
	was, is := old.Definition.Body.At(server).Str(), now.Definition.Body.At(server).Str()
	return was != "" && is != "" && was != is && !old.Definition.Unknown(was) && !now.Definition.Unknown(is)
}

// droppedByUpgrade reports whether the change, which is an upgrade, stops rendering
// an object that a fresh install would still get.
func droppedByUpgrade(old, now *graph.Node) bool {
	return old.Dropped == object.NotOmitted && now.Dropped != object.NotOmitted
}

// gainsPremise reports whether the change makes an object depend on an API that is unknown offline.
func gainsPremise(old, now *graph.Node) bool {
	return now.Premise.API != "" && now.Premise != old.Premise
}

// leavesRelease reports whether an object stays in its chart, and yet leaves
// the manifest that Helm compares.
func leavesRelease(old, now *graph.Node) bool {
	inRelease := func(n *graph.Node) bool {
		sync := deployer.Helm{}.Sync(&n.Object)
		return !n.Origin.InstallOnly && sync.Hook == nil && !sync.Skipped
	}
	return old.App.Deployer.Traits().KeepsRelease && inRelease(old) && !inRelease(now)
}

// becomesExtraneous reports whether an object stays in its app's files, and yet its live copy is pruned.
func becomesExtraneous(old, now *graph.Node) bool {
	if old.Body == now.Body || !now.Sync().Extraneous {
		return false
	}
	was := old.Sync()
	return was.Hook == nil && !was.Skipped
}

// uninstall returns the trigger of a HelmRelease that comes to mean another release.
func (c *comparison) uninstall(old, now *graph.App) *trigger {
	if old.Definition == nil || old.Definition.GroupKind != kinds.HelmRelease || now.Definition == nil || old.Release == nil || now.Release == nil {
		return nil
	}
	a, b, definition := old.Release, now.Release, now.Definition
	type part struct{ name, field, was, is string }
	parts := []part{
		{"target namespace", "targetNamespace", a.Namespace, b.Namespace},
		{"release name", "releaseName", a.Name, b.Name},
		{"storage namespace", "storageNamespace", a.StorageNamespace, b.StorageNamespace},
	}
	if definition.Get("spec", "upgrade", "chartNameChangeStrategy").Str() != "InPlaceUpdate" && (a.Remote == b.Remote || namesChart(old) && namesChart(now)) {
		parts = append(parts, part{"chart", "chart", path.Base(a.Chart), path.Base(b.Chart)})
	}
	for _, p := range parts {
		if p.was != p.is && p.was != "." && p.is != "." && !strings.Contains(p.was+p.is, "${") {
			return &trigger{
				app:   old,
				edit:  fmt.Sprintf("%s changes its %s from %s to %s, which uninstalls the release", definition.ID, p.name, p.was, p.is),
				place: c.fieldPlace(definition, object.At("spec", p.field)),
			}
		}
	}
	return nil
}

// namesChart reports whether a HelmRelease's chart is known by its own name,
// and not by that of a folder or an image.
func namesChart(app *graph.App) bool {
	return !app.Release.Remote || app.Definition.Get("spec", "chart", "spec", "sourceRef", "kind").Str() == "HelmRepository"
}

// removeApp finds what becomes of an app that the new revision lacks.
func (c *comparison) removeApp(app *graph.App) {
	isBundle := app.Deployer.Traits().FoldersAreApps
	switch {
	case isBundle && app.Definition != nil && c.survivor(app.Definition) != nil && c.files.gone(app.Source):
		c.triggers = append(c.triggers, &trigger{app: app, edit: "the Fleet bundle " + app.Name + " is removed or renamed"})
	case app.DiscoveredBy == graph.Snapshot, app.Definition != nil && !managesItself(app):
		// What happens to its definition decides.
	case app.DiscoveredBy == graph.Loose:
		c.compareApp(app, &graph.App{Name: app.Name, DiscoveredBy: graph.Loose, Deployer: app.Deployer})
	case isBundle && app.DiscoveredBy == graph.Declared && c.files.changed(app.Place.File):
		c.triggers = append(c.triggers, &trigger{
			app: app, edit: "the Fleet bundle " + app.Name + " is removed or renamed",
			Likelihood: Likelihood{Assumed, "This assumes that a GitRepo deploys that folder."},
		})
	case app.Deployer.Traits().ForgetsReleases:
		c.forget(app)
	case app.DiscoveredBy == graph.Declared && app.Definition == nil && app.Release != nil:
		c.abandon(app, "its release is no longer named")
	case c.reguess(app):
	case c.files.exists(app.Place.File) && app.Definition == nil:
		// It has become part of another app.
	case app.DiscoveredBy == graph.Declared:
		c.abandon(app, "its app's folder is gone, which stops the app and deletes nothing")
	default:
		c.removeFolder(app)
	}
}

// spare records objects that are left in the cluster.
func (c *comparison) spare(nodes []*graph.Node, reason string) {
	for _, n := range nodes {
		c.spared = append(c.spared, Entry{Node: n, Reason: reason})
	}
}

// abandon lists the objects of an app that nothing deploys any more.
func (c *comparison) abandon(app *graph.App, reason string) {
	c.spare(slices.DeleteFunc(slices.Clone(app.Nodes), c.reappears), reason)
}

// removeFolder handles an unclaimed overlay or chart that is deleted whole.
func (c *comparison) removeFolder(app *graph.App) {
	if slices.ContainsFunc(app.Faults, isRenderFault) {
		return
	}
	for _, n := range app.Nodes {
		if v := c.before.Judge(n, deployer.Teardown); v.Deletes() && !c.reappears(n) && !c.hidden(n) {
			c.triggers = append(c.triggers, &trigger{
				node: n, edit: fmt.Sprintf("%s is removed with %s", n.ID, app.Source), reason: v.Reason,
				Likelihood: Likelihood{Possible, "Nothing in the repository deploys " + app.Source + ", so this happens only if someone removes what was made from it."},
			})
		}
	}
}
