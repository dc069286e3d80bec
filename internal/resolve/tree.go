package resolve

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/reads"
	"github.com/prunelint/prunelint/internal/repo"
)

// Tree is a set of files that apps are rendered from: the work tree, or what a
// reference leads to.
type Tree struct {
	repo.Tree
	// Snapshot is FS.
	Snapshot *reads.Snapshot
	// ID is empty if the files are the work tree's, under whatever names.
	ID object.TreeID
	// Commit is set for another revision of this repository.
	Commit string
	// Dirs lists every folder that holds a listed file, sorted.
	Dirs func() []string
	// origin gives a file's tree and its name there. It is nil where those are ID and its own.
	origin func(name string) (object.TreeID, string)
}

func newTree(files repo.Tree) *Tree {
	t := &Tree{Tree: files, Snapshot: reads.NewSnapshot(files.FS)}
	t.FS = t.Snapshot
	t.Dirs = sync.OnceValue(func() []string {
		dirs := map[string]bool{".": true}
		for _, file := range t.Files {
			for dir := path.Dir(file); !dirs[dir]; dir = path.Dir(dir) {
				dirs[dir] = true
			}
		}
		return slices.Sorted(maps.Keys(dirs))
	})
	return t
}

// sub returns the tree whose root is one of t's folders.
func (t *Tree) sub(dir string) *Tree {
	if dir == "." {
		return t
	}
	var files repo.Tree
	files.FS, _ = fs.Sub(t.FS, dir) // dir is a valid path
	files.Files = collect.Map(t.Under(dir), func(file string) string { return repo.Relative(file, dir) })
	sub := newTree(files)
	sub.ID, sub.Commit = t.ID, t.Commit
	sub.origin = func(name string) (object.TreeID, string) { return t.originOf(path.Join(dir, name)) }
	return sub
}

// IsWorkTree reports whether the tree's files go by their own names in reports.
func (t *Tree) IsWorkTree() bool { return t.ID == "" && t.origin == nil }

func (t *Tree) originOf(name string) (object.TreeID, string) {
	if t.origin == nil || name == "" {
		return t.ID, name
	}
	return t.origin(name)
}

// Original returns the name that a file has in the tree that ID names.
func (t *Tree) Original(name string) string {
	_, original := t.originOf(name)
	return original
}

// Root returns the folder that a tree is, in the tree that ID names.
func (t *Tree) Root() string { return t.Original(".") }

// Place returns where a person finds a place in the tree. An absolute name
// counts from the root of the work tree, whichever tree gave it.
func (t *Tree) Place(p object.Place) object.Place {
	if name, absolute := strings.CutPrefix(p.File, "/"); absolute {
		p.File = name
	} else if p.Tree == "" {
		p.Tree, p.File = t.originOf(p.File)
	}
	return p
}

// Exists reports whether a file or folder can be read.
func (t *Tree) Exists(name string) bool {
	return repo.Exists(t.FS, name)
}

// Has reports whether something other than the root has the name, even if it cannot be read.
func (t *Tree) Has(name string) bool {
	_, err := fs.Stat(t.FS, name)
	return name != "." && fs.ValidPath(name) && !errors.Is(err, fs.ErrNotExist)
}

// InEmptySubmodule reports whether name is at or below an empty folder that is
// listed as a file, which is how Git lists a submodule.
func (t *Tree) InEmptySubmodule(name string) bool {
	for dir := range repo.Above(name + "/") {
		if _, listed := slices.BinarySearch(t.Files, dir); listed {
			entries, err := fs.ReadDir(t.FS, dir)
			return err == nil && len(entries) == 0
		}
	}
	return false
}
