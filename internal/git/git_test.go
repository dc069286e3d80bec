package git_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/prunelint/prunelint/internal/fixture"
	"github.com/prunelint/prunelint/internal/git"
)

// clone is a work tree that a test builds with the real git.
type clone struct {
	*testing.T
	dir string
}

func newClone(t *testing.T, files ...string) clone {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "GIT") || strings.HasPrefix(name, "CI_") {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	for _, entry := range fixture.GitEnv() {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	c := clone{t, t.TempDir()}
	c.git("init", "-q", "-b", "main")
	if len(files) > 0 {
		c.commit("first", files...)
	}
	return c
}

func (c clone) git(args ...string) string {
	c.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir = c.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// write takes pairs of a name and its content.
func (c clone) write(files ...string) {
	c.Helper()
	for pair := range slices.Chunk(files, 2) {
		name := filepath.Join(c.dir, pair[0])
		check(c.T, os.MkdirAll(filepath.Dir(name), 0o755))
		check(c.T, os.WriteFile(name, []byte(pair[1]), 0o755))
	}
}

func (c clone) commit(message string, files ...string) {
	c.write(files...)
	c.git("add", "-A")
	c.git("commit", "-q", "--allow-empty", "-m", message)
}

func (c clone) copy(flags ...string) clone {
	d := clone{c.T, c.TempDir()}
	d.git(slices.Concat([]string{"clone", "-q"}, flags, []string{"file://" + filepath.ToSlash(c.dir), "."})...)
	return d
}

// k8s returns the folder of that name, below the top of the work tree.
func (c clone) k8s() clone { return clone{c.T, filepath.Join(c.dir, "k8s")} }

func (c clone) open() *git.Repo {
	c.Helper()
	r, err := git.Open(c.dir)
	check(c.T, err)
	return r
}

const maxSize = 1 << 20

func (c clone) revision(name string) *git.Revision {
	c.Helper()
	v, err := c.open().Commit(c.git("rev-parse", name), os.DirFS(c.dir), maxSize)
	check(c.T, err)
	c.Cleanup(func() { check(c.T, v.Close()) })
	return v
}

// mend runs the git command that an error ends with.
func (c clone) mend(err error) {
	c.Helper()
	if err == nil {
		c.Fatal("no error")
	}
	_, command, found := strings.Cut(err.Error(), "with: git ")
	if !found {
		c.Fatalf("no command in %q", err)
	}
	c.git(strings.Fields(command)...)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T any](t *testing.T, got T, err error, wanted T, equal func(T, T) bool) {
	t.Helper()
	if err != nil || !equal(got, wanted) {
		t.Errorf("got %v, %v; want %v", got, err, wanted)
	}
}

func wantList(t *testing.T, got []string, err error, wanted ...string) {
	t.Helper()
	want(t, got, err, wanted, slices.Equal)
}

func wantText(t *testing.T, got string, err error, wanted string) {
	t.Helper()
	want(t, got, err, wanted, func(a, b string) bool { return a == b })
}

func wantFile(t *testing.T, fsys fs.FS, name, content string) {
	t.Helper()
	data, err := fs.ReadFile(fsys, name)
	wantText(t, string(data), err, content)
}

func TestOpenSaysWhatIsMissing(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	if _, err := git.Open(dir); !errors.Is(err, git.ErrNoRepository) {
		t.Errorf("outside a repository: %v", err)
	}
	t.Setenv("PATH", dir)
	if _, err := git.Open(dir); !errors.Is(err, git.ErrNoGit) {
		t.Errorf("without git: %v", err)
	}
}

func TestAFolderSeesOnlyWhatIsBelowIt(t *testing.T) {
	c := newClone(t, "top.yaml", "", "k8s/é b.yaml", "old", "k8s/gone.yaml", "", ".gitignore", "*.tgz")
	check(t, os.Remove(filepath.Join(c.dir, "k8s/gone.yaml")))
	c.write("k8s/new.yaml", "", "k8s/chart.tgz", "")
	c.git("remote", "add", "origin", "https://git.example.com/a.git")
	r := c.k8s().open()

	files, err := r.Files()
	wantList(t, files, err, "new.yaml", "é b.yaml")
	remotes, err := r.Remotes()
	wantList(t, remotes, err, "https://git.example.com/a.git")
	wantList(t, c.k8s().revision("HEAD").Files(), nil, "gone.yaml", "é b.yaml")
}

func TestDefaultBase(t *testing.T) {
	origin := newClone(t, "a", "")
	base, err := origin.open().DefaultBase()
	wantText(t, base, err, "main")

	origin.git("checkout", "-qb", "trunk")
	c := origin.copy()
	base, err = c.open().DefaultBase()
	wantText(t, base, err, "origin/trunk")

	t.Setenv("SYSTEM_PULLREQUEST_TARGETBRANCH", "refs/heads/main")
	base, err = c.open().DefaultBase()
	wantText(t, base, err, "origin/main")
}

func TestAnErrorGivesTheCommandThatMendsIt(t *testing.T) {
	origin := newClone(t, "a", "1")
	fork := origin.git("rev-parse", "HEAD")
	origin.commit("on main", "b", "")
	origin.git("checkout", "-qb", "topic", fork)
	origin.commit("on topic", "a", "2")
	origin.git("config", "uploadpack.allowFilter", "true")

	for base, flags := range map[string][]string{
		"HEAD~1":        {"--depth=1"},
		"main":          {"--single-branch"},
		"origin/main":   {"--depth=1"},
		fork:            {"--depth=1"},
		"origin/main~0": {"--depth=1", "--no-single-branch"},
	} {
		c := origin.copy(flags...)
		_, err := c.open().MergeBase(base)
		c.mend(err)
		got, err := c.open().MergeBase(base)
		wantText(t, got, err, fork)
	}

	c := origin.copy("--filter=blob:none")
	_, err := c.open().Commit(fork, os.DirFS(c.dir), maxSize)
	c.mend(err)
	wantFile(t, c.revision(fork), "a", "1")
}

func TestABaseIsNeverAnOption(t *testing.T) {
	c := newClone(t)
	if _, err := c.open().MergeBase("HEAD"); !errors.Is(err, git.ErrNoCommit) {
		t.Errorf("before the first commit: %v", err)
	}
	c.commit("first")
	for _, base := range []string{"--all", "-h", "", "main..HEAD"} {
		if _, err := c.open().MergeBase(base); err == nil || !strings.Contains(err.Error(), "not a revision") {
			t.Errorf("%q: %v", base, err)
		}
	}
}

func TestTrailers(t *testing.T) {
	c := newClone(t)
	c.commit("old\n\nAllow: merged before")
	c.git("checkout", "-qb", "topic")
	c.commit("squashed\n\nallow: a\n\nAllow me to say: no\n\nAllow: b\nOther: c")
	got, err := c.open().Trailers("main", "Allow")
	wantList(t, got, err, "a", "b")

	c.git("checkout", "-q", "main")
	c.git("merge", "-q", "--no-ff", "--no-commit", "topic")
	got, err = c.open().Trailers("HEAD", "Allow")
	wantList(t, got, err, "a", "b")
}

func TestARevisionIsAFileSystem(t *testing.T) {
	c := newClone(t, "a/b/c.yaml", "old", "a.yaml", "", "gone/x", "x")
	c.write("a/b/c.yaml", "edited", "untracked", "")
	check(t, os.RemoveAll(filepath.Join(c.dir, "gone")))
	v := c.revision("HEAD")
	var walked []string
	err := fs.WalkDir(v, ".", func(name string, entry fs.DirEntry, err error) error {
		info, statErr := v.Stat(name)
		if err = errors.Join(err, statErr); err == nil && (info.Name() != entry.Name() || info.Mode().Type() != entry.Type()) {
			t.Errorf("%s is listed as %v, but is %v", name, entry, info)
		}
		walked = append(walked, name)
		return err
	})
	wantList(t, walked, err, ".", "a", "a/b", "a/b/c.yaml", "a.yaml", "gone", "gone/x")
	if _, err := v.ReadDir("a.yaml"); err == nil {
		t.Error("a file is listed as a folder")
	}
	opened, err := fs.ReadFile(struct{ fs.FS }{v}, "a/b/c.yaml") // through Open alone
	wantText(t, string(opened), err, "old")
	if _, err := v.Stat("untracked"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an untracked file: %v", err)
	}
	var readers sync.WaitGroup
	for range 20 {
		readers.Go(func() { wantFile(t, v, "a/b/c.yaml", "old"); wantFile(t, v, "gone/x", "x") })
	}
	readers.Wait()
}

func TestLinksAndSizesAreBounded(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	c := newClone(t, "secret", "", "k8s/base/a", "a", "k8s/app/keep", "", "k8s/big", strings.Repeat("x", maxSize+1)).k8s()
	for name, target := range map[string]string{"app/base": "../base", "up": "../secret", "loop": "loop", "root": filepath.Join(c.dir, "base/a")} {
		check(t, os.Symlink(target, filepath.Join(c.dir, name)))
	}
	c.commit("links")
	v := c.revision("HEAD")
	wantFile(t, v, "app/base/a", "a")
	target, err := v.ReadLink("app/base")
	wantText(t, target, err, "../base")
	for name, cause := range map[string]string{"up": "leads out", "root": "leads out", "loop": "too many", "big": "limit of 1 MiB"} {
		if _, err := v.ReadFile(name); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheWorkTreeLendsWhatGitDoesNotRecord(t *testing.T) {
	c := newClone(t, ".gitignore", "*.tgz", "chart/Chart.yaml", "", "text", "a\nb\n")
	c.git("update-index", "--add", "--cacheinfo", "160000,"+c.git("rev-parse", "HEAD")+",vendor/sub")
	c.git("commit", "-qm", "submodule")
	c.write("chart/charts/dep.tgz", "dep", "vendor/sub/x", "x", "text", "a\r\nb\r\n")
	v := c.revision("HEAD")
	wantFile(t, v, "chart/charts/dep.tgz", "dep")
	wantFile(t, v, "vendor/sub/x", "x")
	wantFile(t, v, "text", "a\r\nb\r\n")
	found, err := fs.Glob(v, "chart/*/*")
	wantList(t, found, err, "chart/charts/dep.tgz")
	wantList(t, v.Files(), nil, ".gitignore", "chart/Chart.yaml", "text")
	checkout, err := c.open().Checkout()
	wantText(t, checkout.Submodules["vendor/sub"], err, c.git("rev-parse", "HEAD~1"))
	wantText(t, v.Submodules()["vendor/sub"], nil, c.git("rev-parse", "HEAD~1"))
}

func TestInsideAHookOfALinkedWorkTree(t *testing.T) {
	c := newClone(t, "k8s/a", "1", "k8s/b", "1")
	linked := clone{t, filepath.Join(t.TempDir(), "linked")}
	c.git("worktree", "add", "-q", linked.dir)
	gitDir := linked.git("rev-parse", "--absolute-git-dir")
	t.Setenv("GIT_INDEX_FILE", filepath.Join(gitDir, "next-index.lock"))
	linked.git("read-tree", "HEAD")
	linked.git("rm", "-q", "--cached", "k8s/b")
	t.Setenv("GIT_DIR", gitDir)

	k8s := linked.k8s()
	v, err := k8s.open().Index(os.DirFS(k8s.dir), maxSize)
	check(t, err)
	wantList(t, v.Files(), v.Close(), "a")

	v, err = c.open().Index(os.DirFS(c.dir), maxSize)
	check(t, err)
	wantList(t, v.Files(), v.Close(), "k8s/a", "k8s/b")
}

func TestNothingRunsAndNothingIsWritten(t *testing.T) {
	c := newClone(t, "a", "1", ".gitattributes", "* filter=spy diff=spy")
	spy := filepath.Join(t.TempDir(), "spy")
	check(t, os.WriteFile(spy, []byte("#!/bin/sh\ntouch \"$0.ran\"\n"), 0o755))
	head := c.git("rev-parse", "HEAD")
	for _, key := range []string{"core.fsmonitor", "filter.spy.clean", "filter.spy.smudge", "diff.spy.textconv", "diff.external"} {
		c.git("config", key, spy)
	}
	c.write("a", "2")
	index, err := os.ReadFile(filepath.Join(c.dir, ".git/index"))
	check(t, err)

	r := c.open()
	_, filesErr := r.Files()
	_, checkoutErr := r.Checkout()
	_, trailersErr := r.Trailers(head, "Allow")
	staged, stagedErr := r.Index(os.DirFS(c.dir), maxSize)
	check(t, errors.Join(filesErr, checkoutErr, trailersErr, stagedErr))
	wantFile(t, staged, "a", "1")
	check(t, staged.Close())
	wantFile(t, c.revision(head), "a", "1")

	wantFile(t, os.DirFS(c.dir), ".git/index", string(index))
	if _, err := os.Stat(spy + ".ran"); err == nil {
		t.Error("git ran a program that the repository's config names")
	}
}
