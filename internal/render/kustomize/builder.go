// Package kustomize builds kustomizations in process, offline, and says where
// each object came from.
package kustomize

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"github.com/prunelint/prunelint/internal/object"
)

// Hooks do the work for which kustomize would start a program.
type Hooks struct {
	// Function is prunelint's own function. It returns the objects that it was
	// given, edited, in their order.
	Function func(config object.Value, objects []object.Object) ([]object.Object, error)
	// Chart renders a helmCharts entry.
	Chart func(ctx context.Context, chart Chart) object.Batch
}

// Chart is a helmCharts entry.
type Chart struct {
	// Dir is where kustomize looks for the chart, from the repository's root. A
	// chart with a Repo may be missing from there.
	Dir                 string
	Name, Version, Repo string
	// ReleaseName and Namespace have Helm's defaults filled in.
	ReleaseName, Namespace string
	// Values are merged in order, over the chart's own.
	Values      []object.Value
	IncludeCRDs bool
	Place       object.Place
}

// Request asks for one build. Paths lead from the repository's root.
type Request struct {
	Dir string
	// Resources are the files and folders to build in place of Dir's kustomization.
	Resources []string
	// Objects, already rendered, are built in its place too, and keep their origins.
	Objects []object.Object
	// Edit holds kustomization fields that a deployer merges in, and EditPlace is
	// where they are written.
	Edit      object.Value
	EditPlace object.Place
	// Unrestricted lets a kustomization name files outside its own folder.
	Unrestricted bool
}

// Refs is what a kustomization names, as paths from the repository's root.
type Refs struct {
	Component bool
	// Dirs are kustomizations and components, and Charts are chart folders.
	Dirs, Files, Charts []string
}

// Builder builds the kustomizations of one repository. It is safe for concurrent use.
type Builder struct {
	fsys  fs.FS
	hooks Hooks
}

// NewBuilder returns a Builder that reads nothing but fsys.
func NewBuilder(fsys fs.FS, hooks Hooks) *Builder { return &Builder{fsys: fsys, hooks: hooks} }

// FileIn returns the path of the kustomization file in dir.
func FileIn(fsys fs.FS, dir string) (file string, ok bool) {
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		file = path.Join(dir, name)
		if info, err := fs.Stat(fsys, file); err == nil && !info.IsDir() {
			return file, true
		}
	}
	return "", false
}

// Inspect reads the kustomization in dir without building it.
func (b *Builder) Inspect(dir string) Refs { return Refs{} }

// Build renders a request.
func (b *Builder) Build(ctx context.Context, r Request) object.Batch {
	file, _ := FileIn(b.fsys, r.Dir)
	return object.Batch{Gaps: []object.Gap{{Reason: "Kustomizations are not rendered yet.", Place: object.Place{File: file}}}}
}

// AddPatch returns the kustomization with an inline patch that makes the edits to target.
func (b *Builder) AddPatch(ctx context.Context, kustomization []byte, target *object.Object, edits []object.Edit) ([]byte, error) {
	return nil, errors.New("patches are not written yet")
}
