// Package load turns a repository into apps: it discovers who deploys what,
// renders each app as its deployer would, and records what stays unknown.
//
// It works in three steps. The inventory lists the units, which are whatever
// could be an app on its own: kustomizations, charts, loose files. The forest
// then grows a tree of apps from each unit that defines some, and drops the
// units that those apps turn out to deploy. What is left is assembled.
package load

import (
	"context"
	"io/fs"
	"sync"

	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/repo"
)

// Options say how to load.
type Options struct {
	Config config.Config
	// Snapshot takes every manifest for an export from a cluster.
	Snapshot bool
	// AssumeClusters lets one cluster stand for those of an ApplicationSet's clusters generator.
	AssumeClusters bool
	// Helm renders charts. If it is nil, Repository starts one of its own.
	Helm *helm.Renderer
	// Function is prunelint's own function, for kustomizations that name it.
	Function func(config object.Value, objects []object.Object) ([]object.Object, error)
	Focus    Focus
	// Given are the paths that the user named. A file among them may be a
	// manifest whatever its extension.
	Given []string
	// Progress is told of each rendered app, one call at a time. The total grows
	// as apps are discovered.
	Progress func(done, total int)
}

// loader holds the state of one call of Repository.
type loader struct {
	ctx  context.Context
	opts Options
	pool pool
	repo *volume
	// disk is the repository without the cache, for files that are read only once.
	disk fs.FS
	inventory
	origins origins

	// volumes caches the artifacts that ArtifactGenerators make.
	volumes memo.Map[string, *volume]
	// writtenSources caches the look-ups of findSource.
	writtenSources memo.Map[reference, *object.Object]

	progress struct {
		sync.Mutex
		done, total int
	}
}

// Repository discovers and renders every app in tree. What is wrong with the
// repository becomes a gap or a fault of some app; the only error is ctx's.
func Repository(ctx context.Context, tree repo.Tree, opts Options) (*graph.Graph, error) {
	if opts.Helm == nil {
		opts.Helm = helm.NewRenderer()
		defer opts.Helm.Close()
	}
	l := &loader{ctx: ctx, opts: opts, pool: newPool()}
	l.disk, tree.FS = tree.FS, &cachedFS{FS: tree.FS}
	l.repo = l.newVolume(tree, nil)
	l.takeInventory()
	l.origins = newOrigins(tree.Remotes)
	f := newForest(l)
	f.grow()
	apps := f.assemble()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return newGraph(apps, l.undeployedCRDs(apps), opts), nil
}

func newGraph(apps []*graph.App, crds []object.Object, opts Options) *graph.Graph {
	keep := opts.Config.Keep
	return graph.New(apps, graph.Options{DataKinds: keep.Kinds, Markers: keep.Markers, CRDs: crds})
}

// advance reports that some more apps are done, or are yet to do.
func (l *loader) advance(done, planned int) {
	if l.opts.Progress == nil {
		return
	}
	l.progress.Lock()
	defer l.progress.Unlock()
	l.progress.done += done
	l.progress.total += planned
	l.opts.Progress(l.progress.done, l.progress.total)
}

// undeployedCRDs returns the CRDs of the files that gave none to an app.
func (l *loader) undeployedCRDs(apps []*graph.App) []object.Object {
	deployed := map[string]bool{}
	for _, app := range apps {
		for _, n := range app.Nodes {
			if n.GroupKind == kinds.CRD {
				deployed[n.Origin.File] = true
			}
		}
	}
	var files []string
	for _, file := range l.manifests {
		if l.marks[file]&holdsCRD != 0 && !deployed[file] && !l.isTemplate(file) {
			files = append(files, file)
		}
	}
	var crds []object.Object
	for _, batch := range collect(l.pool, files, func(file string) object.Batch { return l.repo.read(file, false) }) {
		for _, o := range batch.Objects {
			if o.GroupKind == kinds.CRD && !isFragment(&o) {
				crds = append(crds, o)
			}
		}
	}
	return crds
}
