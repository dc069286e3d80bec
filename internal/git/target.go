package git

import (
	"cmp"
	"slices"
)

// MainLines are the usual names of a default branch.
var MainLines = []string{"main", "master", "trunk"}

// Target is what is known of the branch that a change goes into. In doubt a
// branch counts, since a wrong "no" would hide a deletion.
type Target struct {
	// branches all count.
	branches []string
	// from is set if others may count too: those that leave this commit no earlier
	// than the default branch does or, if strictly is set, later.
	from     string
	strictly bool
	// main is the commit of the default branch, if the clone has one.
	main string
}

// Target works out where a change goes from its base, which is given by the user
// or else is DefaultBase's. The branch that is checked out always counts.
func (r *Repo) Target(base string, given bool) (t Target) {
	current, onBranch := r.branch("HEAD")
	if onBranch {
		t.branches = append(t.branches, current)
	}
	pullRequest := branchIn(targetVariables...)
	mains := MainLines
	if branch, ok := r.branch("refs/remotes/origin/HEAD"); ok {
		mains = append([]string{branch}, mains...)
	}
	named, isBranch := r.branch(base)
	// A branch's upstream, like HEAD, only says where its new commits start.
	switch {
	case isBranch && named != current:
		if t.branches = append(t.branches, named); !given && pullRequest == "" {
			t.from, t.strictly, t.main = "HEAD", true, r.commit(base)
		}
	case pullRequest != "":
		t.branches = append(t.branches, pullRequest)
	case !onBranch || !slices.Contains(mains, current):
		t.branches = append(t.branches, mains...)
		t.from = r.commit(base)
		for _, branch := range slices.Backward(mains) {
			t.main = cmp.Or(r.first("refs/remotes/origin/"+branch, "refs/heads/"+branch), t.main)
		}
	}
	return t
}

// branch returns the branch that a name stands for, if it is one's.
func (r *Repo) branch(name string) (string, bool) {
	if r.commit(name) == "" {
		return "", false
	}
	return branchOf(r.query("rev-parse", "--symbolic-full-name", name)) // it prints nothing for what is no ref
}

// Reaches reports whether the change may go into a branch, which the clone need not have.
func (c *clone) Reaches(branch string) bool {
	t, tip := c.target, c.branches[branch]
	switch {
	case slices.Contains(t.branches, branch), tip == "" && slices.Contains(MainLines, branch):
		return true
	case t.from == "":
		return false
	case tip == "" || t.main == "":
		return !t.strictly
	}
	// The last commits that the change shares with each.
	own, main := c.repo.query("merge-base", t.from, tip), c.repo.query("merge-base", t.from, t.main)
	if own == "" || main == "" || own == main {
		return !t.strictly
	}
	return c.repo.query("merge-base", own, main) != own
}
