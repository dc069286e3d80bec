// Package load turns a repository into apps: it discovers who deploys what,
// renders each app as its deployer would, and records what stays unknown.
package load

import (
	"context"
	"errors"

	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/repo"
)

// Options say how to load.
type Options struct {
	Config   config.Config
	Snapshot bool
	Helm     *helm.Renderer
	Function func(config object.Value, objects []object.Object) ([]object.Object, error)
	Focus    []string
	Progress func(done, total int)
}

// Repository discovers and renders every app in tree.
func Repository(_ context.Context, _ repo.Tree, _ Options) (*graph.Graph, error) {
	return nil, errors.New("load: not implemented")
}

// Stream loads standard input.
func Stream(_ string, _ []byte, opts Options) *graph.Graph { return Objects(object.Batch{}, opts) }

// Objects loads the output of one render.
func Objects(batch object.Batch, _ Options) *graph.Graph {
	app := &graph.App{Claim: graph.Stream}
	app.Add(batch)
	return graph.New([]*graph.App{app}, graph.Options{})
}
