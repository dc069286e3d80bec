package render

import (
	"io/fs"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/render/kustomize"
)

// Inputs returns each file of the tree that a step may read, perhaps more than
// once. It renders nothing.
func (t *Tree) Inputs(step Step) []string {
	e := step.Entries()
	files, charts := slices.Clone(e.Files), e.Charts
	collect.Walk(e.Kustomizations, func(dir string) []string {
		if file, ok := kustomize.FileIn(t.FS, dir); ok {
			files = append(files, file)
		}
		refs := t.Inspect(dir)
		files, charts = append(files, refs.Files...), append(charts, refs.Charts...)
		return refs.Dirs
	})
	collect.Walk(charts, func(chart string) []string {
		// A dependency may be an archive that Git ignores.
		vendored, _ := fs.Glob(t.FS, path.Join(chart, "charts", "*.tgz"))
		files = append(append(files, vendored...), t.Under(chart)...)
		return t.Describe(chart).LocalDependencies
	})
	return files
}

// KustomizationNames are the names that kustomize looks for in a folder.
var KustomizationNames = konfig.RecognizedKustomizationFileNames()
