// Package render turns files into objects, a step at a time. A step is data, and
// its result is used again, in this run or a later one, for as long as all that it
// read, listed or failed to find is unchanged.
package render

import (
	"errors"
	"io/fs"
	"slices"
	"sync"

	"github.com/prunelint/prunelint/internal/cache"
	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/reads"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/render/kustomize"
	"github.com/prunelint/prunelint/internal/render/plain"
	"github.com/prunelint/prunelint/internal/resolve"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// Runner runs the steps of one revision of a repository.
type Runner struct {
	Resolver *resolve.Resolver
	Helm     *helm.Renderer
	// Function is prunelint's own function, for kustomizations that name it.
	Function func(config object.Value, objects []object.Object) error
	// Cache may be nil.
	Cache *cache.Cache

	trees memo.Map[*resolve.Tree, *Tree]
}

// Tree renders from one tree of files, and does each distinct piece of work once.
// What it returns is shared, and must not be changed.
type Tree struct {
	*resolve.Tree
	runner  *Runner
	builder *kustomize.Builder

	files  memo.Map[string, object.Batch]
	values memo.Map[string, documents]
	refs   memo.Map[string, kustomize.Refs]
	infos  memo.Map[string, helm.Info]
	steps  reads.Memo[cache.Key, object.Batch]
	// answers are the digests of what the resolver says, by the question's JSON.
	answers memo.Map[string, string]
	// charts returns the folders of the tree's charts, by the chart's name.
	charts func() map[string][]string
}

// In returns the one Tree for a tree of files.
func (r *Runner) In(files *resolve.Tree) *Tree {
	return r.trees.Get(files, func() *Tree {
		t := &Tree{Tree: files, runner: r}
		t.builder = kustomize.NewBuilder(files.FS, kustomize.Hooks{Function: r.Function, Chart: t.inflate, Remote: t.stored})
		t.charts = sync.OnceValue(t.listCharts)
		return t
	})
}

// entry is a result with all that it depends on, besides its recipe.
type entry[V any] struct {
	Reads []reads.Read
	Value V
}

// Cached returns what compute makes of the tree's files. The recipe is plain data
// that, with its type, says all else that the result depends on. The result may be shared.
func Cached[R, V any](t *Tree, recipe R, compute func(*reads.Log) V) V {
	if t.runner.Cache == nil {
		return compute(t.Snapshot.Log())
	}
	return lookUp(t, cache.KeyOf(recipe), t.Snapshot.Log(), compute)
}

// lookUp leaves the result's reads in log, wherever the result comes from.
func lookUp[V any](t *Tree, key cache.Key, log *reads.Log, compute func(*reads.Log) V) V {
	holds := func(e entry[V]) bool { return !slices.ContainsFunc(e.Reads, t.changed) }
	if e, ok := cache.Find(t.runner.Cache, key, holds); ok {
		log.Add(e.Reads...)
		return e.Value
	}
	value := compute(log)
	if t.runner.Cache != nil {
		if e := (entry[V]{log.Reads(), value}); !slices.Contains(e.Reads, reads.Read{Op: reads.Machine}) {
			cache.Put(t.runner.Cache, key, e)
		}
	}
	return value
}

func (t *Tree) changed(r reads.Read) bool {
	if r.Op == reads.Resolve {
		return t.answer(r.Name) != r.Digest
	}
	return !t.Snapshot.Unchanged(r)
}

// The recipes of the work on one file or folder.
type (
	manifestsIn string
	valuesIn    string
	refsOf      string
	chartInfo   string
)

// Read returns the manifests of a plain file.
func (t *Tree) Read(file string) object.Batch {
	return t.files.Get(file, func() object.Batch {
		if t.Snapshot.IsSlight(file) {
			return plain.Read(t.FS, file)
		}
		return Cached(t, manifestsIn(file), func(log *reads.Log) object.Batch { return plain.Read(log, file) })
	})
}

// Release says that a plain file's manifests are unlikely to be asked for again.
func (t *Tree) Release(file string) { t.files.Forget(file) }

type documents struct {
	Values  []object.Value
	Failure string
}

// Values returns the documents of a file that is no manifest.
func (t *Tree) Values(file string) ([]object.Value, error) {
	if !fs.ValidPath(file) {
		return nil, errors.New("it lies outside the repository")
	}
	d := t.values.Get(file, func() documents {
		return Cached(t, valuesIn(file), func(log *reads.Log) (d documents) {
			data, err := log.ReadFile(file)
			if err == nil {
				d.Values, err = yamlfile.Values(data)
			}
			if err != nil {
				d.Failure = err.Error()
			}
			return d
		})
	})
	if d.Failure != "" {
		return nil, errors.New(d.Failure)
	}
	return d.Values, nil
}

// Inspect returns what the kustomization in dir names.
func (t *Tree) Inspect(dir string) kustomize.Refs {
	return t.refs.Get(dir, func() kustomize.Refs {
		return Cached(t, refsOf(dir), func(log *reads.Log) kustomize.Refs { return t.builder.Logged(log).Inspect(dir) })
	})
}

// Describe reads a Chart.yaml. One that is broken is reported by the render.
func (t *Tree) Describe(chart string) helm.Info {
	return t.infos.Get(chart, func() helm.Info {
		return Cached(t, chartInfo(chart), func(log *reads.Log) helm.Info {
			info, _ := helm.Describe(log, chart)
			return info
		})
	})
}
