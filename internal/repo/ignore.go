package repo

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// IgnoreList holds patterns in the syntax of .gitignore. The zero value
// matches nothing.
type IgnoreList struct {
	byDir map[string][]ignorePattern
}

type ignorePattern struct {
	glob             string
	negated, dirOnly bool
}

// braces are plain characters to git.
var braces = strings.NewReplacer("{", `\{`, "}", `\}`)

// Add reads the text of an ignore file that lies in dir.
func (l *IgnoreList) Add(dir string, text []byte) {
	if l.byDir == nil {
		l.byDir = map[string][]ignorePattern{}
	}
	dir = path.Clean(dir)
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		if strings.HasSuffix(line, `\`) {
			line += " "
		}
		var p ignorePattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.dirOnly = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		if strings.HasSuffix(line, "/**") {
			line += "/*" // the content, not the folder itself
		}
		p.glob = braces.Replace(strings.TrimPrefix(line, "/"))
		l.byDir[dir] = append(l.byDir[dir], p)
	}
}

// Match reports whether a file, or a folder above it, is ignored.
func (l *IgnoreList) Match(file string) bool {
	for i, c := range file {
		if c == '/' && l.matchEntry(file[:i], true) {
			return true
		}
	}
	return l.matchEntry(file, false)
}

// matchEntry lets the last matching pattern of the nearest folder decide.
func (l *IgnoreList) matchEntry(name string, isDir bool) bool {
	for dir := name; len(l.byDir) > 0 && dir != "." && dir != "/"; {
		dir = path.Dir(dir)
		for _, p := range slices.Backward(l.byDir[dir]) {
			if ok, _ := doublestar.Match(p.glob, strings.TrimPrefix(name, dir+"/")); ok && (isDir || !p.dirOnly) {
				return !p.negated
			}
		}
	}
	return false
}
