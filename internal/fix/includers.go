package fix

import (
	"path"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/render"
)

// includers returns the kustomization files of an app that list the folder of another.
func (p *Planner) includers(app *graph.App, kustomization string) []string {
	byDir := p.included.Get(app, func() map[string][]string {
		files := collect.Filter(app.Files, func(file string) bool { return slices.Contains(render.KustomizationNames, path.Base(file)) })
		return collect.Index(files, func(file string) []string { return p.builder.Inspect(path.Dir(file)).Dirs })
	})
	return byDir[path.Dir(kustomization)]
}

// nearest returns the first kustomization that fits on each way from one up to
// the root of its app.
func (p *Planner) nearest(app *graph.App, from string, fits func(kustomization string) bool) (found []string) {
	if from == "" {
		return nil
	}
	collect.Walk([]string{from}, func(file string) []string {
		if !fits(file) {
			return p.includers(app, file)
		}
		found = append(found, file)
		return nil
	})
	slices.Sort(found)
	return found
}

// patchers returns the kustomizations that can patch an object in place of an edit to its source.
func (p *Planner) patchers(n *graph.Node) []string {
	return p.nearest(n.App, n.Origin.Kustomization, func(file string) bool { return p.file(file).offLimits == nil })
}
