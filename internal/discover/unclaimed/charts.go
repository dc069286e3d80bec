package unclaimed

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/inventory"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/parallel"
	"github.com/prunelint/prunelint/internal/reads"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/valuesfile"
)

// charts returns those that can be installed on their own.
func charts(r *tool.Repository) []*tool.Candidate {
	dirs := slices.DeleteFunc(slices.Sorted(maps.Keys(r.Charts)), func(dir string) bool {
		parent, nested := repo.Nearest(r.Charts, dir)
		subchart := nested && (strings.HasPrefix(repo.Relative(dir, parent), "charts/") || r.IsTemplate(r.Charts[dir]))
		return subchart || r.Named[r.Charts[dir]] || r.Config.Excludes(r.Charts[dir])
	})
	infos := parallel.Map(dirs, r.Work.Describe)
	dependencies := map[string]bool{}
	for _, info := range infos {
		for _, dir := range info.LocalDependencies {
			dependencies[dir] = true
		}
	}
	all, candidates := environmentsOf(r, dirs), make([][]*tool.Candidate, len(dirs))
	parallel.Each(len(dirs), func(i int) {
		dir, environments := dirs[i], all[i]
		if infos[i].Library {
			return
		}
		if dependencies[dir] {
			environments = nil
		}
		ofApplications := len(environments) > 0 && holdsApplications(r, dir)
		// A chart with values for trials alone is deployed to production with its defaults.
		if !ofApplications && !slices.ContainsFunc(environments, func(e environment) bool { return !valuesfile.IsTrial(e.name) }) {
			candidates[i] = append(candidates[i], &tool.Candidate{AppSpec: chart(r, dir, nil, false), Key: r.Charts[dir], Dependency: dependencies[dir]})
		}
		for _, e := range environments {
			candidates[i] = append(candidates[i], chart(r, dir, e.files, ofApplications).InEnvironment(e.name, e.files[len(e.files)-1]))
		}
	})
	return slices.Concat(candidates...)
}

// chart returns the app of a chart with a guess at its values files.
func chart(r *tool.Repository, dir string, valuesFiles []string, ofApplications bool) *tool.AppSpec {
	app := tool.NewApp(graph.App{
		Name: cmp.Or(r.Work.Describe(dir).Name, path.Base(dir)), DiscoveredBy: graph.Chart, Deployer: deployer.ForChart(r.Config.Deployer),
		Source: dir, Place: object.Place{File: r.Charts[dir]},
	})
	if folder, ok := r.Presumed[dir]; ok {
		app.App.Deployer = folder.Deployer
	} else if ofApplications && r.Config.Deployer == "" {
		// The Application at the top of an app of apps is usually made by hand, with
		// switches that are unknown, so none is counted on to spare anything.
		app.App.Deployer = deployer.ArgoCD{Finalizer: true, Automated: true, Prune: true, SelfHeal: true, AllowEmpty: true}
	}
	var release helm.Release
	for _, name := range valuesFiles {
		file := tool.Path{Tree: r.Work, Name: name}
		app.AddValuesFile(&release, file, file.Place())
	}
	app.AddRelease(tool.Path{Tree: r.Work, Name: dir}, release)
	app.Guess()
	return app
}

var applicationKind = regexp.MustCompile(`\bkind"?:\s*["']?Application(Set)?\b`)

// applicationsIn is the recipe of whether a template writes Argo CD's Applications.
type applicationsIn string

func holdsApplications(r *tool.Repository, chart string) bool {
	return slices.ContainsFunc(r.Work.Under(path.Join(chart, "templates")), func(file string) bool {
		return r.Scans[file].Hints&inventory.DefinesApps != 0 && render.Cached(r.Work, applicationsIn(file), func(log *reads.Log) bool {
			text, _ := log.ReadFile(file) // the render reports the error
			return applicationKind.Match(text)
		})
	})
}
