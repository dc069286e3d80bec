package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
)

// bump is a chart or a remote source that an app takes in another version.
type bump struct {
	source, was, is string
	// place names the new version, if that is known without a search.
	place object.Place
}

func (b bump) String() string { return fmt.Sprintf("%s goes from %s to %s", b.source, b.was, b.is) }

// bumpOf returns the bump of what an object of the base comes from.
func (c *comparison) bumpOf(n *graph.Node) (b bump, ok bool) {
	now, was := c.successor[n.App], n.Origin.Archive
	switch {
	case now == nil:
		return b, false
	case was == nil:
		return remoteBump(n, now)
	}
	b.source, b.was = "chart "+was.Name, was.Version
	if r := now.Release; r != nil && r.Chart == was.Name { // known even if it renders nothing
		b.is = r.Version
	}
	for _, other := range now.Nodes {
		// An app may take one chart twice, and the place tells which is which.
		if is := other.Origin.Archive; is != nil && is.Name == was.Name && (b.is == "" || other.Origin.Place == n.Origin.Place) {
			b.is = is.Version
		}
	}
	return b, b.is != "" && b.is != b.was
}

// remoteBump is bumpOf for an object of a remote base, repository or artifact.
func remoteBump(n *graph.Node, now *graph.App) (b bump, ok bool) {
	was, remote := n.Remote()
	for _, is := range now.Remotes {
		if remote && is.Ref.Shown() == was.Ref.Shown() && is.Place.File == was.Place.File && (!ok || is.Place == was.Place) {
			b, ok = bump{is.Ref.Shown(), cmp.Or(was.Ref.Asked(), "its default"), cmp.Or(is.Ref.Asked(), "its default"), is.Place}, true
		}
	}
	return b, ok && b.is != b.was
}

// blameBump names both versions in the trigger of an object whose chart is bumped,
// and puts it at the line that asks for the new one.
func (c *comparison) blameBump(t *trigger, n *graph.Node) {
	if b, ok := c.bumpOf(n); ok {
		t.edit += ", as " + b.String()
		t.place = cmp.Or(b.place, c.versionPlace(n.App, b), askedAt(n, c.successor[n.App]), t.place)
	}
}

// askedAt returns the line of an app that still asks for n's remote chart. It stands for a bump in a lock file.
func askedAt(n *graph.Node, now *graph.App) (place object.Place) {
	for _, remote := range now.Remotes {
		if remote.Place == n.Origin.Place || place.File == "" && n.Origin.Archive != nil && remote.Ref.Name == n.Origin.Archive.Name {
			place = remote.Place
		}
	}
	return place
}

// versionPlace returns the edit that brings a bump: of the app's definition, of one
// of its files, or of the source that a HelmRelease refers to.
func (c *comparison) versionPlace(old *graph.App, b bump) object.Place {
	now := c.successor[old]
	edits := c.settings(old, now)
	if was, is := chartSource(c.before, old), chartSource(c.after, now); was != nil && is != nil {
		for _, d := range specEdits(was, is) {
			edits = append(edits, setting{delta: d, place: c.fieldPlace(is, d.at)})
		}
	}
	edits = collect.Filter(edits, func(s setting) bool { return namesVersion(s.at) })
	if len(edits) == 0 {
		return object.Place{}
	}
	// A tag may lack the v, and the build metadata that Flux adds.
	version, _, _ := strings.Cut(strings.TrimPrefix(b.is, "v"), "+")
	exact := slices.IndexFunc(edits, func(s setting) bool { return strings.Contains(s.is.Text(), version) })
	return edits[max(exact, 0)].place
}

// namesVersion reports whether a field is one in which a deploy tool takes a chart's version.
func namesVersion(at object.Path) bool {
	for _, holder := range []object.Path{object.At("ref"), object.At("chart", "spec"), ""} {
		if at.Parent() == object.At("spec")+holder {
			return holder == object.At("ref") || at == at.Parent().Key("version")
		}
	}
	steps := at.Steps()
	inList := len(steps) == 3 && steps[1].IsIndex // dependencies, helmCharts, releases
	return at == at.Parent().Key("targetRevision") || at == at.Parent().Key("version") && (inList || at.Parent() == at.Parent().Parent().Key("helm"))
}

// chartSource returns the object that a HelmRelease's chartRef names, or nil.
func chartSource(g *graph.Graph, app *graph.App) *graph.Node {
	d := app.Definition
	if d == nil || !d.Get("spec", "chartRef").Exists() {
		return nil
	}
	ref := d.Get("spec", "chartRef")
	kind := object.GroupKind{Group: "source.toolkit.fluxcd.io", Kind: ref.Get("kind").Str()}
	return g.ClusterOf(d.App).First(object.ID{GroupKind: kind, Namespace: cmp.Or(ref.Get("namespace").Str(), d.Namespace), Name: ref.Get("name").Str()})
}
