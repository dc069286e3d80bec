package repo

import (
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/git"
)

// Dir is a repository on disk.
type Dir struct {
	disk disk
	git  *git.Repo // nil without git
}

// Open opens the repository at root, which is absolute.
func Open(root string) (*Dir, error) {
	opened, err := os.OpenRoot(root)
	if err != nil {
		return nil, fmt.Errorf("cannot read the repository: %w", err)
	}
	d := &Dir{disk: disk{opened, newBeneath(opened)}}
	if findRoot(root, map[string]string{}, ".git") != "" { // or else git need not be asked
		d.git, _ = git.Open(root)
	}
	return d, nil
}

// Close releases the root.
func (d *Dir) Close() error {
	d.disk.quick.close()
	return d.disk.root.Close()
}

// Git returns the repository as git reads it, or why it does not.
func (d *Dir) Git() (*git.Repo, error) {
	if d.git != nil {
		return d.git, nil
	}
	return git.Open(d.disk.root.Name())
}

// FS reads the repository's files.
func (d *Dir) FS() fs.FS { return d.disk }

// Tree lists the files that git does not ignore. A path in named is listed
// even so, since the user asked for it.
func (d *Dir) Tree(named ...string) (Tree, error) {
	tree, err := d.list()
	if err != nil {
		return Tree{}, err
	}
	return tree.adding(named)
}

// Only lists the named files and folders alone.
func (d *Dir) Only(named ...string) (Tree, error) { return Tree{FS: d.disk}.adding(named) }

func (d *Dir) list() (Tree, error) {
	if d.git == nil {
		return FromFS(d.disk)
	}
	tree := Tree{FS: d.disk}
	var asking errgroup.Group
	asking.Go(func() (err error) { tree.Files, err = d.git.Files(); return err })
	asking.Go(func() (err error) { tree.Remotes, err = d.git.Remotes(); return err })
	err := asking.Wait()
	return tree, err
}

func (t Tree) adding(named []string) (Tree, error) {
	var added []string
	for _, name := range named {
		if len(t.Under(name)) > 0 {
			continue
		}
		if info, err := fs.Stat(t.FS, name); err != nil || !info.IsDir() {
			added = append(added, name)
			continue
		}
		below, err := walk(t.FS, name)
		if err != nil {
			return Tree{}, err
		}
		added = append(added, below...)
	}
	if len(added) > 0 {
		t.Files = collect.SortedSet(added, t.Files)
	}
	return t, nil
}
