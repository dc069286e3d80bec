// Package discover finds a repository's apps: who deploys what, and to which cluster.
//
// The discoverers list candidates, which are whatever could be an app on its own:
// overlays, charts, loose files. Those that nothing else deploys are roots, and the
// apps that a root defines are expanded level by level. docs/architecture.md has a
// worked example.
package discover

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/prunelint/prunelint/internal/cache"
	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/inventory"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/parallel"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/resolve"
)

// Options say how to read and render.
type Options struct {
	Config config.Config
	// Snapshot takes every manifest for an export from a cluster.
	Snapshot bool
	// Helm renders charts. If it is nil, Repository starts one of its own.
	Helm *helm.Renderer
	// Cache may be nil.
	Cache *cache.Cache
	// Stored holds the remote sources. It may be nil.
	Stored *resolve.Stored
	// Function is prunelint's own function, for kustomizations that name it.
	Function func(config object.Value, objects []object.Object) error
	// Given are the paths that the user named. A file among them may be a
	// manifest whatever its extension.
	Given []string
	// Before is the base's graph, if the tree is the new side of a diff.
	Before *graph.Graph
	// Progress is told of each rendered app, one call at a time. The total grows
	// as apps are discovered.
	Progress func(done, total int)
}

// Repository discovers and renders every app in tree. What is wrong with the
// repository becomes a gap or a fault of some app; the only error is ctx's.
func Repository(ctx context.Context, tree repo.Tree, opts Options) (*graph.Graph, error) {
	if opts.Helm == nil {
		opts.Helm = helm.NewRenderer()
		defer opts.Helm.Close()
	}
	runner := newRunner(tree, opts)
	resolver := runner.Resolver
	r := &tool.Repository{
		Inventory: inventory.Take(ctx, runner.In(resolver.Work), signs(), inventory.Options{Config: opts.Config, Snapshot: opts.Snapshot, Given: opts.Given, Deployed: takenForDeployed(opts.Before)}),
		Runner:    runner, Before: opts.Before,
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	resolver.Included = r.Named
	for _, o := range r.Written {
		resolver.Learn(sourceRefsOf(o))
	}
	rendering := &renderer{ctx: ctx, repo: r, report: opts.Progress}
	search := newRootSearch(rendering, listCandidates(r))
	search.run()
	apps := search.assemble()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	guess := opts.guess(r, apps)
	infer(r, apps, guess)
	found := graph.Options{CRDs: undeployedCRDs(r, apps), Guess: guess}
	if opts.Before != nil { // it keeps all that loading held, which is larger than the graph
		found.Redefine = search.redefine
	}
	return newGraph(apps, found, opts), nil
}

// guess holds both sides of a diff to the base's, as new evidence changes nothing in a cluster.
func (o Options) guess(r *tool.Repository, apps []*graph.App) deployer.Guess {
	switch {
	case o.Config.Deployer != "":
		return deployer.Guess{}
	case o.Before != nil:
		return o.Before.Guess()
	}
	return guessDeployer(r, apps)
}

// Renderer returns what Repository renders the tree's own files with.
func Renderer(tree repo.Tree, opts Options) *render.Tree {
	runner := newRunner(tree, opts)
	return runner.In(runner.Resolver.Work)
}

func newRunner(tree repo.Tree, opts Options) *render.Runner {
	resolver := resolve.New(tree, opts.sources())
	return &render.Runner{Resolver: resolver, Helm: opts.Helm, Function: opts.Function, Cache: opts.Cache}
}

func (o Options) sources() resolve.Options {
	sources := resolve.Options{Charts: o.Config.Charts, Folder: o.Config.Folder, Stored: o.Stored}
	for _, s := range o.Config.Sources {
		sources.Sources = append(sources.Sources, resolve.Link{URL: s.URL, Name: s.Name, Folder: s.Path})
	}
	if o.Before == nil {
		return sources
	}
	for _, app := range o.Before.Apps {
		for _, c := range app.Checkouts {
			link := resolve.Link{Name: c.Name, Folder: c.Folder}
			if c.URL != "" { // a source that gets another URL is another artifact
				link.URL, link.Name = c.URL, ""
			}
			switch {
			case c.Folder == "" || resolve.IsStored(c.Tree):
			case c.Artifact && !slices.Contains(sources.Earlier, link):
				sources.Earlier = append(sources.Earlier, link)
			case !c.Artifact && !slices.Contains(sources.Own, c.URL):
				sources.Own = append(sources.Own, c.URL)
			}
		}
	}
	return sources
}

func newGraph(apps []*graph.App, found graph.Options, opts Options) *graph.Graph {
	keep := opts.Config.Keep
	found.AppKinds, found.Markers = slices.Collect(maps.Keys(appKinds)), keep.Markers
	found.DataKinds, found.Catalogue = keep.Kinds, kinds.NewCatalogue(keep.Catalogue)
	return graph.New(apps, found)
}

// renderer renders apps side by side, and reports how far it has come.
type renderer struct {
	ctx    context.Context
	repo   *tool.Repository
	report func(done, total int)

	mu          sync.Mutex
	done, total int
}

// render passes over the apps that have their objects.
func (r *renderer) render(apps ...*tool.AppSpec) {
	apps = slices.DeleteFunc(slices.Clone(apps), (*tool.AppSpec).Rendered)
	r.advance(0, len(apps))
	parallel.Each(len(apps), func(i int) {
		if r.ctx.Err() == nil {
			r.repo.Render(r.ctx, apps[i])
			apps[i].Inputs() // for later, while the cores are shared
		}
		r.advance(1, 0)
	})
}

func (r *renderer) advance(done, added int) {
	if r.report != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.done, r.total = r.done+done, r.total+added
		r.report(r.done, r.total)
	}
}

// undeployedCRDs returns the CRDs of the files that gave none to an app.
func undeployedCRDs(r *tool.Repository, apps []*graph.App) (crds []object.Object) {
	deployed := map[string]bool{}
	for _, app := range apps {
		for _, n := range app.Nodes {
			if n.GroupKind == kinds.CRD {
				deployed[n.Origin.File] = true
			}
		}
	}
	files := slices.DeleteFunc(slices.Clone(r.Manifests), func(file string) bool {
		return r.Scans[file].Hints&inventory.DefinesKinds == 0 || deployed[file] || r.IsTemplate(file) || r.IsAside(file)
	})
	for _, batch := range parallel.Map(files, r.Work.Read) {
		for _, o := range batch.Objects {
			if o.GroupKind == kinds.CRD && !inventory.IsFragment(&o) {
				crds = append(crds, o)
			}
		}
	}
	return crds
}
