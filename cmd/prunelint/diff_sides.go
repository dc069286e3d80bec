package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/engine"
	"github.com/prunelint/prunelint/internal/git"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/report"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// differ gathers the two sides of a diff from git.
type differ struct {
	*workspace
	c       *cli.Context
	git     *git.Repo
	opened  []io.Closer
	options change.Options
	// notices say how the comparison was made.
	notices []string
	// warnings are mistakes in commits, which cannot be mended without rewriting them.
	warnings []error
}

// side is one state of the repository.
type side struct {
	repo.Tree
	// submodules maps each submodule's path to its commit.
	submodules map[string]string
}

func (d *differ) diff() (*report.Report, error) {
	var err error
	if d.git, err = d.dir.Git(); err != nil {
		return nil, fmt.Errorf("diff compares git revisions, but %w", err)
	}
	if d.engine.Cache != nil {
		d.engine.Cache.Retain = true
	}
	own, err := d.current()
	if err != nil {
		return nil, err
	}
	name, err := d.baseName()
	if err != nil {
		return nil, err
	}
	fork, err := d.git.MergeBase(name)
	if errors.Is(err, git.ErrNoCommit) && d.c.Bool("staged") && !d.c.Args().Present() {
		empty := repo.Single(".gitignore", nil)
		empty.Remotes = own.Remotes
		return d.engine.Diff(d.c.Context, engine.Base{Name: "an empty repository", Tree: empty}, own.Tree, d.options)
	}
	if err != nil {
		return nil, err
	}
	tip, err := d.git.Tip(name)
	if err != nil {
		return nil, err
	}
	if err := d.readTrailers(tip); err != nil {
		return nil, err
	}
	if tip == fork || d.c.Bool("no-merge") {
		return d.compare(name, tip, own)
	}
	return d.compareMerge(name, tip, fork, own)
}

// compareMerge judges a change whose base has moved on from fork to tip.
func (d *differ) compareMerge(name, tip, fork string, own side) (*report.Report, error) {
	merge, err := d.git.Merge(tip, d.c.Bool("staged"))
	if errors.Is(err, git.ErrOldGit) {
		return nil, fmt.Errorf("%s has moved on, and %w; upgrade git, or first run: git merge %s\n"+
			"or leave out what it has gained with: prunelint diff %.12s", name, err, name, fork)
	}
	if err != nil {
		return nil, fmt.Errorf("%s has moved on, and cannot be merged: %w", name, err)
	}
	d.opened = append(d.opened, merge)
	if len(merge.Conflicts) > 0 {
		// Either way of settling a conflict would invent deletions.
		d.notice("%s has moved on and conflicts with this change, which is therefore compared with %.12s, where it left %[1]s.", name, fork)
		r, err := d.compare(name, fork, own)
		if err != nil {
			return nil, err
		}
		for _, file := range merge.Conflicts {
			r.Gaps = append(r.Gaps, report.Gap{
				Location: report.StartOf(file),
				Reason:   fmt.Sprintf("this conflicts with %s, so what the merge deletes is unknown; merge or rebase, and check again", name),
			})
		}
		return r, nil
	}

	merged, err := d.side(merge.Open(d.dir.FS(), yamlfile.MaxFileSize))
	if err != nil {
		return nil, err
	}
	if err := d.adoptConfig(name, merged); err != nil {
		return nil, err
	}
	d.notice("%s has moved on since this change left it, so the merge of the two is checked.", name)
	r, err := d.compare(name, tip, merged)
	if err == nil {
		engine.Relocate(r, merged.FS, own.FS, merge.Altered)
	}
	return r, err
}

// compare judges deploying now over a commit.
func (d *differ) compare(name, commit string, now side) (*report.Report, error) {
	was, err := d.side(d.git.Commit(commit, d.dir.FS(), yamlfile.MaxFileSize))
	if err != nil {
		return nil, err
	}
	target := d.git.Target(name, d.c.Args().Present())
	if was.Refs, now.Refs, err = d.git.Refs(commit, target, d.dir.FS(), yamlfile.MaxFileSize); err != nil {
		return nil, err
	}
	d.opened = append(d.opened, now.Refs)
	base := engine.Base{Name: name, Tree: was.Tree}
	if err := d.configure(&base); err != nil {
		return nil, err
	}
	d.options.Submodules = differing(was.submodules, now.submodules)
	r, err := d.engine.Diff(d.c.Context, base, now.Tree, d.options)
	if err == nil {
		r.Change.Notices = append(d.notices, r.Change.Notices...)
	}
	return r, err
}

// current returns the work tree, or the index.
func (d *differ) current() (side, error) {
	tree := d.input.Tree
	if d.c.Bool("staged") {
		return d.side(d.git.Index(tree.FS, yamlfile.MaxFileSize))
	}
	checkout, err := d.git.Checkout()
	for _, file := range checkout.Skipped {
		if len(tree.Under(file)) == 0 {
			return side{}, fmt.Errorf("this sparse checkout leaves out %s, which would look deleted; "+
				"use --staged, or check out every file with: git sparse-checkout disable", file)
		}
	}
	return side{tree, checkout.Submodules}, err
}

// side takes over a revision that has just been opened.
func (d *differ) side(revision *git.Revision, err error) (side, error) {
	if err != nil {
		return side{}, err
	}
	d.opened = append(d.opened, revision)
	tree := d.input.Tree
	tree.FS, tree.Files = revision, revision.Files()
	return side{tree, revision.Submodules()}, nil
}

func (d *differ) baseName() (string, error) {
	switch {
	case d.c.Args().Present():
		return d.c.Args().First(), nil
	case d.c.Bool("staged"):
		return "HEAD", nil
	}
	return d.git.DefaultBase()
}

// readTrailers accepts the deletions that the commits after base name.
func (d *differ) readTrailers(base string) error {
	if d.c.Bool("no-trailers") {
		return nil
	}
	trailers, err := d.git.Trailers(base, change.AllowTrailer)
	for _, trailer := range trailers {
		if err := d.allow("in a "+change.AllowTrailer+" trailer", trailer); err != nil {
			d.warnings = append(d.warnings, err)
		}
	}
	return err
}

func (d *differ) notice(format string, args ...any) {
	d.notices = append(d.notices, fmt.Sprintf(format, args...))
}

func (d *differ) close() (err error) {
	for _, opened := range slices.Backward(d.opened) {
		err = errors.Join(err, opened.Close())
	}
	return err
}

// differing returns, sorted, the keys whose values are not the same in both maps.
func differing(a, b map[string]string) []string {
	keys := collect.SortedSet(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b)))
	return slices.DeleteFunc(keys, func(key string) bool { return a[key] == b[key] })
}
