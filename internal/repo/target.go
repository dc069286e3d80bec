package repo

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Target is a repository, and the paths in it that the user named.
type Target struct {
	// Root is absolute, and Paths are slash paths from it.
	Root  string
	Paths []string
	// Folder is where the nearest marker is, if that is below Root.
	Folder string
	// Marked is set when a marker shows where the root is. Without one, Root is
	// only the folder that holds Paths, and the rest of it is none of our business.
	Marked bool
	// HasFolder is set when one of Paths is a folder.
	HasFolder bool
}

// Targets groups paths by repository: the nearest folder at or above each that
// holds a file or folder with one of the markers' names.
func Targets(paths []string, markers ...string) ([]Target, error) {
	roots := map[string]string{}
	var targets []Target
	for _, name := range paths {
		absolute, isDir, err := realPath(name)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w; name a file, a folder, or - for standard input", name, Cause(err))
		}
		dir := absolute
		if !isDir {
			dir = filepath.Dir(absolute)
		}
		root := findRoot(dir, roots, markers...)
		marked := root != ""
		i := slices.IndexFunc(targets, func(t Target) bool { return t.Marked == marked && (!marked || t.Root == root) })
		if i < 0 {
			i, targets = len(targets), append(targets, Target{Root: root, Marked: marked})
		}
		t := &targets[i]
		if !marked {
			t.Root = commonFolder(t.Root, dir)
		}
		t.Paths, t.HasFolder = append(t.Paths, absolute), t.HasFolder || isDir
	}
	for _, t := range targets {
		for i, absolute := range t.Paths {
			relative, err := filepath.Rel(t.Root, absolute)
			if err != nil {
				return nil, fmt.Errorf("%s is on another drive than %s; lint them one at a time", absolute, t.Root)
			}
			t.Paths[i] = filepath.ToSlash(relative)
		}
	}
	return targets, nil
}

// InWorkTree returns the target with the top of its git work tree as the root, since
// that is where a deployer's paths count from.
func (t Target) InWorkTree() Target {
	top := findRoot(t.Root, map[string]string{}, ".git")
	if !t.Marked || top == "" || top == t.Root {
		return t
	}
	folder, _ := filepath.Rel(top, t.Root) // it lies below
	t.Root, t.Folder, t.Paths = top, filepath.ToSlash(folder), slices.Clone(t.Paths)
	for i, name := range t.Paths {
		t.Paths[i] = path.Join(t.Folder, name)
	}
	return t
}

// realPath resolves the links in a folder's name, but leaves a file that is a
// link where it stands: following it could lead out of its repository.
func realPath(name string) (absolute string, isDir bool, err error) {
	if absolute, err = filepath.Abs(name); err != nil {
		return "", false, err
	}
	if _, err := os.Lstat(absolute); err != nil {
		return "", false, err
	}
	if info, err := os.Stat(absolute); err == nil && info.IsDir() {
		absolute, err = filepath.EvalSymlinks(absolute)
		return absolute, true, err
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(absolute))
	return filepath.Join(dir, filepath.Base(absolute)), false, err
}

// findRoot returns the nearest folder at or above dir that holds a marker, or "".
// known keeps the answers for one list of markers.
func findRoot(dir string, known map[string]string, markers ...string) string {
	root, seen := known[dir]
	if seen {
		return root
	}
	holds := func(marker string) bool {
		_, err := os.Lstat(filepath.Join(dir, marker))
		return err == nil
	}
	if slices.ContainsFunc(markers, holds) {
		root = dir
	} else if parent := filepath.Dir(dir); parent != dir {
		root = findRoot(parent, known, markers...)
	}
	known[dir] = root
	return root
}

func commonFolder(a, b string) string {
	if a == "" {
		return b
	}
	for a != filepath.Dir(a) {
		if relative, err := filepath.Rel(a, b); err == nil && filepath.IsLocal(relative) {
			break
		}
		a = filepath.Dir(a)
	}
	return a
}
