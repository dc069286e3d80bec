// Package unclaimed discovers what may be deployed although no tool's object says
// so: folders with a tool's evidence, overlays, charts and loose manifests.
package unclaimed

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/inventory"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/parallel"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/repo"
)

// Discoverer comes last, as it takes whatever is left.
var Discoverer = tool.Discoverer{Candidates: []func(*tool.Repository) []*tool.Candidate{evidenced, presumed, overlays, charts, Loose}}

// evidenced returns the folders with a file that names their deployer.
func evidenced(r *tool.Repository) (candidates []*tool.Candidate) {
	evidence := map[string]string{}
	for _, file := range r.Manifests {
		if r.Scans[file].Deployer != "" && (r.MayBeLoose(file) || !repo.MayBeManifest(file) && !r.Config.Excludes(file)) {
			evidence[path.Dir(file)] = file
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(evidence)) {
		file := evidence[dir]
		app := tool.NewApp(graph.App{Name: dir, Deployer: deployer.Default(r.Scans[file].Deployer), Cluster: dir, Source: dir, Place: object.Place{File: file}})
		app.AddFolder(tool.Path{Tree: r.Work, Name: dir}, func(file string) bool {
			owner, _ := repo.Nearest(evidence, file)
			return owner == dir && r.MayBeLoose(file)
		})
		candidates = append(candidates, &tool.Candidate{AppSpec: app, Key: cmp.Or(r.Kustomizations[dir], file)})
	}
	return candidates
}

// presumed returns the presumed folders that hold plain manifests. Those that
// define apps stay loose, so that their apps keep their cluster.
func presumed(r *tool.Repository) (candidates []*tool.Candidate) {
	for _, dir := range slices.Sorted(maps.Keys(r.Presumed)) {
		folder := r.Presumed[dir]
		if r.Kustomizations[dir] != "" || r.Charts[dir] != "" {
			continue
		}
		files := slices.DeleteFunc(slices.Clone(r.Work.Under(dir)), func(file string) bool {
			return !folder.Recurse && path.Dir(file) != dir || !r.MayBeLoose(file) || len(r.Work.Read(file).Objects) == 0
		})
		if len(files) > 0 && !slices.ContainsFunc(files, func(file string) bool { return r.Scans[file].Hints&inventory.DefinesApps != 0 }) {
			candidates = append(candidates, overlay(r, dir, files[0], render.Files(files)))
		}
	}
	return candidates
}

// overlays returns the kustomizations that nothing includes, and one of each ring
// of them that nothing outside the ring includes.
func overlays(r *tool.Repository) []*tool.Candidate {
	var tops []string
	reached := map[string]bool{}
	unreached := func(dir string) []string {
		return collect.Filter(r.Work.Inspect(dir).Dirs, func(included string) bool {
			return !reached[included] && (!r.IsAside(r.Kustomizations[dir]) || r.IsAside(r.Kustomizations[included]))
		})
	}
	dirs := slices.Sorted(maps.Keys(r.Kustomizations))
	for _, ring := range []bool{false, true} {
		for _, dir := range dirs {
			if reached[dir] || r.Named[dir] != ring || r.Config.Excludes(r.Kustomizations[dir]) {
				continue
			}
			maps.Copy(reached, collect.Walk([]string{dir}, unreached))
			// A Component is no app, and neither is what it includes.
			if !r.Work.Inspect(dir).Component {
				tops = append(tops, dir)
			}
		}
	}
	return parallel.Map(tops, func(dir string) *tool.Candidate {
		return overlay(r, dir, r.Kustomizations[dir], render.Kustomize{Dir: dir})
	})
}

// overlay returns a folder as an app in a cluster of its own.
func overlay(r *tool.Repository, dir, key string, step render.Step) *tool.Candidate {
	app := tool.NewApp(graph.App{Name: dir, DiscoveredBy: graph.Overlay, Cluster: dir, Source: dir, Place: object.Place{File: key}})
	app.Add(r.Work, step, object.Place{})
	by := r.DefaultDeployer(key)
	if i := slices.IndexFunc(app.Inputs(), func(file string) bool { return r.Scans[file].Deployer != "" }); i >= 0 {
		by = deployer.Default(r.Scans[app.Inputs()[i]].Deployer)
	}
	app.App.Deployer, app.App.Variables = by, by.Traits().MayFillVariables
	if folder, ok := r.Presumed[dir]; ok {
		app.App.Deployer = folder.Deployer
	}
	return &tool.Candidate{AppSpec: app, Key: key}
}
