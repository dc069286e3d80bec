package change

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/valuesfile"
)

// guessedRoot returns the chart, with guessed values, that an app is or lies below, or nil.
func guessedRoot(app *graph.App) *graph.App {
	for above := range lineage(app) {
		if above.Guessed() {
			return above
		}
	}
	return nil
}

// sameEnvironment reports whether two apps can be one, going by the values files that
// they come of. Of two that differ in name and content, neither replaces the other,
// and a chart's defaults were never known to be deployed.
func (f *files) sameEnvironment(old, now *graph.App) bool {
	switch {
	case old.Environment == now.Environment:
		return true
	case old.Environment == "":
		return guessedRoot(old) == nil
	case now.Environment == "":
		return guessedRoot(now) == nil
	}
	return old.Cluster == now.Cluster || f.before.read(old.Environment) == f.after.read(now.Environment)
}

// unpairEnvironments undoes the pairing of clusters that are alike only because one
// chart is rendered in both.
func (p *pairing) unpairEnvironments() {
	maps.DeleteFunc(p.clusters, func(name string, now *graph.Cluster) bool {
		return name != now.Name && !slices.ContainsFunc(p.before.Apps, func(old *graph.App) bool {
			return old.Cluster == name && slices.ContainsFunc(now.Apps, func(app *graph.App) bool { return p.files.sameEnvironment(old, app) })
		})
	})
}

// addsEnvironment reports whether the change brings the values file that an app comes of.
func (f *files) addsEnvironment(app *graph.App) bool {
	if app.Environment == "" {
		return false
	}
	_, err := f.readOld(app.Environment)
	return err != nil
}

// reguess handles a chart of the base that is now rendered with other values files
// only, and reports whether app is one. What differs may never have been deployed, so
// an object counts as deleted only if its template is.
func (c *comparison) reguess(app *graph.App) bool {
	others := collect.Filter(c.after.Apps, func(now *graph.App) bool { return app.Guessed() && now.Guessed() && now.Source == app.Source })
	if len(others) == 0 {
		return false
	}
	heirs := collect.Filter(others, func(now *graph.App) bool { return c.predecessor[now] == nil })
	rendered := map[object.ID]object.Value{}
	for _, heir := range heirs {
		for _, n := range heir.Nodes {
			rendered[n.ID] = n.Body
		}
	}
	var unseen []*graph.Node
	for _, n := range app.Nodes {
		body, stays := rendered[n.ID]
		switch v := c.before.Judge(n, deployer.Prune); {
		case stays && (body == n.Body || len(c.before.Children(n)) == 0):
		case !stays && len(heirs) > 0 && c.files.gone(n.Origin.File) && v.Deletes():
			c.triggers = append(c.triggers, &trigger{
				node: n, edit: n.String() + " leaves app " + app.Name, reason: v.Reason, pruned: v.Fate == deployer.Deleted, Likelihood: c.deployed(n),
			})
		default:
			unseen = append(unseen, n)
		}
	}
	if len(unseen) > 0 {
		values := cmp.Or(app.Environment, "its default values")
		c.gap(app, others[0].Place, "the chart %s is no longer rendered with %s, which was a guess, so what becomes of its objects is not checked", app.Source, values)
	}
	return true
}

// noteUnreadValues adds a gap for each values file that changes and that no app reads.
func (c *comparison) noteUnreadValues() {
	charts := map[string]bool{}
	for _, file := range c.files.after.Files {
		if path.Base(file) == "Chart.yaml" {
			charts[path.Dir(file)] = true
		}
	}
	var read map[string]bool
	for _, file := range c.files.after.Files {
		if name, ok := valuesName(file, charts); !ok || !c.files.changed(file) || valuesfile.Read(name, "").Purpose == valuesfile.None {
			continue
		}
		was, is := object.Map().Merge(c.files.before.read(file)), c.files.after.read(file)
		if was == is || is.Get("apiVersion").Exists() && is.Get("kind").Exists() {
			continue
		}
		if read == nil {
			read = map[string]bool{}
			c.files.before.addValuesFiles(read)
			c.files.after.addValuesFiles(read)
		}
		if !read[file] {
			c.gap(nil, object.Place{File: file, Line: c.files.edit(file).first},
				"the values file %s changes and no app reads it, so what that deletes is not checked; name it under `apps` in the config if it is deployed", file)
		}
	}
}

// valuesName returns the part of a path that tells the purpose of a file, if that may
// hold values. A chart's own defaults do not count.
func valuesName(file string, charts map[string]bool) (name string, ok bool) {
	if dir, inChart := repo.Nearest(charts, file); inChart {
		return repo.Relative(file, dir), repo.IsYAML(file) && file != path.Join(dir, "values.yaml")
	}
	return file, repo.IsYAML(file) && strings.Contains(file, "values")
}

// addValuesFiles adds the files from which some app may take values.
func (r side) addValuesFiles(read map[string]bool) {
	for _, app := range r.Graph.Apps {
		// Helm loads a chart's whole folder, but a kustomization may take values from it.
		kustomized := slices.ContainsFunc(app.Files, func(file string) bool { return slices.Contains(render.KustomizationNames, path.Base(file)) })
		for _, file := range app.Files {
			read[file] = read[file] || repo.IsYAML(file) && (kustomized || !inChartFolder(app, file))
		}
		for _, file := range slices.Concat(app.ValuesFiles, app.PinnedValuesFiles) {
			read[file] = true
		}
		if app.Partial {
			for _, chart := range r.charts(app, nil) {
				for _, l := range chart.layers {
					read[l.place.File] = true
				}
			}
		}
	}
}
