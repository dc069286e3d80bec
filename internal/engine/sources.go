package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/prunelint/prunelint/internal/check"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/locate"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/report"
)

// Sources returns the remote sources of the input, as a report would.
func (e *Engine) Sources(ctx context.Context, in check.Input) ([]report.Source, error) {
	g, err := e.Load(ctx, in)
	if err != nil {
		return nil, err
	}
	return e.sources(g, in.Texts(), check.NewScope(e.Config, in)), nil
}

// sources returns those that the deployed apps in scope ask for.
func (e *Engine) sources(g *graph.Graph, texts *locate.Texts, scope *check.Scope) (sources []report.Source) {
	seen, locator := map[object.Remote]bool{}, texts.Locator()
	for _, app := range g.Apps {
		for _, remote := range app.Remotes {
			if seen[remote] || app.Undeployed != "" || !scope.HasPlace(app, remote.Place) {
				continue
			}
			seen[remote] = true
			_, entry, err := e.Stored.Get(remote.Ref)
			if !e.AllSources && (err != nil || entry.Pin) {
				continue
			}
			source := report.Source{Ref: remote.Ref, Stored: err == nil, Entry: entry, Locations: make([]report.Location, 1)}
			locator.Want(locate.Spot{Place: cmp.Or(remote.Pin, remote.Place)}, &source.Locations[0])
			sources = append(sources, source)
		}
	}
	locator.Finish()
	slices.SortStableFunc(sources, func(a, b report.Source) int { return compareLocations(a.Locations[0], b.Locations[0]) })
	return report.JoinSources(sources)
}

// sourcesOfChange returns the sources of both sides, those of one side alone first.
func (e *Engine) sourcesOfChange(views []*comparison, base Base, in check.Input) []report.Source {
	var now, was []report.Source
	earlier := check.Input{Tree: base.Tree}
	for _, view := range views {
		now = report.JoinSources(now, e.sources(view.after, in.Texts(), &check.Scope{Config: view.config}))
		was = report.JoinSources(was, e.sources(view.before, earlier.Texts(), &check.Scope{Config: view.config}))
	}
	for i := range was {
		was[i].Base = base.Name
	}
	var added, kept []report.Source
	for _, source := range now {
		if i := slices.IndexFunc(was, source.Is); i >= 0 {
			kept, was = append(kept, source), slices.Delete(was, i, i+1)
		} else {
			added = append(added, source)
		}
	}
	return slices.Concat(added, was, kept)
}
