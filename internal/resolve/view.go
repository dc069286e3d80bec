package resolve

import (
	"encoding/hex"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/repo"
)

// Part is a file or folder of a tree or, with Err, one whose content is unknown.
type Part struct {
	Tree *Tree
	Name string
	Err  error
}

// Filter returns the tree of the entries that keep accepts, and of the folders above
// those. A symbolic link that it rejects may still be listed.
func (t *Tree) Filter(keep func(name string, mode fs.FileMode) bool) *Tree {
	kept := repo.Tree{Files: collect.Filter(t.Files, func(name string) bool { return keep(name, 0) })}
	var known memo.Map[string, bool]
	var shown func(name string) bool
	shown = func(name string) bool {
		return name == "." || !fs.ValidPath(name) || known.Get(name, func() bool {
			info, err := t.Snapshot.Lstat(name)
			return shown(path.Dir(name)) && (err != nil || keep(name, info.Mode()) || info.IsDir() && len(kept.Under(name)) > 0)
		})
	}
	return t.viewed(kept.Files, view{
		find: func(name string) Part {
			if !shown(name) {
				return Part{Err: fs.ErrNotExist}
			}
			return Part{Tree: t, Name: name}
		},
		amend: func(dir string, entries []fs.DirEntry) []fs.DirEntry {
			return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !shown(path.Join(dir, e.Name())) })
		},
	})
}

// Compose returns the tree that has each part at its key, and nothing else. A part
// covers what one further up has in its place. The ID is t's.
func (t *Tree) Compose(parts map[string]Part) *Tree {
	var files []string
	made := map[string]map[string]bool{} // the folders that lead to parts, with those entries
	for at, part := range parts {
		for name := at; name != "."; name = path.Dir(name) {
			if made[path.Dir(name)] == nil {
				made[path.Dir(name)] = map[string]bool{}
			}
			made[path.Dir(name)][path.Base(name)] = true
		}
		if part.Err != nil {
			files = append(files, at)
			continue
		}
		for _, file := range part.Tree.Under(part.Name) {
			name := rebase(file, part.Name, at)
			if owner, _ := repo.Nearest(parts, name+"/"); owner == at {
				files = append(files, name)
			}
		}
	}
	slices.Sort(files)
	source := func(name string) Part {
		at, ok := repo.Nearest(parts, name+"/")
		if !ok {
			return Part{Err: fs.ErrNotExist}
		}
		part := parts[at]
		part.Name = rebase(name, at, part.Name)
		return part
	}
	empty := newTree(repo.Tree{FS: fstest.MapFS{}})
	var v view
	v.find = func(name string) Part {
		part := source(name)
		if (made[name] != nil || name == ".") && (part.Err != nil || !part.Tree.Exists(part.Name)) {
			return Part{Tree: empty, Name: "."}
		}
		return part
	}
	v.amend = func(dir string, entries []fs.DirEntry) []fs.DirEntry {
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return made[dir][e.Name()] })
		for name := range made[dir] {
			entries = append(entries, viewEntry{v, path.Join(dir, name)})
		}
		slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
		return entries
	}
	composed := t.viewed(files, v)
	composed.origin = func(name string) (object.TreeID, string) {
		part := source(name)
		if below := composed.Under(name); part.Err != nil && len(below) > 0 && name != "." {
			part = source(below[0])
		}
		if part.Err != nil {
			return t.ID, name
		}
		return part.Tree.originOf(part.Name)
	}
	return composed
}

// Rewritten returns the tree with other content in one file.
func (t *Tree) Rewritten(name string, data []byte) *Tree {
	return t.viewed([]string{name}, repo.Single(name, data).FS)
}

// rebase returns the name that a file has when the folder from becomes the folder to.
func rebase(file, from, to string) string {
	if file == from {
		return to
	}
	return path.Join(to, repo.Relative(file, from))
}

// viewed returns a tree with t's identity and other files.
func (t *Tree) viewed(files []string, fsys fs.FS) *Tree {
	derived, fresh := *t, newTree(repo.Tree{FS: fsys, Files: files, Remotes: t.Remotes, Refs: t.Refs})
	derived.Tree, derived.Snapshot, derived.Dirs = fresh.Tree, fresh.Snapshot, fresh.Dirs
	return &derived
}

// view is a file system that passes each call on to the tree that has the file.
type view struct {
	find  func(name string) Part
	amend func(dir string, entries []fs.DirEntry) []fs.DirEntry
}

func forward[T any](v view, name string, call func(fs.FS, string) (T, error)) (result T, err error) {
	part := v.find(name)
	if part.Err != nil {
		return result, &fs.PathError{Op: "read", Path: name, Err: part.Err}
	}
	return call(part.Tree.FS, part.Name)
}

func (v view) Open(name string) (fs.File, error)      { return forward(v, name, fs.FS.Open) }
func (v view) ReadFile(name string) ([]byte, error)   { return forward(v, name, fs.ReadFile) }
func (v view) Stat(name string) (fs.FileInfo, error)  { return forward(v, name, fs.Stat) }
func (v view) Lstat(name string) (fs.FileInfo, error) { return forward(v, name, fs.Lstat) }
func (v view) ReadLink(name string) (string, error)   { return forward(v, name, fs.ReadLink) }

func (v view) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := forward(v, name, fs.ReadDir)
	if err != nil {
		return nil, err
	}
	return v.amend(name, entries), nil
}

// BlobID spares reading a file whose digest its own tree has.
func (v view) BlobID(name string) (id string, ok bool) {
	part := v.find(name)
	if part.Err != nil {
		return "", false
	}
	raw, ok := strings.CutPrefix(part.Tree.Snapshot.Digest(part.Name), "=")
	return hex.EncodeToString([]byte(raw)), ok
}

// viewEntry is an entry that Compose adds to a folder.
type viewEntry struct {
	view
	name string
}

func (e viewEntry) Name() string               { return path.Base(e.name) }
func (e viewEntry) IsDir() bool                { return e.Type().IsDir() }
func (e viewEntry) Info() (fs.FileInfo, error) { return e.Lstat(e.name) }

// Type calls an unknown part a link, since a listing does not answer for those.
func (e viewEntry) Type() fs.FileMode {
	info, err := e.Info()
	if err != nil {
		return fs.ModeSymlink
	}
	return info.Mode().Type()
}
