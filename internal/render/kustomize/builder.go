// Package kustomize builds kustomizations in process, offline, and says where
// each object came from.
//
// kustomize's own generators, transformers and patch code change the objects.
// This package takes the place of krusty, which drives them: krusty fetches
// remote entries whatever its options, stops at the first error without saying
// which entry gave it, and compares each object with all the others. The tests
// hold the two to the same results.
package kustomize

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync/atomic"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/reads"
	"github.com/prunelint/prunelint/internal/resolve"
	"github.com/prunelint/prunelint/internal/store"
	"github.com/prunelint/prunelint/internal/upstream"
)

// The limits on one build.
const (
	// maxSteps bounds the work, and is counted so that every machine gives one answer.
	maxSteps = 30_000_000
	// maxGrowth bounds the YAML nodes that a build makes beyond twice those written
	// in its files: by aliases, by reading a file again, and by changing objects.
	maxGrowth = 2_000_000
	// maxWritten bounds the YAML nodes in a build's resource files, as it holds them all.
	maxWritten = 1_500_000
)

// Hooks do the work for which kustomize would start a program.
type Hooks struct {
	// Function is prunelint's own function. It edits the objects in place. Without it, they stay as they are.
	Function func(config object.Value, objects []object.Object) error
	// Chart renders a helmCharts entry, and adds what it reads to log. Without it, each is a gap.
	Chart func(ctx context.Context, log *reads.Log, chart Chart) object.Batch
	// Remote returns the stored copy of a remote entry's source, and adds that to
	// log. Without it, each is a gap.
	Remote func(log *reads.Log, ref upstream.Ref) (*resolve.Tree, store.Entry, error)
}

// Request asks for one build. Paths lead from the repository's root. How a deployer sets
// kustomize's load restrictor cannot be seen offline, so a kustomization may name any file there.
type Request struct {
	Dir string
	// Resources, unless nil, are the files and folders to build in place of Dir's
	// kustomization.
	Resources []string
	// Objects, unless nil, are built in its place too, and keep their origins.
	Objects []object.Object
	// Edit holds kustomization fields that a deployer merges in: lists are
	// appended, maps merged and the rest replaced. Its paths lead from Dir.
	Edit object.Value
	// EditPlace is where those fields are written.
	EditPlace object.Place
	// Lenient drops the unknown fields of Dir's kustomization, as Flux does.
	Lenient bool
}

// Builder builds the kustomizations of one repository, which must not change
// under it. It is safe for concurrent use.
type Builder struct {
	fsys      *reads.Log
	hooks     Hooks
	maxSteps  int
	maxGrowth int
	*memos
}

// memos hold what builds share. One that reads files must be a reads.Memo, or the
// second build to use it would not depend on them.
type memos struct {
	found          reads.Memo[string, found]
	kustomizations reads.Memo[string, kustomization]
	refs           reads.Memo[string, Refs]
	manifests      reads.Memo[manifestKey, *manifests]
	manifestNodes  atomic.Int64 // held by manifests
	specFiles      memo.Fallible[string, *fieldSpecs]
	mergedSpecs    memo.Map[[2]*fieldSpecs, *fieldSpecs]
}

// NewBuilder returns a Builder that reads nothing but fsys.
func NewBuilder(fsys fs.FS, hooks Hooks) *Builder {
	return &Builder{fsys: reads.NewSnapshot(fsys).Log(), hooks: hooks, maxSteps: maxSteps, maxGrowth: maxGrowth, memos: new(memos)}
}

// Logged returns the builder with all that its work depends on recorded in log,
// which must be of the builder's files.
func (b Builder) Logged(log *reads.Log) *Builder {
	b.fsys = log
	return &b
}

// once does a piece of work for all builds.
func once[K comparable, V any](b *Builder, m *reads.Memo[K, V], key K, compute func(*Builder) V) V {
	return m.Get(b.fsys, key, func(log *reads.Log) V { return compute(b.Logged(log)) })
}

// FileIn returns the path of the kustomization file in dir.
func FileIn(fsys fs.FS, dir string) (file string, ok bool) {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		file = path.Join(dir, name)
		if info, err := fs.Stat(fsys, file); err == nil && !info.IsDir() {
			return file, true
		}
	}
	return "", false
}

// Build renders a request, without CRD schemas. An entry that is unknown offline
// gives a gap, one that is wrong gives a fault, and the rest is still built.
// Objects come in the order of their declaration; one declared twice comes twice.
func (b *Builder) Build(ctx context.Context, r Request) object.Batch {
	var objects []object.Object
	batch, ok := b.run(ctx, r, func(run *build) { objects = run.anchored(run.root(r).finish()) })
	if ok {
		batch.Objects = objects
	}
	return batch
}

// run does work within the limits, as often as it asks to start again. Unless
// ok, it was cut short, and what it writes to must not be read.
func (b *Builder) run(ctx context.Context, r Request, work func(*build)) (_ object.Batch, ok bool) {
	run := newBuild(ctx, b, carried{wholeFiles: map[string]bool{}})
	for run.do(work); errors.Is(run.halt, errStartAgain); run.do(work) {
		run = newBuild(ctx, b, run.carried)
	}
	run.out.Files = slices.Sorted(maps.Keys(run.reads))
	out, halt := run.unmounted(run.out), run.halt
	if ctx.Err() != nil {
		out, halt = object.Batch{Transient: true}, gap("The build was interrupted.")
	}
	if halt == nil {
		return out, true
	}
	at := r.EditPlace
	if files := b.filesIn(r.Dir); r.readsDir() && len(files) > 0 {
		at = object.Place{File: files[0]}
	}
	explain(halt, "The kustomization cannot be built").addTo(&out, at)
	if ctx.Err() == nil {
		out.Faults[len(out.Faults)-1].CutShort = true
	}
	return out, false
}

func (r Request) readsDir() bool { return r.Dir != "" && r.Resources == nil && r.Objects == nil }

// guarded turns a panic, of which kustomize has many on odd input, into an error.
func guarded(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return f()
}
