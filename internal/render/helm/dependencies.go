package helm

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/upstream"
)

// Dependency is a chart that another one needs from a repository.
type Dependency struct {
	Name, Alias, Repository string
	// Range is what the chart declares. Version is what its lock says, or else Range.
	Range, Version string
}

// Found is what is at hand of a Dependency.
type Found struct {
	// Ref is zero if it cannot be fetched.
	Ref upstream.Ref
	// Archive is its stored copy. With none, WayOut is a clause that says how to
	// get one, and StandIn may be the folder of a chart that is like it.
	Archive         []byte
	WayOut, StandIn string
}

// Finder looks for the dependencies that a chart does not vendor.
type Finder func(Dependency) Found

// dependenciesIn returns those that a file lists. What is wrong with it is left for the render to report.
func dependenciesIn(fsys fs.FS, file string) (dependencies []Dependency, listed bool) {
	data, _ := fs.ReadFile(fsys, file)
	meta, _ := firstDocument(data)
	return collect.Map(meta.Get("dependencies").Slice(), func(d object.Value) Dependency {
		version := d.Get("version").Text()
		return Dependency{Name: d.Get("name").Text(), Alias: d.Get("alias").Str(), Repository: d.Get("repository").Str(), Range: version, Version: version}
	}), meta.Get("dependencies").Exists()
}

// declaredDependencies returns those of a chart folder.
func declaredDependencies(fsys fs.FS, dir string) []Dependency {
	dependencies, listed := dependenciesIn(fsys, path.Join(dir, requirementsFile))
	if !listed {
		dependencies, _ = dependenciesIn(fsys, path.Join(dir, chartFile))
	}
	return dependencies
}

// localFolder resolves a file:// repository that stays inside the file system.
func localFolder(chart, repository string) (dir string, ok bool) {
	relative, ok := strings.CutPrefix(repository, "file://")
	dir = path.Join(chart, relative)
	return dir, ok && !path.IsAbs(relative) && fs.ValidPath(dir)
}

// substitutes gathers what `helm dependency build` would add to the chart in dir.
func (g *gatherer) substitutes(dir string) {
	for i, d := range declaredDependencies(g.fsys, dir) {
		chart, ok := localFolder(dir, d.Repository)
		if ok {
			ok = repo.Exists(g.fsys, path.Join(chart, chartFile))
		} else {
			d = g.locked(dir, i, d)
			if chart, ok = FindArchive(g.fsys, g.release.Archives, d.Name, d.Version); !ok {
				chart, ok = FindArchive(g.fsys, g.release.Archives, d.Name, d.Range)
			}
		}
		switch of := (dependencyOf{dir, i}); {
		case ok && g.chart(chart):
			g.bundle.Substitutes[of] = chart
		case g.find != nil && !g.vendors(dir, d):
			g.remote(of, d)
		}
	}
}

// locked returns the i-th dependency of a chart with its Version. An entry of the
// lock that the chart has moved away from does not count.
func (g *gatherer) locked(dir string, i int, d Dependency) Dependency {
	isAlias := strings.HasPrefix(d.Repository, "@") || strings.HasPrefix(d.Repository, "alias:")
	for _, name := range []string{"Chart.lock", "requirements.lock"} {
		entries, _ := dependenciesIn(g.fsys, path.Join(dir, name))
		// Helm keeps the order, which alone tells two aliases apart.
		for _, entry := range slices.Concat(entries[min(i, len(entries)):], entries) {
			if entry.Name == d.Name && chartutil.IsCompatibleRange(cmp.Or(d.Range, "*"), entry.Version) &&
				(isAlias || strings.TrimRight(entry.Repository, "/") == strings.TrimRight(d.Repository, "/")) {
				d.Version, d.Repository = entry.Version, entry.Repository
				return d
			}
		}
	}
	return d
}

// vendors reports whether the charts/ folder of the chart in dir has a dependency.
func (g *gatherer) vendors(dir string, d Dependency) bool {
	entries, _ := fs.ReadDir(g.fsys, path.Join(dir, "charts")) // there may be no such folder
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), d.Name) {
			return false
		}
		chart := path.Join(dir, "charts", entry.Name())
		info, err := g.described.Get(chart, func() (Info, error) { return Describe(g.fsys, chart) })
		return err == nil && info.Name == d.Name && (d.Range == "" || chartutil.IsCompatibleRange(d.Range, info.Version))
	})
}

// remote gathers the stored copy of a dependency, or else a chart that stands in for it.
func (g *gatherer) remote(of dependencyOf, d Dependency) {
	found := g.find(d)
	if found.Ref.Kind == "" {
		return
	}
	list := requirementsFile
	if !repo.Exists(g.fsys, path.Join(of.Chart, list)) {
		list = chartFile
	}
	remote := object.Remote{Ref: found.Ref, Missing: found.Archive == nil, Place: object.Place{File: path.Join(of.Chart, list), At: object.At("dependencies").Index(of.Index)}}
	what := strings.TrimSpace(d.Name + " " + d.Version)
	switch {
	case !remote.Missing:
		archive := path.Join(of.Chart, "charts", cmp.Or(d.Alias, d.Name)+".tgz")
		g.bundle.Charts[archive], g.bundle.Substitutes[of] = []chartEntry{{Data: found.Archive}}, archive
	case found.StandIn != "" && !slices.Contains(g.open, found.StandIn) && g.chart(found.StandIn):
		remote.StandIn, g.bundle.Substitutes[of] = found.StandIn, found.StandIn
		g.bundle.Unstored[of] = fmt.Sprintf("The chart depends on %s, which is not stored, so the chart in %s stands in for it; %s.", what, found.StandIn, found.WayOut)
	default:
		g.bundle.Unstored[of] = fmt.Sprintf("The chart depends on %s, which is remote and not stored; %s.", what, found.WayOut)
	}
	g.batch.Remotes = append(g.batch.Remotes, remote)
}
