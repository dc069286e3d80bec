package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrOldGit means that git cannot merge without a work tree.
var ErrOldGit = errors.New("merging without touching the work tree takes git 2.38 or later")

// Merge is a change merged into another commit, in a temporary folder. It must
// be closed, after any revision that was opened from it.
type Merge struct {
	// Conflicts are the files that git cannot merge, sorted.
	Conflicts []string
	// Altered maps each file that the merge edits or moves to its name in the change.
	Altered map[string]string

	// reader is the repository, with the merge's objects too.
	reader    *Repo
	dir, tree string
}

// Merge merges the work tree, or the index if staged is set, into the commit tip.
func (r *Repo) Merge(tip string, staged bool) (*Merge, error) {
	if err := r.canMerge(); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "prunelint-merge-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a folder that can be written", err)
	}
	env := append(slices.Clone(r.env), "GIT_OBJECT_DIRECTORY="+filepath.Join(dir, "objects"))
	m := &Merge{reader: &Repo{program: r.program, dir: r.dir, env: env}, dir: dir}
	if err := m.run(r, tip, staged); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

func (r *Repo) canMerge() error {
	out, err := r.run("version")
	var major, minor int
	if _, scanErr := fmt.Sscanf(out, "git version %d.%d", &major, &minor); scanErr == nil && major == 2 && minor < 38 {
		return fmt.Errorf("%w, and this is %d.%d", ErrOldGit, major, minor)
	}
	return err
}

func (m *Merge) run(r *Repo, tip string, staged bool) error {
	s, err := r.newScratch(m.dir)
	if err != nil {
		return err
	}
	if !staged {
		untracked, err := r.list("ls-files", "-z", "--full-name", "--others", "--exclude-standard")
		if err != nil {
			return err
		}
		isRepository := func(name string) bool { return strings.HasSuffix(name, "/") }
		if err := s.stage(slices.DeleteFunc(untracked, isRepository)); err != nil {
			return err
		}
	}
	change, err := s.commitIndex(r.heads())
	if err != nil {
		return err
	}

	// The reply is the tree, and then the files in conflict.
	reply, err := s.list("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", tip, change)
	if len(reply) == 0 || err != nil && exitCode(err) != 1 {
		return r.incomplete(err)
	}
	m.tree = reply[0]
	files := reply[1:]
	for _, file := range files {
		if file, below := strings.CutPrefix(file, r.prefix); below {
			m.Conflicts = append(m.Conflicts, file)
		}
	}
	if err != nil && len(files) == 0 {
		m.Conflicts = []string{"."} // as when a folder is split, and a file was added to it
	}
	slices.Sort(m.Conflicts)
	return m.findAltered(change)
}

func (m *Merge) findAltered(change string) error {
	records, err := m.reader.list("diff-tree", "-r", "-z", "--relative", "--name-status", "--find-renames", "--diff-filter=MR", change, m.tree)
	m.Altered = map[string]string{}
	for len(records) > 0 {
		last := 1
		if records[0] != "M" { // a rename has two names
			last = 2
		}
		m.Altered[records[last]], records = records[1], records[last+1:]
	}
	return m.reader.incomplete(err)
}

// Open opens the merged files, as Commit does a commit's.
func (m *Merge) Open(work fs.FS, maxSize int64) (*Revision, error) {
	return m.reader.Commit(m.tree, work, maxSize)
}

// Close removes the temporary folder.
func (m *Merge) Close() error { return os.RemoveAll(m.dir) }
