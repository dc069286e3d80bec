package render

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/cache"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/reads"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/render/kustomize"
	"github.com/prunelint/prunelint/internal/resolve"
)

// Chart is the render of a Helm release. Its Place is Here, or empty if nothing asks for it.
type Chart helm.Release

// Entries implements Step.
func (s Chart) Entries() Entries { return Entries{Charts: []string{s.Chart}} }

// Render implements Step.
func (s Chart) Render(ctx context.Context, t *Tree) object.Batch {
	return s.render(ctx, t, t.Snapshot.Log())
}

// render adds its reads to asker.
func (s Chart) render(ctx context.Context, t *Tree, asker *reads.Log) object.Batch {
	key := keyOf(t, s)
	return t.steps.Get(asker, key, func(log *reads.Log) object.Batch {
		if batch, ok := s.revised(ctx, t, key, log); ok {
			return batch
		}
		return lookUpStep(ctx, t, key, log, func() object.Batch {
			s.Archives = t.runner.Resolver.Archives(t.Tree)
			batch := t.runner.Helm.Render(ctx, log, helm.Release(s), func(d helm.Dependency) helm.Found { return t.dependency(log, d) })
			log.Disregard(batch.Unused)
			return batch
		})
	})
}

// revised returns a cached render that holds, but perhaps for some templates which bear on no
// other. Only those are run again, so that a chart of Applications costs little in each environment.
func (s Chart) revised(ctx context.Context, t *Tree, key cache.Key, log *reads.Log) (_ object.Batch, ok bool) {
	var edited []string
	earlier, ok := cache.Find(t.runner.Cache, key, func(e entry[object.Batch]) bool {
		edited = nil
		for _, r := range e.Reads {
			if !t.changed(r) {
				continue
			}
			if edited = append(edited, r.Name); r.Op != reads.Content || s.Only != nil || !slices.Contains(e.Value.Alone, r.Name) {
				return false
			}
		}
		return true
	})
	batch := earlier.Value
	if ok && edited != nil {
		batch, ok = helm.Revise(batch, edited, func(only, omitted []string) object.Batch {
			s.Only, s.Omitted = only, omitted
			return s.render(ctx, t, log)
		})
		earlier.Reads = slices.DeleteFunc(slices.Clone(earlier.Reads), t.changed)
	}
	if ok {
		log.Add(earlier.Reads...)
	}
	return batch, ok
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
