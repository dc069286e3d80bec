package change

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/prose"
)

// comparable reports whether an object that is missing from an app's new render
// is really gone. That is so if both renders are blind in just the same spots.
func (c *comparison) comparable(old, now *graph.App) bool {
	if old.DiscoveredBy == graph.Loose {
		return true // each file stands alone; see hidden
	}
	if slices.ContainsFunc(old.Faults, isRenderFault) || slices.ContainsFunc(now.Faults, isRenderFault) {
		return false
	}
	edited := func(f object.Fault) bool { return c.files.changed(f.Place.File) }
	return old.Partial == now.Partial && slices.Equal(reasons(old), reasons(now)) && c.lackAlike(old, now) &&
		!slices.ContainsFunc(old.Faults, edited) && !slices.ContainsFunc(now.Faults, edited)
}

// surelyGone divides what leaves an app whose renders are not comparable. If
// the change only takes gaps away, an object whose own file it deletes is gone.
func (c *comparison) surelyGone(old, now *graph.App, leaving []*graph.Node) (gone, unseen []*graph.Node) {
	if onlyLosesInputs(old, now) {
		return leaving, nil
	}
	if len(old.Faults)+len(now.Faults) > 0 || len(newGaps(old, now)) > 0 {
		return nil, leaving
	}
	for _, n := range leaving {
		if n.Origin.Form == object.Written && c.files.gone(n.Origin.File) && !c.reappears(n) {
			gone = append(gone, n)
		} else {
			unseen = append(unseen, n)
		}
	}
	return gone, unseen
}

func isRenderFault(f object.Fault) bool { return f.Kind == object.RenderFailed }

func reasons(app *graph.App) []string {
	return collect.SortedSet(collect.Map(app.Gaps, func(gap object.Gap) string { return gap.Reason }))
}

// hidden reports whether n may still be in its file, unseen: the file cannot be
// read any more, or is in a submodule that changes.
func (c *comparison) hidden(n *graph.Node) bool {
	file := n.Origin.File
	return n.App.DiscoveredBy == graph.Loose && c.unreadable[file] ||
		slices.ContainsFunc(c.options.Submodules, func(dir string) bool { return strings.HasPrefix(file, dir+"/") })
}

// clusterQuery matches what a chart's template can only learn from a cluster.
var clusterQuery = regexp.MustCompile(`\.Capabilities\.APIVersions|\blookup\s`)

// asksCluster reports whether the change makes the template of n ask the
// cluster something more, which may be all that hides n.
func (c *comparison) asksCluster(n *graph.Node) bool {
	if now := c.survivor(n); now != nil {
		return now.App == c.successor[n.App] && gainsPremise(n, now) && !droppedByUpgrade(n, now)
	}
	file := n.Origin.File
	return n.Origin.Template != "" && c.files.exists(file) && c.files.changed(file) && c.files.edit(file).addsQuery
}

// unreadableFiles returns the files in which a graph has a gap or a fault.
func unreadableFiles(g *graph.Graph) map[string]bool {
	files := map[string]bool{}
	for _, app := range g.Apps {
		for _, gap := range app.Unseen() {
			files[gap.Place.File] = true
		}
	}
	return files
}

// skip records that objects seem to leave an app, and the clause that says why
// that is not known.
func (c *comparison) skip(nodes []*graph.Node, cause string) {
	if len(nodes) == 0 {
		return
	}
	// Name the object that matters most.
	named := nodes[max(0, slices.IndexFunc(nodes, func(n *graph.Node) bool {
		return c.before.Data(n) != "" || n.GroupKind == kinds.CRD
	}))]
	objects := prose.AndMore(named.String(), len(nodes)-1)
	c.gap(named.App, c.appPlace(named.App, named.Origin.File), "app %s no longer shows %s, but %s, so this is not read as a deletion", named.App.Name, objects, cause)
}

// gap records what is not checked in the cluster of app, which may be nil.
func (c *comparison) gap(app *graph.App, place object.Place, format string, args ...any) *Gap {
	c.addGaps(app, object.Gap{Reason: fmt.Sprintf(format, args...), Place: place})
	return &c.Gaps[len(c.Gaps)-1]
}

func (c *comparison) addGaps(app *graph.App, gaps ...object.Gap) {
	for _, gap := range gaps {
		c.Gaps = append(c.Gaps, Gap{Gap: gap, Cluster: cmp.Or(app, &graph.App{}).Cluster})
	}
}

