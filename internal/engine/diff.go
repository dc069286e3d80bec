package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/check"
	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/reads"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/report"
)

// Base is the revision that a change is deployed over.
type Base struct {
	// Name is what the report calls it.
	Name string
	Tree repo.Tree
	// Apps stand in for the config's, since they name that revision's files.
	Apps []config.App
	// Config governs the change pack. It is nil if it is the same as the engine's.
	Config *config.Config
}

// comparison is a change, as one config makes it look.
type comparison struct {
	// Change is there once comparing has ended. Meanwhile the rules can run.
	change.Change
	comparing     sync.WaitGroup
	before, after *graph.Graph
	config        config.Config
}

// Diff reports what deploying tree over the base deletes or breaks, and the
// findings that the base does not have.
func (e *Engine) Diff(ctx context.Context, base Base, tree repo.Tree, options change.Options) (*report.Report, error) {
	earlier := e.withApps(base.Apps)
	if base.Config != nil {
		earlier.Config.Sources = carriedSources(e.Config.Sources, base.Config.Sources, base.Tree.FS)
	}
	own, err := compare(ctx, earlier, e, base, tree, options)
	if err != nil {
		return nil, err
	}
	defer own.comparing.Wait()
	g := &gate{engine: e, base: base.Name, views: []*comparison{own}}
	if base.Config != nil {
		was := *e
		was.Config = *base.Config
		now := was.withApps(carriedApps(was.Config.Apps, e.Config.Apps, base.Tree.FS, tree.FS))
		now.Config.Sources = carriedSources(was.Config.Sources, e.Config.Sources, tree.FS)
		g.engine = &was
		if !loadAlike(was.Config, earlier.Config) || !loadAlike(now.Config, e.Config) {
			governed, err := compare(ctx, &was, now, base, tree, options)
			if err != nil {
				return nil, err
			}
			g.views = []*comparison{governed, own}
		}
	}

	in := check.Input{Tree: tree}
	x := e.examine(in, own.after)
	known := fold(check.Input{Tree: base.Tree}.Texts(), earlier.runner().Recheck(lint.Pass{Graph: own.before}, slices.Concat(x.Findings, x.Ignored)))
	for _, view := range g.views {
		view.comparing.Wait()
	}
	x.Findings = slices.DeleteFunc(added(known, fold(x.Texts, x.Findings)), own.mayBeOld)
	x.Ignored = added(known, fold(x.Texts, x.Ignored))

	r := e.reportFindings(x, nil)
	g.complete(r, in)
	r.Sources = e.sourcesOfChange(g.views, base, in)
	return r, nil
}

// mayBeOld reports whether a finding rests on an object that the change does not bring,
// as when the base's version of its chart is not stored.
func (c *comparison) mayBeOld(f *lint.Result) bool {
	return c.Untouched[f.Node] || slices.ContainsFunc(f.Related, func(r lint.Related) bool {
		return c.Untouched[r.Node] && r.Node.Origin.Form == object.Generated
	})
}

// compare loads the base with the engine was, and then the tree with now.
func compare(ctx context.Context, was, now *Engine, base Base, tree repo.Tree, options change.Options) (*comparison, error) {
	// The comparison asks about the files that loading has read.
	base.Tree.FS, tree.FS = reads.NewSnapshot(base.Tree.FS), reads.NewSnapshot(tree.FS)
	before, err := was.Load(ctx, check.Input{Tree: base.Tree})
	if err != nil {
		return nil, fmt.Errorf("in %s: %w", base.Name, err)
	}
	after, err := now.Load(ctx, check.Input{Tree: tree, Before: before})
	if err != nil {
		return nil, err
	}
	c := &comparison{before: before, after: after, config: now.Config}
	c.comparing.Go(func() {
		c.Change = change.Compare(change.Revision{Graph: before, Tree: base.Tree}, change.Revision{Graph: after, Tree: tree}, options)
	})
	return c, nil
}

func (e *Engine) withApps(apps []config.App) *Engine {
	with := *e
	with.Config.Apps = apps
	return &with
}
