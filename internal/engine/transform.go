package engine

import (
	"context"
	"slices"

	"github.com/prunelint/prunelint/internal/check"
	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/discover"
	"github.com/prunelint/prunelint/internal/fix"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/kustomize/renames"
	"github.com/prunelint/prunelint/internal/report"
)

// Transformed is the outcome of Transform.
type Transformed struct {
	// Edits holds what is done to each object.
	Edits [][]object.Edit
	// Fixed and Left are in the order of the objects.
	Fixed, Left []Result
}

// Result is a finding with no location.
type Result struct {
	report.Finding
	// Index is the position of the finding's object, or -1 if it has none.
	Index int
	Path  object.Path
}

// Transform lints and fixes objects that have no text, as one app. It judges them as
// they will be once kustomize has followed its renames, which is no part of the edits.
func Transform(ctx context.Context, objects []object.Object, settings config.Function, rules []lint.Rule) (Transformed, error) {
	e := Engine{Config: settings.Config, Rules: rules}
	checkBatch := func(batch object.Batch) *check.State {
		return e.examine(check.Input{}, discover.Objects(batch, e.loadOptions()))
	}
	edits, outcome, err := fix.Objects(ctx, checkBatch, renames.Settle(objects), settings)
	if err != nil {
		return Transformed{}, err
	}
	out := Transformed{Edits: edits}
	for _, pass := range outcome.Passes {
		for _, f := range pass.Cleared {
			out.Fixed = append(out.Fixed, result(f))
		}
	}
	for _, f := range outcome.Final.Findings {
		r := result(f)
		if r.Fix != nil && outcome.Refusal(f) != "" {
			r.Fix, r.NoFix = nil, outcome.Refusal(f)
		}
		out.Left = append(out.Left, r)
	}
	for _, results := range [][]Result{out.Fixed, out.Left} {
		slices.SortStableFunc(results, func(a, b Result) int { return a.Index - b.Index })
	}
	return out, nil
}

func result(f *lint.Result) Result {
	r := Result{Finding: unlocated(f), Index: -1, Path: f.Path}
	switch {
	case f.Place.File == fix.ItemsFile:
		r.Index, r.Path = f.Place.Doc, f.Place.At
	case f.Node != nil:
		r.Index = f.Node.Origin.Doc
	}
	return r
}

// function is prunelint's own function, for a kustomization that runs it.
func (e *Engine) function(functionConfig object.Value, objects []object.Object) error {
	settings, err := config.ParseFunction(functionConfig, e.Rules)
	if err != nil {
		return err
	}
	out, err := Transform(context.Background(), objects, settings, e.Rules)
	if err != nil {
		return err
	}
	for i, edits := range out.Edits {
		if objects[i].Body, err = objects[i].Body.Apply(edits...); err != nil {
			return err
		}
	}
	return nil
}