// noteGaps adds the gaps that bear on the change: those of the apps that it touches.
func (c *comparison) noteGaps() {
	for _, dir := range c.options.Submodules {
		c.gap(nil, object.Place{File: ".gitmodules", Line: 1}, "the submodule %s changes, and what that deletes is not checked", dir)
	}
	uninstalled := collect.Set(c.triggers, func(t *trigger) *graph.App { return t.app })
	unclaimed := c.shrinksUnclaimed()
	for _, now := range c.after.Apps {
		old := c.predecessor[now]
		if old != nil {
			c.noteArtifactPins(old, now)
		}
		switch {
		case isSet(now) && unclaimed && c.hidesApps(now): // its unknown Applications may deploy those files
			c.addGaps(now, now.Gaps...)
		case c.orphanApps[now] || old != nil && uninstalled[old]:
		case old != nil && upgrades(old, now):
			a, b := old.Release, now.Release
			c.gap(now, now.Place, "app %s takes the remote chart %s from version %s to %s, and what that deletes is not checked%s",
				now.Name, b.Chart, cmp.Or(a.Version, "*"), cmp.Or(b.Version, "*"), untilFetched(old, now))
		default:
			gaps := c.bearing(old, now)
			if c.addGaps(now, gaps...); len(gaps) == 0 && (c.blindBase(old) || old != nil && c.editsBroken(old, now)) {
				c.gap(now, now.Place, "app %s does not render whole in the base, and what the change deletes from it is not checked%s", now.Name, untilFetched(old))
			}
		}
	}
}

// shrinksUnclaimed reports whether the change takes an object, or its file, from
// an app that nothing is known to deploy.
func (c *comparison) shrinksUnclaimed() bool {
	for n := range c.before.Nodes() {
		if n.App.DiscoveredBy != graph.Declared && (c.survivor(n) == nil || c.files.gone(n.Origin.File)) {
			return true
		}
	}
	return false
}

// blindBase reports whether an app, which may be nil, has a gap or a fault in
// the base that it lacks in the new revision.
func (c *comparison) blindBase(old *graph.App) bool {
	now := c.successor[old]
	return c.unsure[old] && (len(old.Faults) > len(now.Faults) || len(newGaps(now, old)) > 0)
}

// untouched returns the objects of Change.Untouched.
func (c *comparison) untouched() map[*graph.Node]bool {
	nodes := maps.Clone(c.orphans)
	for old, now := range c.successor {
		blind, wasMissing := c.blindBase(old), unfetched(old) > unfetched(now)
		if !blind && unfetched(now) == 0 {
			continue
		}
		for _, n := range now.Nodes {
			if (blind || standsIn(n)) && !c.files.changed(n.Origin.File) || wasMissing && n.Origin.Form == object.Generated {
				nodes[n] = true
			}
		}
	}
	return nodes
}

// upgrades reports whether an app changes the version of a chart that is not at hand.
func upgrades(old, now *graph.App) bool {
	a, b := old.Release, now.Release
	return a != nil && b != nil && a.Version != b.Version && (a.Remote && old.Partial || b.Remote && now.Partial)
}

// bearing returns the gaps of an app that could hide part of the change.
func (c *comparison) bearing(old, now *graph.App) []object.Gap {
	if len(now.Gaps) == 0 {
		return nil
	}
	if now.DiscoveredBy == graph.Loose {
		return collect.Filter(now.Gaps, func(gap object.Gap) bool { return c.files.changed(gap.Place.File) })
	}
	if old == nil || c.touches(old, now) {
		return now.Gaps
	}
	return newGaps(old, now)
}

// touches reports whether the change edits what an app is rendered from.
func (c *comparison) touches(old, now *graph.App) bool {
	// The file of a definition may hold others, so the definition is compared in its place.
	edited := func(file string) bool {
		declared := now.Definition != nil || now.Release != nil && now.Deployer.Traits().ForgetsReleases
		return (!declared || file != now.Place.File) && c.files.changed(file)
	}
	_, moved := movedPin(old, now)
	return moved || len(redefined(old, now)) > 0 || redeclared(old, now) || slices.ContainsFunc(now.Files, edited) || slices.ContainsFunc(old.Files, c.files.gone) ||
		c.editsValues(old, now) || !slices.EqualFunc(old.Remotes, now.Remotes, func(a, b object.Remote) bool { return a.Ref == b.Ref })
}

// editsBroken reports whether the change edits an app where a fault hides it in both revisions.
func (c *comparison) editsBroken(old, now *graph.App) bool {
	return len(old.Faults) > 0 && slices.ContainsFunc(now.Faults, func(f object.Fault) bool {
		return isRenderFault(f) && c.touches(old, now) || !isRenderFault(f) && c.files.changed(f.Place.File)
	})
}

// newGaps returns the gaps of one version of an app that another lacks.
func newGaps(old, now *graph.App) []object.Gap {
	known := reasons(old)
	return slices.DeleteFunc(slices.Clone(now.Gaps), func(gap object.Gap) bool {
		_, found := slices.BinarySearch(known, gap.Reason)
		return found
	})
}
