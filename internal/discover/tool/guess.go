package tool

import (
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render"
)

// Guess says that the app, or its definition, comes of guessed values. What is missing from
// it, or fails for its values, is then unknown and no mistake.
func (a *AppSpec) Guess() {
	for i, b := range a.Builds {
		if chart, ok := b.Step.(render.Chart); ok {
			chart.Guessed = true
			a.Builds[i].Step = chart
		}
	}
	a.Excuse()
}

// Excuse turns the faults that the app has so far into gaps.
func (a *AppSpec) Excuse() {
	gaps := object.Batch{Faults: a.App.Faults}.Excused()
	a.App.Faults = nil
	a.App.Add(gaps)
}
