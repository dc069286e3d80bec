// Package helm renders charts as `helm template` does, offline and within
// limits, and maps what they render back to the templates.
package helm

import (
	"cmp"

	"github.com/prunelint/prunelint/internal/object"
)

// Release is one installation of a chart.
type Release struct {
	// Chart is a folder or an archive.
	Chart string
	// Name defaults to the chart's, and Namespace to "default". Objects keep
	// the namespace that their template gives them, which may be none.
	Name, Namespace string
	// Values are merged in order over the chart's own, and Set over those.
	Values []object.Value
	Set    []Parameter
	// Defaults, if set, replace the chart's own values.
	Defaults *Defaults
	// Archives are folders in which to look for the archives of dependencies
	// that the chart does not vendor.
	Archives []string
	// Build, if set, replaces the build metadata of the chart's version.
	Build string
	// KubeVersion and APIVersions are what the deployer says of the cluster, if anything.
	KubeVersion string
	APIVersions []string
	// KnowsAPIs says that the chart is told of no API besides those.
	KnowsAPIs bool
	// TemplateOnly says that the deployer only runs `helm template`, so that
	// each render is an install, in which lookup finds nothing.
	TemplateOnly bool
	// SkipCRDs leaves out the crds/ folders.
	SkipCRDs bool
	// Only and Omitted are sorted files of the chart: the templates whose
	// objects are wanted, if not all, and those to leave out.
	Only, Omitted []string
	// Incomplete says that some values are unknown offline. A failure for want
	// of a value is then a gap, not a fault.
	Incomplete bool
	// Guessed says that the release may have quite other values, so that any failure
	// of a template that parses is a gap.
	Guessed bool
	// Goal, if set, asks for the values that may reach it, in place of a render.
	Goal *Goal
	// Place is the manifest or config entry that asks for the release, if any.
	Place object.Place
}

// asker is the text that asks for the chart, or else the chart.
func (r *Release) asker() object.Place { return cmp.Or(r.Place, object.Place{File: r.Chart}) }

// Parameter is one --set argument, or one --set-string with ForceString.
// A comma in Value is part of it, unless Value is a {list}.
type Parameter struct {
	Name, Value string
	ForceString bool
}
