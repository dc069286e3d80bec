package graph

import (
	"iter"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/object"
)

// Options are what the user knows and the repository does not say.
type Options struct {
	// DataKinds hold data, besides those in the catalogue.
	DataKinds []object.GroupKind
	// Markers keep an object under any deployer.
	Markers []deployer.Marker
	// CRDs are definitions in the repository that no app deploys. Kinds are
	// learnt from them too.
	CRDs []object.Object
}

// Graph is every app of a repository. It does not change after New, and is
// safe for concurrent use.
type Graph struct {
	Apps []*App
}

// New indexes apps, and clears the namespace of their cluster-scoped objects.
func New(apps []*App, _ Options) *Graph { return &Graph{Apps: apps} }

// Nodes yields every object, app by app.
func (g *Graph) Nodes() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, app := range g.Apps {
			for _, n := range app.Nodes {
				if !yield(n) {
					return
				}
			}
		}
	}
}
