// Package krm is prunelint as a KRM function, for kustomize and kpt.
package krm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/prunelint/prunelint/fixers"
	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/engine"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/rules"
)

// Run lints and fixes the items of a ResourceList, as its functionConfig says.
// It writes the list with its results to out, and a line for each fix and each
// remaining finding to log. It passes if none of these reaches failOn.
//
// Unless it returns an error, out has every item. Its caller must fail on an
// error: kpt deletes the files of items that a successful function leaves out.
func Run(ctx context.Context, input []byte, out, log io.Writer) (passed bool, err error) {
	list, err := readList(input)
	if err != nil {
		return false, err
	}
	all := rules.All()
	settings, err := config.ParseFunction(list.input.Get("functionConfig"), all)
	if err != nil {
		text, _ := list.edited(object.List(failureResult(err)))
		return false, errors.Join(err, writeList(out, text))
	}
	objects, places := list.objects()
	done, err := engine.Transform(ctx, objects, settings, all)
	if err != nil {
		return false, err
	}
	changes := make([]fixers.Change, len(places))
	for i, place := range places {
		changes[i] = fixers.Change{Place: place, Edits: done.Edits[i]}
	}
	o := outcome{objects: objects, settings: settings, fixed: done.Fixed, left: done.Left}
	text, refused := list.edited(o.results(), changes...)
	if cmp.Or(refused...) != nil { // the results must tell of that
		o.leave(refused)
		text, _ = list.edited(o.results(), changes...)
	}
	if err := writeList(out, text); err != nil {
		return false, err
	}
	if _, err := io.WriteString(log, o.log()); err != nil {
		return false, fmt.Errorf("write the findings: %w", err)
	}
	return !slices.ContainsFunc(o.left, func(r engine.Result) bool { return r.Severity >= settings.FailOn }), nil
}

// outcome is what a run did to the objects.
type outcome struct {
	objects     []object.Object
	settings    config.Function
	fixed, left []engine.Result
}

// leave takes back the fixes of each object whose edits were refused.
func (o *outcome) leave(refused []error) {
	for _, r := range o.fixed {
		if err := refused[r.Index]; err != nil {
			r.Fix, r.NoFix = nil, err.Error()
			o.left = append(o.left, r)
		}
	}
	o.fixed = slices.DeleteFunc(o.fixed, func(r engine.Result) bool { return refused[r.Index] != nil })
	slices.SortStableFunc(o.left, func(a, b engine.Result) int { return a.Index - b.Index })
}
