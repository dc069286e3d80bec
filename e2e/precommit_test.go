//go:build e2e

package e2e

import (
	"os/exec"
	"path/filepath"
	"testing"
)

func TestPreCommit(t *testing.T) {
	Need(t, "pre-commit")
	Scripts(t, "testdata/precommit", append(GoCaches(t), "HOOKS_URL="+published(t))...)
}

// published returns the URL of a local git repository that holds the checkout as
// it is now, uncommitted changes included, under the tag e2e.
func published(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for _, args := range [][]string{{"init", "-q"}, {"--work-tree", Root(t), "add", "-A"}, {"commit", "-qm", "e2e"}, {"tag", "e2e"}} {
		git := exec.Command("git", args...)
		git.Dir, git.Env = dir, Env(t, dir)
		Run(t, git)
	}
	return "file://" + filepath.ToSlash(dir)
}
