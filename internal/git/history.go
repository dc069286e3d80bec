package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNoCommit means that HEAD is a branch with nothing on it yet.
var ErrNoCommit = errors.New("this branch has no commit to compare with; make one with: git commit")

// targetVariables name, in CI, the branch that a change is to be merged into.
var targetVariables = []string{
	"GITHUB_BASE_REF",                     // GitHub, Gitea and Forgejo Actions
	"CI_MERGE_REQUEST_TARGET_BRANCH_NAME", // GitLab
	"BITBUCKET_PR_DESTINATION_BRANCH",
	"SYSTEM_PULLREQUEST_TARGETBRANCH", // Azure Pipelines
	"CHANGE_TARGET",                   // Jenkins
}

// branchIn returns the first branch that the variables name, or nothing.
func branchIn(variables ...string) (branch string) {
	for _, name := range variables {
		branch = cmp.Or(branch, strings.TrimPrefix(os.Getenv(name), "refs/heads/"))
	}
	return branch
}

// DefaultBase returns the branch that a change is compared with unless another
// is named: a pull request's target in CI, or else the default branch.
func (r *Repo) DefaultBase() (string, error) {
	if r.commit("HEAD") == "" {
		return "", ErrNoCommit
	}
	// GitLab names the default branch, also outside a merge request.
	if branch := cmp.Or(branchIn(targetVariables...), branchIn("CI_DEFAULT_BRANCH")); branch != "" {
		return cmp.Or(r.first("origin/"+branch, branch), "origin/"+branch), nil // MergeBase says how to fetch it
	}
	originHead := r.query("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
	if found := r.first(originHead, "origin/main", "origin/master", "main", "master"); found != "" {
		return found, nil
	}
	return "", fmt.Errorf("this clone has no default branch; name the base, as in: prunelint diff HEAD~1\nor fetch it with: %s",
		r.fetchCommand("origin/main"))
}

// Tip returns the commit that base stands for.
func (r *Repo) Tip(base string) (string, error) {
	commit := r.commit(base)
	if commit == "" {
		return "", r.missing(base)
	}
	return commit, nil
}

// MergeBase returns the commit at which HEAD left base. During a merge, HEAD
// counts as merged already.
func (r *Repo) MergeBase(base string) (string, error) {
	heads := r.heads()
	if len(heads) == 0 {
		return "", ErrNoCommit
	}
	commit, err := r.Tip(base)
	if err != nil {
		return "", err
	}
	out, err := r.run(append([]string{"merge-base", commit}, heads...)...)
	switch {
	case exitCode(err) != 1:
		return strings.TrimSpace(out), err
	case r.shallow():
		return "", fmt.Errorf("this clone is too shallow to show where HEAD left %q; deepen it with: git fetch --unshallow%s", base, actionsHint())
	default:
		return "", fmt.Errorf("%q and HEAD have no commit in common; name another base, as in: prunelint diff HEAD~1", base)
	}
}

// Trailers returns the values of the lines "key: value" in the messages of the
// commits after base. Such a line counts anywhere in a message, since a squash
// leaves trailers in the middle of one.
func (r *Repo) Trailers(base, key string) ([]string, error) {
	commit, err := r.Tip(base)
	if err != nil {
		return nil, err
	}
	out, err := r.run(slices.Concat([]string{"rev-list", "--format=%B", "^" + commit}, r.heads(), []string{"--"})...)
	var values []string
	for line := range strings.Lines(out) {
		if name, value, found := strings.Cut(line, ":"); found && strings.EqualFold(name, key) {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values, err
}

// Nearest returns the nearest folder, from this one up, in which a commit has a
// file of that name.
func (r *Repo) Nearest(commit, name string) (dir string, ok bool) {
	dir = r.dir
	for prefix := path.Clean(r.prefix); ; prefix, dir = path.Dir(prefix), filepath.Dir(dir) {
		ok = r.query("rev-parse", "--quiet", "--verify", commit+":"+path.Join(prefix, name)) != ""
		if ok || prefix == "." {
			return dir, ok
		}
	}
}

// query returns the one line that a command prints, or nothing if it fails. It runs each command once.
func (r *Repo) query(args ...string) string {
	return r.answers.Get(strings.Join(args, "\x00"), func() string {
		if out, err := r.run(args...); err == nil {
			return strings.TrimSpace(out)
		}
		return ""
	})
}

// commit returns the hash of the commit that name stands for, or nothing.
func (r *Repo) commit(name string) string {
	if name == "" || name[0] == '-' || name[0] == '^' {
		return ""
	}
	return r.query("rev-parse", "--quiet", "--verify", name+"^{commit}")
}

// first returns the first of names that stands for a commit, or nothing.
func (r *Repo) first(names ...string) string {
	for _, name := range names {
		if r.commit(name) != "" {
			return name
		}
	}
	return ""
}

// heads returns the parents that the next commit will have.
func (r *Repo) heads() []string {
	return slices.DeleteFunc([]string{r.commit("HEAD"), r.commit("MERGE_HEAD")}, func(commit string) bool { return commit == "" })
}

func (r *Repo) shallow() bool { return r.query("rev-parse", "--is-shallow-repository") == "true" }

// missing explains a base that stands for no commit.
func (r *Repo) missing(base string) error {
	if base == "" || base[0] == '-' || strings.Contains(base, "..") {
		return fmt.Errorf("the base %q is not a revision; name one branch, tag or commit", base)
	}
	if remote := "origin/" + base; r.commit(remote) != "" {
		return fmt.Errorf("the base %q is not in this clone, but %q is; run: prunelint diff %s", base, remote, remote)
	}
	relative := strings.ContainsAny(base, "~^@")
	switch {
	case relative && r.shallow():
		return fmt.Errorf("this clone is too shallow to hold %q; deepen it with: git fetch --unshallow%s", base, actionsHint())
	case relative:
		return fmt.Errorf("there is no commit %q; list the commits with: git log --oneline", base)
	}
	return fmt.Errorf("the base %q is not in this clone; fetch it with: %s", base, r.fetchCommand(base))
}

// fetchCommand returns the command after which base names a commit with its history.
func (r *Repo) fetchCommand(base string) string {
	command := "git fetch "
	if r.shallow() {
		command += "--unshallow "
	}
	switch branch, remote := strings.CutPrefix(base, "origin/"); {
	case remote:
		command += "origin " + branch + ":refs/remotes/" + base
	case len(base) >= 40 && strings.Trim(base, "0123456789abcdef") == "":
		command += "origin " + base
	default:
		command += "origin " + base + ":" + base
	}
	return command + actionsHint()
}

func actionsHint() string {
	if os.Getenv("GITHUB_ACTIONS") == "" {
		return ""
	}
	return "\nor give actions/checkout the input fetch-depth: 0"
}
