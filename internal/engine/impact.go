package engine

import (
	"context"
	"slices"

	"github.com/prunelint/prunelint/internal/check"
	"github.com/prunelint/prunelint/internal/deletion"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/report"
)

// Impact predicts what deleting a target does. The input's paths narrow where the
// target is looked for, and not where its effects are.
func (e *Engine) Impact(ctx context.Context, in check.Input, target Target) (*report.Impact, error) {
	g, err := e.Load(ctx, in)
	if err != nil {
		return nil, err
	}
	request, err := target.resolve(g, check.NewScope(e.Config, in))
	if err != nil {
		return nil, err
	}
	effects := deletion.Follow(g, request)
	impact := &report.Impact{Effects: describeEffects(g, effects)}
	all := effects
	if slices.ContainsFunc(effects, func(effect deletion.Effect) bool { return effect.Outcome == deletion.Stuck }) {
		request.IgnoreHangs = true
		all = deletion.Follow(g, request)
		impact.Delayed = describeEffects(g, delayedData(effects, all))
	}
	gaps := bearingGaps(g, request, all)
	impact.Incomplete = len(gaps) > 0 || slices.ContainsFunc(all, func(effect deletion.Effect) bool { return unknowns(g, effect) != "" })
	impact.Gaps = locateGaps(in.Texts(), slices.DeleteFunc(gaps, func(gap object.Gap) bool { return e.Config.Excludes(gap.Place.File) }))
	return impact, nil
}

func describeEffects(g *graph.Graph, effects []deletion.Effect) []report.Effect {
	out := make([]report.Effect, len(effects))
	index := map[*graph.Node]int{}
	for i, e := range effects {
		if e.Retained != "" {
			e.Data = ""
		}
		unknown := unknowns(g, e)
		out[i] = report.Effect{
			Object: identify(e.Node), Outcome: e.Outcome, Reason: explain(e, unknown),
			Parent: -1, Data: e.Data, Race: e.Race, Incomplete: unknown != "",
		}
		if parent, caused := index[e.Cause]; caused {
			out[i].Cause, out[i].Parent = out[parent].Object, parent
		}
		index[e.Node] = i
	}
	return out
}

// explain returns an effect's reason with all that qualifies it.
func explain(e deletion.Effect, unknown string) string {
	reason := e.Reason
	add := func(holds bool, clause string) {
		if holds {
			reason += "; " + clause
		}
	}
	add(e.Retained != "", "its data stays in "+e.Retained)
	add(e.Defeated, "its keep annotation does not stop this")
	add(e.ImpliedBy != nil, "it is made at run time")
	add(e.Race, "this is a race")
	add(unknown != "", unknown)
	return reason
}

// delayedData returns the data among all that is not among now.
func delayedData(now, all []deletion.Effect) []deletion.Effect {
	type key struct {
		cluster string
		id      object.ID
	}
	reached := map[key]bool{}
	for _, e := range now {
		reached[key{e.Node.App.Cluster, e.Node.ID}] = e.Data != ""
	}
	return slices.DeleteFunc(slices.Clone(all), func(e deletion.Effect) bool {
		return e.Data == "" || e.Retained != "" || reached[key{e.Node.App.Cluster, e.Node.ID}]
	})
}
