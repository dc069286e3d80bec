package engine

import (
	"context"
	"slices"

	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/report"
)

// Impact predicts what deleting a target does. The input's paths narrow where the
// target is looked for, and not where its effects are.
func (e *Engine) Impact(ctx context.Context, in Input, target Target) (*report.Impact, error) {
	g, err := e.Load(ctx, in)
	if err != nil {
		return nil, err
	}
	deletion, cluster, err := target.resolve(g, e.newScope(in))
	if err != nil {
		return nil, err
	}
	effects := g.Delete(deletion)
	impact := &report.Impact{Effects: describeEffects(effects)}
	if slices.ContainsFunc(effects, func(effect graph.Effect) bool { return effect.Outcome == graph.Stuck }) {
		deletion.IgnoreHangs = true
		impact.Delayed = describeEffects(delayedData(effects, g.Delete(deletion)))
	}
	// The gaps of the apps that are torn down come first, as they hide the most.
	torn, all := appsReached(g, cluster, deletion, effects)
	src, everything := newSources(in), e.newScope(Input{})
	impact.Gaps = slices.Concat(locateGaps(src, unseen(torn), everything), locateGaps(src, unseen(all), everything))
	seen := map[report.Gap]bool{}
	impact.Gaps = slices.DeleteFunc(impact.Gaps, func(gap report.Gap) (again bool) {
		again, seen[gap] = seen[gap], true
		return again
	})
	return impact, nil
}

func describeEffects(effects []graph.Effect) []report.Effect {
	out := make([]report.Effect, len(effects))
	index := map[*graph.Node]int{}
	for i, e := range effects {
		cause, caused := index[e.Cause]
		if index[e.Node] = i; !caused {
			cause = -1
		}
		out[i] = report.Effect{
			Object: identify(e.Node), Outcome: report.Outcome(e.Outcome), Reason: explain(e),
			Cause: cause, Data: e.Data, Race: e.Race,
		}
	}
	return out
}

// explain returns an effect's reason with all that qualifies it.
func explain(e graph.Effect) string {
	reason := e.Reason
	add := func(holds bool, clause string) {
		if holds {
			reason += "; " + clause
		}
	}
	add(e.Defeated, "its keep marker does not stop this")
	add(e.ImpliedBy != nil, "it is made at run time")
	add(e.Race, "this is a race")
	add(e.Gap && e.Outcome != graph.Unknown, "more may go with it than the input shows")
	return reason
}

// delayedData returns the data among all that is not among now.
func delayedData(now, all []graph.Effect) []graph.Effect {
	type key struct {
		cluster string
		id      object.ID
	}
	reached := map[key]bool{}
	for _, e := range now {
		reached[key{e.Node.App.Cluster, e.Node.ID}] = e.Data != ""
	}
	return slices.DeleteFunc(all, func(e graph.Effect) bool { return e.Data == "" || reached[key{e.Node.App.Cluster, e.Node.ID}] })
}

// appsReached returns the apps that a deletion tears down, and all the apps of the
// clusters that it reaches.
func appsReached(g *graph.Graph, start *graph.Cluster, d graph.Deletion, effects []graph.Effect) (torn, all []*graph.App) {
	torn = slices.Clone(d.Teardown)
	reached := map[*graph.Cluster]bool{start: true}
	for _, e := range effects {
		reached[g.ClusterOf(e.Node.App)] = true
		if e.Outcome != graph.Kept && e.Outcome != graph.Left {
			torn = append(torn, g.Children(e.Node)...)
		}
	}
	return torn, slices.DeleteFunc(slices.Clone(g.Apps), func(app *graph.App) bool { return !reached[g.ClusterOf(app)] })
}

// unseen returns the gaps of apps, as one app that holds nothing else. A fault
// hides objects too, so here it is a gap.
func unseen(apps []*graph.App) []*graph.App {
	var gaps []object.Gap
	for _, app := range apps {
		gaps = append(gaps, app.Gaps...)
		for _, fault := range app.Faults {
			gaps = append(gaps, object.Gap{Reason: fault.Message, Place: fault.Place})
		}
	}
	return []*graph.App{{Gaps: gaps}}
}
