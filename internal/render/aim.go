package render

import (
	"context"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/kustomize"
)

// Aim is [kustomize.Builder.Aim] with the tree's charts and function at hand.
func (t *Tree) Aim(ctx context.Context, file string, text []byte, targets []*object.Object) kustomize.Aim {
	return t.builder.Logged(t.Snapshot.Log()).Aim(ctx, file, text, targets)
}
