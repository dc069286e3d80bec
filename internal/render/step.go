package render

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/cache"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/reads"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/render/kustomize"
	"github.com/prunelint/prunelint/internal/render/plain"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/resolve"
)

// Step is one source of an app's objects. Its paths are those of a tree.
type Step interface {
	Render(ctx context.Context, t *Tree) object.Batch
	Entries() Entries
}

// Entries are the files, and the kustomization and chart folders, that a step starts from.
type Entries struct{ Files, Kustomizations, Charts []string }

// Here stands, in a step, for the text that asks for it. Equal steps thus share
// one result, wherever they are written.
var Here = object.Place{File: "<here>"}

// Run renders a step that is asked for at a place, and returns places that a person can go to.
func (t *Tree) Run(ctx context.Context, step Step, at object.Place) object.Batch {
	batch := step.Render(ctx, t)
	if at == (object.Place{}) && t.IsWorkTree() {
		return batch
	}
	return batch.Moved(func(p object.Place) object.Place {
		if p.File == Here.File {
			return at.Below(p.At)
		}
		return t.Place(p)
	})
}

// Files are manifests that are applied as they are.
type Files []string

// Render implements Step.
func (s Files) Render(_ context.Context, t *Tree) (batch object.Batch) {
	if len(s) == 1 {
		return t.Read(s[0])
	}
	for _, file := range s {
		batch.Add(t.Read(file))
	}
	return batch
}

// Entries implements Step.
func (s Files) Entries() Entries { return Entries{Files: s} }

// Kustomize is a run of kustomize.
type Kustomize kustomize.Request

// Render implements Step.
func (s Kustomize) Render(ctx context.Context, t *Tree) object.Batch {
	s.EditPlace = Here
	if s.Edit.Len() == 0 && s.Resources == nil && s.Objects == nil { // with no kustomization, faults have no other place
		s.Edit, s.EditPlace = object.Value{}, object.Place{}
	}
	batch := run(ctx, t, t.Snapshot.Log(), s, func(log *reads.Log) object.Batch {
		batch := t.builder.Logged(log).Build(ctx, kustomize.Request(s))
		if s.Objects == nil {
			batch = plain.Applied(batch)
		}
		return batch
	})
	if slices.ContainsFunc(batch.Faults, func(f object.Fault) bool { return f.CutShort }) {
		// A change to a file that the build would have gone on to read bears on it too.
		batch.Files = collect.SortedSet(batch.Files, collect.Filter(t.Inputs(s), t.Exists))
	}
	return batch
}

// Entries implements Step.
func (s Kustomize) Entries() (e Entries) {
	for _, component := range s.Edit.Get("components").Strings() {
		e.Kustomizations = append(e.Kustomizations, path.Join(s.Dir, component))
	}
	if s.Resources == nil {
		e.Kustomizations = append(e.Kustomizations, s.Dir)
	}
	for _, resource := range s.Resources {
		if repo.IsYAML(resource) {
			e.Files = append(e.Files, resource)
		} else {
			e.Kustomizations = append(e.Kustomizations, resource)
		}
	}
	return e
}

// Chart is the render of a Helm release. Its Place is Here, or empty if nothing asks for it.
type Chart helm.Release

// Render implements Step.
func (s Chart) Render(ctx context.Context, t *Tree) object.Batch {
	return s.render(ctx, t, t.Snapshot.Log())
}

func (s Chart) render(ctx context.Context, t *Tree, asker *reads.Log) object.Batch {
	return run(ctx, t, asker, s, func(log *reads.Log) object.Batch { return t.renderChart(ctx, log, keyOf(t, s), helm.Release(s)) })
}

// Entries implements Step.
func (s Chart) Entries() Entries { return Entries{Charts: []string{s.Chart}} }

// recipe is all that a step's result depends on, besides what it reads.
type recipe[S Step] struct {
	Step     S
	Archives []string
}

func keyOf[S Step](t *Tree, step S) cache.Key {
	return cache.KeyOf(recipe[S]{step, t.runner.Resolver.Archives(t.Tree)})
}

// run returns the result of a step, and adds its reads to asker.
func run[S Step](ctx context.Context, t *Tree, asker *reads.Log, step S, render func(*reads.Log) object.Batch) object.Batch {
	key := keyOf(t, step)
	return t.steps.Get(asker, key, func(log *reads.Log) object.Batch {
		return lookUp(t, key, log, func(log *reads.Log) object.Batch {
			batch := render(log)
			if batch.Transient || ctx.Err() != nil {
				log.Add(reads.Read{Op: reads.Machine})
			}
			return batch
		})
	})
}

// ChartAt returns the step of the helmCharts entry at a place, and its tree, as far as
// [kustomize.Builder.ChartAt] knows the entry.
func (t *Tree) ChartAt(ctx context.Context, at object.Place, namespace string) (step Chart, from *Tree, ok bool) {
	log := t.Snapshot.Log()
	c, ok := t.builder.Logged(log).ChartAt(ctx, at, namespace)
	if !ok {
		return step, nil, false
	}
	step, from, _, err := t.chartStep(log, c)
	return step, from, err == nil
}

// chartStep finds the chart of an entry of a kustomization's helmCharts.
func (t *Tree) chartStep(log *reads.Log, c kustomize.Chart) (step Chart, from *Tree, remotes []object.Remote, _ error) {
	step, from = Chart(c.Release), t
	step.Place = Here
	if _, err := fs.Stat(log, c.Chart); c.From.URL != "" && err != nil {
		t.dependOn(log, question{Chart: c.From})
		tree, archive, err := t.runner.Resolver.Chart(c.From)
		if remotes = resolve.Remotes(c.From, tree, err, c.Place); err != nil {
			return step, nil, remotes, err
		}
		from, step.Chart = t.runner.In(tree), archive
	}
	return step, from, remotes, nil
}

// inflate renders an entry of a kustomization's helmCharts.
func (t *Tree) inflate(ctx context.Context, log *reads.Log, c kustomize.Chart) object.Batch {
	step, from, remotes, err := t.chartStep(log, c)
	if err != nil {
		return object.Batch{Gaps: []object.Gap{{Reason: err.Error(), Place: c.Place}}, Remotes: remotes}
	}
	if from != t {
		log = from.Snapshot.Log() // the resolver's answer stands for the archive
	}
	batch := step.render(ctx, from, log).Moved(func(p object.Place) object.Place {
		switch {
		case p.File == Here.File:
			return c.Place
		case from == t:
			return p
		}
		if p = from.Place(p); p.Tree == "" {
			p.File = "/" + strings.TrimPrefix(p.File, "/")
		}
		return p
	})
	batch.Remotes = append(batch.Remotes, remotes...)
	return batch
}
