package tool

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/inventory"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/render/kustomize"
	"github.com/prunelint/prunelint/internal/repo"
)

// AppSpec is an app, and how to render it.
type AppSpec struct {
	App    *graph.App
	Builds []Build
	// Namespace is where objects that name none land.
	Namespace string
	// Adjust, if set, does what the deployer does to an object between rendering and
	// applying it. An error is worded as a clause about the object.
	Adjust func(object.Object) (object.Object, error)
	// LastWins is set when an object replaces the same one of an earlier build.
	LastWins bool
	// Takes are files of the work tree that belong to the app, besides its steps' entries.
	Takes []string
	// Unpacked is the checkout, if the sources are an artifact that is made of one.
	Unpacked *render.Tree
	// Packaged, if set, returns the release with its chart as that was last packaged,
	// or nil where that makes no difference.
	Packaged func() (*AppSpec, error)

	// chartLine names the remote chart that was found last, until a release takes it.
	chartLine object.Place

	rendered bool
	inputs   []string
	// denied are the APIs that its charts asked for in vain. If there are any, unrendered
	// is what the app held before they were rendered.
	denied     []string
	unrendered *graph.App
}

// Build is a step in its tree.
type Build struct {
	Tree *render.Tree
	Step render.Step
	// At is the text that asks for the step, if any.
	At object.Place
	// ChartLine is the part of that text which names a remote chart.
	ChartLine object.Place
	// ValuesField is the Field of a chart's graph.Setting.
	ValuesField object.Path
	// PostRenderers edit the step's objects in turn, but for those from a chart's crds/ folder.
	PostRenderers []PostRenderer
	// Guessed is set if the deployer renders the build another way, so that a failure is no fault.
	Guessed bool
}

// Computed is a step whose objects a discoverer makes itself.
type Computed func(context.Context) object.Batch

// Render implements render.Step.
func (c Computed) Render(ctx context.Context, _ *render.Tree) object.Batch { return c(ctx) }

// Entries implements render.Step.
func (Computed) Entries() render.Entries { return render.Entries{} }

// PostRenderer is a set of kustomization fields, and the place where they are written.
type PostRenderer struct {
	Edit object.Value
	At   object.Place
	// SkipsHooks is set if Helm does not send it the chart's hooks.
	SkipsHooks bool
}

// Skips reports whether an object of the chart goes around the post-renderer.
func (p PostRenderer) Skips(o *object.Object) bool {
	return o.Origin.InstallOnly || p.SkipsHooks && o.Annotation(deployer.HelmHookKey) != ""
}

// NewApp returns the spec of an app that has no build yet.
func NewApp(app graph.App) *AppSpec { return &AppSpec{App: &app} }

// Add appends a build.
func (a *AppSpec) Add(tree *render.Tree, step render.Step, at object.Place) {
	a.Builds = append(a.Builds, Build{Tree: tree, Step: step, At: at})
}

// AddFolder deploys dir as a kustomization, or else the wanted files below it.
func (a *AppSpec) AddFolder(dir Path, wanted func(file string) bool) {
	if dir.IsKustomization() {
		a.Add(dir.Tree, render.Kustomize{Dir: dir.Name}, object.Place{})
		return
	}
	files := collect.Filter(dir.Tree.Under(dir.Name), func(file string) bool { return repo.MayBeManifest(file) && wanted(file) })
	a.Add(dir.Tree, render.Files(files), object.Place{})
}

// ShowSource adds to the list of sources that reports give for the app.
func (a *AppSpec) ShowSource(shown string) {
	a.App.Source = strings.TrimPrefix(a.App.Source+", "+shown, ", ")
}

// Reads records a file that was read to make the spec.
func (a *AppSpec) Reads(file Path) { a.App.Files = append(a.App.Files, file.InWorkTree()...) }

// Gap records something that is unknown offline.
func (a *AppSpec) Gap(place object.Place, format string, args ...any) {
	a.App.Add(object.Batch{Gaps: []object.Gap{{Reason: fmt.Sprintf(format, args...), Place: place}}})
}

// Fault records a mistake that stops the app.
func (a *AppSpec) Fault(place object.Place, remedy, format string, args ...any) {
	a.App.Add(object.Batch{Faults: []object.Fault{{Kind: object.RenderFailed, Message: fmt.Sprintf(format, args...), Remedy: remedy, Place: place}}})
}

// Deploys returns the keys of the candidates that the app deploys.
func (a *AppSpec) Deploys() []string {
	keys := slices.Clone(a.Takes)
	for _, b := range a.Builds {
		if !b.Tree.IsWorkTree() {
			// In the work tree, the parts of an artifact need not name one another.
			keys = b.appendInputs(keys)
			continue
		}
		entries := b.Step.Entries()
		keys = append(keys, entries.Files...)
		for _, dir := range entries.Kustomizations {
			if file, ok := kustomize.FileIn(b.Tree.FS, dir); ok {
				keys = append(keys, file)
			}
		}
		for _, chart := range entries.Charts {
			keys = append(keys, path.Join(chart, inventory.ChartFile))
		}
	}
	return keys
}

// Inputs returns the work tree's files that the app may read.
func (a *AppSpec) Inputs() []string {
	if a.inputs == nil {
		a.inputs = slices.Clone(a.App.Files)
		for _, b := range a.Builds {
			a.inputs = b.appendInputs(a.inputs)
		}
	}
	return a.inputs
}

// appendInputs names files as the work tree would, also those of another revision.
func (b Build) appendInputs(files []string) []string {
	return append(files, collect.Map(b.Tree.Inputs(b.Step), b.Tree.Original)...)
}
