package git

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/prunelint/prunelint/internal/collect"
)

// Refs finds and opens the revisions that a clone has, as one side of a change
// sees them. It is safe for concurrent use.
type Refs struct {
	*clone
	// Base is the commit of the side that is deployed, and empty for the other.
	Base string
	// Tags returns, sorted, the tags that a range chooses from. The base has none of
	// those on the change's own commits.
	Tags func() []string
}

// clone is what the two sides share.
type clone struct {
	repo    *Repo
	work    fs.FS
	maxSize int64
	target  Target
	// branches maps a name to its commit: origin's, else another remote's, else the local one.
	branches map[string]string

	mu     sync.Mutex
	opened map[string]*Revision
}

// Refs returns the revisions before and after a change that is compared with
// the commit base. Closing either closes both.
func (r *Repo) Refs(base string, target Target, work fs.FS, maxSize int64) (before, after *Refs, err error) {
	c := &clone{repo: r, work: work, maxSize: maxSize, target: target, branches: map[string]string{}, opened: map[string]*Revision{}}
	all, err := r.refs("refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return nil, nil, err
	}
	names := slices.Sorted(maps.Keys(all))
	for _, prefix := range []string{"refs/remotes/origin/", "refs/remotes/", "refs/heads/"} {
		for _, name := range names {
			if branch, ok := branchOf(name); ok && strings.HasPrefix(name, prefix) {
				c.branches[branch] = cmp.Or(c.branches[branch], all[name])
			}
		}
	}
	var tags []string
	for _, name := range names {
		if tag, ok := strings.CutPrefix(name, "refs/tags/"); ok {
			tags = append(tags, tag)
		}
	}
	earlier := sync.OnceValue(func() []string {
		own, _ := r.refs("--merged=HEAD", "--no-merged="+base, "refs/tags") // the same refs have just been read
		return collect.Filter(tags, func(tag string) bool { return own["refs/tags/"+tag] == "" })
	})
	return &Refs{c, base, earlier}, &Refs{c, "", func() []string { return tags }}, nil
}

// refs maps the full names of refs to their commits.
func (r *Repo) refs(args ...string) (map[string]string, error) {
	out, err := r.run(append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(*objectname)"}, args...)...)
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		refs[fields[0]] = fields[len(fields)-1]
	}
	return refs, err
}

// branchOf returns the branch that a local or a remote-tracking ref stands for.
func branchOf(ref string) (string, bool) {
	if rest, ok := strings.CutPrefix(ref, "refs/remotes/"); ok {
		_, branch, ok := strings.Cut(rest, "/")
		return branch, ok && branch != "HEAD"
	}
	return strings.CutPrefix(ref, "refs/heads/")
}

// Branch returns the commit of a branch, or nothing if the clone lacks it.
func (c *clone) Branch(name string) string { return c.branches[name] }

// Tag returns the commit of a tag, or nothing if the clone lacks it.
func (c *clone) Tag(name string) string { return c.lookUp("refs/tags/" + name) }

var hashPattern = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)

// Commit returns the commit that a hash or a ref's full name stands for, or nothing.
func (c *clone) Commit(name string) string {
	if !hashPattern.MatchString(name) && !strings.HasPrefix(name, "refs/") {
		return ""
	}
	return c.lookUp(name)
}

func (c *clone) lookUp(name string) string {
	if strings.ContainsAny(name, "~^:{ \x00") { // no ref has these, and git would evaluate them
		return ""
	}
	return c.repo.commit(name)
}

// Open returns the files of a commit.
func (c *clone) Open(commit string) (*Revision, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.opened[commit] == nil {
		revision, err := c.repo.Commit(commit, c.work, c.maxSize)
		if err != nil {
			return nil, err
		}
		c.opened[commit] = revision
	}
	return c.opened[commit], nil
}

// ErrShallow means that the history which would answer is not in the clone.
var ErrShallow = errors.New("this clone is too shallow")

// Since returns the oldest commit, on the first-parent line of commit, from which
// on every version of a file is the same by the given test.
func (c *clone) Since(commit, file string, same func(content []byte) bool) (string, error) {
	out, err := c.repo.run("rev-list", "--first-parent", commit, "--", ":(literal)"+file)
	if err != nil {
		return "", err
	}
	for edit := range strings.FieldsSeq(out) {
		content, _ := c.repo.run("cat-file", "blob", edit+":./"+file) // a deleted file has none
		if !same([]byte(content)) {
			return commit, nil
		}
		commit = edit
	}
	if c.repo.commit(commit+"^") == "" && c.repo.shallow() {
		return "", ErrShallow
	}
	return commit, nil
}

// FirstUse returns the first commit from one to another at which a YAML file has a
// folder as its chart. It is the former if any YAML file mentions the folder by then.
func (c *clone) FirstUse(from, to, folder string) (string, error) {
	files := []string{"--", "*.yaml", "*.yml"}
	if _, err := c.repo.run(append([]string{"grep", "--quiet", "--fixed-strings", "-e", folder, from}, files...)...); exitCode(err) != 1 {
		return from, err
	}
	out, err := c.repo.run(append([]string{
		"log", "--first-parent", "--reverse", "--format=%H", "--no-patch", "--no-textconv", "--no-show-signature",
		`-Gchart"?: *["']?(\./)?` + regexp.QuoteMeta(folder), from + ".." + to,
	}, files...)...)
	first, _, _ := strings.Cut(out, "\n")
	return cmp.Or(first, from), err
}

// Close ends the processes that read the revisions.
func (c *clone) Close() (err error) {
	for _, revision := range c.opened {
		err = errors.Join(err, revision.Close())
	}
	return err
}
