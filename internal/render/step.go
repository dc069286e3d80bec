package render

import (
	"context"
	"path"
	"slices"

	"github.com/prunelint/prunelint/internal/cache"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/reads"
	"github.com/prunelint/prunelint/internal/render/kustomize"
	"github.com/prunelint/prunelint/internal/render/plain"
	"github.com/prunelint/prunelint/internal/repo"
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
	key := keyOf(t, s)
	batch := t.steps.Get(t.Snapshot.Log(), key, func(log *reads.Log) object.Batch {
		return lookUpStep(ctx, t, key, log, func() object.Batch {
			batch := t.builder.Logged(log).Build(ctx, kustomize.Request(s))
			if s.Objects == nil {
				batch = plain.Applied(batch)
			}
			return batch
		})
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

// recipe is all that a step's result depends on, besides what it reads.
type recipe[S Step] struct {
	Step     S
	Archives []string
}

func keyOf[S Step](t *Tree, step S) cache.Key {
	return cache.KeyOf(recipe[S]{step, t.runner.Resolver.Archives(t.Tree)})
}

// lookUpStep is lookUp for a step, whose result is not kept if the machine had a part in it.
func lookUpStep(ctx context.Context, t *Tree, key cache.Key, log *reads.Log, render func() object.Batch) object.Batch {
	return lookUp(t, key, log, func(log *reads.Log) object.Batch {
		batch := render()
		if batch.Transient || ctx.Err() != nil {
			log.Add(reads.Read{Op: reads.Machine})
		}
		return batch
	})
}
