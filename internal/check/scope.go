package check

import (
	"io/fs"
	"path"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/kustomize"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/report"
)

// Scope decides what is reported: the objects that the named paths declare,
// patch, configure or deploy, less those in excluded files.
type Scope struct {
	Config  config.Config
	paths   map[string]bool // nil for everything
	folders map[string]bool // those of paths that are no listed file
	fsys    fs.FS
	builder *kustomize.Builder
	reaches map[*graph.App]*reach
}

// reach is how far the named paths bear on one app.
type reach struct {
	whole, touched bool
	// dirs are the kustomizations whose own objects are in scope.
	dirs map[string]bool
}

// NewScope returns the scope of an input under a config.
func NewScope(cfg config.Config, in Input) *Scope {
	s := &Scope{Config: cfg}
	if len(in.reported()) == 0 {
		return s
	}
	s.paths, s.folders, s.reaches = map[string]bool{}, map[string]bool{}, map[*graph.App]*reach{}
	s.fsys, s.builder = in.Tree.FS, kustomize.NewBuilder(in.Tree.FS, kustomize.Hooks{})
	for _, name := range in.reported() {
		if s.paths[name] = true; !slices.Equal(in.Tree.Under(name), []string{name}) {
			s.folders[name] = true
		}
	}
	return s
}

// Names reports whether a file is one of the named paths, or lies in one.
func (s *Scope) Names(file string) bool {
	if s.paths == nil || s.paths[file] {
		return true
	}
	_, within := repo.Nearest(s.folders, file)
	return within
}

// HasFinding reports whether a finding is reported.
func (s *Scope) HasFinding(f *lint.Result) bool {
	if f.Node != nil && f.Place.File == "" {
		return s.HasNode(f.Node)
	}
	return s.HasPlace(f.InApp(), f.Place)
}

// HasNode reports whether an object is reported on.
func (s *Scope) HasNode(n *graph.Node) bool {
	return !s.Config.Excludes(n.Origin.File) && s.BearsOn(n)
}

// HasPlace judges a gap or a fault. One in a file that an app shares with the
// named paths counts, since it may hide their objects.
func (s *Scope) HasPlace(app *graph.App, place object.Place) bool {
	if s.Config.Excludes(place.File) {
		return false
	}
	if s.Names(place.File) {
		return true
	}
	return app != nil && !Independent(app) && s.reach(app).touched
}

// Independent reports whether each of an app's files stands alone.
func Independent(app *graph.App) bool {
	return app.DiscoveredBy == graph.Loose || app.DiscoveredBy == graph.Snapshot
}

// BearsOn reports whether the named paths declare, patch, configure or deploy an object.
func (s *Scope) BearsOn(n *graph.Node) bool {
	if s.Names(n.Origin.File) || slices.ContainsFunc(n.Origin.Patches, func(p object.Place) bool { return s.Names(p.File) }) {
		return true
	}
	r := s.reach(n.App)
	return r.whole || n.Origin.Kustomization != "" && r.dirs[path.Dir(n.Origin.Kustomization)]
}

func (s *Scope) reach(app *graph.App) *reach {
	if r := s.reaches[app]; r != nil {
		return r
	}
	r := &reach{}
	s.reaches[app] = r // before the definition is followed, as an app may define itself
	if Independent(app) {
		return r
	}
	r.whole = s.Names(app.Place.File) || app.Definition != nil && s.BearsOn(app.Definition)
	named := collect.Filter(app.Files, s.Names)
	if r.touched = r.whole || len(named) > 0; r.whole || !r.touched {
		return r
	}
	manifests := collect.Set(app.Nodes, func(n *graph.Node) string { return n.Origin.File })
	// A file that declares no object can change all that its kustomization builds, or else the whole app.
	var tops []string
	for _, file := range named {
		if manifests[file] {
			continue
		}
		if dir, ok := s.kustomizationAbove(file); ok && !s.builder.Inspect(dir).Component {
			tops = append(tops, dir)
		} else {
			r.whole = true
		}
	}
	r.dirs = collect.Walk(tops, func(dir string) []string { return s.builder.Inspect(dir).Dirs })
	return r
}

// kustomizationAbove returns the nearest folder above a file that has a kustomization.
func (s *Scope) kustomizationAbove(file string) (string, bool) {
	for dir := range repo.Above(file) {
		if _, ok := kustomize.FileIn(s.fsys, dir); ok {
			return dir, true
		}
	}
	return "", false
}

// Count returns how much of the graph is in scope.
func (s *Scope) Count(g *graph.Graph) report.Summary {
	var summary report.Summary
	files := map[string]bool{}
	for _, app := range g.Apps {
		objects, read := summary.Objects, false
		for _, n := range app.Nodes {
			if s.HasNode(n) {
				summary.Objects++
				files[n.Origin.File] = true
			}
		}
		for _, file := range app.Files {
			if s.Names(file) && !s.Config.Excludes(file) {
				files[file], read = true, true
			}
		}
		if read || summary.Objects > objects || !Independent(app) && s.HasPlace(app, app.Place) {
			summary.Apps++
			if app.Undeployed == "" && app.Deployer.Traits().Inferred {
				summary.Inferred = []string{string(app.Deployer.Name())}
			}
		}
	}
	summary.Files = len(files)
	return summary
}
