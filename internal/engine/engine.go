// Package engine joins loading, rules and fixing into the commands, and makes their reports.
package engine

import (
	"context"

	"github.com/prunelint/prunelint/internal/cache"
	"github.com/prunelint/prunelint/internal/check"
	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/discover"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/locate"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/report"
	"github.com/prunelint/prunelint/internal/resolve"
)

// Engine holds what stays the same through one run.
type Engine struct {
	Config config.Config
	Rules  []lint.Rule
	// Snapshot reads every input as kubectl get output.
	Snapshot bool
	// Helm renders charts. It may be nil for a stream.
	Helm *helm.Renderer
	// Cache keeps rendered steps. It may be nil.
	Cache *cache.Cache
	// Stored holds the remote sources. It may be nil.
	Stored *resolve.Stored
	// AllSources lists every remote source in reports, not only those whose answer can change.
	AllSources bool
	// Replacements fills in each fix's replacements, which takes time.
	Replacements bool
	// CountsNotes leaves notes without their places, for a report that only counts them.
	CountsNotes bool
	// Progress, if set, is told how far loading has come.
	Progress func(done, total int)
}

// Lint reports on the input.
func (e *Engine) Lint(ctx context.Context, in check.Input) (*report.Report, error) {
	x, err := e.check(ctx, in)
	if err != nil {
		return nil, err
	}
	return e.report(x, nil), nil
}

func (e *Engine) check(ctx context.Context, in check.Input) (*check.State, error) {
	g, err := e.Load(ctx, in)
	if err != nil {
		return nil, err
	}
	return e.examine(in, g), nil
}

// Load discovers and renders every app of the input.
func (e *Engine) Load(ctx context.Context, in check.Input) (*graph.Graph, error) {
	opts := e.loadOptions()
	if in.Stream != nil {
		return discover.Stream(locate.StreamName, in.Stream, opts), nil
	}
	opts.Given, opts.Before = in.Paths, in.Before
	return discover.Repository(ctx, in.Tree, opts)
}

func (e *Engine) loadOptions() discover.Options {
	return discover.Options{Config: e.Config, Snapshot: e.Snapshot, Helm: e.Helm, Cache: e.Cache, Stored: e.Stored, Function: e.function, Progress: e.Progress}
}

func (e *Engine) runner() lint.Runner { return e.Config.Runner(e.Rules) }

func (e *Engine) examine(in check.Input, g *graph.Graph) *check.State {
	x := &check.State{Graph: g, Texts: in.Texts(), Scope: check.NewScope(e.Config, in)}
	x.Findings, x.Ignored = e.runner().Check(lint.Pass{Graph: g})
	return x
}
