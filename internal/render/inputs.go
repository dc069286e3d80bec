package render

import (
	"io/fs"
	"path"

	"sigs.k8s.io/kustomize/api/konfig"
)

// Inputs calls visit, perhaps more than once, with each file of the tree that a
// step may read. It renders nothing.
func (t *Tree) Inputs(step Step, visit func(file string)) {
	built, rendered := map[string]bool{}, map[string]bool{}
	var walk func(Entries)
	walk = func(e Entries) {
		for _, file := range e.Files {
			visit(file)
		}
		for _, dir := range e.Kustomizations {
			if !built[dir] {
				built[dir] = true
				refs := t.Inspect(dir)
				walk(Entries{Files: t.KustomizationIn(dir)})
				walk(Entries{refs.Files, refs.Dirs, refs.Charts})
			}
		}
		for _, chart := range e.Charts {
			if !rendered[chart] {
				rendered[chart] = true
				// A dependency may be an archive that Git ignores.
				vendored, _ := fs.Glob(t.FS, path.Join(chart, "charts", "*.tgz"))
				walk(Entries{Files: append(vendored, t.Under(chart)...), Charts: t.Describe(chart).LocalDependencies})
			}
		}
	}
	walk(step.Entries())
}

// KustomizationNames are the names that kustomize looks for in a folder.
var KustomizationNames = konfig.RecognizedKustomizationFileNames()

// KustomizationIn returns the listed kustomization file in dir, or nothing.
func (t *Tree) KustomizationIn(dir string) []string {
	for _, name := range KustomizationNames {
		if file := path.Join(dir, name); len(t.Under(file)) == 1 {
			return []string{file}
		}
	}
	return nil
}
