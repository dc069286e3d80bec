package appset

import (
	"path"
	"regexp"
	"strings"

	"github.com/prunelint/prunelint/internal/load/wildcard"
	"github.com/prunelint/prunelint/internal/object"
)

var (
	anyParameter  = regexp.MustCompile(`\{\{.*?\}\}`)
	pathParameter = regexp.MustCompile(`\{\{\s*(path|\.path\.path)\s*\}\}`)
)

// Folders returns the folders that a path in set's template may mean under the
// generators that are not run. A path that starts with an unknown part means none.
func Folders(set *object.Object, template string, repo Repository) (folders []string) {
	for _, generator := range set.Get("spec", "generators").Items() {
		found, runs := gitFolders(generator, repo)
		if runs {
			continue
		}
		if !pathParameter.MatchString(template) {
			found = []string{""}
		}
		for _, dir := range found {
			pattern := path.Clean(withWildcards(pathParameter.ReplaceAllLiteralString(template, dir)))
			if pattern == "." || strings.HasPrefix(pattern, "*") {
				continue
			}
			matches := dirMatcher(pattern)
			for _, candidate := range wildcard.Candidates(repo.Dirs, pattern) {
				if matches(candidate) {
					folders = append(folders, candidate)
				}
			}
		}
	}
	return folders
}

// gitFolders returns the folders that the git generators at or below generator
// may give, and whether all of it can be run.
func gitFolders(generator object.Value, repo Repository) (folders []string, runs bool) {
	kind, body := kindOf(generator)
	runs = kind == "list" || kind == "git" || kind == "matrix"
	if kind == "git" {
		folders = choose(repo.Dirs, body.Get("directories"), func(pattern string) func(string) bool { return dirMatcher(withWildcards(pattern)) })
		for _, file := range choose(repo.Files, body.Get("files"), func(pattern string) func(string) bool { return wildcard.Matcher(withWildcards(pattern)) }) {
			folders = append(folders, path.Dir(file))
		}
	}
	for _, inner := range body.Get("generators").Items() {
		more, innerRuns := gitFolders(inner, repo)
		folders, runs = append(folders, more...), runs && innerRuns
	}
	return folders, runs
}

func withWildcards(text string) string { return anyParameter.ReplaceAllLiteralString(text, "*") }
