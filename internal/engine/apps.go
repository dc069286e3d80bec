package engine

import (
	"context"
	"slices"

	"github.com/prunelint/prunelint/internal/check"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/locate"
	"github.com/prunelint/prunelint/internal/report"
)

// Apps returns the apps that the input's paths bear on and those above them,
// each followed by those that it defines.
func (e *Engine) Apps(ctx context.Context, in check.Input) ([]report.App, error) {
	g, err := e.Load(ctx, in)
	if err != nil {
		return nil, err
	}
	scope := check.NewScope(e.Config, in)
	shown := map[*graph.App]bool{}
	for _, app := range g.Apps {
		if scope.Names(app.Place.File) || slices.ContainsFunc(app.Files, scope.Names) || slices.ContainsFunc(app.Nodes, scope.BearsOn) ||
			app.Definition != nil && scope.BearsOn(app.Definition) {
			for ; app != nil && !shown[app]; app = parentOf(app) {
				shown[app] = true
			}
		}
	}
	order, depths := inTreeOrder(collect.Filter(g.Apps, func(app *graph.App) bool { return shown[app] }))
	apps := make([]report.App, len(order))
	locator := in.Texts().Locator()
	for i, app := range order {
		out := &apps[i]
		*out = report.App{
			Name: app.Name, Deployer: string(app.Deployer.Name()), Cluster: app.Cluster, Source: app.Source,
			Inferred: app.Deployer.Traits().Inferred, Undeployed: app.Undeployed,
			Depth: depths[app], Objects: len(app.Nodes), Gaps: wantGaps(locator, app.Gaps), Faults: wantGaps(locator, app.FaultsAsGaps()),
		}
		if out.Depth > 0 {
			out.Parent = parentOf(app).Name
		}
		locator.Want(locate.Spot{Place: app.Place}, &out.Location)
	}
	locator.Finish()
	return apps, nil
}

func parentOf(app *graph.App) *graph.App {
	if app.Definition == nil {
		return nil
	}
	return app.Definition.App
}

// inTreeOrder lists each app before those that it defines. Of apps that define
// one another, the one that was discovered first is the root.
func inTreeOrder(apps []*graph.App) (order []*graph.App, depths map[*graph.App]int) {
	children := map[*graph.App][]*graph.App{}
	for _, app := range apps {
		children[parentOf(app)] = append(children[parentOf(app)], app)
	}
	depths = map[*graph.App]int{}
	var visit func(app *graph.App, depth int)
	visit = func(app *graph.App, depth int) {
		if _, seen := depths[app]; !seen {
			order, depths[app] = append(order, app), depth
			for _, child := range children[app] {
				visit(child, depth+1)
			}
		}
	}
	for _, app := range apps {
		// Climb to the top, or once around a cycle.
		climbed := map[*graph.App]bool{}
		for _, seen := depths[app]; !seen && !climbed[app] && parentOf(app) != nil; app = parentOf(app) {
			climbed[app] = true
		}
		visit(app, 0)
	}
	return order, depths
}
