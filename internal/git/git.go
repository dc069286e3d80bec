// Package git reads a repository through the git program. No command here
// writes to it, takes a lock in it, reaches a remote or runs a program that the
// repository's config names.
package git

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/parallel"
)

// The reasons for which Open finds nothing to read.
var (
	ErrNoGit        = errors.New("git is not installed, or not on PATH")
	ErrNoRepository = errors.New("not in a git work tree")
)

// Repo is a folder in a work tree. Every path is relative to that folder, and
// nothing above it is listed.
type Repo struct {
	program, dir, top, prefix string
	env                       []string
	// answers holds those of query.
	answers memo.Map[string, string]
}

// located are the variables by which a running git command tells its hooks
// where it is. They need not hold for another folder.
var located = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_IMPLICIT_WORK_TREE",
}

// Open finds the work tree that holds dir.
func Open(dir string) (*Repo, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, ErrNoGit
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(located, name)
	})
	// Older versions of git ignore GIT_NO_LAZY_FETCH, so no protocol is allowed either.
	env = append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "LC_ALL=C")
	r := &Repo{program: program, dir: dir, env: env}

	out, err := r.run("rev-parse", "--is-inside-work-tree", "--absolute-git-dir", "--show-toplevel", "--show-prefix")
	if err != nil && !strings.Contains(err.Error(), "not a git repository") {
		return nil, fmt.Errorf("%s is %w: %w", dir, ErrNoRepository, err)
	}
	lines := strings.Split(out, "\n")
	if err != nil || len(lines) < 4 || lines[0] != "true" {
		return nil, fmt.Errorf("%s is %w", dir, ErrNoRepository)
	}
	r.top, r.prefix = lines[2], lines[3]
	if index, ok := hookIndex(lines[1], lines[2]); ok {
		r.env = append(r.env, "GIT_INDEX_FILE="+index)
	}
	return r, nil
}

// hookIndex returns the index that git commit is about to record, if it belongs
// to this work tree. With -a or with paths, that is not the usual one.
func hookIndex(gitDir, top string) (string, bool) {
	index := os.Getenv("GIT_INDEX_FILE")
	if index == "" {
		return "", false
	}
	if !filepath.IsAbs(index) {
		index = filepath.Join(top, index)
	}
	holder, err := os.Stat(filepath.Dir(index))
	if err != nil {
		return "", false
	}
	own, err := os.Stat(gitDir)
	return index, err == nil && os.SameFile(holder, own)
}

// Top is the top of the work tree.
func (r *Repo) Top() string { return r.top }

// Files returns, sorted, the files and symbolic links on the disk that are
// tracked, or untracked and not ignored.
func (r *Repo) Files() ([]string, error) {
	files, err := r.list("ls-files", "-z", "--cached", "--others", "--exclude-standard")
	// git also lists deleted files, and the folder of a submodule or nested repository.
	parallel.Each(len(files), func(i int) {
		info, err := os.Lstat(filepath.Join(r.dir, files[i]))
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && info.IsDir() {
			files[i] = ""
		}
	})
	files = slices.DeleteFunc(files, func(file string) bool { return file == "" })
	return collect.SortedSet(files), err
}

// Remotes returns the remotes' URLs, sorted. A URL may hold a password.
func (r *Repo) Remotes() ([]string, error) {
	entries, err := r.list("config", "-z", "--get-regexp", `^remote\..*\.url$`)
	if exitCode(err) == 1 { // no key matches
		return nil, nil
	}
	var urls []string
	for _, entry := range entries {
		if _, url, _ := strings.Cut(entry, "\n"); url != "" {
			urls = append(urls, url)
		}
	}
	return collect.SortedSet(urls), err
}

func (r *Repo) command(args ...string) *exec.Cmd {
	inert := []string{"--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.Command(r.program, append(inert, args...)...)
	cmd.Dir, cmd.Env = r.dir, r.env
	return cmd
}

func (r *Repo) run(args ...string) (string, error) { return r.feed("", args...) }

// feed runs a command on input, and returns its output even if it fails.
func (r *Repo) feed(input string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := r.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return stdout.String(), nil
}

// list runs a command whose output is records that each end in a NUL.
func (r *Repo) list(args ...string) ([]string, error) {
	out, err := r.run(args...)
	if out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
}

// exitCode returns the status of a command that ran and failed, or else 0.
func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}
