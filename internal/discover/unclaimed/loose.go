package unclaimed

import (
	"bytes"
	"io/fs"
	"path"
	"slices"

	"github.com/prunelint/prunelint/internal/discover/inventory"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/parallel"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// Loose returns a candidate for each remaining file that has something to say.
func Loose(r *tool.Repository) []*tool.Candidate {
	var listed memo.Map[string, map[object.ID]bool]
	names := unlistedNames(r)
	variables := r.DefaultDeployer().Traits().MayFillVariables
	candidates := parallel.Map(r.Manifests, func(file string) *tool.Candidate {
		if !r.MayBeLoose(file) {
			return nil
		}
		batch, by := r.Work.Read(file), graph.Loose
		r.Work.Release(file) // its app has them from here on
		if r.Snapshot || inventory.IsExport(batch.Objects) {
			by = graph.Snapshot
		} else if dir, ok := repo.Nearest(r.Kustomizations, file); ok {
			// An unlisted namesake of a listed object is an unused patch or a retired copy.
			batch = batch.Without(func(o *object.Object) bool {
				return inventory.LooksLikePatch(o, repo.Relative(file, dir)) ||
					listed.Get(dir, func() map[object.ID]bool { return listedBy(r, dir, names[dir]) })[object.ID{GroupKind: o.GroupKind, Name: o.Name}]
			})
		}
		if len(batch.Objects)+len(batch.Faults) == 0 {
			if batch.Files = nil; len(batch.Gaps) == 0 {
				return nil
			}
		}
		app := tool.NewApp(graph.App{DiscoveredBy: by, Source: file, Variables: variables})
		app.Accept(batch)
		return &tool.Candidate{AppSpec: app, Key: file}
	})
	return slices.DeleteFunc(candidates, func(c *tool.Candidate) bool { return c == nil })
}

// unlistedNames returns, for each kustomization, the names of the objects that lie beside it unlisted.
func unlistedNames(r *tool.Repository) map[string][][]byte {
	names := map[string][][]byte{}
	for _, file := range r.Manifests {
		if dir, ok := repo.Nearest(r.Kustomizations, file); ok && r.MayBeLoose(file) {
			for _, o := range r.Work.Read(file).Objects {
				names[dir] = append(names[dir], []byte(o.Name))
			}
		}
	}
	return names
}

// listedBy returns the objects that a kustomization lists, without their namespaces,
// or at least those with one of the names.
func listedBy(r *tool.Repository, dir string, names [][]byte) map[object.ID]bool {
	const worthSearching = 32 // more names take longer to look for than the file to parse
	mayHoldOne := func(file string) bool {
		data, _ := fs.ReadFile(r.Work.FS, file) // the build reports the error
		text := yamlfile.ToUTF8(data)
		return len(names) > worthSearching || slices.ContainsFunc(names, func(name []byte) bool { return bytes.Contains(text, name) })
	}
	ids := map[object.ID]bool{}
	for _, file := range r.Work.Inputs(render.Kustomize{Dir: dir}) {
		if _, inChart := repo.Nearest(r.Charts, file); repo.MayBeManifest(file) && !inChart && r.Kustomizations[path.Dir(file)] != file && mayHoldOne(file) {
			for _, o := range r.Work.Read(file).Objects {
				ids[object.ID{GroupKind: o.GroupKind, Name: o.Name}] = true
			}
		}
	}
	return ids
}
