package helm

import (
	"context"
	"errors"
	"io/fs"

	"github.com/prunelint/prunelint/internal/object"
)

// Renderer renders charts. It is safe for concurrent use.
type Renderer struct{}

// NewRenderer returns a Renderer, which must be closed.
func NewRenderer() *Renderer { return &Renderer{} }

// Close stops the workers.
func (r *Renderer) Close() {}

// ServeIfWorker never returns in a worker process.
func ServeIfWorker() {}

// Render returns the release's objects.
func (r *Renderer) Render(_ context.Context, _ fs.FS, rel Release) object.Batch {
	return object.Batch{Gaps: []object.Gap{{Reason: "Charts are not rendered yet.", Place: object.Place{File: rel.Chart}}}}
}

// Describe reads a chart's Chart.yaml.
func Describe(_ fs.FS, _ string) (Info, error) { return Info{}, errors.ErrUnsupported }

// FindArchive finds a chart's archive.
func FindArchive(_ fs.FS, _ []string, _, _ string) (file string, ok bool) { return "", false }

// Edit proposes a template that renders the edited object.
func Edit(_ []byte, _ int, _ *object.Object, _ []object.Edit) ([]byte, error) {
	return nil, errors.ErrUnsupported
}
