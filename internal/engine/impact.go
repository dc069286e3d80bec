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
	impact.Gaps = e.Gaps(in, unseen(g, cluster, effects))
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

// unseen returns the gaps of the clusters that a deletion reaches, as apps that
// hold nothing else. A fault hides objects too, so here it is a gap.
func unseen(g *graph.Graph, start *graph.Cluster, effects []graph.Effect) []*graph.App {
	reached := map[string]bool{start.Name: true}
	for _, e := range effects {
		reached[e.Node.App.Cluster] = true
		for _, child := range g.Children(e.Node) {
			reached[child.Cluster] = true
		}
	}
	var apps []*graph.App
	for _, app := range g.Apps {
		if !reached[app.Cluster] {
			continue
		}
		gaps := slices.Clone(app.Gaps)
		for _, fault := range app.Faults {
			gaps = append(gaps, object.Gap{Reason: fault.Message, Place: fault.Place})
		}
		apps = append(apps, &graph.App{Gaps: gaps})
	}
	return apps
}
