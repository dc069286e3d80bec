package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/repo"
)

// bundle is everything that a worker may need of the repository, which it
// never opens itself.
type bundle struct {
	// Charts has the files of each chart folder, by path from that folder. An
	// archive is one file without a name.
	Charts map[string][]chartEntry
	// Substitutes names the chart that stands in for a dependency if that is
	// not vendored: its file:// folder, an archive in Release.Archives, or what a Finder gives.
	Substitutes map[dependencyOf]string
	// Unstored has the reason for a gap, for each dependency that is yet to be fetched.
	Unstored map[dependencyOf]string
}

type chartEntry struct {
	Name string
	Data []byte
}

// dependencyOf is an item in a chart folder's list of dependencies.
type dependencyOf struct {
	Chart string
	Index int
}

// gatherer reads a bundle within the limits.
type gatherer struct {
	fsys    fs.FS
	release Release
	find    Finder
	limits  limits

	bundle  bundle
	batch   object.Batch
	bytes   size
	entries int
	// open are the chart folders that are being gathered.
	open      []string
	described memo.Fallible[string, Info]
}

// gather reads the release's chart. The batch has its files and what could not
// be read; with a fault in it, the bundle is not fit to render.
func (g *gatherer) gather() (bundle, object.Batch) {
	rel := g.release
	g.bundle = bundle{map[string][]chartEntry{}, map[dependencyOf]string{}, map[dependencyOf]string{}}
	if _, err := fs.Stat(g.fsys, rel.Chart); err != nil {
		g.fail(renderFault(rel.asker(),
			fmt.Sprintf("The chart %s cannot be read: %v.", rel.Chart, repo.Cause(err)), "Name a chart folder or archive inside the repository."))
	} else {
		g.chart(rel.Chart)
	}
	g.batch.Files = collect.SortedSet(g.batch.Files)
	return g.bundle, g.batch
}

// subchartFile matches the Chart.yaml of a chart, or of one that it vendors at any depth.
var subchartFile = regexp.MustCompile(`^(charts/[^/]+/)*Chart\.yaml$`)

// chart gathers a folder or archive, and reports whether it is there.
func (g *gatherer) chart(root string) bool {
	if _, done := g.bundle.Charts[root]; done {
		return true
	}
	stat, err := fs.Stat(g.fsys, root)
	if err != nil {
		return false
	}
	g.bundle.Charts[root] = nil
	if !stat.IsDir() {
		g.file(root, "", stat)
		return true
	}
	g.folder(root, "", g.ignoreRules(root), []fs.FileInfo{stat})
	g.open = append(g.open, root)
	defer func() { g.open = g.open[:len(g.open)-1] }()
	for _, entry := range g.bundle.Charts[root] {
		if subchartFile.MatchString(entry.Name) {
			g.substitutes(path.Join(root, path.Dir(entry.Name)))
		}
	}
	return true
}

func (g *gatherer) ignoreRules(root string) *ignore.Rules {
	file := path.Join(root, ignore.HelmIgnore)
	data, _ := fs.ReadFile(g.fsys, file) // the walk reports it if it is there and unreadable
	rules, err := ignore.Parse(bytes.NewReader(data))
	if err != nil {
		g.fail(renderFault(object.Place{File: file}, fmt.Sprintf("Helm cannot read %s: %v.", file, err), "Correct or remove the pattern."))
	}
	rules.AddDefaults()
	return rules
}

// folder follows links, as Helm does, but never back into one of the folders
// that led here.
func (g *gatherer) folder(root, dir string, rules *ignore.Rules, above []fs.FileInfo) {
	entries, err := fs.ReadDir(g.fsys, path.Join(root, dir))
	if err != nil {
		g.unreadable(path.Join(root, dir), err)
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		file := path.Join(root, name)
		if g.entries++; g.entries > g.limits.Entries {
			g.fail(cutShort(object.Place{File: path.Join(root, chartFile)}, fmt.Sprintf("The chart %s is over the limit of %d files.", root, g.limits.Entries), slimRemedy))
		}
		if len(g.batch.Faults) > 0 {
			return
		} else if isAmong(g.release.Omitted, file) {
			continue
		}
		stat, err := fs.Stat(g.fsys, file)
		if err != nil {
			if link, _ := entry.Info(); link == nil || !rules.Ignore(name, link) {
				g.unreadable(file, err)
			}
			continue
		}
		switch {
		case entry.Name() == ".git" || rules.Ignore(name, stat):
		case !stat.IsDir():
			g.file(root, name, stat)
		case slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, stat) }):
			g.unreadable(file, errors.New("it links to a folder that holds it"))
		default:
			g.folder(root, name, rules, append(above, stat))
		}
	}
}

func (g *gatherer) file(root, name string, stat fs.FileInfo) {
	file := path.Join(root, name)
	if !stat.Mode().IsRegular() {
		g.unreadable(file, errors.New("it is not a regular file"))
		return
	}
	if g.bytes += size(stat.Size()); g.bytes > g.limits.Chart {
		g.fail(cutShort(object.Place{File: file}, fmt.Sprintf("%s takes the chart over the limit of %s.", file, g.limits.Chart), slimRemedy))
		return
	}
	data, err := fs.ReadFile(g.fsys, file)
	if err != nil {
		g.unreadable(file, err)
		return
	}
	g.bundle.Charts[root] = append(g.bundle.Charts[root], chartEntry{name, data})
	g.batch.Files = append(g.batch.Files, file)
}

const slimRemedy = "List what the chart does not need in its .helmignore."

func (g *gatherer) fail(fault object.Fault) {
	if len(g.batch.Faults) == 0 {
		g.batch.Faults = append(g.batch.Faults, fault)
	}
}

func (g *gatherer) unreadable(file string, err error) {
	g.batch.Gaps = append(g.batch.Gaps, object.Gap{
		Reason: fmt.Sprintf("The chart is rendered without %s, which cannot be read: %v.", file, repo.Cause(err)),
		Place:  object.Place{File: file},
	})
}
