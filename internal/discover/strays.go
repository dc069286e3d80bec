package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/discover/inventory"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/repo"
)

// findRetired sets aside the loose files in the folder of a release that is commented out.
// A folder is a release's if it has the release's name, and a values file like those that
// the other releases keep in the folders beside it.
func (s *rootSearch) findRetired(left, guesses []*candidate) {
	folders, installed := map[string]inventory.Evidence{}, map[string]bool{}
	for _, c := range left {
		release, file := c.App.Release, c.App.Place.File
		if release == nil || c.App.DiscoveredBy != graph.Declared || c.isAside() {
			continue
		}
		installed[release.Name] = true
		for _, values := range c.App.ValuesFiles {
			if path.Base(path.Dir(values)) != release.Name {
				continue
			}
			for _, name := range s.repo.CommentedNames(file) {
				if dir := path.Join(values, "../..", name); len(s.repo.Work.Under(path.Join(dir, path.Base(values)))) > 0 {
					folders[dir] = inventory.Evidence{Path: dir, Reason: "release " + name + " is commented out of " + file}
				}
			}
		}
	}
	s.setAsideLoose(guesses, func(c *candidate) (e inventory.Evidence) {
		if dir, ok := repo.Nearest(folders, c.Key); ok && !installed[path.Base(dir)] {
			e = folders[dir]
		}
		return e
	})
}

// samplesFolders are the names of the folders at the top that by custom hold what people try by hand.
var samplesFolders = []string{"hack", "example", "examples", "sample", "samples"}

// findSamples sets aside the loose files in such a folder, if the repository's apps are defined
// elsewhere and none of them comes from it.
func (s *rootSearch) findSamples(_, guesses []*candidate) {
	top := path.Clean(s.repo.Config.Folder)
	folderOf := func(file string) string {
		name, _, nested := strings.Cut(repo.Relative(file, top), "/")
		if !nested || !slices.Contains(samplesFolders, strings.ToLower(name)) || !repo.Within(file, top) {
			return ""
		}
		return path.Join(top, name)
	}
	if !slices.ContainsFunc(guesses, func(c *candidate) bool { return folderOf(c.Key) != "" }) {
		return
	}
	used := map[string]bool{}
	for _, m := range s.deployedMembers() {
		for _, file := range append(slices.Clone(m.Inputs()), m.App.Place.File) {
			used[folderOf(file)] = true
		}
	}
	s.setAsideLoose(guesses, func(c *candidate) (e inventory.Evidence) {
		if dir := folderOf(c.Key); used[""] && !used[dir] {
			e = inventory.Evidence{Path: dir, Reason: "no app deploys anything in " + dir + ", and no script installs it"}
		}
		return e
	})
}

// setAsideLoose gives loose files their evidence, unless a script installs them or their folder.
func (s *rootSearch) setAsideLoose(guesses []*candidate, evidence func(*candidate) inventory.Evidence) {
	for _, c := range guesses {
		if !c.isLoose() || c.isAside() || c.mayBootstrap() {
			continue
		}
		if e := evidence(c); e.Reason != "" && !s.repo.Scripted(c.Key) && !s.repo.Scripted(path.Dir(c.Key)) {
			c.aside = e
		}
	}
}
