package change

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// pruneUnseen finds the edits by which an app that stays prunes what cannot be rendered.
func (c *comparison) pruneUnseen(old, now *graph.App) {
	if !old.Partial && unfetched(now) == 0 || old.DiscoveredBy == graph.Loose || old.DiscoveredBy == graph.Snapshot || isSet(old) || now.Deployer.Traits().Uninstalls {
		return
	}
	var edits []Step
	switch {
	case slices.ContainsFunc(old.Faults, func(f object.Fault) bool { return f.CutShort }) && c.touches(old, now):
		// Its deployer has other limits, and may well render it.
		edits = []Step{{Place: now.Place, Text: "is edited, and a limit ends its render"}}
	case len(old.Gaps)+unfetched(now) > 0 && !slices.ContainsFunc(now.Faults, isRenderFault):
		edits = slices.Concat(c.retargeted(old, now), c.chartEdits(old, now), c.droppedBases(old, now), c.setEdits(old, now))
	}
	if len(edits) == 0 {
		return
	}
	ordinary := &graph.Node{App: old}
	verdict, likelihood := c.newPrune(old, now, nil, nil).verdict(ordinary)
	if !verdict.Deletes() {
		return
	}
	clauses := collect.Map(edits, func(edit Step) string { return edit.Text })
	c.noteUnseen(old, "app "+old.Name+" "+strings.Join(clauses, ", and "), edits[0].Place, likelihood.or(c.deployed(ordinary)))
}

// retargeted returns the edit that sends the objects of an app to another namespace.
func (c *comparison) retargeted(old, now *graph.App) []Step {
	if old.Definition == nil || now.Definition == nil || old.Release != nil {
		return nil
	}
	for _, field := range namespaceFields {
		if was, is := old.Definition.Body.At(field).Str(), now.Definition.Body.At(field).Str(); differ(was, is) {
			return []Step{{Place: c.fieldPlace(now.Definition, field), Text: fmt.Sprintf("moves from namespace %s to %s", was, is)}}
		}
	}
	return nil
}

// differ reports whether two names are both known, and not the same.
func differ(was, is string) bool {
	return was != is && was != "" && is != "" && !strings.Contains(was+is, "${")
}

// libraryChart matches the usual names of the charts that hold only helpers.
var libraryChart = regexp.MustCompile(`(^|-)(common|lib|library|helpers?)$`)

// chartEdits returns what the change does to the charts of an app that are not at hand.
func (c *comparison) chartEdits(old, now *graph.App) (edits []Step) {
	var lists, newLists []string
	for _, gap := range outside(old) {
		if file := gap.Place.File; listOf(gap) == "dependencies" && !slices.Contains(lists, file) {
			lists, newLists = append(lists, file), append(newLists, c.files.current(file))
		}
	}
	was, is := c.files.before.charts(old, lists), c.files.after.charts(now, newLists)
	for _, a := range was {
		b, found := a.counterpart(is)
		if !a.absent && (!b.absent || a.name != b.name || unfetched(now) == 0) {
			continue
		}
		say := func(place object.Place, format string, args ...any) {
			edits = append(edits, Step{Place: place, Text: fmt.Sprintf(format, args...)})
		}
		switch {
		case !found:
			if a.name != "" && !libraryChart.MatchString(a.name) && !c.mayReplace(old, now) {
				say(c.listPlace(now, a.place), "drops the chart %s", a.name)
			}
		case differ(a.release, b.release):
			say(b.place, "changes a release name from %s to %s", a.release, b.release)
		case differ(a.namespace, b.namespace):
			say(b.place, "moves a release from namespace %s to %s", a.namespace, b.namespace)
		case !a.sameLayers(b):
			if at, renamed := renamedBy(old, a, b); renamed {
				say(c.valuePlace(b, at), "renames its objects at %s in its values", at)
			}
			for _, at := range switchedOffIn(a.values(), b.values(), b.unreadLayers() > a.unreadLayers()) {
				say(c.valuePlace(b, at), "switches off storage at %s in its values", at)
			}
		}
	}
	return edits
}

// counterpart returns the likeliest of charts to be c in another revision.
func (c chart) counterpart(charts []chart) (chart, bool) {
	for _, same := range []func(chart) bool{
		func(o chart) bool { return o.name == c.name && o.release == c.release && o.absent == c.absent },
		func(o chart) bool { return o.name == c.name && o.release == c.release },
		func(o chart) bool { return o.name == c.name },
		func(o chart) bool { return o.absent && (o.name == "" || c.name == "") },
	} {
		if i := slices.IndexFunc(charts, same); i >= 0 {
			return charts[i], true
		}
	}
	return chart{}, false
}

// droppedBases returns the edit that takes a remote base out of an app. One that
// gives way to another is taken for a new version.
func (c *comparison) droppedBases(old, now *graph.App) []Step {
	bases := func(gaps []object.Gap) []object.Gap {
		return collect.Filter(gaps, func(gap object.Gap) bool { return slices.Contains(resourceLists, listOf(gap)) })
	}
	dropped := bases(newGaps(now, old))
	if len(dropped) == 0 || len(bases(outside(now))) >= len(bases(outside(old))) || c.mayReplace(old, now) {
		return nil
	}
	at := dropped[0].Place
	return []Step{{Place: c.listPlace(now, at), Text: fmt.Sprintf("drops %s of %s", at.At, at.File)}}
}

// mayReplace reports whether something may take the place of an unseen part of an
// app: a copy that now renders or, where no deployer is known, that part elsewhere.
func (c *comparison) mayReplace(old, now *graph.App) bool {
	copied := slices.ContainsFunc(now.Nodes, func(n *graph.Node) bool {
		return slices.Contains([]object.GroupKind{kinds.Deployment, kinds.StatefulSet, kinds.DaemonSet, kinds.PVC, kinds.CRD}, n.GroupKind) &&
			c.arrivals()[byName(n)]
	})
	return copied || old.DiscoveredBy != graph.Declared && slices.ContainsFunc(c.after.Apps, func(app *graph.App) bool {
		return app != now && !c.orphanApps[app] && len(newGaps(cmp.Or(c.predecessor[app], &graph.App{}), app)) > 0
	})
}

// listPlace returns the list that has lost an entry, or else what dropped its file.
func (c *comparison) listPlace(now *graph.App, entry object.Place) object.Place {
	entry.File = c.files.current(entry.File)
	if place, ok := c.editedFiles(now).unlisting(entry.File); ok {
		return place
	}
	if !c.files.exists(entry.File) || !c.files.changed(entry.File) || entry.Line > 0 {
		return now.Place
	}
	entry.At = entry.At.Parent()
	return entry
}

// valuePlace returns where a chart's values have a key, or the most of its path.
func (c *comparison) valuePlace(in chart, at object.Path) object.Place {
	for prefix := at; prefix != ""; prefix = prefix.Parent() {
		for _, l := range slices.Backward(in.layers) {
			switch {
			case !in.share(l).At(prefix).Exists():
			case l.node != nil:
				return c.fieldPlace(l.node, l.at+prefix)
			default:
				return l.place.Below(prefix)
			}
		}
	}
	return in.place
}
