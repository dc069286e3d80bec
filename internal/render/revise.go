package render

import (
	"context"
	"slices"

	"github.com/prunelint/prunelint/internal/cache"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/reads"
	"github.com/prunelint/prunelint/internal/render/helm"
)

// renderChart runs only the edited templates, if the cache has a render of the release
// in which those bore on no other. A chart of Applications thus costs little in each environment.
func (t *Tree) renderChart(ctx context.Context, log *reads.Log, key cache.Key, release helm.Release) object.Batch {
	release.Archives = t.runner.Resolver.Archives(t.Tree)
	find := func(d helm.Dependency) helm.Found { return t.dependency(log, d) }
	var edited []string
	earlier, ok := cache.Find(t.runner.Cache, key, func(e entry[object.Batch]) bool {
		edited = nil
		for _, r := range e.Reads {
			if !t.changed(r) {
				continue
			}
			if edited = append(edited, r.Name); r.Op != reads.Content || !slices.Contains(e.Value.Alone, r.Name) {
				return false
			}
		}
		return edited != nil
	})
	if ok {
		if batch, ok := t.runner.Helm.Revise(ctx, log, release, find, earlier.Value, edited); ok {
			log.Add(slices.DeleteFunc(slices.Clone(earlier.Reads), t.changed)...)
			return batch
		}
	}
	batch := t.runner.Helm.Render(ctx, log, release, find)
	log.Disregard(batch.Unused)
	return batch
}
